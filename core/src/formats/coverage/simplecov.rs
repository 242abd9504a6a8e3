//! SimpleCov's `.resultset.json`: for each command name, what Ruby counted in each file.

use std::collections::BTreeMap;
use std::io::BufRead;

use serde::Deserialize;
use serde_json::{Number, Value};

use super::model::{Branch, FileCoverage, Function, Line};
use super::recording::Recording;
use super::{count, detail};
use crate::base::json::{self, Each, Object};
use crate::{Diagnostic, Problems};

pub(crate) fn read(
    input: &mut dyn BufRead,
    problems: &mut Problems,
) -> Result<Recording, Diagnostic> {
    let mut files = BTreeMap::<String, Vec<FileCoverage>>::new();
    let mut take = |command: String, Object(result): Object<CommandResult>| {
        for (path, entry) in result.coverage {
            let pointer = format!("/{}/coverage/{}", json::escape(&command), json::escape(&path));
            let file = entry
                .into_coverage(&mut |problem| detail::push(problems, problem.at_pointer(&pointer)));
            files.entry(path).or_default().push(file);
        }
    };
    json::read_with(input, Each::member(&mut take))?;
    let mut recording = Recording::default();
    for (path, mut records) in files {
        // For a file that a command never loaded, SimpleCov guesses, and counts even an `end`.
        let is_loaded = |file: &FileCoverage| file.covered_lines().next().is_some();
        if records.iter().any(is_loaded) {
            records.retain(is_loaded);
        }
        recording.files.extend(records.into_iter().map(|file| (path.clone(), file)));
    }
    Ok(recording)
}

#[derive(Deserialize)]
struct CommandResult {
    coverage: BTreeMap<String, FileEntry>,
}

/// One for each line. Null where there is nothing to run.
type Lines = Vec<Option<Number>>;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected an array of counts, or an object with such `lines`")]
enum FileEntry {
    /// Before SimpleCov 0.18.
    Lines(Lines),
    Criteria {
        lines: Lines,
        /// For each decision, its ways out. A fault in these two must not lose the lines.
        #[serde(default)]
        branches: Value,
        #[serde(default)]
        methods: Value,
    },
}

impl FileEntry {
    fn into_coverage(self, report: &mut dyn FnMut(Diagnostic)) -> FileCoverage {
        let (lines, branches, methods) = match self {
            Self::Lines(lines) => (lines, Value::Null, Value::Null),
            Self::Criteria { lines, branches, methods } => (lines, branches, methods),
        };
        let mut file = FileCoverage::default();
        for (count, number) in lines.iter().zip(1..) {
            file.lines
                .extend(count.as_ref().map(|count| Line { number, hits: hits(count, report) }));
        }
        for (decision, ways) in members(&branches, report) {
            let Some((block, line)) = numbered(decision, report) else { continue };
            let mut counts = BTreeMap::new();
            for (way, count) in members(ways, report) {
                counts.extend(numbered(way, report).map(|(id, _)| (id, calls(count, report))));
            }
            let ways = counts.into_values().zip(0..);
            file.branches.extend(ways.map(|(hits, index)| Branch {
                line,
                block,
                index,
                taken: Some(hits),
            }));
        }
        for (method, count) in members(&methods, report) {
            match place(method) {
                Some((name, line)) => {
                    let name = name.trim_start_matches(':').trim_matches('"').into();
                    file.functions.push(Function { line, name, hits: calls(count, report) });
                }
                None => report(no_place(method)),
            }
        }
        file.normalize();
        file
    }
}

/// Takes apart a key such as `[:if, 0, 3, 4, 7, 7]` or `[Cart, :total, 2, 2, 4, 5]`. It ends with
/// an id or a name, and the line and column of both ends. Gives that id or name, and the first line.
fn place(key: &str) -> Option<(&str, u32)> {
    let mut parts = key.strip_suffix(']')?.rsplit(", ").skip(3);
    let line = count::number(parts.next()?.as_bytes()).filter(|line| *line > 0)?;
    Some((parts.next()?, line))
}

fn numbered(key: &str, report: &mut dyn FnMut(Diagnostic)) -> Option<(u32, u32)> {
    let found = place(key).and_then(|(id, line)| Some((count::number(id.as_bytes())?, line)));
    if found.is_none() {
        report(no_place(key));
    }
    found
}

fn no_place(key: &str) -> Diagnostic {
    let shown = crate::base::text::excerpt(key.as_bytes());
    Diagnostic::error("invalid-value", format!("{shown} is not the place of a branch or a method"))
}

fn members<'a>(
    value: &'a Value,
    report: &mut dyn FnMut(Diagnostic),
) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    if !value.is_object() && !value.is_null() {
        report(Diagnostic::error("invalid-value", "branches and methods must be objects"));
    }
    value.as_object().into_iter().flatten()
}

fn calls(count: &Value, report: &mut dyn FnMut(Diagnostic)) -> u64 {
    if !count.is_number() {
        report(Diagnostic::error(
            "invalid-value",
            "the count of a branch or a method is no number",
        ));
    }
    count.as_number().map_or(0, |count| hits(count, report))
}

fn hits(count: &Number, report: &mut dyn FnMut(Diagnostic)) -> u64 {
    count::of_json(count).unwrap_or_else(|problem| {
        report(problem);
        0
    })
}
