//! What every report says in words: the causes of the verdict, and the slowest tests.

use std::cmp::Reverse;

use super::verdict::{Events, Gate, Outcome};
use super::{BundleFile, Report};
use crate::Diagnostic;
use crate::base::words::{count, some_of};
use crate::formats::results::{Case, Counts, Time, TimeSource};

/// In nanoseconds. Go gives the time of a test in hundredths of a second.
const HALF_A_HUNDREDTH: u64 = 5_000_000;

/// One cause of the verdict.
pub(crate) struct Finding {
    pub(crate) outcome: Outcome,
    pub(crate) text: String,
    /// The name of its case in `junit.xml`, unless a test's own case shows it.
    pub(crate) case: Option<&'static str>,
}

impl Report {
    /// Why the verdict is what it is, in sentences.
    pub(crate) fn causes(&self) -> Vec<String> {
        let has_passed = self.outcome() == Outcome::Passed;
        let findings = self.findings().into_iter();
        let findings = findings.filter(|finding| has_passed || finding.outcome != Outcome::Passed);
        let mut causes: Vec<_> = findings.map(|finding| finding.text).collect();
        let errors = self.diagnostics().iter().filter(|problem| problem.is_error()).count();
        if errors > 0 {
            causes.push(format!("The evidence or its reports have {}", count(errors, "error")));
        }
        if !has_passed && self.exit_status() == 0 {
            causes.push("--allow-failures makes the exit status 0".into());
        }
        causes.extend(match self.facts().events {
            _ if !self.settings.allow_failures => None,
            Events::Crash => {
                Some("--allow-failures does not excuse a panic, or a package that fails outside its tests".into())
            }
            Events::FailedBuild => Some("--allow-failures does not excuse a failed build".into()),
            Events::NoFailure | Events::FailedTest => None,
        });
        causes
    }

    /// Every cause, the strongest first. There is at least one.
    pub(crate) fn findings(&self) -> Vec<Finding> {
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
        for (gate, text) in self.gates() {
            match gate {
                Gate::Met => find(Passed, text, None),
                Gate::Unmeasured if facts.child == Some(0) => {
                    find(Incomplete, text, Some("[coverage]"));
                }
                Gate::Unmet | Gate::Unmeasured => find(Failed, text, Some("[coverage]")),
            }
        }
        findings
    }

    /// Everything that is wrong with the evidence or the reports, redacted.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut all = Vec::new();
        if let Some(status) = &self.status {
            for issue in status.issues.iter().map(|issue| &issue.0).filter(|issue| issue.fatal) {
                all.push(match status.child_started {
                    true => Diagnostic::error("incomplete-capture", &issue.message),
                    false => Diagnostic::error("cannot-run", &issue.message)
                        .with_help("put Go on PATH, or name it with --go"),
                });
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
        all.extend(self.coverage_warnings());
        if self.outcome() == Outcome::Passed {
            all.extend(self.cautions());
        }
        all.into_iter().map(|problem| self.settings.redactor.diagnostic(problem)).collect()
    }

    /// What the figures and the marks of coverage leave out.
    fn coverage_warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let unmeasured = self.unmeasured_names();
        let unmeasured = (!unmeasured.is_empty()).then(|| {
            let message = format!("the total lacks the statements of {}", some_of(unmeasured));
            Diagnostic::warning("unmeasured-packages", message).with_help(
                "Go measures a package only if it builds, and its tests end with no panic or early exit",
            )
        });
        let left_out = self.changed.iter().filter(|changed| !changed.left_out.is_empty());
        let left_out = left_out.map(|changed| {
            let files = some_of(&changed.left_out);
            Diagnostic::warning(
                "changes-left-out",
                format!("the changes in {files} are not counted"),
            )
            .with_help("the run's packages, build tags or -coverpkg leave them out")
        });
        unmeasured.into_iter().chain(left_out).chain(self.sources.warnings())
    }

    /// The packages that the profile lacks, if there is a profile. Redacted.
    pub(crate) fn unmeasured_names(&self) -> Vec<&str> {
        let packages = self.statements.iter().flat_map(|_| self.unmeasured_packages());
        packages.map(|package| &*package.name).collect()
    }

    /// What makes a pass worth less than it looks.
    fn cautions(&self) -> impl Iterator<Item = Diagnostic> {
        let no_tests = self.run.results.cases.is_empty().then(|| {
            Diagnostic::warning("no-tests", "no test ran")
                .with_help("check the packages and any -run pattern")
        });
        let no_profile = (self.settings.expects_coverage && self.statements.is_none()).then(|| {
            Diagnostic::warning("no-coverage", "there is no coverage profile")
                .with_help("give --no-coverage if that is meant")
        });
        no_tests.into_iter().chain(no_profile)
    }

    pub(crate) fn slowest(&self) -> Vec<(&Case, Time)> {
        let timed = self.run.results.cases.iter().filter_map(|case| Some((case, case.time?)));
        let mut timed: Vec<_> =
            timed.filter(|(_, time)| time.nanoseconds >= HALF_A_HUNDREDTH).collect();
        timed.sort_by_key(|(_, time)| Reverse(time.nanoseconds));
        timed.truncate(self.settings.slowest);
        timed
    }
}

/// Go puts no space in a test's name, so this can be no other test's.
pub(crate) fn numbered(name: &str, ordinal: u32) -> String {
    if ordinal > 1 { format!("{name} (run {ordinal})") } else { name.into() }
}

/// As `1.25s`, or `1.25s (estimated)`.
pub(crate) fn seconds(time: Time) -> String {
    let hundredths = time.nanoseconds.saturating_add(HALF_A_HUNDREDTH) / 10_000_000;
    let label = if time.source == TimeSource::Estimated { " (estimated)" } else { "" };
    format!("{}.{:02}s{label}", hundredths / 100, hundredths % 100)
}

/// As `3 passed, 1 failed`.
pub(crate) fn tally(counts: Counts) -> String {
    let Counts { passed, failed, skipped, benchmarked, incomplete, .. } = counts;
    let words = ["passed", "failed", "skipped", "benchmarked", "incomplete"];
    let parts = [passed, failed, skipped, benchmarked, incomplete].into_iter().zip(words);
    let parts =
        parts.filter(|(number, _)| *number > 0).map(|(number, word)| format!("{number} {word}"));
    if counts.total == 0 { "no tests".into() } else { parts.collect::<Vec<_>>().join(", ") }
}
