//! `matched-branches`: a source's own tests take enough of its branches.
//!
//! A test can run a line such as `a ? b : c` and take only one of its two ways.

use std::collections::BTreeMap;

use super::{Facts, Outcome, Value};
use crate::base::words::ranges;
use crate::{Ratio, Threshold};

const WHAT: &str = "Matched branches";

pub(super) fn judge(facts: &Facts<'_>, minimum: Option<&Threshold>) -> Outcome {
    if facts.measure.own.is_none() {
        return Outcome::pass(Value::NotApplicable);
    } else if facts.is_untouched() {
        return Outcome::of_ratio(WHAT, Some(Ratio::ZERO), minimum);
    }
    let mut branches = BTreeMap::<_, bool>::new();
    for branch in facts.own_details().flat_map(|details| &details.branches) {
        *branches.entry((branch.line, branch.block, branch.index)).or_default() |=
            branch.taken > Some(0);
    }
    let mut missed: Vec<_> =
        branches.iter().filter(|(_, is_taken)| !**is_taken).map(|((line, ..), _)| *line).collect();
    let ratio = Ratio::new((branches.len() - missed.len()) as u64, branches.len() as u64);
    missed.dedup();
    let mut outcome = Outcome::of_ratio(WHAT, ratio, minimum);
    outcome.explain(format_args!("; lines with a branch not taken: {}", ranges(&missed)));
    outcome
}
