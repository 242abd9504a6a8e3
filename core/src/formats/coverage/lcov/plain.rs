//! The short way through a tracefile. Most of one is `DA` and `BRDA` records with only digits in
//! their fields, and those are read with no search for the line's end. Any other record stops it.

use crate::base::text::Skimmed;
use crate::formats::coverage::model::{Branch, Line};

/// Reads the whole, plain records that `text` starts with.
#[inline]
pub(super) fn skim(text: &[u8], lines: &mut Vec<Line>, branches: &mut Vec<Branch>) -> Skimmed {
    let (mut rest, before) = (text, lines.len() + branches.len());
    while let Some((record, after)) = branch(rest) {
        branches.push(record);
        rest = after;
    }
    while let Some((record, after)) = line(rest) {
        lines.push(record);
        rest = after;
    }
    Skimmed {
        bytes: text.len() - rest.len(),
        lines: (lines.len() + branches.len() - before) as u64,
    }
}

#[inline(always)]
fn line(text: &[u8]) -> Option<(Line, &[u8])> {
    // Unlike `strip_prefix`, a pattern needs no call where the build is optimised for size.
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
    Some((Branch { line, block, index, taken }, rest))
}

/// One to seven digits before `end`, and what follows it.
///
/// Eight bytes are handled as one word, since a loop would guess the length of every other count wrong.
#[inline(always)]
fn field(text: &[u8], end: u8) -> Option<(u32, &[u8])> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(*text.first_chunk()?) ^ (ONES * u64::from(b'0'));
    // A byte's top bit is set where it is ten or more.
    let others = (digits | digits.wrapping_add(ONES * (0x80 - 10))) & (ONES * 0x80);
    let length = (others.trailing_zeros() / 8) as usize;
    if !(1..8).contains(&length) || text[length] != end {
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
