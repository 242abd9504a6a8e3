//! Small helpers for words: counts and lists inside messages, and word lists.

use std::fmt::Display;

/// How many runs of lines are spelt out.
const RANGE_LIMIT: usize = 12;

/// As `1 file` or `3 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few items, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item = impl Display>) -> String {
    first_of(items, 5)
}

/// Up to `limit` items, and how many more there are.
pub(crate) fn first_of(items: impl IntoIterator<Item = impl Display>, limit: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(limit).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Ascending line numbers as `4-9, 12`.
pub(crate) fn ranges(lines: &[u32]) -> String {
    let mut runs = lines.chunk_by(|a, b| a + 1 == *b);
    let shown = runs.by_ref().take(RANGE_LIMIT).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(u32::to_string).collect(),
    });
    let shown = shown.collect::<Vec<_>>().join(", ");
    match runs.flatten().count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Whether `name` is one of the space-separated `words`.
pub(crate) fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}
