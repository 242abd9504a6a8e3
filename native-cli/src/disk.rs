//! The disk, as core's [`Folder`].

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::thread;

use ignore::WalkBuilder;
use parity_core::{Folder, ProjectPath};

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
        let mut files = Vec::new();
        for entry in WalkBuilder::new(&self.0).standard_filters(false).build() {
            let entry = entry.map_err(io::Error::other)?;
            let (path, Some(kind)) = (entry.path(), entry.file_type()) else { continue };
            if kind.is_file() || (kind.is_symlink() && (path.is_file() || !path.exists())) {
                files.extend(
                    path.strip_prefix(&self.0)
                        .ok()
                        .and_then(|relative| ProjectPath::parse(&relative.to_string_lossy())),
                );
            }
        }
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
