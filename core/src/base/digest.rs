//! SHA-256 digests, and the slug that is cut from one.

use std::io::BufRead;
use std::{fmt, io};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// A SHA-256 digest, written as 64 lower-case hex digits.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("pattern" = "^[0-9a-f]{64}$"))]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    pub fn of_stream(mut input: impl BufRead) -> io::Result<Self> {
        let mut hasher = Hasher::default();
        loop {
            let chunk = input.fill_buf()?;
            if chunk.is_empty() {
                return Ok(hasher.finish());
            }
            hasher.update(chunk);
            let length = chunk.len();
            input.consume(length);
        }
    }
}

/// A digest in the making, of bytes that arrive in pieces.
#[derive(Default)]
pub(crate) struct Hasher(Sha256);

impl Hasher {
    pub(crate) fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub(crate) fn finish(self) -> Digest {
        Digest(self.0.finalize().into())
    }
}

/// A short, stable file name for any text: the first 16 hex digits of its SHA-256.
pub fn slug(text: &str) -> String {
    hex::encode(&Digest::of(text.as_bytes()).0[..8])
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut bytes = [0; 32];
        match hex::decode_to_slice(&text, &mut bytes) {
            Ok(()) if !text.bytes().any(|byte| byte.is_ascii_uppercase()) => Ok(Self(bytes)),
            _ => Err("a SHA-256 digest must be 64 lower-case hex digits"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slug_is_the_start_of_the_sha256() {
        assert_eq!(slug("abc"), "ba7816bf8f01cfea");
    }

    #[test]
    fn a_stream_and_a_slice_agree() {
        let bytes = vec![7; 1000];
        let stream = io::BufReader::with_capacity(13, &bytes[..]);
        assert_eq!(Digest::of_stream(stream).unwrap(), Digest::of(&bytes));
    }
}
