//! The `roboticks.*` properties of a case: its identity, its requirements and its files.

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{Case, Property};
use crate::base::json;
use crate::base::text::excerpt;
use crate::{Diagnostic, slug};

/// What the name of every property of the wire contract starts with.
pub(super) const PREFIX: &str = "roboticks.";

/// The most requirements, and the most tags, of one case.
const LIST_LIMIT: usize = 10_000;

/// What a case's properties say about it. The `key`s are empty until a run is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Links {
    pub(crate) nodeid: Option<Box<str>>,
    /// Requirement ids, each once, in the order written.
    pub(crate) confirms: Vec<Box<str>>,
    pub(crate) tags: Vec<Box<str>>,
    pub(crate) deadline_ms: Option<u64>,
    /// `engine` or `engine:gpu`.
    pub(crate) requires_sim: Option<Box<str>>,
    /// One JSON value, as text, so that its numbers and the order of its members stay as written.
    pub(crate) fault_injection: Option<Box<str>>,
    pub(crate) mcap: Option<Box<Mcap>>,
    pub(crate) attachments: Vec<Attachment>,
    pub(crate) stdout_key: Option<Box<str>>,
    pub(crate) stderr_key: Option<Box<str>>,
}

/// A file that a test registered. `kind` and `path` are as the input wrote them: not trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Attachment {
    pub(crate) kind: Box<str>,
    pub(crate) path: Box<str>,
    pub(crate) key: Option<Box<str>>,
}

/// The recording that `roboticks.mcap.path` names. The path is not trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mcap {
    pub(crate) path: Box<str>,
    pub(crate) key: Option<Box<str>>,
}

static NO_LINKS: Links = Links {
    nodeid: None,
    confirms: Vec::new(),
    tags: Vec::new(),
    deadline_ms: None,
    requires_sim: None,
    fault_injection: None,
    mcap: None,
    attachments: Vec::new(),
    stdout_key: None,
    stderr_key: None,
};

impl Links {
    /// The name of the case's folder in a stored run.
    pub(crate) fn nodeid_slug(&self) -> Option<String> {
        self.nodeid.as_deref().map(slug)
    }

    /// Hands `take` the properties that would give these links: each name, less [`PREFIX`].
    pub(super) fn for_each_property(&self, mut take: impl FnMut(&str, &str)) {
        let list = |items: &[Box<str>]| (!items.is_empty()).then(|| items.join(","));
        for (name, value) in [
            ("nodeid", self.nodeid.as_deref()),
            ("confirms", list(&self.confirms).as_deref()),
            ("tags", list(&self.tags).as_deref()),
            ("deadline_ms", self.deadline_ms.map(|deadline| deadline.to_string()).as_deref()),
            ("requires_sim", self.requires_sim.as_deref()),
            ("fault_injection", self.fault_injection.as_deref()),
            ("mcap.path", self.mcap.as_ref().map(|mcap| &*mcap.path)),
        ] {
            if let Some(value) = value {
                take(name, value);
            }
        }
        for attachment in &self.attachments {
            take(&format!("attach.{}", attachment.kind), &attachment.path);
        }
    }
}

impl Case {
    pub(crate) fn links(&self) -> &Links {
        self.links.as_deref().unwrap_or(&NO_LINKS)
    }

    pub(crate) fn links_mut(&mut self) -> &mut Links {
        self.links.get_or_insert_default()
    }

