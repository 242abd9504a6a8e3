//! The `roboticks.*` properties of a case: its identity, its requirements and its files.

use serde_json::Value;

use super::{Case, Property};
use crate::{Diagnostic, slug};

/// What a case's properties say about it. The `key`s are empty until a run is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Links {
    pub nodeid: Option<Box<str>>,
    /// Requirement ids, each once, in the order written.
    pub confirms: Vec<Box<str>>,
    pub tags: Vec<Box<str>>,
    pub deadline_ms: Option<u64>,
    /// `engine` or `engine:gpu`.
    pub requires_sim: Option<Box<str>>,
    pub fault_injection: Option<Box<Value>>,
    pub mcap: Option<Box<Mcap>>,
    pub attachments: Vec<Attachment>,
    pub stdout_key: Option<Box<str>>,
    pub stderr_key: Option<Box<str>>,
}

/// A file that a test registered. `kind` and `path` are as the input wrote them: not trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub kind: Box<str>,
    pub path: Box<str>,
    pub key: Option<Box<str>>,
}

/// The recording that `roboticks.mcap.path` names. The path is not trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mcap {
    pub path: Box<str>,
    pub key: Option<Box<str>>,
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
    pub fn nodeid_slug(&self) -> Option<String> {
        self.nodeid.as_deref().map(slug)
    }
}

impl Case {
    pub fn links(&self) -> &Links {
        self.links.as_deref().unwrap_or(&NO_LINKS)
    }

    pub fn links_mut(&mut self) -> &mut Links {
        self.links.get_or_insert_default()
    }

    /// Takes a JUnit property or a Go attribute: into the links if it is one of theirs, else into
    /// `properties`. A malformed one is kept there as raw text, and the warning is returned.
    pub fn add_property(&mut self, property: Property) -> Option<Diagnostic> {
        let fault = match self.link(&property.name, &property.value) {
            Ok(true) => return None,
            Ok(false) => None,
            Err(fault) => {
                let message = format!("{} of {} {fault}", property.name, self.test_id());
                let warning = Diagnostic::warning("malformed-property", message);
                Some(warning.with_help("It is kept as text, and has no other effect."))
            }
        };
        self.properties.push(property);
        fault
    }

    /// Whether the links now hold the property, or what is wrong with its value.
    fn link(&mut self, name: &str, value: &str) -> Result<bool, String> {
        let Some(name) = name.strip_prefix("roboticks.") else { return Ok(false) };
        match name {
            "nodeid" => set(&mut self.links_mut().nodeid, filled(value)?)?,
            "confirms" => extend(&mut self.links_mut().confirms, value),
            "tags" => extend(&mut self.links_mut().tags, value),
            "deadline_ms" => {
                let not_whole = |_| format!("is {value:?}, not a whole number");
                set(&mut self.links_mut().deadline_ms, value.trim().parse().map_err(not_whole)?)?;
            }
            "requires_sim" => set(&mut self.links_mut().requires_sim, filled(value)?)?,
            "fault_injection" => {
                let faults =
                    serde_json::from_str(value).map_err(|e| format!("is not JSON: {e}"))?;
                set(&mut self.links_mut().fault_injection, faults)?;
            }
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

fn extend(list: &mut Vec<Box<str>>, items: &str) {
    for item in items.split(',').map(str::trim).filter(|item| !item.is_empty()) {
        if !list.iter().any(|known| **known == *item) {
            list.push(item.into());
        }
    }
}
