//! Files that a check would otherwise pass over in silence. With `strict`, each fails it.

use std::collections::{BTreeMap, BTreeSet};

use crate::Code;
use crate::config::RuleName;
use crate::source::resolved_imports as imports;

use super::{FileVerdict, Layout, Role};
use crate::source::helpers::{is_loaded_by_runner, is_named_as_test, is_test_data};
use crate::source::language::Language;
use crate::{Diagnostic, ProjectPath};

impl<'a> Layout<'a> {
    /// The code that no structure judges, and the tests that never run, less what `ignore` lists.
    /// `is_measured` tells whether the coverage lists a file.
    pub(crate) fn unaccounted(
        &self,
        is_measured: impl Fn(&ProjectPath) -> bool,
    ) -> Vec<(ProjectPath, Diagnostic)> {
        let structures = || self.config.structures.iter();
        let extensions: BTreeSet<_> =
            structures().flat_map(|one| &one.settings.source_extensions).collect();
        let languages: BTreeSet<_> = self
            .sources
            .iter()
            .flatten()
            .map(|source| Language::of(source.path))
            .filter(|language| *language != Language::Unknown)
            .collect();
        let is_checked_kind = |path: &ProjectPath| {
            !path.as_str().ends_with(".d.ts")
                && (languages.contains(&Language::of(path))
                    || extensions.iter().any(|extension| path.as_str().ends_with(*extension)))
        };
        // Hidden files are mostly tools' settings, unless they lie among sources or a test runs them.
        let is_out_of_sight = |path: &ProjectPath| {
            path.as_str().split('/').any(|name| name.starts_with('.'))
                && !is_measured(path)
                && !structures().any(|one| {
                    !one.source_folder.is_root()
                        && path.beneath(&one.source_folder).is_some()
                        && !path.file_name().starts_with('.')
                })
        };
        let is_exempt = |path: &ProjectPath| {
            structures().any(|one| {
                one.source_folder.holds(path) && one.settings.exclude.matches(path.as_str())
            })
        };
        let judged: BTreeSet<_> = self.files().collect();
        let with_cases = self.with_unrun_cases();
        let notice = |path: &'a ProjectPath| {
            let is_unpaired = self.tests.get(path).is_some_and(|test| test.role == Role::Unpaired);
            if judged.contains(path)
                || !(is_unpaired || is_checked_kind(path))
                || is_out_of_sight(path)
                || (self.excludes(path)
                    && (is_unpaired || is_named_as_test(path) || with_cases.contains(path)))
                || self.config.ignore.matches(path.as_str())
            {
                return None;
            }
            let unrun = |message| {
                Diagnostic::warning("unrun-test", message)
                    .with_help("list it in `test.include` or `file_map` to run it, or in `ignore`")
            };
            let notice = if is_unpaired || (is_named_as_test(path) && !is_test_data(path.as_str()))
            {
                unrun("is named like a test, and never runs")
            } else if with_cases.contains(path) {
                unrun("defines test cases, and never runs")
            } else if self.is_test_code(path) || is_loaded_by_runner(path) || is_exempt(path) {
                return None;
            } else {
                Code::Unjudged.warning("is code that no structure judges").with_help(
                    "give it a structure or add its `source_extension`, or list it in `ignore`",
                )
            };
            Some((path.clone(), notice.in_file(path)))
        };
        let mut found: BTreeMap<_, _> = self.project.files().iter().filter_map(notice).collect();
        for (path, source) in self.imported_by_sources() {
            if !is_exempt(&path) && !self.config.ignore.matches(path.as_str()) {
                let message = format!("is code that no structure judges, and {source} imports it");
                let notice = Code::Unjudged.warning(message).in_file(&path);
                found.entry(path).or_insert(
                    notice.with_help("move it among the sources, or list it in `ignore`"),
                );
            }
        }
        found.into_iter().collect()
    }

    /// The files that a source imports and that are none themselves, each with such a source. They
    /// are part of the product, whatever their names and places suggest.
    fn imported_by_sources(&self) -> BTreeMap<ProjectPath, &'a ProjectPath> {
        let sources: BTreeSet<_> = self.sources.iter().flatten().map(|one| one.path).collect();
        // The project does not list what lies behind a link to a folder, or in `node_modules`.
        let is_unlisted = |path: &ProjectPath| {
            self.config
                .structures
                .iter()
                .map(|one| &one.source_folder)
                .any(|folder| !folder.is_root() && folder.holds(path))
                && self.project.read_text(path).is_ok()
        };
        let mut found = BTreeMap::new();
        for source in sources.iter().filter(|source| imports::can_resolve(source)) {
            let text = self.project.read_text(source).unwrap_or_default();
            for candidates in imports::candidates(source, &text) {
                let listed = candidates.iter().find(|path| self.project.contains(path.as_str()));
                let target = listed.or_else(|| candidates.iter().find(|path| is_unlisted(path)));
                if let Some(target) = target.filter(|path| !sources.contains(path)) {
                    found.entry(target.clone()).or_insert(*source);
                }
            }
        }
        found
    }
}

/// For a source that `--since` does not judge, and that fails all the same.
pub(super) fn unchanged_failure(file: &FileVerdict) -> Option<Diagnostic> {
    let (rule, error) =
        file.rules.iter().find_map(|(rule, outcome)| Some((rule, outcome.error.as_ref()?)))?;
    let error = match rule {
        RuleName::Custom(id) => format!("{id}: {error}"),
        _ => error.clone(),
    };
    let notice =
        Diagnostic::warning("unchanged-failure", format!("has not changed, and fails: {error}"));
    Some(
        notice
            .in_file(&file.source)
            .with_help("mend its tests, or accept it with `parity check --update-baseline`"),
    )
}

/// For a source that passes with no test only because the parser, which knows its language, failed on it.
pub(super) fn unparsed(source: &ProjectPath) -> Diagnostic {
    let message = "has no test and no line in the coverage, and could not be parsed to see whether it needs one";
    Diagnostic::warning("unparsed-source", message)
        .in_file(source)
        .with_help("give it a test, or list it in `settings.exclude`")
}
