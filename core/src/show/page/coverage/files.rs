//! Describes each file: its figures, its source, and the marks and tests of its lines.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::{PageCoverage, PageFigure, PageFile, PageFileStatus, PageMiss, PageRule, PageTest};
use crate::base::snapshot::Change;
use crate::base::text;
use crate::config::RuleName;
use crate::formats::artifact::Reading;
use crate::formats::coverage::model::{FileCoverage, TestName};
use crate::judge::ownership::rules::{Outcome, Value};
use crate::judge::ownership::{FileVerdict, LOOKS_COVERED_GAP};
use crate::show::mutants::{Miss, misses};
use crate::{Project, ProjectPath, Ratio, Snapshot};

/// The largest source that a page carries.
const SOURCE_LIMIT: u64 = 1 << 20;

pub(super) struct Builder<'a> {
    project: &'a Project<'a>,
    reading: &'a Reading,
    positions: BTreeMap<&'a TestName, usize>,
    tells_own: bool,
    /// The files that are no longer what the tests ran.
    edited: BTreeSet<ProjectPath>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        project: &'a Project<'a>,
        reading: &'a Reading,
        names: &'a BTreeSet<TestName>,
        tells_own: bool,
    ) -> Self {
        let mut edited = BTreeSet::new();
        if let Some(recorded) = reading.evidence.as_ref().and_then(|found| found.snapshot.as_ref())
        {
            let mut now = Snapshot::default();
            for path in recorded.paths() {
                // A source that cannot be read says so when it is shown.
                let _ = now.record(project, [path]);
            }
            let changes = now.changes_since(recorded).into_iter();
            edited.extend(
                changes
                    .filter(|(_, change)| *change == Change::Edited)
                    .map(|(path, _)| path.clone()),
            );
        }
        Self { project, reading, positions: names.iter().zip(0..).collect(), tells_own, edited }
    }

    pub(super) fn judged(&self, structure: &str, verdict: FileVerdict) -> PageFile {
        let status = match verdict.passed {
            false => PageFileStatus::Failed,
            true if verdict.is_baselined() => PageFileStatus::Tolerated,
            true => PageFileStatus::Passed,
        };
        // A rule rounds a failing figure away from its minimum, and the page must agree with it.
        let figure = |exact: Option<Ratio>, rule| match verdict.outcome(&rule).map(|one| &one.value)
        {
            Some(&Value::Share { exact, shown }) => Some(PageFigure { percent: shown, exact }),
            _ => exact.map(|exact| PageFigure::of(exact, None)),
        };
        let all = figure(verdict.measure.all, RuleName::MinimumCoverage);
        let own = figure(verdict.measure.own, RuleName::MatchedCoverage);
        let FileVerdict { source, tests, rules, measure, mutants, .. } = verdict;
        let misses =
            misses(&mutants, !tests.is_empty()).into_iter().map(|Miss { mutant, sentence }| {
                PageMiss {
                    line: mutant.line,
                    text: sentence,
                    before: mutant.before.clone(),
                    after: mutant.after.clone(),
                }
            });
        let file = self.file(&source, measure.own.map(|_| &*measure.missed));
        PageFile {
            structure: Some(structure.to_owned()),
            status,
            all,
            own,
            looks_covered: measure.only_looks_covered,
            misses: misses.collect(),
            own_files: tests,
            own_tests: measure
                .own_tests
                .iter()
                .filter_map(|name| self.positions.get(name).copied())
                .collect(),
            unlisted: file.unlisted.max(measure.missed_unlisted),
            rules: rules.into_iter().map(PageRule::new).collect(),
            ..file
        }
    }

    /// What the coverage alone says. `own_misses` is given where own tests were measured.
    pub(super) fn file(&self, path: &ProjectPath, own_misses: Option<&[u32]>) -> PageFile {
        let unmeasured = FileCoverage::default();
        let file = self.reading.coverage.files.get(path).unwrap_or(&unmeasured);
        let lines: Vec<_> = file.lines.iter().map(|line| line.number).collect();
        let marks = file.lines.iter().map(|line| match own_misses {
            _ if line.hits == 0 => 'n',
            Some(misses) if misses.binary_search(&line.number).is_err() => 'o',
            _ if self.tells_own => 't',
            _ => 'c',
        });
        let runs = file
            .tests
            .iter()
            .filter_map(|(name, ran)| Some(runs(*self.positions.get(name)?, &ran, &lines)));
        let (source, source_note) = self.source(path);
        PageFile {
            path: path.clone(),
            structure: None,
            status: PageFileStatus::Unjudged,
            all: file.ratio().map(|all| PageFigure::of(all, None)),
            own: None,
            looks_covered: false,
            rules: Vec::new(),
            misses: Vec::new(),
            own_files: Vec::new(),
            own_tests: Vec::new(),
            marks: marks.collect(),
            unlisted: file.executable_count().saturating_sub(lines.len() as u64),
            runs: runs.collect(),
            lines,
            source,
            source_note,
        }
    }

    fn source(&self, path: &ProjectPath) -> (Option<String>, Option<String>) {
        // Coverage may name any file, and only the project's own belong on a page.
        if !self.project.contains(path.as_str()) {
            return (None, Some("The source is not among the files given.".into()));
        }
        let opened = self.project.folder().open(path).map_err(|cause| text::unreadable(&cause));
        let stale =
            "This file has changed since the tests ran, so the marks may be on the wrong lines.";
        match opened.and_then(|input| text::read_to_string(input, SOURCE_LIMIT)) {
            Ok(source) => (Some(source), self.edited.contains(path).then(|| stale.into())),
            Err(error) => (None, Some(format!("The source is left out: {}.", error.message))),
        }
    }

    pub(super) fn finish(
        &self,
        global: Option<PageFigure>,
        mut files: Vec<PageFile>,
    ) -> PageCoverage {
        files.sort_by(|one, other| one.urgency(other, self.tells_own));
        let reports = self.reading.evidence.iter().flat_map(|evidence| &evidence.reports);
        let reports: BTreeMap<_, _> = reports.map(|report| (&*report.test, report)).collect();
        let tests = self.positions.keys().map(|name| {
            let report = reports.get(&***name);
            PageTest {
                name: name.to_string(),
                file: report.and_then(|report| report.file.clone()),
                duration_ms: report.and_then(|report| report.duration_ms),
            }
        });
        PageCoverage {
            global,
            own: None,
            tells_own: self.tells_own,
            looks_covered_gap: LOOKS_COVERED_GAP,
            columns: Vec::new(),
            files,
            tests: tests.collect(),
        }
    }
}

