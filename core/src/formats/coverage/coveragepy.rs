//! coverage.py's JSON report. With `--show-contexts` it names the tests of each line.

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;

use serde::Deserialize;

use super::detail::Detail;
use super::model::{Attribution, Branch, FileCoverage, Function, Line, TestName};
use super::recording::Recording;
use crate::base::json;
use crate::base::json::{Each, Within};
use crate::{Diagnostic, Problems, Ratio};

pub(crate) fn read(
    input: &mut dyn BufRead,
    problems: &mut Problems,
) -> Result<Recording, Diagnostic> {
    let mut recording = Recording::default();
    let mut take = |path: String, entry: FileEntry| {
        let pointer = || format!("/files/{}", json::escape(&path));
        let file = entry.into_coverage(&mut recording.tests, problems, &pointer);
        recording.files.push((path, file));
    };
    json::read_with(input, Within("files", Each::member(&mut take)))?;
    if recording.tests.is_empty() {
        // With no context recorded, every line has the empty one, which then says nothing.
        recording.files.iter_mut().for_each(|(_, file)| file.outside_tests.clear());
    } else {
        recording.attribution = Attribution::Tests;
    }
    if let Some((path, _)) = recording.files.iter().find(|(_, file)| file.stated.is_some()) {
        let message = format!(
            "the lines of some files, such as `{path}`, do not add up to their summaries; \
             older releases of coverage.py list docstrings as executed"
        );
        let warning = Diagnostic::warning("totals-differ", message);
        problems.push(warning.with_help("upgrade coverage.py, or use its XML or LCOV report"));
    }
    Ok(recording)
}

#[derive(Deserialize)]
struct FileEntry {
    executed_lines: Vec<u32>,
    missing_lines: Vec<u32>,
    #[serde(default)]
    excluded_lines: BTreeSet<u32>,
    summary: Option<Summary>,
    /// Keys include lines that are no statements, and are negative for a function's entry.
    #[serde(default)]
    contexts: BTreeMap<i64, Vec<String>>,
    /// Jumps from a line to a line, which is negative for leaving a function.
    #[serde(default)]
    executed_branches: Jumps,
    #[serde(default)]
    missing_branches: Jumps,
    #[serde(default)]
    functions: Detail<BTreeMap<String, Detail<Region>>>,
}

type Jumps = Detail<Vec<Detail<(u32, i64)>>>;
/// The place of a file's entry.
type Pointer<'a> = &'a dyn Fn() -> String;

#[derive(Deserialize)]
struct Summary {
    covered_lines: u64,
    num_statements: u64,
}

#[derive(Deserialize)]
struct Region {
    start_line: Option<u32>,
    executed_lines: Vec<u32>,
    missing_lines: Vec<u32>,
}

impl FileEntry {
    fn into_coverage(
        self,
        tests: &mut BTreeSet<TestName>,
        problems: &mut Problems,
        pointer: Pointer,
    ) -> FileCoverage {
        let mut file = FileCoverage::default();
        if self.summary.as_ref().is_some_and(|summary| summary.num_statements == 0) {
            return file;
        }
        let is_statement = |line: &u32| *line > 0 && !self.excluded_lines.contains(line);
        let ran: BTreeSet<_> = self.executed_lines.iter().copied().filter(is_statement).collect();
        let all: BTreeSet<_> = ran.iter().chain(&self.missing_lines).copied().collect();
        let line = |number| Line { number, hits: ran.contains(&number).into() };
        file.lines = all.into_iter().filter(|number| *number > 0).map(line).collect();

        for (line, contexts) in &self.contexts {
            let Some(line) = u32::try_from(*line).ok().filter(|line| ran.contains(line)) else {
                continue;
            };
            for name in contexts.iter().map(|context| test_of(context)) {
                if name.is_empty() {
                    file.outside_tests.push(line);
                } else {
                    let test = tests.get(name).cloned().unwrap_or_else(|| name.into());
                    tests.insert(test.clone());
                    file.tests.open().entry(test).or_default().push(line);
                }
            }
        }
        file.branches = self.branches(&ran, problems, pointer);
        file.functions = self.functions(&ran, problems, pointer);
        file.normalize();
        let counted = (ran.len() as u64, file.lines.len() as u64);
        file.stated = (self.summary)
            .filter(|summary| (summary.covered_lines, summary.num_statements) != counted)
            .and_then(|summary| Ratio::new(summary.covered_lines, summary.num_statements));
        file
    }

    /// Numbers a line's jumps by their target, so that runs which took different ones merge.
    fn branches(
        &self,
        ran: &BTreeSet<u32>,
        problems: &mut Problems,
        pointer: Pointer,
    ) -> Vec<Branch> {
        let mut jumps = BTreeMap::new();
        for (list, taken) in [(&self.missing_branches, 0), (&self.executed_branches, 1)] {
            for jump in list.get(problems, pointer).into_iter().flatten() {
                jumps.extend(jump.get(problems, pointer).map(|jump| (jump, taken)));
            }
        }
        let mut branches = Vec::<Branch>::new();
        for (&(line, _), taken) in jumps.into_iter().filter(|((line, _), _)| *line > 0) {
            let index =
                branches.last().filter(|last| last.line == line).map_or(0, |last| last.index + 1);
            branches.push(Branch {
                line,
                block: 0,
                index,
                taken: ran.contains(&line).then_some(taken),
            });
        }
        branches
    }

    fn functions(
        &self,
        ran: &BTreeSet<u32>,
        problems: &mut Problems,
        pointer: Pointer,
    ) -> Vec<Function> {
        // The region with no name is the module, and one with no statement is excluded.
        let named = self
            .functions
            .get(problems, pointer)
            .into_iter()
            .flatten()
            .filter(|(name, _)| !name.is_empty());
        let function = |(name, region): (&String, &Detail<Region>)| {
            let region = region.get(problems, pointer)?;
            let executed = || region.executed_lines.iter().filter(|line| ran.contains(line));
            let first = executed().chain(&region.missing_lines).min()?;
            let (line, hits) = (region.start_line.unwrap_or(*first), executed().next().is_some());
            Some(Function { line, name: name.as_str().into(), hits: hits.into() })
        };
        named.filter_map(function).collect()
    }
}

/// pytest-cov writes `test|phase`, and a test's parameters may hold `|` too. coverage.py's own
/// dynamic contexts are a dotted name with no phase.
fn test_of(context: &str) -> &str {
    match context.rsplit_once('|') {
        Some((test, "setup" | "run" | "teardown")) => test,
        _ => context,
    }
}
