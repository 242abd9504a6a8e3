//! Whatever needs large character tables: legacy encodings and Unicode normalisation.
//!
//! The tables would be a third of the WebAssembly module, and every JavaScript engine has them.
//! So there, and only there, the host provides its own through [`lend`].

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use unicode_normalization::UnicodeNormalization;

use super::utf8::Checked;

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
    if IS_HOSTED || text.is_ascii() {
        normalized_by_host(text, "NFC")
    } else {
        text.nfc().collect()
    }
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
pub(crate) fn decode<'a>(input: Box<dyn BufRead + 'a>, encoding: &'static Encoding) -> Text<'a> {
    Text { input, declared: Some(encoding) }
}

/// Decoded text. Nothing is read before it is asked for.
pub(crate) struct Text<'a> {
    input: Box<dyn BufRead + 'a>,
    /// Until the first bytes have shown whether it holds, and `input` has been given a decoder.
    declared: Option<&'static Encoding>,
}

impl Text<'_> {
    #[cold]
    fn choose_decoder(&mut self, declared: &'static Encoding) -> io::Result<()> {
        let mut start = Vec::new();
        self.input.by_ref().take(6).read_to_end(&mut start)?;
        let (encoding, mark) = Encoding::for_bom(&start).unwrap_or((declared, 0));
        // Some tools double the mark.
        let is_doubled = start[mark..].starts_with(&start[..mark]);
        start.drain(..if is_doubled { 2 * mark } else { mark });
        let bytes =
            Cursor::new(start).chain(std::mem::replace(&mut self.input, Box::new(io::empty())));
        self.input = if encoding == UTF_8 {
            Box::new(Checked::new(bytes))
        } else if IS_HOSTED {
            let host = HOST.get().ok_or(io::ErrorKind::Unsupported)?;
            let (decoder, text) = ((host.decoder)(encoding.name())?, Cursor::default());
            Box::new(BufReader::with_capacity(
                CHUNK,
                Hosted { bytes, decoder, text, is_ended: false },
            ))
        } else {
            let decoded = DecodeReaderBytesBuilder::new()
                .encoding(Some(encoding))
                .bom_sniffing(false)
                .build(bytes);
            Box::new(BufReader::with_capacity(CHUNK, decoded))
        };
        self.declared = None;
        Ok(())
    }
}

impl BufRead for Text<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if let Some(declared) = self.declared {
            self.choose_decoder(declared)?;
        }
        self.input.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.input.consume(amount);
    }
}

impl Read for Text<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(output)?;
        self.consume(length);
        Ok(length)
    }
}

/// A stream that the host decodes.
struct Hosted<R> {
    bytes: R,
    decoder: HostDecoder,
    text: Cursor<String>,
    is_ended: bool,
}

impl<R: Read> Read for Hosted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.text.position() == self.text.get_ref().len() as u64 && !self.is_ended {
            let mut chunk = Vec::with_capacity(CHUNK);
            self.is_ended = (&mut self.bytes).take(CHUNK as u64).read_to_end(&mut chunk)? < CHUNK;
            self.text = Cursor::new((self.decoder)(&chunk, self.is_ended));
        }
        self.text.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_decides_the_encoding_and_is_dropped_even_if_doubled() {
        for bytes in [
            &b"\xe9"[..],
            b"\xef\xbb\xbf\xc3\xa9",
            b"\xef\xbb\xbf\xef\xbb\xbf\xc3\xa9",
            b"\xff\xfe\xff\xfe\xe9\0",
        ] {
            let text =
                decode(Box::new(BufReader::with_capacity(1, bytes)), encoding_rs::WINDOWS_1252);
            assert_eq!(io::read_to_string(text).unwrap(), "é");
        }
    }
}
