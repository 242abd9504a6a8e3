//! What the name of a column, an attribute or a field means.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::words::is_among;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Id,
    Title,
    Text,
    Parent,
    /// How the requirement is verified.
    Method,
    /// Where an inspection or an analysis is written down.
    Record,
    Other,
}

/// The names of each role, as [`plain`] gives them.
const NAMES: [(Role, &str); 6] = [
    (
        Role::Id,
        "externalid id requirementid requirementsid reqid reqno requirementno requirementnumber \
         requirementkey uid identifier objectidentifier key issuekey iepuid",
    ),
    (
        Role::Title,
        "title name summary heading requirementtitle requirementname reqtitle objectheading \
         reqifname titel titre",
    ),
    (
        Role::Text,
        "text description statement content body details specification requirementtext reqtext \
         requirementdescription requirementstatement objecttext reqiftext beschreibung anforderung",
    ),
    (
        Role::Parent,
        "parent parents parentid parentids parentkey parentexternalid parentexternalids parentreq \
         parentrequirement parentrequirements derivedfrom derivesfrom derives refines satisfies",
    ),
    (
        Role::Method,
        "verification verificationmethod verificationmethods verificationtype verifymethod method verifiedby",
    ),
    (
        Role::Record,
        "record evidence verificationrecord verificationevidence reviewrecord inspectionrecord \
         analysisrecord",
    ),
];

/// An inspection or an analysis that stands in for tests.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Review {
    /// As the requirements file words it.
    pub(crate) method: String,
    /// The document in which it is written down. Parity does not read it.
    pub(crate) record: String,
}

impl Role {
    pub(super) fn of(name: &str) -> Self {
        let name = plain(name);
        NAMES
            .iter()
            .find(|(_, names)| is_among(names, &name))
            .map_or(Self::Other, |(role, _)| *role)
    }
}

impl Review {
    /// Finds a review in a requirement's further columns, and takes its record out of them. `Err` holds a method that has no record.
    pub(super) fn take(columns: &mut Vec<(String, String)>) -> Result<Option<Self>, String> {
        let roles: Vec<_> = columns.iter().map(|(name, _)| Role::of(name)).collect();
        let values = |wanted| {
            let found = columns.iter().zip(&roles).filter(|(_, role)| **role == wanted);
            let filled = found.map(|((_, value), _)| &**value).filter(|value| !is_blank(value));
            Vec::from_iter(filled).join(", ")
        };
        let (method, record) = (values(Role::Method), values(Role::Record));
        if !needs_no_test(&method) {
            return Ok(None);
        } else if record.is_empty() || is_unwritten(&record) {
            return Err(method);
        }
        let mut roles = roles.iter();
        columns.retain(|_| roles.next() != Some(&Role::Record));
        Ok(Some(Self { method, record }))
    }
}

/// A name in lower case, with only its letters and digits.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a column says that its row or object is a heading.
pub(super) fn marks_heading(name: &str, value: &str) -> bool {
    value.eq_ignore_ascii_case("heading")
        && is_among("type objecttype artifacttype itemtype ieobjecttype", &plain(name))
}

/// Whether a cell says that it holds nothing.
pub(super) fn is_blank(value: &str) -> bool {
    matches!(&*plain(value), "" | "na" | "none" | "null" | "no" | "false")
}

/// Whether a cell names no document, as `TBD (Q3)`, `in progress`, `yes` and `#REF!` do not.
fn is_unwritten(record: &str) -> bool {
    let record = record.to_lowercase();
    let words = Vec::from_iter(
        record.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()),
    );
    let has = |list| words.iter().any(|word| is_among(list, word));
    let is_reference = record.contains(|c: char| ('1'..='9').contains(&c))
        || record.trim_end_matches('.').contains('.');
    has("tbd tbc tba todo wip pending failed later")
        || (!is_reference
            && (words.len() < 2 || has("no none not n yet progress draft planned missing open to")))
}

/// Whether a further column holds wording, whose change must be noticed as that of the text is.
pub(super) fn holds_wording(name: &str, value: &str, has_text: bool) -> bool {
    let name = plain(name);
    let words =
        "text txt statement description detail shall criteri condition constraint limit threshold";
    let is_named_so = words.split(' ').any(|word| name.contains(word));
    let is_sentence = value.split_whitespace().count() >= 3;
    is_named_so || (is_sentence && (!has_text || name.contains("requirement")))
}

/// `Inspection, Test` still needs a test. Tables often give a method by its first letter.
fn needs_no_test(method: &str) -> bool {
    let method = method.to_lowercase();
    let words = || method.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_review = |word| is_among("inspection analysis review i a", word);
    let is_filler = |word| is_among("by and or code design static visual manual", word);
    words().any(is_review) && words().all(|word| is_review(word) || is_filler(word))
}
