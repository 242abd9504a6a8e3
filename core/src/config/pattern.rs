//! Where a source's tests are, such as `{dir}/test_{name}.py`.

use std::str::FromStr;

/// A path under the test folder, built from `{dir}`, `{name}` and `*`.
#[derive(Debug, PartialEq)]
pub(crate) struct TestPattern(Vec<Piece>);

#[derive(Debug, PartialEq)]
enum Piece {
    Text(String),
    /// `{dir}/`: the source's folder beneath the source folder, with its slash if there is one.
    Folder,
    /// `{dir}` with no slash after it.
    FolderName,
    Name,
    /// Any part of one segment.
    Star,
}

/// A source as a pattern sees it.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) folder: &'a str,
    pub(crate) name: &'a str,
}

impl TestPattern {
    /// The pattern that a suffix and an extension stand for.
    pub(crate) fn with_ending(ending: &str) -> Self {
        Self(vec![Piece::Folder, Piece::Name, Piece::Text(ending.to_owned())])
    }

    pub(crate) fn has_star(&self) -> bool {
        self.0.contains(&Piece::Star)
    }

    /// The path for `subject`, with nothing in place of each `*`.
    pub(crate) fn exact(&self, subject: Subject<'_>) -> String {
        fill(&self.0, subject)
    }

    /// The path for `subject` as it is shown, stars included.
    pub(crate) fn shown(&self, subject: Subject<'_>) -> String {
        self.between_stars(subject).join("*")
    }

    /// The text before, between and after the stars.
    pub(crate) fn between_stars(&self, subject: Subject<'_>) -> Vec<String> {
        self.0.split(|piece| *piece == Piece::Star).map(|pieces| fill(pieces, subject)).collect()
    }

    /// Whether `path` would be the test of some source, be there such a source or not.
    pub(crate) fn has_shape_of(&self, path: &str) -> bool {
        let pieces = self.0.iter().map(|piece| match piece {
            Piece::Text(text) => Part::Text(text),
            Piece::Folder => Part::Folders,
            Piece::FolderName => Part::Anything,
            Piece::Name | Piece::Star => Part::WithinSegment,
        });
        matches(pieces, path)
    }

    /// Whether `path` is the texts of [`Self::between_stars`] with something in place of each star.
    pub(crate) fn fits(texts: &[String], path: &str) -> bool {
        matches(texts.iter().flat_map(|text| [Part::WithinSegment, Part::Text(text)]).skip(1), path)
    }
}

fn fill(pieces: &[Piece], subject: Subject<'_>) -> String {
    let parts = pieces.iter().flat_map(|piece| match piece {
        Piece::Text(text) => [text.as_str(), ""],
        Piece::Folder if !subject.folder.is_empty() => [subject.folder, "/"],
        Piece::FolderName => [subject.folder, ""],
        Piece::Name => [subject.name, ""],
        Piece::Folder | Piece::Star => ["", ""],
    });
    parts.collect()
}

enum Part<'a> {
    Text(&'a str),
    Folders,
    WithinSegment,
    Anything,
}

/// File names are literal here, brackets and braces included, so this is no job for a glob matcher.
fn matches<'a>(parts: impl Iterator<Item = Part<'a>>, path: &str) -> bool {
    let path = path.as_bytes();
    // Every offset at which the parts so far can end.
    let mut ends = vec![0];
    for part in parts {
        let Some(&first) = ends.first() else { return false };
        ends = match part {
            Part::Text(text) => (ends.iter())
                .filter(|&&start| path[start..].starts_with(text.as_bytes()))
                .map(|start| start + text.len())
                .collect(),
            Part::Anything => (first..=path.len()).collect(),
            Part::Folders => (first..=path.len())
                .filter(|&end| ends.contains(&end) || path[end - 1] == b'/')
                .collect(),
            Part::WithinSegment => {
                let mut open = false;
                let reaches = |&end: &usize| {
                    open = ends.binary_search(&end).is_ok() || (open && path[end - 1] != b'/');
                    open
                };
                (first..=path.len()).filter(reaches).collect()
            }
        };
    }
    ends.last() == Some(&path.len())
}

impl FromStr for TestPattern {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let text = written.replace('\\', "/");
        let (mut pieces, mut rest) = (Vec::new(), text.trim_start_matches("./"));
        if rest.contains("**") || rest.split('/').any(|segment| matches!(segment, "" | "." | ".."))
        {
            return Err(format!(
                "`{written}` must be a plain path under the test folder, with no `**` or `..`"
            ));
        }
        while !rest.is_empty() {
            let special = [
                ("{dir}/", Piece::Folder),
                ("{dir}", Piece::FolderName),
                ("{name}", Piece::Name),
                ("*", Piece::Star),
            ];
            let (length, piece) = match special.into_iter().find(|(word, _)| rest.starts_with(word))
            {
                Some((word, piece)) => (word.len(), piece),
                None if rest.starts_with('{') => {
                    return Err(format!(
                        "`{written}` may hold only `{{dir}}`, `{{name}}` and `*`; list several patterns instead of `{{a,b}}`"
                    ));
                }
                None => {
                    let length = rest.find(['{', '*']).unwrap_or(rest.len());
                    (length, Piece::Text(rest[..length].to_owned()))
                }
            };
            pieces.push(piece);
            rest = &rest[length..];
        }
        Ok(Self(pieces))
    }
}
