//! What the writers of LCOV, Cobertura and Clover share.

use std::io::{self, Write};
use std::iter::Sum;

use rustc_hash::FxHashSet;

use super::Coverage;
use super::model::{Branch, FileCoverage, Function, Line};
use crate::Diagnostic;
use crate::base::xml::Escaped;

/// Refuses coverage that lacks line numbers, or has a path or name with a forbidden character.
pub(super) fn can_hold(
    coverage: &Coverage,
    format: &str,
    is_forbidden: impl Fn(char) -> bool + Copy,
) -> Result<(), Diagnostic> {
    for (path, file) in &coverage.files {
        if file.executable.is_some()
            || file.has_unlisted_hits()
            || (file.lines.is_empty() && file.stated.is_some())
        {
            let message = format!(
                "{format} lists every executable line, but the input does not say which lines of `{path}` were missed"
            );
            let help = "convert to `parity-json`, or start from a format that lists missed lines";
            return Err(Diagnostic::error("cannot-convert", message).with_help(help));
        }
        let mut names =
            file.functions.iter().map(|function| &*function.name).chain([path.as_str()]);
        // No format forbids printable ASCII, which is quicker to see.
        let is_plain = |name: &str| name.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        if let Some(name) = names.find(|name| !is_plain(name) && name.contains(is_forbidden)) {
            let message = format!("{format} cannot hold a control character of the name {name:?}");
            return Err(Diagnostic::error("cannot-convert", message));
        }
    }
    Ok(())
}

/// Each function, and whether an earlier one has its name.
pub(super) fn with_namesakes(functions: &[Function]) -> impl Iterator<Item = (&Function, bool)> {
    let mut seen = FxHashSet::with_capacity_and_hasher(functions.len(), Default::default());
    functions.iter().map(move |function| (function, !seen.insert(function.name.as_str())))
}

/// Text on its way out. Appending cannot fail, which keeps the writers' loops short and quick.
pub(super) struct Output<'a> {
    /// Only the first `length` bytes are text. The rest is room, so that a short piece can be
    /// stored as one word: WebAssembly leaves the module for each copy of unknown length.
    buffer: Vec<u8>,
    length: usize,
    sink: &'a mut dyn Write,
}

impl<'a> Output<'a> {
    pub(super) fn new(sink: &'a mut dyn Write) -> Self {
        Self { buffer: Vec::new(), length: 0, sink }
    }

    #[inline(always)]
    pub(super) fn text(&mut self, text: &str) -> &mut Self {
        if text.len() > 8 {
            return self.long_text(text);
        }
        self.word(packed(text), text.len())
    }

    #[inline]
    pub(super) fn number(&mut self, number: impl Into<u64>) -> &mut Self {
        self.number_between("", number, "")
    }

    /// A small number and up to four bytes around it are stored at once.
    #[inline(always)]
    pub(super) fn number_between(
        &mut self,
        before: &str,
        number: impl Into<u64>,
        after: &str,
    ) -> &mut Self {
        let number = number.into();
        if number >= 10_000 || before.len() + after.len() > 4 {
            return self.text(before).text(itoa::Buffer::new().format(number)).text(after);
        }
        // Storing four digits less their leading zeros takes no branch.
        let small = number as u32;
        let digits =
            (small / 1000) | (small / 100 % 10) << 8 | (small / 10 % 10) << 16 | (small % 10) << 24;
        let zeros = (digits | 1 << 24).trailing_zeros() as usize / 8;
        let rest = (packed(after) << 32 | u64::from(digits | 0x3030_3030)) >> (8 * zeros);
        let length = before.len() + 4 - zeros + after.len();
        self.word(rest << (8 * before.len()) | packed(before), length)
    }

    /// Appends the lowest `length` bytes of a word.
    #[inline]
    fn word(&mut self, word: u64, length: usize) -> &mut Self {
        if self.length + 8 > self.buffer.len() {
            self.grow(8);
        }
        if let Some(room) = self.buffer.get_mut(self.length..).and_then(<[u8]>::first_chunk_mut) {
            *room = word.to_le_bytes();
        }
        self.length += length;
        self
    }

    #[inline]
    fn long_text(&mut self, text: &str) -> &mut Self {
        if self.length + text.len() > self.buffer.len() {
            self.grow(text.len());
        }
        self.buffer[self.length..][..text.len()].copy_from_slice(text.as_bytes());
        self.length += text.len();
        self
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        self.buffer.resize(2 * (self.length + more), 0);
    }

    pub(super) fn escaped(&mut self, text: &str) -> &mut Self {
        self.text(&Escaped(text).to_string())
    }

    /// Passes on what has been appended, once that is worth a write.
    pub(super) fn drain(&mut self) -> io::Result<()> {
        if self.length >= 64 << 10 {
            self.sink.write_all(&self.buffer[..self.length])?;
            self.length = 0;
        }
        Ok(())
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.sink.write_all(&self.buffer[..self.length])
    }
}

/// Up to eight bytes as a word, the first of them lowest.
#[inline(always)]
fn packed(text: &str) -> u64 {
    let (mut word, mut rest) = (0, text.as_bytes());
    while let [before @ .., last] = rest {
        (word, rest) = (word << 8 | u64::from(*last), before);
    }
    word
}

/// So many covered of so many, which may be none.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) covered: u64,
    pub(super) total: u64,
}

impl Tally {
    pub(super) fn of(hits: impl Iterator<Item = u64>) -> Self {
        hits.map(|hits| Self { covered: (hits > 0).into(), total: 1 }).sum()
    }

    pub(super) fn of_branches(branches: &[Branch]) -> Self {
        Self::of(branches.iter().map(|branch| branch.taken.unwrap_or(0)))
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, next| Self {
            covered: sum.covered + next.covered,
            total: sum.total + next.total,
        })
    }
}

/// What the XML formats count. They hold a branch only on an executable line.
#[derive(Default)]
pub(super) struct Totals {
    pub(super) lines: Tally,
    pub(super) branches: Tally,
    pub(super) functions: Tally,
}

impl Totals {
    pub(super) fn of<'a>(files: impl Iterator<Item = &'a FileCoverage> + Clone) -> Self {
        let lines = files.clone().flat_map(|file| &file.lines);
        let branches = files.clone().flat_map(lines_with_branches);
        Self {
            lines: Tally::of(lines.map(|line| line.hits)),
            branches: branches.map(|(_, branches)| branches).sum(),
            functions: Tally::of(
                files.flat_map(|file| &file.functions).map(|function| function.hits),
            ),
        }
    }
}

pub(super) fn lines_with_branches(file: &FileCoverage) -> impl Iterator<Item = (Line, Tally)> {
    let mut rest = file.branches.as_slice();
    file.lines.iter().map(move |&line| {
        let start = rest.iter().take_while(|branch| branch.line < line.number).count();
        let end = rest.iter().take_while(|branch| branch.line <= line.number).count();
        let own = Tally::of_branches(&rest[start..end]);
        rest = &rest[end..];
        (line, own)
    })
}
