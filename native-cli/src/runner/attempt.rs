//! One run of one test file, from its command to what it left behind.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use parity_core::artifact::{self, Reading};
use parity_core::internal::{require_no_failed_case, unusable};
use parity_core::runs::{self, Invocation, PlannedTest, Status, TestOutcome};
use parity_core::{Diagnostic, Problems, Project};
use tokio::process::Command;

use super::logs::Logs;
use super::scratch::{Claim, Scratch};
use crate::input;
use crate::supervisor::{Ending, Finished, SHELL, Supervisor};

pub(super) struct Attempt<'a> {
    pub(super) test: &'a PlannedTest<'a>,
    pub(super) invocation: Invocation,
    root: &'a Path,
    timeout: Duration,
    scratch: Scratch,
    logs: Logs,
    _claims: Vec<Claim>,
}

/// An attempt whose processes are gone, and whose artifacts are still there.
pub(super) struct Ended<'a> {
    pub(super) attempt: Attempt<'a>,
    pub(super) duration_ms: u64,
    finished: io::Result<Finished>,
}

/// What a passing test left.
pub(super) struct Harvest {
    pub(super) reading: Reading,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) junit: Option<Vec<u8>>,
}

impl<'a> Attempt<'a> {
    pub(super) fn prepare(
        root: &'a Path,
        test: &'a PlannedTest<'a>,
        scratch: Scratch,
        timeout: Duration,
    ) -> Result<Self, Diagnostic> {
        let _claims = scratch.claim(root, test.coverage_is_folder())?;
        let (invocation, logs) = (scratch.invocation(test)?, Logs::create(root, test.file)?);
        Ok(Self { test, invocation, root, timeout, scratch, logs, _claims })
    }

    pub(super) fn run(mut self, supervisor: &Supervisor) -> Ended<'a> {
        let mut command = Command::new(SHELL);
        command.arg("-c").arg(&self.invocation.command).envs(&self.invocation.env);
        command.current_dir(self.root).env("PWD", self.root);
        let (started, Logs { stdout, stderr }) = (Instant::now(), &mut self.logs);
        let finished =
            supervisor.run(command, Some(self.timeout), &mut stdout.file, &mut stderr.file);
        let duration_ms = u64::try_from(started.elapsed().as_millis()).unwrap_or(u64::MAX);
        let finished = finished.and_then(|mut end| end.capture_error.take().map_or(Ok(end), Err));
        Ended { attempt: self, duration_ms, finished }
    }

    fn harvest(&self, project: &Project<'_>) -> Result<Harvest, Diagnostic> {
        // A failure in the results may be the reason why there is no coverage, so they come first.
        let junit = self.scratch.junit.as_ref().map(|path| {
            require_no_failed_case(self.left_behind("junit", path)?)?;
            std::fs::read(path)
                .map_err(|cause| unusable(Diagnostic::unreadable(path.display(), &cause)))
        });
        let (junit, mut found) = (junit.transpose()?, Problems::default());
        let coverage = self.left_behind("coverage", &self.scratch.coverage)?;
        let reading =
            artifact::read_coverage(coverage, project, None, &mut found).map_err(unusable)?;
        Ok(Harvest { reading, warnings: found.into_vec(), junit })
    }

    fn left_behind(
        &self,
        key: &str,
        path: &Path,
    ) -> Result<artifact::Artifact<'static>, Diagnostic> {
        let name = path.strip_prefix(self.root).unwrap_or(path).to_string_lossy();
        if !path.exists() {
            let error = Diagnostic::error(
                "missing-artifact",
                format!("passed, but wrote no {key} file at {name}"),
            );
            return Err(error.with_help(format!("have `test.command` write to {{{key}}}")));
        }
        input::artifact(path, &name).map_err(unusable)
    }
}

impl Ended<'_> {
    /// Hands a pass's artifacts and output to `keep`. Gives the outcome and the output.
    ///
    /// A fault of the test's is its outcome; an error is a fault that no further test could get past.
    pub(super) fn conclude(
        &mut self,
        project: &Project<'_>,
        keep: impl FnOnce(Harvest, &str) -> Result<(), Diagnostic>,
    ) -> Result<(TestOutcome, String), Diagnostic> {
        let output = self.attempt.logs.excerpt();
        let (attempt, test) = (&self.attempt, self.attempt.test.file);
        let Finished { ending, status: exit, .. } = *self.finished.as_ref().map_err(|cause| {
            let message = format!("cannot be run, or its output cannot be logged: {cause}");
            Diagnostic::error("cannot-run", message).in_file(test)
        })?;
        let (status, error) = match ending {
            Ending::Exited if exit.success() => {
                match attempt.harvest(project).and_then(|harvest| keep(harvest, &output)) {
                    Ok(()) => (Status::Passed, None),
                    Err(error) => (Status::Failed, Some(error)),
                }
            }
            Ending::Exited => (Status::Failed, Some(failed(exit))),
            Ending::TimedOut => (Status::TimedOut, Some(timed_out(attempt.timeout))),
            Ending::Cancelled => (Status::Cancelled, None),
        };
        let error = error.map(|error| match runs::advice(exit.code(), &output) {
            Some(advice) => error.with_help(advice).in_file(test),
            None => error.in_file(test),
        });
        let duration_ms = self.duration_ms;
        Ok((TestOutcome { test: test.clone(), status, reused: false, duration_ms, error }, output))
    }
}

fn failed(exit: ExitStatus) -> Diagnostic {
    let message = match exit.code() {
        Some(code) => format!("failed with exit status {code}"),
        None => format!("was killed by signal {}", exit.signal().unwrap_or_default()),
    };
    Diagnostic::error("test-failed", message)
}

fn timed_out(timeout: Duration) -> Diagnostic {
    Diagnostic::error("test-timed-out", format!("timed out after {} s", timeout.as_secs_f64()))
        .with_help("if it needs longer, raise `test.timeout` or pass --timeout")
}
