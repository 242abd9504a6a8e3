//! Gathers the raw files into the one model that every report is drawn from.

use std::io::{BufReader, Read};

use super::changed::Changed;
use super::manifest::missing;
use super::sources::Sources;
use super::statements::Statements;
use super::status::{Capture, RunStatus, Stop, cancelled_status};
use super::verdict::{Events, Facts, Gate, Outcome};
use super::{Binding, BundleFile};
use crate::base::json::Object;
use crate::base::text;
use crate::formats::go_events::{
    Budget, Limits, Package, Reader, Redactor, TestRun, label_clipped,
};
use crate::formats::results::Output;
use crate::{Code, Diagnostic, Folder, Problems, Ratio, Severity, Threshold};

/// How a run is judged and shown.
#[derive(Default)]
#[non_exhaustive]
pub struct Settings {
    pub title: String,
    pub limits: Limits,
    pub redactor: Redactor,
    /// Holds beside any minimum that `run.json` records.
    pub minimum: Option<Threshold>,
    /// For the statements that changed.
    #[doc(hidden)]
    pub changed_minimum: Option<Threshold>,
    pub allow_failures: bool,
    /// How many of the slowest tests are listed.
    pub slowest: usize,
    /// False with `--no-coverage`.
    pub expects_coverage: bool,
}

/// A run, judged. Its `run` and `stderr` are redacted; all else is redacted as it is drawn.
pub struct Report {
    pub(crate) settings: Settings,
    pub(crate) run: TestRun,
    /// Only if it is valid and binds every raw file. Nothing else tells how Go ended.
    pub(crate) status: Option<RunStatus>,
    pub(crate) stderr: Output,
    pub(crate) statements: Option<Statements>,
    pub(crate) sources: Sources,
    pub(crate) changed: Option<Changed>,
    /// What is wrong with the evidence.
    pub(crate) problems: Vec<Diagnostic>,
    /// The reports that could not be made.
    pub(crate) unwritten: Vec<(BundleFile, Diagnostic)>,
    pub(crate) cancelled: Option<Stop>,
    raw: Vec<BundleFile>,
}

impl Report {
    /// From the raw files of a folder. Only a missing or unreadable event log is an error.
    pub fn read(folder: &dyn Folder, settings: Settings) -> Result<Self, Diagnostic> {
        let events = BundleFile::Events;
        let input = events.open(folder)?.ok_or_else(|| missing(events))?;
        let mut reader = Reader::new(settings.limits);
        let mut text = BufReader::with_capacity(64 << 10, text::decode(input, None));
        reader.feed_from(&mut text).map_err(|cause| events.unreadable(&cause))?;
        let (file, mut problems) = (BundleFile::RunStatus, Problems::default());
        let status = problems.in_file(file.name(), |problems| {
            let input = file.open(folder)?.ok_or_else(|| {
                Code::UnboundEvidence
                    .error("without a run.json, nothing tells how `go test` ended")
                    .in_file(events.name())
                    .with_help(
                        "give the run's own with --run-metadata, or run the tests with `parity go`",
                    )
            })?;
            Ok(RunStatus::read(input, problems))
        });
        let status = status.unwrap_or_else(|error| {
            problems.push(error);
            None
        });
        let mut report = Self::new(reader, settings, problems.into_vec());
        report.status = status.filter(|status| report.is_bound_by(status, folder));
        report.read_companions(folder);
        let recorded = report.status.as_ref().and_then(|status| status.coverage_policy.as_ref());
        if let (Some(Object(policy)), Some(total)) = (recorded, report.coverage())
            // A run that lacked statements recorded no figure.
            && policy.coverage().is_some_and(|recorded| recorded != total)
        {
            let message = "the recorded coverage is not that of coverage.out";
            report
                .problems
                .push(file.error("invalid-run-status", message).at_pointer("/coverage_policy"));
        }
        Ok(report)
    }

