//! Bytes to text: the one decoder that every reader sits behind.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Encoding, UTF_8};

use crate::base::charset::{self, Text};
use crate::{Code, Diagnostic};

/// The most text that a streaming reader takes from one file.
pub(crate) const SIZE_LIMIT: u64 = 4 << 30;
/// The longest line of a format that is read line by line.
const LINE_LIMIT: usize = 1 << 20;

/// Streams `input` as UTF-8. A byte order mark wins, then `declared`, else UTF-8.
/// Bytes that cannot be decoded become U+FFFD.
pub(crate) fn decode<'a>(input: impl Read + 'a, declared: Option<&'static Encoding>) -> Text<'a> {
    decode_buffered(Box::new(BufReader::new(input)), declared)
}

/// As [`decode`], with no copy of what is UTF-8 already.
pub(crate) fn decode_buffered<'a>(
    input: Box<dyn BufRead + 'a>,
    declared: Option<&'static Encoding>,
) -> Text<'a> {
    charset::decode(input, declared.map_or(UTF_8, Encoding::output_encoding))
}

/// Reads a whole text of at most `limit` bytes.
pub(crate) fn read_to_string(input: impl Read, limit: u64) -> Result<String, Diagnostic> {
    let mut text = String::new();
    let mut input = input.take(limit + 1);
    decode(&mut input, None).read_to_string(&mut text).map_err(|cause| unreadable(&cause))?;
    if input.limit() == 0 {
        return Err(too_large("the file", limit));
    }
    Ok(text)
}

/// A line of text, without its line ending.
#[derive(Clone, Copy)]
pub(crate) struct TextLine<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) number: u64,
    /// False for a last line that has no line ending, and so may be cut off.
    pub(crate) is_ended: bool,
}

/// The whole lines that a visitor took from the start of some text.
#[derive(Default)]
pub(crate) struct Skimmed {
    pub(crate) bytes: usize,
    pub(crate) lines: u64,
}

/// A reader of a format of lines.
pub(crate) trait LineVisitor {
    /// May take whole lines from the start of `text` by a quicker way. Those are not visited.
    fn skim(&mut self, _text: &[u8]) -> Skimmed {
        Skimmed::default()
    }

    fn visit(&mut self, line: TextLine<'_>) -> Result<(), Diagnostic>;
}

impl<F: FnMut(TextLine<'_>) -> Result<(), Diagnostic>> LineVisitor for F {
    fn visit(&mut self, line: TextLine<'_>) -> Result<(), Diagnostic> {
        self(line)
    }
}

pub(crate) fn for_each_line(
    input: &mut dyn BufRead,
    mut visit: impl FnMut(TextLine<'_>) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    visit_lines(input, &mut visit).map(drop)
}

/// Visits each line in the input's own buffer, and counts them. An error is placed at its line.
pub(crate) fn visit_lines<V: LineVisitor>(
    input: &mut dyn BufRead,
    visitor: &mut V,
) -> Result<u64, Diagnostic> {
    let too_long = |number| too_large("the line", LINE_LIMIT as u64).at_line(number);
    let visit = |visitor: &mut V, bytes: &[u8], number, is_ended| {
        if bytes.len() > LINE_LIMIT {
            return Err(too_long(number));
        }
        let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        visitor.visit(TextLine { bytes, number, is_ended }).map_err(|error| error.at_line(number))
    };
    let (mut unfinished, mut number, mut size) = (Vec::new(), 1, 0);
    loop {
        let chunk = input.fill_buf().map_err(|cause| unreadable(&cause))?;
        if chunk.is_empty() {
            return if unfinished.is_empty() {
                Ok(number - 1)
            } else {
                visit(visitor, &unfinished, number, false).map(|()| number)
            };
        }
        let mut start = 0;
        while let Some(length) = memchr::memchr(b'\n', &chunk[start..]) {
            let mut line = &chunk[start..start + length];
            if !unfinished.is_empty() {
                unfinished.extend_from_slice(line);
                line = &unfinished;
            }
            visit(visitor, line, number, true)?;
            unfinished.clear();
            let skimmed = visitor.skim(&chunk[start + length + 1..]);
            (start, number) = (start + length + 1 + skimmed.bytes, number + 1 + skimmed.lines);
        }
        if unfinished.len() + chunk.len() - start > LINE_LIMIT {
            return Err(too_long(number));
        }
        unfinished.extend_from_slice(&chunk[start..]);
        let length = chunk.len();
        input.consume(length);
        size += length as u64;
        if size > SIZE_LIMIT {
            return Err(too_large("the file", SIZE_LIMIT));
        }
    }
}

/// Splits a field of a few bytes, for which a plain loop beats a vector search.
#[inline]
pub(crate) fn split_at(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = bytes.iter().position(|&byte| byte == separator)?;
    Some((&bytes[..at], &bytes[at + 1..]))
}

/// The start of some input, in backticks, short enough for a message.
pub(crate) fn excerpt(text: &[u8]) -> String {
    const LENGTH: usize = 60;
    let more = if text.len() > LENGTH { "…" } else { "" };
    format!("`{}{more}`", String::from_utf8_lossy(text.get(..LENGTH).unwrap_or(text)))
}

/// Refuses a file that is past the limit. A caller who knows the size need not wait for the reader.
pub fn check_size(bytes: u64) -> Result<(), Diagnostic> {
    if bytes <= SIZE_LIMIT { Ok(()) } else { Err(too_large("the file", SIZE_LIMIT)) }
}

pub(crate) fn too_large(what: &str, limit: u64) -> Diagnostic {
    let message = format!("{what} is larger than the limit of {} MiB", limit >> 20);
    Code::TooLarge.error(message)
}

/// The error for input that ends early. `place` says where, as `inside a tag`.
pub(crate) fn cut_off(place: &str) -> Diagnostic {
    Code::Truncated
        .error(format!("the file is cut off {place}"))
        .with_help("make it again; the tool that wrote it may have been stopped, or the disk full")
}

pub(crate) fn unreadable(cause: &io::Error) -> Diagnostic {
    Code::Unreadable.error(format!("cannot be read: {cause}"))
}

/// Splits code that starts with a quote into what the quotes hold and what follows them.
/// A backslash escapes the next character.
pub(crate) fn split_quoted(code: &str) -> Option<(&str, &str)> {
    let mut characters = code.char_indices();
    let (_, quote) = characters.next()?;
    while let Some((index, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if character == quote {
            return Some((&code[quote.len_utf8()..index], &code[index + quote.len_utf8()..]));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_wherever_the_buffer_ends() {
        for capacity in 1..12 {
            let mut input = BufReader::with_capacity(capacity, &b"one\r\n\ntwo\nend"[..]);
            let mut seen = String::new();
            for_each_line(&mut input, |line| {
                seen += &format!("{}{}{} ", line.number, excerpt(line.bytes), line.is_ended);
                Ok(())
            })
            .unwrap();
            assert_eq!(seen, "1`one`true 2``true 3`two`true 4`end`false ");
        }
    }

    #[test]
    fn an_endless_line_is_refused() {
        let error = for_each_line(&mut BufReader::new(io::repeat(b'x')), |_| Ok(())).unwrap_err();
        assert_eq!(error.to_string(), "line 1: the line is larger than the limit of 1 MiB");
    }
}
