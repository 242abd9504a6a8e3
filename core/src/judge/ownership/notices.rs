//! Files that a check would otherwise pass over in silence. With `strict`, each fails it.

use std::collections::BTreeSet;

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
    ) -> Vec<(&'a ProjectPath, Diagnostic)> {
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
        let notice = |path: &'a ProjectPath| {
            let is_unpaired = self.tests.get(path).is_some_and(|test| test.role == Role::Unpaired);
            if judged.contains(path)
                || !(is_unpaired || is_checked_kind(path))
                || is_out_of_sight(path)
                || self.config.ignore.matches(path.as_str())
            {
                return None;
            }
            let notice = if is_unpaired || (is_named_as_test(path) && !is_test_data(path.as_str()))
            {
                Diagnostic::warning("unrun-test", "is named like a test, and never runs")
                    .with_help("list it in `test.include` or `file_map` to run it, or in `ignore`")
            } else if self.is_test_code(path) || is_loaded_by_runner(path) || is_exempt(path) {
                return None;
            } else {
                Diagnostic::warning("unjudged-code", "is code that no structure judges").with_help(
                    "give it a structure or add its `source_extension`, or list it in `ignore`",
                )
            };
            Some((path, notice.in_file(path)))
        };
        self.project.files().iter().filter_map(notice).collect()
    }
}

/// For a source that `--since` does not judge, and that fails all the same.
pub(super) fn unchanged_failure(file: &FileVerdict) -> Option<Diagnostic> {
    let error = file.rules.iter().find_map(|(_, outcome)| outcome.error.as_ref())?;
    let notice =
        Diagnostic::warning("unchanged-failure", format!("has not changed, and fails: {error}"));
    Some(
        notice
            .in_file(&file.source)
            .with_help("mend its tests, or accept it with `parity check --update-baseline`"),
    )
}
