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
    ChangedCoverage(Option<Threshold>),
    Attribution,
}

/// Which rule it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RuleName {
    TestExists,
    CoverageLink,
    MinimumCoverage,
    MatchedCoverage,
    ChangedCoverage,
    Attribution,
}

impl Rule {
    pub(crate) fn name(&self) -> RuleName {
        match self {
            Self::TestExists => RuleName::TestExists,
            Self::CoverageLink(_) => RuleName::CoverageLink,
            Self::MinimumCoverage(_) => RuleName::MinimumCoverage,
            Self::MatchedCoverage(_) => RuleName::MatchedCoverage,
            Self::ChangedCoverage(_) => RuleName::ChangedCoverage,
            Self::Attribution => RuleName::Attribution,
        }
    }
}

impl RuleName {
    pub(super) const ALL: &[Self] = &[
        Self::TestExists,
        Self::CoverageLink,
        Self::MinimumCoverage,
        Self::MatchedCoverage,
        Self::ChangedCoverage,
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
            Self::Attribution => "coverage-attribution",
        }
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
