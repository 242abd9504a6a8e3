//! Divides a project into packages, and their files into sources and tests.

use std::collections::{BTreeMap, BTreeSet};

use super::conventions::{TestName, is_hidden};
use crate::judge::ownership::inline::InlineTests;
use crate::source::cases::defines_cases;
use crate::source::language::Language;
use crate::source::resolved_imports;

use super::read;
use crate::{Project, ProjectPath};

/// The code of one language beneath one manifest.
pub(super) struct Package<'a> {
    pub(super) language: Language,
    pub(super) root: ProjectPath,
    pub(super) has_manifest: bool,
    /// Some of them may turn out to need no test.
    pub(super) sources: Vec<&'a ProjectPath>,
    pub(super) tests: Vec<Test<'a>>,
    empty_app_tests: Vec<Test<'a>>,
    pub(super) inline: InlineTests<'a>,
}

pub(super) struct Test<'a> {
    pub(super) path: &'a ProjectPath,
    pub(super) name: TestName<'a>,
}

/// The packages of a language, outermost first.
pub(super) fn find<'a>(project: &'a Project<'a>, language: Language) -> Vec<Package<'a>> {
    let visible = || project.files().iter().filter(|path| !is_hidden(path.as_str()));
    let holding = |names: &[&str]| -> BTreeSet<_> {
        let named = project.files().iter().filter(|path| names.contains(&path.file_name()));
        named
            .map(ProjectPath::parent)
            .filter(|folder| folder.is_root() || !is_hidden(folder.as_str()))
            .collect()
    };
    let mut manifests = holding(language.manifests());
    if language == Language::Python {
        // A Django site often has no manifest.
        let mut sites = holding(&["manage.py"]);
        sites.retain(|site| !site.ancestors().any(|folder| manifests.contains(&folder)));
        manifests.extend(sites);
    }
    let files: Vec<_> = visible().filter(|path| language.extension_of(path).is_some()).collect();

    let mut roots = BTreeSet::from([ProjectPath::default()]);
    for folder in &manifests {
        let outer = nearest(&roots, folder);
        let rest = format!("{}/", folder.beneath(&outer).unwrap_or_default());
        if !language.is_aside(&rest) && !super::conventions::has_test_folder(&rest) {
            roots.insert(folder.clone());
        }
    }
    let divide = |roots: &BTreeSet<ProjectPath>| {
        let mut packages = BTreeMap::new();
        for path in &files {
            let root = nearest(roots, path);
            // An example with a manifest of its own does not build with the package around it.
            if language.is_compiled() && nearest(&manifests, path) != root {
                continue;
            }
            let package = packages.entry(root.clone()).or_insert_with(|| Package {
                language,
                has_manifest: manifests.contains(&root),
                root,
                sources: Vec::new(),
                tests: Vec::new(),
                empty_app_tests: Vec::new(),
                inline: InlineTests::default(),
            });
            package.add(project, path);
        }
        packages
    };
    let mut packages = divide(&roots);
    if language.is_compiled() {
        packages.retain(|_, package| package.has_manifest);
    } else if packages.get(&ProjectPath::default()).is_some_and(|root| !root.tests.is_empty()) {
        // The tests at the root may be those of packages that have none themselves.
        roots.retain(|root| packages.get(root).is_some_and(|package| !package.tests.is_empty()));
        if roots.len() < packages.len() {
            packages = divide(&roots);
        }
    }
    for package in packages.values_mut().filter(|_| language == Language::Rust) {
        let src = package.root.join(&ProjectPath::parse("src").unwrap_or_default());
        package.inline =
            InlineTests::among(project, files.iter().copied().filter(|path| src.holds(path)));
        package.sources.retain(|path| !package.inline.modules.contains(path));
    }
    packages.into_values().collect()
}

fn nearest(roots: &BTreeSet<ProjectPath>, path: &ProjectPath) -> ProjectPath {
    path.ancestors().find(|folder| roots.contains(folder)).unwrap_or_default()
}

impl<'a> Package<'a> {
    pub(super) fn has_tests(&self) -> bool {
        !self.tests.is_empty() || !self.inline.holders.is_empty()
    }

    /// Django runs each `tests.py`, so one that is still empty must run as soon as it has a case.
    pub(super) fn add_empty_app_tests(&mut self) {
        self.tests.append(&mut self.empty_app_tests);
    }

    fn add(&mut self, project: &Project<'_>, path: &'a ProjectPath) {
        let (language, rest) = (self.language, path.beneath(&self.root).unwrap_or_default());
        if language.is_aside(rest) {
            return;
        }
        let holds_tests = |name: &TestName<'_>| {
            read(project, path.as_str()).is_none_or(|text| {
                super::conventions::holds_tests(language, *name, &text)
                    || (matches!(path.file_name(), "__init__.py" | "tests.py")
                        && imports_cases(project, path, &text))
            })
        };
        match language.test_name(rest) {
            Some(name) if holds_tests(&name) => self.tests.push(Test { path, name }),
            Some(name) if path.file_name() == "tests.py" => {
                self.empty_app_tests.push(Test { path, name })
            }
            // Another runner's test, such as Playwright's.
            Some(name) if name.suffix.starts_with('.') => {}
            _ if language.is_support(rest) => {}
            _ => self.sources.push(path),
        }
    }
}

/// Whether a Python module takes in the cases of a file that would not run by itself.
fn imports_cases(project: &Project<'_>, path: &ProjectPath, text: &str) -> bool {
    let imported = resolved_imports::candidates(path, text).into_iter().flatten();
    imported.filter(|file| !file.file_name().starts_with("test")).any(|file| {
        read(project, file.as_str()).is_some_and(|text| defines_cases(Language::Python, &text))
    })
}
