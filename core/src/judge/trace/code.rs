//! From the file of a passing test to the lines that it runs, and to their mutants.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::Request;
use super::cases::Test;
use crate::base::words::{count, some_of};
use crate::formats::artifact::Reading;
use crate::formats::mutants::Mutant;
use crate::judge::ownership::reach::fresh_mutants;
use crate::source::test_names::{Owner, TestFiles};
use crate::{Code, Diagnostic, Problems, ProjectPath, Ratio};

/// The lines that each test file runs, by source.
type Runs<'a> = BTreeMap<ProjectPath, Vec<(&'a ProjectPath, Cow<'a, [u32]>)>>;

/// The lines that ran in one source file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Code")]
pub(crate) struct RunLines {
    pub(crate) path: ProjectPath,
    /// Ascending.
    pub(crate) lines: Vec<u32>,
}

/// How the mutants in a requirement's code fared in `parity mutate`.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub(crate) struct CodeMutants {
    /// By the own tests of their sources.
    pub(crate) caught: u64,
    pub(crate) total: u64,
    /// The files of the code that have no fresh results, and are left out.
    pub(crate) files_not_mutated: usize,
}

#[derive(Default)]
pub(super) struct CodeIndex<'a> {
    runs: Runs<'a>,
    /// The fresh mutants of each source, each with the first line of its statement.
    mutants: BTreeMap<ProjectPath, Vec<(u32, Mutant)>>,
}

impl<'a> CodeIndex<'a> {
    pub(super) fn new(
        request: &Request<'a>,
        files: &TestFiles<'_>,
        tests: &[Test<'_>],
        problems: &mut Problems,
    ) -> Result<Self, Diagnostic> {
        let Some(reading) = request.coverage else { return Ok(Self::default()) };
        if reading.coverage.tests.is_empty() {
            let message = "the coverage names no tests, so it cannot show a requirement's code";
            return Err(Code::NoAttribution.error(message).with_help(
                "use the folder that `parity test` writes, PHPUnit XML, or coverage.py JSON \
                 with contexts",
            ));
        }
        let runs = runs(reading, files, request);
        let credited = tests.iter().filter(|test| test.passes() && !test.confirms.is_empty());
        let lost: Vec<_> = credited
            .filter(|test| !test.file.as_ref().is_some_and(|file| runs.contains_key(file)))
            .collect();
        if !lost.is_empty() {
            let message = format!(
                "no code is listed for {}, whose file is not known to be in the coverage: {}",
                count(lost.len(), "passing test"),
                some_of(lost.iter().map(|test| test.case.test_id())),
            );
            let help = "have the runner write each case's `file`, or use `test.junit`";
            problems.push(Diagnostic::warning("unplaced-tests", message).with_help(help));
        }
        let layout = request.layout.filter(|_| !request.allow_stale || request.is_known_fresh);
        let fresh = layout.map(|layout| fresh_mutants(layout, reading, problems));
        let mutants = fresh.into_iter().flatten().map(|(path, mutants)| {
            let outline = request.outline(&path);
            let start = |line| outline.map_or(line, |outline| outline.statement_at(line));
            (path, mutants.into_iter().map(|mutant| (start(mutant.line), mutant)).collect())
        });
        Ok(Self { runs, mutants: mutants.collect() })
    }

    /// The code that the files of the passing ones among `tests` run.
    pub(super) fn run_by(&self, tests: &[&Test<'_>]) -> Vec<RunLines> {
        let passing = tests.iter().filter(|test| test.passes());
        let files: BTreeSet<_> = passing.filter_map(|test| test.file.as_ref()).collect();
        let mut code = BTreeMap::<_, BTreeSet<u32>>::new();
        for (path, lines) in files.into_iter().filter_map(|file| self.runs.get(file)).flatten() {
            code.entry(*path).or_default().extend(lines.iter());
        }
        (code.into_iter())
            .map(|(path, lines)| RunLines { path: path.clone(), lines: Vec::from_iter(lines) })
            .collect()
    }

    /// `None` if no mutant with a fresh result lies in the code.
    pub(super) fn mutants_in(&self, code: &[RunLines]) -> Option<CodeMutants> {
        let within = code.iter().flat_map(|RunLines { path, lines }| {
            let is_run = |line: &u32| lines.binary_search(line).is_ok();
            let mutants = self.mutants.get(path).into_iter().flatten();
            mutants.filter(move |(start, mutant)| is_run(start) || is_run(&mutant.line))
        });
        let share: Ratio = Mutant::share(within.map(|(_, mutant)| mutant))?;
        let files_not_mutated =
            code.iter().filter(|code| !self.mutants.contains_key(&code.path)).count();
        Some(CodeMutants { caught: share.covered(), total: share.total(), files_not_mutated })
    }
}

/// What each test file runs, less test code, which some runners measure too.
fn runs<'a>(reading: &'a Reading, files: &TestFiles<'_>, request: &Request<'_>) -> Runs<'a> {
    let mut owners: BTreeMap<_, _> =
        reading.evidence.iter().flat_map(|evidence| evidence.test_files()).collect();
    for name in &reading.coverage.tests {
        if let (false, Owner::File(file)) = (owners.contains_key(&**name), files.owner(name)) {
            owners.insert(name, file);
        }
    }
    let mut runs: BTreeMap<_, _> =
        owners.values().map(|file| ((*file).clone(), Vec::new())).collect();
    for (path, file) in &reading.coverage.files {
        // A Rust source can hold its own tests, whose lines its report leaves out.
        let is_source =
            request.evidence().is_some_and(|known| known.source_outlines.contains_key(path));
        let is_test = runs.contains_key(path) && !is_source;
        if is_test || request.layout.is_some_and(|layout| layout.is_test_code(path)) {
            continue;
        }
        for (name, lines) in file.tests.iter() {
            if let Some(run) = owners.get(&**name).and_then(|owner| runs.get_mut(*owner)) {
                run.push((path, lines));
            }
        }
    }
    runs
}
