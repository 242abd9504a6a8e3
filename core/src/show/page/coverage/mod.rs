//! The coverage on a page: each file with its figures, its source and the tests of its lines.

mod files;

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use self::files::Builder;
use super::{Page, PageStatus};
use crate::base::words::count;
use crate::config::RuleName;
use crate::formats::artifact::Reading;
use crate::formats::coverage::model::{Attribution, FileCoverage};
use crate::judge::ownership::Verdict;
use crate::show::verdict::{notices_title, titles};
use crate::{Project, ProjectPath, Ratio, Threshold};

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct PageCoverage {
    /// Of all measured lines, the percentage that ran.
    global: Option<PageFigure>,
    /// The mean Match of the judged files, where one with no test has 0%.
    own: Option<PageFigure>,
    /// With `--since`. `files` are then only those that the branch touches.
    review: Option<PageReview>,
    /// Whether a file's own tests can be told from the others.
    tells_own: bool,
    /// By how many points a file's own tests trail all tests when it only looks covered.
    looks_covered_gap: u8,
    /// The rules' columns, but for those that `all` and `own` show.
    columns: Vec<PageColumn>,
    /// Worst first.
    files: Vec<PageFile>,
    /// In name order. Files refer to them by position.
    tests: Vec<PageTest>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageReview {
    revision: String,
    /// Of all files. Null if no executable line changed.
    changed: Option<PageChanged>,
}

/// The changed executable lines that the own tests run, or any test where those cannot be told.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
struct PageChanged {
    percent: f64,
    covered: u64,
    total: u64,
}

#[derive(Debug, PartialEq, Serialize, JsonSchema)]
struct PageColumn {
    title: String,
    rule: String,
    /// Which of the `|`-separated parts of the rule's value it shows.
    part: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageFile {
    path: ProjectPath,
    /// Only where several structures judge the file. Each has its own entry.
    structure: Option<String>,
    status: PageFileStatus,
    /// False if the coverage never mentions it, so that its lines are not known.
    measured: bool,
    /// Coverage by all tests. Null with no executable line.
    all: Option<PageFigure>,
    /// Coverage by the own tests. It is 0% with none, and null where they cannot be told.
    own: Option<PageFigure>,
    looks_covered: bool,
    rules: Vec<PageRule>,
    own_files: Vec<ProjectPath>,
    own_tests: Vec<usize>,
    /// The numbers of the executable lines that are known.
    lines: Vec<u32>,
    /// A letter for each of `lines`: `o` an own test ran it, `t` only other tests did, `c` it ran
    /// where own tests cannot be told, `n` it never ran.
    marks: String,
    /// How many further executable lines there are, whose numbers the format does not give.
    unlisted: u64,
    /// For each test that ran a line: the test, then pairs of a position in `lines` and a count.
    runs: Vec<Vec<usize>>,
    /// The first and the last line of each stretch that is new or edited.
    changed_lines: Vec<[u32; 2]>,
    changed: Option<PageChanged>,
    /// The faults that its own tests did not notice in the last `parity mutate`, if that still holds.
    misses: Vec<PageMiss>,
    source: Option<String>,
    /// Why the source is absent, or may not fit the marks.
    source_note: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageMiss {
    line: u32,
    text: String,
    before: String,
    after: String,
}

/// How a file stands. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum PageFileStatus {
    Failed,
    /// It passes because the baseline records its failures.
    Tolerated,
    Unjudged,
    Passed,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageRule {
    name: String,
    value: String,
    /// What it fails with, or would fail with but for the baseline.
    error: Option<String>,
    passed: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageTest {
    name: String,
    file: Option<ProjectPath>,
    duration_ms: Option<u64>,
    /// What it runs of sources that are not on the page.
    other_files: usize,
    other_lines: usize,
}

/// A percentage, rounded as the check shows it.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(transparent)]
struct PageFigure {
    percent: f64,
    #[serde(skip)]
    exact: Ratio,
}

impl Page {
    /// Adds the verdict that `reading` led to, with the project's sources.
    pub fn add_check(&mut self, project: &Project<'_>, reading: &Reading, verdict: Verdict) {
        let failed = verdict.files().filter(|file| !file.passed).count();
        let tolerated = verdict.files().filter(|file| file.is_baselined()).count();
        let since = verdict.since.as_ref().map(|one| format!(" changed since {}", one.revision));
        let files = count(verdict.files().count(), "file") + since.as_deref().unwrap_or_default();
        let text = match (failed, tolerated) {
            (0, 0) => format!("No failure in {files}"),
            (0, _) => format!("No new failure in {files}; the baseline excuses {tolerated}"),
            (1, _) => format!("1 of {files} fails"),
            _ => format!("{failed} of {files} fail"),
        };
        self.find(PageStatus::of(failed == 0), text);
        if let Some((global, Some(minimum))) = &verdict.global {
            let excused = verdict.baseline.as_ref().is_some_and(|one| one.global_accepted);
            let (passed, relation) = match global.meets(minimum) {
                true => (true, "meets"),
                false if excused => (true, "is in the baseline, and below"),
                false => (false, "is below"),
            };
            let percent = global.percent(Some(minimum));
            let text =
                format!("Global coverage of {percent}% {relation} the minimum of {minimum}%");
            self.find(PageStatus::of(passed), text);
        }
        if verdict.fails_by_notices() {
            self.find(PageStatus::Failed, notices_title(&verdict));
        }
        self.add_problems(verdict.loosened.iter().chain(&verdict.notices).cloned());
        // The page must fail with the check, even for a cause that it has no words for.
        if !verdict.passed() && self.status > PageStatus::Failed {
            self.find(PageStatus::Failed, "The check failed");
        }
        self.coverage = Some(PageCoverage::judged(project, reading, verdict));
    }
}

impl PageCoverage {
    fn judged(project: &Project<'_>, reading: &Reading, mut verdict: Verdict) -> Self {
        let names = std::mem::take(&mut verdict.tests);
        let builder = Builder::new(project, reading, &names, !names.is_empty());
        let columns = columns(&verdict);
        let own = Ratio::mean(verdict.matches().map(|(ratio, _)| ratio))
            .map(|mean| PageFigure::of(mean, None));
        let mut judges = BTreeMap::<_, usize>::new();
        verdict.files().for_each(|file| *judges.entry(file.source.clone()).or_default() += 1);
        let names: Vec<_> =
            verdict.structures.iter().map(|structure| structure.name.clone()).collect();
        let mut files = Vec::new();
        for (structure, number) in verdict.structures.into_iter().zip(1..) {
            let is_unique = names.iter().filter(|name| **name == structure.name).count() == 1;
            let name =
                if is_unique { structure.name } else { format!("{} {number}", structure.name) };
            files.extend(structure.files.into_iter().map(|file| {
                let structure = (judges.get(&file.source) > Some(&1)).then(|| name.clone());
                PageFile { structure, ..builder.judged(file) }
            }));
        }
        let changes: BTreeMap<_, _> =
            files.iter().filter_map(|file| Some((&file.path, file.changed?))).collect();
        let sum = |part: fn(&PageChanged) -> u64| changes.values().map(part).sum();
        let changed = Ratio::new(sum(|one| one.covered), sum(|one| one.total)).map(PageChanged::of);
        let review = verdict.since.map(|since| PageReview { revision: since.revision, changed });
        let global =
            verdict.global.map(|(global, minimum)| PageFigure::of(global, minimum.as_ref()));
        PageCoverage { columns, own, review, ..builder.finish(global, files) }
    }

    pub(crate) fn names_tests(&self) -> bool {
        !self.tests.is_empty()
    }

    pub(crate) fn unjudged(project: &Project<'_>, reading: &Reading) -> Self {
        let coverage = &reading.coverage;
        let none = BTreeSet::new();
        let names =
            if coverage.attribution == Attribution::Tests { &coverage.tests } else { &none };
        let builder = Builder::new(project, reading, names, false);
        // Some runners measure the tests too.
        let ran = reading.evidence.iter().flat_map(|evidence| evidence.test_files());
        let tests: BTreeSet<_> = ran.map(|(_, file)| file).collect();
        let sources = || coverage.files.iter().filter(|(path, _)| !tests.contains(path));
        let files = sources().map(|(path, _)| builder.file(path, None)).collect();
        let totals = |file: &FileCoverage| {
            file.stated.filter(|stated| stated.is_counted() && file.has_unlisted_hits())
        };
        let covered =
            |file| totals(file).map_or(file.covered_lines().count() as u64, Ratio::covered);
        let executable = |file| totals(file).map_or(file.executable_count(), Ratio::total);
        let covered = sources().map(|(_, file)| covered(file)).sum();
        let executable = sources().map(|(_, file)| executable(file)).sum();
        // Where only covered lines are listed, their sum would claim 100%.
        let counted = coverage.files.values().all(|file| {
            file.stated.is_none()
                || file.executable.is_some()
                || file.lines.iter().any(|line| line.hits == 0)
                || file.stated.is_some_and(|stated| stated.covered() == stated.total())
        });
        // Totals count covered lines that are not listed, and a percentage cannot be added up.
        let counted = counted
            && sources().all(|(_, file)| !file.has_unlisted_hits() || totals(file).is_some());
        let global = coverage.stated.or(Ratio::new(covered, executable).filter(|_| counted));
        builder.finish(global.map(|global| PageFigure::of(global, None)), files)
    }
}

impl PageChanged {
    fn of(ratio: Ratio) -> Self {
        Self { percent: ratio.percent(None), covered: ratio.covered(), total: ratio.total() }
    }
}

impl PageFigure {
    fn of(exact: Ratio, minimum: Option<&Threshold>) -> Self {
        Self { percent: exact.percent(minimum), exact }
    }
}

fn columns(verdict: &Verdict) -> Vec<PageColumn> {
    let mut columns = Vec::new();
    let firsts = verdict.structures.iter().filter_map(|structure| structure.files.first());
    for (rule, _) in firsts.flat_map(|file| &file.rules) {
        let titles = match rule {
            RuleName::MinimumCoverage | RuleName::MatchedCoverage => continue,
            RuleName::TestExists => vec!["Has test"],
            RuleName::MatchedFunctions => vec!["Functions"],
            RuleName::MatchedBranches => vec!["Branches"],
            RuleName::Attribution => vec!["Tests", "Other"],
            rule => titles(rule),
        };
        for (part, title) in titles.into_iter().enumerate() {
            let column = PageColumn { title: title.into(), rule: rule.to_string(), part };
            if !columns.contains(&column) {
                columns.push(column);
            }
        }
    }
    columns
}
