//! Coverage of lines that a source does not have.
//!
//! Mostly the report is of another version, or of compiled output with no source map. It is only a
//! warning, since inlined and generated code is rightly recorded that way.

use std::collections::BTreeSet;
use std::io::BufRead;

use super::Layout;
use crate::Diagnostic;
use crate::base::folder::side_by_side;
use crate::base::words::{count, some_of};
use crate::formats::coverage::Coverage;

const BATCH: usize = 1024;

pub(super) fn find(layout: &Layout<'_>, coverage: &Coverage) -> Option<Diagnostic> {
    let sources = layout.sources.iter().flatten().map(|source| source.path);
    let last_lines =
        sources.filter_map(|path| Some((path, coverage.files.get(path)?.lines.last()?.number)));
    let last_lines = Vec::from_iter(last_lines.collect::<BTreeSet<_>>());
    let overruns =
        side_by_side(layout.project.folder(), &last_lines, BATCH, |folder, (path, last)| {
            let lines = count_lines(folder.open(path).ok()?, *last as usize)?;
            Some(format!("{path} (line {last} of {lines})"))
        });
    let overruns: Vec<_> = overruns.flatten().collect();
    (!overruns.is_empty()).then(|| {
        let message = format!(
            "the coverage lists lines past the end of {}: {}",
            count(overruns.len(), "source"),
            some_of(&overruns)
        );
        Diagnostic::warning("lines-past-end", message).with_help(
            "check that it is of this version of the code, and that the runner applies source maps",
        )
    })
}

/// The number of lines, if it is surely below `wanted`. Tools count the empty line after the
/// last line break too, and some take a lone carriage return for a break.
fn count_lines(mut input: impl BufRead, wanted: usize) -> Option<usize> {
    let (mut feeds, mut returns, mut is_open) = (0, 0, false);
    loop {
        let bytes = input.fill_buf().ok()?;
        let Some(last) = bytes.last() else { break };
        is_open = !matches!(last, b'\n' | b'\r');
        feeds += memchr::memchr_iter(b'\n', bytes).count();
        returns += memchr::memchr_iter(b'\r', bytes).count();
        let length = bytes.len();
        input.consume(length);
    }
    let breaks = feeds.max(returns);
    (breaks + 1 < wanted).then_some(breaks + usize::from(is_open))
}
