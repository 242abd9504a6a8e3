//! A finished stream: the shared [`Results`], and beside them what only Go has.

use std::ops::Range;
use std::sync::Arc;

use crate::Diagnostic;
use crate::base::words::count;
use crate::formats::results::{Case, Counts, Fault, Output, Results, Status, Suite, Time};

/// The property that holds the folder of an `artifacts` event.
pub(crate) const ARTIFACTS: &str = "go.artifacts";
/// The suite of whatever belongs to no package.
const RUN_SUITE: &str = "go test";

/// What a stream says. It knows nothing of how the process ended.
#[derive(Debug, PartialEq)]
pub struct TestRun {
    /// A suite for each of `packages`, in the same order, and perhaps [`RUN_SUITE`] after them.
    /// Each `t.Attr` pair is still a plain property.
    pub(crate) results: Results,
    /// By name, then by ordinal.
    pub(crate) packages: Vec<Package>,
    /// By import path.
    pub(crate) builds: Vec<Build>,
    /// Lines that were no events.
    pub(crate) unattributed: Output,
    /// Why the stream cannot be read in full. All are errors.
    pub(crate) problems: Vec<Diagnostic>,
}

/// One run of one package's tests.
#[derive(Clone, Debug, PartialEq)]
pub struct Package {
    pub(crate) name: Arc<str>,
    /// The name, never redacted.
    pub(crate) import_path: Arc<str>,
    pub(crate) ordinal: u32,
    pub(crate) status: Status,
    pub(crate) time: Option<Time>,
    /// In nanoseconds since 1970.
    pub(super) started: Option<i64>,
    pub(crate) is_cached: bool,
    /// The import path of the build that kept it from running.
    pub(crate) failed_build: Option<Box<str>>,
    /// Whether it failed by a panic, or by an exit before its tests were over.
    pub(crate) has_crashed: bool,
    pub(crate) profile: Profile,
    pub(crate) counts: Counts,
    /// Its part of [`Results::cases`].
    pub(crate) cases: Range<usize>,
}

/// What Go said of a package's part of the cover profile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Profile {
    Unmentioned,
    Written,
    /// Its `ok` line has no coverage, as when `TestMain` exits without `m.Run`.
    Omitted,
}

/// A build that printed something or failed. Go reports no other.
#[derive(Debug, PartialEq)]
pub(crate) struct Build {
    pub(crate) import_path: Box<str>,
    pub(crate) status: Status,
    pub(crate) output: Output,
}

impl TestRun {
    pub(crate) fn cases_of(&self, package: &Package) -> &[Case] {
        &self.results.cases[package.cases.clone()]
    }

    /// Whether every record was read, and everything that started has ended.
    pub(crate) fn is_complete(&self) -> bool {
        self.problems.is_empty() && !self.statuses().any(|status| status == Status::Incomplete)
    }

    pub(crate) fn has_failure(&self) -> bool {
        self.statuses().any(|status| status == Status::Failed)
    }

    pub(crate) fn has_failed_build(&self) -> bool {
        self.builds.iter().any(|build| build.status == Status::Failed)
            || self.packages.iter().any(|package| package.failed_build.is_some())
    }

    /// A copy of the results in which `roboticks.*` attributes are links, with `faults` of the
    /// whole run.
    pub(crate) fn linked_results(&self, faults: impl IntoIterator<Item = Fault>) -> Results {
        let mut results = self.results.clone();
        complete(&mut results, faults);
        results
    }

    fn statuses(&self) -> impl Iterator<Item = Status> {
        (self.packages.iter().map(|package| package.status))
            .chain(self.builds.iter().map(|build| build.status))
            .chain(self.results.cases.iter().map(|case| case.status))
    }
}

impl Package {
    /// By a crash, or with no failed test, as when `TestMain` finds a leak.
    pub(crate) fn has_failed_outside_tests(&self) -> bool {
        self.has_crashed || (self.status == Status::Failed && self.counts.failed == 0)
    }

    /// Whether it and all its tests have ended.
    pub(crate) fn has_ended(&self) -> bool {
        self.status != Status::Incomplete && self.counts.incomplete == 0
    }

    /// Whether it ended well with nothing to run.
    pub(crate) fn has_no_tests(&self) -> bool {
        self.counts.total == 0 && !self.status.is_failing()
    }
}

/// Adds the `faults` of the whole run, and turns attributes into links as a JUnit reader does with
/// properties. Gives that reader's warnings.
pub(crate) fn complete(
    results: &mut Results,
    faults: impl IntoIterator<Item = Fault>,
) -> Vec<Diagnostic> {
    add_run_faults(results, faults);
    let mut warnings = Vec::new();
    for case in &mut results.cases {
        for property in std::mem::take(&mut case.properties) {
            warnings.extend(case.add_property(property));
        }
    }
    results.declare_versions();
    warnings
}

pub(super) fn run_suite(results: &mut Results) -> &mut Suite {
    if results.suites.last().is_none_or(|suite| &*suite.name != RUN_SUITE) {
        results.suites.push(Suite { name: RUN_SUITE.into(), ..Suite::default() });
    }
    let last = results.suites.len() - 1;
    &mut results.suites[last]
}

pub(super) fn add_run_faults(results: &mut Results, faults: impl IntoIterator<Item = Fault>) {
    faults.into_iter().for_each(|fault| run_suite(results).faults.push(fault));
}

/// One fault for all the errors among `problems`, if there are any.
pub(crate) fn fault_of_damage(problems: &[Diagnostic]) -> Option<Fault> {
    let errors: Vec<_> = problems.iter().filter(|problem| problem.is_error()).collect();
    (!errors.is_empty()).then(|| Fault {
        name: "[evidence]".into(),
        message: format!("the evidence is incomplete: {}", count(errors.len(), "problem")).into(),
        trace: errors.iter().map(|error| format!("{error}\n")).collect(),
    })
}

/// Shows the standard error of the go command beside the results.
pub(crate) fn add_run_output(results: &mut Results, stderr: &Output) {
    if !stderr.stdout.is_empty() {
        run_suite(results).output.stderr = stderr.stdout.clone();
    }
}
