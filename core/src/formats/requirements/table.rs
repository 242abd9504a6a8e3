//! CSV and TSV, as spreadsheets save them.

use std::collections::BTreeMap;

use super::fields::{Role, marks_heading, plain};
use super::ids::is_shaped_like_id;
use super::{Entry, Place, invalid};
use crate::Diagnostic;
use crate::base::words::{first_of, is_among};

/// The header is looked for in this many rows, since a title or a cover may stand above it.
const HEADER_ROWS: usize = 50;
const COLUMN_LIMIT: usize = 1000;
const DELIMITERS: [u8; 3] = *b",;\t";

struct Row {
    line: u64,
    cells: Vec<String>,
    /// A quote opens in it and is not closed, so that it swallows the rows beneath.
    runs_on: bool,
}

struct Header {
    line: u64,
    delimiter: u8,
    names: Vec<String>,
    roles: Vec<Role>,
}

pub(super) fn has_header(text: &str) -> bool {
    Header::find(text).is_some_and(|header| header.has(Role::Id) && header.has_wording())
}

pub(super) fn read(text: &str) -> Result<Vec<Entry>, Diagnostic> {
    let header = Header::find(text).ok_or_else(|| invalid("the file has no row"))?;
    header.check().map_err(|error| error.at_line(header.line))?;
    let rows = rows(text, header.delimiter).filter(|row| row.line > header.line);
    let entry = |row: Row| header.entry(&row).map_err(|error| error.at_line(row.line)).transpose();
    let mut entries: Vec<_> = rows.filter_map(entry).collect::<Result<_, _>>()?;
    // Jira names a parent by its number, and not by its key.
    let number = |entry: &Entry| {
        entry
            .columns
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case("issue id"))
            .map(|(_, number)| number.clone())
    };
    let keys: BTreeMap<_, _> =
        entries.iter().filter_map(|entry| Some((number(entry)?, entry.id.clone()))).collect();
    for parent in entries.iter_mut().flat_map(|entry| &mut entry.parents) {
        keys.get(parent).into_iter().for_each(|key| parent.clone_from(key));
    }
    Ok(entries)
}

/// The rows that have something in them.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    let (mut reader, mut record) = (builder.from_reader(text.as_bytes()), csv::StringRecord::new());
    let next = move || {
        let (start, line) = (reader.position().byte() as usize, reader.position().line());
        // Text in memory, with rows of any length, gives the reader no cause for an error.
        reader.read_record(&mut record).ok().filter(|has_read| *has_read)?;
        let raw = text.get(start..reader.position().byte() as usize).unwrap_or_default();
        let blank_lines = raw.len() - raw.trim_start_matches('\n').len();
        let runs_on = raw.trim().contains('\n') && raw.matches('"').count() % 2 == 1;
        let mut cells: Vec<_> = record.iter().map(str::trim).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let cells = cells.into_iter().take(COLUMN_LIMIT + 1).map(Into::into).collect();
        Some(Row { line: line + blank_lines as u64, cells, runs_on })
    };
    std::iter::from_fn(next).filter(|row| !row.cells.is_empty())
}

