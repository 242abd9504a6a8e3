//! `minimum-coverage`: all tests together run enough of a source.

use super::{Facts, Outcome};
use crate::Threshold;

pub(super) fn judge(facts: &Facts<'_>, minimum: &Threshold) -> Outcome {
    Outcome::of_ratio("Coverage", facts.measure.all, Some(minimum))
}
