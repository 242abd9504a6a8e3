//! Sets and finds the mark of a run that has not replaced its reports.

use std::path::{Path, PathBuf};

use parity_core::Diagnostic;
use parity_core::per_test::unfinished;

use crate::publish::{self, Access, unwritable};

pub(crate) fn mark(root: &Path, reports: &Path) -> Result<(), Diagnostic> {
    publish::file(&path(root, reports), Access::Private, |_| Ok(()))
}

pub(crate) fn clear(root: &Path, reports: &Path) -> Result<(), Diagnostic> {
    let path = path(root, reports);
    publish::remove(&path).map_err(|cause| unwritable(path.display(), &cause))
}

pub(crate) fn is_marked(root: &Path, reports: &Path) -> bool {
    path(root, reports).exists()
}

/// Refuses an argument that is a marked folder, or a part of one such as `junit/*.xml`.
/// The project may be any folder around it, or the current one.
pub(crate) fn refuse_marked(argument: &Path) -> Result<(), Diagnostic> {
    let (Ok(absolute), Ok(here)) = (argument.canonicalize(), std::env::current_dir()) else {
        return Ok(());
    };
    let has_mark = |set: &Path| set.ancestors().chain([&*here]).any(|root| is_marked(root, set));
    match absolute.ancestors().take(3).any(has_mark) {
        true => Err(unfinished::refusal(&argument.to_string_lossy())),
        false => Ok(()),
    }
}

fn path(root: &Path, reports: &Path) -> PathBuf {
    let reports = reports.canonicalize().unwrap_or_else(|_| reports.to_owned());
    root.join(unfinished::path(&reports.strip_prefix(root).unwrap_or(&reports).to_string_lossy()))
}
