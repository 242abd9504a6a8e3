//! The parser's input, which knows its line and stops at the size limits.

use std::cell::Cell;
use std::io::{self, BufRead, Read};

use super::plain::Layout;
use crate::Diagnostic;
use crate::base::text;

/// The largest tag, comment or run of text. The parser holds one such token at a time.
const TOKEN_LIMIT: u64 = 64 << 20;
const BUFFER_SIZE: usize = 32 << 10;

pub(super) struct Source<'a> {
    input: &'a mut dyn BufRead,
    buffer: Vec<u8>,
    position: usize,
    /// The line at a position in the buffer. Lines are counted in bulk, and only on demand.
    counted: Cell<(u64, usize)>,
    size: u64,
    size_at_token: u64,
    is_at_end: bool,
}

impl<'a> Source<'a> {
    pub(super) fn new(input: &'a mut dyn BufRead) -> Self {
        let (buffer, counted) = (Vec::new(), Cell::new((1, 0)));
        Self { input, buffer, position: 0, counted, size: 0, size_at_token: 0, is_at_end: false }
    }

    pub(super) fn line(&self) -> u64 {
        let (line, from) = self.counted.get();
        let breaks = memchr::memchr_iter(b'\n', &self.buffer[from..self.position]).count();
        self.counted.set((line + breaks as u64, self.position));
        line + breaks as u64
    }

    /// Takes a plain, empty tag if one comes next and is whole in the buffer. Gives its start.
    #[inline(always)]
    pub(super) fn take_plain_tag(&mut self, layout: &mut Layout) -> Option<usize> {
        let (start, end) = layout.find(&self.buffer[self.position..])?;
        let before = self.position;
        self.position += end;
        Some(before + start)
    }

    /// What has been taken since `start`.
    #[inline(always)]
    pub(super) fn since(&self, start: usize) -> &[u8] {
        &self.buffer[start..self.position]
    }

    pub(super) fn start_token(&mut self) {
        self.size_at_token = self.size;
    }

    /// Whether the parser has asked for more than there is.
    pub(super) fn is_at_end(&self) -> bool {
        self.is_at_end
    }

    pub(super) fn passed_limit(&self) -> Option<Diagnostic> {
        if self.size - self.size_at_token > TOKEN_LIMIT {
            return Some(text::too_large("one tag or text", TOKEN_LIMIT));
        }
        (self.size > text::SIZE_LIMIT).then(|| text::too_large("the file", text::SIZE_LIMIT))
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        if self.passed_limit().is_some() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.counted.set((self.line(), 0));
        self.position = 0;
        self.buffer.clear();
        let chunk = self.input.fill_buf()?;
        self.buffer.extend_from_slice(chunk.get(..BUFFER_SIZE).unwrap_or(chunk));
        self.input.consume(self.buffer.len());
        self.size += self.buffer.len() as u64;
        self.is_at_end = self.buffer.is_empty();
        Ok(())
    }
}

impl BufRead for Source<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.position == self.buffer.len() {
            self.refill()?;
        }
        Ok(&self.buffer[self.position..])
    }

    #[inline]
    fn consume(&mut self, amount: usize) {
        self.position += amount;
    }
}

impl Read for Source<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(output)?;
        self.consume(length);
        Ok(length)
    }
}
