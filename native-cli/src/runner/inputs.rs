//! The files that can affect a test: all that git does not ignore and Parity did not write.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use ignore::WalkBuilder;
use parity_core::impact::Inputs;
use parity_core::internal::{Watch, find_report_sets, is_staged_name};
use parity_core::ownership::BASELINE;
use parity_core::{Diagnostic, Digest, ProjectPath, per_test};

use crate::disk::{self, DiskFolder};
use crate::git::Git;

/// What runners and package managers keep for themselves, whether or not git is told to ignore it.
/// It counts only where git tracks it, as it may a fixture's `node_modules`.
const LITTER: [&str; 8] = [
    ".git",
    "node_modules",
    "__pycache__",
    ".pytest_cache",
    ".coverage",
    ".phpunit.cache",
    ".phpunit.result.cache",
    ".DS_Store",
];

/// Tells that a file was written, even if it has its old content again.
#[derive(PartialEq)]
pub(crate) struct Stamp {
    inode: u64,
    size: u64,
    /// Unlike the modification time, no program can set it back.
    pub(crate) changed: SystemTime,
    is_executable: bool,
}

impl Stamp {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let found = path.metadata().ok().filter(|found| found.is_file())?;
        Some(Self {
            inode: found.ino(),
            size: found.len(),
            changed: changed(&found),
            is_executable: found.mode() & 0o100 != 0,
        })
    }
}

pub(crate) fn changed(found: &Metadata) -> SystemTime {
    let (seconds, nanoseconds) = (found.ctime().try_into(), found.ctime_nsec().try_into());
    SystemTime::UNIX_EPOCH + Duration::new(seconds.unwrap_or(0), nanoseconds.unwrap_or(0))
}

fn list(root: &Path) -> Result<BTreeSet<ProjectPath>, Diagnostic> {
    let git = Git::new(root);
    let listed = git.run_in_checkout(&[
        "ls-files",
        "-z",
        "-t",
        "--cached",
        "--others",
        "--exclude-standard",
    ])?;
    // A repository around the project may ignore all of it, and then lists nothing.
    let listed = listed.unwrap_or_default();
    let entries = listed.split_terminator('\0').filter_map(|entry| entry.split_once(' '));
    let starts = entries.filter(|(tag, path)| !is_ours(path) && (*tag != "?" || !is_litter(path)));
    let mut files = BTreeSet::new();
    for start in starts.map(|(_, path)| path).chain(listed.is_empty().then_some("")) {
        let path = root.join(start);
        // Git gives a submodule, and a link to a folder, as one entry.
        let names = if path.is_dir() { beneath(root, &path) } else { vec![start.to_owned()] };
        for name in names {
            let is_exact = !name.contains(char::REPLACEMENT_CHARACTER) || root.join(&name).exists();
            let path = ProjectPath::try_from(name.clone()).ok().filter(|_| is_exact);
            files.insert(path.ok_or_else(|| {
                Diagnostic::error("unreadable", "Parity cannot watch a file of this name")
                    .in_file(name)
            })?);
        }
    }
    files.extend(env_files(root, &files));
    Ok(without_our_output(root, files))
}

/// `.env` and its like, which git is told to ignore and tests read all the same.
fn env_files(root: &Path, files: &BTreeSet<ProjectPath>) -> Vec<ProjectPath> {
    let folders: BTreeSet<_> =
        files.iter().map(ProjectPath::parent).chain([ProjectPath::default()]).collect();
    let in_folder = |folder: ProjectPath| {
        let entries = root.join(folder.as_str()).read_dir().into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let names = names
            .filter(|name| name == ".env" || name.starts_with(".env.") || name.ends_with(".env"));
        names.filter_map(move |name| Some(folder.join(&ProjectPath::parse(&name)?)))
    };
    folders
        .into_iter()
        .flat_map(in_folder)
        .filter(|path| root.join(path.as_str()).is_file())
        .collect()
}

/// The files that git tracks directly in each folder above the project, as `../name`.
pub(crate) fn above(root: &Path) -> Result<BTreeMap<String, Digest>, Diagnostic> {
    let prefix = Git::new(root).prefix();
    let depth = prefix.matches('/').count();
    let top = root.ancestors().nth(depth).filter(|_| depth > 0);
    let tracked =
        top.map(|top| Git::new(top).run(&["ls-files", "-z"])).transpose()?.unwrap_or_default();
    let digested = |path: &str| {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
        let between = prefix.strip_prefix(folder).filter(|between| !between.is_empty())?;
        let name = "../".repeat(between.matches('/').count()) + name;
        let digest = disk::open(&root.join(&name)).and_then(Digest::of_stream).ok()?;
        Some((name, digest))
    };
    Ok(tracked.split_terminator('\0').filter_map(digested).collect())
}

