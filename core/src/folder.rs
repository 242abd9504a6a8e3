//! The one way in which core reaches files.

use std::collections::BTreeMap;
use std::io::{self, BufRead};

use crate::ProjectPath;

/// A tree of files: a project, or an artifact that is a folder.
pub trait Folder {
    /// Opens a file. A missing one gives [`io::ErrorKind::NotFound`].
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>>;

    /// Every file at any depth, in path order.
    fn files(&self) -> io::Result<Vec<ProjectPath>>;
}

/// A folder held in memory.
pub type MemoryFolder = BTreeMap<ProjectPath, Vec<u8>>;

impl Folder for MemoryFolder {
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>> {
        let bytes = self.get(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(bytes.as_slice()))
    }

    fn files(&self) -> io::Result<Vec<ProjectPath>> {
        Ok(self.keys().cloned().collect())
    }
}
