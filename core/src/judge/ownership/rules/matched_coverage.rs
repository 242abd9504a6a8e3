//! `matched-coverage`: a source's own tests run enough of it.
//!
//! A line that only other files' tests pass through looks covered, but no test was written to check
//! it. With no minimum the rule only shows the figure.

use super::{Facts, Outcome};
use crate::Threshold;

pub(super) fn judge(facts: &Facts<'_>, minimum: Option<&Threshold>) -> Outcome {
    Outcome::of_ratio("Matched coverage", facts.measure.own, minimum)
}
