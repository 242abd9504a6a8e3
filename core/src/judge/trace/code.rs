//! From a passing test to its file, and from there to the lines that the file runs.
//!
//! Crediting the wrong file would show code as tested that is not, so every doubt credits none.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::Request;
use super::sources::Test;
use crate::base::words::{count, some_of};
use crate::formats::artifact::Reading;
use crate::formats::results::Case;
use crate::source::go_module::module_path;
use crate::source::go_tests;
use crate::source::test_names::{Owner, TestFiles};
use crate::{Diagnostic, MemoryFolder, Problems, Project, ProjectPath};

/// The lines that each test file runs, by source.
type Runs<'a> = BTreeMap<ProjectPath, Vec<(&'a ProjectPath, Cow<'a, [u32]>)>>;

/// In these languages a class or module is named after its file. Elsewhere a `classname` is a
/// title or a package, which may look like a file by chance.
const NAMED_BY_CLASS: [&str; 7] = [".py", ".php", ".java", ".kt", ".scala", ".groovy", ".cs"];

/// The lines that ran in one source file.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Code")]
pub(crate) struct RunLines {
    pub(crate) path: ProjectPath,
    /// Ascending.
    pub(crate) lines: Vec<u32>,
}

#[derive(Default)]
pub(super) struct CodeIndex<'a> {
    /// The test file of each passing, linked case whose runner is the only witness to it.
    placed: BTreeMap<Clues<'a>, ProjectPath>,
    /// What each test file runs.
    runs: Runs<'a>,
}

/// What a case says about its file. Cases that say the same are looked up once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Clues<'a> {
    Path(&'a str),
    /// With the top-level test, where it may be a Go test.
    Class(&'a str, &'a str),
}

