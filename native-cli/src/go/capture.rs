//! Runs `go test`. Every byte is on disk before the reader sees it.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::time::{Instant, SystemTime};

use parity_core::Diagnostic;
use parity_core::bundle::{Binder, BundleFile, Capture, Child};
use parity_core::go_events::Reader;
use rustix::process::Signal;

use super::display::Progress;
use super::folder::BundleFolder;
use super::{Job, gotestsum};
use crate::supervisor::{Finished, Supervisor};

/// Everything after the program's name.
pub(super) fn test_arguments(job: &Job, given: &[OsString]) -> Result<Vec<OsString>, Diagnostic> {
    let words = given.iter().map(|word| word.to_string_lossy());
    // What follows `-args` is for the test binary.
    for word in words.take_while(|word| !matches!(&**word, "-args" | "--args")) {
        gotestsum::refusal(&word).map_or(Ok(()), Err)?;
        let help = match flag_name(&word) {
            Some("json") => "leave it out; the events are kept as test_output.jsonl",
            Some("coverprofile") => "leave it out; the profile is kept as coverage.out",
            _ => continue,
        };
        let message = format!("`{word}` is a flag that Parity itself gives to `go test`");
        return Err(Diagnostic::error("usage", message).with_help(help));
    }
    let mut arguments = vec![OsString::from("test"), "-json".into()];
    if job.has_coverage {
        let mut flag = OsString::from("-coverprofile=");
        flag.push(job.output_dir.join(BundleFile::Profile.name()));
        arguments.push(flag);
    }
    arguments.extend(if given.is_empty() { vec!["./...".into()] } else { given.to_vec() });
    Ok(arguments)
}

/// Go takes one dash or two, a `test.` in front, and a value after `=`.
fn flag_name(word: &str) -> Option<&str> {
    let flag = word.strip_prefix("--").or_else(|| word.strip_prefix('-'))?;
    flag.strip_prefix("test.").unwrap_or(flag).split('=').next()
}

pub(super) fn capture(
    job: &Job,
    supervisor: &Supervisor,
    folder: &BundleFolder,
    arguments: &[OsString],
    reader: &mut Reader,
    progress: &mut Progress<'_>,
) -> Result<Capture, Diagnostic> {
    let raw = |file| folder.create(file).map(|created| Binder::new(file, created));
    // This comes first, since it tells the log of a killed run from a lone log that is whole.
    let mut stderr = raw(BundleFile::Stderr)?;
    let mut events = Tee { raw: raw(BundleFile::Events)?, reader, progress };
    let mut command = job.go();
    command.args(arguments);
    let (started_at, clock) = (SystemTime::now(), Instant::now());
    let child = match supervisor.run(command, None, &mut events, &mut stderr) {
        Ok(finished) => Ok(child(&finished, clock)),
        Err(cause) => Err(format!("cannot start `{}`: {cause}", job.go.display())),
    };
    let words = [job.go.as_os_str()].into_iter().chain(arguments.iter().map(OsString::as_os_str));
    Ok(Capture {
        command: words.map(|word| word.to_string_lossy().into()).collect(),
        work_dir: job.work_dir.to_string_lossy().into(),
        started_at,
        child,
        files: vec![stderr.finish(), events.raw.finish()],
    })
}

fn child(finished: &Finished, clock: Instant) -> Child {
    let signal = finished.status.signal();
    let code = finished.status.code().or(signal.map(|signal| 128 + signal));
    let lost_output = match &finished.capture_error {
        Some(cause) => Some(format!("the output of `go test` could not be saved: {cause}")),
        None if finished.drained => None,
        None => Some("a process that `go test` left behind held its output open".into()),
    };
    Child {
        finished_at: SystemTime::now(),
        duration: clock.elapsed(),
        exit_code: code.map_or(1, i32::unsigned_abs),
        signal: signal.map(signal_name),
        lost_output,
    }
}

/// As Go's own `os` package words it.
fn signal_name(number: i32) -> String {
    match Signal::from_named_raw(number) {
        Some(Signal::HUP) => "hangup".into(),
        Some(Signal::INT) => "interrupt".into(),
        Some(Signal::QUIT) => "quit".into(),
        Some(Signal::ABORT) => "aborted".into(),
        Some(Signal::KILL) => "killed".into(),
        Some(Signal::SEGV) => "segmentation fault".into(),
        Some(Signal::TERM) => "terminated".into(),
        _ => format!("signal {number}"),
    }
}

/// Go's standard output: first to the raw file, with no buffer between, and then to the reader.
struct Tee<'a, 'd> {
    raw: Binder<File>,
    reader: &'a mut Reader,
    progress: &'a mut Progress<'d>,
}

impl Write for Tee<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.raw.write(bytes)?;
        self.reader.feed(&bytes[..length]);
        self.progress.follow(self.reader);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.raw.flush()
    }
}
