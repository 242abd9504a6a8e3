//! The per-test folder: `index.json`, one report for each test, `evidence.json` and `outcome.json`.
//!
//! The manifest and the reports are version 1 of the contract that the PHP tool shares.
//! Whatever else Parity needs goes in the other two files, which are optional.

pub(crate) mod details;
pub(crate) mod evidence;
pub(crate) mod manifest;
mod merge;
mod outcome;
mod reader;
mod recognise;
pub(crate) mod report;
mod shard;
#[cfg(test)]
mod tests;
pub(crate) mod unfinished;
mod writer;

use std::io::Read;

pub use evidence::Evidence;
pub use merge::{merge, shard_run};
pub use outcome::RunOutcome;
pub(crate) use reader::{covered_lines, read, read_report, verified};
pub use recognise::{find_report_sets, is_report_set};
pub use shard::{Shard, ShardEvidence};
pub use writer::{SetWriter, TestRun};
pub(crate) use writer::{measurements, split, write_report};

use crate::base::text;
use crate::{Diagnostic, Folder, ProjectPath};

const INDEX: &str = "index.json";
pub(crate) const EVIDENCE: &str = "evidence.json";
const OUTCOME: &str = "outcome.json";
const REPORTS: &str = "reports";
const DETAILS: &str = "details";
pub(crate) const JUNIT: &str = "junit";

/// The largest file of a set. Each is held in memory whole.
const FILE_LIMIT: u64 = 256 << 20;

/// Whether Parity has written reports to a per-test folder.
pub(crate) fn has_evidence(folder: &dyn Folder) -> bool {
    folder.open(&named(EVIDENCE)).is_ok()
}

/// Whether a path in a per-test folder is of a kind that Parity writes there.
pub(crate) fn is_own_file(path: &str) -> bool {
    match path.split_once('/') {
        Some((REPORTS | DETAILS, name)) => name.ends_with(".json"),
        Some((JUNIT, name)) => name.strip_suffix(".xml").is_some_and(recognise::is_slug),
        Some(_) => false,
        None => [INDEX, EVIDENCE, OUTCOME].contains(&path),
    }
}

/// The path of one of a set's own files.
fn named(name: &str) -> ProjectPath {
    ProjectPath::parse(name).unwrap_or_default()
}

/// The bytes of a file, up to just past the limit, which decoding them then enforces.
fn load(folder: &dyn Folder, path: &ProjectPath) -> Result<Option<Vec<u8>>, Diagnostic> {
    let mut bytes = Vec::new();
    match folder.open(path).and_then(|input| input.take(FILE_LIMIT + 1).read_to_end(&mut bytes)) {
        Ok(_) => Ok(Some(bytes)),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Diagnostic::unreadable(path, &cause)),
    }
}

fn decode(bytes: impl Read) -> Result<String, Diagnostic> {
    let text = text::read_to_string(bytes, FILE_LIMIT)?;
    if text.trim().is_empty() { Err(crate::formats::artifact::empty_file()) } else { Ok(text) }
}
