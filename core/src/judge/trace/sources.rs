//! The results that are traced, and what each case in them is worth.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::Request;
use super::origin::{InputRole, MadeFrom};
use super::stand_ins::missing_behind;
use crate::base::words::{count, some_of};
use crate::formats::artifact::{Artifact, RunReader};
use crate::formats::per_test::Evidence;
use crate::formats::requirements::ids::normal;
use crate::formats::results::{Case, Results, Status, Suite};
use crate::formats::{per_test, stored_run};
use crate::judge::ownership::Layout;
use crate::{Code, Diagnostic, Problems, ProjectPath};

/// The results of one artifact.
pub(crate) struct Source {
    pub(crate) results: Results,
    /// The test file whose run left them, where `parity test` recorded it.
    pub(crate) test_file: Option<ProjectPath>,
}

/// One case, as evidence.
pub(super) struct Test<'a> {
    pub(super) case: &'a Case,
    results: &'a Results,
    /// The file that holds the test, where that is known.
    pub(super) file: Option<ProjectPath>,
    pub(super) confirms: Vec<Cow<'a, str>>,
    /// It stands for a known defect, so it says that its requirements are not met.
    pub(super) expects_failure: bool,
    /// It is not shown to have met its deadline.
    pub(super) is_late: bool,
    /// It is late, and deadlines are enforced.
    pub(super) is_too_late: bool,
    pub(super) fails: bool,
}

impl<'a> Test<'a> {
    pub(super) fn passes(&self) -> bool {
        self.case.status == Status::Passed && !self.fails && !self.expects_failure
    }

    /// The names of the suites around it, innermost first.
    pub(super) fn suites(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let results = self.results;
        results.lineage(self.case.suite).map(|index| &*results.suites[index].name)
    }
}

pub(super) fn named(
    artifacts: Vec<Artifact<'_>>,
    strict: bool,
    made_from: &mut MadeFrom,
    problems: &mut Problems,
) -> Result<Vec<Source>, Diagnostic> {
    let mut reader = RunReader::new(strict.into());
    let read = |artifact: Artifact<'_>| {
        refuse_unverified(&artifact)?;
        let (artifact, digests) = artifact.digested()?;
        let results = reader.read(artifact, problems)?.results;
        made_from.add(InputRole::Results, digests.finish()?);
        Ok(Source { results, test_file: None })
    };
    artifacts.into_iter().map(read).collect()
}

/// Refuses a folder whose results a mere search would take for more than they are.
fn refuse_unverified(artifact: &Artifact<'_>) -> Result<(), Diagnostic> {
    let Some((name, folder)) = artifact.as_folder() else { return Ok(()) };
    let files = folder.files().map_err(|cause| Diagnostic::unreadable(name, &cause))?;
    stored_run::require_complete_runs(name, &files).map_err(|error| error.in_file(name))?;
    // Results that are merely found in a per-test folder would escape its digests and its snapshot.
    if per_test::find_report_sets(folder, &files).is_empty() {
        return Ok(());
    }
    Err(Diagnostic::error("unverified-results", "this is or holds a per-test folder")
        .in_file(name)
        .with_help("give that one folder as the coverage, with no results, so that it is verified"))
}

/// The JUnit files that `parity test` kept. Reading the coverage has verified their digests.
pub(super) fn kept(
    request: &Request<'_>,
    problems: &mut Problems,
) -> Result<Vec<Source>, Diagnostic> {
    let evidence = request.evidence().filter(|evidence| evidence.junit_files().next().is_some());
    let Some((evidence, (name, folder))) = evidence.zip(request.kept) else {
        return Err(Code::NoResults.error("there are no test results to trace").with_help(
            "name a JUnit file, or set `test.junit` in parity.yaml, have the command write \
                 to {junit}, and run `parity test`",
        ));
    };
    if request.is_superseded {
        return Err(per_test::unfinished::refusal(name));
    }
    problems.extend(request.layout.and_then(|layout| unrun_tests(layout, evidence)));
    let mut silent: BTreeSet<_> = evidence.test_files().map(|(_, file)| file).collect();
    let (mut sources, mut reader) = (Vec::new(), RunReader::new(request.strict.into()));
    for (test_file, path) in evidence.junit_files() {
        let name = format!("{}/{path}", name.trim_end_matches('/'));
        let input = folder.open(path).map_err(|cause| Diagnostic::unreadable(&name, &cause))?;
        let results = reader.read(Artifact::file(name, input), problems)?.results;
        sources.push(Source { results, test_file: Some(test_file.clone()) });
        silent.remove(test_file);
    }
    if !silent.is_empty() {
        let message =
            format!("{} left no results: {}", count(silent.len(), "test file"), some_of(&silent));
        let help = "set `test.junit` for them too, or their links do not count";
        problems.push(Diagnostic::warning("missing-results", message).with_help(help));
    }
    Ok(sources)
}

