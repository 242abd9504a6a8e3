//! Parity JSON: one file that lists, for each line, the tests that cover it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, Write};

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::model::{Attribution, Coverage, FileCoverage, Line, TestName};
use super::recording::Recording;
use crate::base::json;
use crate::base::json::{Each, Json, Node, VersionOne, Within};
use crate::{Diagnostic, Problems, ProjectPath, Ratio};

pub(crate) fn read(
    input: &mut dyn BufRead,
    problems: &mut Problems,
) -> Result<Recording, Diagnostic> {
    let mut recording = Recording { attribution: Attribution::Tests, ..Recording::default() };
    let mut take = |index: String, entry: Json| {
        let pointer = format!("/files/{index}");
        recording.files.extend(read_file(entry.at(&pointer), &mut recording.tests, problems));
    };
    let rest = json::read_with(input, Within("files", Each::item(&mut take)))?;
    if let Some(root) = rest.at("").object(problems) {
        if let Some(version) = root.optional("version") {
            version.expect_version_one(problems);
        }
        recording.stated = root.optional("globalPercent").and_then(|node| node.percent(problems));
    }
    Ok(recording)
}

fn read_file(
    entry: Node<'_>,
    tests: &mut BTreeSet<TestName>,
    problems: &mut Problems,
) -> Option<(String, FileCoverage)> {
    let entry = entry.object(problems)?;
    let path = entry.required("path", problems).and_then(|path| path.text(problems));
    let mut file = FileCoverage::default();
    if let Some(lines) = entry.required("lines", problems) {
        for line in lines.items(problems) {
            read_line(line, &mut file, tests, problems);
        }
    }
    file.normalize();
    if let Some(node) = entry.optional("totalExecutableLines")
        && let Some(total) = node.integer(0, problems)
    {
        let covered = file.covered_lines().count();
        if covered > total as usize {
            let message = format!("{covered} lines are covered, but only {total} are executable");
            problems.push(node.error("too-many-lines", message));
        }
        file.executable = Some(total).filter(|total| *total as usize > file.lines.len());
    }
    file.stated = entry.optional("coveragePercent").and_then(|node| node.percent(problems));
    Some((path?.to_owned(), file))
}

fn read_line(
    entry: Node<'_>,
    file: &mut FileCoverage,
    tests: &mut BTreeSet<TestName>,
    problems: &mut Problems,
) -> Option<()> {
    let entry = entry.object(problems)?;
    let number = entry.required("line", problems).and_then(|line| line.integer(1, problems));
    let outside = entry.optional("outsideTests").and_then(|flag| flag.flag(problems));
    let covered_by = entry.required("coveredBy", problems)?;
    let names = covered_by.items(problems);
    let names: Vec<_> = names.into_iter().filter_map(|name| name.text(problems)).collect();
    let (number, outside) = (number?, outside == Some(true));
    file.lines.push(Line { number, hits: (outside || !names.is_empty()).into() });
    file.outside_tests.extend(outside.then_some(number));
    for name in names {
        let test = tests.get(name).cloned().unwrap_or_else(|| name.into());
        tests.insert(test.clone());
        file.tests.open().entry(test).or_default().push(number);
    }
    Some(())
}

pub(crate) fn write(coverage: &Coverage, output: &mut dyn Write) -> io::Result<()> {
    let global_percent = coverage.stated.map(percent);
    let files = Files(&coverage.files);
    json::write(&ParityJson { version: VersionOne, global_percent, files }, output)
}

/// Coverage with the tests of each line.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ParityJson<'a> {
    version: VersionOne,
    /// The producer's own figure for all files.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 100))]
    global_percent: Option<f64>,
    #[schemars(with = "Vec<FileEntry<'a>>")]
    files: Files<'a>,
}

/// Builds each entry only as it is written.
struct Files<'a>(&'a BTreeMap<ProjectPath, FileCoverage>);

/// One source file.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FileEntry<'a> {
    path: &'a str,
    /// The producer's own figure for this file.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 100))]
    coverage_percent: Option<f64>,
    /// The denominator, since `lines` may list only those that are covered.
    total_executable_lines: u64,
    lines: Vec<LineEntry<'a>>,
}

/// One executable line.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct LineEntry<'a> {
    #[schemars(range(min = 1))]
    line: u32,
    covered_by: Vec<&'a str>,
    /// Whether the line ran outside any test, such as on import. It is then covered.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    outside_tests: bool,
}

impl Serialize for Files<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|(path, file)| file_entry(path, file)))
    }
}

fn file_entry<'a>(path: &'a ProjectPath, file: &'a FileCoverage) -> FileEntry<'a> {
    let mut tests = BTreeMap::<u32, Vec<&str>>::new();
    for (test, lines) in file.tests.iter() {
        lines.iter().for_each(|line| tests.entry(*line).or_default().push(test));
    }
    let lines = file.lines.iter().map(|line| LineEntry {
        line: line.number,
        covered_by: tests.remove(&line.number).unwrap_or_default(),
        outside_tests: file.outside_tests.binary_search(&line.number).is_ok(),
    });
    FileEntry {
        path: path.as_str(),
        coverage_percent: file.stated.map(percent),
        total_executable_lines: file.executable_count(),
        lines: lines.collect(),
    }
}

/// Cut off, never rounded up: a reader compares this figure with a minimum.
fn percent(ratio: Ratio) -> f64 {
    const SCALE: u64 = 10_u64.pow(12);
    let scaled = u128::from(ratio.covered()) * u128::from(100 * SCALE) / u128::from(ratio.total());
    scaled as f64 / SCALE as f64
}
