//! What the writers of LCOV, Cobertura and Clover share.

use std::io::{self, Write};
use std::iter::Sum;

use super::Coverage;
use super::model::{Branch, FileCoverage, Line};
use crate::Diagnostic;
use crate::xml::Escaped;

/// Refuses coverage that lacks line numbers, or has a path or name with a forbidden character.
pub(super) fn can_hold(
    coverage: &Coverage,
    format: &str,
    is_forbidden: impl Fn(char) -> bool + Copy,
) -> Result<(), Diagnostic> {
    for (path, file) in &coverage.files {
        if file.executable.is_some() || (file.lines.is_empty() && file.stated.is_some()) {
            let message = format!(
                "{format} lists every executable line, but the input does not say which lines of `{path}` were missed"
            );
            let help = "convert to `parity-json`, or start from a format that lists missed lines";
            return Err(Diagnostic::error("cannot-convert", message).with_help(help));
        }
        let mut names =
            file.functions.iter().map(|function| &*function.name).chain([path.as_str()]);
        if let Some(name) = names.find(|name| name.contains(is_forbidden)) {
            let message = format!("{format} cannot hold a control character of the name {name:?}");
            return Err(Diagnostic::error("cannot-convert", message));
        }
    }
    Ok(())
}

/// Text on its way out. Appending cannot fail, which keeps the writers' loops short and quick.
pub(super) struct Output<'a> {
    pending: Vec<u8>,
    sink: &'a mut dyn Write,
}

impl<'a> Output<'a> {
    pub(super) fn new(sink: &'a mut dyn Write) -> Self {
        Self { pending: Vec::new(), sink }
    }

    #[inline]
    pub(super) fn text(&mut self, text: &str) -> &mut Self {
        self.pending.extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
    pub(super) fn number(&mut self, number: impl Into<u64>) -> &mut Self {
        let number = number.into();
        let small @ ..10_000 = number else { return self.text(itoa::Buffer::new().format(number)) };
        // Appending four bytes and cutting them to length takes neither a branch nor a call.
        let digits = u32::from_le_bytes(
            [small / 1000, small / 100 % 10, small / 10 % 10, small % 10].map(|digit| digit as u8),
        );
        let zeros = (digits | 1 << 24).trailing_zeros() / 8;
        self.pending.extend_from_slice(&((digits | 0x3030_3030) >> (8 * zeros)).to_le_bytes());
        self.pending.truncate(self.pending.len() - zeros as usize);
        self
    }

    pub(super) fn escaped(&mut self, text: &str) -> &mut Self {
        self.text(&Escaped(text).to_string())
    }

    /// Passes on what has been appended, once that is worth a write.
    pub(super) fn drain(&mut self) -> io::Result<()> {
        if self.pending.len() >= 64 << 10 {
            self.sink.write_all(&self.pending)?;
            self.pending.clear();
        }
        Ok(())
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.sink.write_all(&self.pending)
    }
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
