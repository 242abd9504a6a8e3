//! The matrix for people and spreadsheets. This module holds the wording that its formats share.

mod csv;
mod markdown;
mod text;

pub use self::csv::csv;
pub use self::markdown::markdown;
pub use self::text::text;
use crate::base::words::count;
use crate::formats::results::Status;
use crate::judge::trace::matrix::{LateTest, LinkedTest, RequirementStatus, TracedRequirement};
use crate::judge::trace::{CodeMutants, InputRole, Matrix, Suspicion};

/// How many tests, files or ids one list shows. JSON and CSV have them all.
const LIST_LIMIT: usize = 10;
/// How many further columns the CSV has. JSON and the page have them all.
const COLUMN_LIMIT: usize = 200;
/// Deeper requirements are indented no further.
const DEPTH_LIMIT: usize = 8;

/// Each requirement with its depth, as a table of contents orders them.
fn outline(matrix: &Matrix) -> impl Iterator<Item = (&TracedRequirement, usize)> {
    (matrix.outline.iter())
        .map(|(index, depth)| (&matrix.requirements[*index], DEPTH_LIMIT.min(*depth)))
}

/// As `2 of 5 requirements confirmed, 1 failing, 2 gaps`.
pub(super) fn headline(matrix: &Matrix) -> String {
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
    let (reviewed, suspect) = (with(RequirementStatus::Reviewed), with(RequirementStatus::Suspect));
    let faults = [
        (reviewed, format!("{reviewed} reviewed")),
        (failing, format!("{failing} failing")),
        (suspect, format!("{suspect} suspect")),
        (unconfirmed, format!("{unconfirmed} unconfirmed")),
        (gaps, count(gaps, "gap")),
        (unknown, count(unknown, "unknown id")),
        (matrix.removed.len(), format!("{} removed", matrix.removed.len())),
        (late, count(late, "missed deadline")),
        (matrix.faults.len(), count(matrix.faults.len(), "fault")),
    ];
    let faults = faults.into_iter().filter(|(number, _)| *number > 0).map(|(_, text)| text);
    [confirmed].into_iter().chain(faults).collect::<Vec<_>>().join(", ")
}

/// What the matrix cannot show, or how to get one at all.
pub(super) fn advice(matrix: &Matrix) -> Option<&'static str> {
    let awaits_acceptance =
        !matrix.removed.is_empty() || matrix.requirements.iter().any(|one| one.suspicion.is_some());
    let has_no_link =
        matrix.unknown.is_empty() && matrix.requirements.iter().all(|one| one.tests.is_empty());
    if matrix.is_listed && (!has_no_link || matrix.unlinked.is_empty() || matrix.passed) {
        awaits_acceptance.then_some("Check that the tests still fit each change, then run parity trace --accept, with or without ids.")
    } else if has_no_link {
        Some(
            "Link a test by giving it the JUnit property roboticks.confirms, with a value such as REQ-1, or see --link-by.",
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
        (
            "Accepted, and no longer listed",
            matrix.removed.len(),
            shortened(matrix.removed.iter().cloned()),
        ),
        ("Over deadline", matrix.over_deadline.len(), shortened(late)),
        ("Unlinked tests", matrix.unlinked.len(), shortened(unlinked)),
    ];
    (sections.into_iter().filter(|(_, total, _)| *total > 0))
        .map(|(title, total, items)| (format!("{title} ({total})"), items))
        .chain(touched(matrix))
}

/// The title and the items of what `--since` found. A reviewer needs them all.
pub(super) fn touched(matrix: &Matrix) -> Option<(String, Vec<String>)> {
    let touched = matrix.touched.as_ref()?;
    let mut items = Vec::from_iter(touched.requirements.iter().map(|one| {
        let parts = [one.code.then_some("code"), one.tests.then_some("tests")];
        format!("{}: {}", one.id, Vec::from_iter(parts.into_iter().flatten()).join(" and "))
    }));
    let title = format!("Touched since {} ({})", touched.revision, items.len());
    items.extend(
        (!touched.knows_code)
            .then(|| "Without per-test coverage, changed code cannot be listed.".into()),
    );
    items.extend(
        items.is_empty().then(|| "No linked test has changed, nor a line that one runs.".into()),
    );
    Some((title, items))
}

