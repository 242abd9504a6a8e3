//! A few bytes can state any number of lines or branches, and each takes memory. These limits
//! hold for one report, before its numbers are expanded, and again for reports that are merged.

use super::Coverage;
use crate::Diagnostic;

/// The lines that Go's blocks span.
const SPAN_LIMIT: u64 = 20_000_000;
/// The branches that are given as a number for each line.
const BRANCH_LIMIT: u64 = 10_000_000;

pub(super) fn check_span(lines: u64) -> Result<(), Diagnostic> {
    check(lines, SPAN_LIMIT, "the blocks span more lines")
}

pub(super) fn check_branches(branches: u64) -> Result<(), Diagnostic> {
    check(branches, BRANCH_LIMIT, "the coverage states more branches")
}

#[inline]
fn check(count: u64, limit: u64, excess: &str) -> Result<(), Diagnostic> {
    if count <= limit {
        return Ok(());
    }
    Err(Diagnostic::error("too-large", format!("{excess} than the limit of {limit}")))
}

impl Coverage {
    /// Refuses merged coverage that is past a limit. Shards of one run count once.
    pub(crate) fn check_limits(&self) -> Result<(), Diagnostic> {
        let files = || self.files.values();
        let spans = files().filter(|file| !file.blocks.is_empty()).map(|file| file.lines.len());
        check_span(spans.sum::<usize>() as u64)
            .and(check_branches(files().map(|file| file.branches.len() as u64).sum()))
            .map_err(|error| error.with_help("the limit holds for all inputs together"))
    }
}
