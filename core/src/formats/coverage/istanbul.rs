//! Istanbul's `coverage-final.json`, as Jest, Vitest, nyc and c8 write it.

use std::collections::BTreeMap;
use std::io::BufRead;

use serde::Deserialize;
use serde_json::Number;

use super::count;
use super::model::{Branch, FileCoverage, Function, Line};
use super::recording::Recording;
use crate::base::json;
use crate::base::json::Each;
use crate::{Diagnostic, Problems};

pub(crate) fn read(
    input: &mut dyn BufRead,
    problems: &mut Problems,
) -> Result<Recording, Diagnostic> {
    let mut recording = Recording::default();
    let mut take = |key: String, mut entry: FileEntry| {
        let mut pointer = format!("/{}", json::escape(&key));
        if let Some(data) = entry.data.take() {
            entry = *data;
            pointer.push_str("/data");
        }
        match entry.to_coverage(&mut Counts { pointer, problems }) {
            Ok(file) => recording.files.push((entry.path.unwrap_or(key), file)),
            Err(error) => problems.push(error),
        }
    };
    json::read_with(input, Each::member(&mut take))?;
    Ok(recording)
}

/// Null where a producer's arithmetic gave NaN.
type Count = Option<Number>;

/// Each map of places has a map of counts with the same keys.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "the coverage of one file")]
struct FileEntry {
    /// Some releases wrap the whole entry in this.
    data: Option<Box<FileEntry>>,
    path: Option<String>,
    statement_map: Option<BTreeMap<u32, Span>>,
    #[serde(default)]
    s: BTreeMap<u32, Count>,
    #[serde(default)]
    fn_map: BTreeMap<u32, Construct>,
    #[serde(default)]
    f: BTreeMap<u32, Count>,
    #[serde(default)]
    branch_map: BTreeMap<u32, Construct>,
    #[serde(default)]
    b: BTreeMap<u32, Vec<Count>>,
}

#[derive(Deserialize)]
struct Span {
    start: Option<Position>,
}

/// A source map may leave a position without a line.
#[derive(Deserialize)]
struct Position {
    line: Option<u32>,
}

/// A function or a decision.
#[derive(Deserialize)]
struct Construct {
    name: Option<Box<str>>,
    decl: Option<Span>,
    loc: Option<Span>,
    line: Option<u32>,
}

impl FileEntry {
    fn to_coverage(&self, counts: &mut Counts<'_>) -> Result<FileCoverage, Diagnostic> {
        let statements = self.statement_map.as_ref().ok_or_else(|| {
            Diagnostic::error("missing-member", "`statementMap` is missing")
                .at_pointer(format!("{}/statementMap", counts.pointer))
        })?;
        let mut file = FileCoverage::default();
        // A line is executable when a statement starts on it, and its highest count wins.
        let mut lines = BTreeMap::<u32, u64>::new();
        for (span, count) in counts.pair("s", statements, &self.s)? {
            if let Some(line) = span.line() {
                let hits = lines.entry(line).or_default();
                *hits = counts.hits("s", count).max(*hits);
            }
        }
        file.lines = lines.into_iter().map(|(number, hits)| Line { number, hits }).collect();
        for (function, count) in counts.pair("f", &self.fn_map, &self.f)? {
            if let Some(line) = function.line() {
                let name = function.name.clone().unwrap_or_else(|| "(anonymous)".into());
                file.functions.push(Function {
                    line,
                    name: name.into(),
                    hits: counts.hits("f", count),
                });
            }
        }
        let decisions = counts.pair("b", &self.branch_map, &self.b)?;
        for (&block, (decision, ways)) in self.b.keys().zip(decisions) {
            let Some(line) = decision.line() else { continue };
            for (index, count) in (0..).zip(ways) {
                file.branches.push(Branch {
                    line,
                    block,
                    index,
                    taken: Some(counts.hits("b", count)),
                });
            }
        }
        file.normalize();
        Ok(file)
    }
}

impl Span {
    fn line(&self) -> Option<u32> {
        self.start.as_ref()?.line.filter(|line| *line > 0)
    }
}

impl Construct {
    fn line(&self) -> Option<u32> {
        let spans = self.decl.iter().chain(&self.loc);
        spans.filter_map(Span::line).chain(self.line).find(|line| *line > 0)
    }
}

/// Reads the counts of the entry at `pointer`.
struct Counts<'p> {
    pointer: String,
    problems: &'p mut Problems,
}

impl Counts<'_> {
    fn pair<'e, P, C>(
        &self,
        member: &str,
        places: &'e BTreeMap<u32, P>,
        counts: &'e BTreeMap<u32, C>,
    ) -> Result<impl Iterator<Item = (&'e P, &'e C)> + use<'e, P, C>, Diagnostic> {
        if places.keys().eq(counts.keys()) {
            return Ok(places.values().zip(counts.values()));
        }
        let message = format!("the counts in `{member}` do not match the places in its map");
        Err(Diagnostic::error("invalid-value", message)
            .at_pointer(format!("{}/{member}", self.pointer)))
    }

    fn hits(&mut self, member: &str, count: &Count) -> u64 {
        let Some(count) = count else { return 0 };
        count::of_json(count).unwrap_or_else(|problem| {
            self.problems.push(problem.at_pointer(format!("{}/{member}", self.pointer)));
            0
        })
    }
}
