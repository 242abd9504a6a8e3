//! A store that is a folder.

use std::fs;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use parity_core::stored_run::StoredFile;
use parity_core::{Diagnostic, Folder, ProjectPath};

use super::Store;
use crate::disk::{self, DiskFolder};
use crate::publish::{self, Access, Lock, unwritable};

pub(super) struct LocalStore(pub(super) PathBuf);

impl LocalStore {
    fn path(&self, key: &ProjectPath) -> PathBuf {
        self.0.join(key.as_str())
    }
}

impl Store for LocalStore {
    fn address(&self) -> String {
        String::new()
    }

    fn lock(&self, folder: &ProjectPath) -> Result<Option<Lock>, Diagnostic> {
        let (path, runs) = (self.path(folder), self.path(&folder.parent()));
        fs::create_dir_all(&runs).map_err(|cause| unwritable(runs.display(), &cause))?;
        Lock::take(runs.join(format!(".{}.parity-lock", folder.file_name())), &path).map(Some)
    }

    fn list(&self, folder: &ProjectPath) -> Result<Vec<StoredFile>, Diagnostic> {
        let path = self.path(folder);
        let list = || {
            if !path.try_exists()? {
                return Ok(Vec::new());
            }
            let keys = DiskFolder(path.clone()).files()?.into_iter().map(|file| folder.join(&file));
            keys.map(|key| Ok(StoredFile { bytes: fs::metadata(self.path(&key))?.len(), key }))
                .collect()
        };
        list().map_err(|cause| Diagnostic::unreadable(path.display(), &cause))
    }

    fn put(&self, key: &ProjectPath, content: &mut dyn Read) -> Result<(), Diagnostic> {
        publish::file(&self.path(key), Access::Shared, |output| io::copy(content, output).map(drop))
    }

    fn get(&self, key: &ProjectPath, output: &mut dyn Write) -> io::Result<()> {
        let path = self.path(key);
        let unreadable = |cause| io::Error::other(Diagnostic::unreadable(path.display(), &cause));
        io::copy(&mut disk::open(&path).map_err(unreadable)?, output).map(drop)
    }

    fn delete(&self, key: &ProjectPath) -> Result<(), Diagnostic> {
        let path = self.path(key);
        fs::remove_file(&path).map_err(|cause| unwritable(path.display(), &cause))
    }
}
