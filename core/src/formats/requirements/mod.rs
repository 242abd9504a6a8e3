//! Requirements, from any number of files in any of the forms in which people keep them.
//!
//! Each reader gives [`Entry`] values, and `graph.rs` joins those of all files. A requirement that
//! a reader overlooked could never fail a trace, so a reader refuses what it cannot place.

pub(crate) mod accepted;
mod fields;
mod graph;
pub(crate) mod ids;
mod list;
mod markdown;
mod needs;
mod reqif;
mod table;
#[cfg(test)]
mod tests;

use std::io::Read;

use crate::base::json::Unique;
use serde::de::IgnoredAny;
use serde_json::Value;

pub(crate) use self::fields::Review;
pub(crate) use self::graph::{Requirement, Requirements};
use crate::base::{json, text, xml};
use crate::config::document::Document;
use crate::{Diagnostic, Problems};

/// The largest requirements file, in bytes.
pub const REQUIREMENTS_LIMIT: u64 = 32 << 20;

/// A requirement as one file states it.
#[derive(Default)]
struct Entry {
    place: Place,
    id: String,
    title: Option<String>,
    text: Option<String>,
    /// Each may list several ids.
    parents: Vec<String>,
    /// All that is left, by name, in the file's order.
    columns: Vec<(String, String)>,
}

#[derive(Clone, Default)]
enum Place {
    #[default]
    Unknown,
    Line(u64),
    /// An index in a YAML or JSON list.
    Item(usize),
}

/// What was read from one file.
struct Listing<'a> {
    name: &'a str,
    /// Where the file is YAML: it knows each item's line.
    yaml: Option<Document>,
    entries: Vec<Entry>,
    /// What looks like the start of a requirement and is none, with its line. Some file must list it.
    mentions: Vec<(u64, String)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// YAML or JSON, be it our list or sphinx-needs'.
    Data,
    Table,
    Markdown,
    Reqif,
}

impl Requirements {
    /// Reads each file, given by its name and its bytes. Every fault but the returned one goes to `problems`.
    pub(crate) fn read(
        files: &[(&str, &[u8])],
        problems: &mut Problems,
    ) -> Result<Self, Diagnostic> {
        let mut found = Problems::default();
        let listings: Result<Vec<_>, _> = (files.iter())
            .map(|(name, bytes)| {
                Listing::read(name, bytes, &mut found).map_err(|error| error.in_file(name))
            })
            .collect();
        let requirements = listings.map(|listings| Self::join(listings, &mut found));
        let first = requirements.and_then(|joined| found.take_error().map(|()| joined));
        problems.extend(found.into_vec());
        first
    }
}

/// Whether a file that nobody named as requirements is meant as such. It may still have faults.
pub(crate) fn recognises(name: &str, bytes: &[u8]) -> bool {
    let (Some(form), Ok(text)) = (Form::of_name(name), decode(bytes)) else { return false };
    let is_named_so = name.to_lowercase().starts_with("requirements.");
    match form {
        // Ansible and Helm have a `requirements.yaml` too.
        Form::Data => list::has_ids(&text) || needs::has_needs(&text),
        Form::Table => is_named_so || table::has_header(&text),
        Form::Markdown => is_named_so || markdown::has_requirement(&text),
        Form::Reqif => true,
    }
}

/// Whether [`recognises`] could say yes, so that other files need not be read.
pub(crate) fn has_known_extension(name: &str) -> bool {
    Form::of_name(name).is_some()
}

impl<'a> Listing<'a> {
    fn read(name: &'a str, bytes: &[u8], problems: &mut Problems) -> Result<Self, Diagnostic> {
        let text = decode(bytes)?;
        let form = Form::of_name(name).unwrap_or_else(|| Form::of_text(&text));
        // A changed letter that cannot be decoded would leave the digest as it was.
        if form != Form::Data && text.contains(['\u{fffd}', '\0']) {
            return Err(invalid("the file is not UTF-8, nor UTF-16 with a byte order mark")
                .with_help("save it as UTF-8; in Excel, choose CSV UTF-8"));
        }
        let entries = match form {
            Form::Data => return Self::read_data(name, text, problems),
            Form::Table => table::read(&text)?,
            Form::Markdown => {
                let entries = markdown::read(&text)?;
                let mentions = markdown::mentions(&text, &entries)?;
                return Ok(Self { name, yaml: None, entries, mentions });
            }
            Form::Reqif => reqif::read(&text)?,
        };
        Self::filled(name, entries)
    }

