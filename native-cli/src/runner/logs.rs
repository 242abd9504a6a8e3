//! The whole output of one test, on disk.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use parity_core::{Diagnostic, ProjectPath, slug};

use super::safe_paths::LOGS;
use crate::publish::{self, unwritable};

/// How much of each end of a long log is printed.
const END: u64 = 32 << 10;

pub(super) struct Logs {
    pub(super) stdout: Log,
    pub(super) stderr: Log,
}

pub(super) struct Log {
    pub(super) name: String,
    pub(super) file: File,
}

impl Logs {
    pub(super) fn create(root: &Path, test: &ProjectPath) -> Result<Self, Diagnostic> {
        let log = |stream| {
            let name = format!("{LOGS}/{}.{stream}.log", slug(test.as_str()));
            let path = root.join(&name);
            // Output can hold secrets. A new file is sure to have this mode, and to be no link.
            let create = |()| {
                File::options().read(true).write(true).create_new(true).mode(0o600).open(&path)
            };
            let file = publish::remove(&path)
                .and_then(create)
                .map_err(|cause| unwritable(&name, &cause))?;
            Ok(Log { name, file })
        };
        Ok(Self { stdout: log("stdout")?, stderr: log("stderr")? })
    }

    /// Both streams, each under the name of its log.
    pub(super) fn excerpt(&mut self) -> String {
        let shown = |log: &mut Log| match log.ends() {
            Ok(text) if text.trim().is_empty() => String::new(),
            Ok(text) => format!("── {}\n{}\n", log.name, text.trim_end()),
            Err(cause) => format!("── {} cannot be read: {cause}\n", log.name),
        };
        shown(&mut self.stdout) + &shown(&mut self.stderr)
    }
}

impl Log {
    fn ends(&mut self) -> io::Result<String> {
        let left_out = self.file.metadata()?.len().saturating_sub(2 * END);
        let mut bytes = Vec::new();
        self.file.rewind()?;
        (&self.file).take(END).read_to_end(&mut bytes)?;
        if left_out > 0 {
            bytes.extend(format!("\n… {left_out} more bytes are in the log …\n").bytes());
            self.file.seek(SeekFrom::Start(END + left_out))?;
        }
        self.file.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
