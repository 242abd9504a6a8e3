//! Describes each file: its figures, its source, and the marks and tests of its lines.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::{
    PageChanged, PageCoverage, PageFigure, PageFile, PageFileStatus, PageMiss, PageRule, PageTest,
};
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

    pub(super) fn judged(&self, verdict: FileVerdict) -> PageFile {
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
        let untested = verdict.measure.all.filter(|_| self.tells_own).map(|_| Ratio::ZERO);
        let own = figure(verdict.measure.own.or(untested), RuleName::MatchedCoverage);
        let shown = figure(None, RuleName::ChangedCoverage).map(|figure| figure.percent);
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
        let is_changed =
            |line: &u32| measure.changed_lines.iter().any(|lines| lines.contains(line));
        let changed = match self.tells_own {
            // With no coverage to tell which lines are executable, any that is not blank may be.
            _ if !file.measured => {
                let lines = file.source.iter().flat_map(|source| source.lines().zip(1..));
                Ratio::new(
                    0,
                    lines.filter(|(text, line)| !text.trim().is_empty() && is_changed(line)).count()
                        as u64,
                )
            }
            true => measure.changed.as_ref().map(|changed| changed.ratio),
            false => {
                let marks = || {
                    file.lines.iter().zip(file.marks.chars()).filter(|(line, _)| is_changed(line))
                };
                Ratio::new(
                    marks().filter(|(_, mark)| *mark != 'n').count() as u64,
                    marks().count() as u64,
                )
            }
        };
        let changed = changed.map(PageChanged::of);
        PageFile {
            changed: changed.map(|changed| PageChanged {
                percent: shown.unwrap_or(changed.percent),
                ..changed
            }),
            changed_lines: measure
                .changed_lines
                .iter()
                .map(|lines| [*lines.start(), *lines.end()])
                .collect(),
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
            measured: self.reading.coverage.files.contains_key(path),
            changed_lines: Vec::new(),
            changed: None,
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
        let test_files = reports.values().filter_map(|report| report.file.as_ref());
        let shown: BTreeSet<_> = files.iter().map(|file| &file.path).chain(test_files).collect();
        let mut others = BTreeMap::<_, (usize, usize)>::new();
        for (_, file) in
            self.reading.coverage.files.iter().filter(|(path, _)| !shown.contains(path))
        {
            for (name, lines) in file.tests.iter().filter(|(_, lines)| !lines.is_empty()) {
                let (known_files, known_lines) = others.entry(name).or_default();
                (*known_files, *known_lines) = (*known_files + 1, *known_lines + lines.len());
            }
        }
        let tests = self.positions.keys().map(|name| {
            let report = reports.get(&***name);
            let (other_files, other_lines) = others.get(name).copied().unwrap_or_default();
            PageTest {
                other_files,
                other_lines,
                name: name.to_string(),
                file: report.and_then(|report| report.file.clone()),
                duration_ms: report.and_then(|report| report.duration_ms),
            }
        });
        PageCoverage {
            global,
            own: None,
            review: None,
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
        // Among failing files the figure alone decides, so that one with no test is not crowded out.
        let rank = |file: &Self| match file.status {
            PageFileStatus::Failed => (file.status, false, false),
            _ => (file.status, !file.looks_covered, file.all.is_none()),
        };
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
