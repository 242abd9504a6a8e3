//! Runs the command of a custom rule.

use std::io::{self, Seek, Write};
use std::path::Path;

use parity_core::Diagnostic;
use parity_core::internal::RuleCall;
use tokio::process::Command;

use crate::supervisor::{Ending, SHELL, Supervisor};

/// The most that a rule may print on each stream.
const OUTPUT_LIMIT: usize = 64 << 20;
/// How much of its standard error an error quotes, from the end.
const QUOTED_LINES: usize = 5;

/// Gives what it printed.
pub(crate) fn run(root: &Path, call: &RuleCall<'_>) -> Result<Vec<u8>, Diagnostic> {
    let supervisor = Supervisor::start()?;
    let (mut stdout, mut stderr) = (Bounded::default(), Bounded::default());
    let mut start = || {
        // A file and not a pipe, so that a rule which never reads it blocks nobody.
        let mut input = tempfile::tempfile()?;
        input.write_all(call.input.as_bytes())?;
        input.rewind()?;
        let mut command = Command::new(SHELL);
        command.arg("-c").arg(call.command).current_dir(root).env("PWD", root);
        let mut finished = supervisor.run_with(
            command,
            input.into(),
            Some(call.timeout),
            &mut stdout,
            &mut stderr,
        )?;
        finished.capture_error.take().map_or(Ok(finished), Err)
    };
    let finished = start().map_err(|cause| call.error(format_args!("cannot be run: {cause}")))?;
    supervisor.require_no_signal()?;
    if finished.ending == Ending::TimedOut {
        let error = call.error(format_args!("timed out after {} s", call.timeout.as_secs_f64()));
        return Err(error.with_help("if it needs longer, raise `test.timeout`"));
    } else if !finished.status.success() {
        let said = String::from_utf8_lossy(&stderr.0);
        let lines: Vec<_> = said.lines().map(str::trim).collect();
        let last = lines[lines.len().saturating_sub(QUOTED_LINES)..].join(" ");
        return Err(call.error(format!("failed with {} {last}", finished.status).trim_end()));
    }
    Ok(stdout.0)
}

#[derive(Default)]
struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > OUTPUT_LIMIT {
            return Err(io::Error::other(format!(
                "it printed more than {} MiB",
                OUTPUT_LIMIT >> 20
            )));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
