//! The rules by which a source is judged, one module each.

mod attribution;
mod changed_coverage;
mod coverage_link;
pub(super) mod custom;
mod matched_branches;
mod matched_coverage;
pub(super) mod matched_functions;
mod minimum_coverage;
mod test_exists;

use std::fmt;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::layout::Source;
use super::measure::Measure;
use super::near_miss::Strays;
use crate::config::{Rule, Settings};
use crate::formats::coverage::model::{Details, FileCoverage};
use crate::source::outline::Outline;
use crate::{Diagnostic, Project, ProjectPath, Ratio, Threshold};

/// All that a rule may know about one source.
pub(super) struct Facts<'a> {
    pub(super) project: &'a Project<'a>,
    pub(super) settings: &'a Settings,
    pub(super) source: &'a Source<'a>,
    pub(super) measure: &'a Measure,
    pub(super) strays: &'a Strays<'a>,
    pub(super) file: Option<&'a FileCoverage>,
    pub(super) outline: Option<&'a Outline>,
    /// Its would-be own tests in which no case ran. `source` does not list them.
    pub(super) idle_tests: &'a [&'a ProjectPath],
    /// Whether the coverage of its structure has functions for single tests.
    pub(super) tells_functions: bool,
}

/// What one rule found for one source.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Outcome {
    pub(crate) passed: bool,
    /// Such as `Y`, `66.67%` or `3|2`; `-` where the rule does not apply.
    #[schemars(with = "String")]
    pub(crate) value: Value,
    pub(crate) error: Option<String>,
    /// For a failure that passes because the baseline records it: what its error would be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) baselined: Option<String>,
}

/// What a rule measured.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    NotApplicable,
    Yes,
    No,
    /// `shown` is rounded so that a figure below its minimum never looks as if it met it.
    Share {
        exact: Ratio,
        shown: f64,
    },
    /// What a custom rule gave.
    Text(String),
    /// How many tests run the source, and how many of those are not its own.
    Tests {
        all: usize,
        other: usize,
    },
}

impl Rule {
    /// Whether its answer would be wrong if only the source's own tests had run.
    pub(super) fn needs_every_test(&self) -> bool {
        matches!(self, Self::MinimumCoverage(_) | Self::Attribution | Self::Custom { .. })
    }

    pub(super) fn judge(&self, facts: &Facts<'_>) -> Result<Outcome, Diagnostic> {
        Ok(match self {
            Self::TestExists => test_exists::judge(facts),
            Self::CoverageLink(links) => coverage_link::judge(facts, links)?,
            Self::MinimumCoverage(minimum) => minimum_coverage::judge(facts, minimum),
            Self::MatchedCoverage(minimum) => matched_coverage::judge(facts, minimum.as_ref()),
            Self::ChangedCoverage(minimum) => changed_coverage::judge(facts, minimum.as_ref()),
            Self::MatchedFunctions(minimum) => matched_functions::judge(facts, minimum.as_ref()),
            Self::MatchedBranches(minimum) => matched_branches::judge(facts, minimum.as_ref()),
            Self::Attribution => attribution::judge(facts),
            // It is run once for all sources, when the other rules have given their figures.
            Self::Custom { .. } => Outcome::pass(Value::NotApplicable),
            // Only `parity mutate` judges it.
            Self::CaughtMutants(_) => Outcome::pass(Value::NotApplicable),
        })
    }
}

impl Facts<'_> {
    /// The coverage lists the file with no executable line, as it does an interface, and no
    /// function body is known that a pragma or a build tool could have hidden.
    fn has_nothing_to_test(&self) -> bool {
        self.measure.all.is_none()
            && self.outline.is_none_or(|outline| outline.functions.is_empty())
    }

    /// The functions and branches as each own test saw them.
    fn own_details(&self) -> impl Iterator<Item = &Details> {
        self.measure.own_tests.iter().filter_map(|test| self.file?.details.get(test))
    }

    /// It has own tests and executable lines, and those tests run none of them.
    fn is_untouched(&self) -> bool {
        self.measure.own.is_some_and(|own| own.covered() == 0)
    }
}

impl Outcome {
    pub(super) fn pass(value: Value) -> Self {
        Self { passed: true, value, error: None, baselined: None }
    }

    pub(super) fn fail(value: Value, error: String) -> Self {
        Self { passed: false, error: Some(error), ..Self::pass(value) }
    }

    /// Holds the figure called `what` against its minimum.
    pub(super) fn of_ratio(what: &str, ratio: Option<Ratio>, minimum: Option<&Threshold>) -> Self {
        let Some(exact) = ratio else { return Self::pass(Value::NotApplicable) };
        let value = Value::Share { exact, shown: exact.percent(minimum) };
        match minimum.filter(|minimum| !exact.meets(minimum)) {
            Some(minimum) => {
                let error = format!("{what} {value} is below minimum {minimum}%");
                Self::fail(value, error)
            }
            None => Self::pass(value),
        }
    }

    /// Adds to the message of a failure.
    pub(super) fn explain(&mut self, more: impl fmt::Display) {
        self.error.iter_mut().for_each(|error| *error = format!("{error}{more}"));
    }

    pub(crate) fn ratio(&self) -> Option<Ratio> {
        match self.value {
            Value::Share { exact, .. } => Some(exact),
            _ => None,
        }
    }
}

/// As the JSON spells it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotApplicable => f.write_str("-"),
            Self::Yes => f.write_str("Y"),
            Self::No => f.write_str("N"),
            Self::Text(text) => f.write_str(text),
            Self::Share { shown, .. } => write!(f, "{shown}%"),
            Self::Tests { all, other } => write!(f, "{all}|{other}"),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
