//! The terminal. Results go to stdout and all else to stderr.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use parity_core::render::terminal;
use parity_core::{Diagnostic, Problems};
use serde::Serialize;

/// Streams a result to stdout, byte for byte.
///
/// A reader that has seen enough, as `head` does, is no error and changes no verdict.
pub(crate) fn write_result(
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Diagnostic> {
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    finish(write(&mut stdout).and_then(|()| stdout.flush()))
}

/// Prints styled text, without the styles where stdout is no terminal.
pub(crate) fn print(text: &str) -> Result<(), Diagnostic> {
    let mut stdout = anstream::stdout().lock();
    finish(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<(), Diagnostic> {
    write_result(|stdout| {
        serde_json::to_writer_pretty(&mut *stdout, value)?;
        stdout.write_all(b"\n")
    })
}

fn finish(result: io::Result<()>) -> Result<(), Diagnostic> {
    match result {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(crate::publish::unwritable("standard output", &cause))
        }
        _ => Ok(()),
    }
}

/// Prints a line on stderr. If that fails there is nowhere left to say so.
pub(crate) fn note(text: impl Display) {
    let _ = anstream::stderr().lock().write_all(format!("{text}\n").as_bytes());
}

pub(crate) fn report(problem: &Diagnostic) {
    note(terminal::diagnostic(problem));
}

pub(crate) fn report_all(problems: Problems) {
    problems.into_vec().iter().for_each(report);
}

/// Runs `work`, and reports the problems that it collects. The error that it returns is the caller's.
pub(crate) fn reporting<T>(work: impl FnOnce(&mut Problems) -> T) -> T {
    let mut problems = Problems::default();
    let result = work(&mut problems);
    report_all(problems);
    result
}

/// Tells whether a file is one to which this run's output is redirected.
pub(crate) fn output_finder() -> impl Fn(&std::path::Path) -> bool {
    let streams = [rustix::fs::fstat(io::stdout()), rustix::fs::fstat(io::stderr())];
    move |path| {
        let mut streams = streams.iter().flatten();
        rustix::fs::stat(path).is_ok_and(|file| {
            streams.any(|stream| (stream.st_dev, stream.st_ino) == (file.st_dev, file.st_ino))
        })
    }
}
