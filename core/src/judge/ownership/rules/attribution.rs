//! `coverage-attribution`: how many tests run a source, and how many of those are not its own.
//!
//! It informs, and never fails.

use super::{Facts, Outcome, Value};

pub(super) fn judge(facts: &Facts<'_>) -> Outcome {
    let (own, other) = (facts.measure.own_tests.len(), facts.measure.other_tests);
    Outcome::pass(Value::Tests { all: own + other, other })
}
