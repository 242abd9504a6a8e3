//! What a `summary.json` knows and the raw files do not: its options, and the tested sources.

use std::io::Read;

use serde::Deserialize;

use super::changed::Changed;
use crate::base::{json, text};
use crate::{Diagnostic, Digest, Ratio, Threshold};

/// The members that are read back. Its texts are redacted.
#[derive(Default, Deserialize)]
pub struct StoredSummary {
    #[serde(default)]
    pub(crate) title: String,
    pub(crate) outcome: String,
    #[serde(default)]
    pub(crate) run: Run,
    #[serde(default)]
    pub(super) timing: Timing,
    #[serde(default)]
    pub(crate) coverage: Coverage,
    pub(super) coverage_policy: Option<Policy>,
    pub(super) changed_coverage_policy: Option<Policy>,
    #[serde(default)]
    pub(super) packages: Vec<Package>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Run {
    pub(crate) command: Vec<String>,
    pub(crate) work_dir: Option<String>,
}

#[derive(Default, Deserialize)]
pub(super) struct Timing {
    pub(super) started_at: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Coverage {
    pub(crate) files: Vec<File>,
    changed: Option<Changes>,
}

#[derive(Deserialize)]
pub(crate) struct File {
    pub(crate) name: String,
    pub(super) sha256: Option<Digest>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Changes {
    revision: Option<String>,
    covered: u64,
    statements: u64,
    unmeasured_files: Vec<String>,
    left_out_files: Vec<String>,
}

#[derive(Deserialize)]
pub(super) struct Policy {
    minimum: String,
}

#[derive(Deserialize)]
pub(super) struct Package {
    #[serde(default)]
    pub(super) no_statements: bool,
}

impl StoredSummary {
    pub fn read(input: impl Read) -> Result<Self, Diagnostic> {
        json::read(text::decode(input, None))
    }

    /// The figures of the changes, without their lines.
    pub(super) fn changed(&self) -> Option<Changed> {
        let changes = self.coverage.changed.as_ref()?;
        Some(Changed {
            revision: changes.revision.clone()?,
            ratio: Ratio::new(changes.covered, changes.statements),
            unmeasured: changes.unmeasured_files.clone(),
            left_out: changes.left_out_files.clone(),
            ..Changed::default()
        })
    }
}

impl Policy {
    pub(super) fn minimum(&self) -> Option<Threshold> {
        self.minimum.parse().ok()
    }
}
