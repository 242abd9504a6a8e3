//! The mark of a run that has not replaced its reports.
//!
//! A run that fails or is stopped leaves the earlier reports, and with them results that it may
//! have proved wrong. No digest shows that where the cause is a setting, a fixture or chance.

use std::path::{Path, PathBuf};

use parity_core::{Diagnostic, slug};

use super::safe_paths::LOGS;
use crate::publish::{self, Access, unwritable};

pub(super) fn mark(root: &Path, reports: &Path) -> Result<(), Diagnostic> {
    publish::file(&path(root, reports), Access::Private, |_| Ok(()))
}

pub(crate) fn clear(root: &Path, reports: &Path) -> Result<(), Diagnostic> {
    let path = path(root, reports);
    publish::remove(&path).map_err(|cause| unwritable(path.display(), &cause))
}

pub(crate) fn is_marked(root: &Path, reports: &Path) -> bool {
    path(root, reports).exists()
}

/// Named by the folder's place in the project, which may move.
fn path(root: &Path, reports: &Path) -> PathBuf {
    let reports = reports.canonicalize().unwrap_or_else(|_| reports.to_owned());
    let name = reports.strip_prefix(root).unwrap_or(&reports).to_string_lossy();
    root.join(LOGS).join(format!("{}.unfinished", slug(&name)))
}