    /// Of a run that has just ended, and whose standard output `reader` has taken.
    pub fn of_run(
        folder: &dyn Folder,
        capture: Capture,
        reader: Reader,
        settings: Settings,
    ) -> Self {
        let (mut status, mut report) =
            (RunStatus::of(capture), Self::new(reader, settings, Vec::new()));
        if report.settings.expects_coverage {
            // An unreadable profile is reported when the bindings are checked.
            BundleFile::Profile
                .measure(folder)
                .into_iter()
                .flatten()
                .for_each(|found| status.bind(found));
        }
        // A test may have changed or removed what was captured. How Go ended is known all the same.
        report.is_bound_by(&status, folder);
        report.read_companions(folder);
        if let Some(problem) = report.run.problems.first() {
            status.note("parsing", problem);
        } else if !report.run.is_complete() {
            status.note("aggregation", "a test or package started and did not end");
        }
        if let Some(problem) = report.problems.iter().find(|problem| problem.is_error()) {
            let is_profile = problem.file.as_deref() == Some(BundleFile::Profile.name());
            status.note(if is_profile { "coverage" } else { "capture" }, problem);
        }
        report.status = Some(status);
        report.record_gates();
        report
    }

    fn new(reader: Reader, settings: Settings, problems: Vec<Diagnostic>) -> Self {
        let mut run = reader.finish(&settings.redactor);
        let in_log = |problem: Diagnostic| problem.in_file(BundleFile::Events.name());
        run.problems = run.problems.into_iter().map(in_log).collect();
        Self {
            settings,
            run,
            status: None,
            stderr: Output::default(),
            statements: None,
            sources: Sources::default(),
            changed: None,
            problems,
            unwritten: Vec::new(),
            cancelled: None,
            raw: Vec::new(),
        }
    }

    /// Whether the raw files are exactly those that `status` speaks of. If not, it says why.
    fn is_bound_by(&mut self, status: &RunStatus, folder: &dyn Folder) -> bool {
        let compare = |file: BundleFile, found: Option<Binding>| match (status.binding(file), found)
        {
            (Some(bound), Some(found)) => bound.mismatch(&found, BundleFile::RunStatus),
            (None, Some(_)) => Some(
                Code::UnboundEvidence
                    .error("run.json does not bind this file")
                    .in_file(file.name())
                    .with_help("it is from another run; remove it, or run the tests again"),
            ),
            (Some(_), None) => Some(missing(file)),
            (None, None) => None,
        };
        let check =
            |file: BundleFile| file.measure(folder).map_or_else(Some, |found| compare(file, found));
        let faults: Vec<_> = BundleFile::BOUND.into_iter().filter_map(check).collect();
        let is_bound = faults.is_empty();
        self.problems.extend(faults);
        is_bound
    }

    fn read_companions(&mut self, folder: &dyn Folder) {
        let is_there = |file: &BundleFile| matches!(file.open(folder), Ok(Some(_)));
        self.raw = BundleFile::BOUND.into_iter().filter(is_there).collect();
        if let Ok(Some(input)) = BundleFile::Stderr.open(folder) {
            self.stderr = read_stderr(input, &self.settings);
        }
        let (profile, mut problems) = (BundleFile::Profile, Problems::default());
        let read = problems.in_file(profile.name(), |problems| match profile.open(folder)? {
            Some(input) => Statements::read(input, problems),
            None => Ok(None),
        });
        match read {
            Ok(statements) => self.statements = statements,
            Err(error) => self.problems.push(error),
        }
        self.problems.extend(problems.into_vec());
    }

    /// Records that a signal came. It outranks everything, at any point before the manifest.
    /// Gives false if the run was cancelled already.
    pub fn cancel(&mut self, signal: Stop) -> bool {
        let is_news = self.cancellation().is_none();
        if is_news {
            self.cancelled = Some(signal);
            self.status.iter_mut().for_each(|status| status.cancel(signal));
        }
        is_news
    }

