//! The short way through a document. Most of a report is empty tags such as `<line nr="1"/>`, with
//! nothing to decode in them. Those are read where they lie, and the parser gets all else.

/// No report's lines have more. A tag with more takes the long way.
const ATTRIBUTE_LIMIT: usize = 12;

/// Where the parts of a tag are, counted from its `<`.
#[derive(Default)]
pub(super) struct Layout {
    pub(super) name_end: usize,
    /// For each attribute: the start of its name, its `=`, and its closing quote.
    attributes: [[usize; 3]; ATTRIBUTE_LIMIT],
    count: usize,
}

impl Layout {
    #[inline(always)]
    pub(super) fn attributes(&self) -> &[[usize; 3]] {
        &self.attributes[..self.count]
    }

    /// Finds the start and the end of a plain, empty tag, if only white space comes before it.
    // Indexes and patterns need no call where the build is optimised for size, unlike iterators and ranges.
    pub(super) fn find(&mut self, text: &[u8]) -> Option<(usize, usize)> {
        let mut tag = text;
        while let [b' ' | b'\n' | b'\t' | b'\r', rest @ ..] = tag {
            tag = rest;
        }
        let [b'<', ..] = tag else { return None };
        let start = text.len() - tag.len();
        let mut at = name_end(tag, 1)?;
        (self.name_end, self.count) = (at, 0);
        loop {
            match (byte(tag, at), byte(tag, at + 1)) {
                (b'/', b'>') => return Some((start, start + at + 2)),
                (b' ', b'/') if byte(tag, at + 2) == b'>' => return Some((start, start + at + 3)),
                (b' ', _) if self.count < ATTRIBUTE_LIMIT => {}
                _ => return None,
            }
            let equals = name_end(tag, at + 1)?;
            let quote = run_end(tag, equals + 2, IN_VALUE);
            if byte(tag, equals) != b'='
                || byte(tag, equals + 1) != b'"'
                || byte(tag, quote) != b'"'
            {
                return None;
            }
            self.attributes[self.count] = [at + 1, equals, quote];
            (at, self.count) = (quote + 1, self.count + 1);
        }
    }
}

const IN_NAME: u8 = 1;
const IN_VALUE: u8 = 2;

/// Where each byte may stand. A name with a prefix, and a value with a reference, are not plain.
static ALLOWED: [u8; 256] = {
    let (mut table, mut index) = ([0; 256], b' ' as usize);
    while index < 256 {
        table[index] = match index as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_' => IN_NAME | IN_VALUE,
            b'"' | b'&' | b'<' => 0,
            _ => IN_VALUE,
        };
        index += 1;
    }
    table
};

/// 0 past the end.
#[inline(always)]
fn byte(tag: &[u8], at: usize) -> u8 {
    if at < tag.len() { tag[at] } else { 0 }
}

#[inline(always)]
fn name_end(tag: &[u8], start: usize) -> Option<usize> {
    let end = run_end(tag, start, IN_NAME);
    if end > start { Some(end) } else { None }
}

#[inline(always)]
fn run_end(tag: &[u8], mut at: usize, place: u8) -> usize {
    while at < tag.len() && ALLOWED[usize::from(tag[at])] & place != 0 {
        at += 1;
    }
    at
}
