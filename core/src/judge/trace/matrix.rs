//! The requirement matrix: the verdict of a trace. Its JSON is `parity trace --format json`.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::Request;
use super::acceptance::{self, Suspicion};
use super::cases::Test;
use super::code::{CodeIndex, CodeMutants, RunLines};
use super::inputs::Wanted;
use super::origin::MadeFrom;
use super::touched::Touched;
use crate::base::words::{count, some_of};
use crate::formats::requirements::{Requirement, Requirements, Review};
use crate::formats::results;
use crate::{Code, Diagnostic, Problems};
use rustc_hash::FxHashMap;

/// Each requirement with its tests and its code.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Matrix {
    /// There are requirements, all are confirmed or reviewed, and there is no unknown id, no removed
    /// requirement, no fault and no missed deadline that is enforced.
    pub(crate) passed: bool,
    /// In the order of the requirements files, or else by id.
    pub(crate) requirements: Vec<TracedRequirement>,
    /// The tests that name no requirement.
    pub(crate) unlinked: Vec<String>,
    /// The ids that tests name and the requirements file lacks.
    pub(crate) unknown: Vec<String>,
    pub(crate) over_deadline: Vec<LateTest>,
    /// Failures behind which linked tests may be missing, such as a file that does not load or
    /// a Go package that does not build. Each fails the trace.
    pub(crate) faults: Vec<String>,
    /// The ids that were accepted, and that no requirements file lists any more. Each fails the trace.
    pub(crate) removed: Vec<String>,
    /// Null without `--since`.
    pub(crate) touched: Option<Touched>,
    pub(crate) made_from: MadeFrom,
    /// The names of the further columns, in the order of the files.
    #[serde(skip)]
    pub(crate) column_names: Vec<String>,
    #[serde(skip)]
    new_accepted: Option<Vec<u8>>,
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
    pub(crate) text: Option<String>,
    /// The first of `parents`.
    pub(crate) parent: Option<String>,
    pub(crate) parents: Vec<String>,
    /// What else the requirements file says of it, such as its ASIL.
    pub(crate) columns: BTreeMap<String, String>,
    /// Where it is verified by inspection or analysis.
    pub(crate) review: Option<Review>,
    /// Null if its own wording is accepted, or no wording is recorded.
    pub(crate) suspicion: Option<Suspicion>,
    /// The worst of its own tests' and its children's.
    pub(crate) status: RequirementStatus,
    /// Its own tests, in the order of the results.
    pub(crate) tests: Vec<LinkedTest>,
    /// What the files of its passing tests run, in path order. Empty without coverage.
    pub(crate) code: Vec<RunLines>,
    /// Null where `parity mutate` has no fresh result for that code.
    pub(crate) mutants: Option<CodeMutants>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RequirementStatus {
    /// A linked test passed and none failed.
    Confirmed,
    /// It, or a requirement beneath it, rests on the record of an inspection or an analysis.
    Reviewed,
    /// No linked test passed, or one is an expected failure, or one was skipped though all are required.
    Unconfirmed,
    /// No test is linked.
    Gap,
    /// Its wording, or that of a requirement above it, is not what was accepted.
    Suspect,
    /// A linked test failed, erred, is incomplete, or missed an enforced deadline.
    Failing,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct LinkedTest {
    pub(crate) test_id: String,
    pub(crate) result: results::Status,
    /// It stands for a known defect.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) expected_failure: bool,
    /// It passed only after an attempt that failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) retried: bool,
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

    /// The content for `parity-requirements.json`, where the trace was asked to accept.
    pub fn new_accepted(&self) -> Option<&[u8]> {
        self.new_accepted.as_deref()
    }

    /// It has not passed until it is [`Self::concluded`].
    pub(super) fn new(
        request: &Request<'_>,
        Wanted { listed, accepted, new_accepted }: Wanted,
        tests: &[Test<'_>],
        code: &CodeIndex<'_>,
        problems: &mut Problems,
    ) -> Self {
        let mut linked = FxHashMap::<&str, Vec<&Test<'_>>>::default();
        for test in tests {
            test.confirms.iter().for_each(|id| linked.entry(id).or_default().push(test));
        }
        let is_listed = listed.is_some();
        let named = || BTreeSet::from_iter(linked.keys()).into_iter().map(|id| (*id).into());
        let all = listed.unwrap_or_else(|| Requirements::of_ids(named()));
        let own: Vec<_> =
            all.list.iter().map(|one| linked.remove(&*one.id).unwrap_or_default()).collect();
        let unknown = BTreeMap::from_iter(linked);

        let (suspicions, removed) = match &accepted {
            Some(accepted) if is_listed => {
                (acceptance::suspicions(&all, accepted), acceptance::removed(&all, accepted))
            }
            _ => (vec![accepted.map(|_| Suspicion::Unlisted); own.len()], Vec::new()),
        };
        let statuses = statuses(&all, &own, &suspicions, request.require_all);
        let (outline, column_names) = (all.outline(), column_names(&all));
        let parents = |one: &Requirement| {
            Vec::from_iter(one.parents.iter().map(|at| all.list[*at].id.clone()))
        };
        let parents: Vec<_> = all.list.iter().map(parents).collect();
        let traced = |(index, (requirement, parents)): (usize, (Requirement, Vec<String>))| {
            let Requirement { id, title, text, columns, review, .. } = requirement;
            let lines = code.run_by(&own[index]);
            TracedRequirement {
                id,
                title,
                text,
                parent: parents.first().cloned(),
                parents,
                columns: by_name(columns),
                review,
                suspicion: suspicions[index],
                status: statuses[index],
                tests: describe(&own[index]),
                mutants: code.mutants_in(&lines),
                code: lines,
            }
        };
        let requirements: Vec<_> =
            all.list.into_iter().zip(parents).enumerate().map(traced).collect();
        let each =
            requirements.iter().zip(&own).map(|(one, tests)| (&*one.id, &*one.code, &**tests));
        let touched = request.changes.map(|changes| Touched::new(request, changes, each));

        let unlinked = || tests.iter().filter(|test| test.confirms.is_empty());
        problems.extend(unlinked_failures(unlinked()));
        Self {
            passed: false,
            requirements,
            unlinked: unlinked().map(|test| test.case.test_id()).collect(),
            unknown: unknown.keys().map(|id| (*id).into()).collect(),
            over_deadline: tests.iter().filter(|test| test.is_late).map(LateTest::of).collect(),
            faults: Vec::new(),
            removed,
            touched,
            made_from: MadeFrom::default(),
            column_names,
            new_accepted,
            unknown_tests: unknown.values().map(|tests| describe(tests)).collect(),
            outline,
            is_listed,
        }
    }

    pub(super) fn concluded(self, faults: Vec<String>, made_from: MadeFrom) -> Self {
        let passed = !self.requirements.is_empty()
            && self.requirements.iter().all(|one| one.status.passes())
            && self.unknown.is_empty()
            && self.removed.is_empty()
            && faults.is_empty()
            && !self.over_deadline.iter().any(|test| test.enforced);
        Self { passed, faults, made_from, ..self }
    }
}

impl LateTest {
    fn of(Test { case, is_too_late, .. }: &Test<'_>) -> Self {
        Self {
            test_id: case.test_id(),
            deadline_ms: case.links().deadline_ms,
            duration_ms: case.duration_ms(),
            enforced: *is_too_late,
        }
    }
}

impl RequirementStatus {
    pub(crate) fn passes(self) -> bool {
        self <= Self::Reviewed
    }

    /// The word that the JSON uses.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Reviewed => "reviewed",
            Self::Suspect => "suspect",
            Self::Unconfirmed => "unconfirmed",
            Self::Gap => "gap",
            Self::Failing => "failing",
        }
    }
}

