//! The files that can affect a test: all that git does not ignore and Parity did not write.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use ignore::WalkBuilder;
use parity_core::impact::Inputs;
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

pub(crate) fn list(root: &Path) -> Result<BTreeSet<ProjectPath>, Diagnostic> {
    let listed =
        Git::new(root).run(&["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"]);
    // A repository around the project may ignore all of it, and then speaks for none of it.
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
    Ok(without_our_output(root, files))
}

/// The files that git tracks directly in each folder above the project, as `../name`.
pub(crate) fn above(root: &Path) -> BTreeMap<String, Digest> {
    let prefix = Git::new(root).prefix();
    let depth = prefix.matches('/').count();
    let top = root.ancestors().nth(depth).filter(|_| depth > 0);
    let tracked =
        top.and_then(|top| Git::new(top).run(&["ls-files", "-z"]).ok()).unwrap_or_default();
    let digested = |path: &str| {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
        let between = prefix.strip_prefix(folder).filter(|between| !between.is_empty())?;
        let name = "../".repeat(between.matches('/').count()) + name;
        let digest = disk::open(&root.join(&name)).and_then(Digest::of_stream).ok()?;
        Some((name, digest))
    };
    tracked.split_terminator('\0').filter_map(digested).collect()
}

/// Drops the report folders, the baseline, and the files to which this run's output is redirected.
pub(crate) fn without_our_output(
    root: &Path,
    mut files: BTreeSet<ProjectPath>,
) -> BTreeSet<ProjectPath> {
    let folders =
        files.iter().filter(|path| path.file_name() == "evidence.json").map(ProjectPath::parent);
    let sets: Vec<_> = folders
        .filter(|folder| per_test::is_report_set(&DiskFolder(root.join(folder.as_str()))))
        .collect();
    let streams = [rustix::fs::fstat(io::stdout()), rustix::fs::fstat(io::stderr())];
    let is_stream = |path: &ProjectPath| {
        rustix::fs::stat(root.join(path.as_str())).is_ok_and(|file| {
            streams
                .iter()
                .flatten()
                .any(|stream| (stream.st_dev, stream.st_ino) == (file.st_dev, file.st_ino))
        })
    };
    files.retain(|path| {
        path.as_str() != BASELINE
            && !is_ours(path.as_str())
            && !sets.iter().any(|set| path.beneath(set).is_some())
            && !is_stream(path)
    });
    files
}

pub(crate) struct Stamps(pub(crate) BTreeMap<ProjectPath, Stamp>);

impl Stamps {
    /// Stamps those of `files` that exist.
    pub(crate) fn take(root: &Path, files: BTreeSet<ProjectPath>) -> Self {
        let stamped =
            |path: ProjectPath| Stamp::of(&root.join(path.as_str())).map(|stamp| (path, stamp));
        Self(files.into_iter().filter_map(stamped).collect())
    }

    pub(crate) fn inputs(&self, root: &Path) -> Inputs {
        let executables = self.0.iter().filter(|(_, stamp)| stamp.is_executable);
        Inputs {
            files: self.0.keys().cloned().collect(),
            executables: executables.map(|(path, _)| path.clone()).collect(),
            above: above(root),
        }
    }
}

/// `.parity/`, and the publisher's hidden siblings.
fn is_ours(path: &str) -> bool {
    path.split('/')
        .any(|name| name == ".parity" || (name.starts_with('.') && name.contains(".parity-")))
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
