//! Runs the planned tests one by one, and turns what they leave into a per-test folder.

mod destination;
mod logs;
mod progress;
mod safe_paths;
mod scratch;

use std::collections::BTreeSet;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use parity_core::ownership::Layout;
use parity_core::per_test::{SetWriter, TestRun};
use parity_core::runs::{self, PlannedTest, Status, TestOutcome};
use parity_core::{Diagnostic, Problems, Project, Snapshot, artifact};
use tokio::process::Command;

pub(crate) use self::destination::Destination;
use self::logs::Logs;
use self::progress::Progress;
use self::scratch::Scratch;
use crate::input;
use crate::supervisor::{Ending, Finished, SHELL, Supervisor};
use crate::workspace::Workspace;

pub(crate) struct Run<'a> {
    pub(crate) supervisor: &'a Supervisor,
    pub(crate) workspace: &'a Workspace,
    pub(crate) project: &'a Project<'a>,
    /// In place of each test's own.
    pub(crate) timeout: Option<Duration>,
    pub(crate) keep_going: bool,
}

/// The set being built.
struct Collected<'a> {
    writer: SetWriter,
    destination: &'a mut Destination,
    problems: &'a mut Problems,
    /// Every run of one runner tends to give the same warnings.
    warned: BTreeSet<&'static str>,
}

impl Run<'_> {
    /// Publishes the set only if every test passes.
    pub(crate) fn all(
        &self,
        tests: &[PlannedTest<'_>],
        layout: &Layout<'_>,
        destination: &mut Destination,
        outcomes: &mut Vec<TestOutcome>,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        // A refused path or command is found now, not an hour into the run.
        for test in tests {
            Scratch::locate(self.workspace.root(), destination.path(), test)?.invocation(test)?;
        }
        // Taken first, so that a file edited during the run makes the reports stale.
        let mut snapshot = Snapshot::default();
        snapshot.record(self.project, layout.files())?;

        let progress = Progress::new(tests.len());
        let mut collected =
            Collected { writer: SetWriter::new(), destination, problems, warned: BTreeSet::new() };
        for test in tests {
            self.supervisor.require_no_signal()?;
            outcomes.push(self.one(test, &mut collected, &progress)?);
            if !self.keep_going
                && outcomes.last().is_some_and(|outcome| outcome.status != Status::Passed)
            {
                break;
            }
        }
        progress.finish(outcomes);
        self.supervisor.require_no_signal()?;
        TestOutcome::require_all_passed(outcomes)?;

        let Collected { writer, destination, .. } = collected;
        snapshot.record(
            self.project,
            writer.measured_files().filter(|path| self.project.contains(path.as_str())),
        )?;
        writer.finish(snapshot).into_iter().try_for_each(|file| destination.write(file))?;
        self.supervisor.require_no_signal()?;
        destination.publish(self.workspace.root())
    }

    /// A fault of the test's is its outcome; an error is a fault that no further test could get past.
    fn one(
        &self,
        test: &PlannedTest<'_>,
        collected: &mut Collected<'_>,
        progress: &Progress,
    ) -> Result<TestOutcome, Diagnostic> {
        let root = self.workspace.root();
        let scratch = Scratch::locate(root, collected.destination.path(), test)?;
        let _claims = scratch.claim(root, test.coverage_is_folder())?;
        let invocation = scratch.invocation(test)?;
        let mut command = Command::new(SHELL);
        command
            .arg("-c")
            .arg(&invocation.command)
            .envs(&invocation.env)
            .current_dir(root)
            .env("PWD", root);
        let mut logs = Logs::create(root, test.file)?;

        progress.start(test.file);
        let (started, timeout) = (Instant::now(), self.timeout.unwrap_or(test.timeout));
        let ending = self.supervisor.run(
            command,
            Some(timeout),
            &mut logs.stdout.file,
            &mut logs.stderr.file,
        );
        let duration_ms = u64::try_from(started.elapsed().as_millis()).unwrap_or(u64::MAX);
        let ending = ending.and_then(|mut end| end.capture_error.take().map_or(Ok(end), Err));
        let Finished { ending, status: exit, .. } = ending.map_err(|cause| {
            Diagnostic::error(
                "cannot-run",
                format!("cannot be run, or its output cannot be logged: {cause}"),
            )
            .in_file(test.file)
        })?;

        let (status, result) = match ending {
            Ending::Exited if exit.success() => {
                match self.collect(test, &scratch, duration_ms, collected) {
                    Ok(()) => (Status::Passed, Ok(())),
                    Err(error) => (Status::Failed, Err(error)),
                }
            }
            Ending::Exited => (Status::Failed, Err(failed(exit))),
            Ending::TimedOut => (Status::TimedOut, Err(timed_out(timeout))),
            Ending::Cancelled => (Status::Cancelled, Ok(())),
        };
        let output = if result.is_err() { logs.excerpt() } else { String::new() };
        let code = exit.code();
        let error = result.err().map(|error| match runs::advice(code, &output) {
            Some(advice) => error.with_help(advice).in_file(test.file),
            None => error.in_file(test.file),
        });
        let outcome = TestOutcome { test: test.file.clone(), status, duration_ms, error };
        progress.end(&outcome, &invocation.command, &output);
        Ok(outcome)
    }

    /// Adds a passing test's artifacts to the set.
    fn collect(
        &self,
        test: &PlannedTest<'_>,
        scratch: &Scratch,
        duration_ms: u64,
        collected: &mut Collected<'_>,
    ) -> Result<(), Diagnostic> {
        let mut found = Problems::default();
        let coverage = self.left_behind("coverage", &scratch.coverage)?;
        let reading =
            artifact::read_coverage(coverage, self.project, None, &mut found).map_err(unusable)?;
        let run =
            TestRun { test: test.identifier.to_owned(), file: test.file.clone(), duration_ms };
        collected
            .destination
            .write(collected.writer.add(run, &reading.coverage).map_err(unusable)?)?;
        if let Some(path) = &scratch.junit {
            self.left_behind("junit", path)?;
            let bytes = std::fs::read(path)
                .map_err(|cause| unusable(Diagnostic::unreadable(path.display(), &cause)))?;
            collected
                .destination
                .write(collected.writer.add_junit(test.file, bytes).map_err(unusable)?)?;
        }
        collected.problems.extend(
            found.into_vec().into_iter().filter(|warning| collected.warned.insert(warning.code)),
        );
        Ok(())
    }

    fn left_behind(
        &self,
        key: &str,
        path: &Path,
    ) -> Result<artifact::Artifact<'static>, Diagnostic> {
        let name = path.strip_prefix(self.workspace.root()).unwrap_or(path).to_string_lossy();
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

/// Moves the artifact's name into the message, so that the error can name the test.
fn unusable(cause: Diagnostic) -> Diagnostic {
    let mut error = Diagnostic::error(
        cause.code,
        format!("passed, but left an artifact that cannot be used: {cause}"),
    );
    // The resolver's advice names flags that `parity test` does not have.
    let elsewhere = "have the runner measure this project's sources; in a container, mount it at {project_root}";
    error.help = cause
        .help
        .map(|help| if help.contains("--recorded-root") { elsewhere.into() } else { help });
    error
}