    /// JSON has its own parser, since YAML's refuses the escapes in which JSON writes an emoji.
    fn read_data(name: &'a str, text: String, problems: &mut Problems) -> Result<Self, Diagnostic> {
        let (yaml, value) = match json::read::<Value>(text.as_bytes()) {
            Ok(value) => {
                if value.as_array().is_some_and(|items| items.iter().all(Value::is_object)) {
                    // A lost `},{` makes two requirements one, with each member twice.
                    json::read::<Vec<Unique<String, IgnoredAny>>>(text.as_bytes())?;
                }
                (None, value)
            }
            Err(error) if name.to_lowercase().ends_with(".json") => return Err(error),
            Err(_) => match Document::from_text(name, text) {
                Ok((document, value)) => (Some(document), value),
                Err(error) => return Err(Diagnostic { code: invalid("").code, ..error }),
            },
        };
        if value.get("versions").is_some() {
            return Self::filled(name, needs::read(&value)?);
        }
        let mut listing = Self { name, yaml, entries: Vec::new(), mentions: Vec::new() };
        listing.entries = list::read(&value, &listing, problems)?;
        Ok(listing)
    }

    fn filled(name: &'a str, entries: Vec<Entry>) -> Result<Self, Diagnostic> {
        if entries.is_empty() {
            return Err(invalid(
                "the file holds no requirement, apart from any headings and notes",
            ));
        }
        Ok(Self { name, yaml: None, entries, mentions: Vec::new() })
    }

    /// Says where a problem is. `member` counts only in a list.
    fn blame(&self, place: &Place, member: &str, problem: Diagnostic) -> Diagnostic {
        match (place, &self.yaml) {
            (Place::Item(index), Some(yaml)) => {
                yaml.blame(&crate::config::Key::default().index(*index).child(member), problem)
            }
            (Place::Item(index), None) => {
                problem.in_file(self.name).at_pointer(format!("/{index}/{member}"))
            }
            (Place::Line(line), _) => problem.in_file(self.name).at_line(*line),
            (Place::Unknown, _) => problem.in_file(self.name),
        }
    }
}

impl Form {
    fn of_name(name: &str) -> Option<Self> {
        match &*name.rsplit_once('.')?.1.to_lowercase() {
            "yaml" | "yml" | "json" => Some(Self::Data),
            "csv" | "tsv" | "tab" => Some(Self::Table),
            "md" | "markdown" => Some(Self::Markdown),
            "reqif" => Some(Self::Reqif),
            _ => None,
        }
    }

    /// For text with no telling name, as JavaScript passes it.
    fn of_text(text: &str) -> Self {
        if xml::root(text.as_bytes()).is_some_and(|(root, _)| root == "REQ-IF") {
            Self::Reqif
        } else if list::has_ids(text) || needs::has_needs(text) {
            Self::Data
        } else if markdown::has_requirement(text) {
            Self::Markdown
        } else if table::has_header(text) {
            Self::Table
        } else {
            Self::Data
        }
    }
}

fn decode(bytes: &[u8]) -> Result<String, Diagnostic> {
    if bytes.len() as u64 > REQUIREMENTS_LIMIT {
        return Err(text::too_large("the file", REQUIREMENTS_LIMIT));
    } else if bytes.starts_with(b"PK\x03\x04") {
        return Err(invalid("this is a zip file, as .xlsx, .ods and .reqifz files are")
            .with_help("save a spreadsheet as CSV, or unpack the .reqif file"));
    }
    let mut text = String::new();
    let mut decoded = text::decode(bytes, xml::declared_encoding(bytes));
    decoded.read_to_string(&mut text).map_err(|cause| text::unreadable(&cause))?;
    if text.trim().is_empty() {
        return Err(invalid("the file is empty"));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("requirements-invalid", message)
}
