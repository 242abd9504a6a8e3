//! Our own form: a YAML or JSON list.

use std::collections::BTreeSet;

use serde_json::Value;

use super::fields::Role;
use super::ids::normal;
use super::{Entry, Listing, Place, invalid};
use crate::{Diagnostic, Problems};

pub(super) const ID: &str = "external_id";
pub(super) const PARENT: &str = "parent_external_id";
const PARENTS: &str = "parent_external_ids";

/// Whether the text has our id as a member, and not as the name of a column.
pub(super) fn has_ids(text: &str) -> bool {
    let mut after_each = text.split(ID).skip(1);
    after_each.any(|rest| rest.trim_start_matches(['"', '\'', ' ']).starts_with(':'))
}

pub(super) fn read(
    value: &Value,
    file: &Listing<'_>,
    problems: &mut Problems,
) -> Result<Vec<Entry>, Diagnostic> {
    let Value::Array(items) = value else {
        let message = format!("expected a list of requirements, each with `{ID}` and `title`");
        return Err(invalid(message).with_help(format!(
            "start the file with a line such as `- {{{ID}: REQ-1, title: Stops in time}}`"
        )));
    };
    let mut reader = Reader { file, problems };
    let entries: Vec<_> =
        items.iter().enumerate().map(|(index, item)| reader.entry(index, item)).collect();
    let listed = entries.iter().map(|entry| &*entry.id).collect();
    for (index, item) in items.iter().enumerate() {
        for (member, value) in item.as_object().into_iter().flatten() {
            if let Some(id) = unlisted_within(value, &listed) {
                let message = format!(
                    "`{id}` is nested here, where it would not be traced; move it to the \
                     top-level list and give it a `{PARENT}`"
                );
                reader.fault(index, member, message);
            }
        }
    }
    Ok(entries)
}

/// A value as the text of a cell. `None` if it is empty, or holds members.
pub(super) fn cell(value: &Value) -> Option<String> {
    let text = match value {
        Value::Null | Value::Object(_) => return None,
        Value::String(text) => text.trim().to_owned(),
        Value::Array(items) => Vec::from_iter(items.iter().filter_map(cell)).join(", "),
        scalar => scalar.to_string(),
    };
    Some(text).filter(|text| !text.is_empty())
}

/// A requirement inside a member such as `children`, that the list lacks.
fn unlisted_within(value: &Value, listed: &BTreeSet<&str>) -> Option<String> {
    let within = |inner| unlisted_within(inner, listed);
    match value {
        Value::Array(items) => items.iter().find_map(within),
        Value::Object(members) => {
            let id = members.get(ID).filter(|_| {
                members.keys().any(|name| matches!(Role::of(name), Role::Title | Role::Text))
            });
            let id =
                id.map(|id| id.as_str().map_or_else(|| id.to_string(), |id| normal(id).into()));
            id.filter(|id| !listed.contains(&**id)).or_else(|| members.values().find_map(within))
        }
        _ => None,
    }
}

struct Reader<'a> {
    file: &'a Listing<'a>,
    problems: &'a mut Problems,
}

impl Reader<'_> {
    fn entry(&mut self, index: usize, item: &Value) -> Entry {
        for member in [ID, "title"] {
            if item[member].is_null() || item[member].as_str().is_some_and(|s| s.trim().is_empty())
            {
                self.fault(index, member, format!("every requirement needs its `{member}`"));
            }
        }
        let id = self.id(index, ID, &item[ID]).unwrap_or_default();
        let title = self.prose(index, item, "title");
        let mut members = item.as_object().into_iter().flatten().filter(|_| item["text"].is_null());
        let described =
            members.find(|(name, value)| value.is_string() && Role::of(name) == Role::Text);
        let text_member = described.map_or("text", |(name, _)| name);
        let text = self.prose(index, item, text_member);
        let mut parents = Vec::new();
        for member in [PARENT, PARENTS] {
            let value = &item[member];
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            parents.extend(values.iter().filter_map(|value| self.id(index, member, value)));
        }
        let members = item.as_object().into_iter().flatten();
        let columns = members
            .filter(|(name, _)| {
                ![ID, "title", text_member, PARENT, PARENTS].contains(&name.as_str())
            })
            .filter_map(|(name, value)| Some((name.clone(), cell(value)?)));
        Entry { place: Place::Item(index), id, title, text, parents, columns: columns.collect() }
    }

    fn id(&mut self, index: usize, member: &str, value: &Value) -> Option<String> {
        match value {
            Value::Null => None,
            Value::String(id) => Some(normal(id).into_owned()).filter(|id| !id.is_empty()),
            Value::Number(number) if number.is_u64() => Some(number.to_string()),
            _ => {
                self.fault(index, member, "an id needs quotes here, or 1.10 would be read as 1.1");
                None
            }
        }
    }

    fn prose(&mut self, index: usize, item: &Value, member: &str) -> Option<String> {
        match &item[member] {
            Value::Array(_) | Value::Object(_) => {
                self.fault(index, member, "expected text; put it in quotes");
                None
            }
            scalar => cell(scalar),
        }
    }

    fn fault(&mut self, index: usize, member: &str, message: impl Into<String>) {
        self.problems.push(self.file.blame(&Place::Item(index), member, invalid(message)));
    }
}
