//! A copy of the project in which sources can be replaced. The project itself is only read.

use std::env;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use parity_core::Diagnostic;
use tempfile::TempDir;

use crate::publish::{Lock, unwritable};
use crate::{disk, publish};

/// What a tool makes again by itself, or what would hide a replaced source.
const LEFT_OUT: [&str; 2] = [".parity", "__pycache__"];
const CACHES_AMONG_PACKAGES: [&str; 4] = [".cache", ".vite", ".vite-temp", ".vitest"];
/// A folder above the project with more entries is taken to hold nothing of the project's.
const SIBLING_LIMIT: usize = 1000;

pub(super) struct ProjectCopy {
    original: PathBuf,
    /// The folder that holds the copies of all jobs.
    scratch: PathBuf,
    /// Ends with the whole path of the original, so that paths which lead out of the project still work.
    pub(super) root: PathBuf,
}

impl ProjectCopy {
    pub(super) fn new(original: &Path, scratch: &Path, job: usize) -> Self {
        let root =
            scratch.join(job.to_string()).join(original.strip_prefix("/").unwrap_or(original));
        Self { original: original.to_owned(), scratch: scratch.to_owned(), root }
    }

    /// Replaces whatever an earlier copy has left.
    pub(super) fn make(&self) -> io::Result<()> {
        publish::remove(&self.root)?;
        self.copy_folder(&self.original, &self.root, false)?;
        let above = self.original.ancestors().zip(self.root.ancestors()).skip(1);
        for (real, copy) in above.filter(|(real, _)| real.parent().is_some()) {
            let names: Vec<_> = real
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .take(SIBLING_LIMIT + 1)
                .map(|entry| entry.file_name())
                .collect();
            let names =
                if names.len() > SIBLING_LIMIT { vec!["node_modules".into()] } else { names };
            for name in names.iter().filter(|name| copy.join(name).symlink_metadata().is_err()) {
                symlink(real.join(name), copy.join(name))?;
            }
        }
        Ok(())
    }

    /// Writes a new file, and never through a link.
    pub(super) fn replace(
        &self,
        source: &str,
        text: &[u8],
        modified: SystemTime,
    ) -> io::Result<()> {
        let path = self.root.join(source);
        if !disk::parent(&path).canonicalize()?.starts_with(&self.root) {
            return Err(io::Error::other("it lies in a linked folder, outside the copy"));
        }
        let permissions = path.metadata().map(|found| found.permissions());
        publish::remove(&path)?;
        let mut file = File::create_new(&path)?;
        file.write_all(text)?;
        file.set_modified(modified)?;
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))
    }

    /// Installed packages are linked one by one, so that a workspace's links among them lead into the copy.
    fn copy_folder(&self, from: &Path, to: &Path, has_packages: bool) -> io::Result<()> {
        fs::create_dir_all(to)?;
        for entry in from.read_dir()? {
            let entry = entry?;
            let (path, copy, kind) = (entry.path(), to.join(entry.file_name()), entry.file_type()?);
            let name = entry.file_name().to_string_lossy().into_owned();
            let holds = |sign| path.join(sign).exists();
            let copied = if LEFT_OUT.contains(&&*name)
                || path == self.scratch
                || (has_packages && CACHES_AMONG_PACKAGES.contains(&&*name))
            {
                Ok(())
            } else if kind.is_symlink() {
                let target = path.read_link()?;
                symlink(
                    target
                        .strip_prefix(&self.original)
                        .map_or(target.clone(), |rest| self.root.join(rest)),
                    &copy,
                )
            } else if kind.is_file() {
                // A build that was kept from an earlier run must take every file for new.
                fs::copy(&path, &copy)
                    .and_then(|_| File::open(&copy)?.set_modified(SystemTime::now()))
            } else if !kind.is_dir() {
                Ok(())
            } else if name == "node_modules"
                || (has_packages && (name == ".bin" || name.starts_with('@')))
            {
                self.copy_folder(&path, &copy, true)
            } else if has_packages || name == ".git" || holds("pyvenv.cfg") || holds("conda-meta") {
                symlink(&path, &copy)
            } else if holds("CACHEDIR.TAG") {
                Ok(())
            } else {
                self.copy_folder(&path, &copy, false)
            };
            // What Parity cannot read, a test cannot read either.
            copied.or_else(|cause| match cause.kind() {
                ErrorKind::PermissionDenied | ErrorKind::NotFound => Ok(()),
                _ => Err(cause),
            })?;
        }
        Ok(())
    }
}

/// The folder that holds the copies of one run. It is outside the project, where the user's own runs
/// would find the copied tests.
pub(super) struct Copies {
    pub(super) path: PathBuf,
    _lock: Lock,
    _folder: TempDir,
}

impl Copies {
    const PREFIX: &str = "parity-mutate-";
    const LOCK: &str = "lock";

    /// Also removes those that killed runs have left.
    pub(super) fn create() -> Result<Self, Diagnostic> {
        let parent = env::temp_dir();
        for entry in parent.read_dir().into_iter().flatten().flatten() {
            let (path, is_ours) =
                (entry.path(), entry.file_name().to_string_lossy().starts_with(Self::PREFIX));
            // A run takes its lock before it makes its first copy.
            if is_ours
                && !path.is_symlink()
                && path.join("1").exists()
                && matches!(Lock::if_free(path.join(Self::LOCK), &path), Ok(Some(_)))
            {
                let _ = publish::remove(&path);
            }
        }
        let failed = |cause| unwritable(parent.display(), &cause);
        let folder = tempfile::Builder::new().prefix(Self::PREFIX).tempdir().map_err(failed)?;
        let path = folder.path().canonicalize().map_err(failed)?;
        Ok(Self { _lock: Lock::take(path.join(Self::LOCK), &path)?, path, _folder: folder })
    }
}
