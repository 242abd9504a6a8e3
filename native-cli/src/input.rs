//! Artifacts named on the command line.

use std::path::Path;
use std::{fs, io};

use parity_core::Diagnostic;
use parity_core::artifact::{Artifact, check_size};

use crate::disk::{self, DiskFolder};

/// Opens the file or folder at `path`. Messages call it `name`.
pub(crate) fn artifact(path: &Path, name: &str) -> Result<Artifact<'static>, Diagnostic> {
    let unreadable = |cause| Diagnostic::unreadable(name, &cause);
    let found = fs::metadata(path).map_err(unreadable)?;
    if found.is_dir() {
        return Ok(Artifact::folder(name, DiskFolder(path.to_owned())));
    }
    check_size(found.len()).map_err(|error| error.in_file(name))?;
    Ok(Artifact::file(name, disk::open(path).map_err(unreadable)?))
}

/// Opens an argument, where `-` is standard input.
pub(crate) fn argument(path: &Path) -> Result<Artifact<'static>, Diagnostic> {
    match path == Path::new("-") {
        true => Ok(Artifact::file("standard input", io::stdin().lock())),
        false => artifact(path, &path.to_string_lossy()),
    }
}
