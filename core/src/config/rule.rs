//! The rules that a config can name, as data. `judge` applies them.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::Threshold;
use crate::source::php_links::Links;

/// A rule with its options.
#[derive(Clone, Debug)]
pub(crate) enum Rule {
    TestExists,
    CoverageLink(Links),
    MinimumCoverage(Threshold),
    MatchedCoverage(Option<Threshold>),
    MatchedFunctions(Option<Threshold>),
    MatchedBranches(Option<Threshold>),
    ChangedCoverage(Option<Threshold>),
    CaughtMutants(Option<Threshold>),
    Attribution,
    Custom { id: String, command: String },
}

/// Which rule it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RuleName {
    TestExists,
    CoverageLink,
    MinimumCoverage,
    MatchedCoverage,
    MatchedFunctions,
    MatchedBranches,
    ChangedCoverage,
    CaughtMutants,
    Attribution,
    /// With its `id`.
    Custom(String),
}

impl Rule {
    pub(crate) fn name(&self) -> RuleName {
        match self {
            Self::TestExists => RuleName::TestExists,
            Self::CoverageLink(_) => RuleName::CoverageLink,
            Self::MinimumCoverage(_) => RuleName::MinimumCoverage,
            Self::MatchedCoverage(_) => RuleName::MatchedCoverage,
            Self::ChangedCoverage(_) => RuleName::ChangedCoverage,
            Self::MatchedFunctions(_) => RuleName::MatchedFunctions,
            Self::MatchedBranches(_) => RuleName::MatchedBranches,
            Self::CaughtMutants(_) => RuleName::CaughtMutants,
            Self::Attribution => RuleName::Attribution,
            Self::Custom { id, .. } => RuleName::Custom(id.clone()),
        }
    }

    pub(crate) fn minimum(&self) -> Option<&Threshold> {
        match self {
            Self::MinimumCoverage(minimum) => Some(minimum),
            Self::MatchedCoverage(minimum)
            | Self::MatchedFunctions(minimum)
            | Self::MatchedBranches(minimum)
            | Self::CaughtMutants(minimum)
            | Self::ChangedCoverage(minimum) => minimum.as_ref(),
            Self::TestExists | Self::CoverageLink(_) | Self::Attribution | Self::Custom { .. } => {
                None
            }
        }
    }
}

impl RuleName {
    /// Those that are built in.
    pub(super) const ALL: &[Self] = &[
        Self::TestExists,
        Self::CoverageLink,
        Self::MinimumCoverage,
        Self::MatchedCoverage,
        Self::MatchedFunctions,
        Self::MatchedBranches,
        Self::ChangedCoverage,
        Self::CaughtMutants,
        Self::Attribution,
    ];

    pub(super) fn parse(text: &str) -> Option<Self> {
        Self::ALL.iter().find(|name| name.as_str() == text).cloned()
    }

    /// As the config, the baseline and the JSON spell it.
    pub(crate) fn as_str(&self) -> &str {
        match self {
            Self::TestExists => "test-exists",
            Self::CoverageLink => "enforce-coverage-link",
            Self::MinimumCoverage => "minimum-coverage",
            Self::MatchedCoverage => "matched-coverage",
            Self::ChangedCoverage => "changed-coverage",
            Self::CaughtMutants => "caught-mutants",
            Self::MatchedFunctions => "matched-functions",
            Self::MatchedBranches => "matched-branches",
            Self::Attribution => "coverage-attribution",
            Self::Custom(id) => id,
        }
    }

    /// The key that sets the rule in a structure with no `rules`.
    pub(crate) fn key(&self) -> Option<&'static str> {
        Some(match self {
            Self::CoverageLink => "enforce_coverage_link",
            Self::MinimumCoverage => "min_coverage",
            Self::MatchedCoverage => "min_matched_coverage",
            Self::MatchedFunctions => "min_matched_functions",
            Self::MatchedBranches => "min_matched_branches",
            Self::ChangedCoverage => "min_changed_coverage",
            Self::CaughtMutants => "min_caught_mutants",
            Self::TestExists | Self::Attribution | Self::Custom(_) => return None,
        })
    }
}

impl fmt::Display for RuleName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for RuleName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