/// A test of the whole system often belongs to no source, and may well be linked.
fn unrun_tests(layout: &Layout<'_>, evidence: &Evidence) -> Option<Diagnostic> {
    let ran: BTreeSet<_> = evidence.test_files().map(|(_, file)| file).collect();
    let unrun: Vec<_> = layout.tests.keys().filter(|file| !ran.contains(**file)).collect();
    (!unrun.is_empty()).then(|| {
        let (number, names) = (count(unrun.len(), "test file"), some_of(unrun));
        let message =
            format!("`parity test` did not run {number}, so no link there counts: {names}");
        Diagnostic::warning("unrun-tests", message)
            .with_help("a test that belongs to no source runs only if `test.include` matches it")
    })
}

/// The failures behind which linked tests may be missing, such as a file that does not load.
pub(super) fn faults(sources: &[Source], tests: &[Test<'_>]) -> Vec<String> {
    let describe = |suite: &Suite| {
        let faults = suite.faults.iter().map(|fault| &fault.message);
        let mut reasons = faults.chain(suite.notes.iter().filter_map(|note| note.message.as_ref()));
        format!("{}: {}", suite.name, reasons.next().map_or("the suite failed", |reason| reason))
    };
    let stand_ins = tests.iter().filter(|test| test.confirms.is_empty()).filter_map(|test| {
        let cause = missing_behind(test.case, test.suites().next()?)?;
        Some(format!("{}: {cause}", test.case.test_id().trim_start_matches("::")))
    });
    let suites = sources.iter().flat_map(|source| source.results.failures_outside_cases());
    suites.map(describe).chain(stand_ins).collect()
}

/// Every case, in order.
pub(super) fn tests(sources: &[Source], enforce_deadlines: bool) -> Vec<Test<'_>> {
    let mut tests = Vec::new();
    for Source { results, test_file } in sources {
        let failures = results.cases.iter().filter(|case| case.status.is_failing());
        let mut by_test: BTreeMap<_, _> =
            failures.map(|case| (identity(case), BTreeSet::new())).collect();
        for case in &results.cases {
            by_test.entry(identity(case)).and_modify(|ids| ids.extend(own(case)));
        }
        tests.extend(results.cases.iter().map(|case| {
            let mut confirms = Vec::from_iter(own(case));
            if confirms.is_empty() && case.status.is_failing() {
                // A repeat or a teardown can fail before it writes the links that the test has.
                confirms.extend(by_test.get(&identity(case)).into_iter().flatten().cloned());
            }
            let is_late = is_late(case, enforce_deadlines);
            let is_too_late = is_late && enforce_deadlines;
            let fails = case.status.is_failing() || is_too_late;
            let (file, expects_failure) = (test_file.clone(), case.is_expected_failure());
            Test { case, results, file, confirms, expects_failure, is_late, is_too_late, fails }
        }));
    }
    tests
}

fn own(case: &Case) -> impl Iterator<Item = Cow<'_, str>> {
    case.links().confirms.iter().map(|id| normal(id))
}

fn identity(case: &Case) -> (usize, &str, &str) {
    (case.suite, &case.classname, &case.name)
}

/// Where deadlines are enforced, one that cannot be checked is not met.
fn is_late(case: &Case, enforce: bool) -> bool {
    let is_malformed = || case.properties.iter().any(|one| &*one.name == "roboticks.deadline_ms");
    case.status != Status::Skipped
        && match (case.links().deadline_ms, case.duration_ms()) {
            (Some(deadline), Some(duration)) if duration > deadline => true,
            (Some(_), None) => enforce,
            _ => enforce && is_malformed(),
        }
}
