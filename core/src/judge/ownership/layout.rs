//! Sorts a project's files into sources and tests, and pairs them.

use std::collections::BTreeMap;

use super::declared::Declarations;
use super::inline::InlineTests;
use super::pairing::{Mapped, Pairing, in_test_folder, passed_over, subject};
use crate::base::json;
use crate::config::file_map::{fits, is_glob};
use crate::config::pattern::Subject;
use crate::config::{Config, Runner, Settings, Structure};
use crate::formats::coverage::Coverage;
use crate::judge::tools::{NoTools, Tools};
use crate::source::helpers::is_named_as_test;
use crate::source::test_names::TestFiles;
use crate::{Diagnostic, Digest, Problems, Project, ProjectPath};
use std::collections::BTreeSet;

/// The sources of each structure with their own tests, and every other test file.
pub struct Layout<'a> {
    pub(crate) config: &'a Config,
    pub(crate) project: &'a Project<'a>,
    pub(crate) tools: &'a dyn Tools,
    /// The sources of each of the config's structures, in path order.
    pub(crate) sources: Vec<Vec<Source<'a>>>,
    pub(crate) tests: BTreeMap<&'a ProjectPath, TestFile<'a>>,
    pub(crate) inline: InlineTests<'a>,
}

#[derive(Clone)]
pub(crate) struct Source<'a> {
    pub(crate) path: &'a ProjectPath,
    /// The own tests that exist.
    pub(crate) tests: Vec<&'a ProjectPath>,
    /// Where its test would be, if it has none.
    pub(crate) missing_test: Option<String>,
}

pub(crate) struct TestFile<'a> {
    pub(crate) identifier: String,
    pub(crate) role: Role,
    /// The structure whose settings and runner apply, if not the top level's.
    pub(crate) structure: Option<&'a Structure>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Own,
    Included,
    /// Named like a test, but nothing makes it run.
    Unpaired,
}

impl<'a> Layout<'a> {
    pub fn new(
        config: &'a Config,
        project: &'a Project<'a>,
        problems: &mut Problems,
    ) -> Result<Self, Diagnostic> {
        config.require_structure()?;
        let layout = Self::of_any(config, project, problems);
        problems.take_error()?;
        Ok(layout)
    }

    /// Goes on past errors, which it pushes.
    pub(super) fn of_any(
        config: &'a Config,
        project: &'a Project<'a>,
        problems: &mut Problems,
    ) -> Self {
        let mut layout = Self {
            config,
            project,
            tools: &NoTools,
            sources: Vec::new(),
            tests: BTreeMap::new(),
            inline: InlineTests::find(config, project),
        };
        // Tests are found first, since a test file is never a source. A later role replaces an earlier one.
        for structure in &config.structures {
            layout.find_tests(structure);
        }
        let mapped: Vec<_> = config
            .structures
            .iter()
            .map(|structure| layout.find_mapped_tests(structure, problems))
            .collect();
        layout.include(None, problems);
        for structure in &config.structures {
            layout.include(Some(structure), problems);
        }
        let subjects: Vec<_> = config
            .structures
            .iter()
            .map(|structure| (structure, layout.subjects(structure)))
            .collect();
        let exact_matches = subjects.iter().flat_map(|(structure, subjects)| {
            let patterns = &structure.settings.test_patterns;
            let exact = subjects
                .iter()
                .flat_map(|(_, subject)| patterns.iter().map(|pattern| pattern.exact(*subject)));
            exact.map(|rest| in_test_folder(structure, &rest))
        });
        let exact_matches = exact_matches.collect();
        let declarations = Declarations::read(&layout, problems);
        for ((structure, subjects), mapped) in subjects.into_iter().zip(&mapped) {
            let all: Vec<_> = subjects.iter().map(|(path, _)| *path).collect();
            let pairing = Pairing { project, structure, exact_matches: &exact_matches, mapped };
            let mut sources = layout.pair(&pairing, subjects, problems);
            // The tests inside an excluded source still run.
            for path in all
                .into_iter()
                .filter(|path| layout.inline.holders.contains(path))
                .collect::<Vec<_>>()
            {
                if !layout.tests.contains_key(path) {
                    layout.add_test(path, Role::Included, Some(structure));
                }
            }
            for source in sources.iter_mut().filter(|one| layout.inline.holders.contains(one.path))
            {
                source.tests.retain(|test| *test != source.path);
                source.tests.insert(0, source.path);
                source.missing_test = None;
            }
            for source in &mut sources {
                source.add_tests(declarations.tests_of(&layout, structure, source));
                let excluded: Vec<_> = source
                    .tests
                    .extract_if(.., |test| {
                        layout.excludes(test) || layout.is_excluded(test, Some(structure))
                    })
                    .collect();
                if let Some(test) = excluded.first().filter(|_| source.tests.is_empty()) {
                    source.missing_test = Some(test.to_string());
                }
                source.tests.iter().for_each(|test| layout.add_own_test(test, structure));
            }
            layout.sources.push(sources);
        }
        layout.refuse_shared_identifiers(problems);
        problems.extend(passed_over(&layout));
        layout
    }

