//! `changed-coverage`: a source's own tests run the executable lines that changed since a revision.
//!
//! It holds new code to a standard that old code need not meet yet. Without `--since` it has
//! nothing to judge, and with no minimum it only shows the figure.

use super::{Facts, Outcome, Value};
use crate::Threshold;
use crate::base::words::{ranges, some_of};

pub(super) fn judge(facts: &Facts<'_>, minimum: Option<&Threshold>) -> Outcome {
    let Some(changed) = &facts.measure.changed else { return Outcome::pass(Value::NotApplicable) };
    let mut outcome = Outcome::of_ratio("Changed coverage", Some(changed.ratio), minimum);
    if let Some(error) = &mut outcome.error {
        if !changed.missed.is_empty() {
            error.push_str(&format!("; changed and missed: {}", ranges(&changed.missed)));
        }
        if !changed.uncalled.is_empty() {
            error.push_str(&format!("; never called: {}", some_of(&changed.uncalled)));
        }
        if changed.unknown > 0 {
            error.push_str(
                "; the coverage does not say which changed lines are executable, so all may be",
            );
        }
    }
    outcome
}
