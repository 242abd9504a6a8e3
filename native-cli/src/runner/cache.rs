//! The cache on disk.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::time::Duration;

use parity_core::config::Config;
use parity_core::impact::{Cache, Conditions};
use parity_core::internal::{CacheSession, FinishedCache};
use parity_core::ownership::Layout;
use parity_core::{Diagnostic, ProjectPath};

use super::inputs::{self, DiskWatch};
use super::safe_paths::{self, CACHE};
use super::withdrawn::Withdrawn;
use crate::publish::{self, Access, Lock};
use crate::{console, disk};

/// Raised whenever a pass comes to mean more, so that older passes are not reused.
const REVISION: u32 = 4;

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

/// The cache, compared with the project. `None`, with a warning, if the files cannot be watched.
pub(super) fn open<'a>(
    root: &'a Path,
    layout: &'a Layout<'a>,
    conditions: Conditions,
    has_failed: impl Fn(&ProjectPath) -> bool,
) -> Option<(CacheSession<'a>, DiskWatch<'a>)> {
    let open = || {
        let mut watch = DiskWatch::start(root)?;
        let session = CacheSession::open(
            load(root).unwrap_or_default(),
            layout,
            conditions,
            &mut watch,
            has_failed,
        )?;
        Ok((session, watch))
    };
    open().map_err(|cause| warn("the cache is not used", &cause)).ok()
}

/// Tells other runs that a cache is coming, so that they mark their failures. Saving reports any error.
pub(super) fn announce(root: &Path) {
    let _ = safe_paths::without_links(root, CACHE).map(fs::create_dir_all);
}

/// Keeps the passes that still hold. A cache that cannot be saved fails no test.
pub(super) fn save(
    root: &Path,
    cache: FinishedCache<'_>,
    watch: &DiskWatch<'_>,
    withdrawn: Withdrawn<'_>,
) {
    let save = || {
        let (written, above) =
            (watch.written(|listed| cache.watched(listed))?, inputs::above(root)?);
        let path = safe_paths::without_links(root, &file())?;
        let _lock = Lock::wait(publish::beside(&path, "lock"), &path)?;
        let remaining = withdrawn.remaining();
        let cache = cache.close(written, above, |test| remaining.holds(test));
        publish::file(&path, Access::Shared, |output| cache.write(&producer(), output))?;
        withdrawn.remove_settled();
        Ok(())
    };
    save().unwrap_or_else(|cause| warn("the cache is not saved", &cause));
}

pub(super) fn warn(consequence: &str, cause: &Diagnostic) {
    let mut warning = Diagnostic::warning("cache-ignored", format!("{consequence}: {cause}"));
    warning.help.clone_from(&cause.help);
    console::report(&warning);
}

pub(super) fn file() -> String {
    format!("{CACHE}/passes.jsonl")
}

fn producer() -> String {
    format!("parity {} (cache {REVISION}) on {ARCH} {OS}", env!("CARGO_PKG_VERSION"))
}
