//! A string or a `Uint8Array`, as a stream of bytes.
//!
//! The content stays on JavaScript's side and comes in by chunks, since a module's memory never shrinks.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read};

use js_sys::{JsString, Uint8Array};
use parity_core::Diagnostic;
use wasm_bindgen::prelude::*;

use crate::arguments::{kind, wrong_type};

const CHUNK: usize = 64 << 10;

#[wasm_bindgen]
extern "C" {
    type TextEncoder;

    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;

    #[wasm_bindgen(method)]
    fn encode(this: &TextEncoder, text: &JsValue) -> Uint8Array;
}

pub(crate) fn is_content(value: &JsValue) -> bool {
    value.is_string() || kind(value) == "Uint8Array"
}

pub(crate) fn not_content(name: impl Display, value: &JsValue) -> Diagnostic {
    wrong_type(name, "a string or a Uint8Array", value)
}

/// As [`content`], for a whole argument, where a newcomer may well pass a path.
pub(crate) fn argument(name: &str, value: &JsValue) -> Result<Box<dyn BufRead>, Diagnostic> {
    let short = value.dyn_ref::<JsString>().filter(|text| text.length() < 1024);
    // No format that is read can be written with these characters alone.
    let is_path = |text: &String| {
        text.contains(['.', '/'])
            && text.chars().all(|one| one.is_ascii_alphanumeric() || "._-/\\@".contains(one))
    };
    match short.map(String::from).filter(is_path) {
        Some(path) => Ok(Box::new(BufReader::new(MistakenPath(path)))),
        None => content(name, value),
    }
}

/// It fails when read, so that `validate` lists a problem where the other functions throw.
struct MistakenPath(String);

impl Read for MistakenPath {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        let advice = format!("a string is content, not a path; pass `readArtifact({:?})`", self.0);
        Err(io::Error::other(advice))
    }
}

pub(crate) fn content(name: impl Display, value: &JsValue) -> Result<Box<dyn BufRead>, Diagnostic> {
    let Some(text) = value.dyn_ref::<JsString>() else {
        return match is_content(value) {
            true => Ok(Box::new(stream(value.clone().unchecked_into()))),
            false => Err(not_content(name, value)),
        };
    };
    let bytes = TextEncoder::new().encode(text);
    // A string is decoded already, so a declaration of another encoding no longer holds. A byte
    // order mark overrules it. Other text gets none, which keeps its digest.
    let is_misdeclared = bytes.length() != text.length() && {
        let start = String::from(text.slice(0, 200)).to_ascii_lowercase();
        let declaration = start.strip_prefix("<?xml").and_then(|rest| rest.split("?>").next());
        declaration.is_some_and(|found| found.contains("encoding") && !found.contains("utf-8"))
    };
    let mark = if is_misdeclared { "\u{feff}" } else { "" };
    Ok(Box::new(mark.as_bytes().chain(stream(bytes))))
}

fn stream(array: Uint8Array) -> impl BufRead {
    let length = array.length();
    BufReader::with_capacity(CHUNK.min(length as usize), Bytes { array, position: 0, length })
}

/// The allocator grows the module's memory 64 KiB at a time, and each step costs the engine far more
/// than the page does. After a large block is asked for and freed, it has that much to hand out.
fn make_room(input_length: u32) {
    std::hint::black_box(Vec::<u8>::with_capacity(input_length.clamp(1 << 20, 16 << 20) as usize));
}

struct Bytes {
    array: Uint8Array,
    position: u32,
    length: u32,
}

impl Read for Bytes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.len().min((self.length - self.position) as usize);
        if count > 0 {
            make_room(self.length);
            let end = self.position + count as u32;
            self.array.subarray(self.position, end).copy_to(&mut buffer[..count]);
            self.position = end;
        }
        Ok(count)
    }
}
