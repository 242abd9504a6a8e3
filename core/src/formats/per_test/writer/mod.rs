//! Writes per-test folders and single reports.

mod converted;
mod shards;

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;

pub(crate) use self::converted::{split, write_report};
use super::details::TestDetails;
use super::evidence::{FileEvidence, KeptFile, ReportEvidence};
use super::manifest::{self, Listing};
use super::report::{Entry, TestReport};
use super::{DETAILS, EVIDENCE, Evidence, INDEX, JUNIT, REPORTS, ShardEvidence, named};
use crate::base::json;
use crate::base::json::{Object, VersionOne};
use crate::formats::coverage::model::{Coverage, FileCoverage};
use crate::source::outline::{Outline, Parser};
use crate::source::skeleton::{Skeleton, Version, read_exactly};
use crate::{Diagnostic, Digest, Problems, Project, ProjectPath, Snapshot, slug};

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
    /// Those of `files` that a report lists.
    listed: BTreeSet<ProjectPath>,
    /// Those of `files` whose lines are known only from a run of no test.
    unloaded: BTreeSet<ProjectPath>,
    /// The key and the bytes of the first report, which gains the files that no other lists.
    first: Option<(String, Vec<u8>)>,
    outlines: BTreeMap<ProjectPath, Skeleton>,
    helpers: Option<Snapshot>,
    pub(crate) source_outlines: BTreeMap<ProjectPath, Option<Outline>>,
    pub(crate) tracked: BTreeSet<ProjectPath>,
    shard: Option<ShardEvidence>,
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
        crate::formats::artifact::require_executable_line(coverage)?;
        require_known_hits(coverage)?;
        self.require_new(&run.test, &run.file)?;
        self.measure(coverage);
        self.listed.extend(coverage.files.keys().cloned());
        let bytes = json::to_bytes(&whole_report(&run.test, coverage));
        Ok((self.list_run(run, &bytes).path.clone(), bytes))
    }

    /// As [`Self::add`], with all else that the test left. The report lists only what the test
    /// covers, and [`Self::finish`] gives the first report again with what no test covers.
    #[doc(hidden)]
    pub fn add_whole(
        &mut self,
        run: TestRun,
        coverage: &Coverage,
        junit: Option<Vec<u8>>,
        ran_no_case: bool,
    ) -> Result<Vec<(ProjectPath, Vec<u8>)>, Diagnostic> {
        require_known_hits(coverage)?;
        let test = run.file.clone();
        let report = self.add_covered(run, measurements(coverage), false)?;
        let others =
            self.add_others(&test, junit, TestDetails::of(coverage).as_ref(), ran_no_case)?;
        Ok([report].into_iter().chain(others).collect())
    }

    /// Keeps what goes beside the report of a test that was added.
    pub(crate) fn add_others(
        &mut self,
        test: &ProjectPath,
        junit: Option<Vec<u8>>,
        details: Option<&TestDetails>,
        ran_no_case: bool,
    ) -> Result<Vec<(ProjectPath, Vec<u8>)>, Diagnostic> {
        let details = details.map(|details| {
            (named(&format!("{DETAILS}/{}.json", slug(test.as_str()))), json::to_bytes(details))
        });
        if let Some(report) = self.reports.get_mut(test.as_str()) {
            report.details = details
                .as_ref()
                .map(|(path, bytes)| KeptFile { path: path.clone(), digest: Digest::of(bytes) });
            report.ran_no_case = ran_no_case;
        }
        let junit = junit.map(|bytes| self.add_junit(test, bytes)).transpose()?;
        Ok(junit.into_iter().chain(details).collect())
    }

    /// Adds the report of these [`measurements`].
    pub(crate) fn add_covered<'f>(
        &mut self,
        run: TestRun,
        files: impl Iterator<Item = (&'f ProjectPath, impl Borrow<FileEvidence>, Vec<u32>)>,
        is_reused: bool,
    ) -> Result<(ProjectPath, Vec<u8>), Diagnostic> {
        self.require_new(&run.test, &run.file)?;
        let files = files.filter_map(|(path, lines, covered)| {
            self.unite(path, lines.borrow());
            let entry = entry(
                path,
                lines.borrow().count(),
                Some(covered).filter(|lines| !lines.is_empty())?,
            )?;
            if !self.listed.contains(path) {
                self.listed.insert(path.clone());
            }
            Some(entry)
        });
        let files = files.collect();
        let bytes =
            json::to_bytes(&TestReport { version: VersionOne, test: (*run.test).into(), files });
        self.keep_if_first(run.file.as_str(), &bytes);
        let report = self.list_run(run, &bytes);
        report.reused = is_reused;
        Ok((report.path.clone(), bytes))
    }

    /// Adds those of `sources` that `coverage` has, from a run of no test.
    #[doc(hidden)]
    pub fn add_unloaded(&mut self, sources: &[&ProjectPath], coverage: &Coverage) {
        let sources: BTreeSet<_> = sources.iter().collect();
        let found = measurements(coverage).filter(|(path, ..)| sources.contains(path));
        found.for_each(|(path, lines, _)| self.add_unloaded_file(path, &lines));
    }

    /// A runner may count other lines in a file that it has not run, so any test's word outranks this.
    pub(crate) fn add_unloaded_file(&mut self, path: &ProjectPath, lines: &FileEvidence) {
        if !self.has_measured(path) {
            self.unite(path, lines);
            self.unloaded.insert(path.clone());
        }
    }

    pub(crate) fn has_measured(&self, path: &ProjectPath) -> bool {
        self.files.contains_key(path)
    }

    fn keep_if_first(&mut self, key: &str, bytes: &[u8]) {
        if self.first.as_ref().is_none_or(|(first, _)| key < first.as_str()) {
            self.first = Some((key.into(), bytes.into()));
        }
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

    /// Records what `parity affected` needs of the measured files that are as in `snapshot`.
    pub fn outline(&mut self, project: &Project<'_>, snapshot: &Snapshot) {
        self.outline_with(project, snapshot, None);
    }

    /// Only with a parser does it know functions. It spares itself those in `source_outlines`.
    pub(crate) fn outline_with(
        &mut self,
        project: &Project<'_>,
        snapshot: &Snapshot,
        parser: Option<Parser>,
    ) {
        let outline = |(path, file): (&ProjectPath, &FileEvidence)| {
            let text = read_exactly(project, snapshot, path)?;
            let known = self
                .source_outlines
                .get(path)
                .and_then(Option::as_ref)
                .filter(|known| known.length == text.len());
            let bodies = || {
                known
                    .map(|known| known.bodies.clone())
                    .or_else(|| Some(parser?(path, &text)?.bodies))
            };
            let version = Version::new(path, &text, bodies)?;
            Some((
                path.clone(),
                Skeleton::of(&version, snapshot.get(path), &file.executable_lines)?,
            ))
        };
        self.outlines = self.files.iter().filter_map(outline).collect();
    }

    /// Records how the tests were run: with which helpers, and each with which command.
    pub(crate) fn describe(
        &mut self,
        helpers: Snapshot,
        command: impl Fn(&ProjectPath) -> Option<Digest>,
    ) {
        self.helpers = Some(helpers);
        for report in self.reports.values_mut() {
            report.command = report.file.as_ref().and_then(&command);
        }
    }

    /// Says that the set is only a share of a run.
    pub fn mark(&mut self, shard: ShardEvidence) {
        self.shard = Some(shard);
    }

    /// Gives the last files to write, `index.json` and `evidence.json` among them.
    pub fn finish(mut self, snapshot: Snapshot) -> Vec<(ProjectPath, Vec<u8>)> {
        let first = self.list_uncovered();
        first.into_iter().chain(self.close(Some(snapshot))).collect()
    }

    /// Left out of every report, a file would be lost to a reader, and the global figure would rise.
    fn list_uncovered(&mut self) -> Option<(ProjectPath, Vec<u8>)> {
        let (key, bytes) = self.first.take()?;
        let mut report =
            TestReport::parse(str::from_utf8(&bytes).ok()?, &mut Problems::default()).ok()?;
        let uncovered = self.files.iter().filter(|(path, _)| !self.listed.contains(*path));
        let before = report.files.len();
        report
            .files
            .extend(uncovered.filter_map(|(path, lines)| entry(path, lines.count(), Vec::new())));
        (report.files.len() > before).then_some(())?;
        report.files.sort_by(|one, other| one.0.path.cmp(&other.0.path));
        let (bytes, listing) = (json::to_bytes(&report), self.reports.get_mut(&key)?);
        listing.digest = Digest::of(&bytes);
        Some((listing.path.clone(), bytes))
    }

    fn require_new(&self, test: &str, file: &ProjectPath) -> Result<(), Diagnostic> {
        if self.tests.contains(test) || self.reports.contains_key(file.as_str()) {
            let message = format!("the set already has a report for `{test}`");
            return Err(Diagnostic::error("duplicate-test", message).in_file(file));
        }
        Ok(())
    }

    fn measure(&mut self, coverage: &Coverage) {
        measurements(coverage).for_each(|(path, lines, _)| self.unite(path, &lines));
    }

    fn unite(&mut self, path: &ProjectPath, found: &FileEvidence) {
        if self.files.get(path) == Some(found) {
            return;
        }
        let known = self.files.entry(path.clone()).or_default();
        known.executable_lines.extend(&found.executable_lines);
        known.executable_lines.sort();
        known.executable_lines.dedup();
        known.total_executable_lines =
            (known.total_executable_lines.max(found.total_executable_lines))
                .filter(|total| *total as usize > known.executable_lines.len());
    }

    fn list_run(&mut self, run: TestRun, bytes: &[u8]) -> &mut ReportEvidence {
        let report = self.list(run.file.as_str(), &run.test, bytes);
        report.duration_ms = Some(run.duration_ms);
        report.file = Some(run.file);
        report
    }

    fn list(&mut self, key: &str, test: &str, bytes: &[u8]) -> &mut ReportEvidence {
        self.tests.insert(test.into());
        self.reports.entry(key.into()).or_insert(ReportEvidence {
            test: test.into(),
            path: named(&format!("{REPORTS}/{}.json", slug(key))),
            digest: Digest::of(bytes),
            file: None,
            command: None,
            duration_ms: None,
            reused: false,
            junit: None,
            details: None,
            ran_no_case: false,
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
            helpers: self.helpers,
            source_outlines: self.source_outlines,
            tracked: self.tracked,
            outlines: self.outlines,
            unloaded: self.unloaded,
            shard: self.shard,
        };
        vec![(named(INDEX), index), (named(EVIDENCE), json::to_bytes(&evidence))]
    }
}

/// A file with no count of lines is left out of a set, but one with a count would stand at 0%.
fn require_known_hits(coverage: &Coverage) -> Result<(), Diagnostic> {
    let counted = coverage.files.iter().filter(|(_, file)| file.executable_count() > 0);
    crate::formats::artifact::require_listed_hits(counted)
}

/// Each file that counts in a set, with its executable lines and its covered ones.
pub(crate) fn measurements(
    coverage: &Coverage,
) -> impl Iterator<Item = (&ProjectPath, FileEvidence, Vec<u32>)> {
    // A file with only a stated figure is not empty, and would pass as needing no test.
    let is_counted = |file: &FileCoverage| file.executable_count() > 0 || file.stated.is_none();
    coverage.files.iter().filter(move |(_, file)| is_counted(file)).map(|(path, file)| {
        let lines = FileEvidence {
            executable_lines: file
                .lines
                .iter()
                .filter_map(|line| NonZeroU32::new(line.number))
                .collect(),
            total_executable_lines: file.executable,
            outside_tests: Vec::new(),
        };
        (path, lines, file.covered_lines().collect())
    })
}

fn whole_report<'a>(test: &'a str, coverage: &'a Coverage) -> TestReport<'a> {
    let files = coverage.files.iter();
    let files = files.filter_map(|(path, file)| {
        entry(path, file.executable_count(), file.covered_lines().collect())
    });
    TestReport { version: VersionOne, test: test.into(), files: files.collect() }
}

/// `None` for a file with no executable line, which the contract cannot list.
fn entry<'a>(
    path: &'a ProjectPath,
    executable: u64,
    covered_lines: Vec<u32>,
) -> Option<Object<Entry<'a>>> {
    let total = u32::try_from(executable).ok().filter(|total| *total > 0)?;
    Some(Object(Entry { path: path.as_str().into(), total_executable_lines: total, covered_lines }))
}
