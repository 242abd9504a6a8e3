//! JSON plumbing for every JSON format: bounded streaming, errors with a place, and writing.

mod outline;
mod stream;
mod tree;
mod unique;

use std::borrow::Cow;
use std::fmt;
use std::io::{self, BufReader, Read, Write};
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::error::Category;
use serde_path_to_error::{Segment, Track};

pub(crate) use outline::Outline;
pub(crate) use stream::{Each, Within};
pub(crate) use tree::{Json, Node};
pub(crate) use unique::Unique;

use crate::Diagnostic;
use crate::base::text;

/// How deep arrays and objects may nest. Real reports stay under ten.
const DEPTH_LIMIT: u32 = 100;

/// The longest string, in bytes. One is held in memory whole.
const STRING_LIMIT: usize = 16 << 20;

/// Reads one whole value from decoded text.
pub(crate) fn read<T: DeserializeOwned>(input: impl Read) -> Result<T, Diagnostic> {
    read_with(input, PhantomData)
}

/// Streams one value from decoded text through `seed`.
pub(crate) fn read_with<T>(
    mut input: impl Read,
    seed: impl for<'de> DeserializeSeed<'de, Value = T>,
) -> Result<T, Diagnostic> {
    // One reader type keeps to one copy of the parser, which counts in WebAssembly.
    let input: &mut dyn Read = &mut input;
    let bounded = Bounded { input, size: 0, depth: 0, string: None, escaped: false };
    let mut parser = serde_json::Deserializer::from_reader(BufReader::new(bounded));
    let mut track = Track::new();
    let value = seed.deserialize(serde_path_to_error::Deserializer::new(&mut parser, &mut track));
    value.and_then(|value| parser.end().map(|()| value)).map_err(|cause| explain(cause, track))
}

fn explain(cause: serde_json::Error, track: Track) -> Diagnostic {
    let line = cause.line() as u64;
    match cause.classify() {
        Category::Eof => text::cut_off("before its JSON ends").at_line(line),
        Category::Syntax => {
            Diagnostic::error("malformed-json", format!("this is not JSON: {cause}")).at_line(line)
        }
        Category::Data => {
            let pointer: String = (track.path().iter())
                .map_while(|segment| match segment {
                    Segment::Seq { index } => Some(format!("/{index}")),
                    Segment::Map { key } => Some(format!("/{}", escape(key))),
                    _ => None,
                })
                .collect();
            let error = invalid_value(&cause);
            if pointer.is_empty() { error.at_line(line) } else { error.at_pointer(pointer) }
        }
        Category::Io => {
            io::Error::from(cause).downcast().unwrap_or_else(|cause| text::unreadable(&cause))
        }
    }
}

/// What serde says of a value, without its place and without the names of Rust's types.
pub(crate) fn invalid_value(cause: &serde_json::Error) -> Diagnostic {
    let message = cause.to_string();
    let place = format!(" at line {} column {}", cause.line(), cause.column());
    let message = message.strip_suffix(&place).unwrap_or(&message);
    let message = match message.rsplit_once("expected ") {
        Some((found, "u32" | "u64")) => format!("{found}expected a whole number, 0 or more"),
        Some((found, "a sequence")) => format!("{found}expected an array"),
        _ => message.replacen("unknown variant", "unknown value", 1),
    };
    Diagnostic::error("invalid-value", message)
}

/// A member's name as a segment of a JSON pointer.
pub(crate) fn escape(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

/// Enforces the limits, which `serde_json` does not do in members that it skips.
struct Bounded<R> {
    input: R,
    size: u64,
    depth: u32,
    /// The length so far of the string that is open.
    string: Option<usize>,
    escaped: bool,
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        for byte in buffer.iter().take(length) {
            match (&mut self.string, byte) {
                (Some(_), b'"') if !self.escaped => self.string = None,
                (Some(length), _) => {
                    *length += 1;
                    self.escaped = !self.escaped && *byte == b'\\';
                }
                (None, b'"') => self.string = Some(0),
                (None, b']' | b'}') => self.depth = self.depth.saturating_sub(1),
                (None, b'[' | b'{') if self.depth < DEPTH_LIMIT => self.depth += 1,
                (None, b'[' | b'{') => {
                    let message = format!("the JSON nests deeper than the limit of {DEPTH_LIMIT}");
                    return Err(io::Error::other(Diagnostic::error("too-deep", message)));
                }
                (None, _) => {}
            }
        }
        if self.string.is_some_and(|length| length > STRING_LIMIT) {
            return Err(io::Error::other(text::too_large("one string", STRING_LIMIT as u64)));
        }
        self.size += length as u64;
        super::text::check_size(self.size).map_err(io::Error::other)?;
        Ok(length)
    }
}

/// Writes a value on one line.
pub(crate) fn write(value: &impl Serialize, output: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer(&mut *output, value)?;
    output.write_all(b"\n")
}

/// The bytes that [`write`] gives.
pub(crate) fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Memory takes every write, and our types have only strings as keys.
    let written = write(value, &mut bytes);
    debug_assert!(written.is_ok());
    bytes
}

/// A struct that must be written as an object. A derived reader takes an array too.
#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub(crate) struct Object<T>(pub(crate) T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map))
            }
        }

        deserializer.deserialize_map(Visitor(PhantomData)).map(Self)
    }
}

/// The `version` of a format that has had only one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct VersionOne;

impl Serialize for VersionOne {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(1)
    }
}

impl<'de> Deserialize<'de> for VersionOne {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u64::deserialize(deserializer)? {
            1 => Ok(Self),
            other => Err(de::Error::custom(format_args!(
                "this release of Parity reads version 1, not version {other}"
            ))),
        }
    }
}

impl JsonSchema for VersionOne {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "VersionOne".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "integer", "const": 1})
    }
}

#[cfg(test)]
mod tests {
    use serde::de::IgnoredAny;

    use super::*;

    #[test]
    fn limits_hold_even_in_skipped_members() {
        let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        let long = format!("\"{}\"", "a".repeat(STRING_LIMIT + 10_000));
        for (text, code) in [
            (nested(100), None),
            (nested(101), Some("too-deep")),
            (format!(r#"["\\", "\"{}"]"#, "[".repeat(200)), None),
            (long, Some("too-large")),
            ("{} {}".into(), Some("malformed-json")),
            ("[1,".into(), Some("truncated")),
        ] {
            assert_eq!(read::<IgnoredAny>(text.as_bytes()).err().map(|error| error.code), code);
        }
    }
}
