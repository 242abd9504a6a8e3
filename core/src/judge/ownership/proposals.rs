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
use crate::source::declarations::only_declares;
use crate::source::language::Language;
use crate::source::outline::{Outline, OutlineFunction};
use crate::{Diagnostic, Problems, ProjectPath, Ratio};

/// The answer of `parity pair --format json`.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Proposals {
    pub proposals: Vec<Proposal>,
    /// The sources with no own test in which no test runs a function.
    pub untested: Vec<ProjectPath>,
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
                .0
                .into_iter()
                .for_each(|(test, _)| *breadth.entry(test).or_default() += 1);
        }
        let mut found = Self::default();
        for (position, (structure, sources)) in layout.structures().enumerate() {
            for source in
                sources.iter().filter(|source| source.tests.is_empty()).map(|source| source.path)
            {
                let (runs, total) = proposer.runs(source);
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
    move |source| proposer.as_ref().is_some_and(|proposer| !proposer.runs(source).0.is_empty())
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

    /// Each test that runs lines of the source's function bodies, with how many; and how many there are.
    fn runs(&self, source: &ProjectPath) -> (Vec<(&'a ProjectPath, usize)>, usize) {
        let Some(file) = self.reading.coverage.files.get(source) else { return Default::default() };
        let text = self.layout.project.read_text(source).unwrap_or_default();
        let outline = self.evidence.source_outlines.get(source).and_then(Option::as_ref);
        let functions = outline.map(|outline| called_functions(source, outline, &text));
        let bodies = match &functions {
            Some(functions) => functions.iter().filter_map(|function| function.body).collect(),
            None if source.as_str().ends_with(".rb") => ruby_bodies(&text),
            None if Language::of(source).runs_on_loading() => Vec::new(),
            None => vec![(1, u32::MAX)],
        };
        let in_body =
            |line: &u32| bodies.iter().any(|(first, last)| (first..=last).contains(&line));
        // Defining a function of one line runs that line, so only a record of its calls tells.
        let short: Vec<_> = functions
            .iter()
            .flatten()
            .filter(|one| one.body.is_none() && !in_body(&one.lines.0))
            .collect();
        let short = if Language::of(source) == Language::JavaScript { short } else { Vec::new() };
        let runs = file.tests.iter().filter_map(|(name, lines)| {
            let covered = lines.iter().filter(|line| in_body(line)).count()
                + short.iter().filter(|one| file.calls(name, one.lines.0) == Some(true)).count();
            Some((*self.files.get(&**name)?, covered)).filter(|_| covered > 0)
        });
        (
            runs.collect(),
            file.lines.iter().filter(|line| in_body(&{ line.number })).count() + short.len(),
        )
    }
}

/// Less those that loading the file calls.
fn called_functions<'o>(
    source: &ProjectPath,
    outline: &'o Outline,
    text: &str,
) -> Vec<&'o OutlineFunction> {
    let is_outside = |number: &u32| {
        !outline.functions.iter().any(|one| (one.lines.0..=one.lines.1).contains(number))
    };
    let is_code = |line: &&str| {
        !line.trim_start().starts_with(['/', '*', '#']) && !line.starts_with([' ', '\t'])
    };
    let top_level: Vec<_> = text
        .lines()
        .zip(1..)
        .filter(|(line, number)| is_code(line) && is_outside(number))
        .collect();
    let runs_on_loading = |name: &String| match Language::of(source) {
        Language::Go => name == "init",
        language => {
            let (call, decorator) = (format!(" {name}("), format!("@{name}"));
            language.runs_on_loading()
                && top_level.iter().any(|(line, _)| {
                    format!(" {line}").contains(&call) || line.trim_end() == decorator
                })
        }
    };
    outline
        .functions
        .iter()
        .filter(|function| !function.name.as_ref().is_some_and(runs_on_loading))
        .collect()
}

/// The lines between each `def` and the `end` that is indented alike.
fn ruby_bodies(text: &str) -> Vec<(u32, u32)> {
    let (mut bodies, mut open) = (Vec::new(), None);
    for (line, number) in text.lines().zip(1..) {
        let indent = line.len() - line.trim_start().len();
        match open {
            _ if line.split_whitespace().take(2).any(|word| word == "def")
                && open.is_none_or(|(_, depth)| indent <= depth) =>
            {
                open = Some((number + 1, indent))
            }
            Some((first, depth)) if indent <= depth && line.trim() == "end" => {
                bodies.extend((indent == depth).then_some((first, number - 1)));
                open = None;
            }
            _ => {}
        }
    }
    bodies
}