    /// Every source and every test that runs. A source that holds its own test comes twice.
    pub fn files(&self) -> impl Iterator<Item = &'a ProjectPath> {
        let sources = self.sources.iter().flatten().map(|source| source.path);
        sources.chain(self.running_tests()).chain(self.inline.modules.iter().copied())
    }

    #[doc(hidden)]
    pub fn project(&self) -> &'a Project<'a> {
        self.project
    }

    pub(crate) fn is_source(&self, path: &ProjectPath) -> bool {
        self.judging(path).next().is_some()
    }

    #[doc(hidden)]
    pub fn runs_a_source(&self, coverage: &Coverage) -> bool {
        coverage
            .files
            .iter()
            .any(|(path, file)| self.is_source(path) && file.covered_lines().next().is_some())
    }

    /// Each structure that has this source, and how it pairs it.
    pub(crate) fn judging<'s>(
        &'s self,
        path: &ProjectPath,
    ) -> impl Iterator<Item = (&'a Structure, &'s Source<'a>)> {
        self.structures().filter_map(move |(structure, sources)| {
            Some((
                structure,
                sources.get(sources.binary_search_by(|one| one.path.cmp(path)).ok()?)?,
            ))
        })
    }

    /// In any structure.
    pub(crate) fn own_tests(&self, source: &ProjectPath) -> Vec<&'a ProjectPath> {
        let tests = self.judging(source).flat_map(|(_, source)| source.tests.iter().copied());
        Vec::from_iter(tests.collect::<BTreeSet<_>>())
    }

    /// Whether a run of the whole suite runs this file.
    #[doc(hidden)]
    pub fn runs(&self, path: &ProjectPath) -> bool {
        self.tests.get(path).is_some_and(|test| test.role != Role::Unpaired)
    }

    pub(super) fn running_tests(&self) -> impl Iterator<Item = &'a ProjectPath> {
        self.tests.iter().filter(|(_, test)| test.role != Role::Unpaired).map(|(path, _)| *path)
    }

    /// Stands for the command of a test and its `env`. `None` where the config has no command.
    pub(crate) fn command_digest(&self, test: &ProjectPath) -> Option<Digest> {
        let runner = self.runner(self.tests.get(test)?.structure);
        Some(Digest::of(&json::to_bytes(&(runner.spelling()?, &runner.env))))
    }

    pub(crate) fn structures(&self) -> impl Iterator<Item = (&'a Structure, &[Source<'a>])> {
        self.config.structures.iter().zip(self.sources.iter().map(Vec::as_slice))
    }

    /// Whether a file is a test, or a helper in a folder that holds tests and no sources.
    #[doc(hidden)]
    pub fn is_test_code(&self, path: &ProjectPath) -> bool {
        let holds_sources = |folder: &ProjectPath| {
            let mut sources =
                self.config.structures.iter().map(|structure| &structure.source_folder);
            sources.any(|sources| sources == folder || sources.beneath(folder).is_some())
        };
        let mut folders = self.config.structures.iter().map(|structure| &structure.test_folder);
        (self.tests.contains_key(path) && !self.inline.holders.contains(path))
            || self.inline.modules.contains(path)
            || folders.any(|folder| path.beneath(folder).is_some() && !holds_sources(folder))
    }

    /// The files to which a test's name in coverage data may belong.
    pub(crate) fn test_files(&'a self) -> TestFiles<'a> {
        let mut files = TestFiles::new(self.project);
        for (&path, test) in &self.tests {
            let beneath = test.structure.and_then(|structure| path.beneath(&structure.test_folder));
            let root = self.settings(test.structure).namespace_root(path.as_str());
            files.add_name(&test.identifier, path);
            files.add(
                path,
                beneath.unwrap_or(path.file_name()),
                root.map(|(namespace, _)| namespace),
            );
        }
        // A namesake outside every structure, such as `tests/Feature/CartTest.php`, competes too.
        let names: BTreeSet<_> = self.tests.keys().map(|path| path.file_name()).collect();
        let known: BTreeSet<_> = self.files().chain(self.tests.keys().copied()).collect();
        for path in self.project.files() {
            if names.contains(path.file_name()) && !known.contains(path) {
                files.add(path, path.file_name(), None);
            }
        }
        files
    }

    pub(crate) fn settings(&self, structure: Option<&'a Structure>) -> &'a Settings {
        structure.map_or(&self.config.settings, |structure| &structure.settings)
    }

    pub(crate) fn runner(&self, structure: Option<&'a Structure>) -> &'a Runner {
        structure.map_or(&self.config.runner, |structure| &structure.runner)
    }

    /// Whether `test.exclude` keeps a test from running.
    pub(crate) fn excludes(&self, test: &ProjectPath) -> bool {
        self.is_excluded(test, self.tests.get(test).and_then(|test| test.structure))
    }

    fn is_excluded(&self, test: &ProjectPath, structure: Option<&'a Structure>) -> bool {
        self.runner(structure).exclude.matches(test.as_str())
    }

    /// A test from another structure's folder keeps that structure's runner.
    fn add_own_test(&mut self, path: &'a ProjectPath, structure: &'a Structure) {
        match self.tests.get_mut(path) {
            Some(test) if test.role == Role::Own => {}
            Some(test) if test.structure.is_some() && !structure.test_folder.holds(path) => {
                test.role = Role::Own
            }
            _ => self.add_test(path, Role::Own, Some(structure)),
        }
    }

    fn add_test(&mut self, path: &'a ProjectPath, role: Role, structure: Option<&'a Structure>) {
        let role = if self.is_excluded(path, structure) { Role::Unpaired } else { role };
        let identifier = self.settings(structure).identifier(path);
        self.tests.insert(path, TestFile { identifier, role, structure });
    }

    fn find_tests(&mut self, structure: &'a Structure) {
        let patterns = &structure.settings.test_patterns;
        let shaped = visible(self.project, &structure.test_folder)
            .filter(|(_, rest)| patterns.iter().any(|pattern| pattern.has_shape_of(rest)))
            .map(|(path, _)| path);
        for path in shaped.collect::<Vec<_>>() {
            self.add_test(path, Role::Unpaired, Some(structure));
        }
    }

    fn find_mapped_tests(
        &mut self,
        structure: &'a Structure,
        problems: &mut Problems,
    ) -> Mapped<'a> {
        let (Structure { file_map, source_folder, test_folder, .. }, project) =
            (structure, self.project);
        let blame = |problem| self.config.blame(&structure.key.child("file_map"), problem);
        let unused = |name| {
            blame(Diagnostic::warning("config-unused-key", format!("there is no file `{name}`")))
        };
        // Among the sources, a wide glob must not turn them into tests, which no rule judges.
        let may_be_test = |path: &&ProjectPath| {
            (self.is_test_code(path) || self.is_named_like_a_test(path) || is_named_as_test(path))
                && !self.config.ignore.matches(path.as_str())
        };
        let mut mapped = Mapped::new();
        for (source, values) in &file_map.entries {
            let is_found = match is_glob(project, source_folder, source) {
                true => project.files().iter().any(|path| fits(source_folder, source, path)),
                false => project.contains(source.as_str()),
            };
            problems.extend((!is_found).then(|| unused(source)));
            for value in values {
                let tests = mapped.entry(value).or_insert_with(|| {
                    match is_glob(project, test_folder, value) {
                        true => project
                            .files()
                            .iter()
                            .filter(|path| fits(test_folder, value, path))
                            .filter(may_be_test)
                            .collect(),
                        false => Vec::from_iter(project.files().get(value)),
                    }
                });
                problems.extend(tests.is_empty().then(|| unused(value)));
                if value == source && !self.inline.holders.contains(source) {
                    let error = Diagnostic::error(
                        "config-invalid",
                        format!(
                            "`{source}` is mapped to itself, so it would be a test and never be judged"
                        ),
                    );
                    problems.push(blame(
                        error.with_help("only with `runner: cargo` can a source hold its own test"),
                    ));
                }
            }
        }
        for test in mapped.values().flatten() {
            if structure.test_folder.holds(test) || !self.tests.contains_key(test) {
                self.add_test(test, Role::Unpaired, Some(structure));
            }
        }
        mapped
    }

    fn include(&mut self, structure: Option<&'a Structure>, problems: &mut Problems) {
        let runner = self.runner(structure);
        for (text, glob) in runner.include.each() {
            let mut matched = false;
            for path in self.project.files() {
                let known = self.tests.get(path).map(|test| test.structure);
                // A folder stands for the tests in it, not for its helpers and data.
                if glob.names(path.as_str())
                    || (glob.matches(path.as_str()) && self.is_named_like_a_test(path))
                {
                    if !self.config.ignore.matches(path.as_str()) {
                        self.add_test(path, Role::Included, structure.or(known.flatten()));
                    }
                    matched = true;
                }
            }
            if !matched {
                let warning = Diagnostic::warning(
                    "config-unused-key",
                    format!("`{text}` matches no test file"),
                );
                problems.push(self.config.blame(&runner.key.child("include"), warning));
            }
        }
        let is_inherited = |text: &str| {
            structure.is_some() && self.config.runner.exclude.each().any(|(top, _)| top == text)
        };
        for (text, glob) in runner.exclude.each().filter(|(text, _)| !is_inherited(text)) {
            if !self.project.files().iter().any(|path| glob.matches(path.as_str())) {
                let warning =
                    Diagnostic::warning("config-unused-key", format!("`{text}` matches no file"));
                problems.push(self.config.blame(&runner.key.child("exclude"), warning));
            }
        }
    }

    pub(super) fn is_named_like_a_test(&self, path: &ProjectPath) -> bool {
        let mut patterns =
            self.config.structures.iter().flat_map(|structure| &structure.settings.test_patterns);
        self.tests.contains_key(path) || patterns.any(|pattern| pattern.has_shape_of(path.as_str()))
    }

    /// A structure's sources, with those that it excludes.
    fn subjects(&self, structure: &'a Structure) -> Vec<(&'a ProjectPath, Subject<'a>)> {
        let Structure { settings, source_folder, test_folder, .. } = structure;
        let tests_are_inside = test_folder.beneath(source_folder).is_some();
        visible(self.project, source_folder)
            .filter(|(path, _)| {
                !self.tests.contains_key(path) || self.inline.holders.contains(path)
            })
            .filter(|(path, _)| !self.inline.modules.contains(path))
            .filter(|(path, _)| !(tests_are_inside && path.beneath(test_folder).is_some()))
            .filter_map(|(path, rest)| Some((path, subject(settings, rest)?)))
            .collect()
    }

    fn pair(
        &self,
        pairing: &Pairing<'a, '_>,
        mut subjects: Vec<(&'a ProjectPath, Subject<'a>)>,
        problems: &mut Problems,
    ) -> Vec<Source<'a>> {
        let structure = pairing.structure;
        let before_exclusion = subjects.len();
        subjects.retain(|(path, _)| !structure.settings.exclude.matches(path.as_str()));
        if subjects.is_empty() {
            problems.push(self.no_sources(structure, before_exclusion));
        }
        subjects.into_iter().map(|(path, subject)| pairing.source(path, subject)).collect()
    }

    fn no_sources(&self, structure: &Structure, before_exclusion: usize) -> Diagnostic {
        let (folder, extensions) =
            (&structure.source_folder, structure.settings.source_extensions.join(" or "));
        let (message, help) = if before_exclusion > 0 {
            (
                format!("every source in `{folder}` is excluded"),
                "narrow `settings.exclude`, or remove the structure",
            )
        } else if self.project.beneath(folder).next().is_none() {
            (
                format!("the source folder `{folder}` is missing or empty"),
                "paths start at the folder of the config file",
            )
        } else {
            (
                format!("`{folder}` holds no {extensions} source"),
                "check `settings.source_extension`; a test is never a source",
            )
        };
        self.config
            .blame(&structure.source_key, Diagnostic::error("no-sources", message).with_help(help))
    }

    fn refuse_shared_identifiers(&self, problems: &mut Problems) {
        let mut seen = BTreeMap::new();
        for (path, test) in self.tests.iter().filter(|(_, test)| test.role != Role::Unpaired) {
            if let Some(other) = seen.insert(&test.identifier, path) {
                let message = format!(
                    "`{other}` and `{path}` are both `{}`, so their coverage cannot be told apart",
                    test.identifier
                );
                let help = "rename one, or give their folders different `settings.namespace_roots`";
                problems.push(Diagnostic::error("duplicate-identifier", message).with_help(help));
            }
        }
    }
}

/// The files beneath `folder`, less hidden ones such as `.venv/` and editors' `.#Cart.php`.
fn visible<'a>(
    project: &'a Project<'a>,
    folder: &'a ProjectPath,
) -> impl Iterator<Item = (&'a ProjectPath, &'a str)> {
    project.beneath(folder).filter(|(_, rest)| {
        !rest.split('/').any(|name| name.starts_with('.') || name == "node_modules")
    })
}