/// Drops the report folders, the baseline, the accepted requirements, and the files to which this run's output is redirected.
pub(crate) fn without_our_output(
    root: &Path,
    mut files: BTreeSet<ProjectPath>,
) -> BTreeSet<ProjectPath> {
    let mut sets = find_report_sets(&DiskFolder(root.to_owned()), &files);
    sets.retain(|folder| per_test::is_report_set(&DiskFolder(root.join(folder.as_str()))));
    let is_output = crate::console::output_finder();
    files.retain(|path| {
        ![BASELINE, parity_core::internal::ACCEPTED].contains(&path.as_str())
            && !is_ours(path.as_str())
            && !sets.iter().any(|set| path.beneath(set).is_some())
            && !is_output(&root.join(path.as_str()))
    });
    files
}

/// The project's files from the start of a run, to tell which of them the run has written.
pub(crate) struct DiskWatch<'a> {
    root: &'a Path,
    started: SystemTime,
    listed: BTreeSet<ProjectPath>,
    stamps: BTreeMap<ProjectPath, Stamp>,
}

impl<'a> DiskWatch<'a> {
    pub(crate) fn start(root: &'a Path) -> Result<Self, Diagnostic> {
        Ok(Self { root, started: SystemTime::now(), listed: list(root)?, stamps: BTreeMap::new() })
    }

    /// The files that were written, added or deleted since the start. `watched` picks from those
    /// that are listed now.
    pub(super) fn written(
        &self,
        watched: impl FnOnce(BTreeSet<ProjectPath>) -> BTreeSet<ProjectPath>,
    ) -> Result<Vec<ProjectPath>, Diagnostic> {
        let listed = list(self.root)?;
        let (before, after) = (&self.stamps, self.stamp(watched(listed.clone())));
        let written = after.iter().filter(|(path, stamp)| match before.get(*path) {
            Some(earlier) => earlier != *stamp,
            // A file that git ignores is watched only from when a test measures it.
            None => {
                stamp.changed >= self.started
                    || (listed.contains(*path) && !self.listed.contains(*path))
            }
        });
        let deleted = before.keys().filter(|path| !after.contains_key(*path));
        Ok(written.map(|(path, _)| path).chain(deleted).cloned().collect())
    }

    /// Stamps those of `files` that exist.
    fn stamp(&self, files: BTreeSet<ProjectPath>) -> BTreeMap<ProjectPath, Stamp> {
        let stamped = |path: ProjectPath| {
            Stamp::of(&self.root.join(path.as_str())).map(|stamp| (path, stamp))
        };
        files.into_iter().filter_map(stamped).collect()
    }
}

impl Watch for DiskWatch<'_> {
    fn listed(&self) -> BTreeSet<ProjectPath> {
        self.listed.clone()
    }

    /// The stamps are taken before the cache takes digests, so no write falls between the two unseen.
    fn inputs(&mut self, files: BTreeSet<ProjectPath>) -> Result<Inputs, Diagnostic> {
        self.stamps = self.stamp(files);
        let executables = self.stamps.iter().filter(|(_, stamp)| stamp.is_executable);
        Ok(Inputs {
            files: self.stamps.keys().cloned().collect(),
            executables: executables.map(|(path, _)| path.clone()).collect(),
            above: above(self.root)?,
        })
    }
}

/// `.parity/`, and the publisher's hidden siblings.
fn is_ours(path: &str) -> bool {
    path.split('/').any(|name| name == ".parity" || is_staged_name(name))
}

pub(crate) fn is_litter(path: &str) -> bool {
    path.split('/').any(|name| LITTER.contains(&name))
}

fn beneath(root: &Path, folder: &Path) -> Vec<String> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).git_ignore(true).require_git(false).follow_links(true);
    walk.filter_entry(|entry| {
        !entry.file_name().to_str().is_some_and(|name| is_ours(name) || is_litter(name))
    });
    // What cannot be listed, a test cannot list either.
    let files =
        walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files
        .filter_map(|file| {
            Some(file.path().strip_prefix(root).ok()?.to_string_lossy().into_owned())
        })
        .collect()
}
