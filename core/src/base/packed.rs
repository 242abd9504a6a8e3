//! Lists of line numbers at about a byte for each line. A large suite has millions of such lists.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Lists by a number. Each is that number, its length in bytes, and the step to each of its lines.
#[derive(Clone, Debug, Default)]
pub(crate) struct PackedLines(Vec<u8>);

/// One list, still packed.
#[derive(Clone)]
pub(crate) struct Lines<'a> {
    rest: &'a [u8],
    last: u32,
}

impl PackedLines {
    pub(crate) fn push(&mut self, key: usize, lines: &[u32]) {
        let steps = || {
            lines
                .iter()
                .scan(0_u32, |last, line| Some(line.wrapping_sub(std::mem::replace(last, *line))))
        };
        let length: u32 = steps().map(|step| step.max(1).ilog2() / 7 + 1).sum();
        // Doubling would leave much of all memory unused.
        if self.0.capacity() - self.0.len() < length as usize + 10 {
            self.0.reserve_exact(length as usize + 10 + self.0.len() / 4);
        }
        for mut number in [key as u32, length].into_iter().chain(steps()) {
            while number >= 0x80 {
                self.0.push(number as u8 | 0x80);
                number >>= 7;
            }
            self.0.push(number as u8);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In the order in which they were pushed.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, Lines<'_>)> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || {
            let (key, length) = (take(&mut rest)?, take(&mut rest)?);
            Some((key as usize, Lines { rest: rest.split_off(..length as usize)?, last: 0 }))
        })
    }
}

impl<L: AsRef<[u32]>> FromIterator<(usize, L)> for PackedLines {
    fn from_iter<I: IntoIterator<Item = (usize, L)>>(lists: I) -> Self {
        let mut packed = Self::default();
        lists.into_iter().for_each(|(key, lines)| packed.push(key, lines.as_ref()));
        Self(packed.0.as_slice().into())
    }
}

impl Iterator for Lines<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.last = self.last.wrapping_add(take(&mut self.rest)?);
        Some(self.last)
    }
}

fn take(bytes: &mut &[u8]) -> Option<u32> {
    let mut number = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *bytes.split_off_first()?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

impl Serialize for PackedLines {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_str(&BASE64.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for PackedLines {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        BASE64.decode(String::deserialize(input)?).map(Self).map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_lists_come_back(lists in any::<Vec<(u32, Vec<u32>)>>()) {
            let packed: PackedLines = lists.iter().map(|(key, lines)| (*key as usize, lines)).collect();
            let back: Vec<_> = packed.iter().map(|(key, lines)| (key as u32, lines.collect::<Vec<_>>())).collect();
            prop_assert_eq!(back, lists);
        }
    }
}
