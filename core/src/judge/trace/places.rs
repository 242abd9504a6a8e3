//! From a result to the file that holds its test. Every doubt gives no file.

use std::collections::{BTreeMap, BTreeSet};

use super::Request;
use super::cases::Test;
use crate::formats::results::Case;
use crate::source::go_module::module_path;
use crate::source::go_tests;
use crate::source::test_names::{Owner, TestFiles};
use crate::{Project, ProjectPath};

/// In these languages a class or module is named after its file. Elsewhere a `classname` is a
/// title or a package, which may look like a file by chance.
const NAMED_BY_CLASS: [&str; 7] = [".py", ".php", ".java", ".kt", ".scala", ".groovy", ".cs"];

/// What a case says about its file. Cases that say the same are looked up once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Clues<'a> {
    Path(&'a str),
    /// With the top-level test, where it may be a Go test.
    Class(&'a str, &'a str),
}

/// Finds the file of each test that has none yet.
pub(super) fn place<'t, 'a: 't>(
    request: &Request<'_>,
    files: &TestFiles<'_>,
    tests: impl Iterator<Item = &'t mut Test<'a>>,
) {
    let tests: Vec<_> = tests.filter(|test| test.file.is_none()).collect();
    let clues: BTreeSet<_> = tests.iter().map(|test| Clues::of(test.case)).collect();
    let go_tests = match (request.project.filter(|_| !clues.is_empty()), request.evidence()) {
        (Some(project), Some(evidence)) => find_go_tests(
            project,
            BTreeSet::from_iter(evidence.test_files().map(|(_, file)| file)).into_iter(),
        ),
        (Some(project), None) => find_go_tests(project, project.files().iter()),
        (None, _) => GoTests::new(),
    };
    let placed: BTreeMap<_, _> =
        clues.into_iter().map(|clues| (clues, clues.file(files, &go_tests))).collect();
    for test in tests {
        test.file = placed.get(&Clues::of(test.case)).copied().flatten().cloned();
    }
}

/// The path that a case gives for its file. pytest's `file` is where a test is defined, maybe in a base class.
pub(super) fn named_path(case: &Case) -> Option<&str> {
    let in_nodeid = case.links().nodeid.as_deref().and_then(|nodeid| nodeid.split("::").next());
    in_nodeid.or(case.file.as_deref())
}

impl<'a> Clues<'a> {
    /// Only the best clue counts.
    fn of(case: &'a Case) -> Self {
        let top_level = || case.name.split('/').next().unwrap_or_default();
        named_path(case).map_or_else(|| Self::Class(&case.classname, top_level()), Self::Path)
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
