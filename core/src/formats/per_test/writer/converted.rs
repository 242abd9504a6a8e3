//! Writes coverage that names its tests as a per-test folder, or as one report.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::num::NonZeroU32;

use super::{SetWriter, entry, whole_report};
use crate::ProjectPath;
use crate::base::json::{self, VersionOne};
use crate::formats::coverage::model::Coverage;
use crate::formats::per_test::report::TestReport;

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
        for (test, lines) in file.tests.iter() {
            by_test.entry(test).or_default().extend(entry(
                path,
                file.executable_count(),
                lines.into_owned(),
            ));
        }
        if let (true, Some(first)) = (file.tests.is_empty(), by_test.values_mut().next()) {
            first.extend(entry(path, file.executable_count(), Vec::new()));
        }
        if let Some(known) = writer.files.get_mut(path) {
            known
                .outside_tests
                .extend(file.outside_tests.iter().copied().filter_map(NonZeroU32::new));
        }
    }
    let mut folder = Vec::new();
    for (test, files) in by_test {
        let bytes =
            json::to_bytes(&TestReport { version: VersionOne, test: (**test).into(), files });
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
