//! One run of one test file, from its command to what it left behind.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use parity_core::coverage::Coverage;
use parity_core::internal::{
    CaseResults, FailedCase, Pass, judge_exit, require_executable_line, unusable,
};
use parity_core::ownership::Layout;
use parity_core::runs::{self, PlannedTest, Status, TestOutcome};
use parity_core::{Diagnostic, Problems, ProjectPath, artifact};

use super::Run;
use super::executor::{Execution, Executor, Setting, Task};
use super::logs::Logs;
use super::scratch::{Claim, Scratch};
use crate::input;
use crate::supervisor::{Ending, Finished};

pub(super) struct Attempt<'a> {
    pub(super) test: &'a PlannedTest<'a>,
    task: Task<'a>,
    env: BTreeMap<String, String>,
    root: &'a Path,
    timeout: Duration,
    scratch: Scratch,
    logs: Logs,
    _claims: Vec<Claim>,
}

/// An attempt whose processes are gone, and whose artifacts are still there.
pub(super) struct Ended<'a> {
    pub(super) attempt: Attempt<'a>,
    pub(super) execution: Execution,
}

/// What a passing test left.
pub(super) struct Harvest {
    pub(super) coverage: Coverage,
    pub(super) ran_no_case: bool,
    pub(super) warnings: Vec<Diagnostic>,
    /// The warning for a test that owns nothing and ran no line of a source.
    pub(super) no_source: Option<Diagnostic>,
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
        run: &Run<'a>,
        test: &'a PlannedTest<'a>,
        scratch: Scratch,
        log_name: &ProjectPath,
    ) -> Result<Self, Diagnostic> {
        let (root, timeout) = (run.root, run.timeout.unwrap_or(test.timeout));
        let _claims = scratch.claim(root, test.coverage_is_folder())?;
        let (task, env) = scratch.task(test, run.is_warm && test.own_placeholder().is_none())?;
        Ok(Self {
            test,
            task,
            env,
            root,
            timeout,
            scratch,
            logs: Logs::create(root, log_name)?,
            _claims,
        })
    }

    pub(super) fn run(mut self, executor: &mut Executor<'_>) -> Result<Ended<'a>, Diagnostic> {
        let mut setting = Setting {
            env: &self.env,
            timeout: self.timeout,
            limit: self.timeout,
            logs: &mut self.logs,
        };
        let execution = executor
            .execute(&self.task, &mut setting)
            .map_err(|error| error.in_file(self.test.file))?;
        Ok(Ended { attempt: self, execution })
    }

    /// Has its runner report on `sources` instead, which no test has loaded. `None` if it cannot.
    pub(super) fn list(
        mut self,
        sources: &[&ProjectPath],
        executor: &mut Executor<'_>,
        layout: &Layout<'_>,
    ) -> Result<Option<Coverage>, Diagnostic> {
        let Task::Test(call) = &self.task else { return Ok(None) };
        let Some(step) = call.inventory(sources)? else { return Ok(None) };
        self.task = Task::Command(step);
        let Ended { attempt, execution } = self.run(executor)?;
        // A runner may also fail for having had no test to run.
        let read = attempt.coverage(layout, &mut Problems::default()).map(Some);
        read.map_err(|_| {
            let message =
                format!("{}; see {}", execution.finished.status, attempt.logs.stderr.name);
            Diagnostic::error("cannot-run", message)
        })
    }

    fn coverage(
        &self,
        layout: &Layout<'_>,
        problems: &mut Problems,
    ) -> Result<Coverage, Diagnostic> {
        let place = &self.scratch.coverage;
        let read = match self.test.built_in() {
            Some(runner) => {
                let report = self.left_behind("coverage", &place.join(runner.report_name()))?;
                runner.read_coverage(report, layout, problems)
            }
            None => {
                let report = self.left_behind("coverage", place)?;
                artifact::read_coverage(report, layout.project(), None, problems)
                    .map(|reading| reading.coverage)
            }
        };
        read.map_err(unusable)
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
        layout: &Layout<'_>,
        status: i32,
        results: Option<Result<CaseResults, Diagnostic>>,
    ) -> Result<Harvest, Diagnostic> {
        let pass = judge_exit(
            self.test,
            layout.project(),
            status,
            results.as_ref().and_then(|read| read.as_ref().ok()),
        )?;
        let junit = results.transpose()?.map(|results| results.junit);
        let (ran_no_case, mut found) = (pass == Pass::RanNoCase, Problems::default());
        let read =
            self.coverage(layout, &mut found).and_then(|coverage| match self.test.built_in() {
                // A built-in runner is known to measure, so its test may cover nothing.
                None if !ran_no_case => {
                    require_executable_line(&coverage).map_err(unusable).map(|()| coverage)
                }
                _ => Ok(coverage),
            });
        let (coverage, warnings, no_source) = match read {
            Ok(coverage)
                if ran_no_case || self.test.owns_a_source() || layout.runs_a_source(&coverage) =>
            {
                (coverage, found.into_vec(), None)
            }
            Ok(coverage) => (coverage, found.into_vec(), Some(self.test.ran_no_source(None)?)),
            // With no case to run, a runner may have measured nothing.
            Err(_) if ran_no_case => Default::default(),
            Err(error) => {
                (Coverage::default(), Vec::new(), Some(self.test.ran_no_source(Some(error))?))
            }
        };
        Ok(Harvest { coverage, warnings, no_source, junit, ran_no_case })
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
            return Err(error.with_help(match self.test.built_in() {
                Some(_) => "does the test end its process early, or does `test.args` send the file elsewhere?".into(),
                None => format!("have `test.command` write to {{{key}}}"),
            }));
        }
        input::artifact(path, &name).map_err(unusable)
    }
}

impl Ended<'_> {
    pub(super) fn duration_ms(&self) -> u64 {
        u64::try_from(self.execution.duration.as_millis()).unwrap_or(u64::MAX)
    }

    /// Hands a pass's artifacts and output to `keep`.
    pub(super) fn conclude(
        &mut self,
        layout: &Layout<'_>,
        keep: impl FnOnce(Harvest, &str) -> Result<(), Diagnostic>,
    ) -> Concluded {
        let mut output = self.attempt.logs.excerpt();
        let (attempt, test) = (&self.attempt, self.attempt.test.file);
        let Finished { ending, status: exit, .. } = self.execution.finished;
        let results = attempt.results().filter(|_| ending == Ending::Exited);
        let cases = results.iter().flatten().flat_map(CaseResults::failures).collect::<Vec<_>>();
        for failed in results.iter().flatten().filter(|_| !cases.is_empty()) {
            attempt.logs.keep_results(&failed.junit);
        }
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
                    .and_then(|status| attempt.harvest(layout, status, results));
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
            None => attempt.test.advise(error).in_file(test),
        });
        let duration_ms = self.duration_ms();
        let outcome = TestOutcome { test: test.clone(), status, reused: false, duration_ms, error };
        Concluded { outcome, output, cases }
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
