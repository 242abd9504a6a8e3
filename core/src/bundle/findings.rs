//! What every report says in words: the causes of the verdict, the failures and the slowest tests.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;

use super::verdict::{Events, Outcome};
use super::{BundleFile, Report};
use crate::Diagnostic;
use crate::render::terminal::count;
use crate::results::{Case, Counts, Status, Time, TimeSource};

/// An excerpt keeps this many lines from the start of an output, and twice as many from its end.
const EXCERPT_HEAD: usize = 20;
const EXCERPT_WIDTH: usize = 500;

/// One cause of the verdict.
pub(super) struct Finding {
    pub(super) outcome: Outcome,
    pub(super) text: String,
    /// The name of its case in `junit.xml`, unless a test's own case shows it.
    pub(super) case: Option<&'static str>,
}

/// A test, package or build that did not end well.
#[derive(Serialize, JsonSchema)]
pub(super) struct Failure<'a> {
    pub(super) scope: Scope,
    /// For a build, its import path.
    pub(super) package: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) name: Option<&'a str>,
    pub(super) ordinal: u32,
    pub(super) status: Status,
    pub(super) reason: &'a str,
    /// The start and the end of its output.
    pub(super) excerpt: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scope {
    Build,
    Package,
    Test,
}

impl Report {
    /// Every cause, the strongest first. There is at least one.
    pub(super) fn findings(&self) -> Vec<Finding> {
        use Outcome::{Failed, Incomplete, Passed};
        let (facts, mut findings) = (self.facts(), Vec::new());
        let mut find = |outcome, text: String, case| findings.push(Finding { outcome, text, case });
        if facts.cancelled.is_some() {
            find(Incomplete, "The run was cancelled".into(), Some("[cancelled]"));
        }
        let signal = self.status.as_ref().and_then(|status| status.signal.as_ref());
        let (failing, exit) = (facts.events != Events::NoFailure, Some("[exit status]"));
        let exited = |status| format!("go test exited with status {status}");
        match (facts.child, signal) {
            (None, _) => find(Incomplete, "How go test ended is not known".into(), exit),
            (Some(status), Some(signal)) => {
                find(
                    Incomplete,
                    format!("go test ended by a signal ({signal}), status {status}"),
                    exit,
                );
            }
            (Some(0), _) if failing => {
                find(Incomplete, exited(0) + ", yet its events show a failure", exit)
            }
            (Some(0), _) => find(Passed, exited(0), None),
            (Some(status), _) => find(Failed, exited(status), exit.filter(|_| !failing)),
        }
        let tests = self.run.results.counts();
        let packages: Counts = self.run.packages.iter().map(|package| package.status).collect();
        for (counts, noun) in [(tests, "test"), (packages, "package")] {
            let total = count(counts.total as usize, noun);
            if counts.failed > 0 {
                find(Failed, format!("{} of {total} failed", counts.failed), None);
            }
            if counts.incomplete > 0 {
                find(Incomplete, format!("{} of {total} did not end", counts.incomplete), None);
            }
        }
        let gate = Some("[coverage]");
        match (self.minimum(), self.coverage()) {
            (Some(minimum), Some(total)) => {
                let said = |relation| {
                    let percent = total.percent(Some(&minimum));
                    format!("Coverage of {percent}% {relation} the minimum of {minimum}%")
                };
                match total.meets(&minimum) {
                    true => find(Passed, said("meets"), None),
                    false => find(Failed, said("is below"), gate),
                }
            }
            (Some(minimum), None) => {
                let text = format!("No statement was measured against the minimum of {minimum}%");
                find(if facts.child == Some(0) { Incomplete } else { Failed }, text, gate);
            }
            (None, _) => {}
        }
        findings
    }

