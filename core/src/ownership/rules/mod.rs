//! The rules by which a source is judged, one module each.

mod attribution;
mod changed_coverage;
mod coverage_link;
mod matched_coverage;
mod minimum_coverage;
mod test_exists;

use schemars::JsonSchema;
use serde::Serialize;

use super::layout::Source;
use super::links::Links;
use super::measure::Measure;
use super::near_miss::Strays;
use crate::config::Settings;
use crate::{Diagnostic, Project, Ratio, Threshold};

pub(crate) const TEST_EXISTS: &str = "test-exists";
pub(crate) const COVERAGE_LINK: &str = "enforce-coverage-link";
pub(crate) const MINIMUM_COVERAGE: &str = "minimum-coverage";
pub(crate) const MATCHED_COVERAGE: &str = "matched-coverage";
pub(crate) const CHANGED_COVERAGE: &str = "changed-coverage";
pub(crate) const ATTRIBUTION: &str = "coverage-attribution";
pub(crate) const NAMES: [&str; 6] =
    [TEST_EXISTS, COVERAGE_LINK, MINIMUM_COVERAGE, MATCHED_COVERAGE, CHANGED_COVERAGE, ATTRIBUTION];

#[derive(Clone, Debug)]
pub(crate) enum Rule {
    TestExists,
    CoverageLink(Links),
    MinimumCoverage(Threshold),
    MatchedCoverage(Option<Threshold>),
    ChangedCoverage(Option<Threshold>),
    Attribution,
}

/// All that a rule may know about one source.
pub(super) struct Facts<'a> {
    pub(super) project: &'a Project<'a>,
    pub(super) settings: &'a Settings,
    pub(super) source: &'a Source<'a>,
    pub(super) measure: &'a Measure,
    pub(super) strays: &'a Strays<'a>,
}

/// What one rule found for one source.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Outcome {
    pub(crate) passed: bool,
    /// Such as `Y`, `66.67%` or `3|2`; `-` where the rule does not apply.
    pub(crate) value: String,
    pub(crate) error: Option<String>,
    /// For a failure that passes because the baseline records it: what its error would be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) baselined: Option<String>,
    #[serde(skip)]
    pub(crate) ratio: Option<Ratio>,
}

impl Rule {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::TestExists => TEST_EXISTS,
            Self::CoverageLink(_) => COVERAGE_LINK,
            Self::MinimumCoverage(_) => MINIMUM_COVERAGE,
            Self::MatchedCoverage(_) => MATCHED_COVERAGE,
            Self::ChangedCoverage(_) => CHANGED_COVERAGE,
            Self::Attribution => ATTRIBUTION,
        }
    }

    /// Whether its answer would be wrong if only the source's own tests had run.
    pub(super) fn needs_every_test(&self) -> bool {
        matches!(self, Self::MinimumCoverage(_) | Self::Attribution)
    }

    pub(super) fn judge(&self, facts: &Facts<'_>) -> Result<Outcome, Diagnostic> {
        Ok(match self {
            Self::TestExists => test_exists::judge(facts),
            Self::CoverageLink(links) => coverage_link::judge(facts, links)?,
            Self::MinimumCoverage(minimum) => minimum_coverage::judge(facts, minimum),
            Self::MatchedCoverage(minimum) => matched_coverage::judge(facts, minimum.as_ref()),
            Self::ChangedCoverage(minimum) => changed_coverage::judge(facts, minimum.as_ref()),
            Self::Attribution => attribution::judge(facts),
        })
    }
}

impl Facts<'_> {
    /// The coverage lists the file with no executable line, as it does an interface.
    fn has_nothing_to_test(&self) -> bool {
        self.measure.all.is_none()
    }
}

impl Outcome {
    fn pass(value: impl Into<String>) -> Self {
        Self { passed: true, value: value.into(), error: None, baselined: None, ratio: None }
    }

    fn fail(value: impl Into<String>, error: String) -> Self {
        Self { passed: false, error: Some(error), ..Self::pass(value) }
    }

    fn not_applicable() -> Self {
        Self::pass("-")
    }

    /// Holds the figure called `what` against its minimum.
    fn of_ratio(what: &str, ratio: Option<Ratio>, minimum: Option<&Threshold>) -> Self {
        let Some(ratio) = ratio else { return Self::not_applicable() };
        let value = format!("{}%", ratio.percent(minimum));
        let outcome = match minimum.filter(|minimum| !ratio.meets(minimum)) {
            Some(minimum) => {
                Self::fail(&value, format!("{what} {value} is below minimum {minimum}%"))
            }
            None => Self::pass(value),
        };
        Self { ratio: Some(ratio), ..outcome }
    }
}

/// The titles of a rule's columns. Its value has one `|`-separated part for each.
pub(crate) fn titles(rule: &str) -> &'static [&'static str] {
    match rule {
        TEST_EXISTS => &["∃"],
        COVERAGE_LINK => &["Link"],
        MINIMUM_COVERAGE => &["Cov"],
        MATCHED_COVERAGE => &["Match"],
        CHANGED_COVERAGE => &["Changed"],
        _ => &["#", "Other"],
    }
}
