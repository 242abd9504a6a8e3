//! What a requirement's id looks like.

use std::borrow::Cow;

use crate::base::charset;
use crate::base::words::is_among;

/// These look like the start of an id, and name a standard.
const STANDARDS: &str = "AES DO IEC IEEE ISO RFC SHA UTF";

/// An id in the form in which it is compared, since editors write accents in two ways.
pub(crate) fn normal(id: &str) -> Cow<'_, str> {
    if id.is_ascii() { id.trim().into() } else { charset::composed(id.trim()).into() }
}

/// Whether a word is made as ids are, like `REQ-1`, `SW_REQ_2.3a` or `R12`, and unlike `v1.2` or `UTF-8`.
pub(crate) fn is_shaped_like_id(word: &str) -> bool {
    let letters = letters(word);
    let is_joined = word.contains(['-', '_']) && word.contains(|c: char| c.is_ascii_digit());
    let is_capitals_and_number =
        !word.contains(char::is_lowercase) && word.ends_with(|c: char| c.is_ascii_digit());
    !letters.is_empty()
        && has_only_id_characters(word)
        && (is_joined || is_capitals_and_number)
        && !is_among(STANDARDS, &letters.to_uppercase())
}

pub(super) fn has_only_id_characters(word: &str) -> bool {
    word.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

/// The letters with which an id starts, as `REQ` in `REQ-1`.
pub(crate) fn letters(id: &str) -> &str {
    id.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default()
}

/// The ids in a list as people type it. A known id stays whole, whatever it holds.
pub(crate) fn split(list: &str, is_known: impl Fn(&str) -> bool) -> Vec<&str> {
    if is_known(list.trim()) {
        return vec![list.trim()];
    }
    let parts = list.split([',', ';', '|', '\n']).map(str::trim).filter(|part| !part.is_empty());
    let mut ids = Vec::new();
    for part in parts {
        let is_id = |word| is_known(word) || is_shaped_like_id(word);
        match !is_known(part) && part.split_whitespace().all(is_id) {
            true => ids.extend(part.split_whitespace()),
            false => ids.push(part),
        }
    }
    ids
}
