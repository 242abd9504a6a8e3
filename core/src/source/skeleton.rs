//! The part of a source that can affect a test which runs none of its lines.

use std::num::NonZeroU32;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::language::Language;
use super::outline::Body;
use super::pragmas::hides_code;
use crate::{Digest, Project, ProjectPath, Snapshot, slug};

/// The first and the last line of something.
type Lines = (u32, u32);

/// A source less its measured code: its constants, types, signatures and imports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Outline")]
pub(crate) struct Skeleton {
    /// The function bodies that hold an executable line, counted from 0. In a language whose
    /// functions Parity cannot find, the executable lines.
    without: Vec<usize>,
    /// The SHA-256 of the rest.
    digest: Digest,
    /// For each of those bodies, a short digest and its lines. It has no lines if coverage may not
    /// show which tests enter it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    bodies: Vec<(String, Option<Lines>)>,
    /// The SHA-256 of the source that those lines are in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<Digest>,
}

/// How a text that fits a skeleton differs from its source: the old and the new lines of each edited body.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FunctionEdits {
    pub(crate) bodies: Vec<(Lines, Lines)>,
    /// Whether the type of one of the functions may have changed.
    pub(crate) may_change_type: bool,
}

/// One version of a source.
pub(crate) struct Version<'a> {
    language: Language,
    text: &'a str,
    pieces: Vec<Body>,
    line_starts: Vec<usize>,
}

impl<'a> Version<'a> {
    /// `bodies` is asked only for a language that has a grammar.
    pub(crate) fn new(
        path: &ProjectPath,
        text: &'a str,
        bodies: impl FnOnce() -> Option<Vec<Body>>,
    ) -> Option<Self> {
        let language = Language::of(path);
        let pieces = match language {
            Language::Unknown => {
                lines(text).map(|bytes| Body { bytes, ..Body::default() }).collect()
            }
            _ => bodies().filter(|bodies| {
                bodies.iter().all(|body| text.get(body.bytes.clone()).is_some())
            })?,
        };
        Some(Self {
            language,
            text,
            pieces,
            line_starts: lines(text).map(|line| line.start).collect(),
        })
    }

    fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset) as u32
    }

    fn code(&self, piece: &Body) -> &'a str {
        &self.text[piece.bytes.clone()]
    }

    /// The lines of a body, if nothing else stands on them and no pragma hides any.
    fn own_lines(&self, piece: &Body) -> Option<Lines> {
        let code = self.code(piece);
        let (opening, closing) = (code.split_once('\n')?.0, code.rsplit_once('\n')?.1);
        let has_brace = self.language != Language::Python;
        let is_apart = opening.trim().is_empty() && (!has_brace || closing.trim().is_empty());
        let lines = (
            self.line_of(piece.bytes.start) + 1,
            self.line_of(piece.bytes.end) - u32::from(has_brace),
        );
        // Some runners count these as line breaks.
        let has_odd_break =
            code.contains(['\u{2028}', '\u{2029}']) || code.replace("\r\n", "").contains('\r');
        Some(lines).filter(|(first, last)| {
            first <= last && is_apart && !has_odd_break && !hides_code(code)
        })
    }

    fn digest(&self, without: &[usize]) -> Option<Digest> {
        let (mut rest, mut from) = (Vec::new(), 0);
        for index in without {
            let piece = self.pieces.get(*index)?;
            rest.extend_from_slice(self.text.get(from..piece.bytes.start)?.as_bytes());
            // No text holds this byte.
            rest.push(0xff);
            piece.signs.iter().for_each(|sign| rest.extend(sign.bytes().chain([0xff])));
            from = piece.bytes.end;
        }
        rest.extend_from_slice(self.text.get(from..)?.as_bytes());
        Some(Digest::of(&rest))
    }
}

impl Skeleton {
    /// `source` is the digest of the version's file.
    pub(crate) fn of(
        version: &Version<'_>,
        source: Option<Digest>,
        executable: &[NonZeroU32],
    ) -> Option<Self> {
        let lists_any = |(first, last): Lines| {
            let at = executable.partition_point(|line| line.get() < first);
            executable.get(at).is_some_and(|line| line.get() <= last)
        };
        let is_measured = |piece: &Body| {
            lists_any((version.line_of(piece.bytes.start), version.line_of(piece.bytes.end)))
                // An empty body may share its line with a neighbour's statement.
                && !version.code(piece).trim().is_empty()
        };
        // A test can enter a function and run only the lines that these hide.
        let hides =
            ["codeCoverageIgnore", "coverage(off)"].iter().any(|sign| version.text.contains(sign));
        let pieces = version.pieces.iter().enumerate();
        let (without, measured): (Vec<_>, Vec<_>) =
            pieces.filter(|(_, piece)| !hides && is_measured(piece)).unzip();

        // A setting of coverage.py can hide a first statement, and a call may get no further.
        let shows_entry = |piece: &Body, (first, last): Lines| {
            let mut lines = version.code(piece).lines().skip(1).zip(first..);
            let start =
                lines.find(|(line, _)| !line.trim().is_empty() && !line.trim().starts_with('#'));
            match version.language {
                Language::Python => start.is_some_and(|(_, line)| lists_any((line, line))),
                _ => lists_any((first, last)),
            }
        };
        let body = |piece: &Body| {
            (
                slug(version.code(piece)),
                version.own_lines(piece).filter(|lines| shows_entry(piece, *lines)),
            )
        };
        let bodies: Vec<_> = measured
            .into_iter()
            .filter(|_| version.language != Language::Unknown)
            .map(body)
            .collect();
        Some(Self {
            digest: version.digest(&without)?,
            without,
            source: source.filter(|_| !bodies.is_empty()),
            bodies,
        })
    }

    /// Whether `version` differs from the recorded source at most in its measured code.
    pub(crate) fn fits(&self, version: &Version<'_>) -> bool {
        version.digest(&self.without) == Some(self.digest)
    }

    /// For a version that fits. `None` unless coverage shows who enters each edited function.
    pub(crate) fn edits(&self, version: &Version<'_>) -> Option<FunctionEdits> {
        let mut edits = self.source.map(|_| FunctionEdits::default())?;
        for (index, (digest, lines)) in self.without.iter().zip(&self.bodies) {
            let piece = version.pieces.get(*index)?;
            if *digest != slug(version.code(piece)) {
                edits.bodies.push(((*lines)?, version.own_lines(piece)?));
                edits.may_change_type |= piece.gives_type;
            }
        }
        Some(edits)
    }

    /// Whether any of these lines may be inside a function.
    pub(crate) fn may_be_entered(&self, mut lines: impl Iterator<Item = u32>) -> bool {
        let holds = |line| {
            self.bodies
                .iter()
                .any(|(_, body)| body.is_none_or(|(first, last)| (first..=last).contains(&line)))
        };
        lines.any(holds)
    }
}

impl FunctionEdits {
    /// Where a line of the source is now. `None` for one in an edited body.
    pub(crate) fn moved(&self, line: u32) -> Option<u32> {
        match self.bodies.iter().rfind(|((first, _), _)| *first <= line) {
            Some(((_, last), (_, new_last))) => {
                line.checked_sub(*last + 1).map(|after| new_last + 1 + after)
            }
            None => Some(line),
        }
    }

    /// Whether a line of the new version is in an edited body.
    pub(crate) fn is_new(&self, line: u32) -> bool {
        self.bodies.iter().any(|(_, (first, last))| (*first..=*last).contains(&line))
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

fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split('\n').scan(0, |start, line| {
        let range = *start..*start + line.len();
        *start = range.end + 1;
        Some(range)
    })
}
