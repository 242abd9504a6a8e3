//! gcovr's JSON report. gcov's own, from `--json-format`, has the same shape.

use std::io::BufRead;

use serde::Deserialize;
use serde_json::Number;

use super::count;
use super::detail::Detail;
use super::model::{Branch, FileCoverage, Function, Line};
use super::recording::{PathKind, Recording};
use crate::base::json::{self, Each, Object, Within};
use crate::{Diagnostic, Problems};

pub(crate) fn read(
    input: &mut dyn BufRead,
    problems: &mut Problems,
) -> Result<Recording, Diagnostic> {
    let mut files = Vec::new();
    let mut take = |index: String, Object(entry): Object<FileEntry>| {
        let file = entry.to_coverage(problems, &|| format!("/files/{index}"));
        files.push((entry.file, file));
    };
    let rest = json::read_with(input, Within("files", Each::item(&mut take)))?;
    let root = rest.at("");
    let folder = root.optional("current_working_directory").and_then(|node| node.text(problems));
    let paths = PathKind::Sources(Vec::from_iter(folder.map(String::from)));
    Ok(Recording { paths, files, ..Recording::default() })
}

#[derive(Deserialize)]
struct FileEntry {
    file: String,
    /// A line stands once for each function or instance of a template that has it.
    lines: Vec<LineEntry>,
    #[serde(default)]
    functions: Detail<Vec<Detail<FunctionEntry>>>,
}

#[derive(Deserialize)]
struct LineEntry {
    line_number: u32,
    count: Number,
    #[serde(default)]
    branches: Detail<Vec<Detail<BranchEntry>>>,
    #[serde(default, rename = "gcovr/excluded")]
    is_excluded: bool,
    /// Before version 6, gcovr lists lines with no code too.
    #[serde(default, rename = "gcovr/noncode")]
    is_no_code: bool,
}

#[derive(Deserialize)]
struct BranchEntry {
    count: Number,
    #[serde(default, rename = "gcovr/excluded")]
    is_excluded: bool,
}

#[derive(Deserialize)]
struct FunctionEntry {
    name: Option<Box<str>>,
    demangled_name: Option<Box<str>>,
    #[serde(alias = "start_line")]
    lineno: u32,
    execution_count: Number,
    #[serde(default, rename = "gcovr/excluded")]
    is_excluded: bool,
}

impl FileEntry {
    fn to_coverage(&self, problems: &mut Problems, pointer: &dyn Fn() -> String) -> FileCoverage {
        let hits = |count: &Number, problems: &mut Problems| {
            count::of_json(count).unwrap_or_else(|problem| {
                problems.push(problem.at_pointer(pointer()));
                0
            })
        };
        let mut file = FileCoverage::default();
        let mut entries: Vec<_> =
            self.lines.iter().filter(|entry| !entry.is_excluded && !entry.is_no_code).collect();
        entries.sort_by_key(|entry| entry.line_number);
        for entry in entries {
            if entry.line_number == 0 {
                problems.push(count::line_zero().at_pointer(pointer()));
                continue;
            }
            let (line, runs) = (entry.line_number, hits(&entry.count, problems));
            file.lines.push(Line { number: line, hits: runs });
            let previous = file.branches.last().filter(|branch| branch.line == line);
            let block = previous.map_or(0, |branch| branch.block + 1);
            let branches = entry.branches.get(problems, pointer).into_iter().flatten();
            for (index, branch) in (0..).zip(branches) {
                let taken = match branch.get(problems, pointer) {
                    Some(branch) if branch.is_excluded => continue,
                    Some(branch) => hits(&branch.count, problems),
                    None => 0,
                };
                let taken = (runs > 0 || taken > 0).then_some(taken);
                file.branches.push(Branch { line, block, index, taken });
            }
        }
        for function in self.functions.get(problems, pointer).into_iter().flatten() {
            let Some(function) = function.get(problems, pointer) else { continue };
            if !function.is_excluded && function.lineno > 0 {
                let name = function.demangled_name.as_deref().or(function.name.as_deref());
                let hits = hits(&function.execution_count, problems);
                let name = name.unwrap_or_default().into();
                file.functions.push(Function { line: function.lineno, name, hits });
            }
        }
        file
    }
}
