//! Which files are a source's own tests.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{Layout, Role, Source};
use crate::config::file_map::fits;
use crate::config::pattern::{Subject, TestPattern};
use crate::config::{Settings, Structure};
use crate::{Diagnostic, Project, ProjectPath};

/// Finds the own tests of one structure's sources.
pub(super) struct Pairing<'a, 'm> {
    pub(super) project: &'a Project<'a>,
    pub(super) structure: &'a Structure,
    /// What each source's patterns give with no help from a `*`, in any structure.
    pub(super) exact_matches: &'m BTreeSet<String>,
    /// The tests that each value of the structure's `file_map` stands for.
    pub(super) mapped: &'m Mapped<'a>,
}

pub(super) type Mapped<'a> = BTreeMap<&'a ProjectPath, Vec<&'a ProjectPath>>;

impl<'a> Pairing<'a, '_> {
    /// An entry for the source itself replaces the pattern. A glob that matches it adds to the pattern.
    pub(super) fn source(&self, path: &'a ProjectPath, subject: Subject<'_>) -> Source<'a> {
        let Structure { file_map, source_folder, settings, .. } = self.structure;
        let of_value = |value: &ProjectPath| self.mapped.get(value).into_iter().flatten().copied();
        let mut source = Source { path, tests: Vec::new(), missing_test: None };
        if let Some(values) = file_map.entries.get(path) {
            source.missing_test = values.first().map(ProjectPath::to_string);
            source.add_tests(values.iter().flat_map(of_value));
            return source;
        }
        let patterns = &settings.test_patterns;
        source.add_tests(patterns.iter().flat_map(|pattern| self.matches(pattern, subject)));
        source.add_tests(file_map.by_glob(self.project, source_folder, path).flat_map(of_value));
        if source.tests.is_empty() {
            let shown = || {
                patterns
                    .iter()
                    .map(|pattern| in_test_folder(self.structure, &pattern.shown(subject)))
            };
            let extension = &path.as_str()[path.without_extension().len()..];
            source.missing_test = shown().find(|test| test.ends_with(extension)).or(shown().next());
        }
        source
    }

    /// The exact match first, then what a `*` adds.
    fn matches(&self, pattern: &TestPattern, subject: Subject<'_>) -> Vec<&'a ProjectPath> {
        let files = self.project.files();
        let mut found = Vec::from_iter(
            files.get(in_test_folder(self.structure, &pattern.exact(subject)).as_str()),
        );
        if pattern.has_star() {
            let texts = pattern.between_stars(subject);
            let start = in_test_folder(self.structure, texts.first().map_or("", String::as_str));
            found.extend(self.project.starting_with(start).filter(|path| {
                let rest = path.beneath(&self.structure.test_folder).unwrap_or_default();
                !self.exact_matches.contains(path.as_str()) && TestPattern::fits(&texts, rest)
            }));
        }
        found
    }
}

/// A warning for each test that is named after a source and owns nothing, because the source has an
/// entry in `file_map`. `parity pair` writes such entries before the test exists.
pub(super) fn passed_over(layout: &Layout<'_>) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for structure in &layout.config.structures {
        let Structure { file_map, settings, source_folder, .. } = structure;
        for source in file_map.entries.keys().filter(|source| layout.is_source(source)) {
            let subject = source.beneath(source_folder).and_then(|rest| subject(settings, rest));
            let names = subject.iter().flat_map(|subject| {
                settings.test_patterns.iter().map(|pattern| pattern.exact(*subject))
            });
            let tests = names.filter_map(|rest| {
                layout.tests.get_key_value(&ProjectPath::parse(&in_test_folder(structure, &rest))?)
            });
            for (test, _) in
                tests.filter(|(path, test)| test.role != Role::Own && !layout.excludes(path))
            {
                let message = format!(
                    "the entry for {source} replaces the pattern, so {test} is not its own test"
                );
                let warning = Diagnostic::warning("test-passed-over", message)
                    .with_help("add that test to the entry, or remove the entry");
                warnings.push(layout.config.blame(&structure.key.child("file_map"), warning));
            }
        }
    }
    warnings
}

pub(super) fn in_test_folder(structure: &Structure, rest: &str) -> String {
    let folder = &structure.test_folder;
    if folder.is_root() { rest.to_owned() } else { format!("{folder}/{rest}") }
}

/// `None` unless `rest`, a path beneath the source folder, has a source's extension.
pub(super) fn subject<'a>(settings: &Settings, rest: &'a str) -> Option<Subject<'a>> {
    let bare = settings.without_source_extension(rest)?;
    let (folder, name) = bare.rsplit_once('/').unwrap_or(("", bare));
    Some(Subject { folder, name })
}

impl<'a> Source<'a> {
    pub(super) fn add_tests(&mut self, tests: impl IntoIterator<Item = &'a ProjectPath>) {
        for test in tests {
            if !self.tests.contains(&test) {
                self.tests.push(test);
                self.missing_test = None;
            }
        }
    }

    /// Whether one of `paths` would be an own test, if it existed.
    pub(super) fn would_pair_with(
        &self,
        project: &Project<'_>,
        structure: &Structure,
        paths: &[&ProjectPath],
    ) -> bool {
        let is_named = |value: &ProjectPath| {
            paths.iter().any(|path| fits(&structure.test_folder, value, path))
        };
        if paths.is_empty() {
            return false;
        } else if let Some(values) = structure.file_map.entries.get(self.path) {
            return values.iter().any(is_named);
        } else if structure
            .file_map
            .by_glob(project, &structure.source_folder, self.path)
            .any(is_named)
        {
            return true;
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
            .iter()
            .filter_map(|path| path.beneath(&structure.test_folder))
            .any(|rest| patterns.iter().any(|texts| TestPattern::fits(texts, rest)))
    }
}
