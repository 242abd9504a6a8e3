//! `parity pair`: for each source with no own test, the test that does most of that work already.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Layout, staleness};
use crate::config::Structure;
use crate::formats::artifact::Reading;

use crate::config::edit::with_mapped;
use crate::formats::per_test::Evidence;
use crate::source::declarations::{only_declares, words};
use crate::source::language::Language;
use crate::source::loading::may_run_on_loading;
use crate::source::outline::OutlineFunction;
use crate::{Diagnostic, Problems, ProjectPath, Ratio};

/// The answer of `parity pair --format json`.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Proposals {
    pub proposals: Vec<Proposal>,
    /// The sources with no own test in which no test runs a function.
    pub untested: Vec<ProjectPath>,
    /// Those that a test loads, where the coverage cannot show whether it also calls a function.
    pub undecided: Vec<ProjectPath>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Proposal {
    pub source: ProjectPath,
    pub test: ProjectPath,
    /// How many lines of the source's function bodies the test runs, and how many there are.
    pub covered: usize,
    pub total: usize,
    /// The position of the source's structure in the config.
    pub structure: usize,
    /// The entry for that structure's `file_map`.
    pub key: String,
    pub value: String,
}

/// What the tests run of one source's function bodies.
#[derive(Default)]
struct Runs<'a> {
    /// Each test that runs any, with how many lines.
    tests: Vec<(&'a ProjectPath, usize)>,
    total: usize,
    /// Whether a test may have called a function that does not count.
    has_doubt: bool,
}

struct Proposer<'a> {
    layout: &'a Layout<'a>,
    reading: &'a Reading,
    evidence: &'a Evidence,
    /// The test files in which a case ran, by their names in the coverage.
    files: BTreeMap<&'a str, &'a ProjectPath>,
}

impl Proposals {
    pub(crate) fn of(
        layout: &Layout<'_>,
        reading: &Reading,
        problems: &mut Problems,
    ) -> Result<Self, Diagnostic> {
        staleness::require_fresh(layout, reading, false, problems)
            .map_err(|error| error.with_help("run `parity test` first"))?;
        let proposer = Proposer::new(layout, reading).ok_or_else(|| {
            Diagnostic::error("no-attribution", "these reports do not say which file each test is")
                .with_help("run `parity test` first")
        })?;
        let mut breadth = BTreeMap::<_, usize>::new();
        for source in
            layout.sources.iter().flatten().map(|source| source.path).collect::<BTreeSet<_>>()
        {
            proposer
                .runs(source)
                .tests
                .into_iter()
                .for_each(|(test, _)| *breadth.entry(test).or_default() += 1);
        }
        let mut found = Self::default();
        for (position, (structure, sources)) in layout.structures().enumerate() {
            for source in
                sources.iter().filter(|source| source.tests.is_empty()).map(|source| source.path)
            {
                let Runs { tests: runs, total, has_doubt } = proposer.runs(source);
                let runs: Vec<_> = runs
                    .into_iter()
                    .map(|(test, covered)| (test, covered, breadth[test]))
                    .collect();
                match choose(&runs) {
                    Some((test, covered)) => found.proposals.push(Proposal::new(
                        (position, structure),
                        source,
                        test,
                        covered,
                        total,
                    )),
                    None if layout
                        .project
                        .read_text(source)
                        .is_ok_and(|text| only_declares(source, &text)) => {}
                    None if has_doubt => found.undecided.push(source.clone()),
                    None => found.untested.push(source.clone()),
                }
            }
        }
        Ok(found)
    }

    /// The config's text with every proposal in it. A byte order mark and Windows line ends stay.
    pub fn added_to(&self, config: &str) -> Option<String> {
        let plain = config.trim_start_matches('\u{feff}');
        let add =
            |text: String, one: &Proposal| with_mapped(&text, one.structure, &one.key, &one.value);
        let edited = self.proposals.iter().try_fold(plain.replace("\r\n", "\n"), add)?;
        let line_end = if plain.contains("\r\n") { "\r\n" } else { "\n" };
        Some(config[..config.len() - plain.len()].to_owned() + &edited.replace('\n', line_end))
    }
}

/// Tells which sources `parity pair` has a test for.
pub(super) fn has_proposal<'a>(
    layout: &'a Layout<'a>,
    reading: &'a Reading,
) -> impl Fn(&ProjectPath) -> bool {
    let proposer = Proposer::new(layout, reading);
    move |source| proposer.as_ref().is_some_and(|proposer| !proposer.runs(source).tests.is_empty())
}

/// Each test comes with the lines that it runs here, and the number of sources whose functions it
/// runs. One that reaches half as many sources wins with two thirds of the lines.
fn choose<'a>(runs: &[(&'a ProjectPath, usize, usize)]) -> Option<(&'a ProjectPath, usize)> {
    let rank = |(test, lines, breadth): &&(&'a ProjectPath, usize, usize)| {
        (*lines, Reverse(*breadth), Reverse(*test))
    };
    let best @ (_, most, widest) = runs.iter().max_by_key(rank)?;
    let narrow =
        runs.iter().filter(|(_, lines, breadth)| lines * 3 >= most * 2 && breadth * 2 <= *widest);
    let (test, lines, _) = narrow.max_by_key(rank).unwrap_or(best);
    Some((test, *lines))
}

