//! Fits functions and branches to what LCOV 2 accepts. Its `genhtml` stops at one on a line with
//! no `DA`, at two functions of one name, and at a function that its lines seem to contradict.

use std::borrow::Cow;

use compact_str::format_compact;
use rustc_hash::FxHashSet;

use crate::ProjectPath;
use crate::formats::coverage::model::{Branch, FileCoverage, Function, Line};
use crate::formats::coverage::writing::with_namesakes;

/// The functions, each with a name of its own and on an executable line.
pub(super) fn functions(file: &FileCoverage) -> Cow<'_, [Function]> {
    let mut lines = Listed(&file.lines);
    let is_unfit = |(function, is_namesake): (&Function, bool)| {
        is_namesake || function.name.is_empty() || !lines.has(function.line)
    };
    if !with_namesakes(&file.functions).any(is_unfit) {
        return Cow::Borrowed(&file.functions);
    }
    Cow::Owned(fitted_functions(file))
}

#[inline(never)]
fn fitted_functions(file: &FileCoverage) -> Vec<Function> {
    // On a line where another function starts, a call would be credited to that one too.
    let is_start = |line: &u32| file.functions.binary_search_by_key(line, |one| one.line).is_ok();
    let free: Vec<_> =
        file.lines.iter().map(|line| line.number).filter(|line| !is_start(line)).collect();
    let mut taken: FxHashSet<_> = file.functions.iter().map(|one| one.name.clone()).collect();
    let fit = |(function, is_namesake): (&Function, bool)| {
        let Function { line, name, hits } = function;
        let mut name = name.clone();
        // Another function may already have the name with the line.
        while (is_namesake || function.name.is_empty()) && !taken.insert(name.clone()) {
            name = format_compact!("{name}@{line}");
        }
        let line = match file.lists_any((*line, *line)) {
            true => *line,
            false => *free.get(free.partition_point(|free| free < line)).or(free.last())?,
        };
        Some(Function { line, name, hits: *hits })
    };
    let mut fitted: Vec<_> = with_namesakes(&file.functions).filter_map(fit).collect();
    fitted.sort_by_key(|function| function.line);
    fitted
}

/// Whether LCOV 2 takes a function of this file to last until the next one starts.
pub(super) fn guesses_ends(path: &ProjectPath) -> bool {
    const EXTENSIONS: [&str; 16] = [
        "c", "h", "i", "C", "H", "I", "icc", "cpp", "cc", "cxx", "hh", "hpp", "hxx", "java", "pl",
        "pm",
    ];
    path.as_str().rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// The last line to state for functions that start on one line and were never called, if lines
/// that ran follow before `next` starts. Those are then the lines of a function around them.
pub(super) fn end(together: &[Function], next: Option<u32>, lines: &[Line]) -> Option<u32> {
    let start = together.first().filter(|_| together.iter().all(|one| one.hits == 0))?.line;
    let lines = &lines[lines.partition_point(|line| line.number < start)..];
    let mut guessed = lines.iter().take_while(|line| next.is_none_or(|next| line.number < next));
    let first_hit = guessed.position(|line| line.hits > 0)?;
    Some(lines[first_hit.checked_sub(1)?].number)
}

/// The branches. One on a line that is not executable goes to the statement that starts before it.
pub(super) fn branches(file: &FileCoverage) -> Cow<'_, [Branch]> {
    let mut lines = Listed(&file.lines);
    if file.branches.iter().all(|branch| lines.has(branch.line)) {
        return Cow::Borrowed(&file.branches);
    }
    Cow::Owned(fitted_branches(file))
}

#[inline(never)]
fn fitted_branches(file: &FileCoverage) -> Vec<Branch> {
    let mut fitted = Vec::<Branch>::new();
    for decision in
        file.branches.chunk_by(|one, next| (one.line, one.block) == (next.line, next.block))
    {
        let Branch { line, block, .. } = decision[0];
        let before = file.lines.partition_point(|listed| listed.number <= line).saturating_sub(1);
        let Some(&Line { number: line, .. }) = file.lines.get(before) else { break };
        let previous = fitted.last().filter(|previous| previous.line == line);
        let block = previous.map_or(block, |previous| block.max(previous.block.saturating_add(1)));
        fitted.extend(decision.iter().map(|branch| Branch { line, block, ..*branch }));
    }
    fitted
}

/// Executable lines, which are asked about in ascending order.
struct Listed<'a>(&'a [Line]);

impl Listed<'_> {
    #[inline(always)]
    fn has(&mut self, number: u32) -> bool {
        while let [line, rest @ ..] = self.0 {
            if line.number >= number {
                return line.number == number;
            }
            self.0 = rest;
        }
        false
    }
}
