//! The bundle's folder: private, locked, and never left by way of a link.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use parity_core::bundle::BundleFile;
use parity_core::{Diagnostic, Folder, ProjectPath};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::Job;
use crate::disk::{self, DiskFolder};
use crate::publish::{self, Access, Lock, unwritable};

/// With six random characters, the name of a file that is not yet published.
const STAGED: &str = ".parity-";

pub(super) struct BundleFolder {
    path: PathBuf,
    _lock: Lock,
}

impl BundleFolder {
    pub(super) fn lock(job: &Job) -> Result<Self, Diagnostic> {
        let path = job.output_dir.clone();
        let is_sticky = |found: fs::Metadata| found.permissions().mode() & 0o1000 != 0;
        // The folder is about to be closed to everyone else.
        if path.canonicalize().is_ok_and(|folder| job.work_dir.starts_with(folder))
            || fs::metadata(&path).is_ok_and(is_sticky)
        {
            let message = "the bundle needs a folder of its own, and this one serves other ends";
            let error = Diagnostic::error("unsafe-path", message).in_file(path.display());
            return Err(error.with_help("name a folder inside it with --output-dir"));
        }
        make_private(&path)?;
        let folder = Self { _lock: Lock::take(path.join(".parity-lock"), &path)?, path };
        folder.sweep();
        folder.ignore_in_git()?;
        Ok(folder)
    }

    /// A folder of another name may be meant for a commit. The file is no part of the bundle.
    fn ignore_in_git(&self) -> Result<(), Diagnostic> {
        let path = self.path.join(".gitignore");
        match self.path.ends_with(".coverage") && path.symlink_metadata().is_err() {
            true => publish::file(&path, Access::Private, |file| file.write_all(b"*\n")),
            false => Ok(()),
        }
    }

    /// Removes what a run that was killed had staged. It is clutter, and may hold secrets.
    fn sweep(&self) {
        let is_staged = |name: &str| {
            name.strip_prefix(STAGED).is_some_and(|random| {
                random.len() == 6 && random.bytes().all(|byte| byte.is_ascii_alphanumeric())
            })
        };
        for entry in fs::read_dir(&self.path).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(is_staged) {
                let _ = publish::remove(&entry.path());
            }
        }
    }

    pub(super) fn path_of(&self, file: BundleFile) -> PathBuf {
        self.path.join(file.name())
    }

    /// Removes the chosen files. Whatever a kill leaves of them reads as an incomplete bundle,
    /// never as a whole one or as a lone report.
    pub(super) fn clear(&self, is_chosen: impl Fn(&BundleFile) -> bool) -> Result<(), Diagnostic> {
        let mut files = BundleFile::ALL;
        files.sort_by_key(|file| match file {
            BundleFile::Manifest => 0,
            BundleFile::Events => 2,
            BundleFile::Stderr => 3,
            _ => 1,
        });
        files.into_iter().filter(is_chosen).try_for_each(|file| self.remove(file))
    }

    /// A link is removed, not followed. A folder is someone else's, and fails the later write.
    pub(super) fn remove(&self, file: BundleFile) -> Result<(), Diagnostic> {
        let path = self.path_of(file);
        if fs::symlink_metadata(&path).is_ok_and(|found| found.is_dir()) {
            return Ok(());
        }
        publish::remove(&path).map_err(|cause| unwritable(path.display(), &cause))
    }

    /// A raw file, which is written in place so that it survives whatever happens next.
    pub(super) fn create(&self, file: BundleFile) -> Result<File, Diagnostic> {
        let path = self.path_of(file);
        let created = File::options().write(true).create_new(true).mode(0o600).open(&path);
        created.map_err(|cause| unwritable(path.display(), &cause))
    }

    pub(super) fn write(
        &self,
        file: BundleFile,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        // A test may have removed or replaced the folder.
        make_private(&self.path)?;
        publish::file(&self.path_of(file), Access::Private, write)
    }

    /// For another program's output, and gone when it is dropped. It is a folder, so that a program
    /// which outlives a killed run cannot put its file back once that has been swept.
    pub(super) fn scratch(&self) -> Result<tempfile::TempDir, Diagnostic> {
        let folder = tempfile::Builder::new().prefix(STAGED).tempdir_in(&self.path);
        folder.map_err(|cause| unwritable(self.path.display(), &cause))
    }
}

impl Folder for BundleFolder {
    /// Only a regular file, which it makes private: Go leaves its profile open to all.
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>> {
        let irregular = || io::Error::other("it is a link, or no regular file");
        // Opening a pipe would otherwise wait for a writer.
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let file = match rustix::fs::open(self.path.join(path.as_str()), flags, Mode::empty()) {
            Err(Errno::LOOP) => return Err(irregular()),
            opened => File::from(opened?),
        };
        let found = file.metadata()?;
        let is_private = found.mode() & 0o777 == 0o600;
        // A hard link shares its mode with a file elsewhere.
        if !found.is_file() || (found.nlink() > 1 && !is_private) {
            return Err(irregular());
        }
        if !is_private {
            file.set_permissions(Permissions::from_mode(0o600))?;
        }
        Ok(Box::new(BufReader::with_capacity(64 << 10, file)))
    }

    fn files(&self) -> io::Result<Vec<ProjectPath>> {
        DiskFolder(self.path.clone()).files()
    }
}

fn make_private(folder: &Path) -> Result<(), Diagnostic> {
    if folder.is_symlink() {
        let error = Diagnostic::error("unsafe-path", "the bundle's folder may not be a link");
        return Err(error.in_file(folder.display()).with_help("give its target to --output-dir"));
    }
    if folder.is_file() {
        // coverage.py keeps its data under the same default name.
        let error =
            Diagnostic::error("unsafe-path", "this is a file, and the bundle needs a folder");
        return Err(error.in_file(folder.display()).with_help("name another with --output-dir"));
    }
    fs::create_dir_all(disk::parent(folder))
        .and_then(|()| DirBuilder::new().recursive(true).mode(0o700).create(folder))
        .and_then(|()| fs::set_permissions(folder, Permissions::from_mode(0o700)))
        .map_err(|cause| unwritable(folder.display(), &cause))
}
