//! ReqIF, the form in which DOORS, Polarion, Codebeamer and others exchange requirements.

mod document;

use std::collections::BTreeMap;

use self::document::{Document, Object};
use super::fields::{Role, marks_heading, plain};
use super::{Entry, Place, invalid};
use crate::Diagnostic;
use crate::base::words::is_among;

/// The types of object that structure a document, and require nothing.
const PROSE: &str = "heading headingtype section chapter folder text information info comment note";
/// The relations from a child to its parent, and those the other way. Any other says "see also".
const UPWARDS: &str = "parent hasparent childof ischildof derive refine satisfy derives derivesfrom derivedfrom \
    isderivedfrom refines satisfies satisfaction implements realizes";
const DOWNWARDS: &str = "child parentof isparentof refinedby isrefinedby satisfiedby \
    issatisfiedby implementedby isimplementedby decomposedinto";

pub(super) fn read(text: &str) -> Result<Vec<Entry>, Diagnostic> {
    let document = Document::read(text)?;
    let mut entries = BTreeMap::new();
    for (index, object) in document.objects.iter().enumerate() {
        let read = entry(object, &document).map_err(|error| error.at_line(object.line))?;
        let Some(entry) = read else { continue };
        if entries.insert(&*object.identifier, (index, entry)).is_some() {
            let message = format!("two objects have the identifier `{}`", object.identifier);
            return Err(invalid(message).at_line(object.line));
        }
    }
    let related = document.relations.iter().filter_map(|relation| {
        let kind = plain(document.name(&relation.kind));
        let kind = ["relationship", "relation", "link", "requirement"]
            .iter()
            .fold(&*kind, |kind, word| kind.trim_end_matches(word));
        let (source, target) = (&relation.source, &relation.target);
        let upwards = is_among(UPWARDS, kind).then_some((source, target));
        upwards.or(is_among(DOWNWARDS, kind).then_some((target, source)))
    });
    for (child, parent) in related.chain(document.nestings()) {
        let parent = entries.get(&**parent).map(|(_, parent)| parent.id.clone());
        if let Some((_, child)) = entries.get_mut(&**child) {
            child.parents.extend(parent);
        }
    }
    let mut entries = Vec::from_iter(entries.into_values());
    entries.sort_by_key(|(index, _)| *index);
    Ok(entries.into_iter().map(|(_, entry)| entry).collect())
}

/// `None` for a heading, other prose, or an object that is deleted.
fn entry(object: &Object, document: &Document) -> Result<Option<Entry>, Diagnostic> {
    let mut entry = Entry { place: Place::Line(object.line), ..Entry::default() };
    let (mut ids, mut foreign_id, mut chapter) = (Vec::new(), None, None);
    let mut prefix = String::new();
    let mut is_prose = is_among(PROSE, &plain(document.name(&object.kind)));
    for (name, value) in document.values(object) {
        let plain_name = plain(name);
        is_prose |=
            marks_heading(name, &value) || (plain_name == "reqifforeigndeleted" && value == "true");
        match (&*plain_name, Role::of(name)) {
            ("reqifforeignid", _) => foreign_id = Some(value),
            ("reqifprefix", _) => prefix = value,
            ("reqifchaptername", _) => chapter = Some(value),
            (_, Role::Id) => ids.push((name, value)),
            (_, Role::Title) if entry.title.is_none() => entry.title = Some(value),
            // All of them are text, so that a change to any is noticed.
            ("reqifdescription", _) | (_, Role::Text) => {
                let text = entry.text.get_or_insert_default();
                text.extend([if text.is_empty() { "" } else { "\n" }, &value]);
            }
            (_, Role::Parent) => entry.parents.push(value),
            // When and by whom the tool's own copy was made.
            _ if plain_name.starts_with("reqifforeign") => {}
            _ => entry.columns.push((name.into(), value)),
        }
    }
    if is_prose || (chapter.is_some() && entry.text.is_none() && entry.title.is_none()) {
        return Ok(None);
    }
    if let [(one, _), (other, _), ..] = ids[..] {
        return Err(invalid(format!(
            "the attributes `{one}` and `{other}` could each hold the id"
        ))
        .with_help("export only the one that does"));
    }
    // DOORS gives a bare serial number as the foreign id, beside the id that people use.
    let id = ids
        .pop()
        .map(|(_, id)| id)
        .or(foreign_id.map(|id| if id.starts_with(&prefix) { id } else { prefix + &id }));
    entry.id = id.unwrap_or_else(|| object.identifier.clone());
    entry.title = entry.title.or(chapter).or_else(|| object.long_name.clone());
    Ok(Some(entry))
}
