//! The cache on disk, and the watch on the project while tests run.

use std::collections::BTreeSet;
use std::env::consts::{ARCH, OS};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use parity_core::config::Config;
use parity_core::impact::{Cache, Conditions};
use parity_core::ownership::Layout;
use parity_core::{Diagnostic, ProjectPath};

use super::inputs::{self, Stamps};
use super::safe_paths::{self, CACHE};
use crate::publish::{self, Access};
use crate::{console, disk};

/// The cache, brought up to date with the project.
pub(super) struct Memory {
    pub(super) cache: Cache,
    pub(super) conditions: Conditions,
    started: SystemTime,
    listed: BTreeSet<ProjectPath>,
    stamps: Stamps,
}

/// The stored cache, if there is a sound one.
pub(crate) fn load(root: &Path) -> Option<Cache> {
    let loaded = match disk::open(&root.join(file())) {
        Ok(input) => Cache::parse(input, &producer()),
        Err(cause) if cause.kind() == ErrorKind::NotFound => return None,
        Err(cause) => {
            Err(Diagnostic::warning("cache-ignored", format!("the cache is ignored: {cause}")))
        }
    };
    loaded.map_err(|warning| console::report(&warning.in_file(file()))).ok()
}

pub(crate) fn exists(root: &Path) -> bool {
    root.join(file()).exists()
}

pub(crate) fn conditions(config: &Config, timeout: Option<Duration>) -> Conditions {
    Conditions::new(config, timeout, |name| std::env::var_os(name).map(OsStringExt::into_vec))
}

impl Memory {
    /// `None`, with a warning, if some file cannot be watched.
    pub(super) fn open(root: &Path, layout: &Layout<'_>, conditions: Conditions) -> Option<Self> {
        let open = || {
            let (started, mut cache) = (SystemTime::now(), load(root).unwrap_or_default());
            let listed = inputs::list(root)?;
            // Stamps come before digests, so that no write falls between the two unseen.
            let stamps = Stamps::take(root, cache.watched(layout, listed.clone()));
            cache.advance(layout, stamps.inputs(root))?;
            Ok(Self { cache, conditions, started, listed, stamps })
        };
        open().map_err(|cause| warn("the cache is not used", &cause)).ok()
    }

    /// Keeps the passes that still hold. A cache that cannot be saved fails no test.
    pub(super) fn save(mut self, root: &Path, layout: &Layout<'_>) {
        let save = || {
            let written = self.written(root, layout)?;
            self.cache.distrust(layout, written);
            self.cache.compare_above(layout, inputs::above(root));
            let bytes = self.cache.into_bytes(&producer());
            let path = safe_paths::without_links(root, &file())?;
            publish::file(&path, Access::Shared, |output| output.write_all(&bytes))
        };
        save().unwrap_or_else(|cause| warn("the cache is not saved", &cause));
    }

    /// The files that were written, added or deleted since the run began.
    fn written(&self, root: &Path, layout: &Layout<'_>) -> Result<Vec<ProjectPath>, Diagnostic> {
        let listed = inputs::list(root)?;
        let (before, after) =
            (&self.stamps.0, Stamps::take(root, self.cache.watched(layout, listed.clone())).0);
        let written = after.iter().filter(|(path, stamp)| match before.get(*path) {
            Some(earlier) => earlier != *stamp,
            // A file that git ignores is watched only from when a test measures it.
            None => {
                stamp.changed >= self.started
                    || (listed.contains(*path) && !self.listed.contains(*path))
            }
        });
        let deleted = before.keys().filter(|path| !after.contains_key(*path));
        Ok(written.map(|(path, _)| path).chain(deleted).cloned().collect())
    }
}

fn warn(consequence: &str, cause: &Diagnostic) {
    console::report(&Diagnostic::warning("cache-ignored", format!("{consequence}: {cause}")));
}

fn file() -> String {
    format!("{CACHE}/passes.jsonl")
}

fn producer() -> String {
    format!("parity {} on {ARCH} {OS}", env!("CARGO_PKG_VERSION"))
}
