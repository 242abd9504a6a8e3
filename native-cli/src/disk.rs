//! The disk, as core's [`Folder`].

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::thread;

use ignore::WalkBuilder;
use parity_core::{Diagnostic, FOREIGN_FOLDERS, Folder, Project, ProjectPath};

/// What is read is joined on one thread, so more than these would only wait.
const READER_LIMIT: usize = 8;

pub(crate) fn open(path: &Path) -> io::Result<BufReader<File>> {
    Ok(BufReader::with_capacity(64 << 10, File::open(path)?))
}

/// The folder that holds `path`, which for a bare name is the current one.
pub(crate) fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A folder with everything in it, such as an artifact.
pub(crate) struct DiskFolder(pub(crate) PathBuf);

impl Folder for DiskFolder {
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>> {
        Ok(Box::new(open(&self.0.join(path.as_str()))?))
    }

    fn files(&self) -> io::Result<Vec<ProjectPath>> {
        // A link that leads nowhere may stand for a report, which must not go missing unseen.
        let is_listed = |link: &Path| link.is_file() || !link.exists();
        let mut files = list(&self.0, WalkBuilder::new(&self.0).standard_filters(false), is_listed)
            .collect::<io::Result<Vec<_>>>()?;
        files.sort();
        Ok(files)
    }

    fn on_each_processor(&self, work: &(dyn Fn(&dyn Folder) + Sync)) {
        static PROCESSORS: LazyLock<usize> =
            LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
        thread::scope(|scope| {
            for _ in 1..(*PROCESSORS).min(READER_LIMIT) {
                // Work that a thread could not start for is done by the others.
                let _ = thread::Builder::new().spawn_scoped(scope, || work(self));
            }
            work(self);
        });
    }
}

/// A project's folder, which lists only the project's own files.
pub(crate) struct ProjectFolder {
    root: PathBuf,
    /// Listed whole, so that a `.gitignore` cannot hide a source from the check.
    named: Vec<ProjectPath>,
}

impl ProjectFolder {
    pub(crate) fn new(root: &Path, named: Vec<ProjectPath>) -> Result<Self, Diagnostic> {
        let root =
            root.canonicalize().map_err(|cause| Diagnostic::unreadable(root.display(), &cause))?;
        Ok(Self { root, named })
    }

    /// Absolute, with symbolic links resolved, as test runners record it.
    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Those in the named folders, hidden ones aside.
    pub(crate) fn links_to_folders(&self) -> BTreeSet<ProjectPath> {
        let walks = self.named.iter().map(|folder| {
            own_files(&self.root.join(folder.as_str()), folder.is_root()).hidden(true).build()
        });
        let links = walks
            .flatten()
            .flatten()
            .filter(|entry| entry.depth() > 0 && entry.path_is_symlink() && entry.path().is_dir());
        links
            .filter_map(|link| {
                ProjectPath::parse(link.path().strip_prefix(&self.root).ok()?.to_str()?)
            })
            .collect()
    }

    pub(crate) fn project(&self) -> Result<Project<'_>, Diagnostic> {
        Project::new(self.root.to_str(), self)
    }
}

impl Folder for ProjectFolder {
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>> {
        Ok(Box::new(open(&self.root.join(path.as_str()))?))
    }

    fn files(&self) -> io::Result<Vec<ProjectPath>> {
        let walk = |start: &Path, skip_ignored| {
            list(&self.root, &own_files(start, skip_ignored), Path::is_file)
        };
        // Someone else's folder, such as a container's volume, matters only where sources may be.
        let mut files: Vec<_> = walk(&self.root, true).flatten().collect();
        for folder in &self.named {
            let start = self.root.join(folder.as_str());
            if start.is_dir() {
                files.extend(walk(&start, folder.is_root()).collect::<io::Result<Vec<_>>>()?);
            }
        }
        files.sort();
        files.dedup();
        Ok(files)
    }
}

fn own_files(start: &Path, skip_ignored: bool) -> WalkBuilder {
    // Only the project's own ignore files count, so that every machine sees the same list.
    let mut walk = WalkBuilder::new(start);
    walk.standard_filters(false).git_ignore(skip_ignored).require_git(false);
    walk.filter_entry(|entry| !FOREIGN_FOLDERS.iter().any(|name| entry.file_name() == *name));
    walk
}

/// The files of a walk, relative to `root`. Links to folders are not followed.
fn list<'a>(
    root: &'a Path,
    walk: &WalkBuilder,
    is_link_listed: fn(&Path) -> bool,
) -> impl Iterator<Item = io::Result<ProjectPath>> + use<'a> {
    walk.build().filter_map(move |entry| match entry {
        Ok(entry) => {
            let kind = entry.file_type()?;
            let is_file = kind.is_file() || (kind.is_symlink() && is_link_listed(entry.path()));
            let relative = entry.path().strip_prefix(root).ok().filter(|_| is_file)?;
            ProjectPath::parse(&relative.to_string_lossy()).map(Ok)
        }
        Err(error) => Some(Err(io::Error::other(error))),
    })
}
