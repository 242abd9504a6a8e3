//! What a suite's stated totals show that its cases do not. They can only make a result worse.

use std::collections::BTreeMap;

use crate::formats::results::{Case, Fault, Note, NoteKind, Results, Status};

/// The name of the case that stands for a suite's lost failures in the JUnit that we write.
pub(crate) const LOST_FAILURES: &str = "[suite]";

/// What a suite's start tag states.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub(super) tests: Option<usize>,
    /// With the errors.
    pub(super) failures: usize,
}

/// pytest-rerunfailures writes each failed attempt as a case with no result, which reads as a pass.
/// Only the header shows that it is none, by not counting it. Each becomes a note of the last attempt.
///
/// `lines` has an item for each case, and loses those of the attempts.
pub(super) fn fold_attempts(results: &mut Results, totals: &[Totals], lines: &mut Vec<u64>) {
    let mut surplus = vec![0_usize; totals.len()];
    results.cases.iter().for_each(|case| surplus[case.suite] += 1);
    for (cases, Totals { tests, .. }) in surplus.iter_mut().zip(totals) {
        *cases = cases.saturating_sub(tests.unwrap_or(usize::MAX));
    }
    let (mut lasts, mut attempts) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
    let cases = results.cases.iter().enumerate().rev().filter(|(_, case)| surplus[case.suite] > 0);
    for (index, case) in cases {
        let last = *lasts.entry((case.suite, &case.classname, &case.name)).or_insert(index);
        // jest-junit leaves a `todo` out of its count, and there two cases of one name are two tests.
        let suite = &results.suites[case.suite];
        let may_be_pytest = &*suite.name == "pytest" || suite.attribute("hostname").is_some();
        let is_plausible = may_be_pytest || results.cases[last].status == Status::Skipped;
        if last != index && case.notes.is_empty() && is_plausible {
            attempts.entry(case.suite).or_default().push((index, last));
        }
    }
    attempts.retain(|suite, found| found.len() <= surplus[*suite]);
    for (index, suite) in results.suites.iter_mut().enumerate() {
        // pytest and gotestsum also add a case for a failure that they do not count.
        let is_jest =
            suite.attribute("hostname").is_none() && suite.attribute("timestamp").is_some();
        if is_jest && !attempts.contains_key(&index) {
            suite.uncounted = surplus[index];
        }
    }
    let attempts: BTreeMap<_, _> = attempts.into_values().flatten().collect();
    for (attempt, last) in &attempts {
        let attempt = results.cases[*attempt].clone();
        absorb(&mut results.cases[*last], attempt);
    }
    if !attempts.is_empty() {
        let kept = || (0..).map(|index| !attempts.contains_key(&index));
        let (mut cases, mut numbers) = (kept(), kept());
        results.cases.retain(|_| cases.next() == Some(true));
        lines.retain(|_| numbers.next() == Some(true));
    }
}

fn absorb(last: &mut Case, attempt: Case) {
    let kind = match last.status {
        Status::Passed => NoteKind::FlakyFailure,
        _ => NoteKind::RerunFailure,
    };
    let note = Note::new(kind, Some("an earlier attempt failed"), "");
    last.notes.push(Note { output: attempt.output, ..note });
    // The last attempt may have ended before it wrote its links.
    for property in attempt.properties {
        if &*property.name == "roboticks.confirms" && !last.properties.contains(&property) {
            last.properties.push(property);
        }
    }
}

/// Gives a fault to each suite that states failures and shows none. Returns their indexes.
pub(super) fn add_lost_failures(results: &mut Results, totals: &[Totals]) -> Vec<usize> {
    let shows = |notes: &[Note]| notes.iter().any(|note| note.kind != NoteKind::Skipped);
    let mut is_shown: Vec<_> = results.suites.iter().map(|suite| shows(&suite.notes)).collect();
    results.cases.iter().for_each(|case| is_shown[case.suite] |= shows(&case.notes));
    let mut faulty = Vec::new();
    for (index, suite) in results.suites.iter_mut().enumerate().rev() {
        if totals[index].failures > 0 && !std::mem::replace(&mut is_shown[index], true) {
            let message = "it states failures, and has no case that shows one".into();
            suite.faults.push(Fault { name: LOST_FAILURES.into(), message, trace: String::new() });
            faulty.push(index);
        }
        if let Some(parent) = suite.parent {
            is_shown[parent] |= is_shown[index];
        }
    }
    faulty
}
