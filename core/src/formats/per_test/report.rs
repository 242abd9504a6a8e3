//! One test's report (S011-IF-005).

use std::borrow::Cow;
use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::json;
use crate::base::json::{Json, Node, Object, VersionOne};
use crate::{Code, Diagnostic, Problems, ProjectPath};

/// The lines that one test covers.
// A member that is not known sends a report down the slow path, which checks and then accepts it.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
#[schemars(rename = "Report")]
pub(crate) struct TestReport<'a> {
    pub(super) version: VersionOne,
    /// The test's identifier, as in the manifest.
    #[serde(borrow)]
    #[schemars(length(min = 1))]
    pub(super) test: Cow<'a, str>,
    /// Sorted by path.
    #[serde(borrow)]
    pub(super) files: Vec<Object<Entry<'a>>>,
}

/// One source file.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[schemars(!deny_unknown_fields)]
pub(super) struct Entry<'a> {
    /// Project-relative, with forward slashes.
    #[serde(borrow)]
    #[schemars(length(min = 1))]
    pub(super) path: Cow<'a, str>,
    #[schemars(range(min = 1))]
    pub(super) total_executable_lines: u32,
    /// Ascending, and no more of them than `totalExecutableLines`.
    #[schemars(inner(range(min = 1)), extend("uniqueItems" = true))]
    pub(super) covered_lines: Vec<u32>,
}

impl<'a> TestReport<'a> {
    /// Reads a report and pushes every fault but those of [`Entry::project_path`].
    /// A value that is at fault is left empty or zero.
    pub(super) fn parse(text: &'a str, problems: &mut Problems) -> Result<Self, Diagnostic> {
        let report = match serde_json::from_str::<Object<Self>>(text) {
            Ok(Object(report)) if !report.has_blank() => report,
            _ => Self::from_tree(json::read::<Json>(text.as_bytes())?.at(""), problems),
        };
        report.check_paths(problems);
        for (index, Object(entry)) in report.files.iter().enumerate() {
            entry.check_lines(index, problems);
        }
        Ok(report)
    }

    pub(super) fn into_owned(self) -> TestReport<'static> {
        let owned = |Object(entry): Object<Entry<'_>>| {
            Object(Entry {
                path: entry.path.into_owned().into(),
                total_executable_lines: entry.total_executable_lines,
                covered_lines: entry.covered_lines,
            })
        };
        TestReport {
            version: self.version,
            test: self.test.into_owned().into(),
            files: self.files.into_iter().map(owned).collect(),
        }
    }

    /// Whether a value is empty or zero, which its type allows and the contract does not.
    fn has_blank(&self) -> bool {
        self.test.is_empty()
            || self.files.iter().any(|Object(entry)| {
                entry.path.is_empty()
                    || entry.total_executable_lines == 0
                    || entry.covered_lines.contains(&0)
            })
    }

    /// The slow path, which can name every fault.
    fn from_tree(root: Node<'_>, problems: &mut Problems) -> Self {
        let Some(root) = root.object(problems) else { return Self::default() };
        if let Some(version) = root.required("version", problems) {
            version.expect_version_one(problems);
        }
        let test = owned_text(&root, "test", problems);
        let files = root.required("files", problems);
        let entries = files.as_ref().map(|files| files.items(problems)).unwrap_or_default();
        let files = entries.into_iter().map(|entry| Object(Entry::from_tree(entry, problems)));
        Self { version: VersionOne, test, files: files.collect() }
    }

    fn check_paths(&self, problems: &mut Problems) {
        let paths = || self.files.iter().map(|Object(entry)| &*entry.path);
        if paths().is_sorted_by(|earlier, later| earlier < later) {
            return;
        }
        let (mut seen, mut previous, mut sorted) = (BTreeSet::new(), "", true);
        for (index, path) in paths().enumerate().filter(|(_, path)| !path.is_empty()) {
            let pointer = || format!("/files/{index}/path");
            if !seen.insert(path) {
                let message = format!("`{path}` is listed twice");
                problems.push(Diagnostic::error("duplicate-path", message).at_pointer(pointer()));
            } else if sorted && path < previous {
                sorted = false;
                let message =
                    format!("files must be sorted by path, but `{path}` follows `{previous}`");
                // Only a warning: order changes no figure, and the PHP tool accepts such reports.
                problems.push(Code::UnsortedFiles.warning(message).at_pointer(pointer()));
            }
            previous = path;
        }
    }
}

impl Entry<'_> {
    /// The checked path. It is apart from parsing so that a set checks each path once.
    pub(super) fn project_path(
        &self,
        index: usize,
        problems: &mut Problems,
    ) -> Option<ProjectPath> {
        let checked = ProjectPath::try_from(self.path.to_string());
        if let (Err(fault), false) = (&checked, self.path.is_empty()) {
            let pointer = format!("/files/{index}/path");
            problems.push(Diagnostic::error("invalid-path", fault).at_pointer(pointer));
        }
        checked.ok()
    }

    fn from_tree(entry: Node<'_>, problems: &mut Problems) -> Self {
        let Some(entry) = entry.object(problems) else { return Self::default() };
        let path = owned_text(&entry, "path", problems);
        let total = entry.required("totalExecutableLines", problems);
        let total_executable_lines =
            total.and_then(|total| total.integer(1, problems)).unwrap_or(0);
        let lines = entry.required("coveredLines", problems);
        let lines = lines.as_ref().map(|lines| lines.items(problems)).unwrap_or_default();
        let lines = lines.into_iter().map(|line| line.integer(1, problems).unwrap_or(0));
        Self { path, total_executable_lines, covered_lines: lines.collect() }
    }

    fn check_lines(&self, index: usize, problems: &mut Problems) {
        let pointer = || format!("/files/{index}/coveredLines");
        let mut previous = 0;
        for (position, &line) in self.covered_lines.iter().enumerate() {
            if line != 0 && line <= previous {
                let problem = match line == previous {
                    true => {
                        Diagnostic::error("duplicate-line", format!("line {line} is listed twice"))
                    }
                    false => Diagnostic::error(
                        "unsorted-lines",
                        format!("lines must ascend, but {line} follows {previous}"),
                    ),
                };
                problems.push(problem.at_pointer(format!("{}/{position}", pointer())));
            }
            previous = line;
        }
        let (covered, total) = (self.covered_lines.len(), self.total_executable_lines as usize);
        if total != 0 && covered > total {
            let message = format!("{covered} lines are covered, but only {total} are executable");
            problems.push(Diagnostic::error("too-many-lines", message).at_pointer(pointer()));
        }
    }
}

fn owned_text(object: &Node<'_>, member: &str, problems: &mut Problems) -> Cow<'static, str> {
    let text = object.required(member, problems).and_then(|node| node.text(problems));
    text.unwrap_or_default().to_owned().into()
}