/// What the matrix was made from, as labels and texts.
pub(super) fn made_from(matrix: &Matrix) -> Vec<(String, String)> {
    let from = &matrix.made_from;
    let tree =
        from.clean.map(|clean| if clean { "clean" } else { "has changes that are not committed" });
    let facts = [
        ("Commit", from.commit.as_deref().unwrap_or("not known")),
        ("Working tree", tree.unwrap_or("not known")),
        ("Tests ran", from.run_time.as_deref().unwrap_or("not recorded")),
        ("Parity", from.parity_version),
    ];
    let inputs = from.inputs.iter().map(|input| {
        let role = match input.role {
            InputRole::Requirements => "Requirements",
            InputRole::Accepted => "Accepted wording",
            InputRole::Results => "Results",
            InputRole::Coverage => "Coverage",
        };
        (role.into(), format!("{}, SHA-256 {}", input.name, input.sha256))
    });
    let is_watched = from.inputs.iter().any(|input| matches!(input.role, InputRole::Accepted));
    let unwatched = (!is_watched)
        .then_some(("Accepted wording", "none, so a changed requirement is not noticed"));
    facts
        .into_iter()
        .chain(unwatched)
        .map(|(label, text)| (label.into(), text.into()))
        .chain(inputs)
        .collect()
}

/// What explains a requirement's status beside its tests, each as a label and a text.
pub(super) fn remarks(requirement: &TracedRequirement) -> Vec<(&'static str, String)> {
    let suspicion = requirement.suspicion.map(|suspicion| match suspicion {
        Suspicion::Changed => "its wording has changed since it was accepted",
        Suspicion::New => "it is new, and not yet accepted",
        Suspicion::ParentChanged => "a requirement above it has changed, and is not yet accepted",
        Suspicion::Unlisted => {
            "wording has been accepted, and no requirements file is given to compare"
        }
    });
    let review =
        requirement.review.as_ref().map(|review| format!("{} ({})", review.record, review.method));
    let mutants = requirement.mutants.map(|CodeMutants { caught, total, files_not_mutated }| {
        match files_not_mutated {
            0 => format!("{caught} of {total} caught"),
            files => {
                format!("{caught} of {total} caught, and {} not mutated", count(files, "file"))
            }
        }
    });
    let remarks =
        [("suspect", suspicion.map(Into::into)), ("record", review), ("mutants", mutants)];
    remarks.into_iter().filter_map(|(label, text)| Some((label, text?))).collect()
}

/// A requirement's further columns, in the order of the files.
pub(super) fn columns<'m>(
    matrix: &'m Matrix,
    requirement: &'m TracedRequirement,
) -> Vec<(&'m str, &'m str)> {
    let mut columns =
        Vec::from_iter(requirement.columns.iter().map(|(name, value)| (&**name, &**value)));
    let first = &matrix.column_names[..matrix.column_names.len().min(COLUMN_LIMIT)];
    columns.sort_by_cached_key(|(name, _)| {
        first.iter().position(|one| one == name).unwrap_or(COLUMN_LIMIT)
    });
    columns
}

pub(super) fn lateness(test: &LateTest) -> String {
    match (test.duration_ms, test.deadline_ms) {
        (Some(took), Some(deadline)) if took > deadline => format!("took {took} ms of {deadline}"),
        (None, Some(deadline)) => format!("has no recorded time, and a deadline of {deadline} ms"),
        _ => "has a deadline that is not one whole number".to_owned(),
    }
}

/// A requirement's tests, with those first that explain a bad status.
pub(super) fn worst_first(requirement: &TracedRequirement) -> Vec<&LinkedTest> {
    let mut tests: Vec<_> = requirement.tests.iter().collect();
    tests.sort_by_key(|test| (!test.fails, !test.expected_failure, test.result != Status::Skipped));
    tests
}

/// A test's result, or why it confirms nothing though it did not fail.
pub(super) fn result(test: &LinkedTest) -> &'static str {
    match test {
        _ if test.expected_failure => "expected to fail",
        _ if test.fails && !test.result.is_failing() => "late",
        _ if test.retried => "passed on a retry",
        _ => test.result.name(),
    }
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
