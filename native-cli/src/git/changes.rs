//! How the working tree differs from a commit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use parity_core::ownership::{BASELINE, ChangedLines, Changes, Layout};
use parity_core::{Diagnostic, ProjectPath};
use tempfile::TempDir;

use super::Git;
use crate::publish::unwritable;

/// The user's git settings may not change what a diff says.
const DIFF: [&str; 7] = [
    "diff",
    "--relative",
    "--find-renames",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--ignore-submodules=none",
];

const PATCH: [&str; 6] = [
    "--unified=0",
    "--inter-hunk-context=0",
    "--text",
    "--ignore-cr-at-eol",
    "--src-prefix=a/",
    "--dst-prefix=b/",
];
/// How many files one git command is given.
const BATCH: usize = 500;

/// The working tree against one commit.
pub(crate) struct WorkingDiff<'a> {
    git: Git<'a>,
    base: String,
    /// A copy of the index in which no file is marked to be overlooked, where the real one has any.
    index: Option<(PathBuf, TempDir)>,
}

/// A file that was edited, added, deleted or renamed, or the folder of a submodule that was.
pub(crate) struct ChangedFile {
    pub(crate) path: ProjectPath,
    /// Its path before it was renamed.
    pub(crate) was: Option<ProjectPath>,
}

impl<'a> WorkingDiff<'a> {
    pub(crate) fn new(git: Git<'a>, base: String) -> Result<Self, Diagnostic> {
        Ok(Self { index: unmarked_index(&git)?, git, base })
    }

    /// Against the merge base with `revision`.
    pub(crate) fn since(git: Git<'a>, revision: &str) -> Result<Self, Diagnostic> {
        let base = git.merge_base(revision)?;
        Self::new(git, base)
    }

