//! Everything that can be wrong with one object of test-result JSON.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::value::RawValue;

use super::{Message, Record};
use crate::base::json::{Json, Object};
use crate::base::text::excerpt;
use crate::base::{json, xml};
use crate::formats::results::handshake::{is_version, parse_version};
use crate::formats::results::junit::{CASE_ATTRIBUTES, NOTE_ATTRIBUTES, SUITE_ATTRIBUTES};
use crate::formats::results::{Property, Status, Time};
use crate::{Diagnostic, Location, Problems, slug};

/// The members that an object cannot do without, each with a value that is sound.
const REQUIRED: [(&str, &str); 3] =
    [("schema_version", "2"), ("test_id", r#""""#), ("result", r#""passed""#)];

/// Parses the object at `pointer`. `None` means that errors have been pushed.
pub(super) fn record(
    text: &RawValue,
    pointer: &str,
    problems: &mut Problems,
) -> Option<Record<'static>> {
    let faults = match serde_json::from_str::<Object<Record>>(text.get()) {
        Ok(Object(record)) => match record.contradictions() {
            faults if faults.is_empty() => return Some(record),
            faults => faults,
        },
        Err(cause) => {
            let mut faults = faulty_members(text);
            if faults.is_empty() {
                faults.push(json::invalid_value(&cause));
            }
            faults
        }
    };
    problems.extend(faults.into_iter().map(|fault| match &fault.location {
        Some(Location::Pointer(inner)) => fault.clone().at_pointer(format!("{pointer}{inner}")),
        _ => fault.at_pointer(pointer),
    }));
    None
}

/// A derived reader stops at the first fault, so each member is tried alone in a sound object.
fn faulty_members(text: &RawValue) -> Vec<Diagnostic> {
    let mut problems = Problems::default();
    if let Ok(tree) = serde_json::from_str::<Json>(text.get())
        && let Some(object) = tree.at("").object(&mut problems)
    {
        for (name, _) in REQUIRED {
            object.required(name, &mut problems);
        }
    }
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(text.get()).unwrap_or_default();
    for (name, value) in members {
        let others = REQUIRED.iter().filter(|(required, _)| *required != name);
        let others: String = others.map(|(name, value)| format!(",\"{name}\":{value}")).collect();
        let alone = format!("{{{}:{value}{others}}}", serde_json::Value::from(name));
        problems.extend(json::read::<Record>(alone.as_bytes()).err());
    }
    problems.into_vec()
}

impl Record<'_> {
    /// The class name and the name, unless `classname` contradicts `test_id`.
    pub(super) fn names(&self) -> Option<(&str, &str)> {
        match &self.classname {
            Some(classname) => {
                Some((classname, self.test_id.strip_prefix(&**classname)?.strip_prefix("::")?))
            }
            None => Some(self.test_id.split_once("::").unwrap_or(("", &self.test_id))),
        }
    }

    fn contradictions(&self) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        let mut require = |holds: bool, pointer: &str, message: &str| {
            faults.extend((!holds).then(|| invalid(pointer, message)));
        };
        require(self.names().is_some(), "/classname", "`test_id` does not start with this");
        require(
            self.nodeid_slug.is_none() || self.nodeid_slug == self.nodeid.as_deref().map(slug),
            "/nodeid_slug",
            "this is not the first 16 hex digits of the SHA-256 of `nodeid`",
        );
        let exact = self.duration_ns.map(|exact| Time::measured(exact).milliseconds());
        let is_rounded = exact.is_none() || exact == self.duration_ms;
        require(is_rounded, "/duration_ms", "this is not `duration_ns`, rounded");
        let shown = Status::of_kinds(self.messages.iter().map(|message| message.kind));
        let is_no_better =
            self.result.is_failing() || [Status::Passed, self.result].contains(&shown);
        require(is_no_better, "/result", "the messages tell of a worse result");
        for (pointer, list) in [("/confirms", &self.confirms), ("/tags", &self.tags)] {
            let is_item = |item: &str| !item.trim().is_empty() && !item.contains(',');
            let are_items = list.iter().all(|item| is_item(item));
            require(are_items, pointer, "an item is empty or holds a comma");
        }
        if self.schema_version == 0 {
            faults
                .extend(parse_version("0").err().map(|fault| fault.at_pointer("/schema_version")));
        }

        // A value that could not be read stays among the attributes, under its own name.
        let is_timeless = self.duration_ms.is_none();
        let is_free =
            |name: &str| (name == "time" && is_timeless) || (name == "line" && self.line.is_none());
        let is_taken = |name: &str| CASE_ATTRIBUTES.contains(&name) && !is_free(name);
        faults.extend(unwritable("", &self.attributes, &self.messages, is_taken));
        let opened = (self.opens_suites.iter().enumerate())
            .map(|(index, suite)| (format!("/opens_suites/{index}"), suite));
        let failed = (self.failed_suites.iter().enumerate())
            .map(|(index, suite)| (format!("/failed_suites/{index}/details"), &suite.details));
        for (pointer, suite) in opened.chain(failed) {
            let is_free = |name: &str| name == "time" && suite.duration_ns.is_none();
            let is_taken = |name: &str| SUITE_ATTRIBUTES.contains(&name) && !is_free(name);
            faults.extend(unwritable(&pointer, &suite.attributes, &suite.messages, is_taken));
            let versions = suite.properties.iter().filter(|property| is_version(&property.name));
            let refusals = versions.filter_map(|version| parse_version(&version.value).err());
            faults.extend(refusals.map(|fault| fault.at_pointer(format!("{pointer}/properties"))));
        }
        faults
    }
}

/// The attributes of an element, and of its messages, that would break the XML written from them.
fn unwritable(
    pointer: &str,
    attributes: &[Property],
    messages: &[Message],
    is_taken: impl Fn(&str) -> bool,
) -> Vec<Diagnostic> {
    let first_bad = |attributes: &[Property], is_taken: &dyn Fn(&str) -> bool| {
        let mut seen = BTreeSet::new();
        let mut names = attributes.iter().map(|attribute| &*attribute.name);
        let bad = names
            .find(|name| !xml::is_plain_name(name) || is_taken(name) || !seen.insert(*name))?;
        Some(format!("{} is repeated, reserved or no XML name", excerpt(bad.as_bytes())))
    };
    let own = first_bad(attributes, &is_taken)
        .map(|fault| invalid(&format!("{pointer}/attributes"), &fault));
    let of_messages = messages.iter().enumerate().filter_map(|(index, message)| {
        let fault = first_bad(&message.attributes, &|name| NOTE_ATTRIBUTES.contains(&name))?;
        Some(invalid(&format!("{pointer}/messages/{index}/attributes"), &fault))
    });
    own.into_iter().chain(of_messages).collect()
}

fn invalid(pointer: &str, message: &str) -> Diagnostic {
    Diagnostic::error("invalid-value", message).at_pointer(pointer)
}
