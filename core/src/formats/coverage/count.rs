//! Numbers as coverage tools write them.

use std::ops::RangeInclusive;

use crate::Diagnostic;
use crate::base::text::excerpt;

/// Where counts saturate. Other tools read them as signed, and so does [`hits`] near 2^64.
pub(super) const MOST_HITS: u64 = i64::MAX as u64;

/// What small negative counts look like when a tool prints them as unsigned, exactly or rounded.
const WRAPPED: RangeInclusive<f64> = (u64::MAX - u32::MAX as u64) as f64..=u64::MAX as f64;

/// Reads a hit count: digits, or a form such as `1e+06`.
///
/// The caller gives an `Err` its place, pushes it and counts no hit. It is a warning for the
/// negative and `NaN` counts that overflowing producers write, and an error for other text.
#[inline]
pub(crate) fn hits(text: &[u8]) -> Result<u64, Diagnostic> {
    match digits(text) {
        Some(hits) => Ok(hits),
        None => unusual_hits(text),
    }
}

/// As [`hits`], for a number in JSON.
pub(crate) fn of_json(count: &serde_json::Number) -> Result<u64, Diagnostic> {
    let plain = count.as_u64().filter(|count| *count <= MOST_HITS);
    plain.map_or_else(|| hits(count.to_string().as_bytes()), Ok)
}

#[inline(always)]
pub(super) fn sum(one: u64, other: u64) -> u64 {
    one.saturating_add(other).min(MOST_HITS)
}

#[cold]
fn unusual_hits(text: &[u8]) -> Result<u64, Diagnostic> {
    let written = String::from_utf8_lossy(text);
    let written = written.trim();
    let shown = excerpt(text);
    match written.parse::<f64>() {
        Ok(count) if count < 0.0 || count.is_nan() || WRAPPED.contains(&count) => {
            let message = format!("the hit count {shown} is impossible, and counts as not covered");
            let help = "the coverage tool's counter overflowed, or threads raced on it";
            Err(Diagnostic::warning("negative-count", message).with_help(help))
        }
        // The cast saturates.
        Ok(count) if written.ends_with(|last: char| last.is_ascii_digit()) => {
            Ok(written.parse().unwrap_or(count as u64).min(MOST_HITS))
        }
        _ => Err(Diagnostic::error("invalid-count", format!("{shown} is not a hit count"))),
    }
}

/// Reads a line number, a column or a total: plain digits within 32 bits.
#[inline]
pub(crate) fn number(text: &[u8]) -> Option<u32> {
    digits(text)?.try_into().ok()
}

/// The warning for line 0, where some compilers put the code that they generate.
pub(crate) fn line_zero() -> Diagnostic {
    Diagnostic::warning("line-zero", "a count for line 0 is left out, since lines start at 1")
}

#[inline(always)]
fn digits(text: &[u8]) -> Option<u64> {
    // Eighteen digits never exceed `MOST_HITS`.
    if text.is_empty() || text.len() > 18 {
        return None;
    }
    let (mut sum, mut rest) = (0, text);
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        (sum, rest) = (sum * 10 + u64::from(digit - b'0'), after);
    }
    if rest.is_empty() { Some(sum) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_saturate_and_impossible_ones_are_named() {
        for (text, expected) in [
            ("0", Ok(0)),
            ("4294967296", Ok(1 << 32)),
            ("9223372036854775806", Ok(MOST_HITS - 1)),
            ("18446744073709551615", Err("negative-count")),
            ("18446744073709551614", Err("negative-count")),
            ("1.8446744073709552e+19", Err("negative-count")),
            ("99999999999999999999999", Ok(MOST_HITS)),
            ("1e+06", Ok(1_000_000)),
            ("1e999", Ok(MOST_HITS)),
            (" 2.0", Ok(2)),
            ("-1", Err("negative-count")),
            ("NaN", Err("negative-count")),
            ("", Err("invalid-count")),
            ("inf", Err("invalid-count")),
            ("1x", Err("invalid-count")),
        ] {
            assert_eq!(hits(text.as_bytes()).map_err(|problem| problem.code), expected, "{text}");
        }
    }
}
