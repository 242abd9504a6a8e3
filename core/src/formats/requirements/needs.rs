//! The `needs.json` of sphinx-needs.

use serde_json::{Map, Value};

use super::fields::{Role, plain};
use super::ids::letters;
use super::list::cell;
use super::{Entry, invalid};
use crate::Diagnostic;
use crate::base::words::{is_among, some_of};

/// The types of need that stand for tests or code, and so are no requirements.
const OTHER_TYPES: &str = "test testcase tc impl implementation testfile testsuite";
/// Sphinx's own fields that say nothing to a reader of the matrix.
const INTERNAL: &str = "id title content description full_title id_complete id_parent id_prefix \
    docname doctype lineno lineno_content content_id content_node target_id refid external_css \
    external_url layout style template pre_template post_template pre_content post_content \
    modifications sections section_name signature type type_name type_color type_prefix type_style \
    parent_need parent_needs constraints constraints_error constraints_passed max_amount \
    max_content_lines collapse hide delete jinja_content";

pub(super) fn has_needs(text: &str) -> bool {
    text.contains("\"versions\"") && text.contains("\"needs\"")
}

pub(super) fn read(file: &Value) -> Result<Vec<Entry>, Diagnostic> {
    let needs = current(file)?["needs"].as_object();
    let needs = needs.ok_or_else(|| invalid("the current version has no `needs`"))?;
    let mut listed: Vec<_> = needs.iter().filter(|(_, need)| is_requirement(need)).collect();
    listed.sort_by_key(|(_, need)| (need["docname"].as_str(), need["lineno"].as_u64()));
    Ok(listed.into_iter().map(|(id, need)| entry(id, need, needs)).collect())
}

fn current(file: &Value) -> Result<&Value, Diagnostic> {
    let versions =
        file["versions"].as_object().ok_or_else(|| invalid("`versions` is no object"))?;
    match file["current_version"].as_str() {
        Some(name) => versions.get(name),
        None => versions.values().next().filter(|_| versions.len() == 1),
    }
    .ok_or_else(|| {
        invalid(format!(
            "`current_version` names none of the versions {}",
            some_of(versions.keys())
        ))
    })
}

/// An external need belongs to another project, whose tests are not at hand.
fn is_requirement(need: &Value) -> bool {
    let kind = plain(need["type"].as_str().unwrap_or_default());
    need["is_external"] != true && !is_among(OTHER_TYPES, &kind)
}

fn entry(id: &str, need: &Value, needs: &Map<String, Value>) -> Entry {
    let mut entry = Entry {
        id: id.into(),
        title: cell(&need["full_title"]).or_else(|| cell(&need["title"])),
        text: cell(&need["content"]).or_else(|| cell(&need["description"])),
        ..Entry::default()
    };
    // `links` also means "see also", so it names a parent only among a higher kind of need.
    let is_higher =
        |other: &str| needs.get(other).is_some_and(|target| level(other, target) < level(id, need));
    for (name, value) in need.as_object().into_iter().flatten() {
        let is_upwards = Role::of(name) == Role::Parent
            || is_among("parent_need parent_needs implements fulfils fulfills specifies", name);
        if is_upwards || name == "links" {
            let parents = targets(value).filter(|target| is_upwards || is_higher(target));
            let parents = parents.filter(|target| needs.get(*target).is_none_or(is_requirement));
            entry.parents.extend(parents.map(Into::into));
        } else if !is_among(INTERNAL, name) && !name.ends_with("_back") && !value.is_boolean() {
            entry.columns.extend(cell(value).map(|text| (name.clone(), text)));
        }
    }
    entry
}

/// How far a need is from the customer, as its type and its id say.
fn level(id: &str, need: &Value) -> usize {
    let names = [plain(need["type"].as_str().unwrap_or_default()), letters(id).to_lowercase()];
    let has = |starts: &[&str]| {
        names.iter().any(|name| starts.iter().any(|start| name.starts_with(start)))
    };
    let levels: [&[&str]; 3] = [&["stk", "stake", "story", "goal"], &["sys", "feat"], &["req"]];
    let by_type = !names[0].starts_with("spec");
    levels.iter().position(|starts| by_type && has(starts)).unwrap_or(levels.len())
}

/// The needs that a link names. `REQ-1.part` names a part of one.
fn targets(link: &Value) -> impl Iterator<Item = &str> {
    let links = link.as_array().map_or(std::slice::from_ref(link), Vec::as_slice);
    let ids = links.iter().filter_map(Value::as_str).filter_map(|id| id.split(['.', '[']).next());
    ids.filter(|id| !id.is_empty())
}
