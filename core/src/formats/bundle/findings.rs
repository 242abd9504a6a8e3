//! What every report says in words: the causes of the verdict, and the slowest tests.

use std::cmp::Reverse;

use super::verdict::{Events, Outcome};
use super::{BundleFile, Report};
use crate::Diagnostic;
use crate::base::words::count;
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