/// A requirement with children needs no test of its own, and is no better than the worst of them.
fn statuses(
    all: &Requirements,
    own: &[Vec<&Test<'_>>],
    suspicions: &[Option<Suspicion>],
    require_all: bool,
) -> Vec<RequirementStatus> {
    let mut statuses: Vec<_> = (all.list.iter().zip(own).zip(suspicions))
        .map(|((one, tests), suspicion)| {
            status(one, tests, require_all).max(suspicion.map(|_| RequirementStatus::Suspect))
        })
        .collect();
    let mut is_tested: Vec<_> =
        own.iter().map(|tests| tests.iter().any(|test| test.passes())).collect();
    for &index in &all.children_first {
        let status = statuses[index].get_or_insert(RequirementStatus::Gap);
        if *status == RequirementStatus::Reviewed
            && !is_tested[index]
            && all.list[index].asks_for_test()
        {
            *status = RequirementStatus::Gap;
        }
        let status = Some(*status);
        for &parent in &all.list[index].parents {
            statuses[parent] = statuses[parent].max(status);
            is_tested[parent] |= is_tested[index];
        }
    }
    statuses.into_iter().map(|status| status.unwrap_or(RequirementStatus::Gap)).collect()
}

/// What a requirement's own evidence says. `None` with none, since it may still have children.
fn status(
    requirement: &Requirement,
    tests: &[&Test<'_>],
    require_all: bool,
) -> Option<RequirementStatus> {
    let is_missed = |test: &Test<'_>| require_all && test.status == results::Status::Skipped;
    if tests.iter().any(|test| test.fails) {
        Some(RequirementStatus::Failing)
    } else if tests.iter().any(|test| test.expects_failure || is_missed(test)) {
        Some(RequirementStatus::Unconfirmed)
    } else if requirement.review.is_some() {
        Some(RequirementStatus::Reviewed)
    } else if tests.iter().any(|test| test.passes()) {
        Some(RequirementStatus::Confirmed)
    } else {
        tests.first().map(|_| RequirementStatus::Unconfirmed)
    }
}

fn column_names(all: &Requirements) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let names = all.list.iter().flat_map(|one| &one.columns).map(|(name, _)| name);
    names.filter(|name| seen.insert(*name)).cloned().collect()
}

/// A name that stands twice gets both values.
fn by_name(columns: Vec<(String, String)>) -> BTreeMap<String, String> {
    let mut joined = BTreeMap::<_, String>::new();
    for (name, value) in columns {
        joined.entry(name).and_modify(|known| known.extend([", ", &value])).or_insert(value);
    }
    joined
}

fn describe(tests: &[&Test<'_>]) -> Vec<LinkedTest> {
    let describe = |Test { case, status, fails, expects_failure, .. }: &Test<'_>| LinkedTest {
        test_id: case.test_id(),
        result: *status,
        retried: *status == results::Status::Passed
            && case.notes.iter().any(|note| note.kind.is_retry()),
        expected_failure: *expects_failure && !fails,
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