impl Header {
    /// The first row that names ids and wording. Failing that, the likeliest, for the message.
    fn find(text: &str) -> Option<Self> {
        let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
            rows(text, delimiter).take(HEADER_ROWS).map(move |row| Self::new(row, delimiter))
        });
        candidates.min_by_key(|header| {
            let lacks = (!header.has(Role::Id), !header.has_wording());
            let is_whole = lacks == (false, false);
            let narrowness = if is_whole { 0 } else { usize::MAX - header.names.len() };
            (lacks, narrowness, header.line)
        })
    }

    fn new(Row { line, cells: names, .. }: Row, delimiter: u8) -> Self {
        let mut roles: Vec<_> = names.iter().map(|name| Role::of(name)).collect();
        let at = |wanted: &str| names.iter().position(|name| is_among(wanted, &plain(name)));
        // Our own name settles which of several columns holds the ids.
        if let Some(own) = at("externalid") {
            let others =
                roles.iter_mut().zip(&names).filter(|(_, name)| plain(name) != "externalid");
            others.filter(|(role, _)| **role == Role::Id).for_each(|(role, _)| *role = Role::Other);
            roles[own] = Role::Id;
        }
        // These names mean whatever no other column does.
        for (vague, meanings) in [
            ("req no nr number ref reference", &[Role::Id][..]),
            ("requirement", &[Role::Id, Role::Text, Role::Title]),
        ] {
            let meaning = meanings.iter().find(|meaning| !roles.contains(meaning));
            if let Some((index, meaning)) = at(vague).zip(meaning) {
                roles[index] = *meaning;
            }
        }
        Self { line, delimiter, names, roles }
    }

    fn has(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    fn has_wording(&self) -> bool {
        self.has(Role::Title) || self.has(Role::Text)
    }

    fn check(&self) -> Result<(), Diagnostic> {
        let list = |wanted: Option<Role>| {
            let columns = self.names.iter().zip(&self.roles);
            let columns = columns.filter(|(_, role)| wanted.is_none_or(|wanted| wanted == **role));
            first_of(columns.map(|(name, _)| format!("`{name:.60}`")), 20)
        };
        if self.names.len() > COLUMN_LIMIT {
            let message = format!("there are more columns than the limit of {COLUMN_LIMIT}");
            return Err(Diagnostic::error("too-large", message));
        }
        for (is_there, what, name) in
            [(self.has(Role::Id), "ids", "ID"), (self.has_wording(), "titles or texts", "Title")]
        {
            if !is_there {
                return Err(invalid(format!("no column holds {what}; there are {}", list(None)))
                    .with_help(format!("call that column `{name}`")));
            }
        }
        for (role, what) in [(Role::Id, "ids"), (Role::Title, "titles"), (Role::Text, "texts")] {
            if self.roles.iter().filter(|one| **one == role).count() > 1 {
                let message =
                    format!("the columns {} could each hold the {what}", list(Some(role)));
                return Err(invalid(message).with_help("rename those that do not"));
            }
        }
        Ok(())
    }

    /// `None` for a row that only starts a section, or repeats the header.
    fn entry(&self, Row { line, cells, runs_on }: &Row) -> Result<Option<Entry>, Diagnostic> {
        if *runs_on {
            return Err(invalid("a quote opens in this row and is not closed"));
        } else if cells.len() > self.names.len() {
            return Err(invalid("this row has more cells than the header").with_help(
                "name each column, and put quotes around a cell that holds the separator",
            ));
        }
        let mut entry = Entry { place: Place::Line(*line), ..Entry::default() };
        let mut is_heading = false;
        let columns = cells.iter().zip(&self.names).zip(&self.roles).zip(1..);
        for (((cell, name), role), number) in columns.filter(|(((cell, _), _), _)| !cell.is_empty())
        {
            is_heading |= marks_heading(name, cell);
            let mut later_lines =
                cell.lines().skip(1).filter_map(|line| line.split_once(char::from(self.delimiter)));
            if *role != Role::Parent
                && later_lines
                    .any(|(first, rest)| is_shaped_like_id(first) && !rest.starts_with(' '))
            {
                return Err(invalid("a quote opens in this row, and takes in the next"));
            }
            match role {
                Role::Id => entry.id = cell.clone(),
                Role::Title => entry.title = Some(cell.clone()),
                Role::Text => entry.text = Some(cell.clone()),
                Role::Parent => entry.parents.push(cell.clone()),
                _ if name.is_empty() => {
                    entry.columns.push((format!("Column {number}"), cell.clone()))
                }
                _ => entry.columns.push((name.clone(), cell.clone())),
            }
        }
        let is_alone = cells.iter().filter(|cell| !cell.is_empty()).count() == 1;
        let first_word = entry.id.split([' ', ':']).next().unwrap_or_default();
        let is_like_id = is_shaped_like_id(first_word)
            || (first_word.len() > 1
                && first_word.contains(char::is_uppercase)
                && !first_word.contains(char::is_lowercase));
        let is_words = entry.id.contains(' ') || !entry.id.contains(|c: char| c.is_ascii_digit());
        let is_section = is_alone
            && !entry.id.is_empty()
            && is_words
            && !is_like_id
            && !entry.id.contains(['_', ';', '\t']);
        // In DOORS, an object is either a heading or a text.
        is_heading |= entry.title.is_some()
            && entry.text.is_none()
            && ["objectheading", "objecttext"]
                .iter()
                .all(|wanted| self.names.iter().any(|name| plain(name) == *wanted));
        if is_heading || is_section || *cells == self.names {
            return Ok(None);
        } else if entry.id.is_empty() {
            return Err(invalid("this row has no id")
                .with_help("give it one, or move a section's title to the column of the ids"));
        }
        Ok(Some(entry))
    }
}
