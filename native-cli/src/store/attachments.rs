//! Which files a JUnit file may have stored. Its paths are not trusted.

use std::env;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use parity_core::Diagnostic;

/// The folders beneath which an attachment may lie, with symbolic links resolved.
pub(crate) struct Bounds(Vec<PathBuf>);

impl Bounds {
    /// The current folder, the system's temporary folder, and `roots`.
    pub(crate) fn new(roots: &[PathBuf]) -> Result<Self, Diagnostic> {
        let named = roots.iter().map(PathBuf::as_path).chain([Path::new(".")]);
        let resolved = named.map(|root| {
            root.canonicalize().map_err(|cause| Diagnostic::unreadable(root.display(), &cause))
        });
        let temporary = env::temp_dir().canonicalize().ok().map(Ok);
        resolved.chain(temporary).collect::<Result<_, _>>().map(Self)
    }

    /// The file at `written`, from the current folder or else from the folder `beside` its XML.
    pub(crate) fn find(&self, written: &str, beside: &Path) -> Result<PathBuf, Diagnostic> {
        let missing = |message| Diagnostic::error("missing-attachment", message);
        let unreadable = |cause| missing(format!("it cannot be read: {cause}"));
        let relative = PathBuf::from(written.replace('\\', "/"));
        let tried = [&relative, &beside.join(&relative)].map(|path| path.canonicalize());
        let is_there = |found: &Result<_, std::io::Error>| {
            !found.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::NotFound)
        };
        let Some(found) = tried.into_iter().find(is_there) else {
            return Err(missing("there is no such file".into()).with_help(
                "ingest on the machine where the tests ran, from the folder in which they ran",
            ));
        };
        let path = found.map_err(unreadable)?;
        if !self.0.iter().any(|root| path.starts_with(root)) {
            let message =
                format!("{} is outside the current and the temporary folder", path.display());
            return Err(Diagnostic::error("unsafe-attachment", message)
                .with_help("if you trust this JUnit file, allow the folder with --attach-root"));
        }
        // Opening a pipe would wait for ever.
        if !path.is_file() {
            return Err(missing("it is not a regular file".into()));
        }
        File::open(&path).map_err(unreadable)?;
        Ok(path)
    }
}
