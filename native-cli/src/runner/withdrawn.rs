//! Marks that keep a cached pass from being reused after its test has failed.
//!
//! The cache is one file, saved at the end of a run. That is too late if Parity is killed or cannot
//! save, and another run could save an older copy over it. So each test that starts or fails gets
//! a small file of its own, which stays until a run has saved a new pass of that test.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use parity_core::{Diagnostic, ProjectPath, slug};

use super::cache;
use super::safe_paths::{self, CACHE};
use crate::publish::{self, unwritable};

pub(super) struct Withdrawn<'a> {
    root: &'a Path,
    /// The marks that this run has seen or made, by the slug of their test.
    known: BTreeMap<String, Vec<PathBuf>>,
    /// Those of tests that have since run to their end here.
    settled: Vec<PathBuf>,
}

impl<'a> Withdrawn<'a> {
    /// Read this before the cache: a run that saves removes marks only after it has saved.
    pub(super) fn read(root: &'a Path) -> Self {
        let mut known = BTreeMap::<_, Vec<_>>::new();
        for entry in root.join(folder()).read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            known
                .entry(name.split('-').next().unwrap_or_default().into())
                .or_default()
                .push(entry.path());
        }
        Self { root, known, settled: Vec::new() }
    }

    pub(super) fn holds(&self, test: &ProjectPath) -> bool {
        !self.known.is_empty() && self.known.contains_key(&slug(test.as_str()))
    }

    pub(super) fn started(&mut self, test: &ProjectPath) -> Result<(), Diagnostic> {
        if cache::exists(self.root) {
            let mark = self.mark(test)?;
            self.known.entry(slug(test.as_str())).or_default().extend(mark);
        }
        Ok(())
    }

    pub(super) fn ended(&mut self, test: &ProjectPath, has_passed: bool) -> Result<(), Diagnostic> {
        // A new mark, which a run that began before this failure does not know and so cannot remove.
        if !has_passed && self.root.join(CACHE).exists() {
            self.mark(test)?;
        }
        self.settled.extend(self.known.remove(&slug(test.as_str())).unwrap_or_default());
        Ok(())
    }

    /// The marks as they are now, less those that this run has settled.
    pub(super) fn remaining(&self) -> Self {
        let settled: std::collections::BTreeSet<_> = self.settled.iter().collect();
        let mut now = Self::read(self.root);
        now.known.retain(|_, marks| marks.iter().any(|mark| !settled.contains(mark)));
        now
    }

    /// Call this once the cache is saved. A mark that stays only makes its test run again.
    pub(super) fn remove_settled(self) {
        self.settled.iter().for_each(|mark| _ = fs::remove_file(mark));
    }

    /// Where no mark can be made, the whole cache goes instead.
    fn mark(&self, test: &ProjectPath) -> Result<Option<PathBuf>, Diagnostic> {
        let folder = safe_paths::without_links(self.root, &folder())?;
        let create = || {
            fs::create_dir_all(&folder)?;
            let prefix = format!("{}-", slug(test.as_str()));
            Ok(Some(tempfile::Builder::new().prefix(&prefix).tempfile_in(&folder)?.keep()?.1))
        };
        let discard =
            |_: std::io::Error| publish::remove(&self.root.join(cache::file())).map(|()| None);
        create().or_else(discard).map_err(|cause| unwritable(CACHE, &cause))
    }
}

fn folder() -> String {
    format!("{CACHE}/withdrawn")
}