impl<'a> CodeIndex<'a> {
    pub(super) fn new(
        request: &Request<'a>,
        tests: &[Test<'a>],
        problems: &mut Problems,
    ) -> Result<Self, Diagnostic> {
        let Some(reading) = request.coverage else { return Ok(Self::default()) };
        if reading.coverage.tests.is_empty() {
            let message = "the coverage names no tests, so it cannot show a requirement's code";
            return Err(Diagnostic::error("no-attribution", message).with_help(
                "use the folder that `parity test` writes, PHPUnit XML, or coverage.py JSON \
                 with contexts",
            ));
        }
        let recorded = recorded_files(reading, request.project.is_none());
        let stand_in = Project::new(None, &recorded)?;
        let files = match request.layout {
            Some(layout) => layout.test_files(),
            None => TestFiles::of_project(request.project.unwrap_or(&stand_in)),
        };
        let mut index = Self { placed: BTreeMap::new(), runs: runs(reading, &files, request) };

        let credited = || tests.iter().filter(|test| test.passes() && !test.confirms.is_empty());
        let unplaced = credited().filter(|test| test.test_file.is_none());
        let clues: BTreeSet<_> = unplaced.map(|test| Clues::of(test.case)).collect();
        let go_tests = match request.project.filter(|_| !clues.is_empty()) {
            Some(project) => find_go_tests(project, index.runs.keys()),
            None => BTreeMap::new(),
        };
        let place = |clues: Clues<'a>| Some((clues, clues.file(&files, &go_tests)?.clone()));
        let placed = clues.into_iter().filter_map(place).collect();
        index.placed = placed;

        let lost: Vec<_> = credited().filter(|test| index.file_of(test).is_none()).collect();
        if !lost.is_empty() {
            let message = format!(
                "no code is listed for {}, whose file is not known to be in the coverage: {}",
                count(lost.len(), "passing test"),
                some_of(lost.iter().map(|test| test.case.test_id())),
            );
            let help = "have the runner write each case's `file`, or use `test.junit`";
            problems.push(Diagnostic::warning("unplaced-tests", message).with_help(help));
        }
        Ok(index)
    }

    /// The code that the files of the passing ones among `tests` run.
    pub(super) fn run_by(&self, tests: &[&Test<'a>]) -> Vec<RunLines> {
        let passing = tests.iter().filter(|test| test.passes());
        let files: BTreeSet<_> = passing.filter_map(|test| self.file_of(test)).collect();
        let mut code = BTreeMap::<_, BTreeSet<u32>>::new();
        for (path, lines) in files.into_iter().filter_map(|file| self.runs.get(file)).flatten() {
            code.entry(*path).or_default().extend(lines.iter());
        }
        (code.into_iter())
            .map(|(path, lines)| RunLines { path: path.clone(), lines: Vec::from_iter(lines) })
            .collect()
    }

    fn file_of(&self, test: &Test<'a>) -> Option<&ProjectPath> {
        let file = test.test_file.or_else(|| self.placed.get(&Clues::of(test.case)))?;
        self.runs.get_key_value(file).map(|(file, _)| file)
    }
}

impl<'a> Clues<'a> {
    /// Only the best clue counts. pytest's `file` is where a test is defined, maybe in a base class.
    fn of(case: &'a Case) -> Self {
        let first = |text: &'a str, separator| text.split(separator).next().unwrap_or(text);
        let in_nodeid = case.links().nodeid.as_deref().map(|nodeid| first(nodeid, "::"));
        match in_nodeid.or(case.file.as_deref()) {
            Some(path) => Self::Path(path),
            None => Self::Class(&case.classname, first(&case.name, "/")),
        }
    }

    fn file<'f>(self, files: &TestFiles<'f>, go_tests: &GoTests<'f>) -> Option<&'f ProjectPath> {
        let (Self::Path(name) | Self::Class(name, _)) = self;
        if let Self::Class(package, test) = self
            && let Some(declared) = go_tests.get(&(package.to_owned(), test.to_owned()))
        {
            return declared.first().copied().filter(|_| declared.len() == 1);
        }
        // The second form finds the module of a Python class, as in `tests.test_arm.TestStop`.
        let owner = match files.owner(name) {
            Owner::Nobody => files.owner(&format!("{name}.test")),
            found => found,
        };
        let Owner::File(file) = owner else { return None };
        let is_class = NAMED_BY_CLASS.iter().any(|extension| file.as_str().ends_with(extension));
        (name.ends_with(file.file_name()) || is_class).then_some(file)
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
        if runs.contains_key(path) || request.layout.is_some_and(|layout| layout.is_test_code(path))
        {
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

/// The files that the evidence knows, empty, to stand in for a project that is not at hand.
fn recorded_files(reading: &Reading, needed: bool) -> MemoryFolder {
    let evidence = reading.evidence.iter().filter(|_| needed);
    let tests = evidence.flat_map(|evidence| evidence.test_files()).map(|(_, file)| file);
    tests.map(|file| (file.clone(), Vec::new())).collect()
}

/// The files that declare each Go test, by import path and name. Build tags allow several.
type GoTests<'a> = BTreeMap<(String, String), Vec<&'a ProjectPath>>;

fn find_go_tests<'a>(
    project: &Project<'_>,
    files: impl Iterator<Item = &'a ProjectPath>,
) -> GoTests<'a> {
    let mut tests = GoTests::new();
    for file in files.filter(|file| file.as_str().ends_with("_test.go")) {
        // What cannot be read places no test, and those are then warned of.
        let found = import_path(&file.parent(), project).zip(project.read_text(file).ok());
        let Some((package, source)) = found else { continue };
        for name in go_tests::tests(&source) {
            tests.entry((package.clone(), name)).or_default().push(file);
        }
    }
    tests
}

fn import_path(folder: &ProjectPath, project: &Project<'_>) -> Option<String> {
    let go_mod = ProjectPath::parse("go.mod")?;
    let mut outwards = std::iter::successors(Some(folder.clone()), |inner| {
        (!inner.is_root()).then(|| inner.parent())
    });
    let root = outwards.find(|outer| project.contains(outer.join(&go_mod).as_str()))?;
    let text = project.read_text(&root.join(&go_mod)).ok()?;
    let module = module_path(&text)?;
    Some(folder.beneath(&root).map_or(module.to_owned(), |rest| format!("{module}/{rest}")))
}
