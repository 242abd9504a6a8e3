//! From the tally to a [`TestRun`]: a fixed order, no secrets, and a reason for every failure.

use std::collections::{BTreeMap, BTreeSet};

use super::Redactor;
use super::limits::label_clipped;
use super::model::{Build, Package, TestRun, add_run_faults, run_suite};
use super::reason::{why_failed, why_skipped};
use super::tally::Tally;
use crate::Code;

use crate::formats::results::{
    Case, Fault, Note, NoteKind, Output, Results, Status, Suite, timestamp,
};

impl Tally {
    pub(super) fn settle(mut self, redactor: &Redactor) -> TestRun {
        for package in 0..self.packages.len() {
            self.flush_benchmark(package);
            self.abandon(package);
        }
        self.problems.extend(self.budget.dropped_entries());
        if self.packages.is_empty() && !self.problems.has_errors() {
            let problem = Code::IncompleteEvents.error("no package reported a result");
            self.problems.push(problem);
        }
        let problems = self.problems.into_vec();

        // Packages run side by side, so the order in which they start is chance.
        let mut running: Vec<_> = self.packages.into_iter().enumerate().collect();
        running.sort_by(|(_, one), (_, other)| one.package.name.cmp(&other.package.name));
        let mut places = vec![0; running.len()];
        running.iter().enumerate().for_each(|(place, (index, _))| places[*index] = place);
        let (mut cases, mut progress) = (self.cases, self.progress.into_iter());
        cases.retain(|_| progress.next().is_some_and(|progress| !progress.is_container));
        cases.iter_mut().for_each(|case| case.suite = places[case.suite]);
        cases.sort_by_cached_key(|case| case.suite);

        let (mut packages, mut suites, mut next) = (Vec::new(), Vec::new(), 0);
        for (_, running) in running {
            let (mut package, mut output) = (running.package, running.output);
            package.cases = next..next + package.counts.total as usize;
            next = package.cases.end;
            redactor.replace(&mut package.name);
            package.failed_build.iter_mut().for_each(|build| redactor.replace(build));
            present(&mut output, redactor);
            let own = &mut cases[package.cases.clone()];
            own.iter_mut().for_each(|case| settle_case(case, &package, redactor));
            let (name, time) = (package.name.as_ref().into(), package.time);
            let started =
                package.started.and_then(|time| timestamp(time / 1_000_000_000)).map(Into::into);
            suites.push(Suite { name, started, time, output, ..Suite::default() });
            packages.push(package);
        }

        let all_ended = packages.iter().all(|package| package.status != Status::Incomplete);
        let mut builds: Vec<_> = self.builds.into_values().collect();
        for build in &mut builds {
            // Go has no event for a build that only warns. Its tests could not have ended otherwise.
            if build.status == Status::Incomplete && all_ended && problems.is_empty() {
                build.status = Status::Passed;
            }
            redactor.replace(&mut build.import_path);
            present(&mut build.output, redactor);
        }
        present(&mut self.unattributed, redactor);
        let (results, unattributed) = (Results { suites, cases }, self.unattributed);
        let mut run = TestRun { results, packages, builds, unattributed, problems };
        add_faults(&mut run);
        run
    }
}

fn present(output: &mut Output, redactor: &Redactor) {
    redactor.output(output);
    label_clipped(output);
}

/// A test that did not pass has its output as the text of a note.
fn settle_case(case: &mut Case, package: &Package, redactor: &Redactor) {
    if redactor.is_active() {
        case.classname = package.name.clone();
        redactor.replace(&mut case.name);
        for property in &mut case.properties {
            redactor.replace(&mut property.name);
            redactor.replace(&mut property.value);
        }
    }
    present(&mut case.output, redactor);
    let output = &case.output.stdout;
    let (kind, reason, otherwise) = match case.status {
        Status::Failed => (NoteKind::Failure, why_failed(output), "the test failed"),
        Status::Skipped => (NoteKind::Skipped, why_skipped(output), "the test was skipped"),
        Status::Incomplete => (NoteKind::Error, None, why_incomplete(output, package.status)),
        _ => return,
    };
    let mut note = Note::new(kind, Some(reason.as_deref().unwrap_or(otherwise)), "");
    note.text = std::mem::take(&mut case.output.stdout);
    case.notes = vec![note];
}

fn why_incomplete(output: &str, package: Status) -> &'static str {
    match package {
        _ if output.contains("panic: test timed out after") => "the test timed out",
        Status::Incomplete => "the events stop while the test is running",
        _ => "the package ended while the test was running",
    }
}

/// Records each failure that no test accounts for, so that the results cannot look green.
fn add_faults(run: &mut TestRun) {
    let fault = |name: &str, message: String, trace: &str| Fault {
        name: name.into(),
        message: message.into(),
        trace: trace.into(),
    };
    let unbuilt =
        |path: &str, trace: &str| fault("[build]", format!("{path} does not build"), trace);
    let builds: BTreeMap<_, _> =
        run.builds.iter().map(|build| (&build.import_path, build)).collect();
    let mut shown = BTreeSet::new();
    for (package, suite) in run.packages.iter().zip(&mut run.results.suites) {
        let output = &suite.output.stdout;
        let has_failing_test = package.counts.failed + package.counts.incomplete > 0;
        suite.faults.extend(match (&package.failed_build, package.status) {
            // Any number of packages may wait on one build, whose errors are given once.
            (Some(path), _) => Some(match builds.get(path) {
                Some(build) if shown.insert(path) => unbuilt(path, &build.output.stdout),
                _ => unbuilt(path, output),
            }),
            (None, Status::Incomplete) => {
                Some(fault("[package]", "the events stop before the package ends".into(), output))
            }
            (None, Status::Failed) if !has_failing_test => {
                Some(fault("[package]", "the package failed outside its tests".into(), output))
            }
            _ => None,
        });
    }
    let is_unshown =
        |build: &&Build| build.status == Status::Failed && !shown.contains(&build.import_path);
    let others = run.builds.iter().filter(is_unshown);
    let faults = others.map(|build| unbuilt(&build.import_path, &build.output.stdout));
    add_run_faults(&mut run.results, faults);
    if !run.unattributed.stdout.is_empty() {
        run_suite(&mut run.results).output = run.unattributed.clone();
    }
}
