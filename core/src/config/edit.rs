//! Adds entries to a config's text, and keeps all else, comments included.
//!
//! YAML has several ways to write a mapping. An edit is tried for each, and the one that reads back
//! as the wanted value is taken.

use serde_json::Value;

use super::document::{Document, Key};
use crate::base::words::is_among;

/// The text with `source: test` in the `file_map` of the structure at `position`. `None` if it is
/// written in a way that this cannot edit, as with an alias.
pub(crate) fn with_mapped(text: &str, position: usize, source: &str, test: &str) -> Option<String> {
    let (document, mut wanted) = Document::from_text("", text.into()).ok()?;
    let structure = Key::default().child("structure").index(position);
    let (block, map) = (
        wanted.get_mut("structure")?.get_mut(position)?.as_object_mut()?,
        structure.child("file_map"),
    );
    let entry = format!("{}: {}", scalar(source), scalar(test));
    let start = |key: &Key| {
        let (line, column) = document.place(key)?;
        let line_start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
        Some((
            line_start + text[line_start..].char_indices().nth(column - 1)?.0,
            " ".repeat(column - 1),
        ))
    };
    let to_line_end =
        |at: usize| at..text[at..].find('\n').map_or(text.len(), |length| at + length);
    let edits = match block.get("file_map").map(Value::as_object) {
        Some(Some(entries)) if entries.contains_key(source) => {
            let line = to_line_end(start(&map.child(source))?.0);
            let ends = text[line.clone()]
                .match_indices([',', '}', '#'])
                .map(|(at, _)| line.start + at)
                .chain([line.end]);
            ends.map(|end| (line.start..text[..end].trim_end().len(), entry.clone())).collect()
        }
        Some(Some(entries)) if !entries.is_empty() => {
            let (at, indent) = entries.keys().filter_map(|name| start(&map.child(name))).max()?;
            let end = to_line_end(at).end;
            vec![
                (end..end, format!("\n{indent}{entry}")),
                (at..at, format!("{entry}\n{indent}")),
                (at..at, format!("{entry}, ")),
            ]
        }
        Some(_) => {
            let (at, _) = start(&map)?;
            let line = to_line_end(at);
            let ends = text[line.clone()]
                .match_indices([':', '}', ']'])
                .map(|(length, _)| at + length + 1);
            ends.map(|end| (at..end, format!("file_map: {{{entry}}}"))).collect()
        }
        None => {
            let (at, indent) =
                ["paths", "source_path"].iter().find_map(|name| start(&structure.child(name)))?;
            let (end, lines) = (to_line_end(at).end, format!("file_map:\n{indent}  {entry}"));
            vec![
                (end..end, format!("\n{indent}{lines}")),
                (at..at, format!("{lines}\n{indent}")),
                (at..at, format!("file_map: {{{entry}}}, ")),
            ]
        }
    };
    let mut entries = block.get("file_map").and_then(Value::as_object).cloned().unwrap_or_default();
    entries.insert(source.into(), test.into());
    block.insert("file_map".into(), entries.into());
    let mut texts = edits
        .into_iter()
        .map(|(bytes, new)| format!("{}{new}{}", &text[..bytes.start], &text[bytes.end..]));
    texts.find(|text| Document::from_text("", text.clone()).is_ok_and(|(_, value)| value == wanted))
}

/// Bare where YAML reads it back as the same text, in a list too.
pub(crate) fn scalar(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c))
        && (text == "." || text.trim_start_matches(['.', '_']).starts_with(char::is_alphabetic))
        && !is_among("true false null .inf .nan", &text.to_lowercase());
    if is_plain { text.to_owned() } else { quoted(text) }
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if is_unprintable(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

pub(crate) fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
