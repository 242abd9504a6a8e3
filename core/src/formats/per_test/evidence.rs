//! `evidence.json`: what Parity knows about a set beyond the contract.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ShardEvidence;
use crate::base::json;
use crate::base::json::{Object, VersionOne};
use crate::source::outline::Outline;
use crate::source::skeleton::Skeleton;
use crate::{Diagnostic, Digest, Folder, ProjectPath, Snapshot};

/// The `evidence.json` of a per-test folder. Members may be added within a version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    pub(super) version: VersionOne,
    /// The SHA-256 of `index.json`.
    pub(super) index_digest: Digest,
    /// In the manifest's order.
    pub(crate) reports: Vec<ReportEvidence>,
    /// Each measured file that has executable lines.
    pub(crate) files: BTreeMap<ProjectPath, FileEvidence>,
    /// Measured files with no executable line, which a report cannot list.
    pub(super) empty_files: BTreeSet<ProjectPath>,
    /// The measured files that no test loads. Their lines are from a run of no test.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) unloaded: BTreeSet<ProjectPath>,
    /// The sources and tests as they were in the run. A converted folder has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) snapshot: Option<Snapshot>,
    /// The other files that the tests use, such as `conftest.py`, as they were in the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) helpers: Option<Snapshot>,
    /// For `parity affected`: what tells an edit inside a function of a measured file from any other.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) outlines: BTreeMap<ProjectPath, Skeleton>,
    /// The outline of each source. Null for one that could not be parsed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) source_outlines: BTreeMap<ProjectPath, Option<Outline>>,
    /// The files that git tracks though a `.gitignore` names them, for a check that cannot ask git.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) tracked: BTreeSet<ProjectPath>,
    /// Present in a folder that holds only a share of a run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) shard: Option<ShardEvidence>,
}

/// One test and its report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ReportEvidence {
    pub(crate) test: String,
    pub(crate) path: ProjectPath,
    /// The SHA-256 of the report.
    pub(crate) digest: Digest,
    /// The test file that was run. A converted folder has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) file: Option<ProjectPath>,
    /// The SHA-256 of the command that ran it and its `env`, as the config spells them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) duration_ms: Option<u64>,
    /// Whether the report comes from the cache. Its duration is then that of the earlier run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) reused: bool,
    /// The JUnit file that `test.junit` kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) junit: Option<KeptFile>,
    /// The file with its functions and branches, where the runner gives any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) details: Option<KeptFile>,
    /// The file has no case, or each was skipped. It is then no source's own test.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) ran_no_case: bool,
}

impl ReportEvidence {
    pub(super) fn kept_files(&self) -> impl Iterator<Item = &KeptFile> {
        self.junit.iter().chain(&self.details)
    }
}

/// A file that is kept beside a report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct KeptFile {
    pub(crate) path: ProjectPath,
    /// Its SHA-256.
    pub(crate) digest: Digest,
}

/// The executable lines of one source file.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FileEvidence {
    /// Those whose numbers are known: the union over all tests, ascending.
    pub(crate) executable_lines: Vec<NonZeroU32>,
    /// Their count, where a runner gives one that exceeds the known numbers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) total_executable_lines: Option<u32>,
    /// In a converted folder, the lines that ran outside any test, such as on import.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) outside_tests: Vec<NonZeroU32>,
}

impl FileEvidence {
    pub(super) fn count(&self) -> u64 {
        self.total_executable_lines.map_or(self.executable_lines.len() as u64, u64::from)
    }
}

impl Evidence {
    pub(super) fn parse(text: &str) -> Result<Self, Diagnostic> {
        // The streaming reader is slower, and gives a fault its pointer.
        let parsed = serde_json::from_str(text).or_else(|_| json::read(text.as_bytes()));
        parsed.map(|Object(evidence)| evidence)
    }

    /// Refuses a shard, which says nothing of the tests in the others.
    pub fn require_whole(&self) -> Result<(), Diagnostic> {
        let Some(ShardEvidence { shard, .. }) = &self.shard else { return Ok(()) };
        Err(Diagnostic::error(
            "unmerged-shard",
            format!("the reports are only shard {shard} of a run"),
        )
        .with_help("join the shards with `parity merge DIR... -o DIR` first"))
    }

    /// The member `tracked` alone, from a folder that may be missing or damaged.
    pub(crate) fn tracked_files(folder: &dyn Folder) -> BTreeSet<ProjectPath> {
        #[derive(Deserialize)]
        struct Part {
            tracked: BTreeSet<ProjectPath>,
        }
        let bytes = super::load(folder, &super::named(super::EVIDENCE)).ok().flatten();
        bytes
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .map(|part: Part| part.tracked)
            .unwrap_or_default()
    }

    /// How long each test file took, from a folder that may be missing or damaged.
    pub fn durations_ms(folder: &dyn Folder) -> BTreeMap<ProjectPath, u64> {
        let evidence = super::reader::read_evidence(folder).ok().flatten();
        let reports = evidence.into_iter().flat_map(|evidence| evidence.reports);
        reports.filter_map(|report| report.file.zip(report.duration_ms)).collect()
    }

    /// Each test's identifier and the file that was run, where that is known.
    pub fn test_files(&self) -> impl Iterator<Item = (&str, &ProjectPath)> {
        self.reports.iter().filter_map(|report| Some((&*report.test, report.file.as_ref()?)))
    }

    /// Each test file that left JUnit results, and where in the folder they are.
    pub fn junit_files(&self) -> impl Iterator<Item = (&ProjectPath, &ProjectPath)> {
        self.reports
            .iter()
            .filter_map(|report| Some((report.file.as_ref()?, &report.junit.as_ref()?.path)))
    }
}