    /// With the untracked files that git does not ignore.
    pub(crate) fn changed_files(&self) -> Result<Vec<ChangedFile>, Diagnostic> {
        let listing = self.diff(&["--name-status", "-z"], &[])?;
        let (mut fields, mut files) = (listing.split_terminator('\0'), Vec::new());
        while let Some(status) = fields.next() {
            let was = if status.starts_with('R') { fields.next().and_then(path) } else { None };
            files.extend(fields.next().and_then(path).map(|path| ChangedFile { path, was }));
        }
        let untracked = self.paths(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        files.extend(untracked.into_iter().map(|path| ChangedFile { path, was: None }));
        Ok(files)
    }

    /// A file's text in the commit.
    pub(crate) fn earlier(&self, name: &str) -> Result<Option<String>, Diagnostic> {
        let is_there = !self.git.run(&["ls-tree", &self.base, "--", name])?.is_empty();
        let read = || self.git.run(&["cat-file", "blob", &format!("{}:./{name}", self.base)]);
        is_there.then(read).transpose().map_err(|error| self.with_fetch_advice(error))
    }

    /// Whether a file, which may lie above the folder, differs.
    pub(crate) fn differs(&self, name: &str) -> bool {
        self.run(&["diff", "--quiet", "--no-relative", &self.base, "--", name]).is_err()
    }

    /// Each changed file with its lines. All lines count for a file that is not `wanted`.
    pub(crate) fn changed_lines(
        &self,
        wanted: impl Fn(&ProjectPath) -> bool,
    ) -> Result<Vec<(ChangedFile, ChangedLines)>, Diagnostic> {
        let (tracked, changed) = (self.paths(&["ls-files", "-z"])?, self.changed_files()?);
        // Git quotes other names in a patch, so all of such a file counts as changed.
        let is_plain =
            |path: &ProjectPath| !path.as_str().contains(|c: char| c.is_control() || c == '"');
        let has_patch = |file: &ChangedFile| {
            wanted(&file.path) && tracked.contains(&file.path) && is_plain(&file.path)
        };
        let mut patches =
            self.patches(&changed.iter().filter(|file| has_patch(file)).collect::<Vec<_>>())?;
        let with_lines = |file: ChangedFile| {
            let lines = match has_patch(&file) {
                true => {
                    ChangedLines::of_patch(&patches.remove(file.path.as_str()).unwrap_or_default())
                }
                false => ChangedLines::whole(),
            };
            (file, lines)
        };
        Ok(changed.into_iter().map(with_lines).collect())
    }

    /// What changed in any file.
    pub(crate) fn all_changes(&self, revision: &str) -> Result<Changes, Diagnostic> {
        let mut changes = Changes::new(revision, &self.base);
        for (file, lines) in self.changed_lines(|_| true)? {
            changes.add(file.path, lines);
        }
        Ok(changes)
    }

    /// What changed in the layout's sources and tests, and in the gate whose config is `config`.
    pub(crate) fn changes(
        &self,
        revision: &str,
        layout: &Layout<'_>,
        config: &str,
    ) -> Result<Changes, Diagnostic> {
        let (files, mut changes) =
            (layout.files().collect::<BTreeSet<_>>(), Changes::new(revision, &self.base));
        let is_wanted = |path: &ProjectPath| {
            files.contains(path) || layout.is_test_code(path) || layout.is_set_up(path)
        };
        for (file, lines) in self.changed_lines(is_wanted)? {
            file.was.into_iter().for_each(|was| changes.rename(was, file.path.clone()));
            changes.add(file.path, lines);
        }
        let tracked = self.paths(&["ls-files", "-z", "--recurse-submodules"])?;
        // Git knows nothing of a file that it ignores, nor of what a link leads to.
        for path in files
            .into_iter()
            .filter(|path| !tracked.contains(*path) || self.git.0.join(path.as_str()).is_symlink())
        {
            changes.add(path.clone(), ChangedLines::whole());
        }
        changes.set_earlier_gate(self.earlier(config)?, self.earlier(BASELINE)?);
        Ok(changes)
    }

    /// The hunks of each file, by its present path.
    fn patches(&self, files: &[&ChangedFile]) -> Result<BTreeMap<String, String>, Diagnostic> {
        let mut patches = BTreeMap::new();
        let paths = |files: &[&ChangedFile]| -> Vec<ProjectPath> {
            files.iter().flat_map(|file| file.was.iter().chain([&file.path])).cloned().collect()
        };
        // Git compares every file with every path that it is given, so many files are named by their folders.
        let folder = |path: ProjectPath| {
            Some(path.parent()).filter(|folder| !folder.is_root()).unwrap_or(path)
        };
        let folders: BTreeSet<_> = paths(files).into_iter().map(folder).collect();
        let batches = match files.len() > BATCH / 5 && folders.len() <= BATCH {
            true => vec![Vec::from_iter(folders)],
            false => files.chunks(BATCH).map(paths).collect(),
        };
        for batch in batches {
            let paths: Vec<_> = batch.iter().map(ProjectPath::as_str).collect();
            // Each line of a file's own text starts with a sign, so it cannot pass for this one.
            for section in self.diff(&PATCH, &paths)?.split("\ndiff --git ") {
                let (header, hunks) =
                    section.split_at(section.find("\n@@ ").unwrap_or(section.len()));
                let name = header.lines().find_map(|line| line.strip_prefix("+++ b/"));
                patches.extend(
                    name.map(|name| (name.trim_end_matches('\t').to_owned(), hunks.to_owned())),
                );
            }
        }
        Ok(patches)
    }

    fn diff(&self, flags: &[&str], paths: &[&str]) -> Result<String, Diagnostic> {
        self.run(&[&DIFF[..], flags, &[&self.base, "--"], paths].concat())
            .map_err(|error| self.with_fetch_advice(error))
    }

    /// A blobless clone lacks the earlier texts, and Parity never fetches.
    fn with_fetch_advice(&self, error: Diagnostic) -> Diagnostic {
        match self.git.run(&["config", "--get-regexp", r"^remote\..*\.promisor$"]) {
            Ok(_) => error.with_help(format!("this is a partial clone: run `git diff {} > /dev/null` once to fetch what it lacks, or clone without --filter", self.base)),
            Err(_) => error,
        }
    }

    fn paths(&self, arguments: &[&str]) -> Result<BTreeSet<ProjectPath>, Diagnostic> {
        Ok(self.run(arguments)?.split_terminator('\0').filter_map(path).collect())
    }

    fn run(&self, arguments: &[&str]) -> Result<String, Diagnostic> {
        self.git.run_on(self.index.as_ref().map(|(path, _)| &**path), arguments)
    }
}

/// Git does not look at a file that is marked `assume-unchanged` or `skip-worktree`. One that a
/// sparse checkout lacks keeps its mark, or it would count as deleted.
fn unmarked_index(git: &Git<'_>) -> Result<Option<(PathBuf, TempDir)>, Diagnostic> {
    let listed = git.run(&["ls-files", "-z", "-v"])?;
    let entries = listed.split_terminator('\0').filter_map(|entry| entry.split_once(' '));
    let marked: Vec<_> = entries
        .filter(|(tag, name)| matches!(*tag, "h" | "s" | "S") && git.0.join(name).exists())
        .map(|(_, name)| name)
        .collect();
    if marked.is_empty() {
        return Ok(None);
    }
    let real = git.0.join(git.line(&["rev-parse", "--git-path", "index"])?);
    let copy = || {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("index");
        std::fs::copy(&real, &path)?;
        // Git compares the content of any file that is as new as the index.
        std::fs::File::options()
            .write(true)
            .open(&path)?
            .set_modified(real.metadata()?.modified()?)?;
        Ok((path, folder))
    };
    let (path, folder) =
        copy().map_err(|cause| unwritable(std::env::temp_dir().display(), &cause))?;
    for flag in ["--no-assume-unchanged", "--no-skip-worktree"] {
        for batch in marked.chunks(BATCH) {
            git.run_on(Some(&path), &[&["update-index", flag, "--"], batch].concat())?;
        }
    }
    Ok(Some((path, folder)))
}

/// Git's names are exact, so a backslash in one is no separator.
fn path(name: &str) -> Option<ProjectPath> {
    name.trim_end_matches('/').to_owned().try_into().ok()
}
