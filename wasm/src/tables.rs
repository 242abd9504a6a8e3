//! Lends core the JavaScript engine's character tables, in place of its own.

use std::io;

use js_sys::{JsString, Object, Reflect};
use parity_core::tables::{self, Host, HostDecoder};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type TextDecoder;

    #[wasm_bindgen(catch, constructor)]
    fn new(encoding: &str, options: &Object) -> Result<TextDecoder, JsValue>;

    #[wasm_bindgen(method)]
    fn decode(this: &TextDecoder, bytes: &[u8], options: &Object) -> String;
}

#[wasm_bindgen(start)]
fn start() {
    let normalize = |text: &str, form: &str| JsString::from(text).normalize(form).into();
    tables::lend(Host { normalize, decoder });
}

fn decoder(encoding: &str) -> io::Result<HostDecoder> {
    // Core has dropped the byte order mark, so a further one is text.
    let decoder = TextDecoder::new(encoding, &flag("ignoreBOM")).map_err(|_| {
        io::Error::other(format!("this JavaScript engine cannot decode {encoding}"))
    })?;
    let (more, last) = (flag("stream"), Object::new());
    // Even the last bytes are streamed: otherwise some versions of Node take windows-1252 for Latin-1.
    Ok(Box::new(move |bytes, is_last| {
        let text = decoder.decode(bytes, &more);
        if is_last { text + &decoder.decode(&[], &last) } else { text }
    }))
}

fn flag(name: &str) -> Object {
    let options = Object::new();
    // A new object cannot refuse a member.
    let _ = Reflect::set(&options, &name.into(), &JsValue::TRUE);
    options
}
