//! The short way through a tracefile. Most of one is records with only digits and a name in their
//! fields, and those are read with no search for the line's end. Any other record stops it.

use compact_str::CompactString;

use super::read::Section;
use crate::base::text::Skimmed;
use crate::formats::coverage::count;
use crate::formats::coverage::model::{Branch, Function, Line};

/// A longer name takes the long way, where the limit on lines is checked.
const NAME_LIMIT: usize = 4096;

/// Reads the whole, plain records that `text` starts with.
// JavaScript engines optimise a function only between its calls, so this stays one of its own.
#[inline(never)]
pub(super) fn skim(text: &[u8], section: &mut Section) -> Skimmed {
    let (mut rest, mut count) = (text, 0);
    loop {
        // Unlike `strip_prefix`, a pattern needs no call where the build is optimised for size.
        let after = match rest {
            [b'D', b'A', ..] => repeat(rest, &mut section.lines, &mut count, line),
            [b'B', b'R', b'D', ..] => repeat(rest, &mut section.branches, &mut count, branch),
            [b'F', b'N', b':', ..] => repeat(rest, &mut section.functions, &mut count, function),
            _ => other(rest, section).inspect(|_| count += 1).unwrap_or(rest),
        };
        if after.len() == rest.len() {
            return Skimmed { bytes: text.len() - rest.len(), lines: count };
        }
        rest = after;
    }
}

#[inline(always)]
fn repeat<'a, T>(
    mut text: &'a [u8],
    records: &mut Vec<T>,
    count: &mut u64,
    read: impl Fn(&'a [u8]) -> Option<(T, &'a [u8])>,
) -> &'a [u8] {
    // A local list can stay in registers.
    let mut list = std::mem::take(records);
    let before = list.len();
    while let Some((record, rest)) = read(text) {
        list.push(record);
        text = rest;
    }
    *count += (list.len() - before) as u64;
    *records = list;
    text
}

#[inline(always)]
fn line(text: &[u8]) -> Option<(Line, &[u8])> {
    let [b'D', b'A', b':', rest @ ..] = text else { return None };
    let (number, rest) = field(rest, b',')?;
    let (hits, rest) = field(rest, b'\n')?;
    (number > 0).then_some((Line { number, hits: hits.into() }, rest))
}

#[inline(always)]
fn branch(text: &[u8]) -> Option<(Branch, &[u8])> {
    let [b'B', b'R', b'D', b'A', b':', rest @ ..] = text else { return None };
    let (line, rest) = field(rest, b',')?;
    let (block, rest) = field(rest, b',')?;
    let (index, rest) = field(rest, b',')?;
    let (taken, rest) = match rest {
        [b'-', b'\n', rest @ ..] => (None, rest),
        _ => field(rest, b'\n').map(|(taken, rest)| (Some(taken.into()), rest))?,
    };
    (line > 0).then_some((Branch { line, block, index, taken }, rest))
}

#[inline(always)]
fn function(text: &[u8]) -> Option<(Function, &[u8])> {
    let [b'F', b'N', b':', rest @ ..] = text else { return None };
    let (line, rest) = field(rest, b',')?;
    let length = memchr::memchr(b'\n', rest).filter(|length| *length < NAME_LIMIT)?;
    let (name, rest) = (&rest[..length], &rest[length + 1..]);
    if matches!(name, [b'0'..=b'9', ..] | [.., b'\r']) {
        return None;
    }
    Some((Function { line, name: CompactString::from_utf8(name).ok()?, hits: 0 }, rest))
}

/// A total, or the calls of the function whose turn it is.
#[inline(always)]
fn other<'a>(text: &'a [u8], section: &mut Section) -> Option<&'a [u8]> {
    match text {
        [b'F', b'N', b'D', b'A', b':', rest @ ..] => {
            let (hits, rest) = field(rest, b',')?;
            let function = section.next_to_be_called()?;
            let [b'\n', rest @ ..] = rest.strip_prefix(function.name.as_bytes())? else {
                return None;
            };
            function.hits = count::sum(function.hits, hits.into());
            section.calls_in_order += 1;
            Some(rest)
        }
        [b'F', b'N', b'F' | b'H', b':', rest @ ..] | [b'B', b'R', b'F' | b'H', b':', rest @ ..] => {
            Some(field(rest, b'\n')?.1)
        }
        [b'L', kind @ (b'F' | b'H'), b':', rest @ ..] => {
            let (total, rest) = field(rest, b'\n')?;
            *(if *kind == b'F' { &mut section.found } else { &mut section.hit }) = Some(total);
            Some(rest)
        }
        _ => None,
    }
}

/// One to seven digits before `end`, and what follows it.
///
/// Neighbouring records mostly have numbers of one length, so the processor guesses these branches.
#[inline(always)]
fn field(text: &[u8], end: u8) -> Option<(u32, &[u8])> {
    let [first, second, third, fourth, ..] = *text else { return None };
    let digit = |byte: u8| u32::from(byte).wrapping_sub(b'0'.into());
    let (one, two, three) = (digit(first), digit(second), digit(third));
    if one > 9 {
        None
    } else if second == end {
        Some((one, &text[2..]))
    } else if two > 9 {
        None
    } else if third == end {
        Some((one * 10 + two, &text[3..]))
    } else if three > 9 {
        None
    } else if fourth == end {
        Some((one * 100 + two * 10 + three, &text[4..]))
    } else {
        long_field(text, end)
    }
}

/// Eight bytes are handled as one word, since large counts vary in length.
#[inline(always)]
fn long_field(text: &[u8], end: u8) -> Option<(u32, &[u8])> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(*text.first_chunk()?) ^ (ONES * u64::from(b'0'));
    // A byte's top bit is set where it is ten or more.
    let others = (digits | digits.wrapping_add(ONES * (0x80 - 10))) & (ONES * 0x80);
    let length = (others.trailing_zeros() / 8) as usize;
    if length == 8 || text[length] != end {
        return None;
    }
    // Leading zeros are shifted in, and neighbours are joined into pairs, fours and the whole.
    let digits = digits << (8 * (8 - length));
    let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000) + (fours >> 32)) as u32, &text[length + 1..]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn a_field_is_what_the_standard_parser_reads(head in "[0-9]{0,9}[,/:é\u{7f}]?", tail in "[0-9,é]{8}") {
        let text = format!("{head}{tail}");
        let split = text.split_once(',').filter(|(digits, _)| digits.len() < 8);
        let expected = split.and_then(|(digits, rest)| Some((digits.parse().ok()?, rest.as_bytes())));
        prop_assert_eq!(super::field(text.as_bytes(), b','), expected);
    }

        }
}
