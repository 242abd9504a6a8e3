//! Writes per-test folders and single reports.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::num::NonZeroU32;

use super::evidence::{FileEvidence, KeptFile, ReportEvidence};
use super::manifest::{self, Listing};
use super::report::{Entry, Report};
use super::{EVIDENCE, Evidence, INDEX, JUNIT, REPORTS, named};
use crate::coverage::model::{Coverage, FileCoverage};
use crate::json::{self, Object, VersionOne};
use crate::{Diagnostic, Digest, ProjectPath, Snapshot, slug};

/// One run of one test file.
#[derive(Clone, Debug)]
pub struct TestRun {
    /// The test's identifier.
    pub test: String,
    pub file: ProjectPath,
    pub duration_ms: u64,
}

/// Builds a per-test folder one test at a time. It hands each report out and keeps only its digest.
#[derive(Debug, Default)]
pub struct SetWriter {
    /// By the text that gives a report its slug.
    reports: BTreeMap<String, ReportEvidence>,
    tests: BTreeSet<String>,
    files: BTreeMap<ProjectPath, FileEvidence>,
}

impl SetWriter {
    pub fn new() -> Self {
        Self::default()
    }

    /// Credits every covered line to the test, and gives its report's path in the folder and bytes.
    pub fn add(
        &mut self,
        run: TestRun,
        coverage: &Coverage,
    ) -> Result<(ProjectPath, Vec<u8>), Diagnostic> {
        if self.tests.contains(&run.test) || self.reports.contains_key(run.file.as_str()) {
            let message = format!("the set already has a report for `{}`", run.test);
            return Err(Diagnostic::error("duplicate-test", message).in_file(&run.file));
        }
        crate::artifact::require_executable_line(coverage)?;
        self.measure(coverage);
        let bytes = json::to_bytes(&whole_report(&run.test, coverage));
        let report = self.list(run.file.as_str(), &run.test, &bytes);
        report.duration_ms = Some(run.duration_ms);
        report.file = Some(run.file);
        Ok((report.path.clone(), bytes))
    }

    /// Keeps the JUnit results of a test that was added, and gives their path in the folder and bytes.
    pub fn add_junit(
        &mut self,
        test: &ProjectPath,
        bytes: Vec<u8>,
    ) -> Result<(ProjectPath, Vec<u8>), Diagnostic> {
        let Some(report) = self.reports.get_mut(test.as_str()) else {
            return Err(Diagnostic::error("unknown-test", "the set has no report for this test")
                .in_file(test));
        };
        let path = named(&format!("{JUNIT}/{}.xml", slug(test.as_str())));
        report.junit = Some(KeptFile { path: path.clone(), digest: Digest::of(&bytes) });
        Ok((path, bytes))
    }

    /// Every file that a test has measured so far, in path order.
    pub fn measured_files(&self) -> impl Iterator<Item = &ProjectPath> {
        self.files.keys()
    }

    /// Gives `index.json` and `evidence.json`.
    pub fn finish(self, snapshot: Snapshot) -> Vec<(ProjectPath, Vec<u8>)> {
        self.close(Some(snapshot))
    }

    fn measure(&mut self, coverage: &Coverage) {
        // A file with only a stated figure is not empty, and would pass as needing no test.
        let is_counted = |file: &FileCoverage| file.executable_count() > 0 || file.stated.is_none();
        for (path, file) in coverage.files.iter().filter(|(_, file)| is_counted(file)) {
            let known = self.files.entry(path.clone()).or_default();
            let numbers = || file.lines.iter().filter_map(|line| NonZeroU32::new(line.number));
            if !numbers().eq(known.executable_lines.iter().copied()) {
                known.executable_lines.extend(numbers());
                known.executable_lines.sort();
                known.executable_lines.dedup();
            }
            known.total_executable_lines = (known.total_executable_lines.max(file.executable))
                .filter(|total| *total as usize > known.executable_lines.len());
        }
    }

    fn list(&mut self, key: &str, test: &str, bytes: &[u8]) -> &mut ReportEvidence {
        self.tests.insert(test.into());
        self.reports.entry(key.into()).or_insert(ReportEvidence {
            test: test.into(),
            path: named(&format!("{REPORTS}/{}.json", slug(key))),
            digest: Digest::of(bytes),
            file: None,
            duration_ms: None,
            junit: None,
        })
    }

    fn close(self, snapshot: Option<Snapshot>) -> Vec<(ProjectPath, Vec<u8>)> {
        let reports: Vec<_> = self.reports.into_values().collect();
        let listing = |report: &ReportEvidence| Listing {
            test: report.test.clone(),
            path: report.path.clone(),
        };
        let index = manifest::write(reports.iter().map(listing).collect());
        let (empty, files): (BTreeMap<_, _>, _) =
            self.files.into_iter().partition(|(_, file)| *file == FileEvidence::default());
        let evidence = Evidence {
            version: VersionOne,
            index_digest: Digest::of(&index),
            reports,
            files,
            empty_files: empty.into_keys().collect(),
            snapshot,
        };
        vec![(named(INDEX), index), (named(EVIDENCE), json::to_bytes(&evidence))]
    }
}

/// The files of a folder with one report for each test that `coverage` names.
///
/// A suite can name thousands of cases, so a report lists only the files that its test covers.
/// The first also lists those that no test covers, for readers that ignore the evidence.
pub(crate) fn split(coverage: &Coverage) -> Vec<(ProjectPath, Vec<u8>)> {
    let mut writer = SetWriter::new();
    writer.measure(coverage);
    let mut by_test: BTreeMap<_, _> =
        coverage.tests.iter().map(|test| (test, Vec::new())).collect();
    for (path, file) in &coverage.files {
        for (test, lines) in &file.tests {
            by_test.entry(test).or_default().extend(entry(path, file, lines.clone()));
        }
        if let (true, Some(first)) = (file.tests.is_empty(), by_test.values_mut().next()) {
            first.extend(entry(path, file, Vec::new()));
        }
        if let Some(known) = writer.files.get_mut(path) {
            known
                .outside_tests
                .extend(file.outside_tests.iter().copied().filter_map(NonZeroU32::new));
        }
    }
    let mut folder = Vec::new();
    for (test, files) in by_test {
        let bytes = json::to_bytes(&Report { version: VersionOne, test: (**test).into(), files });
        folder.push((writer.list(test, test, &bytes).path.clone(), bytes));
    }
    folder.extend(writer.close(None));
    folder
}

/// Writes the report of coverage that is credited to one test.
pub(crate) fn write_report(coverage: &Coverage, output: &mut dyn Write) -> io::Result<()> {
    let test = coverage.tests.first().ok_or(io::ErrorKind::InvalidInput)?;
    json::write(&whole_report(test, coverage), output)
}

fn whole_report<'a>(test: &'a str, coverage: &'a Coverage) -> Report<'a> {
    let files = coverage.files.iter();
    let files = files.filter_map(|(path, file)| entry(path, file, file.covered_lines().collect()));
    Report { version: VersionOne, test: test.into(), files: files.collect() }
}

/// `None` for a file with no executable line, which the contract cannot list.
fn entry<'a>(
    path: &'a ProjectPath,
    file: &FileCoverage,
    covered_lines: Vec<u32>,
) -> Option<Object<Entry<'a>>> {
    let total = u32::try_from(file.executable_count()).ok().filter(|total| *total > 0)?;
    Some(Object(Entry { path: path.as_str().into(), total_executable_lines: total, covered_lines }))
}
