//! The files other than sources and tests whose edit makes reports stale.

use std::collections::BTreeSet;

use super::Layout;
use crate::ProjectPath;
use crate::base::gitignore::Gitignore;
use crate::source::helpers::{is_loaded_by_runner, is_test_data};
use crate::source::imports::named_by;
use crate::source::language::Language;

impl<'a> Layout<'a> {
    /// What the runner loads by itself, the code and data among the tests, the scripts that a
    /// command names, and the other code that any of these or a test imports.
    pub(crate) fn helpers(&self) -> BTreeSet<&'a ProjectPath> {
        let in_commands = self.words_of_commands();
        let is_data = |path: &ProjectPath| {
            let mut folders = self.config.structures.iter().map(|one| &one.test_folder);
            folders.any(|folder| path.beneath(folder).is_some_and(is_test_data))
        };
        let is_code = |path: &ProjectPath| Language::of(path) != Language::Unknown;
        let is_plain_helper = |path: &ProjectPath| {
            self.is_set_up(path)
                || is_data(path)
                || (is_code(path) && (self.is_test_code(path) || in_commands.contains(path)))
        };
        let mut others = self.possible_helpers(|path| is_code(path) || is_plain_helper(path));
        let mut helpers: BTreeSet<_> =
            others.extract_if(.., |path| is_plain_helper(path)).collect();
        let starts = self.running_tests().chain(helpers.iter().copied());
        helpers.extend(named_by(self.project, starts, others));
        helpers
    }

    /// The helpers that take effect just by being there.
    pub(super) fn set_up_files(&self) -> Vec<&'a ProjectPath> {
        self.possible_helpers(|path| self.is_set_up(path))
    }

    /// A runner looks in the test folders, and in the folders above them.
    fn is_set_up(&self, path: &ProjectPath) -> bool {
        let mut folders = self.config.structures.iter().map(|structure| &structure.test_folder);
        is_loaded_by_runner(path)
            && folders.any(|folder| folder.holds(path) || path.parent().holds(folder))
    }

    /// Ignored files are left out: they differ between machines, and tests often write them.
    fn possible_helpers(&self, wanted: impl Fn(&ProjectPath) -> bool) -> Vec<&'a ProjectPath> {
        let mut found: BTreeSet<_> =
            self.project.files().iter().filter(|path| wanted(path)).collect();
        self.files().for_each(|path| _ = found.remove(path));
        let mut gitignore = Gitignore::of(self.project.folder());
        let is_litter = |folder: &str| folder.starts_with('.') || folder == "__pycache__";
        found.retain(|path| {
            !path.parent().as_str().split('/').any(is_litter)
                && !self.config.cache.ignore.matches(path.as_str())
                && !gitignore.ignores_file(path)
        });
        found.into_iter().collect()
    }

    fn words_of_commands(&self) -> BTreeSet<ProjectPath> {
        let runners =
            self.config.structures.iter().map(|one| &one.runner).chain([&self.config.runner]);
        let texts = runners.flat_map(|runner| runner.command.iter().chain(runner.env.values()));
        let words = texts
            .flat_map(|text| text.split(|c: char| c.is_whitespace() || "=;&|<>()'\"".contains(c)));
        words
            .filter_map(|word| ProjectPath::parse(word.trim_start_matches("{project_root}/")))
            .collect()
    }
}
