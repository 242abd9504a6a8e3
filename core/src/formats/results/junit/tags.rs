//! What the attributes of each JUnit start tag say.

use std::borrow::Cow;
use std::sync::Arc;

use super::time;
use super::totals::Totals;
use crate::base::text::excerpt;
use crate::base::xml;
use crate::base::xml::Element;
use crate::formats::results::handshake::{is_version, parse_version, version_property};
use crate::formats::results::links::PREFIX;
use crate::formats::results::{Case, Note, NoteKind, Property, Status, Suite, Time};
use crate::{Diagnostic, Problems};

/// The attributes that the model holds in fields, or counts for itself.
pub(in crate::formats::results) const SUITE_ATTRIBUTES: [&str; 8] =
    ["name", "time", "tests", "failures", "errors", "skipped", "disabled", "skips"];
pub(in crate::formats::results) const CASE_ATTRIBUTES: [&str; 5] =
    ["classname", "name", "time", "file", "line"];
pub(in crate::formats::results) const NOTE_ATTRIBUTES: [&str; 2] = ["message", "type"];

const ATTRIBUTE_LIMIT: usize = 1000;

pub(super) fn suite(
    element: &Element,
    parent: Option<usize>,
    problems: &mut Problems,
) -> Result<(Suite, Totals), Diagnostic> {
    let ([name, time, tests, failures, errors, ..], mut attributes) =
        split(element, SUITE_ATTRIBUTES)?;
    let [tests, failures, errors] =
        [tests, failures, errors].map(|count| count?.trim().parse::<usize>().ok());
    let totals =
        Totals { tests, failures: failures.unwrap_or(0).saturating_add(errors.unwrap_or(0)) };
    let mut properties = Vec::new();
    for version in attributes.extract_if(.., |attribute| is_version(&attribute.name)) {
        parse_version(&version.value)?;
        properties.push(version_property(&version.value));
    }
    let time = duration(time, element, &mut attributes, problems);
    let name = name.unwrap_or_default().into();
    Ok((Suite { name, parent, time, properties, attributes, ..Suite::default() }, totals))
}

/// `previous` is the case before, whose class name is shared where it is the same.
pub(super) fn case(
    element: &Element,
    suite: usize,
    previous: Option<&Case>,
    problems: &mut Problems,
) -> Result<Case, Diagnostic> {
    let ([classname, name, time, file, line], mut attributes) = split(element, CASE_ATTRIBUTES)?;
    if name.is_none() {
        let lack = element.lacks("name");
        problems.push(Diagnostic { severity: crate::Severity::Warning, ..lack });
    }
    let classname = classname.unwrap_or_default();
    let shared = previous.map(|case| &case.classname).filter(|known| ***known == *classname);
    let classname = shared.cloned().unwrap_or_else(|| Arc::from(classname));
    let mut case = Case::new(suite, classname, name.unwrap_or_default(), Status::Passed);
    case.time = duration(time, element, &mut attributes, problems);
    case.file = file.map(Into::into);
    case.line = line.as_ref().and_then(|line| line.parse().ok());
    attributes.extend(line.filter(|_| case.line.is_none()).map(|raw| Property::new("line", raw)));
    // GoogleTest's `RecordProperty` wrote attributes before it wrote <properties>.
    case.properties.extend(attributes.extract_if(.., |one| one.name.starts_with(PREFIX)));
    case.attributes = attributes;
    Ok(case)
}

pub(super) fn note(element: &Element, kind: NoteKind) -> Result<Note, Diagnostic> {
    let ([message, cause], attributes) = split(element, NOTE_ATTRIBUTES)?;
    Ok(Note { cause: cause.map(Into::into), attributes, ..Note::new(kind, message.as_deref(), "") })
}

/// The result that a case states in an attribute, as GoogleTest, CTest and behave do.
pub(super) fn stated_result(case: &Case) -> Option<NoteKind> {
    let stated = case.attributes.iter().filter(|one| matches!(&*one.name, "status" | "result"));
    let word = |one: &Property| one.value.to_ascii_lowercase().replace([' ', '-', '_'], "");
    let kinds = stated.filter_map(|attribute| match &*word(attribute) {
        "error" | "errored" | "hookerror" | "broken" | "crashed" | "aborted" | "interrupted"
        | "incomplete" | "timeout" | "timedout" => Some(NoteKind::Error),
        "fail" | "failed" | "failure" => Some(NoteKind::Failure),
        "notrun" | "disabled" | "skip" | "skipped" | "suppressed" | "ignored" | "untested"
        | "pending" | "todo" | "undefined" | "xfail" | "filtered" | "cancelled" | "canceled"
        | "notexecuted" | "inconclusive" | "blocked" => Some(NoteKind::Skipped),
        _ => None,
    });
    kinds.min_by_key(|kind| *kind == NoteKind::Skipped)
}

type Split<'a, const N: usize> = ([Option<Cow<'a, str>>; N], Vec<Property>);

/// The named attributes, and the others but for those of XML's own namespaces.
fn split<'a, const N: usize>(
    element: &Element<'a>,
    names: [&str; N],
) -> Result<Split<'a, N>, Diagnostic> {
    let mut others = Vec::<Property>::new();
    let named = element.attributes_and_others(names, |name, value| {
        if others.iter().any(|other| *other.name == *name) {
            return Err(xml::repeated(name));
        }
        if others.len() == ATTRIBUTE_LIMIT {
            let message = format!("a tag has more attributes than the limit of {ATTRIBUTE_LIMIT}");
            return Err(Diagnostic::error("too-large", message));
        }
        if xml::is_plain_name(name) {
            others.reserve_exact(1);
            others.push(Property::new(name, value.text()?));
        }
        Ok(())
    })?;
    Ok((named, others))
}

/// A time that cannot be read stays among the `attributes`.
fn duration(
    text: Option<Cow<'_, str>>,
    element: &Element,
    attributes: &mut Vec<Property>,
    problems: &mut Problems,
) -> Option<Time> {
    let text = text.filter(|text| !text.is_empty())?;
    let time = time::parse(&text);
    if time.is_none() {
        let message = format!("the time {} is not a number of seconds", excerpt(text.as_bytes()));
        problems.push(Diagnostic::warning("invalid-time", message).at_line(element.line()));
        attributes.push(Property::new("time", text));
    }
    time
}
