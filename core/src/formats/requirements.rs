//! The requirements file: a YAML or JSON list, whose parents form a forest.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::base::words::some_of;
use crate::base::{charset, json, text};
use crate::config::Key;
use crate::config::document::Document;
use crate::{Diagnostic, Problems};

/// The largest requirements file, in bytes.
pub const REQUIREMENTS_LIMIT: u64 = 32 << 20;
const ID: &str = "external_id";
const PARENT: &str = "parent_external_id";

/// Requirements with distinct ids, of which none is its own ancestor.
pub(crate) struct Requirements {
    /// In the file's order.
    pub(crate) list: Vec<Requirement>,
    /// Each index with its depth. A parent comes right before its descendants.
    pub(crate) outline: Vec<(usize, usize)>,
}

#[derive(Default)]
pub(crate) struct Requirement {
    pub(crate) id: String,
    pub(crate) title: Option<String>,
    pub(crate) text: Option<String>,
    pub(crate) parent: Option<usize>,
}

/// An id in the form in which it is compared, since editors write accents in two ways.
pub(crate) fn normal(id: &str) -> String {
    charset::composed(id.trim())
}

impl Requirements {
    /// Every fault but the returned one goes to `problems`.
    pub(crate) fn read(
        name: &str,
        bytes: &[u8],
        problems: &mut Problems,
    ) -> Result<Self, Diagnostic> {
        let (yaml, value) = parse(name, bytes).map_err(|error| error.in_file(name))?;
        let mut reader = Reader { name, yaml, faults: Problems::default() };
        let Value::Array(items) = value else {
            let message = format!("expected a list of requirements, each with `{ID}` and `title`");
            return Err(invalid(message).in_file(name).with_help(format!(
                "start the file with a line such as `- {{{ID}: REQ-1, title: Stops in time}}`"
            )));
        };
        let requirements = reader.requirements(&items);
        let first = reader.faults.take_error();
        problems.extend(reader.faults.into_vec());
        first.map(|()| requirements)
    }

    /// Stands in for a file: bare ids, with no parents.
    pub(crate) fn of_ids(ids: impl Iterator<Item = String>) -> Self {
        let list: Vec<_> = ids.map(|id| Requirement { id, ..Requirement::default() }).collect();
        Self { outline: outline(&list), list }
    }
}

/// JSON has its own parser, since YAML's refuses the escapes in which JSON writes an emoji.
fn parse(name: &str, bytes: &[u8]) -> Result<(Option<Document>, Value), Diagnostic> {
    let text = text::read_to_string(bytes, REQUIREMENTS_LIMIT)?;
    if text.trim().is_empty() {
        return Err(invalid("the file is empty"));
    }
    match json::read(text.as_bytes()) {
        Ok(value) => Ok((None, value)),
        Err(error) if name.to_lowercase().ends_with(".json") => Err(error),
        Err(_) => match Document::from_text(name, text) {
            Ok((document, value)) => Ok((Some(document), value)),
            Err(error) => Err(Diagnostic { code: invalid("").code, ..error }),
        },
    }
}

fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("requirements-invalid", message)
}

/// Leaves out whatever is on or beneath a cycle, since no root leads there.
fn outline(list: &[Requirement]) -> Vec<(usize, usize)> {
    let (mut children, mut pending) = (vec![Vec::new(); list.len()], Vec::new());
    for (index, requirement) in list.iter().enumerate().rev() {
        match requirement.parent {
            Some(parent) => children[parent].push(index),
            None => pending.push((index, 0)),
        }
    }
    let mut outline = Vec::new();
    while let Some((index, depth)) = pending.pop() {
        outline.push((index, depth));
        pending.extend(children[index].iter().map(|child| (*child, depth + 1)));
    }
    outline
}

