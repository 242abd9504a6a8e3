//! A store that is a folder.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use parity_core::stored_run::StoredFile;
use parity_core::{Diagnostic, Folder, ProjectPath};

use super::{NewRun, Obsolete, Store};
use crate::disk::{self, DiskFolder};
use crate::publish::{StagedFolder, unwritable};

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

    fn get(&self, key: &ProjectPath, output: &mut dyn Write) -> io::Result<()> {
        let path = self.path(key);
        let unreadable = |cause| io::Error::other(Diagnostic::unreadable(path.display(), &cause));
        io::copy(&mut disk::open(&path).map_err(unreadable)?, output).map(drop)
    }

    /// Builds the run beside the earlier one, and then exchanges the two.
    fn write_run(
        &self,
        mut run: NewRun<'_>,
        obsolete: &mut Obsolete<'_>,
    ) -> Result<(), Diagnostic> {
        let (folder, results) = (run.id.folder(), run.id.results_key());
        let path = self.path(&folder);
        if path.exists() && !path.is_dir() {
            return Err(unwritable(path.display(), &io::ErrorKind::NotADirectory.into()));
        }
        let staged = StagedFolder::begin(&path.canonicalize().unwrap_or(path))?;
        let already = self.list(&folder)?;
        let obsolete = obsolete(&already)?;
        let stage = |key: &ProjectPath, write: &mut dyn FnMut(&Path) -> io::Result<()>| {
            let path = staged.path().join(key.beneath(&folder).unwrap_or_default());
            let written = fs::create_dir_all(disk::parent(&path)).and_then(|()| write(&path));
            written.map_err(|cause| unwritable(self.path(key).display(), &cause))
        };
        let put = |key: &ProjectPath, content: &mut dyn Read| {
            stage(key, &mut |path| io::copy(content, &mut File::create_new(path)?).map(drop))
        };
        run.upload(put)?;
        put(&results, &mut run.results)?;

        let new = run.uploads.iter().map(|upload| &upload.key);
        let replaced: BTreeSet<_> = new.chain(&obsolete).chain([&results]).collect();
        for StoredFile { key, .. } in already.iter().filter(|file| !replaced.contains(&file.key)) {
            let old = self.path(key);
            stage(key, &mut |path| {
                // Some file systems have no links.
                fs::hard_link(&old, path).or_else(|_| {
                    io::copy(&mut File::open(&old)?, &mut File::create_new(path)?).map(drop)
                })
            })?;
        }
        staged.publish()
    }
}
