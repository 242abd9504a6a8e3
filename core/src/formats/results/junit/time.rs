//! The `time` attribute: seconds, as the producer's locale prints them.

use std::time::Duration;

use crate::formats::results::Time;

/// `None` for anything that is not a length of time.
pub(crate) fn parse(text: &str) -> Option<Time> {
    plain(text).map(Time::measured).or_else(|| localized(text))
}

/// The nanoseconds of a short decimal number, which nearly every time is.
fn plain(text: &str) -> Option<u64> {
    let (mut value, mut scale, mut has_point) = (0, 1_000_000_000, false);
    if !(1..10).contains(&text.len()) || text == "." {
        return None;
    }
    for byte in text.bytes() {
        match byte {
            b'.' if !has_point => has_point = true,
            b'0'..=b'9' => {
                value = value * 10 + u64::from(byte - b'0');
                scale /= if has_point { 10 } else { 1 };
            }
            _ => return None,
        }
    }
    Some(value * scale)
}

fn localized(text: &str) -> Option<Time> {
    let text = text.trim();
    let seconds: f64 = match (text.find(','), text.rfind(','), text.rfind('.')) {
        (None, ..) => text.parse(),
        // A comma that stands alone, or after every point, is the decimal mark.
        (first, last, point) if first == last && last > point => {
            text.replace('.', "").replace(',', ".").parse()
        }
        _ => text.replace(',', "").parse(),
    }
    .ok()?;
    let nanoseconds = Duration::try_from_secs_f64(seconds).ok()?.as_nanos();
    nanoseconds.try_into().ok().map(Time::measured)
}

/// Appends the attribute, with every digit that matters and at least three.
pub(super) fn push(markup: &mut String, time: Time) {
    const SECOND: u64 = 1_000_000_000;
    let mut digits = itoa::Buffer::new();
    markup.extend([" time=\"", digits.format(time.nanoseconds / SECOND), "."]);
    // The leading 1 keeps the zeros of the fraction.
    let fraction = &digits.format(SECOND + time.nanoseconds % SECOND)[1..];
    markup.extend([&fraction[..fraction.trim_end_matches('0').len().max(3)], "\""]);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_short_way_gives_the_same_time(text in r"[0-9]{0,6}[.,]?[0-9]{0,8}[.e]?") {
            prop_assert_eq!(parse(&text), localized(&text));
        }
    }
}
