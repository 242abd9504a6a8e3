//! The atomic publisher: a reader sees the old output or the new one, never a mix.

use std::fmt::Display;
use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use parity_core::{Diagnostic, ProjectPath};
use rustix::fs::{CWD, OFlags, RenameFlags, renameat_with};
use rustix::io::Errno;

use crate::disk::parent;

pub(crate) fn unwritable(path: impl Display, cause: &io::Error) -> Diagnostic {
    Diagnostic::error("unwritable", format!("cannot be written: {cause}")).in_file(path)
}

/// Who may read a published file.
#[derive(Clone, Copy)]
pub(crate) enum Access {
    /// Whoever the umask allows.
    Shared,
    Private,
}

/// Replaces the file at `path` with what `write` produces, or leaves it as it was.
pub(crate) fn file(
    path: &Path,
    access: Access,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Diagnostic> {
    let publish = || {
        let mode = match access {
            Access::Shared => 0o666,
            Access::Private => 0o600,
        };
        fs::create_dir_all(parent(path))?;
        let staged = tempfile::Builder::new()
            .prefix(".parity-")
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(parent(path))?;
        let mut output = BufWriter::with_capacity(64 << 10, staged);
        write(&mut output)?;
        output.into_inner()?.persist(path)?;
        Ok(())
    };
    publish().map_err(|cause| unwritable(path.display(), &cause))
}

/// A folder that is built beside its destination and then takes its place.
///
/// Dropping it unpublished removes what was staged.
pub(crate) struct StagedFolder {
    destination: PathBuf,
    staging: PathBuf,
    _lock: Lock,
}

impl StagedFolder {
    /// Takes the destination's lock, and clears up after a run that was killed.
    pub(crate) fn begin(destination: &Path) -> Result<Self, Diagnostic> {
        let failed = |cause| unwritable(destination.display(), &cause);
        fs::create_dir_all(parent(destination)).map_err(failed)?;
        let lock = Lock::take(beside(destination, "lock"), destination)?;
        let (staging, retired) = (beside(destination, "staging"), beside(destination, "retired"));
        if retired.exists() && !destination.exists() {
            fs::rename(&retired, destination).map_err(failed)?;
        }
        remove(&retired).and_then(|()| remove(&staging)).map_err(failed)?;
        fs::create_dir(&staging).map_err(failed)?;
        Ok(Self { destination: destination.to_owned(), staging, _lock: lock })
    }

    /// Where the new content is built.
    pub(crate) fn path(&self) -> &Path {
        &self.staging
    }

    pub(crate) fn write(&self, name: &ProjectPath, bytes: &[u8]) -> Result<(), Diagnostic> {
        let path = self.staging.join(name.as_str());
        fs::create_dir_all(parent(&path))
            .and_then(|()| fs::write(&path, bytes))
            .map_err(|cause| unwritable(path.display(), &cause))
    }

    /// Replaces the destination. The lock is held until this value is dropped.
    pub(crate) fn publish(&self) -> Result<(), Diagnostic> {
        let result = match renameat_with(
            CWD,
            &self.staging,
            CWD,
            &self.destination,
            RenameFlags::EXCHANGE,
        ) {
            Ok(()) => remove(&self.staging),
            Err(Errno::NOENT | Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => self.rename_twice(),
            Err(cause) => Err(cause.into()),
        };
        result.map_err(|cause| unwritable(self.destination.display(), &cause))
    }

    /// For a first publication, and for file systems that cannot exchange folders.
    fn rename_twice(&self) -> io::Result<()> {
        let retired = beside(&self.destination, "retired");
        if self.destination.exists() {
            fs::rename(&self.destination, &retired)?;
        }
        fs::rename(&self.staging, &self.destination)?;
        remove(&retired)
    }
}

impl Drop for StagedFolder {
    fn drop(&mut self) {
        // The next run removes whatever this leaves.
        let _ = remove(&self.staging);
    }
}

/// The sole right to write somewhere. The system releases it however the process ends.
pub(crate) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    /// Locks the file at `path`, which stands for `guarded`.
    pub(crate) fn take(path: PathBuf, guarded: &Path) -> Result<Self, Diagnostic> {
        Self::if_free(path, guarded)?.ok_or_else(|| {
            Diagnostic::error("locked", "another run of Parity is writing here")
                .in_file(guarded.display())
                .with_help("wait for it to end, or choose another path")
        })
    }

    /// `None` if another run has the lock.
    pub(crate) fn if_free(path: PathBuf, guarded: &Path) -> Result<Option<Self>, Diagnostic> {
        Self::acquire(path, guarded, File::try_lock)
    }

    /// For a lock that others hold only while they write one file.
    pub(crate) fn wait(path: PathBuf, guarded: &Path) -> Result<Option<Self>, Diagnostic> {
        Self::acquire(path, guarded, |file| file.lock().map_err(TryLockError::Error))
    }

    fn acquire(
        path: PathBuf,
        guarded: &Path,
        lock: fn(&File) -> Result<(), TryLockError>,
    ) -> Result<Option<Self>, Diagnostic> {
        let failed = |cause| unwritable(guarded.display(), &cause);
        loop {
            let mut options = File::options();
            options.append(true).create(true).custom_flags(OFlags::NOFOLLOW.bits().cast_signed());
            let file = options.open(&path).map_err(failed)?;
            match lock(&file) {
                Ok(()) => {}
                Err(TryLockError::Error(cause)) => return Err(failed(cause)),
                Err(TryLockError::WouldBlock) => return Ok(None),
            }
            // The last holder may have removed the file between our opening and locking it.
            let locked = file.metadata().map_err(failed)?.ino();
            if fs::metadata(&path).is_ok_and(|current| current.ino() == locked) {
                return Ok(Some(Self { path, _file: file }));
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // An unlocked file blocks nobody, so this is only tidiness.
        let _ = fs::remove_file(&self.path);
    }
}

/// Removes a file or a folder, if it is there. A link is removed, not followed.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(cause) => Err(cause),
    }
}

/// A hidden sibling, so on the same file system.
pub(crate) fn beside(path: &Path, purpose: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.with_file_name(format!(".{name}.parity-{purpose}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stage(destination: &Path, text: &str) -> StagedFolder {
        let staged = StagedFolder::begin(destination).unwrap();
        staged.write(&ProjectPath::parse("a/b").unwrap(), text.as_bytes()).unwrap();
        staged
    }

    #[test]
    fn two_renames_replace_a_folder_and_leave_nothing_else() {
        let scratch = tempfile::tempdir().unwrap();
        let destination = scratch.path().join("set");
        stage(&destination, "old").publish().unwrap();
        stage(&destination, "new").rename_twice().unwrap();
        assert_eq!(fs::read_to_string(destination.join("a/b")).unwrap(), "new");
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_kill_between_the_two_renames_is_undone_by_the_next_run() {
        let scratch = tempfile::tempdir().unwrap();
        let destination = scratch.path().join("set");
        stage(&destination, "old").publish().unwrap();
        fs::rename(&destination, beside(&destination, "retired")).unwrap();
        drop(stage(&destination, "never published"));
        assert_eq!(fs::read_to_string(destination.join("a/b")).unwrap(), "old");
    }

    #[test]
    fn a_failed_write_leaves_the_file_as_it_was() {
        let scratch = tempfile::tempdir().unwrap();
        let path = scratch.path().join("out");
        fs::write(&path, "old").unwrap();
        let failing =
            |output: &mut dyn Write| output.write_all(b"new").and(Err(io::Error::other("full")));
        assert_eq!(file(&path, Access::Shared, failing).unwrap_err().code, "unwritable");
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
    }
}
