//! The requirement matrix: the verdict of a trace. Its JSON is `parity trace --format json`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::code::{CodeIndex, RunLines};
use super::sources::Test;
use crate::base::words::{count, some_of};
use crate::formats::requirements::Requirements;
use crate::formats::results;
use crate::{Code, Diagnostic, Problems};

/// Each requirement with its tests and its code.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Matrix {
    /// There are requirements, all are confirmed, and there is no unknown id, no fault and no
    /// missed deadline that is enforced.
    pub(crate) passed: bool,
    /// In the order of the requirements file, or else by id.
    pub(crate) requirements: Vec<TracedRequirement>,
    /// The tests that name no requirement.
    pub(crate) unlinked: Vec<String>,
    /// The ids that tests name and the requirements file lacks.
    pub(crate) unknown: Vec<String>,
    pub(crate) over_deadline: Vec<LateTest>,
    /// Failures behind which linked tests may be missing, such as a file that does not load or
    /// a Go package that does not build. Each fails the trace.
    pub(crate) faults: Vec<String>,
    /// The tests that name each of `unknown`.
    #[serde(skip)]
    pub(crate) unknown_tests: Vec<Vec<LinkedTest>>,
    /// Each index of `requirements` with its depth. A parent comes right before its descendants.
    #[serde(skip)]
    pub(crate) outline: Vec<(usize, usize)>,
    /// Whether a requirements file was given. Without one there can be no gap.
    #[serde(skip)]
    pub(crate) is_listed: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct TracedRequirement {
    pub(crate) id: String,
    /// Null without a requirements file.
    pub(crate) title: Option<String>,
    #[serde(skip)]
    pub(crate) text: Option<String>,
    pub(crate) parent: Option<String>,
    /// The worst of its own tests' and its children's.
    pub(crate) status: RequirementStatus,
    /// Its own tests, in the order of the results.
    pub(crate) tests: Vec<LinkedTest>,
    /// What the files of its passing tests run, in path order. Empty without coverage.
    pub(crate) code: Vec<RunLines>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RequirementStatus {
    /// A linked test passed and none failed.
    Confirmed,
    /// Tests are linked, and none of them passed or failed.
    Unconfirmed,
    /// No test is linked.
    Gap,
    /// A linked test failed, erred, is incomplete, or missed an enforced deadline.
    Failing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct LinkedTest {
    pub(crate) test_id: String,
    pub(crate) result: results::Status,
    /// Whether it counts against its requirements, which a missed deadline can also cause.
    #[serde(skip)]
    pub(crate) fails: bool,
}

/// A test that took longer than its deadline or, where deadlines are enforced, cannot be checked.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct LateTest {
    pub(crate) test_id: String,
    /// Null if it is no whole number.
    pub(crate) deadline_ms: Option<u64>,
    /// Null if none was recorded.
    pub(crate) duration_ms: Option<u64>,
    /// Whether deadlines are enforced, so that it fails the trace.
    pub(crate) enforced: bool,
}

impl Matrix {
    pub fn passed(&self) -> bool {
        self.passed
    }

    pub(super) fn new(
        listed: Option<Requirements>,
        tests: &[Test<'_>],
        faults: Vec<String>,
        code: &CodeIndex<'_>,
        problems: &mut Problems,
    ) -> Self {
        let mut linked = BTreeMap::<&str, Vec<&Test<'_>>>::new();
        for test in tests {
            test.confirms.iter().for_each(|id| linked.entry(id).or_default().push(test));
        }
        let is_listed = listed.is_some();
        let Requirements { list, outline } =
            listed.unwrap_or_else(|| Requirements::of_ids(linked.keys().map(|id| (*id).into())));
        let own: Vec<_> =
            list.iter().map(|one| linked.remove(&*one.id).unwrap_or_default()).collect();

        let mut statuses: Vec<_> = own.iter().map(|tests| status(tests)).collect();
        for &(index, _) in outline.iter().rev() {
            let status = *statuses[index].get_or_insert(RequirementStatus::Gap);
            if let Some(parent) = list[index].parent {
                statuses[parent] = statuses[parent].max(Some(status));
            }
        }
        let requirements: Vec<_> = (list.iter().zip(&own).zip(statuses))
            .map(|((requirement, tests), status)| TracedRequirement {
                id: requirement.id.clone(),
                title: requirement.title.clone(),
                text: requirement.text.clone(),
                parent: requirement.parent.map(|parent| list[parent].id.clone()),
                status: status.unwrap_or(RequirementStatus::Gap),
                tests: describe(tests),
                code: code.run_by(tests),
            })
            .collect();

        let late =
            tests.iter().filter(|test| test.is_late).map(|Test { case, is_too_late, .. }| {
                LateTest {
                    test_id: case.test_id(),
                    deadline_ms: case.links().deadline_ms,
                    duration_ms: case.duration_ms(),
                    enforced: *is_too_late,
                }
            });
        let over_deadline: Vec<_> = late.collect();
        let unlinked = || tests.iter().filter(|test| test.confirms.is_empty());
        problems.extend(unlinked_failures(unlinked()));
        Self {
            passed: !requirements.is_empty()
                && requirements.iter().all(|one| one.status == RequirementStatus::Confirmed)
                && linked.is_empty()
                && faults.is_empty()
                && !over_deadline.iter().any(|test| test.enforced),
            requirements,
            unlinked: unlinked().map(|test| test.case.test_id()).collect(),
            unknown: linked.keys().map(|id| (*id).into()).collect(),
            over_deadline,
            faults,
            unknown_tests: linked.values().map(|tests| describe(tests)).collect(),
            outline,
            is_listed,
        }
    }
}

impl RequirementStatus {
    /// The word that the JSON uses.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Unconfirmed => "unconfirmed",
            Self::Gap => "gap",
            Self::Failing => "failing",
        }
    }
}

/// What a requirement's own tests say. `None` with no test, since it may still have children.
fn status(tests: &[&Test<'_>]) -> Option<RequirementStatus> {
    if tests.iter().any(|test| test.fails) {
        Some(RequirementStatus::Failing)
    } else if tests.iter().any(|test| test.passes()) {
        Some(RequirementStatus::Confirmed)
    } else {
        tests.first().map(|_| RequirementStatus::Unconfirmed)
    }
}

fn describe(tests: &[&Test<'_>]) -> Vec<LinkedTest> {
    let describe = |Test { case, fails, .. }: &Test<'_>| LinkedTest {
        test_id: case.test_id(),
        result: case.status,
        fails: *fails,
    };
    tests.iter().copied().map(describe).collect()
}

/// A test can fail before it writes its links, as when its fixture does.
fn unlinked_failures<'t>(unlinked: impl Iterator<Item = &'t Test<'t>>) -> Option<Diagnostic> {
    let failed: Vec<_> = unlinked.filter(|test| test.case.status.is_failing()).collect();
    (!failed.is_empty()).then(|| {
        let names = some_of(failed.iter().map(|test| test.case.test_id()));
        let message = format!("{} failed: {names}", count(failed.len(), "unlinked test"));
        Code::UnlinkedFailures
            .warning(message)
            .with_help("the trace judges only linked tests; gate on the runner's exit status too")
    })
}