    /// Takes a JUnit property or a Go attribute: into the links if it is one of theirs, else into
    /// `properties`. A malformed one is kept there as raw text, and the problem is returned.
    pub(crate) fn add_property(&mut self, property: Property) -> Option<Diagnostic> {
        let fault = match self.link(&property.name, &property.value) {
            Ok(true) => return None,
            Ok(false) => None,
            // To go on would drop the links of a test that may have failed.
            Err(Flaw::TooMany) => {
                let (name, test) = (&property.name, self.test_id());
                let message = format!("{name} of {test} is longer than the limit of {LIST_LIMIT}");
                Some(Diagnostic::error("too-large", message))
            }
            Err(Flaw::Malformed(fault)) => {
                let message = format!("{} of {} {fault}", property.name, self.test_id());
                let warning = Diagnostic::warning("malformed-property", message);
                Some(
                    warning
                        .with_help("correct it; until then it is kept as text and has no effect"),
                )
            }
        };
        self.properties.push(property);
        fault
    }

    /// Whether the links now hold the property, or what is wrong with its value.
    fn link(&mut self, name: &str, value: &str) -> Result<bool, Flaw> {
        let Some(name) = name.strip_prefix(PREFIX) else { return Ok(false) };
        match name {
            "nodeid" => set(&mut self.links_mut().nodeid, filled(value)?)?,
            "confirms" => extend(&mut self.links_mut().confirms, value)?,
            "tags" => extend(&mut self.links_mut().tags, value)?,
            "deadline_ms" => {
                let not_whole = |_| format!("is {}, not a whole number", excerpt(value.as_bytes()));
                set(&mut self.links_mut().deadline_ms, value.trim().parse().map_err(not_whole)?)?;
            }
            "requires_sim" => set(&mut self.links_mut().requires_sim, filled(value)?)?,
            // The JSON could not tell this from having none.
            "fault_injection" if value.trim() == "null" => return Ok(false),
            "fault_injection" => set(&mut self.links_mut().fault_injection, one_value(value)?)?,
            "mcap.path" | "mcap" => {
                set(
                    &mut self.links_mut().mcap,
                    Box::new(Mcap { path: filled(value)?, key: None }),
                )?;
            }
            _ => {
                let Some(kind) = name.strip_prefix("attach.") else { return Ok(false) };
                let attachment = Attachment { kind: kind.into(), path: filled(value)?, key: None };
                self.links_mut().attachments.push(attachment);
            }
        }
        Ok(true)
    }
}

/// Why the links cannot hold a property.
#[derive(PartialEq)]
enum Flaw {
    Malformed(String),
    TooMany,
}

impl From<String> for Flaw {
    fn from(fault: String) -> Self {
        Self::Malformed(fault)
    }
}

/// Whether version 2 of the contract has a case property of this name.
pub(super) fn is_known(name: &str) -> bool {
    Case::new(0, "", "", super::Status::Passed).link(name, "") != Ok(false)
}

fn one_value(text: &str) -> Result<Box<str>, String> {
    let value: &RawValue =
        serde_json::from_str(text).map_err(|cause| format!("is not JSON: {cause}"))?;
    // It must still be within the limits where it stands in test-result JSON, two levels down.
    let nested = format!("[[{value}]]");
    json::read::<IgnoredAny>(nested.as_bytes())
        .map_err(|error| format!("cannot be kept: {}", error.message))?;
    Ok(value.get().into())
}

fn filled(value: &str) -> Result<Box<str>, String> {
    if value.trim().is_empty() { Err("is empty".into()) } else { Ok(value.into()) }
}

/// The first value stands. pytest repeats a property for each phase, so a repeat is no fault.
fn set<T: PartialEq>(slot: &mut Option<T>, value: T) -> Result<(), String> {
    match slot {
        Some(first) if *first != value => return Err("is given twice, with two values".into()),
        Some(_) => {}
        None => *slot = Some(value),
    }
    Ok(())
}

/// Adds the items of a comma list that are not there yet.
fn extend(list: &mut Vec<Box<str>>, items: &str) -> Result<(), Flaw> {
    for item in items.split(',').map(str::trim).filter(|item| !item.is_empty()) {
        if list.iter().any(|known| **known == *item) {
            continue;
        }
        if list.len() == LIST_LIMIT {
            return Err(Flaw::TooMany);
        }
        list.push(item.into());
    }
    Ok(())
}
