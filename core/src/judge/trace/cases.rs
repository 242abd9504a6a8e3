//! What each case is worth as evidence, where that is not what its result says.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::Source;
use crate::base::words::some_of;
use crate::formats::requirements::ids::normal;
use crate::formats::results::{Case, Results, Status};
use crate::source::language::Language;
use crate::{Diagnostic, ProjectPath};

/// One case, as evidence.
pub(super) struct Test<'a> {
    pub(super) case: &'a Case,
    results: &'a Results,
    /// The file that holds the test, where that is known.
    pub(super) file: Option<ProjectPath>,
    /// The case's own, or `Skipped` for a pass that ran no test.
    pub(super) status: Status,
    /// It took no time, in a suite where some such case is a `test.todo`.
    pub(super) may_be_todo: bool,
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
        self.status == Status::Passed && !self.may_be_todo && !self.fails && !self.expects_failure
    }

    /// Whether it passes, is linked, and names a file in JavaScript. Vitest names a suite after its file.
    pub(super) fn confirms_in_javascript(&self) -> bool {
        let endings = Language::JavaScript.extensions();
        let files = self.file.iter().map(ProjectPath::as_str).chain(self.case.file.as_deref());
        let mut names = files.chain([&*self.case.classname]).chain(self.suites());
        self.passes()
            && !self.confirms.is_empty()
            && names.any(|name| endings.iter().any(|ending| name.ends_with(ending)))
    }

    /// The names of the suites around it, innermost first.
    pub(super) fn suites(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let results = self.results;
        results.lineage(self.case.suite).map(|index| &*results.suites[index].name)
    }
}

/// Every case, in order.
pub(super) fn tests(sources: &[Source], enforce_deadlines: bool) -> Vec<Test<'_>> {
    let mut tests = Vec::new();
    for Source { results, test_file } in sources {
        let (relatives, hollow) = (links_of_relatives(results), hollow_go_tests(results));
        let instant = instant_passes(results);
        tests.extend(results.cases.iter().map(|case| {
            let mut confirms = Vec::from_iter(own(case));
            if confirms.is_empty() && case.status != Status::Passed {
                confirms.extend(
                    families(case).filter_map(|family| relatives.get(&family)).flatten().cloned(),
                );
            }
            // jest-junit writes a `test.todo` as a pass that takes no time, and does not count it.
            let todos =
                if is_instant_pass(case) { results.suites[case.suite].uncounted } else { 0 };
            let is_todo = todos > 0 && instant[case.suite] <= todos;
            let is_hollow = case.status == Status::Passed
                && hollow.contains(&(case.suite, &*case.classname, &*case.name));
            let is_late = is_late(case, enforce_deadlines);
            let is_too_late = is_late && enforce_deadlines;
            Test {
                case,
                results,
                file: test_file.clone(),
                status: if is_todo || is_hollow { Status::Skipped } else { case.status },
                may_be_todo: todos > 0 && !is_todo,
                confirms,
                expects_failure: case.is_expected_failure(),
                is_late,
                is_too_late,
                fails: case.status.is_failing() || is_too_late,
            }
        }));
    }
    tests
}

pub(super) fn doubtful_todos(tests: &[Test<'_>]) -> Option<Diagnostic> {
    let doubtful = tests.iter().filter(|test| test.may_be_todo && !test.confirms.is_empty());
    let names = some_of(doubtful.map(|test| test.case.test_id()));
    (!names.is_empty()).then(|| {
        Diagnostic::warning("possible-todo", format!("these cannot be told from a `test.todo` in their file, and confirm nothing: {names}"))
            .with_help("use `test.skip` for a test that is not written, or link by name or comment")
    })
}

/// A suite, a class, and a test's name or the start of it.
type Family<'a> = (usize, &'a str, &'a str);

/// A repeat, a teardown, a parameter set or a subtest can end before it writes the links that its
/// test has. So these are the links that any case of the same test wrote.
fn links_of_relatives(results: &Results) -> BTreeMap<Family<'_>, BTreeSet<Cow<'_, str>>> {
    let unlinked = results
        .cases
        .iter()
        .filter(|case| case.status != Status::Passed && own(case).next().is_none());
    let mut links: BTreeMap<_, _> =
        unlinked.flat_map(families).map(|family| (family, BTreeSet::new())).collect();
    for case in &results.cases {
        families(case).take(1).for_each(|family| {
            links.entry(family).and_modify(|ids| ids.extend(own(case)));
        });
    }
    links
}

/// The case's name less pytest's parameters, and then the Go tests around it.
fn families(case: &Case) -> impl Iterator<Item = Family<'_>> {
    let has_parameters = |(function, _): &(&str, &str)| {
        !function.is_empty() && !function.contains(' ') && case.name.ends_with(']')
    };
    let test = case
        .name
        .split_once('[')
        .filter(has_parameters)
        .map_or(&*case.name, |(function, _)| function);
    [(case.suite, &*case.classname, test)].into_iter().chain(go_parents(case))
}

fn go_parents(case: &Case) -> impl Iterator<Item = Family<'_>> {
    let name = if case.name.starts_with("Test") { &*case.name } else { "" };
    name.match_indices('/').take(32).map(|(end, _)| (case.suite, &*case.classname, &name[..end]))
}

/// Go passes a test whose subtests were all skipped.
fn hollow_go_tests(results: &Results) -> BTreeSet<Family<'_>> {
    let skipped = results.cases.iter().filter(|case| case.status == Status::Skipped);
    let mut hollow: BTreeSet<_> = skipped.flat_map(go_parents).collect();
    let doubtful = hollow.clone();
    let ran = results.cases.iter().filter(|case| {
        case.status != Status::Skipped
            && !doubtful.contains(&(case.suite, &*case.classname, &*case.name))
    });
    ran.flat_map(go_parents).for_each(|parent| {
        hollow.remove(&parent);
    });
    hollow
}

fn is_instant_pass(case: &Case) -> bool {
    case.status == Status::Passed && case.time.is_some_and(|time| time.nanoseconds == 0)
}

/// For each suite.
fn instant_passes(results: &Results) -> Vec<usize> {
    let mut counts = vec![0; results.suites.len()];
    results
        .cases
        .iter()
        .filter(|case| is_instant_pass(case))
        .for_each(|case| counts[case.suite] += 1);
    counts
}

fn own(case: &Case) -> impl Iterator<Item = Cow<'_, str>> {
    case.links().confirms.iter().map(|id| normal(id))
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
