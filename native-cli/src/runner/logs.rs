//! The whole output of one test, on disk.

use std::fs::File;
use std::io::{Seek, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use parity_core::internal::{RESULTS_LOG, log_ends, log_path};
use parity_core::{Diagnostic, ProjectPath};

use crate::publish::{self, unwritable};

pub(super) struct Logs {
    pub(super) stdout: Log,
    pub(super) stderr: Log,
    /// Where its results go if it fails.
    results: PathBuf,
}

pub(super) struct Log {
    pub(super) name: String,
    pub(super) file: File,
}

impl Logs {
    pub(super) fn create(root: &Path, test: &ProjectPath) -> Result<Self, Diagnostic> {
        let log = |ending| {
            let name = log_path(test, ending);
            let file =
                create_private(&root.join(&name)).map_err(|cause| unwritable(&name, &cause))?;
            Ok(Log { name, file })
        };
        let results = root.join(log_path(test, RESULTS_LOG));
        publish::remove(&results).map_err(|cause| unwritable(results.display(), &cause))?;
        Ok(Self { stdout: log("stdout.log")?, stderr: log("stderr.log")?, results })
    }

    /// Keeps a failed test's results for `parity report`, which does without them if this fails.
    pub(super) fn keep_results(&self, junit: &[u8]) {
        let _ = create_private(&self.results).and_then(|mut file| file.write_all(junit));
    }

    /// Both ends of both streams, each under the name of its log.
    pub(super) fn excerpt(&mut self) -> String {
        let shown = |log: &mut Log| match log.file.rewind().and_then(|()| log_ends(&log.file)) {
            Ok(text) if text.trim().is_empty() => String::new(),
            Ok(text) => format!("── {}\n{}\n", log.name, text.trim_end()),
            Err(cause) => format!("── {} cannot be read: {cause}\n", log.name),
        };
        shown(&mut self.stdout) + &shown(&mut self.stderr)
    }
}

/// Output can hold secrets. A new file is sure to have this mode, and to be no link.
fn create_private(path: &Path) -> std::io::Result<File> {
    publish::remove(path)?;
    File::options().read(true).write(true).create_new(true).mode(0o600).open(path)
}
