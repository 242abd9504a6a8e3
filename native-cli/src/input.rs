//! Artifacts named on the command line.

use std::path::Path;
use std::{fs, io};

use parity_core::Diagnostic;
use parity_core::artifact::{Artifact, check_size, is_index};
use parity_core::internal::RunOutcome;

use crate::disk::{self, DiskFolder};

/// Opens the file or folder at `path`. Messages call it `name`.
pub(crate) fn artifact(path: &Path, name: &str) -> Result<Artifact<'static>, Diagnostic> {
    let unreadable = |cause| Diagnostic::unreadable(name, &cause);
    let found = fs::metadata(path).map_err(unreadable)?;
    let artifact = if found.is_dir() {
        Artifact::folder(name, DiskFolder(path.to_owned()))
    } else {
        check_size(found.len()).map_err(|error| error.in_file(name))?;
        Artifact::file(name, disk::open(path).map_err(unreadable)?)
    };
    // A pipe has no such path.
    let location = path.canonicalize().unwrap_or_default();
    Ok(artifact.lying_at(location.to_string_lossy()))
}

/// As [`argument`], for a report or results that are to count as those of the last run.
pub(crate) fn current(path: &Path) -> Result<Artifact<'static>, Diagnostic> {
    require_passed_run(path)?;
    argument(path)
}

/// Refuses a part of a per-test folder, such as `junit/*.xml`, if that folder's last run failed.
/// Core checks a folder that is given whole.
pub(crate) fn require_passed_run(path: &Path) -> Result<(), Diagnostic> {
    let absolute = path.canonicalize().unwrap_or_default();
    let is_part = |folder: &&Path| folder.ends_with("junit") || folder.ends_with("reports");
    let set = absolute
        .ancestors()
        .take(2)
        .find(is_part)
        .map(|part| DiskFolder(disk::parent(part).into()));
    // Another tool's `outcome.json` says nothing of these results.
    let outcome = set.and_then(|set| RunOutcome::read(&set).ok()?);
    outcome
        .map_or(Ok(()), |outcome| outcome.require_passed())
        .map_err(|error| error.in_file(path.display()))
}

/// Opens an argument, where `-` is standard input and the index of a folder stands for the folder.
pub(crate) fn argument(path: &Path) -> Result<Artifact<'static>, Diagnostic> {
    if path == Path::new("-") {
        return Ok(Artifact::file("standard input", io::stdin().lock()));
    }
    let is_named_so = path.ends_with("index.json") || path.ends_with("index.xml");
    let is_index = is_named_so && path.is_file() && disk::open(path).is_ok_and(is_index);
    let path = if is_index { disk::parent(path) } else { path };
    artifact(path, &path.to_string_lossy())
}
