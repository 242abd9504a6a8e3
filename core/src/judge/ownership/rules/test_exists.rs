//! `test-exists`: a source has a test of its own.
//!
//! Without one, nothing is responsible for the file, however many tests pass through it. Write the
//! test, name it in `file_map`, or list the source in `settings.exclude`.

use super::{Facts, Outcome, Value};
use crate::base::words::some_of;

pub(super) fn judge(facts: &Facts<'_>) -> Outcome {
    match &facts.source.missing_test {
        _ if facts.source.tests.is_empty() && !facts.idle_tests.is_empty() => {
            match facts.has_nothing_to_test() {
                true => Outcome::pass(Value::NotApplicable),
                false => Outcome::fail(
                    Value::No,
                    format!(
                        "No case ran in {}: it has none, or each was skipped",
                        some_of(facts.idle_tests)
                    ),
                ),
            }
        }
        None => Outcome::pass(Value::Yes),
        Some(_) if facts.has_nothing_to_test() => Outcome::pass(Value::NotApplicable),
        Some(expected) if facts.project.contains(expected) => {
            Outcome::fail(Value::No, format!("Its test {expected} is left out by `test.exclude`"))
        }
        Some(expected) => {
            let near = facts.strays.nearest(facts.source.path, expected);
            let near =
                near.map(|path| format!("; is it {path}? Rename it, or name it in `file_map`"));
            Outcome::fail(
                Value::No,
                format!("Test file not found: expected {expected}{}", near.unwrap_or_default()),
            )
        }
    }
}
