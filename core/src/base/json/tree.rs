//! A small JSON tree, and a way to walk it that lists every fault with its pointer.
//!
//! A derived reader stops at the first fault, and `serde_json::Value` hides repeated members.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{self, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer};

use crate::{Diagnostic, Problems};

/// One value, as it was written.
#[derive(Debug)]
pub(crate) enum Json {
    Null,
    Bool(bool),
    Whole(i128),
    Fraction(f64),
    Text(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

/// A value and its place. A getter that gives `None` has pushed the reason.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    value: &'a Json,
    place: Place<'a>,
}

#[derive(Clone, Copy)]
enum Place<'a> {
    Pointer(&'a str),
    Member(&'a Node<'a>, &'a str),
    Item(&'a Node<'a>, usize),
}

impl Json {
    /// This value as the one at `pointer`, which is empty for a whole document.
    pub(crate) fn at<'a>(&'a self, pointer: &'a str) -> Node<'a> {
        Node { value: self, place: Place::Pointer(pointer) }
    }
}

impl<'a> Node<'a> {
    /// This node, if it is an object. Repeated members are errors, since readers disagree on them.
    pub(crate) fn object(self, problems: &mut Problems) -> Option<Self> {
        let Json::Object(members) = self.value else { return self.not("an object", problems) };
        let mut seen = BTreeSet::new();
        for (name, value) in members.iter().filter(|(name, _)| !seen.insert(name)) {
            let repeat = Node { value, place: Place::Member(&self, name) };
            problems.push(repeat.error("duplicate-member", format!("`{name}` is given twice")));
        }
        Some(self)
    }

    /// A member that may be absent or null. Pushes nothing.
    pub(crate) fn optional(&self, wanted: &str) -> Option<Node<'_>> {
        self.member(wanted).filter(|member| !matches!(member.value, Json::Null))
    }

    pub(crate) fn required(&self, wanted: &str, problems: &mut Problems) -> Option<Node<'_>> {
        let member = self.member(wanted);
        if member.is_none() {
            let missing = Node { value: self.value, place: Place::Member(self, wanted) };
            problems.push(missing.error("missing-member", format!("`{wanted}` is missing")));
        }
        member
    }

    fn member(&self, wanted: &str) -> Option<Node<'_>> {
        let Json::Object(members) = self.value else { return None };
        let (name, value) = members.iter().find(|(name, _)| name == wanted)?;
        Some(Node { value, place: Place::Member(self, name) })
    }

    /// The items of an array. Anything else is an error, and has none.
    pub(crate) fn items<'s>(&'s self, problems: &mut Problems) -> Vec<Node<'s>> {
        let Json::Array(items) = self.value else {
            return self.not("an array", problems).unwrap_or_default();
        };
        let node = |(index, value)| Node { value, place: Place::Item(self, index) };
        items.iter().enumerate().map(node).collect()
    }

    pub(crate) fn text(self, problems: &mut Problems) -> Option<&'a str> {
        match self.value {
            Json::Text(text) if !text.is_empty() => Some(text),
            _ => self.not("a non-empty string", problems),
        }
    }

    pub(crate) fn flag(self, problems: &mut Problems) -> Option<bool> {
        match self.value {
            Json::Bool(flag) => Some(*flag),
            _ => self.not("true or false", problems),
        }
    }

    pub(crate) fn integer(self, least: u32, problems: &mut Problems) -> Option<u32> {
        match self.value {
            Json::Whole(number) if *number >= least.into() => u32::try_from(*number).ok(),
            _ => None,
        }
        .or_else(|| self.not(&format!("an integer from {least} to {}", u32::MAX), problems))
    }

    pub(crate) fn percent(self, problems: &mut Problems) -> Option<crate::Ratio> {
        match self.value {
            Json::Whole(number) => crate::Ratio::from_percent(*number as f64),
            Json::Fraction(number) => crate::Ratio::from_percent(*number),
            _ => None,
        }
        .or_else(|| self.not("a number from 0 to 100", problems))
    }

    pub(crate) fn expect_version_one(self, problems: &mut Problems) {
        if !matches!(self.value, Json::Whole(1)) {
            let message = format!("the version must be the integer 1, not {}", self.value);
            problems.push(self.error("unsupported-version", message));
        }
    }

    pub(crate) fn error(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).at_pointer(self.pointer())
    }

    fn not<T>(&self, wanted: &str, problems: &mut Problems) -> Option<T> {
        problems
            .push(self.error("invalid-value", format!("expected {wanted}, not {}", self.value)));
        None
    }

    fn pointer(&self) -> String {
        match self.place {
            Place::Pointer(pointer) => pointer.into(),
            Place::Member(parent, name) => format!("{}/{}", parent.pointer(), super::escape(name)),
            Place::Item(parent, index) => format!("{}/{index}", parent.pointer()),
        }
    }
}

/// A few words for a message.
impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Whole(number) => write!(f, "{number}"),
            Self::Fraction(number) => write!(f, "{number:?}"),
            Self::Text(text) => write!(f, "the string \"{text:.60}\""),
            Self::Array(_) => f.write_str("an array"),
            Self::Object(_) => f.write_str("an object"),
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Builder)
    }
}

struct Builder;

impl<'de> de::Visitor<'de> for Builder {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Json, E> {
        Ok(Json::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Json, E> {
        Ok(Json::Whole(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Json, E> {
        Ok(Json::Whole(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json, E> {
        Ok(Json::Fraction(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(Json::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Json::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Json, A::Error> {
        let members = std::iter::from_fn(|| map.next_entry().transpose());
        members.collect::<Result<_, _>>().map(Json::Object)
    }
}
