//! Branches and functions are details: a fault in one warns, and the file's lines are still read.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::{Diagnostic, Problems};

/// Warns of a `fault` in a branch or a function.
#[cold]
pub(super) fn warn(problems: &mut Problems, fault: Diagnostic) {
    let help = "the lines are read all the same. A branch or function with no usable count is \
        taken as missed, and one with no usable place is left out. Only the first is listed";
    let warning = Diagnostic::warning("invalid-detail", fault.message).with_help(help);
    problems.push_first(Diagnostic { location: fault.location, ..warning });
}

/// Runs `read`, and makes a warning of any error that it pushes.
#[inline]
pub(super) fn tolerate<T>(problems: &mut Problems, read: impl FnOnce(&mut Problems) -> T) -> T {
    let mut found = Problems::default();
    let value = read(&mut found);
    found.into_vec().into_iter().for_each(|problem| push(problems, problem));
    value
}

/// Pushes a warning as it is, and an error as a warning.
pub(super) fn push(problems: &mut Problems, problem: Diagnostic) {
    if problem.is_error() { warn(problems, problem) } else { problems.push(problem) }
}

/// A JSON value that is `None` where it is not a `T`, so that it does not end the reading.
pub(super) struct Detail<T>(Option<T>);

impl<T> Detail<T> {
    /// The value, or else a warning at the place that `pointer` gives.
    pub(super) fn get(&self, problems: &mut Problems, pointer: &dyn Fn() -> String) -> Option<&T> {
        if self.0.is_none() {
            let message = "a branch or a function holds a value of the wrong kind";
            warn(problems, Diagnostic::error("invalid-value", message).at_pointer(pointer()));
        }
        self.0.as_ref()
    }
}

/// An absent member is an empty one.
impl<T: Default> Default for Detail<T> {
    fn default() -> Self {
        Self(Some(T::default()))
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Detail<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let text = Box::<RawValue>::deserialize(input)?;
        Ok(Self(serde_json::from_str(text.get()).ok()))
    }
}
