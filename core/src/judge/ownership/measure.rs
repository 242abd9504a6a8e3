//! What the coverage data says about each source, and about the project.

use std::collections::BTreeSet;

use super::layout::Source;
use super::{ChangedLines, Layout};
use crate::formats::coverage::Coverage;
use crate::formats::coverage::model::{Attribution, FileCoverage, TestName};
use crate::source::language::Language;
use crate::source::outline::Outline;
use crate::source::pragmas::hides_code;
use crate::source::test_names::Owner;
use crate::{Diagnostic, Lookup, Problems, ProjectPath, Ratio};

/// A source only looks covered if its own tests trail all tests by this many percentage points.
pub(crate) const LOOKS_COVERED_GAP: u8 = 25;

/// Coverage, with each test name traced to its file.
pub(crate) struct Measurer<'a> {
    layout: &'a Layout<'a>,
    coverage: &'a Coverage,
    /// Each name that counts as a test, and its file where that is certain.
    owners: Lookup<&'a str, Option<&'a ProjectPath>>,
}

/// The figures of one source.
#[derive(Debug, Default)]
pub(crate) struct Measure {
    /// Whether the coverage mentions the file at all.
    pub(crate) mentioned: bool,
    /// Coverage by all tests. `None` with no executable line.
    pub(crate) all: Option<Ratio>,
    /// Coverage by the own tests. `None` also with no own test, or with coverage that names no tests.
    pub(crate) own: Option<Ratio>,
    /// Whether it is mostly other files' tests that cover it. See [`LOOKS_COVERED_GAP`].
    pub(crate) only_looks_covered: bool,
    /// The lines that the own tests run, ascending.
    pub(super) own_lines: Vec<u32>,
    pub(crate) own_tests: Vec<TestName>,
    /// How many other tests run it. Their names would be most of a large check's memory.
    pub(crate) other_tests: usize,
    /// The lines that the own tests miss; where no tests are named, those that all tests miss.
    pub(crate) missed: Vec<u32>,
    /// Further missed lines, whose numbers the format does not give.
    pub(crate) missed_unlisted: u64,
    /// With `--since`, if an executable line changed.
    pub(crate) changed: Option<ChangedMeasure>,
    /// With `--since`: all lines that are new or edited.
    pub(crate) changed_lines: Vec<std::ops::RangeInclusive<u32>>,
}

/// What the own tests run of the lines that changed.
#[derive(Debug)]
pub(crate) struct ChangedMeasure {
    pub(crate) ratio: Ratio,
    pub(crate) missed: Vec<u32>,
    /// How many more count as missed, because the coverage cannot show that they are not executable.
    pub(crate) unknown: u64,
    covered: Vec<u32>,
    /// The changed functions whose lines ran only to define them.
    pub(super) uncalled: Vec<String>,
}

impl ChangedMeasure {
    /// Counts the lines of a function that was never called as missed.
    pub(super) fn discount(&mut self, (first, last): (u32, u32), title: String) {
        let before = self.missed.len();
        self.missed.extend(self.covered.extract_if(.., |line| (first..=last).contains(line)));
        if self.missed.len() > before {
            self.missed.sort_unstable();
            self.uncalled.push(title);
            let ratio = Ratio::new(self.covered.len() as u64, self.ratio.total());
            self.ratio = ratio.unwrap_or(Ratio::ZERO);
        }
    }

    fn new(
        file: &FileCoverage,
        own_lines: &[u32],
        changed: &ChangedLines,
        outline: Option<&Outline>,
        codeless: &BTreeSet<u32>,
    ) -> Option<Self> {
        let numbers: Vec<_> = file.lines.iter().map(|line| line.number).collect();
        let mut listed: BTreeSet<_> = numbers
            .iter()
            .copied()
            .filter(|line| changed.contains(*line) && !codeless.contains(line))
            .collect();
        // Most runners list one line of a statement, which stands for all its lines.
        let mut earlier = (0, 0);
        for &(start, first, last) in outline.iter().flat_map(|outline| &outline.continuations) {
            // Only comments and blank lines lie between two stretches of one statement.
            let gap = if earlier.0 == start { earlier.1 } else { first.saturating_sub(1) };
            earlier = (start, last);
            let previous = |line: u32| if line == first { gap } else { line - 1 };
            for line in (first..=last).filter(|line| changed.disturbs(previous(*line), *line)) {
                let after = numbers.partition_point(|number| *number <= line);
                let before = numbers[..after].last().filter(|number| **number >= first);
                let opening = numbers.binary_search(&start).ok().map(|_| &start);
                listed.extend(
                    before.or(opening).or(numbers.get(after).filter(|number| **number <= last)),
                );
            }
        }
        let (covered, missed): (Vec<_>, Vec<_>) =
            listed.into_iter().partition(|line| own_lines.binary_search(line).is_ok());
        let known = (covered.len() + missed.len()) as u64;
        // A file with a stated figure and no lines hides at least one.
        let hidden = executable_lines(file)
            .max(file.ratio().is_some().into())
            .saturating_sub(file.lines.len() as u64);
        let unknown = hidden.min(changed.count().saturating_sub(known));
        let ratio = Ratio::new(covered.len() as u64, known + unknown)?;
        Some(Self { ratio, missed, unknown, covered, uncalled: Vec::new() })
    }
}

