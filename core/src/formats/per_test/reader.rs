//! Reads a per-test folder, or one report, into the coverage model.

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;
use std::sync::Arc;

use super::evidence::FileEvidence;
use super::manifest::{self, Listing};
use super::report::TestReport;
use super::{EVIDENCE, Evidence, INDEX, REPORTS, decode, load, named};
use crate::base::folder::side_by_side;
use crate::base::json;
use crate::base::json::Object;
use crate::base::packed::PackedLines;
use crate::formats::coverage::model::{Attribution, Coverage, FileCoverage, Line, TestName};
use crate::formats::coverage::test_lines::TestLines;
use crate::{Diagnostic, Digest, Folder, Lookup, Problems, ProjectPath};

/// How many reports are held at once.
const BATCH: usize = 64;

/// Reads a folder, going on past faults so that all are listed.
pub(crate) fn read(
    folder: &dyn Folder,
    problems: &mut Problems,
) -> Result<(Coverage, Option<Evidence>), Diagnostic> {
    let index = load(folder, &named(INDEX))?.ok_or_else(|| missing("manifest").in_file(INDEX))?;
    let listings =
        problems.in_file(INDEX, |problems| manifest::read(&decode(&*index)?, problems))?;
    let evidence = read_evidence(folder).unwrap_or_else(|error| {
        problems.push(error.in_file(EVIDENCE));
        None
    });
    let digests = evidence.as_ref().map(|evidence| digests(evidence, &index, &listings, problems));

    let mut union = Union::default();
    let reports = side_by_side(folder, &listings, BATCH, |folder, listing| {
        let mut found = Problems::default();
        let digest = digests.as_ref().and_then(|digests| digests.get(&listing.path));
        (parse(folder, &listing.path, digest, &mut found), found)
    });
    for (listing, (report, found)) in listings.iter().zip(reports) {
        let read = problems.in_file(&listing.path, |problems| {
            problems.extend(found.into_vec());
            let test = union.add(report?, problems);
            if !test.is_empty() && *test != listing.test {
                let message = format!("the test is `{test}`, but {INDEX} says `{}`", listing.test);
                problems.push(Diagnostic::error("test-mismatch", message).at_pointer("/test"));
            }
            Ok(())
        });
        read.unwrap_or_else(|error| problems.push(error));
    }
    let reports = evidence.iter().flat_map(|evidence| &evidence.reports);
    for kept in reports.flat_map(|report| report.kept_files()) {
        let read = problems.in_file(&kept.path, |problems| {
            verify(
                &load(folder, &kept.path)?.ok_or_else(|| missing("file"))?,
                kept.digest,
                problems,
            );
            Ok(())
        });
        read.unwrap_or_else(|error| problems.push(error));
    }
    warn_of_unlisted(folder, &listings, problems);
    let coverage = union.finish(evidence.as_ref(), problems);
    Ok((coverage, evidence))
}

fn parse(
    folder: &dyn Folder,
    path: &ProjectPath,
    digest: Option<&Digest>,
    problems: &mut Problems,
) -> Result<TestReport<'static>, Diagnostic> {
    let bytes = load(folder, path)?.ok_or_else(|| missing("report"))?;
    digest.into_iter().for_each(|digest| verify(&bytes, *digest, problems));
    TestReport::parse(&decode(&*bytes)?, problems).map(TestReport::into_owned)
}

/// Reads a report that stands alone.
pub(crate) fn read_report(
    input: &mut dyn BufRead,
    problems: &mut Problems,
) -> Result<Coverage, Diagnostic> {
    let mut union = Union::default();
    union.add(TestReport::parse(&decode(input)?, problems)?, problems);
    Ok(union.finish(None, problems))
}

/// The evidence of a folder that has no fault.
pub(crate) fn verified(folder: &dyn Folder) -> Result<Evidence, Diagnostic> {
    let mut problems = Problems::default();
    let (_, evidence) = read(folder, &mut problems)?;
    problems.take_error()?;
    evidence.ok_or_else(|| missing("evidence").in_file(EVIDENCE))
}

/// Each file that one report of a verified folder lists, with the lines that it covers.
pub(crate) fn covered_lines(
    folder: &dyn Folder,
    report: &ProjectPath,
) -> Result<BTreeMap<ProjectPath, Vec<u32>>, Diagnostic> {
    let text = decode(&*load(folder, report)?.ok_or_else(|| missing("report").in_file(report))?)?;
    let files = TestReport::parse(&text, &mut Problems::default())?.files.into_iter();
    Ok(files.map(|Object(entry)| (named(&entry.path), entry.covered_lines)).collect())
}

pub(super) fn read_evidence(folder: &dyn Folder) -> Result<Option<Evidence>, Diagnostic> {
    load(folder, &named(EVIDENCE))?.map(|bytes| Evidence::parse(&decode(&*bytes)?)).transpose()
}

/// The digest of each report, once the evidence is checked to be this manifest's.
fn digests<'e>(
    evidence: &'e Evidence,
    index: &[u8],
    listings: &[Listing],
    problems: &mut Problems,
) -> BTreeMap<&'e ProjectPath, Digest> {
    let recorded = evidence.reports.iter().map(|report| (&report.test, &report.path));
    if Digest::of(index) != evidence.index_digest {
        problems.push(changed().in_file(INDEX));
    } else if !recorded.eq(listings.iter().map(|listing| (&listing.test, &listing.path))) {
        problems.push(mismatch(format!("these are not the reports of {INDEX}"), "/reports"));
    }
    evidence.reports.iter().map(|report| (&report.path, report.digest)).collect()
}

