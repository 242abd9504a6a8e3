//! Go cover profiles. Blocks are kept beside the lines, since Go's own totals count statements.

use std::collections::BTreeMap;
use std::io::BufRead;

use super::count;
use super::limits::check_span;
use super::merge::tidy;
use super::model::{Block, FileCoverage, Line};
use super::recording::{PathKind, Recording};
use crate::base::text;
use crate::base::text::TextLine;
use crate::{Diagnostic, Problems};

/// What a profile's counts mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Whether a block ran.
    Set,
    Count,
    Atomic,
}

impl Mode {
    /// From the start of a profile.
    pub(crate) fn of(head: &[u8]) -> Option<Self> {
        let line = head.trim_ascii_start().split(|&byte| byte == b'\n').next()?;
        match line.strip_prefix(b"mode:")?.trim_ascii() {
            b"set" => Some(Self::Set),
            b"count" => Some(Self::Count),
            b"atomic" => Some(Self::Atomic),
            _ => None,
        }
    }
}

pub(crate) fn recognizes(head: &[u8]) -> bool {
    Mode::of(head).is_some()
}

pub(crate) fn read(
    input: &mut dyn BufRead,
    problems: &mut Problems,
) -> Result<Recording, Diagnostic> {
    let mut profile = Profile::default();
    text::for_each_line(input, |line| profile.read_line(line, problems))?;
    let mode = profile.mode.ok_or_else(|| text::cut_off("before its `mode:` line"))?;
    let mut span = 0;
    for (_, file) in &mut profile.files {
        tidy(&mut file.blocks);
        span += file.blocks.iter().map(span_of).sum::<u64>();
    }
    check_span(span)?;
    if mode == Mode::Set {
        let blocks = profile.files.iter_mut().flat_map(|(_, file)| &mut file.blocks);
        blocks.for_each(|block| block.hits = block.hits.min(1));
    }
    Ok(Recording { paths: PathKind::GoImports, files: profile.files, ..Recording::default() })
}

#[derive(Default)]
struct Profile {
    mode: Option<Mode>,
    files: Vec<(String, FileCoverage)>,
    indexes: BTreeMap<Box<[u8]>, usize>,
    /// The file of the last block, which is mostly that of the next.
    current: usize,
}

impl Profile {
    fn read_line(&mut self, line: TextLine, problems: &mut Problems) -> Result<(), Diagnostic> {
        let record = line.bytes.trim_ascii();
        let invalid = |fault| {
            Diagnostic::error("invalid-record", format!("{} {fault}", text::excerpt(record)))
        };
        if record.is_empty() {
            return Ok(());
        }
        // Go ends every line, and a count that has lost digits still looks like a count.
        if !line.is_ended {
            return Err(text::cut_off("in its last line"));
        }
        // Profiles that were joined with `cat` repeat their first line.
        if record.starts_with(b"mode:") || self.mode.is_none() {
            let mode = Mode::of(record)
                .ok_or_else(|| invalid("is not `mode: set`, `count` or `atomic`"))?;
            return match (*self.mode.get_or_insert(mode) == Mode::Set) == (mode == Mode::Set) {
                true => Ok(()),
                false => Err(invalid("differs from the first mode, so the counts cannot be added")),
            };
        }
        let Some((name, mut block, count)) = parse_block(record) else {
            problems
                .push(invalid("is not a block such as `a.go:3.14,5.2 1 0`").at_line(line.number));
            return Ok(());
        };
        check_span(span_of(&block))?;
        if span_of(&block) == 0 {
            let shown = text::excerpt(record);
            let message = format!("the block {shown} gives no line: it ends before it starts");
            let help = "Go writes such blocks for `//line` directives, as in goyacc's output. \
                Only the first is listed";
            let warning = Diagnostic::warning("reversed-block", message).with_help(help);
            problems.push_first(warning.at_line(line.number));
        }
        match count::hits(count) {
            Ok(hits) => block.hits = hits,
            Err(problem) => problems.push(problem.at_line(line.number)),
        }
        self.add(name, block);
        Ok(())
    }

    fn add(&mut self, name: &[u8], block: Block) {
        if self.files.get(self.current).is_none_or(|(current, _)| current.as_bytes() != name) {
            self.current = *self.indexes.entry(name.into()).or_insert(self.files.len());
            if self.current == self.files.len() {
                self.files
                    .push((String::from_utf8_lossy(name).into_owned(), FileCoverage::default()));
            }
        }
        let blocks = &mut self.files[self.current].1.blocks;
        // With `-coverpkg` every test binary repeats every block. Adding up before growing keeps
        // memory in step with the sources, not with the profile.
        if blocks.len() == blocks.capacity() {
            tidy(blocks);
            blocks.reserve(blocks.len());
        }
        blocks.push(block);
    }
}

/// Takes `name:line.column,line.column statements count` apart from the right, since a name may
/// hold any of the separators.
fn parse_block(record: &[u8]) -> Option<(&[u8], Block, &[u8])> {
    let mut rest = record;
    let mut field = |separator: u8| {
        let at = rest.iter().rposition(|&byte| byte == separator)?;
        let field = &rest[at + 1..];
        rest = &rest[..at];
        Some(field)
    };
    let count = field(b' ')?;
    let mut number = |separator| count::number(field(separator)?);
    let (statements, end_column, end_line) = (number(b' ')?, number(b'.')?, number(b',')?);
    let (start_column, start_line) = (number(b'.')?, number(b':')?);
    let (start, end) = ((start_line, start_column), (end_line, end_column));
    let is_valid = !rest.is_empty() && start_line > 0;
    is_valid.then_some((rest, Block { start, end, statements, hits: 0 }, count))
}

fn span_of(block: &Block) -> u64 {
    (u64::from(block.end.0) + 1).saturating_sub(block.start.0.into())
}

/// Each line that a block with statements spans, with the highest count among those blocks.
pub(super) fn lines_of(sorted: &[Block]) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for block in sorted.iter().filter(|block| block.statements > 0) {
        // Earlier blocks start no later, so the lines from this start on have no gaps.
        let known = lines.iter().rev().take_while(|line| line.number >= block.start.0).count();
        let mut numbers = block.start.0..=block.end.0;
        let first = lines.len() - known;
        for (line, _) in lines[first..].iter_mut().zip(&mut numbers) {
            line.hits = line.hits.max(block.hits);
        }
        lines.extend(numbers.map(|number| Line { number, hits: block.hits }));
    }
    lines.shrink_to_fit();
    lines
}
