//! Changed code that the coverage leaves out, by a comment or by a setting of the coverage tool.

use super::loosening::loosened;
use super::outlines::Outlines;
use super::{ChangedLines, Changes, Layout};
use crate::base::words::{is_among, ranges, some_of};
use crate::formats::coverage::Coverage;
use crate::formats::coverage::model::FileCoverage;
use crate::source::declarations::words;
use crate::source::language::Language;
use crate::source::outline::Outline;
use crate::source::pragmas::hides_code;
use crate::{Diagnostic, ProjectPath};

pub(super) fn find(
    layout: &Layout<'_>,
    changes: &Changes,
    source: &ProjectPath,
    coverage: &Coverage,
    outlines: &Outlines<'_>,
) -> Option<Diagnostic> {
    let changed = changes.lines(source)?;
    let text = layout.project.read_text(source).ok()?;
    let added: Vec<_> = text
        .lines()
        .zip(1..)
        .filter(|(line, number)| changed.adds_pragma(*number) && hides_code(line))
        .collect();
    if let Some((_, first)) = added.first() {
        let quoted = |line: &str| format!("`{}`", line.trim().chars().take(80).collect::<String>());
        let comments = some_of(added.iter().map(|(line, _)| quoted(line)));
        let found = loosened(format!("hides code from coverage: {comments}"));
        return Some(found.in_file(source).at_line((*first).into()));
    }
    // Some formats list only the lines that ran.
    let file = coverage
        .files
        .get(source)
        .filter(|file| file.executable.is_none() && file.stated.is_none())?;
    let outline = outlines.get(source)?;
    let functions = outline.functions.iter().filter(|function| {
        let (first, last) = function.body.unwrap_or(function.lines);
        (function.lines.0..=last).any(|line| changed.contains(line))
            && !file.lists_any((function.body.map_or(outline.statement_at(first), |_| first), last))
    });
    let mut hidden = some_of(functions.map(|function| function.title()));
    if hidden.is_empty() && Language::of(source) == Language::Python {
        hidden = match python_statements(&text, outline, changed, file)[..] {
            [] => return None,
            [one] => format!("line {one}"),
            ref lines => format!("lines {}", ranges(lines)),
        };
    }
    (!hidden.is_empty()).then(|| {
        loosened(format!("has changed code that the coverage leaves out: {hidden}")).in_file(source)
    })
}

/// coverage.py lists every statement that does anything, unless a pattern in its settings excludes it.
fn python_statements(
    text: &str,
    outline: &Outline,
    changed: &ChangedLines,
    file: &FileCoverage,
) -> Vec<u32> {
    let declares = "async class def else finally from global import nonlocal pass try";
    let does_nothing = |line: &str| {
        let bare = line.trim_start_matches(['r', 'u', 'b']);
        let is_annotation = !line.contains(['=', '('])
            && line.split(' ').next().is_some_and(|first| first.ends_with(':'));
        !line.starts_with(|c: char| c.is_alphabetic() || c == '_')
            || bare.starts_with(['"', '\''])
            || is_annotation
            || words(line).next().is_some_and(|first| is_among(declares, first))
            || ["TYPE_CHECKING", "raise NotImplementedError"].iter().any(|sign| line.contains(sign))
    };
    let hidden = text.lines().zip(1..).filter(|&(line, number)| {
        changed.contains(number)
            && outline.statement_at(number) == number
            && !file.lists_any((number, number))
            && !does_nothing(line.trim())
    });
    hidden.map(|(_, number)| number).collect()
}
