//! Markdown, in which a heading that starts with an id begins a requirement.

use std::collections::BTreeSet;

use super::fields::{Review, Role};
use super::ids::{has_only_id_characters, is_shaped_like_id, letters};
use super::{Entry, Place, invalid};
use crate::Diagnostic;

/// A line such as `ASIL: B` is a further column if its value is no longer than this.
const COLUMN_LENGTH: usize = 40;

enum Block<'t> {
    Heading(usize, &'t str),
    Prose,
    Code,
    /// A comment, or the line beneath a heading.
    Hidden,
}

/// A requirement whose section has not ended.
struct Open {
    level: usize,
    index: usize,
}

pub(super) fn has_requirement(text: &str) -> bool {
    text.lines().filter_map(marked_heading).any(|(_, title)| split_id(title).is_some())
}

pub(super) fn read(text: &str) -> Result<Vec<Entry>, Diagnostic> {
    let (mut entries, mut open) = (Vec::<Entry>::new(), Vec::<Open>::new());
    let mut enclosing = Vec::new();
    for ((line, block), number) in blocks(text)?.into_iter().zip(1..) {
        if let Block::Heading(level, title) = block {
            open.retain(|outer| outer.level < level);
            if let Some((id, title)) = split_id(title) {
                enclosing.push(open.last().map(|outer| entries[outer.index].id.clone()));
                open.push(Open { level, index: entries.len() });
                let title = Some(title.to_owned()).filter(|title| !title.is_empty());
                let place = Place::Line(number);
                entries.push(Entry { place, id, title, ..Entry::default() });
                continue;
            }
        }
        let Some(entry) = open.last().map(|inner| &mut entries[inner.index]) else { continue };
        let is_text = match block {
            Block::Hidden => false,
            Block::Prose => field(line).is_none_or(|(name, value)| add_field(entry, name, value)),
            Block::Code | Block::Heading(..) => true,
        };
        if is_text {
            entry.text.get_or_insert_default().extend([line, "\n"]);
        }
    }
    if entries.is_empty() {
        return Err(invalid("no heading starts with an id")
            .with_help("begin each requirement with a heading such as `## REQ-1: Stops in time`"));
    }
    for (entry, enclosing) in entries.iter_mut().zip(enclosing) {
        if entry.parents.is_empty() {
            entry.parents.extend(enclosing);
        }
        let is_reviewed =
            Review::take(&mut entry.columns.clone()).is_ok_and(|review| review.is_some());
        let tells_of_review = |line: &&str| {
            is_reviewed
                && field(line)
                    .is_some_and(|(name, _)| matches!(Role::of(name), Role::Method | Role::Record))
        };
        let text = entry.text.take().unwrap_or_default();
        let text = Vec::from_iter(text.lines().filter(|line| !tells_of_review(line))).join("\n");
        entry.text = Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    }
    Ok(entries)
}

/// The ids of the file's own kind that stand anywhere in a heading, or first in an item or a table's row.
pub(super) fn mentions(text: &str, entries: &[Entry]) -> Result<Vec<(u64, String)>, Diagnostic> {
    let starts: BTreeSet<_> = entries.iter().map(|entry| letters(&entry.id)).collect();
    let id_at = |text: &str| {
        let start = letters(text);
        let mut rest = text[start.len()..].chars();
        let joint = rest.next().filter(|c| !c.is_alphabetic() && starts.contains(start))?;
        let number = if joint.is_ascii_digit() { &text[start.len()..] } else { rest.as_str() };
        let length = number
            .find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c))
            .unwrap_or(number.len());
        let id = text[..text.len() - number.len() + length].trim_end_matches(['.', '_', '-']);
        number.starts_with(|c: char| c.is_ascii_digit()).then(|| id.to_owned())
    };
    let mut found = Vec::new();
    for ((line, block), number) in blocks(text)?.into_iter().zip(1..) {
        let line = line.trim_start();
        let id = match block {
            Block::Heading(_, title) if split_id(title).is_none() => {
                let mut joints =
                    title.match_indices([' ', '(', '[', '*', '`']).map(|(at, _)| at + 1);
                id_at(title).or_else(|| joints.find_map(|at| id_at(&title[at..])))
            }
            Block::Prose if line.starts_with("<h") => {
                line.split_once('>').and_then(|(_, title)| id_at(title))
            }
            Block::Prose if line.starts_with(['|', '-', '*']) => {
                id_at(line.trim_start_matches(['|', '-', '*', '`', ' ']))
            }
            _ => None,
        };
        found.extend(id.map(|id| (number, id)));
    }
    Ok(found)
}

/// Whether the line stays part of the text. `Limit: 100 ms` does, so that a change to it is noticed.
fn add_field(entry: &mut Entry, name: &str, value: &str) -> bool {
    let role = Role::of(name);
    match role {
        Role::Parent => entry.parents.push(without_links(value)),
        Role::Method | Role::Record => entry.columns.push((name.into(), value.into())),
        Role::Other if value.chars().count() <= COLUMN_LENGTH => {
            entry.columns.push((name.into(), value.into()));
        }
        _ => {}
    }
    role != Role::Parent
}

/// Reads `Name: value`, also in bold or as an item of a list.
fn field(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim_start_matches(['-', '*', '+', '_', ' ']).split_once(':')?;
    let name = name.trim_end_matches(['*', '_']);
    let value = value.trim_start_matches(['*', '_']).strip_prefix([' ', '\t'])?.trim();
    let is_name = name.chars().all(|c| c.is_alphanumeric() || " _-".contains(c));
    (is_name && (1..=2).contains(&name.split_whitespace().count()) && !value.is_empty())
        .then_some((name, value))
}

