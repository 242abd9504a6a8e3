//! Results and problems on their way out.

use js_sys::{Array, Object};
use parity_core::artifact::Output;
use parity_core::{Diagnostic, Problems};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

use crate::outgoing;

/// A value or the error that prevented it, and whatever else the command line prints on stderr.
#[derive(Serialize)]
struct Reply {
    #[serde(with = "serde_wasm_bindgen::preserve")]
    value: JsValue,
    error: Option<Diagnostic>,
    /// The error with its place, as one line.
    summary: Option<String>,
    problems: Vec<Diagnostic>,
}

pub(crate) fn reply(work: impl FnOnce(&mut Problems) -> Result<JsValue, Diagnostic>) -> JsValue {
    let mut problems = Problems::default();
    let result = work(&mut problems).and_then(|value| problems.take_error().map(|()| value));
    let error = result.as_ref().err().cloned();
    let reply = Reply {
        value: result.unwrap_or_default(),
        summary: error.as_ref().map(Diagnostic::to_string),
        error,
        problems: problems.into_vec(),
    };
    reply.serialize(&Serializer::json_compatible()).unwrap_or_else(JsValue::from)
}

/// Goes by way of the command line's own JSON text, so that the two cannot differ: not over a
/// key called `__proto__`, nor over a number beyond 2^53.
pub(crate) fn json(value: &impl Serialize) -> Result<JsValue, Diagnostic> {
    parse(&outgoing::text(|sink| Ok(serde_json::to_writer(sink, value)?)).map_err(internal)?)
}

/// The result of a conversion to a JSON format, as an object.
pub(crate) fn parsed(converted: Output) -> Result<JsValue, Diagnostic> {
    parse(&output(converted)?)
}

/// A string, or for a folder an object of strings.
pub(crate) fn output(output: Output) -> Result<JsValue, Diagnostic> {
    let text = |bytes| String::from_utf8(bytes).map(JsValue::from).map_err(internal);
    match output {
        Output::File(document) => outgoing::text(|sink| document.write(sink)).map_err(internal),
        Output::Folder(files) => {
            let entries = Array::new();
            for (path, bytes) in files {
                entries.push(&Array::of2(&path.as_str().into(), &text(bytes)?));
            }
            Object::from_entries(&entries).map(Into::into).map_err(thrown)
        }
    }
}

#[wasm_bindgen]
extern "C" {
    /// Unlike `js_sys::JSON::parse`, this takes a string that is on JavaScript's side already.
    #[wasm_bindgen(catch, js_namespace = JSON, js_name = parse)]
    fn parse_json(text: &JsValue) -> Result<JsValue, JsValue>;
}

fn parse(text: &JsValue) -> Result<JsValue, Diagnostic> {
    parse_json(text).map_err(thrown)
}

fn thrown(exception: JsValue) -> Diagnostic {
    internal(describe(&exception))
}

/// The message of whatever JavaScript threw.
pub(crate) fn describe(exception: &JsValue) -> String {
    let message = js_sys::Reflect::get(exception, &"message".into()).unwrap_or_default();
    (message.as_string().or_else(|| exception.as_string()))
        .unwrap_or_else(|| "JavaScript threw an exception".into())
}

fn internal(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("internal", format!("the result cannot be handed over: {cause}"))
}
