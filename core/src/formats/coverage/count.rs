//! Numbers as coverage tools write them.

use crate::Diagnostic;
use crate::base::text::excerpt;

/// Reads a hit count: digits, or a form such as `1e+06`. A count beyond 64 bits saturates.
///
/// The caller gives an `Err` its place, pushes it and counts no hit. It is a warning for the
/// negative and `NaN` counts that overflowing producers write, and an error for other text.
#[inline]
pub(crate) fn hits(text: &[u8]) -> Result<u64, Diagnostic> {
    digits(text).map_or_else(|| unusual_hits(text), Ok)
}

/// As [`hits`], for a number in JSON.
pub(crate) fn of_json(count: &serde_json::Number) -> Result<u64, Diagnostic> {
    count.as_u64().map_or_else(|| hits(count.to_string().as_bytes()), Ok)
}

#[cold]
fn unusual_hits(text: &[u8]) -> Result<u64, Diagnostic> {
    let written = String::from_utf8_lossy(text);
    let written = written.trim();
    let shown = excerpt(text);
    match written.parse::<f64>() {
        // The cast saturates.
        Ok(count) if count >= 0.0 && written.ends_with(|last: char| last.is_ascii_digit()) => {
            Ok(written.parse().unwrap_or(count as u64))
        }
        Ok(count) if count < 0.0 || count.is_nan() => {
            let message = format!("the hit count {shown} is impossible, and counts as not covered");
            let help = "the coverage tool's counter overflowed, or threads raced on it";
            Err(Diagnostic::warning("negative-count", message).with_help(help))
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

#[inline]
fn digits(text: &[u8]) -> Option<u64> {
    // Nineteen digits always fit.
    if !(1..=19).contains(&text.len()) {
        return None;
    }
    text.iter().try_fold(0, |sum, byte| {
        let digit = byte.wrapping_sub(b'0');
        (digit < 10).then(|| sum * 10 + u64::from(digit))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_saturate_and_impossible_ones_are_named() {
        for (text, expected) in [
            ("0", Ok(0)),
            ("4294967296", Ok(1 << 32)),
            ("18446744073709551614", Ok(u64::MAX - 1)),
            ("99999999999999999999999", Ok(u64::MAX)),
            ("1e+06", Ok(1_000_000)),
            ("1e999", Ok(u64::MAX)),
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
