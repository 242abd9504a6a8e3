//! Which files are a source's own tests.

use std::collections::BTreeSet;

use super::layout::Source;
use crate::config::pattern::{Subject, TestPattern};
use crate::config::{Settings, Structure};
use crate::{Project, ProjectPath};

/// Finds the own tests of one structure's sources.
pub(super) struct Pairing<'a, 'm> {
    pub(super) project: &'a Project<'a>,
    pub(super) structure: &'a Structure,
    /// What each source's patterns give with no help from a `*`, in any structure.
    pub(super) exact_matches: &'m BTreeSet<String>,
}

impl<'a> Pairing<'a, '_> {
    pub(super) fn source(&self, path: &'a ProjectPath, subject: Subject<'_>) -> Source<'a> {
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
        let shown = || {
            patterns.iter().map(|pattern| in_test_folder(self.structure, &pattern.shown(subject)))
        };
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
