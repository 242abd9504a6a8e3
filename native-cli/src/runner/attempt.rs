//! One run of one test file, from its command to what it left behind.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use parity_core::artifact::{self};
use parity_core::coverage::Coverage;
use parity_core::internal::{CaseResults, FailedCase, Pass, judge_exit, unusable};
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
    pub(super) coverage: Coverage,
    pub(super) ran_no_case: bool,
    pub(super) warnings: Vec<Diagnostic>,
    pub(super) junit: Option<Vec<u8>>,
}

pub(super) struct Concluded {
    pub(super) outcome: TestOutcome,
    /// Both ends of what it printed.
    pub(super) output: String,
    pub(super) cases: Vec<FailedCase>,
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

    /// The results of its cases, where the config asks for them.
    fn results(&self) -> Option<Result<CaseResults, Diagnostic>> {
        let read = |path: &Path| {
            self.left_behind("junit", path)?;
            let name = path.strip_prefix(self.root).unwrap_or(path).to_string_lossy();
            let bytes = std::fs::read(path)
                .map_err(|cause| unusable(Diagnostic::unreadable(&name, &cause)))?;
            CaseResults::read(&name, bytes, self.test)
        };
        self.scratch.junit.as_deref().map(read)
    }

    /// What the test left, if it passed with this exit status.
    fn harvest(
        &self,
        project: &Project<'_>,
        status: i32,
        results: Option<Result<CaseResults, Diagnostic>>,
    ) -> Result<Harvest, Diagnostic> {
        let pass = judge_exit(
            self.test,
            project,
            status,
            results.as_ref().and_then(|read| read.as_ref().ok()),
        )?;
        let junit = results.transpose()?.map(|results| results.junit);
        let (ran_no_case, mut found) = (pass == Pass::RanNoCase, Problems::default());
        let read = self.left_behind("coverage", &self.scratch.coverage).and_then(|coverage| {
            artifact::read_coverage(coverage, project, None, &mut found).map_err(unusable)
        });
        let (coverage, warnings) = match read {
            Ok(reading) => (reading.coverage, found.into_vec()),
            // With no case to run, a runner may have measured nothing.
            Err(_) if ran_no_case => Default::default(),
            Err(error) => return Err(error),
        };
        Ok(Harvest { coverage, warnings, junit, ran_no_case })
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
    /// Hands a pass's artifacts and output to `keep`.
    ///
    /// A fault of the test's is its outcome; an error is a fault that no further test could get past.
    pub(super) fn conclude(
        &mut self,
        project: &Project<'_>,
        keep: impl FnOnce(Harvest, &str) -> Result<(), Diagnostic>,
    ) -> Result<Concluded, Diagnostic> {
        let mut output = self.attempt.logs.excerpt();
        let (attempt, test) = (&self.attempt, self.attempt.test.file);
        let Finished { ending, status: exit, .. } = *self.finished.as_ref().map_err(|cause| {
            let message = format!("cannot be run, or its output cannot be logged: {cause}");
            Diagnostic::error("cannot-run", message).in_file(test)
        })?;
        let results = attempt.results().filter(|_| ending == Ending::Exited);
        let cases = results.iter().flatten().flat_map(CaseResults::failures).collect::<Vec<_>>();
        // Go, Cargo and Mocha print their results to the file alone.
        output.extend(
            results
                .iter()
                .flatten()
                .filter(|_| !cases.iter().all(|case| output.contains(&case.name)))
                .map(CaseResults::transcript)
                .collect::<Vec<_>>(),
        );
        let (status, error) = match ending {
            Ending::Exited => {
                let harvest = exit
                    .code()
                    .ok_or_else(|| killed(exit))
                    .and_then(|status| attempt.harvest(project, status, results));
                match harvest.and_then(|harvest| keep(harvest, &output)) {
                    Ok(()) => (Status::Passed, None),
                    Err(error) => (Status::Failed, Some(error)),
                }
            }
            Ending::TimedOut => (Status::TimedOut, Some(timed_out(attempt.timeout))),
            Ending::Cancelled => (Status::Cancelled, None),
        };
        let error = error.map(|error| match runs::advice(exit.code(), &output) {
            Some(advice) => error.with_help(advice).in_file(test),
            None => error.in_file(test),
        });
        let duration_ms = self.duration_ms;
        let outcome = TestOutcome { test: test.clone(), status, reused: false, duration_ms, error };
        Ok(Concluded { outcome, output, cases })
    }
}

fn killed(exit: ExitStatus) -> Diagnostic {
    Diagnostic::error(
        "test-failed",
        format!("was killed by signal {}", exit.signal().unwrap_or_default()),
    )
}

fn timed_out(timeout: Duration) -> Diagnostic {
    Diagnostic::error("test-timed-out", format!("timed out after {} s", timeout.as_secs_f64()))
        .with_help("if it needs longer, raise `test.timeout` or pass --timeout")
}
