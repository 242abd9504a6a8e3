//! Bytes to text: the one decoder that every reader sits behind.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Diagnostic;

/// Streams `input` as UTF-8. A byte order mark wins, then `declared`, else UTF-8.
/// Bytes that cannot be decoded become U+FFFD.
pub(crate) fn decode(input: impl Read, declared: Option<&'static Encoding>) -> impl Read {
    let encoding = declared.map_or(UTF_8, Encoding::output_encoding);
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding))
        .bom_override(true)
        .strip_bom(true)
        .build(input)
}

/// Reads a whole text of at most `limit` bytes.
pub(crate) fn read_to_string(input: impl Read, limit: u64) -> Result<String, Diagnostic> {
    let mut text = String::new();
    let mut input = input.take(limit + 1);
    decode(&mut input, None)
        .read_to_string(&mut text)
        .map_err(|cause| Diagnostic::error("unreadable", format!("cannot be read: {cause}")))?;
    if input.limit() == 0 {
        let message = format!("the file is larger than the limit of {} MiB", limit >> 20);
        return Err(Diagnostic::error("too-large", message));
    }
    Ok(text)
}
