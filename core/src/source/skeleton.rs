//! The part of a source that can affect a test which runs none of its lines.

use std::num::NonZeroU32;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bodies;
use super::language::Language;
use crate::{Digest, Project, ProjectPath, Snapshot};

/// A source less its measured code: its constants, types, signatures and imports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Outline")]
pub(crate) struct Skeleton {
    /// The function bodies that hold an executable line, counted from 0. In a language whose
    /// functions Parity cannot find, the executable lines.
    without: Vec<usize>,
    /// The SHA-256 of the rest.
    digest: Digest,
}

impl Skeleton {
    /// `None` where the language needs none, or the file is no longer as in `snapshot`.
    pub(crate) fn read(
        project: &Project<'_>,
        snapshot: &Snapshot,
        path: &ProjectPath,
        executable: &[NonZeroU32],
    ) -> Option<Self> {
        let language = Some(Language::of(path)).filter(|language| !language.runs_on_loading())?;
        let text = read_exactly(project, snapshot, path)?;
        let pieces = pieces(language, &text);
        let starts: Vec<_> = lines(&text).map(|line| line.start).collect();
        let line_of = |offset: usize| starts.partition_point(|start| *start <= offset);
        let is_measured = |piece: &Range<usize>| {
            let first =
                executable.partition_point(|line| (line.get() as usize) < line_of(piece.start));
            executable.get(first).is_some_and(|line| line.get() as usize <= line_of(piece.end))
                // An empty body may share its line with a neighbour's statement.
                && !text[piece.clone()].trim().is_empty()
        };
        // A test can enter a function and run only the lines that these hide.
        let hides = ["codeCoverageIgnore", "coverage(off)"].iter().any(|sign| text.contains(sign));
        let without: Vec<_> =
            (0..pieces.len()).filter(|index| !hides && is_measured(&pieces[*index])).collect();
        Some(Self { digest: digest(&text, &pieces, &without)?, without })
    }

    /// Whether `text` differs from the recorded source at most in its measured code.
    pub(crate) fn fits(&self, path: &ProjectPath, text: &str) -> bool {
        digest(text, &pieces(Language::of(path), text), &self.without) == Some(self.digest)
    }
}

/// The file with one character for each byte, so that no difference is lost in decoding.
pub(crate) fn read_exactly(
    project: &Project<'_>,
    snapshot: &Snapshot,
    path: &ProjectPath,
) -> Option<String> {
    const LIMIT: u64 = 32 << 20;
    let mut bytes = Vec::new();
    let mut input = std::io::Read::take(project.folder().open(path).ok()?, LIMIT);
    std::io::Read::read_to_end(&mut input, &mut bytes).ok()?;
    (snapshot.get(path) == Some(Digest::of(&bytes))).then(|| {
        String::from_utf8(bytes)
            .unwrap_or_else(|other| other.into_bytes().into_iter().map(char::from).collect())
    })
}

fn pieces(language: Language, text: &str) -> Vec<Range<usize>> {
    match language {
        Language::Unknown => lines(text).collect(),
        // A Rust function can hold an `impl` that the whole crate sees.
        _ => (bodies::find(language, text).into_iter().flatten())
            .filter(|body| language != Language::Rust || !text[body.clone()].contains("impl"))
            .collect(),
    }
}

fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split('\n').scan(0, |start, line| {
        let range = *start..*start + line.len();
        *start = range.end + 1;
        Some(range)
    })
}

fn digest(text: &str, pieces: &[Range<usize>], without: &[usize]) -> Option<Digest> {
    let (mut rest, mut from) = (Vec::new(), 0);
    for index in without {
        let piece = pieces.get(*index)?;
        rest.extend_from_slice(text.get(from..piece.start)?.as_bytes());
        // No text holds this byte.
        rest.push(0xff);
        from = piece.end;
    }
    rest.extend_from_slice(text.get(from..)?.as_bytes());
    Some(Digest::of(&rest))
}
