//! Text on its way to JavaScript. It leaves by chunks, since a module's memory never shrinks.

use std::io::{self, Write};

use js_sys::JsString;
use wasm_bindgen::JsValue;

const CHUNK: usize = 256 << 10;

/// Whatever `write` writes, as a string.
pub(crate) fn text(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<JsValue> {
    let mut sink = Sink { sent: "".into(), pending: Vec::new() };
    write(&mut sink)?;
    sink.send(sink.pending.len())?;
    Ok(sink.sent.into())
}

struct Sink {
    sent: JsString,
    pending: Vec<u8>,
}

impl Sink {
    fn send(&mut self, length: usize) -> io::Result<()> {
        let text = str::from_utf8(&self.pending[..length]).map_err(io::Error::other)?;
        // Engines join strings without copying them.
        self.sent = self.sent.concat(&text.into());
        self.pending.drain(..length);
        Ok(())
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.extend_from_slice(bytes);
        if self.pending.len() >= CHUNK {
            // The last character waits, since the rest of it may be yet to come.
            let last = self.pending.iter().rposition(|byte| byte & 0xc0 != 0x80);
            self.send(last.unwrap_or(0))?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