impl Proposal {
    fn new(
        (position, structure): (usize, &Structure),
        source: &ProjectPath,
        test: &ProjectPath,
        covered: usize,
        total: usize,
    ) -> Self {
        let relative = |path: &ProjectPath, folder: &ProjectPath| {
            let mut outwards = [folder.clone()].into_iter().chain(folder.ancestors()).enumerate();
            outwards
                .find_map(|(up, folder)| Some("../".repeat(up) + path.beneath(&folder)?))
                .unwrap_or_default()
        };
        let (key, value) =
            (relative(source, &structure.source_folder), relative(test, &structure.test_folder));
        Self {
            source: source.clone(),
            test: test.clone(),
            covered,
            total,
            structure: position,
            key,
            value,
        }
    }

    pub(crate) fn share(&self) -> Ratio {
        Ratio::new(self.covered as u64, self.total as u64).unwrap_or(Ratio::ZERO)
    }
}

impl<'a> Proposer<'a> {
    fn new(layout: &'a Layout<'a>, reading: &'a Reading) -> Option<Self> {
        let evidence = reading.evidence.as_ref().filter(|evidence| evidence.snapshot.is_some())?;
        let ran = evidence.reports.iter().filter(|report| !report.ran_no_case);
        let files = ran.filter_map(|report| Some((&*report.test, report.file.as_ref()?))).collect();
        Some(Self { layout, reading, evidence, files })
    }

    fn runs(&self, source: &ProjectPath) -> Runs<'a> {
        let Some(file) = self.reading.coverage.files.get(source) else { return Runs::default() };
        let (text, language) =
            (self.layout.project.read_text(source).unwrap_or_default(), Language::of(source));
        let loaders: Vec<_> =
            file.tests.iter().filter(|(_, lines)| lines.iter().next().is_some()).collect();
        let mut functions = match self.evidence.source_outlines.get(source) {
            Some(Some(outline)) => outline.functions.clone(),
            _ if language == Language::Ruby => ruby_functions(&text),
            _ if language.runs_on_loading() => {
                return Runs { has_doubt: !loaders.is_empty(), ..Runs::default() };
            }
            _ => vec![OutlineFunction {
                name: None,
                lines: (1, u32::MAX),
                body: Some((1, u32::MAX)),
            }],
        };
        functions.retain(|one| language != Language::Go || one.name.as_deref() != Some("init"));
        let on_loading = may_run_on_loading(language, &functions, &text);
        // Whether loading may run the innermost body around a line.
        let in_body = |line: u32| {
            let holds = |one: &OutlineFunction| {
                one.body.is_some_and(|(first, last)| (first..=last).contains(&line))
            };
            functions.iter().rposition(holds).map(|at| on_loading[at])
        };
        let mut runs = Runs::default();
        let mut covered = vec![0; loaders.len()];
        let mut count = |by_test: Vec<Option<bool>>, may_be_loading: bool| {
            // Loading does not run what a test that loads the file leaves out.
            if by_test.contains(&None) && !by_test.contains(&Some(true))
                || (may_be_loading && !by_test.is_empty() && !by_test.contains(&Some(false)))
            {
                runs.has_doubt = true;
                return;
            }
            runs.total += 1;
            covered
                .iter_mut()
                .zip(by_test)
                .for_each(|(sum, ran)| *sum += usize::from(ran == Some(true)));
        };
        let lines: Vec<Vec<u32>> =
            loaders.iter().map(|(_, lines)| lines.iter().copied().collect()).collect();
        for number in file.lines.iter().map(|line| line.number) {
            if let Some(may_be_loading) = in_body(number) {
                count(
                    lines.iter().map(|own| Some(own.binary_search(&number).is_ok())).collect(),
                    may_be_loading,
                );
            }
        }
        // Defining a function of one line runs that line, so only a record of its calls tells.
        // coverage.py counts the definition as a call.
        let has_records = matches!(language, Language::JavaScript | Language::Ruby);
        for (function, may_be_loading) in functions.iter().zip(&on_loading) {
            let line = function.lines.0;
            if function.body.is_none() && in_body(line) != Some(false) {
                let calls =
                    loaders.iter().map(|(name, _)| file.calls(name, line).filter(|_| has_records));
                count(calls.collect(), *may_be_loading);
            }
        }
        let tests = loaders.iter().zip(covered).filter(|(_, covered)| *covered > 0);
        runs.tests = tests
            .filter_map(|((name, _), covered)| Some((*self.files.get(&***name)?, covered)))
            .collect();
        runs
    }
}

/// Each `def` or `define_method`. Its body reaches to the `end` that is indented alike, if there is one.
fn ruby_functions(text: &str) -> Vec<OutlineFunction> {
    let (mut functions, mut open) = (Vec::<OutlineFunction>::new(), None);
    for (line, number) in text.lines().zip(1..) {
        let indent = line.len() - line.trim_start().len();
        if line.trim().is_empty()
            || line.trim_start().starts_with('#')
            || open.is_some_and(|depth| indent > depth)
        {
            continue;
        }
        let words = || words(line).filter(|word| !word.is_empty() && *word != "self");
        if let Some(at) = words().take(2).position(|word| word == "def" || word == "define_method")
        {
            let name = words().nth(at + 1).map(str::to_owned);
            functions.push(OutlineFunction { name, lines: (number, number), body: None });
            open = Some(indent);
        } else if line.trim() == "end"
            && open.take() == Some(indent)
            && let Some(function) = functions.last_mut()
        {
            function.lines.1 = number;
            function.body = Some((function.lines.0 + 1, number - 1));
        }
    }
    functions
}
