//! The short way to write a case. Most have no link and nothing to say, so that their object is
//! nearly all fixed text, which serde would escape anew each time.

use std::io;

use serde_json::to_writer;

use crate::formats::results::{Case, Suite, Time};

const UNLINKED: &[u8] = concat!(
    r#","confirms":[],"tags":[],"deadline_ms":null,"requires_sim":null,"#,
    r#""artifacts":{"mcap":null,"stdout":null,"stderr":null,"attachments":[]}"#
)
.as_bytes();

/// Whether [`write`] loses nothing of a case that neither opens `suite` nor ends the array.
pub(super) fn suits(case: &Case, suite: &Suite) -> bool {
    let Case {
        suite: _,
        classname,
        name: _,
        ordinal: 1,
        status: _,
        time,
        file: None,
        line: None,
        notes,
        output,
        properties: _,
        attributes,
        links: None,
    } = case
    else {
        return false;
    };
    time.is_none_or(|time| time == Time::measured(time.nanoseconds / 1_000_000 * 1_000_000))
        && !classname.contains(':')
        && notes.is_empty()
        && output.is_empty()
        && !output.clipped
        && attributes.is_empty()
        && suite.parent.is_none()
}

/// Appends the bytes that the case's `Record` would give.
pub(super) fn write(line: &mut Vec<u8>, case: &Case, id: &str, suite: &Suite) -> io::Result<()> {
    line.extend_from_slice(br#"{"schema_version":2,"test_id":"#);
    to_writer(&mut *line, id)?;
    line.extend_from_slice(br#","nodeid":null,"nodeid_slug":null,"result":"#);
    to_writer(&mut *line, &case.status)?;
    line.extend_from_slice(br#","duration_ms":"#);
    to_writer(&mut *line, &case.duration_ms())?;
    line.extend_from_slice(UNLINKED);
    if !case.properties.is_empty() {
        line.extend_from_slice(br#","properties":"#);
        to_writer(&mut *line, &case.properties)?;
    }
    line.extend_from_slice(br#","suite":"#);
    to_writer(&mut *line, &suite.name)?;
    line.push(b'}');
    Ok(())
}
