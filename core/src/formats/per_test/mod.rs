//! The per-test folder: `index.json`, one report for each test, and `evidence.json`.
//!
//! The manifest and the reports are version 1 of the contract that the PHP tool shares.
//! Whatever else Parity needs goes in the evidence, which is optional.

pub(crate) mod evidence;
pub(crate) mod manifest;
mod merge;
mod reader;
pub(crate) mod report;
mod shard;
#[cfg(test)]
mod tests;
pub(crate) mod unfinished;
mod writer;

use std::io::Read;

pub use evidence::Evidence;
pub use merge::merge;
pub(crate) use reader::{covered_lines, read, read_report, verified};
pub use shard::{Shard, ShardEvidence};
pub use writer::{SetWriter, TestRun};
pub(crate) use writer::{measurements, split, write_report};

use crate::base::text;
use crate::{Diagnostic, Folder, ProjectPath};

pub(crate) const INDEX: &str = "index.json";
const EVIDENCE: &str = "evidence.json";
pub(crate) const REPORTS: &str = "reports";
const JUNIT: &str = "junit";

/// The largest file of a set. Each is held in memory whole.
const FILE_LIMIT: u64 = 256 << 20;

/// Whether a folder holds only what Parity or the PHP tool writes, so that replacing it deletes
/// nothing of the user's. Damaged reports do not matter; an empty folder is no set.
pub fn is_report_set(folder: &dyn Folder) -> bool {
    let index = folder
        .open(&named(INDEX))
        .ok()
        .and_then(|input| text::read_to_string(input, FILE_LIMIT).ok());
    let Some(index) = index.filter(|index| index.contains(&format!("\"{}\"", manifest::KIND)))
    else {
        return false;
    };
    let is_slug =
        |stem: &str| stem.len() == 16 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_ours = |path: &ProjectPath| match (path.parent().as_str(), path.file_name()) {
        // Finder leaves this in every folder that it has shown.
        ("" | REPORTS | JUNIT, ".DS_Store") | ("", INDEX | EVIDENCE) => true,
        (REPORTS, name) => name
            .strip_suffix(".json")
            .is_some_and(|stem| is_slug(stem) || index.contains(&format!("/{name}\""))),
        (JUNIT, name) => name.strip_suffix(".xml").is_some_and(is_slug),
        _ => false,
    };
    folder.files().is_ok_and(|files| files.iter().all(is_ours))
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
