//! The diagnostics that Parity itself reacts to.
//!
//! Code makes and tests for these through [`Code`], so a misspelt or renamed one does not compile.
//! A diagnostic that is only ever shown keeps its code as text, where it is made.

use crate::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Code {
    AmbiguousPath,
    AmbiguousRoot,
    ConfigUnknownKey,
    DamagedRecord,
    Empty,
    FreshnessUnchecked,
    IncompleteEvents,
    NoAttribution,
    NoCoverage,
    NoReport,
    NoResults,
    NoTests,
    OutsideProject,
    StaleReports,
    TooLarge,
    Truncated,
    UnboundEvidence,
    UndecodablePath,
    UnfinishedRun,
    Unjudged,
    UnlinkedFailures,
    UnplacedPaths,
    Unreadable,
    UnsortedFiles,
}

impl Code {
    pub(crate) fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.name(), message)
    }

    pub(crate) fn warning(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(self.name(), message)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::AmbiguousPath => "ambiguous-path",
            Self::AmbiguousRoot => "ambiguous-root",
            Self::ConfigUnknownKey => "config-unknown-key",
            Self::DamagedRecord => "damaged-record",
            Self::Empty => "empty",
            Self::FreshnessUnchecked => "freshness-unchecked",
            Self::IncompleteEvents => "incomplete-events",
            Self::NoAttribution => "no-attribution",
            Self::NoCoverage => "no-coverage",
            Self::NoReport => "no-report",
            Self::NoResults => "no-results",
            Self::NoTests => "no-tests",
            Self::OutsideProject => "outside-project",
            Self::StaleReports => "stale-reports",
            Self::TooLarge => "too-large",
            Self::Truncated => "truncated",
            Self::UnboundEvidence => "unbound-evidence",
            Self::UndecodablePath => "undecodable-path",
            Self::UnfinishedRun => "unfinished-run",
            Self::Unjudged => "unjudged-code",
            Self::UnlinkedFailures => "unlinked-failures",
            Self::UnplacedPaths => "unplaced-paths",
            Self::Unreadable => "unreadable",
            Self::UnsortedFiles => "unsorted-files",
        }
    }
}

impl Diagnostic {
    pub(crate) fn is(&self, code: Code) -> bool {
        self.code == code.name()
    }

    pub(crate) fn is_any(&self, codes: &[Code]) -> bool {
        codes.iter().any(|code| self.is(*code))
    }
}