    /// Everything that is wrong with the evidence or the reports, redacted.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut all = Vec::new();
        if let Some(status) = &self.status {
            for issue in status.issues.iter().map(|issue| &issue.0).filter(|issue| issue.fatal) {
                let code = if status.child_started { "incomplete-capture" } else { "cannot-run" };
                all.push(Diagnostic::error(code, &issue.message));
            }
            if all.is_empty() && !status.capture_complete {
                let message = "not all of the output was captured";
                all.push(BundleFile::RunStatus.error("incomplete-capture", message));
            }
        }
        all.extend(self.problems.iter().cloned());
        // Of a process that never started there are no events to find fault with.
        if self.status.as_ref().is_none_or(|status| status.child_started) {
            all.extend(self.run.problems.iter().cloned());
        }
        all.extend(self.unwritten.iter().map(|(_, cause)| cause.clone()));
        if self.outcome() == Outcome::Passed {
            all.extend(self.cautions());
        }
        all.into_iter().map(|problem| self.settings.redactor.diagnostic(problem)).collect()
    }

    /// What makes a pass worth less than it looks.
    fn cautions(&self) -> impl Iterator<Item = Diagnostic> {
        let no_tests = self.run.results.cases.is_empty().then(|| {
            Diagnostic::warning("no-tests", "no test ran")
                .with_help("check the packages and any -run pattern")
        });
        let is_wanted = !self.settings.left_out.contains(&BundleFile::Profile);
        let no_profile = (is_wanted && self.statements.is_none()).then(|| {
            Diagnostic::warning("no-coverage", "there is no coverage profile")
                .with_help("give --no-coverage if that is meant")
        });
        no_tests.into_iter().chain(no_profile)
    }

    pub(super) fn failures(&self) -> impl Iterator<Item = Failure<'_>> {
        let failure = |scope, package, status, reason, output| Failure {
            scope,
            package,
            name: None,
            ordinal: 1,
            status,
            reason,
            excerpt: excerpt(output),
        };
        let builds = self.run.builds.iter().filter(|build| build.status == Status::Failed);
        let builds = builds.map(move |build| {
            let reason = "the build failed";
            failure(Scope::Build, &*build.import_path, build.status, reason, &*build.output.stdout)
        });
        let suites = self.run.packages.iter().zip(&self.run.results.suites);
        builds.chain(suites.flat_map(move |(package, suite)| {
            let cases = self.run.cases_of(package).iter().filter(|case| case.status.is_failing());
            let tests = cases.flat_map(move |case| {
                case.notes.first().map(|note| Failure {
                    name: Some(&case.name),
                    ordinal: case.ordinal,
                    ..failure(
                        Scope::Test,
                        &*suite.name,
                        case.status,
                        note.message.as_deref().unwrap_or_default(),
                        &*note.text,
                    )
                })
            });
            let own = package.status.is_failing().then(|| {
                let reason = suite.faults.first().map_or(TESTS_FAILED, |fault| &fault.message);
                let own = failure(
                    Scope::Package,
                    &*suite.name,
                    package.status,
                    reason,
                    &*suite.output.stdout,
                );
                Failure { ordinal: package.ordinal, ..own }
            });
            tests.chain(own)
        }))
    }

    /// The failures that have something to say. A parent that failed only by a subtest has not,
    /// nor has a package that printed no more than Go's `FAIL`.
    pub(super) fn telling_failures(&self) -> Vec<Failure<'_>> {
        let is_boilerplate = |line: &str| {
            ["FAIL", "coverage: ", "exit status 1"].iter().any(|start| line.starts_with(start))
        };
        let all: Vec<_> = self.failures().collect();
        let is_telling = |(index, failure): &(usize, &Failure<'_>)| match failure.name {
            Some(name) if failure.excerpt.is_empty() && failure.status == Status::Failed => {
                let child = format!("{name}/");
                let later = all[index + 1..].iter().map_while(|later| later.name);
                !later.into_iter().any(|later| later.starts_with(&child))
            }
            None if failure.reason == TESTS_FAILED
                || failure.reason.ends_with("does not build") =>
            {
                !failure.excerpt.lines().all(is_boilerplate)
            }
            _ => true,
        };
        let mut keep =
            all.iter().enumerate().map(|entry| is_telling(&entry)).collect::<Vec<_>>().into_iter();
        all.into_iter().filter(|_| keep.next().unwrap_or(true)).collect()
    }

    pub(super) fn slowest(&self) -> Vec<(&Case, Time)> {
        let timed = self.run.results.cases.iter().filter_map(|case| Some((case, case.time?)));
        let mut timed: Vec<_> = timed.filter(|(_, time)| time.nanoseconds > 0).collect();
        timed.sort_by_key(|(_, time)| Reverse(time.nanoseconds));
        timed.truncate(self.settings.slowest);
        timed
    }
}

const TESTS_FAILED: &str = "not all of its tests passed";

impl Failure<'_> {
    pub(super) fn title(&self) -> String {
        match self.name {
            Some(name) => format!("{} {}", self.package, numbered(name, self.ordinal)),
            None => numbered(self.package, self.ordinal),
        }
    }

    /// The reason, unless it only repeats a line of the output.
    pub(super) fn remark(&self) -> Option<&str> {
        (self.scope != Scope::Test || self.status != Status::Failed).then_some(self.reason)
    }
}

/// Go puts no space in a test's name, so this can be no other test's.
pub(super) fn numbered(name: &str, ordinal: u32) -> String {
    if ordinal > 1 { format!("{name} (run {ordinal})") } else { name.into() }
}

/// As `1.25s`, or `1.25s (estimated)`.
pub(super) fn seconds(time: Time) -> String {
    let hundredths = time.nanoseconds.saturating_add(5_000_000) / 10_000_000;
    let label = if time.source == TimeSource::Estimated { " (estimated)" } else { "" };
    format!("{}.{:02}s{label}", hundredths / 100, hundredths % 100)
}

/// As `3 passed, 1 failed`.
pub(super) fn tally(counts: Counts) -> String {
    let Counts { passed, failed, skipped, benchmarked, incomplete, .. } = counts;
    let words = ["passed", "failed", "skipped", "benchmarked", "incomplete"];
    let parts = [passed, failed, skipped, benchmarked, incomplete].into_iter().zip(words);
    let parts =
        parts.filter(|(number, _)| *number > 0).map(|(number, word)| format!("{number} {word}"));
    if counts.total == 0 { "no tests".into() } else { parts.collect::<Vec<_>>().join(", ") }
}

pub(super) fn excerpt(output: &str) -> String {
    let lines: Vec<_> = output.trim_end().lines().collect();
    let left_out = lines.len().saturating_sub(3 * EXCERPT_HEAD);
    let mut excerpt = String::new();
    for (index, line) in lines.into_iter().enumerate() {
        if !(EXCERPT_HEAD..EXCERPT_HEAD + left_out).contains(&index) {
            match line.char_indices().nth(EXCERPT_WIDTH) {
                Some((end, _)) => excerpt.extend([&line[..end], "…\n"]),
                None => excerpt.extend([line, "\n"]),
            }
        } else if index == EXCERPT_HEAD {
            excerpt += &format!("[… {} more in test_output.html …]\n", count(left_out, "line"));
        }
    }
    excerpt
}
