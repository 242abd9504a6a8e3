//! The matrix for people and spreadsheets. This module holds the wording that its formats share.

mod csv;
mod markdown;
mod text;

pub use self::csv::csv;
pub use self::markdown::markdown;
pub use self::text::text;
use crate::base::words::count;
use crate::judge::trace::Matrix;
use crate::judge::trace::matrix::{LateTest, LinkedTest, RequirementStatus, TracedRequirement};

/// How many tests, files or ids one list shows. JSON and CSV have them all.
const LIST_LIMIT: usize = 10;
/// Deeper requirements are indented no further.
const DEPTH_LIMIT: usize = 8;

/// Each requirement with its depth, as a table of contents orders them.
fn outline(matrix: &Matrix) -> impl Iterator<Item = (&TracedRequirement, usize)> {
    (matrix.outline.iter())
        .map(|(index, depth)| (&matrix.requirements[*index], DEPTH_LIMIT.min(*depth)))
}

/// As `2 of 5 requirements confirmed, 1 failing, 2 gaps`.
fn headline(matrix: &Matrix) -> String {
    let total = matrix.requirements.len();
    let with = |status| matrix.requirements.iter().filter(|one| one.status == status).count();
    let confirmed = match total {
        0 if matrix.is_listed => "the requirements file lists none".to_owned(),
        0 => "no test names a requirement".to_owned(),
        _ => {
            let confirmed = with(RequirementStatus::Confirmed);
            format!("{confirmed} of {} confirmed", count(total, "requirement"))
        }
    };
    let (failing, unconfirmed) =
        (with(RequirementStatus::Failing), with(RequirementStatus::Unconfirmed));
    let (gaps, unknown) = (with(RequirementStatus::Gap), matrix.unknown.len());
    let late = matrix.over_deadline.iter().filter(|test| test.enforced).count();
    let faults = [
        (failing, format!("{failing} failing")),
        (unconfirmed, format!("{unconfirmed} unconfirmed")),
        (gaps, count(gaps, "gap")),
        (unknown, count(unknown, "unknown id")),
        (late, count(late, "missed deadline")),
        (matrix.faults.len(), count(matrix.faults.len(), "fault")),
    ];
    let faults = faults.into_iter().filter(|(number, _)| *number > 0).map(|(_, text)| text);
    [confirmed].into_iter().chain(faults).collect::<Vec<_>>().join(", ")
}

/// What the matrix cannot show, or how to get one at all.
fn advice(matrix: &Matrix) -> Option<&'static str> {
    if matrix.is_listed {
        None
    } else if matrix.requirements.is_empty() {
        Some(
            "Link a test by giving it the JUnit property roboticks.confirms, with a value such as REQ-1.",
        )
    } else {
        Some("These are the ids that tests name. Pass --requirements to find those with no test.")
    }
}

/// The lists that follow the requirements, each with its title. None is empty.
fn sections(matrix: &Matrix) -> impl Iterator<Item = (String, Vec<String>)> {
    let unknown = matrix.unknown.iter().zip(&matrix.unknown_tests).map(|(id, tests)| {
        let names = crate::base::words::some_of(tests.iter().map(|test| &test.test_id));
        format!("{id}, named by {names}")
    });
    let late =
        matrix.over_deadline.iter().map(|test| format!("{} {}", test.test_id, lateness(test)));
    let unlinked = matrix.unlinked.iter().cloned();
    let sections = [
        (
            "Faults that may hide linked tests",
            matrix.faults.len(),
            shortened(matrix.faults.iter().cloned()),
        ),
        ("Not in the requirements file", matrix.unknown.len(), shortened(unknown)),
        ("Over deadline", matrix.over_deadline.len(), shortened(late)),
        ("Unlinked tests", matrix.unlinked.len(), shortened(unlinked)),
    ];
    (sections.into_iter().filter(|(_, total, _)| *total > 0))
        .map(|(title, total, items)| (format!("{title} ({total})"), items))
}

fn lateness(test: &LateTest) -> String {
    match (test.duration_ms, test.deadline_ms) {
        (Some(took), Some(deadline)) if took > deadline => format!("took {took} ms of {deadline}"),
        (None, Some(deadline)) => format!("has no recorded time, and a deadline of {deadline} ms"),
        _ => "has a deadline that is not one whole number".to_owned(),
    }
}

/// A requirement's tests, with those first that explain a bad status.
fn worst_first(requirement: &TracedRequirement) -> Vec<&LinkedTest> {
    let mut tests: Vec<_> = requirement.tests.iter().collect();
    tests.sort_by_key(|test| !test.fails);
    tests
}

/// A test's result, or `late` where only its deadline makes it fail.
fn result(test: &LinkedTest) -> &'static str {
    if test.fails && !test.result.is_failing() { "late" } else { test.result.name() }
}

fn code(requirement: &TracedRequirement) -> Vec<String> {
    let ranges = crate::base::words::ranges;
    shortened(requirement.code.iter().map(|code| format!("{}: {}", code.path, ranges(&code.lines))))
}

/// The first few items, and then one that counts the rest.
fn shortened(mut items: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let mut shown: Vec<_> = items.by_ref().take(LIST_LIMIT).collect();
    shown.extend((items.len() > 0).then(|| format!("and {} more", items.len())));
    shown
}
