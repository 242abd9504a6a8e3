//! The `time` attribute: seconds, as the producer's locale prints them.

use std::time::Duration;

use crate::results::Time;

/// `None` for anything that is not a length of time.
pub(super) fn parse(text: &str) -> Option<Time> {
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
