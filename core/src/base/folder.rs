//! The one way in which core reaches files.

use std::collections::BTreeMap;
use std::io::{self, BufRead};
use std::sync::{Mutex, PoisonError};

use crate::ProjectPath;

/// A tree of files: a project, or an artifact that is a folder.
pub trait Folder {
    /// Opens a file. A missing one gives [`io::ErrorKind::NotFound`].
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>>;

    /// Every file at any depth, in path order.
    fn files(&self) -> io::Result<Vec<ProjectPath>>;

    /// Calls `work` with this folder on each processor, and waits for all the calls to end.
    /// Core starts no threads, so by default this does nothing and files are read in turn.
    fn on_each_processor(&self, _work: &(dyn Fn(&dyn Folder) + Sync)) {}
}

/// Gives `read` of each item, in order. Up to `batch` results are made side by side and held at once.
pub(crate) fn side_by_side<'a, I: Sync, T: Send + 'a>(
    folder: &'a dyn Folder,
    items: &'a [I],
    batch: usize,
    read: impl Fn(&dyn Folder, &'a I) -> T + Sync + 'a,
) -> impl Iterator<Item = T> + 'a {
    items.chunks(batch).flat_map(move |items| {
        let mut results: Vec<_> = items.iter().map(|_| None).collect();
        let waiting = Mutex::new(items.iter().zip(&mut results));
        let work = |folder: &dyn Folder| {
            let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
            std::iter::from_fn(next).for_each(|(item, result)| *result = Some(read(folder, item)));
        };
        if items.len() > 1 {
            folder.on_each_processor(&work);
        }
        work(folder);
        results.into_iter().flatten()
    })
}

/// The part of a folder beneath one of its folders.
pub(crate) struct Subfolder<'a, F: ?Sized = dyn Folder + 'a> {
    whole: &'a F,
    path: ProjectPath,
}

impl<'a, F: Folder + ?Sized> Subfolder<'a, F> {
    pub(crate) fn new(whole: &'a F, path: &ProjectPath) -> Self {
        Self { whole, path: path.clone() }
    }
}

impl<F: Folder + ?Sized> Folder for Subfolder<'_, F> {
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>> {
        self.whole.open(&self.path.join(path))
    }

    fn files(&self) -> io::Result<Vec<ProjectPath>> {
        let files = self.whole.files()?;
        Ok(files.iter().filter_map(|file| ProjectPath::parse(file.beneath(&self.path)?)).collect())
    }

    fn on_each_processor(&self, work: &(dyn Fn(&dyn Folder) + Sync)) {
        let path = &self.path;
        self.whole.on_each_processor(&|whole| work(&Subfolder::new(whole, path)));
    }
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
