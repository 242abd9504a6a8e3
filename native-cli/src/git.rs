//! What the local git repository knows about a project. Nothing here contacts a remote.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};

use parity_core::ownership::{ChangedLines, Changes, Layout};
use parity_core::{Diagnostic, ProjectPath};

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

/// Git, run in one folder. All paths are relative to that folder.
pub(crate) struct Git<'a>(&'a Path);

/// A file that was edited, added, deleted or renamed, or the folder of a submodule that was.
pub(crate) struct ChangedFile {
    pub(crate) path: ProjectPath,
    /// Its path before it was renamed.
    pub(crate) was: Option<ProjectPath>,
}

impl<'a> Git<'a> {
    pub(crate) fn new(folder: &'a Path) -> Self {
        Self(folder)
    }

    /// The full id of the local commit that `revision` names.
    pub(crate) fn commit(&self, revision: &str) -> Result<String, Diagnostic> {
        self.run(&["rev-parse", "--git-dir"])?;
        let found = self.line(&[
            "rev-parse",
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ]);
        found.ok().filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit())).ok_or_else(|| {
            let is_branch = !revision.contains(['~', '^']) && !revision.bytes().all(|byte| byte.is_ascii_hexdigit());
            let advice = match revision.strip_prefix("origin/") {
                _ if revision.is_empty() => "the revision is empty: is it a variable that is not set?".to_owned(),
                _ if !is_branch => "check it, or run `git fetch origin`".to_owned(),
                Some(branch) => format!("check the name, or run `git fetch origin {branch}:refs/remotes/origin/{branch}`"),
                None => format!("check the name, or run `git fetch origin`; a remote's branch is then `origin/{revision}`"),
            };
            let help = [&*advice].into_iter().chain(self.shallow_advice()).collect::<Vec<_>>().join("; ");
            Diagnostic::error(
                "unknown-revision",
                format!("`{revision}` is no commit of this clone"),
            )
            .with_help(help)
        })
    }

    /// The commit at which the checkout's history left that of `revision`.
    pub(crate) fn merge_base(&self, revision: &str) -> Result<String, Diagnostic> {
        self.line(&["merge-base", &self.commit(revision)?, "HEAD"]).map_err(|_| {
            Diagnostic::error(
                "no-merge-base",
                format!("`{revision}` and HEAD share no commit in this clone"),
            )
            .with_help(
                self.shallow_advice().unwrap_or("name the branch that this one started from"),
            )
        })
    }

    fn shallow_advice(&self) -> Option<&'static str> {
        self.line(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true").then_some(
            "the clone is shallow, so run `git fetch --unshallow`, or set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)",
        )
    }

    /// How the working tree differs from `commit`, with the untracked files that git does not ignore.
    pub(crate) fn changed_files(&self, commit: &str) -> Result<Vec<ChangedFile>, Diagnostic> {
        let listing = self.run(&[&DIFF[..], &["--name-status", "-z", commit, "--"]].concat())?;
        let (mut fields, mut files) = (listing.split_terminator('\0'), Vec::new());
        while let Some(status) = fields.next() {
            let was = if status.starts_with('R') {
                fields.next().and_then(ProjectPath::parse)
            } else {
                None
            };
            files.extend(
                fields.next().and_then(ProjectPath::parse).map(|path| ChangedFile { path, was }),
            );
        }
        let untracked = self.paths(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        files.extend(untracked.into_iter().map(|path| ChangedFile { path, was: None }));
        Ok(files)
    }

    /// A diff of one tracked file with no lines of context.
    pub(crate) fn patch(&self, commit: &str, file: &ChangedFile) -> Result<String, Diagnostic> {
        let paths: Vec<_> = file.was.iter().chain([&file.path]).map(ProjectPath::as_str).collect();
        self.run(
            &[
                &DIFF[..],
                &[
                    "--unified=0",
                    "--inter-hunk-context=0",
                    "--text",
                    "--ignore-cr-at-eol",
                    commit,
                    "--",
                ],
                &paths,
            ]
            .concat(),
        )
    }

    /// What changed in the layout's sources and tests since the merge base with `revision`.
    pub(crate) fn changes(
        &self,
        revision: &str,
        layout: &Layout<'_>,
    ) -> Result<Changes, Diagnostic> {
        let base = self.merge_base(revision)?;
        let tracked = self.paths(&["ls-files", "-z", "--recurse-submodules"])?;
        let (files, mut changes) =
            (layout.files().collect::<BTreeSet<_>>(), Changes::new(revision, &base));
        for file in self.changed_files(&base)? {
            let lines = match files.contains(&file.path) && tracked.contains(&file.path) {
                true => ChangedLines::of_patch(&self.patch(&base, &file)?),
                false => ChangedLines::whole(),
            };
            file.was.into_iter().for_each(|was| changes.add(was, ChangedLines::whole()));
            changes.add(file.path, lines);
        }
        // Git cannot vouch for a file that it ignores, nor for what a link leads to.
        files
            .into_iter()
            .filter(|path| !tracked.contains(*path) || self.0.join(path.as_str()).is_symlink())
            .for_each(|path| changes.add(path.clone(), ChangedLines::whole()));
        Ok(changes)
    }

    /// The folder's path in the repository, with a slash after it. Empty at the top, or outside one.
    pub(crate) fn prefix(&self) -> String {
        self.line(&["rev-parse", "--show-prefix"]).unwrap_or_default()
    }

    /// As [`Self::run`], and `None` outside any checkout. Git also fails inside one, as when it
    /// belongs to another user (`safe.directory`), and that must not pass for having none.
    pub(crate) fn run_in_checkout(&self, arguments: &[&str]) -> Result<Option<String>, Diagnostic> {
        let is_top =
            |folder: &Path| folder.join(".git").is_file() || folder.join(".git/HEAD").exists();
        match self.run(arguments) {
            Err(_) if !self.0.ancestors().any(is_top) => Ok(None),
            result => result.map(Some),
        }
    }

    fn paths(&self, arguments: &[&str]) -> Result<BTreeSet<ProjectPath>, Diagnostic> {
        Ok(self.run(arguments)?.split_terminator('\0').filter_map(ProjectPath::parse).collect())
    }

    fn line(&self, arguments: &[&str]) -> Result<String, Diagnostic> {
        Ok(self.run(arguments)?.trim_end_matches('\n').to_owned())
    }

    /// The output of a git command that succeeds.
    pub(crate) fn run(&self, arguments: &[&str]) -> Result<String, Diagnostic> {
        let mut git = Command::new("git");
        git.arg("--literal-pathspecs").args(arguments).current_dir(self.0).stdin(Stdio::null());
        // A partial clone would otherwise fetch what it lacks, and GIT_DIFF_OPTS outranks --unified.
        let output = git.env("GIT_NO_LAZY_FETCH", "1").env_remove("GIT_DIFF_OPTS").output();
        let output = output.map_err(|cause| {
            Diagnostic::error("git-failed", format!("cannot run git: {cause}"))
                .with_help("install git")
        })?;
        if !output.status.success() {
            let said =
                String::from_utf8_lossy(&output.stderr).lines().collect::<Vec<_>>().join(" ");
            return Err(Diagnostic::error(
                "git-failed",
                format!("git failed in {}: {said}", self.0.display()),
            ));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