impl PageFile {
    fn urgency(&self, other: &Self, tells_own: bool) -> Ordering {
        let rank = |file: &Self| (file.status, !file.looks_covered, file.all.is_none());
        let ratio = |file: &Self| {
            let figure = if tells_own { &file.own } else { &file.all };
            figure.as_ref().map_or(Ratio::ZERO, |figure| figure.exact)
        };
        let order = rank(self).cmp(&rank(other)).then_with(|| ratio(self).compare(ratio(other)));
        order.then_with(|| self.path.cmp(&other.path))
    }
}

impl PageRule {
    fn new((name, outcome): (RuleName, Outcome)) -> Self {
        let Outcome { value, error, baselined, passed, .. } = outcome;
        Self {
            name: name.to_string(),
            value: value.to_string(),
            error: error.or(baselined),
            passed,
        }
    }
}

/// A test runs whole blocks, so its lines are far shorter as stretches of `lines`.
fn runs(test: usize, ran: &[u32], lines: &[u32]) -> Vec<usize> {
    let positions: Vec<_> = ran.iter().filter_map(|line| lines.binary_search(line).ok()).collect();
    let stretches = positions.chunk_by(|before, after| before + 1 == *after);
    let pairs = stretches.filter_map(|stretch| Some([*stretch.first()?, stretch.len()]));
    [test].into_iter().chain(pairs.flatten()).collect()
}
