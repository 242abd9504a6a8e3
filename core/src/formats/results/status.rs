//! How a test ended, and which JUnit elements say so.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Note;

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Passed,
    Failed,
    Error,
    Skipped,
    /// A Go benchmark that printed its result.
    Benchmarked,
    /// It started, and the evidence does not say how it ended.
    Incomplete,
}

/// Named as the JUnit elements are. Go's reason for an incomplete test is an `Error`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum NoteKind {
    Failure,
    Error,
    Skipped,
    Warning,
    /// A failed attempt at a test that passed in the end.
    FlakyFailure,
    FlakyError,
    /// A further attempt at a test that never passed.
    RerunFailure,
    RerunError,
}

/// How many cases ended in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub(crate) struct Counts {
    pub(crate) total: u64,
    pub(crate) passed: u64,
    pub(crate) failed: u64,
    pub(crate) error: u64,
    pub(crate) skipped: u64,
    pub(crate) benchmarked: u64,
    pub(crate) incomplete: u64,
}

impl Status {
    /// The result that JUnit means by these elements. The worst decides.
    pub(super) fn of(notes: &[Note]) -> Self {
        Self::of_kinds(notes.iter().map(|note| note.kind))
    }

    pub(super) fn of_kinds(kinds: impl Iterator<Item = NoteKind> + Clone) -> Self {
        let deciding = [
            (NoteKind::Error, Self::Error),
            (NoteKind::Failure, Self::Failed),
            (NoteKind::Skipped, Self::Skipped),
            (NoteKind::RerunError, Self::Error),
            (NoteKind::RerunFailure, Self::Failed),
        ];
        let found = deciding.iter().find(|(kind, _)| kinds.clone().any(|one| one == *kind));
        found.map_or(Self::Passed, |(_, status)| *status)
    }

    /// The JUnit element that shows this result, unless it is a pass.
    pub(super) fn note_kind(self) -> Option<NoteKind> {
        match self {
            Self::Passed | Self::Benchmarked => None,
            Self::Failed => Some(NoteKind::Failure),
            Self::Error | Self::Incomplete => Some(NoteKind::Error),
            Self::Skipped => Some(NoteKind::Skipped),
        }
    }

    /// The word that the JSON formats use.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Error => "error",
            Self::Skipped => "skipped",
            Self::Benchmarked => "benchmarked",
            Self::Incomplete => "incomplete",
        }
    }

    /// Whether it counts against a run. Missing evidence does.
    pub(crate) fn is_failing(self) -> bool {
        matches!(self, Self::Failed | Self::Error | Self::Incomplete)
    }
}

impl NoteKind {
    const ALL: [Self; 8] = [
        Self::Failure,
        Self::Error,
        Self::Skipped,
        Self::Warning,
        Self::FlakyFailure,
        Self::FlakyError,
        Self::RerunFailure,
        Self::RerunError,
    ];

    pub(super) fn named(name: &str) -> Option<Self> {
        // Home-made writers use these, and an element that we passed over would leave a pass.
        match name {
            "failed" | "fail" => Some(Self::Failure),
            "skip" | "ignored" | "disabled" | "pending" => Some(Self::Skipped),
            _ => Self::ALL.into_iter().find(|kind| kind.name() == name),
        }
    }

    /// The name of the JUnit element.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Failure => "failure",
            Self::Error => "error",
            Self::Skipped => "skipped",
            Self::Warning => "warning",
            Self::FlakyFailure => "flakyFailure",
            Self::FlakyError => "flakyError",
            Self::RerunFailure => "rerunFailure",
            Self::RerunError => "rerunError",
        }
    }

    /// Whether it tells of an attempt other than the one that decided the result.
    pub(crate) fn is_retry(self) -> bool {
        !matches!(self, Self::Failure | Self::Error | Self::Skipped | Self::Warning)
    }
}

impl Counts {
    pub(crate) fn add(&mut self, status: Status) {
        self.total += 1;
        *match status {
            Status::Passed => &mut self.passed,
            Status::Failed => &mut self.failed,
            Status::Error => &mut self.error,
            Status::Skipped => &mut self.skipped,
            Status::Benchmarked => &mut self.benchmarked,
            Status::Incomplete => &mut self.incomplete,
        } += 1;
    }
}

impl FromIterator<Status> for Counts {
    fn from_iter<I: IntoIterator<Item = Status>>(statuses: I) -> Self {
        let mut counts = Self::default();
        statuses.into_iter().for_each(|status| counts.add(status));
        counts
    }
}