    /// Records that `file` could not be made or written.
    pub fn give_up(&mut self, file: BundleFile, cause: Diagnostic) {
        let cause = Diagnostic { severity: Severity::Error, ..cause }.in_file(file.name());
        self.status.iter_mut().for_each(|status| status.note("report", &cause));
        self.unwritten.push((file, cause));
    }

    pub fn has_given_up(&self, file: BundleFile) -> bool {
        self.unwritten.iter().any(|(unwritten, _)| *unwritten == file)
    }

    /// Whether there is a valid profile for `go tool cover`, and time to run it.
    pub fn wants_coverage_page(&self) -> bool {
        self.statements.is_some() && self.cancellation().is_none()
    }

    pub fn exit_status(&self) -> u8 {
        self.facts().exit_status()
    }

    pub(crate) fn outcome(&self) -> Outcome {
        self.facts().outcome()
    }

    pub(crate) fn facts(&self) -> Facts {
        let is_captured = |status: &RunStatus| {
            // A process that was killed may have had more packages to run.
            status.capture_complete
                && status.signal.is_none()
                && !status.issues.iter().any(|issue| issue.0.fatal)
        };
        Facts {
            cancelled: self.cancellation(),
            child: self.status.as_ref().and_then(|status| status.exit_code),
            is_whole: self.status.as_ref().is_some_and(is_captured)
                && self.run.is_complete()
                && !self.problems.iter().any(Diagnostic::is_error),
            events: if self.run.has_failed_build() {
                Events::FailedBuild
            } else if self.run.packages.iter().any(Package::has_failed_outside_tests) {
                Events::Crash
            } else if self.run.has_failure() {
                Events::FailedTest
            } else {
                Events::NoFailure
            },
            coverage: self.gates().into_iter().map(|(gate, _)| gate).max().unwrap_or(Gate::Met),
            reports_written: self.unwritten.is_empty(),
            allow_failures: self.settings.allow_failures,
        }
    }

    fn cancellation(&self) -> Option<u8> {
        let recorded = self.status.as_ref().filter(|status| status.interrupted);
        let signal = recorded.map(|status| status.cancellation_signal).or(self.cancelled.map(Some));
        signal.map(cancelled_status)
    }

    pub(crate) fn coverage(&self) -> Option<Ratio> {
        self.statements.as_ref()?.total()
    }

    /// The minimum that decides. A flag can add to a recorded one, and never excuse it.
    pub(crate) fn minimum(&self) -> Option<Threshold> {
        let recorded = self.status.as_ref().and_then(RunStatus::minimum);
        let is_missed =
            |minimum: &&Threshold| self.coverage().is_some_and(|total| !total.meets(minimum));
        let both = || self.settings.minimum.iter().chain(&recorded);
        both().find(is_missed).or(both().next()).cloned()
    }

    /// The files of the bundle, less the manifest.
    pub(crate) fn files(&self) -> impl Iterator<Item = BundleFile> {
        let is_made = move |file: &BundleFile| match file {
            BundleFile::Manifest => false,
            BundleFile::RunStatus => self.status.is_some(),
            BundleFile::CoveragePage => self.wants_coverage_page(),
            file => !file.is_raw() || self.raw.contains(file),
        };
        BundleFile::ALL.into_iter().filter(is_made).filter(|file| !self.has_given_up(*file))
    }
}

/// What the go command itself said, within the limit for one output.
fn read_stderr(input: impl Read, settings: &Settings) -> Output {
    let (mut budget, mut output) = (Budget::new(settings.limits), Output::default());
    let (mut input, mut bytes) = (text::decode(input, None), Vec::new());
    // A failure to read shows when the file's digest is checked.
    while input.by_ref().take(64 << 10).read_to_end(&mut bytes).is_ok_and(|length| length > 0) {
        let whole = str::from_utf8(&bytes).map_or_else(|cut| cut.valid_up_to(), str::len);
        budget.keep(&mut output, &String::from_utf8_lossy(&bytes[..whole]));
        bytes.drain(..whole);
    }
    settings.redactor.output(&mut output);
    label_clipped(&mut output);
    output
}
