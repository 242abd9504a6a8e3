//! Sorts a project's files into sources and tests, and pairs them.

use std::collections::{BTreeMap, BTreeSet};

use super::pattern::{Subject, TestPattern};
use crate::config::{Config, Runner, Settings, Structure};
use crate::{Diagnostic, Problems, Project, ProjectPath};

/// The sources of each structure with their own tests, and every other test file.
pub struct Layout<'a> {
    pub(crate) config: &'a Config,
    pub(crate) project: &'a Project<'a>,
    /// The sources of each of the config's structures, in path order.
    pub(crate) sources: Vec<Vec<Source<'a>>>,
    pub(crate) tests: BTreeMap<&'a ProjectPath, TestFile<'a>>,
}

pub(crate) struct Source<'a> {
    pub(crate) path: &'a ProjectPath,
    /// The own tests that exist.
    pub(crate) tests: Vec<&'a ProjectPath>,
    /// Where its test would be, if it has none.
    pub(crate) missing_test: Option<String>,
}

impl Source<'_> {
    /// Whether one of `paths` would be an own test, if it existed.
    pub(super) fn would_pair_with<'p>(
        &self,
        structure: &Structure,
        mut paths: impl Iterator<Item = &'p ProjectPath>,
    ) -> bool {
        if let Some(mapped) = structure.file_map.get(self.path) {
            return paths.any(|path| mapped.contains(path));
        }
        let subject = self
            .path
            .beneath(&structure.source_folder)
            .and_then(|rest| subject(&structure.settings, rest));
        let patterns = subject.iter().flat_map(|subject| {
            structure.settings.test_patterns.iter().map(|pattern| pattern.between_stars(*subject))
        });
        let patterns: Vec<_> = patterns.collect();
        paths
            .filter_map(|path| path.beneath(&structure.test_folder))
            .any(|rest| patterns.iter().any(|texts| TestPattern::fits(texts, rest)))
    }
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
        let mut layout = Self { config, project, sources: Vec::new(), tests: BTreeMap::new() };
        // Tests are found first, since a test file is never a source. A later role replaces an earlier one.
        for structure in &config.structures {
            layout.find_tests(structure);
        }
        layout.include(None, problems);
        for structure in &config.structures {
            layout.include(Some(structure), problems);
        }
        for structure in &config.structures {
            let sources = layout.pair(structure, problems);
            for test in sources.iter().flat_map(|source| &source.tests) {
                if layout.tests.get(test).is_none_or(|test| test.role != Role::Own) {
                    layout.add_test(test, Role::Own, Some(structure));
                }
            }
            layout.sources.push(sources);
        }
        layout.refuse_shared_identifiers(problems);
        problems.take_error()?;
        Ok(layout)
    }

    /// Every source and every test that runs: the files whose change makes reports stale.
    pub fn files(&self) -> impl Iterator<Item = &'a ProjectPath> {
        let running = self.tests.iter().filter(|(_, test)| test.role != Role::Unpaired);
        self.sources
            .iter()
            .flatten()
            .map(|source| source.path)
            .chain(running.map(|(path, _)| *path))
    }

    pub(crate) fn structures(&self) -> impl Iterator<Item = (&'a Structure, &[Source<'a>])> {
        self.config.structures.iter().zip(self.sources.iter().map(Vec::as_slice))
    }

    /// Whether a file is a test, or a helper in a folder that holds tests and no sources.
    pub(crate) fn is_test_code(&self, path: &ProjectPath) -> bool {
        let holds_sources = |folder: &ProjectPath| {
            let mut sources =
                self.config.structures.iter().map(|structure| &structure.source_folder);
            sources.any(|sources| sources == folder || sources.beneath(folder).is_some())
        };
        let mut folders = self.config.structures.iter().map(|structure| &structure.test_folder);
        self.tests.contains_key(path)
            || folders.any(|folder| path.beneath(folder).is_some() && !holds_sources(folder))
    }

    pub(crate) fn settings(&self, structure: Option<&'a Structure>) -> &'a Settings {
        structure.map_or(&self.config.settings, |structure| &structure.settings)
    }

    pub(crate) fn runner(&self, structure: Option<&'a Structure>) -> &'a Runner {
        structure.map_or(&self.config.runner, |structure| &structure.runner)
    }

    fn add_test(&mut self, path: &'a ProjectPath, role: Role, structure: Option<&'a Structure>) {
        let identifier = self.settings(structure).identifier(path);
        self.tests.insert(path, TestFile { identifier, role, structure });
    }

    fn find_tests(&mut self, structure: &'a Structure) {
        let patterns = &structure.settings.test_patterns;
        let shaped = visible(self.project, &structure.test_folder)
            .filter(|(_, rest)| patterns.iter().any(|pattern| pattern.has_shape_of(rest)))
            .map(|(path, _)| path);
        let mapped =
            structure.file_map.values().flatten().filter_map(|path| self.project.files().get(path));
        for path in shaped.chain(mapped).collect::<Vec<_>>() {
            self.add_test(path, Role::Unpaired, Some(structure));
        }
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
                    self.add_test(path, Role::Included, structure.or(known.flatten()));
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
    }

    fn is_named_like_a_test(&self, path: &ProjectPath) -> bool {
        let mut patterns =
            self.config.structures.iter().flat_map(|structure| &structure.settings.test_patterns);
        self.tests.contains_key(path) || patterns.any(|pattern| pattern.has_shape_of(path.as_str()))
    }

    fn pair(&self, structure: &'a Structure, problems: &mut Problems) -> Vec<Source<'a>> {
        let Structure { settings, source_folder, test_folder, .. } = structure;
        let tests_are_inside = test_folder.beneath(source_folder).is_some();
        let mut subjects: Vec<_> = visible(self.project, source_folder)
            .filter(|(path, _)| !self.tests.contains_key(path))
            .filter(|(path, _)| !(tests_are_inside && path.beneath(test_folder).is_some()))
            .filter_map(|(path, rest)| Some((path, subject(settings, rest)?)))
            .collect();
        let mapped =
            structure.file_map.iter().flat_map(|(source, tests)| tests.iter().chain([source]));
        for path in mapped.filter(|path| !self.project.contains(path.as_str())) {
            let warning =
                Diagnostic::warning("config-unused-key", format!("there is no file `{path}`"));
            problems.push(self.config.blame(&structure.key.child("file_map"), warning));
        }
        let exact = subjects.iter().flat_map(|(_, subject)| {
            settings.test_patterns.iter().map(|pattern| pattern.exact(*subject))
        });
        let pairing = Pairing { project: self.project, structure, exact_matches: exact.collect() };
        let before_exclusion = subjects.len();
        subjects.retain(|(path, _)| !settings.exclude.matches(path.as_str()));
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

/// Finds the own tests of one structure's sources.
struct Pairing<'a> {
    project: &'a Project<'a>,
    structure: &'a Structure,
    /// What each source's patterns give with no help from a `*`, under the test folder.
    exact_matches: BTreeSet<String>,
}

impl<'a> Pairing<'a> {
    fn source(&self, path: &'a ProjectPath, subject: Subject<'_>) -> Source<'a> {
        if let Some(mapped) = self.structure.file_map.get(path) {
            let tests: Vec<_> =
                mapped.iter().filter_map(|test| self.project.files().get(test)).collect();
            let missing = mapped.first().filter(|_| tests.is_empty());
            return Source { path, tests, missing_test: missing.map(ProjectPath::to_string) };
        }
        let patterns = &self.structure.settings.test_patterns;
        let mut tests = Vec::new();
        for test in patterns.iter().flat_map(|pattern| self.matches(pattern, subject)) {
            if !tests.contains(&test) {
                tests.push(test);
            }
        }
        let shown = || patterns.iter().map(|pattern| self.in_test_folder(&pattern.shown(subject)));
        let extension = &path.as_str()[path.without_extension().len()..];
        let missing_test = shown()
            .find(|test| test.ends_with(extension))
            .or(shown().next())
            .filter(|_| tests.is_empty());
        Source { path, tests, missing_test }
    }

    /// The exact match first, then what a `*` adds.
    fn matches(&self, pattern: &TestPattern, subject: Subject<'_>) -> Vec<&'a ProjectPath> {
        let files = self.project.files();
        let mut found =
            Vec::from_iter(files.get(self.in_test_folder(&pattern.exact(subject)).as_str()));
        if pattern.has_star() {
            let texts = pattern.between_stars(subject);
            let start = self.in_test_folder(texts.first().map_or("", String::as_str));
            found.extend(self.project.starting_with(start).filter(|path| {
                let rest = path.beneath(&self.structure.test_folder).unwrap_or_default();
                !self.exact_matches.contains(rest) && TestPattern::fits(&texts, rest)
            }));
        }
        found
    }

    fn in_test_folder(&self, rest: &str) -> String {
        let folder = &self.structure.test_folder;
        if folder.is_root() { rest.to_owned() } else { format!("{folder}/{rest}") }
    }
}

/// `None` unless `rest`, a path beneath the source folder, has a source's extension.
fn subject<'a>(settings: &Settings, rest: &'a str) -> Option<Subject<'a>> {
    let bare = settings.without_source_extension(rest)?;
    let (folder, name) = bare.rsplit_once('/').unwrap_or(("", bare));
    Some(Subject { folder, name })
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