fn verify(bytes: &[u8], digest: Digest, problems: &mut Problems) {
    if Digest::of(bytes) != digest {
        problems.push(changed());
    }
}

fn warn_of_unlisted(folder: &dyn Folder, listings: &[Listing], problems: &mut Problems) {
    let listed: BTreeSet<_> = listings.iter().map(|listing| &listing.path).collect();
    // A folder that cannot be listed has still given every report that counts.
    for path in folder.files().unwrap_or_default() {
        let is_report = path.parent().as_str() == REPORTS && path.as_str().ends_with(".json");
        if is_report && !listed.contains(&path) && !problems.has_errors() {
            let message = format!("{INDEX} does not list this report, so it does not count");
            problems.push(Diagnostic::warning("unlisted-report", message).in_file(path));
        }
    }
}

fn missing(what: &str) -> Diagnostic {
    Diagnostic::error("missing-file", format!("the {what} of this per-test folder is missing"))
        .with_help("run `parity test` again, or copy the whole folder")
}

fn changed() -> Diagnostic {
    Diagnostic::error("digest-mismatch", format!("the file's SHA-256 is not the one in {EVIDENCE}"))
        .with_help("it was edited, or its line endings were converted; run `parity test` again")
}

fn mismatch(message: String, pointer: &str) -> Diagnostic {
    Diagnostic::error("evidence-mismatch", message).in_file(EVIDENCE).at_pointer(pointer)
}

/// The reports read so far, by source file.
#[derive(Default)]
struct Union {
    files: Lookup<ProjectPath, Measured>,
    tests: Vec<TestName>,
}

#[derive(Default)]
struct Measured {
    total: u32,
    /// By the test's position in the union.
    tests: PackedLines,
}

impl Union {
    /// Adds a report, and gives its test.
    fn add(&mut self, report: TestReport<'_>, problems: &mut Problems) -> TestName {
        let test = TestName::from(&*report.test);
        for (index, Object(entry)) in report.files.into_iter().enumerate() {
            let file = match self.files.get_mut(&*entry.path) {
                Some(file) => file,
                None => match entry.project_path(index, problems) {
                    Some(path) => self.files.entry(path).or_default(),
                    None => continue,
                },
            };
            file.total = file.total.max(entry.total_executable_lines);
            if !entry.covered_lines.is_empty() {
                file.tests.push(self.tests.len(), &entry.covered_lines);
            }
        }
        self.tests.push(test.clone());
        test
    }

    fn finish(self, evidence: Option<&Evidence>, problems: &mut Problems) -> Coverage {
        // Evidence cannot be expected to agree with reports that are already at fault.
        let evidence = evidence.filter(|_| !problems.has_errors());
        let (mut files, names) = (BTreeMap::new(), Arc::<[_]>::from(self.tests));
        for (path, measured) in self.files {
            let known = evidence.and_then(|evidence| evidence.files.get(&path));
            let total = measured.total;
            let file = measured.into_coverage(known, names.clone());
            if evidence.is_some() && !known.is_some_and(|known| accounts_for(known, &file, total)) {
                let message = format!("the executable lines of `{path}` disagree with the reports");
                problems
                    .push(mismatch(message, &format!("/files/{}", json::escape(path.as_str()))));
            }
            files.insert(path, file);
        }
        for path in evidence.iter().flat_map(|evidence| &evidence.empty_files) {
            files.entry(path.clone()).or_default();
        }
        Coverage {
            files,
            tests: names.iter().cloned().collect(),
            attribution: Attribution::Tests,
            stated: None,
        }
    }
}

impl Measured {
    fn into_coverage(self, known: Option<&FileEvidence>, names: Arc<[TestName]>) -> FileCoverage {
        let numbers = |pick: fn(&FileEvidence) -> &[std::num::NonZeroU32]| {
            known.into_iter().flat_map(pick).map(|line| line.get())
        };
        let outside_tests = ascending(numbers(|known| &known.outside_tests));
        let ran = self.tests.iter().flat_map(|(_, lines)| lines);
        let covered = ascending(ran.chain(outside_tests.iter().copied()));
        let executable = numbers(|known| &known.executable_lines).chain(covered.iter().copied());
        let lines: Vec<_> = (ascending(executable).into_iter())
            .map(|number| Line { number, hits: covered.binary_search(&number).is_ok().into() })
            .collect();
        let total =
            self.total.max(known.and_then(|known| known.total_executable_lines).unwrap_or(0));
        FileCoverage {
            executable: Some(total).filter(|total| *total as usize > lines.len()),
            lines,
            tests: TestLines::packed(names, self.tests),
            outside_tests,
            ..FileCoverage::default()
        }
    }
}

/// Whether the evidence holds every covered line, and as many lines as any report counts.
fn accounts_for(known: &FileEvidence, file: &FileCoverage, total: u32) -> bool {
    let listed = known.executable_lines.len();
    file.lines.len() == listed
        && listed.max(known.total_executable_lines.unwrap_or(0) as usize) >= total as usize
}

fn ascending(lines: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut lines: Vec<_> = lines.collect();
    lines.sort_unstable();
    lines.dedup();
    lines
}