impl<'a> Measurer<'a> {
    pub(crate) fn new(
        layout: &'a Layout<'a>,
        coverage: &'a Coverage,
        problems: &mut Problems,
    ) -> Self {
        let files = layout.test_files();
        let (mut owners, mut ties) = (Lookup::default(), BTreeSet::new());
        for name in &coverage.tests {
            let file = match files.owner(name) {
                Owner::File(file) => Some(file),
                Owner::Nobody if coverage.attribution == Attribution::Labels => continue,
                Owner::Nobody => None,
                Owner::Tie(files) => {
                    let files =
                        files.iter().map(|file| file.as_str()).collect::<Vec<_>>().join(" and ");
                    let message = format!(
                        "the test `{name}` fits {files} equally well, so it counts for neither"
                    );
                    if ties.insert(files) {
                        let help = "name tests by their path, or describe their folders in `settings.namespace_roots`";
                        problems
                            .push(Diagnostic::warning("ambiguous-test", message).with_help(help));
                    }
                    None
                }
            };
            owners.insert(&**name, file);
        }
        if let Some(name) =
            owners.keys().next().filter(|_| ties.is_empty() && owners.values().all(Option::is_none))
        {
            let message =
                format!("no test in the coverage, such as `{name}`, belongs to a test file");
            problems.push(
                Diagnostic::warning("unknown-tests", message)
                    .with_help("check `settings.namespace_roots`"),
            );
        }
        Self { layout, coverage, owners }
    }

    pub(crate) fn names_tests(&self) -> bool {
        self.coverage.attribution == Attribution::Tests || !self.owners.is_empty()
    }

    pub(super) fn lists_as_empty(&self, source: &Source<'_>) -> bool {
        self.coverage.files.get(source.path).is_some_and(|file| file.ratio().is_none())
    }