/// Turns `[SYS-1](system.md#sys-1)` into `SYS-1`.
fn without_links(value: &str) -> String {
    let mut parts = value.split("](");
    let first = parts.next().into_iter();
    let text: String = first
        .chain(parts.map(|part| part.split_once(')').map_or(part, |(_, rest)| rest)))
        .collect();
    text.replace(['[', ']', '`', '*', '\\'], "").trim_end_matches('.').to_owned()
}

/// The id and the title of a heading such as `3.1 **REQ-1**: Stops`.
fn split_id(heading: &str) -> Option<(String, &str)> {
    let mut heading = heading;
    while let Some((_, rest)) = heading.split_once('>').filter(|_| heading.starts_with('<')) {
        heading = rest.trim_start();
    }
    let is_number = |word: &str| word.chars().all(|c| c.is_ascii_digit() || c == '.');
    let numbered = heading.split_once(' ').filter(|(first, _)| is_number(first));
    let heading = numbered
        .map_or(heading, |(_, rest)| rest)
        .trim_start_matches(['*', '_', '`', '[', '(', ' ']);
    let end = heading.find(|c: char| !c.is_alphanumeric() && !"-_.\\".contains(c));
    let (word, rest) = heading.split_at(end.unwrap_or(heading.len()));
    let id = word.replace('\\', "").trim_end_matches(['.', '_', '-']).to_owned();
    let rest =
        rest.strip_prefix("](").and_then(|link| Some(link.split_once(')')?.1)).unwrap_or(rest);
    let rest = rest.trim_start_matches(['*', '`', ']', ')']);
    // A colon shows that `BRAKE_STOP` or `ISO-4` is meant as an id.
    let is_labelled = rest.starts_with(':')
        && id.starts_with(char::is_uppercase)
        && ((id.contains(['-', '_']) && !id.contains(char::is_lowercase))
            || id.contains(|c: char| c.is_ascii_digit()))
        && has_only_id_characters(&id);
    let title = rest.trim_start_matches(|c: char| c.is_whitespace() || ":-–—|*".contains(c));
    (is_labelled || is_shaped_like_id(&id)).then_some((id, title.trim_end_matches('*')))
}

/// Each line with what it is.
fn blocks(text: &str) -> Result<Vec<(&str, Block<'_>)>, Diagnostic> {
    let mut blocks = Vec::<(&str, Block<'_>)>::new();
    let (mut fence, mut comment) = (None::<(&str, u64)>, None::<u64>);
    for (line, number) in text.lines().zip(1..) {
        let trimmed = line.trim();
        let block = if let Some((opening, start)) = fence {
            if fence_of(trimmed) == Some(opening) && trimmed != opening {
                return Err(invalid("this code block is not closed before the next one begins")
                    .at_line(start));
            }
            let is_end =
                fence_of(trimmed).is_some_and(|end| end == trimmed && end.starts_with(opening));
            fence = fence.filter(|_| !is_end);
            Block::Code
        } else if comment.is_some() || trimmed.starts_with("<!--") {
            let after = trimmed.split_once("-->").map(|(_, after)| after);
            comment = comment.or(Some(number)).filter(|_| after.is_none());
            if after.is_none_or(str::is_empty) { Block::Hidden } else { Block::Prose }
        } else if let Some(opening) = fence_of(trimmed.trim_start_matches(['-', '*', '+', ' '])) {
            fence = Some((opening, number));
            Block::Code
        } else if let Some((level, title)) = marked_heading(line) {
            Block::Heading(level, title)
        } else if let (Some(level), Some((above, block @ Block::Prose))) =
            (underline(trimmed), blocks.last_mut())
            && !above.trim().is_empty()
            && field(above).is_none_or(|_| split_id(above).is_some())
        {
            *block = Block::Heading(level, above.trim());
            Block::Hidden
        } else if underline(trimmed).is_some() {
            Block::Hidden
        } else {
            Block::Prose
        };
        blocks.push((line, block));
    }
    match fence.map(|(_, line)| ("code block", line)).or(comment.map(|line| ("comment", line))) {
        Some((what, line)) => {
            Err(invalid(format!("this {what} is not closed, and would hide what follows"))
                .at_line(line))
        }
        None => Ok(blocks),
    }
}

/// The backticks or tildes with which a line opens or closes a code block.
fn fence_of(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    let fence = &line[..line.len() - rest.len()];
    (fence.len() >= 3 && !rest.contains('`')).then_some(fence)
}

/// The level and the text of a heading that starts with `#`. People leave out the space in `##REQ-1`.
fn marked_heading(line: &str) -> Option<(usize, &str)> {
    let marked = Some(line.trim_start_matches(' ')).filter(|rest| line.len() - rest.len() < 4)?;
    let title = marked.trim_start_matches('#');
    let level = marked.len() - title.len();
    let is_heading = title.starts_with(char::is_whitespace) || split_id(title).is_some();
    let closed = title.trim_end().trim_end_matches('#');
    let title = if closed.ends_with(' ') { closed } else { title };
    ((1..=6).contains(&level) && is_heading).then_some((level, title.trim()))
}

/// The level that a line of `=` or `-` gives to the line above it.
fn underline(line: &str) -> Option<usize> {
    let is_all = |mark| line.len() > 1 && line.chars().all(|c| c == mark);
    ['=', '-'].into_iter().position(is_all).map(|index| index + 1)
}
