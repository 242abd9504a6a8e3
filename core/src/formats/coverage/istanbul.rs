//! Istanbul's `coverage-final.json`, as Jest, Vitest, nyc and c8 write it.

use std::collections::BTreeMap;
use std::io::BufRead;

use serde::Deserialize;
use serde_json::Number;

use super::count;
use super::detail::{self, Detail};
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

type Details<T> = Detail<BTreeMap<u32, Detail<T>>>;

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
    fn_map: Details<Construct>,
    #[serde(default)]
    f: Details<Count>,
    #[serde(default)]
    branch_map: Details<Construct>,
    #[serde(default)]
    b: Details<Vec<Detail<Count>>>,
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
        if !statements.keys().eq(self.s.keys()) {
            return Err(counts.mismatch("s"));
        }
        let mut file = FileCoverage::default();
        // A line is executable when a statement starts on it, and its highest count wins.
        let mut lines = BTreeMap::<u32, u64>::new();
        for (span, count) in statements.values().zip(self.s.values()) {
            if let Some(line) = span.line() {
                let hits = lines.entry(line).or_default();
                *hits = counts.hits("s", Some(count)).max(*hits);
            }
        }
        file.lines = lines.into_iter().map(|(number, hits)| Line { number, hits }).collect();
        for (_, line, function, count) in counts.pair(["fnMap", "f"], &self.fn_map, &self.f) {
            let name = function.name.as_deref().unwrap_or("(anonymous)").into();
            file.functions.push(Function { line, name, hits: counts.hits("f", count) });
        }
        for (block, line, _, ways) in counts.pair(["branchMap", "b"], &self.branch_map, &self.b) {
            for (index, count) in (0..).zip(ways.into_iter().flatten()) {
                let count = counts.detail("b", count);
                file.branches.push(Branch {
                    line,
                    block,
                    index,
                    taken: Some(counts.hits("b", count)),
                });
            }
            file.branches.extend(ways.is_none().then_some(Branch {
                line,
                block,
                index: 0,
                taken: None,
            }));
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
    /// Each function or decision that has a place: its key, its line, itself and its count.
    fn pair<'e, C>(
        &mut self,
        [map, member]: [&str; 2],
        places: &'e Details<Construct>,
        counts: &'e Details<C>,
    ) -> Vec<(u32, u32, &'e Construct, Option<&'e C>)> {
        let (places, counts) = (self.detail(map, places), self.detail(member, counts));
        if places.zip(counts).is_some_and(|(places, counts)| !places.keys().eq(counts.keys())) {
            let mismatch = self.mismatch(member);
            detail::warn(self.problems, mismatch);
        }
        let pair = |(key, place): (&u32, &'e Detail<Construct>)| {
            let place = self.detail(map, place)?;
            let count = counts.and_then(|counts| self.detail(member, counts.get(key)?));
            Some((*key, place.line()?, place, count))
        };
        places.into_iter().flatten().filter_map(pair).collect()
    }

    fn detail<'e, T>(&mut self, member: &str, value: &'e Detail<T>) -> Option<&'e T> {
        value.get(self.problems, &|| format!("{}/{member}", self.pointer))
    }

    fn mismatch(&self, member: &str) -> Diagnostic {
        let message = format!("the counts in `{member}` do not match the places in its map");
        Diagnostic::error("invalid-value", message).at_pointer(format!("{}/{member}", self.pointer))
    }

    fn hits(&mut self, member: &str, count: Option<&Count>) -> u64 {
        let hits = match count {
            Some(Some(count)) => count::of_json(count),
            Some(None) => count::hits(b"NaN"),
            None => Ok(0),
        };
        hits.unwrap_or_else(|problem| {
            self.problems.push_first(problem.at_pointer(format!("{}/{member}", self.pointer)));
            0
        })
    }
}