/// A requirement inside a member that is ignored, such as `children`, that the list lacks.
fn unlisted_within(value: &Value, listed: &BTreeMap<String, usize>) -> Option<String> {
    let within = |inner| unlisted_within(inner, listed);
    match value {
        Value::Array(items) => items.iter().find_map(within),
        Value::Object(members) => {
            let id = members.get(ID).filter(|_| members.contains_key("title"));
            let id = id.map(|id| id.as_str().map_or_else(|| id.to_string(), normal));
            id.filter(|id| !listed.contains_key(id)).or_else(|| members.values().find_map(within))
        }
        _ => None,
    }
}

struct Reader<'a> {
    name: &'a str,
    yaml: Option<Document>,
    faults: Problems,
}

impl Reader<'_> {
    fn requirements(&mut self, items: &[Value]) -> Requirements {
        let mut list: Vec<_> =
            items.iter().enumerate().map(|(index, item)| self.requirement(index, item)).collect();
        let mut indexes = BTreeMap::new();
        for (index, Requirement { id, .. }) in list.iter().enumerate() {
            if !id.is_empty() && indexes.insert(id.clone(), index).is_some() {
                self.fault(index, ID, format!("`{id}` is listed twice"));
            }
        }
        for (index, (requirement, item)) in list.iter_mut().zip(items).enumerate() {
            let Some(parent) = self.id(index, item, PARENT) else { continue };
            requirement.parent = indexes.get(&parent).copied();
            if requirement.parent.is_none() {
                self.fault(index, PARENT, format!("the file has no requirement `{parent}`"));
            }
        }
        for (index, item) in items.iter().enumerate() {
            for (member, value) in item.as_object().into_iter().flatten() {
                if let Some(id) = unlisted_within(value, &indexes) {
                    let message = format!(
                        "`{id}` is nested here, where it would not be traced; move it to the \
                         top-level list and give it a `{PARENT}`"
                    );
                    self.fault(index, member, message);
                }
            }
        }
        let outline = outline(&list);
        let mut unreached: BTreeMap<_, _> = list.iter().map(|one| &one.id).enumerate().collect();
        for (index, _) in &outline {
            unreached.remove(index);
        }
        if let Some(first) = unreached.keys().next() {
            let message = format!("the parents of {} go in a circle", some_of(unreached.values()));
            self.fault(*first, PARENT, message);
        }
        Requirements { list, outline }
    }

    fn requirement(&mut self, index: usize, item: &Value) -> Requirement {
        for member in [ID, "title"] {
            if item[member].is_null() || item[member].as_str().is_some_and(|s| s.trim().is_empty())
            {
                self.fault(index, member, format!("every requirement needs its `{member}`"));
            }
        }
        let id = self.id(index, item, ID).unwrap_or_default();
        if id.contains(',') {
            self.fault(index, ID, format!("no test can name `{id}`, since a comma separates ids"));
        }
        let (title, text) = (self.prose(index, item, "title"), self.prose(index, item, "text"));
        Requirement { id, title, text, parent: None }
    }

    fn id(&mut self, index: usize, item: &Value, member: &str) -> Option<String> {
        match &item[member] {
            Value::Null => None,
            Value::String(id) => Some(normal(id)).filter(|id| !id.is_empty()),
            Value::Number(number) if number.is_u64() => Some(number.to_string()),
            _ => {
                self.fault(index, member, "an id needs quotes here, or 1.10 would be read as 1.1");
                None
            }
        }
    }

    fn prose(&mut self, index: usize, item: &Value, member: &str) -> Option<String> {
        match &item[member] {
            Value::Null => None,
            Value::String(text) => Some(text.trim().to_owned()),
            Value::Array(_) | Value::Object(_) => {
                self.fault(index, member, "expected text; put it in quotes");
                None
            }
            scalar => Some(scalar.to_string()),
        }
    }

    fn fault(&mut self, index: usize, member: &str, message: impl Into<String>) {
        self.faults.push(match &self.yaml {
            Some(yaml) => yaml.blame(&Key::default().index(index).child(member), invalid(message)),
            None => invalid(message).in_file(self.name).at_pointer(format!("/{index}/{member}")),
        });
    }
}