    /// `None` if the name is no test's; else its file, where that is certain.
    pub(super) fn test_file(&self, name: &str) -> Option<Option<&'a ProjectPath>> {
        self.owners.get(name).copied()
    }

    /// `None` if the name is no test's.
    fn is_own(&self, source: &Source<'_>, name: &str) -> Option<bool> {
        Some(self.test_file(name)?.is_some_and(|test| source.tests.contains(&test)))
    }

    /// Where the coverage names no tests, whether the source has an own test and is measured.
    pub(super) fn is_run_by_own_test(&self, source: &Source<'_>) -> bool {
        let mut file = self.file(source).into_iter();
        source.tests.iter().any(|test| *test != source.path)
            && file.any(|file| {
                !self.names_tests()
                    || file.tests.names().any(|name| self.is_own(source, name) == Some(true))
            })
    }

    pub(super) fn other_tests(&self, source: &Source<'_>) -> impl Iterator<Item = &'a TestName> {
        let names = self.file(source).into_iter().flat_map(|file| file.tests.names());
        names.filter(|name| self.is_own(source, name) == Some(false))
    }

    /// The names in the coverage that count as tests.
    pub(super) fn tests(&self) -> BTreeSet<TestName> {
        self.coverage
            .tests
            .iter()
            .filter(|name| self.owners.contains_key(&***name))
            .cloned()
            .collect()
    }

    pub(crate) fn measure(
        &self,
        source: &Source<'_>,
        changed: Option<&ChangedLines>,
        outline: Option<&Outline>,
    ) -> Measure {
        let judges_own = self.names_tests() && !source.tests.is_empty();
        let changed_lines = changed.map(ChangedLines::stretches).unwrap_or_default();
        let file = self.file(source).filter(|file| !self.is_of_its_text(source, file, outline));
        let Some(file) = file else {
            return Measure {
                all: Some(Ratio::ZERO),
                own: judges_own.then_some(Ratio::ZERO),
                changed: changed.filter(|lines| lines.count() > 0).map(|_| ChangedMeasure {
                    ratio: Ratio::ZERO,
                    missed: Vec::new(),
                    unknown: 0,
                    covered: Vec::new(),
                    uncalled: Vec::new(),
                }),
                changed_lines,
                ..Measure::default()
            };
        };
        let mut measure = Measure { mentioned: true, all: file.ratio(), ..Measure::default() };
        let mut own_lines = Vec::new();
        let is_own = |name: &TestName| self.is_own(source, name) == Some(true);
        for (name, lines) in file.tests.of(is_own) {
            own_lines.extend(lines.iter());
            measure.own_tests.push(name.clone());
        }
        measure.other_tests = self.other_tests(source).count();
        if !own_lines.is_empty() {
            // Run alone, the own test would have imported the file itself.
            own_lines.extend(&file.outside_tests);
        }
        own_lines.sort_unstable();
        own_lines.dedup();

        measure.changed = changed.and_then(|changed| {
            ChangedMeasure::new(
                file,
                &own_lines,
                changed,
                outline,
                &self.codeless_lines(source.path),
            )
        });
        let executable = executable_lines(file);
        if judges_own {
            // A file with a stated figure and no lines cannot show that its own test ran anything.
            measure.own = measure
                .all
                .map(|_| Ratio::new(own_lines.len() as u64, executable).unwrap_or(Ratio::ZERO));
        }
        let own = measure.own.unwrap_or(Ratio::ZERO);
        measure.only_looks_covered =
            self.names_tests() && measure.all.is_some_and(|all| all.leads(own, LOOKS_COVERED_GAP));
        let missed = file.lines.iter().filter(|line| match judges_own {
            true => own_lines.binary_search(&line.number).is_err(),
            false => line.hits == 0,
        });
        measure.missed = missed.map(|line| line.number).collect();
        if !file.lines.is_empty() || measure.all.is_some_and(|all| all.covered() == 0) {
            measure.missed_unlisted = executable.saturating_sub(file.lines.len() as u64);
        }
        Measure { own_lines, changed_lines, ..measure }
    }

    /// Vitest reports `import text from "./a.js?raw"` as if `a.js` were one line, and had run.
    fn is_of_its_text(
        &self,
        source: &Source<'_>,
        file: &FileCoverage,
        outline: Option<&Outline>,
    ) -> bool {
        let has_no_pragma =
            |text: String| !text.lines().any(hides_code) && !text.contains("import.meta.vitest");
        Language::of(source.path) == Language::JavaScript
            && matches!(&file.lines[..], [only] if only.number == 1 && only.hits > 0)
            && executable_lines(file) == 1
            && outline.is_some_and(|outline| {
                outline.functions.iter().any(|one| one.body.is_some() || one.lines.0 > 1)
            })
            && self.layout.project.read_text(source.path).is_ok_and(has_no_pragma)
    }

    /// V8 lists blank lines and comments as executable. As covered changes, they would outweigh a missed one.
    fn codeless_lines(&self, source: &ProjectPath) -> BTreeSet<u32> {
        let text = (Language::of(source) == Language::JavaScript)
            .then(|| self.layout.project.read_text(source));
        let text = text.and_then(Result::ok).unwrap_or_default();
        let mut is_in_comment = false;
        let is_codeless = |(line, _): &(&str, u32)| {
            let line = line.trim();
            let is_block = is_in_comment || line.starts_with("/*");
            is_in_comment = is_block && !line.contains("*/");
            line.is_empty()
                || line.starts_with("//")
                || is_in_comment
                || (is_block && line.find("*/") == Some(line.len().saturating_sub(2)))
        };
        let codeless: BTreeSet<_> =
            text.lines().zip(1..).filter(is_codeless).map(|(_, number)| number).collect();
        // With no code at all, the text cannot be what was measured, so the report is believed.
        if codeless.len() < text.lines().count() { codeless } else { BTreeSet::new() }
    }

    pub(super) fn file(&self, source: &Source<'_>) -> Option<&'a FileCoverage> {
        self.coverage.files.get(source.path)
    }

    /// Covered lines over executable lines, in every measured file that is not test code.
    pub(crate) fn global(&self) -> Option<Ratio> {
        let (mut covered, mut executable, mut has_test_code) = (0, 0, false);
        for (path, file) in &self.coverage.files {
            if self.layout.is_test_code(path) {
                has_test_code = true;
                continue;
            }
            // A percentage has no weight of its own; Clover's counts do.
            let counted = file.stated.filter(|stated| stated.is_counted());
            covered += counted.map_or(file.covered_lines().count() as u64, Ratio::covered);
            executable += counted.map_or(executable_lines(file), Ratio::total);
        }
        match (self.coverage.stated, Ratio::new(covered, executable)) {
            (Some(stated), _) if !has_test_code => Some(stated),
            // Test code can raise the one figure, and leaving a file out can raise the other.
            (Some(stated), counted) if self.weightless().is_some() => {
                counted.into_iter().chain([stated]).min_by(|a, b| a.compare(*b))
            }
            (_, counted) => counted,
        }
    }

    /// A file that has a percentage and no count of lines, and so cannot be added to the others.
    pub(super) fn weightless(&self) -> Option<&ProjectPath> {
        let is_weightless = |file: &FileCoverage| {
            executable_lines(file) == 0 && file.stated.is_some_and(|stated| !stated.is_counted())
        };
        self.coverage
            .files
            .iter()
            .find(|(path, file)| is_weightless(file) && !self.layout.is_test_code(path))
            .map(|(path, _)| path)
    }
}

/// Where only covered lines are listed and no count is given, a stated percentage still tells it.
fn executable_lines(file: &FileCoverage) -> u64 {
    let lists_only_covered =
        file.executable.is_none() && file.lines.iter().all(|line| line.hits > 0);
    let implied = file.stated.filter(|stated| lists_only_covered && stated.covered() > 0).map_or(
        0,
        |stated| {
            (file.lines.len() as f64 * stated.total() as f64 / stated.covered() as f64).round()
                as u32
        },
    );
    file.executable_count().max(implied.into())
}
