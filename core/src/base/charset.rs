//! Whatever needs large character tables: legacy encodings and Unicode normalisation.
//!
//! The tables would be a third of the WebAssembly module, and every JavaScript engine has them.
//! So there, and only there, the host provides its own through [`lend`].

use std::io::{self, Cursor, Read};
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use unicode_normalization::UnicodeNormalization;

/// The tables of a WebAssembly host.
pub struct Host {
    /// Normalises a text to the form `NFC` or `NFD`.
    pub normalize: fn(text: &str, form: &str) -> String,
    /// Starts to decode an encoding, named as in the WHATWG Encoding Standard.
    pub decoder: fn(encoding: &str) -> io::Result<HostDecoder>,
}

/// Decodes the next bytes of a stream, and is told whether they are the last.
pub type HostDecoder = Box<dyn FnMut(&[u8], bool) -> String>;

const IS_HOSTED: bool = cfg!(target_family = "wasm");
const CHUNK: usize = 64 << 10;

static HOST: OnceLock<Host> = OnceLock::new();

/// Call this first on WebAssembly. Without it only UTF-8 is read, and no text is normalised.
pub fn lend(host: Host) {
    HOST.get_or_init(|| host);
}

/// The text with each accent joined to its letter.
pub(crate) fn composed(text: &str) -> String {
    if IS_HOSTED { normalized_by_host(text, "NFC") } else { text.nfc().collect() }
}

/// The text with each accent as a character of its own.
pub(crate) fn decomposed(text: &str) -> String {
    if IS_HOSTED { normalized_by_host(text, "NFD") } else { text.nfd().collect() }
}

fn normalized_by_host(text: &str, form: &str) -> String {
    let host = HOST.get().filter(|_| !text.is_ascii());
    host.map_or_else(|| text.into(), |host| (host.normalize)(text, form))
}

/// Streams `input` as UTF-8. A byte order mark overrules `encoding`, and is dropped.
pub(crate) fn decode<'a>(input: impl Read + 'a, encoding: &'static Encoding) -> Box<dyn Read + 'a> {
    match IS_HOSTED {
        true => Box::new(Hosted::new(Box::new(input), encoding)),
        false => built_in(input, encoding),
    }
}

fn built_in<'a>(input: impl Read + 'a, encoding: &'static Encoding) -> Box<dyn Read + 'a> {
    let mut builder = DecodeReaderBytesBuilder::new();
    Box::new(builder.encoding(Some(encoding)).bom_override(true).strip_bom(true).build(input))
}

/// A stream that leaves every encoding but UTF-8 to the host.
struct Hosted<'a> {
    input: Box<dyn Read + 'a>,
    /// Until the first bytes have shown whether it holds.
    declared: Option<&'static Encoding>,
    decoder: Option<HostDecoder>,
    /// The start of a character that the next chunk ends.
    held: Vec<u8>,
    text: Cursor<String>,
    is_ended: bool,
}

impl<'a> Hosted<'a> {
    fn new(input: Box<dyn Read + 'a>, declared: &'static Encoding) -> Self {
        let (held, text) = Default::default();
        Self { input, declared: Some(declared), decoder: None, held, text, is_ended: false }
    }

    fn next_chunk(&mut self) -> io::Result<String> {
        let mut bytes = std::mem::take(&mut self.held);
        bytes.reserve(CHUNK);
        self.is_ended = (&mut self.input).take(CHUNK as u64).read_to_end(&mut bytes)? < CHUNK;
        if let Some(declared) = self.declared {
            let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((declared, 0));
            // The built-in decoder also drops a mark that a tool has doubled.
            let is_doubled = bytes[mark..].starts_with(&bytes[..mark]);
            bytes.drain(..if is_doubled { 2 * mark } else { mark });
            if encoding != UTF_8 {
                let host = HOST.get().ok_or(io::ErrorKind::Unsupported)?;
                self.decoder = Some((host.decoder)(encoding.name())?);
            }
            self.declared = None;
        }
        if let Some(decode) = &mut self.decoder {
            return Ok(decode(&bytes, self.is_ended));
        }
        let lead = bytes.iter().rev().take(3).position(|&byte| byte >= 0xc0);
        if let Some(lead) = lead.filter(|_| !self.is_ended) {
            self.held = bytes.split_off(bytes.len() - 1 - lead);
        }
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|fault| String::from_utf8_lossy(fault.as_bytes()).into_owned()))
    }
}

impl Read for Hosted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.position() == self.text.get_ref().len() as u64 && !self.is_ended {
            self.text = Cursor::new(self.next_chunk()?);
        }
        self.text.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosted_utf8_is_the_built_in_one_wherever_a_chunk_ends() {
        let odd =
            b"\xf0\x9f\x98\x80\xc3\xa9\xe2\x82x\xed\xa0\x80\xc0\xf0\x9f\xef\xbb\xbf\xf0\x9f\x98";
        for mark in [&b""[..], b"\xef\xbb\xbf", b"\xef\xbb\xbf\xef\xbb\xbf"] {
            for padding in (CHUNK - 30..=CHUNK).chain([0]) {
                let bytes = [mark, &vec![b'a'; padding], odd].concat();
                let hosted = io::read_to_string(Hosted::new(Box::new(&*bytes), UTF_8)).unwrap();
                // Read into fewer than three bytes, the crate cuts off a last U+FFFD.
                let expected = io::BufReader::new(built_in(&*bytes, UTF_8)).bytes();
                assert!(
                    hosted.bytes().eq(expected.map(Result::unwrap)),
                    "after {mark:?} and {padding} bytes"
                );
            }
        }
    }
}
