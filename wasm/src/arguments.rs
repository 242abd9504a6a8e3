//! JavaScript values of any type, checked on their way in.

use std::cell::RefCell;
use std::fmt::Display;

use js_sys::{Array, Object};
use parity_core::Diagnostic;
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_wasm_bindgen::Deserializer;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ["Object", "prototype", "toString"], js_name = call)]
    fn tag(value: &JsValue) -> String;
}

/// The type of a value, such as `Object`, `Uint8Array` or `Null`. Unlike `instanceof`, it holds
/// for values of another realm, which is where Jest runs tests.
pub(crate) fn kind(value: &JsValue) -> String {
    tag(value).trim_start_matches("[object ").trim_end_matches(']').into()
}

pub(crate) fn is_absent(value: &JsValue) -> bool {
    value.is_undefined() || value.is_null()
}

pub(crate) fn text(name: &str, value: &JsValue) -> Result<String, Diagnostic> {
    value.as_string().ok_or_else(|| wrong_type(name, "a string", value))
}

/// Reads an object. A member that is `undefined` is left out, and so may the whole object be.
pub(crate) fn object<T: DeserializeOwned>(name: &str, value: &JsValue) -> Result<T, Diagnostic> {
    let members = match kind(value).as_str() {
        "Undefined" => Array::new(),
        "Object" => Object::entries(value.unchecked_ref::<Object>()),
        _ => return Err(wrong_type(name, "an object", value)),
    };
    // Left to itself, serde-wasm-bindgen looks only at known members, and would miss a misspelt one.
    let current = RefCell::new(None);
    let mut members = members.iter().map(<Array>::unchecked_from_js).filter_map(|pair| {
        let (key, value) = (pair.get(0).as_string()?, pair.get(1));
        (!value.is_undefined()).then(|| (key, Deserializer::from(value)))
    });
    let members = std::iter::from_fn(|| {
        let member = members.next();
        current.replace(member.as_ref().map(|(key, _)| key.clone()));
        member
    });
    T::deserialize(MapDeserializer::new(members)).map_err(|cause: serde_wasm_bindgen::Error| {
        let cause = String::from(js_sys::Error::unchecked_from_js(cause.into()).message());
        match current.take() {
            Some(key) => invalid(format_args!("{name}.{key}"), cause),
            None => invalid(name, cause),
        }
    })
}

pub(crate) fn wrong_type(name: impl Display, expected: &str, value: &JsValue) -> Diagnostic {
    let error = invalid(name, format_args!("expected {expected}, found {}", kind(value)));
    match kind(value).as_str() {
        "Promise" => error.with_help("await it first"),
        "ArrayBuffer" => error.with_help("pass `new Uint8Array(buffer)`"),
        "Blob" | "File" => error.with_help("pass `new Uint8Array(await file.arrayBuffer())`"),
        "Map" => error.with_help("pass `Object.fromEntries(map)`"),
        _ => error,
    }
}

pub(crate) fn invalid(name: impl Display, fault: impl Display) -> Diagnostic {
    Diagnostic::error("invalid-argument", format!("`{name}`: {fault}"))
}
