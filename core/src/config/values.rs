//! The kinds of value in `parity.yaml`, each with its own message for a wrong one.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::preset::Preset;
use crate::Threshold;

/// A string that is not empty.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "String", extend("minLength" = 1))]
pub(super) struct Text(pub(super) String);

impl TryFrom<Value> for Text {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(text) if !text.trim().is_empty() && !text.contains('\0') => {
                Ok(Self(text))
            }
            other => Err(expected("a string that is not empty", &other)),
        }
    }
}

/// One string, or a list of them.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "Value", extend("type" = ["string", "array"], "items" = {"type": "string"}))]
pub(super) struct Texts(pub(super) Vec<String>);

impl TryFrom<Value> for Texts {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let items = if let Value::Array(items) = value { items } else { vec![value] };
        items
            .into_iter()
            .map(|item| Ok(Text::try_from(item)?.0))
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

/// A list of words, or one string that is split as a shell would.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "Value", extend("type" = ["string", "array"], "items" = {"type": ["string", "number", "boolean"]}))]
pub(super) struct Words(pub(super) Vec<String>);

impl TryFrom<Value> for Words {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let words: Vec<_> = match value {
            Value::Array(items) => items
                .into_iter()
                .map(|item| Ok(Scalar::try_from(item)?.0))
                .collect::<Result<_, String>>()?,
            text => {
                shell_words::split(&Text::try_from(text)?.0).map_err(|cause| cause.to_string())?
            }
        };
        match words.iter().any(|word| word.contains('\0')) {
            true => Err("an argument cannot hold a NUL".into()),
            false => Ok(Self(words)),
        }
    }
}

/// A built-in runner.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "String", extend("enum" = Preset::ALL.iter().map(|one| one.name()).collect::<Vec<_>>()))]
pub(super) struct RunnerName(pub(super) Preset);

impl TryFrom<Value> for RunnerName {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let name = Text::try_from(value)?.0;
        name.trim()
            .to_lowercase()
            .parse()
            .map(Self)
            .map_err(|unknown| format!("{unknown}; for any other, write `command`"))
    }
}

/// A string, a number or a boolean, taken as text.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "Value", extend("type" = ["string", "number", "boolean"]))]
pub(super) struct Scalar(pub(super) String);

impl TryFrom<Value> for Scalar {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(_) | Value::Bool(_) => Ok(Self(value.to_string())),
            other => Err(expected("a single value", &other)),
        }
    }
}

/// `true` or `false`.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "Value", extend("enum" = [true, false, "true", "false"]))]
pub(super) struct Flag(pub(super) bool);

impl TryFrom<Value> for Flag {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let flag = value.as_bool().or_else(|| value.as_str()?.parse().ok());
        flag.map(Self).ok_or_else(|| expected("true or false", &value))
    }
}

/// A percentage from 0 to 100.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "Value", extend("type" = ["number", "string"], "minimum" = 0, "maximum" = 100))]
pub(super) struct Percent(pub(super) Threshold);

impl TryFrom<Value> for Percent {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let threshold = match &value {
            Value::String(text) => text.trim_end_matches('%').trim().parse().ok(),
            other => other.as_f64().and_then(Threshold::from_number),
        };
        threshold
            .map(Self)
            .ok_or_else(|| expected("a percentage from 0 to 100, such as 80 or 72.5", &value))
    }
}

/// A positive number of seconds.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "Value", extend("type" = ["number", "string"], "exclusiveMinimum" = 0))]
pub(super) struct Seconds(pub(super) Duration);

impl TryFrom<Value> for Seconds {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        timeout(&Scalar::try_from(value)?.0).map(Self)
    }
}

/// Reads a timeout, as `test.timeout` and `--timeout` give it.
pub fn timeout(seconds: &str) -> Result<Duration, String> {
    /// Long enough to mean "never", and short enough to add to any clock.
    const CENTURY: f64 = 3.2e9;
    match seconds.trim().parse::<f64>() {
        Ok(number) if number > 0.0 && number.is_finite() => {
            Ok(Duration::from_secs_f64(number.min(CENTURY)))
        }
        _ => Err(format!("expected a positive number of seconds, found `{seconds}`")),
    }
}

fn expected(kind: &str, found: &Value) -> String {
    match found {
        Value::Null => format!("expected {kind}, found nothing"),
        Value::Array(_) => format!("expected {kind}, found a list"),
        Value::Object(_) => {
            format!("expected {kind}, found a mapping; text that starts with `{{` needs quotes")
        }
        other => format!("expected {kind}, found {other}"),
    }
}
