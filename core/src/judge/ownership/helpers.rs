//! The files other than sources and tests whose edit makes reports stale.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::value::RawValue;

use super::Layout;
use crate::ProjectPath;
use crate::base::gitignore::Gitignore;
use crate::base::json;
use crate::config::BuiltIn;
use crate::config::preset::Preset;
use crate::source::helpers::{
    is_loaded_by_django, is_loaded_by_runner, is_manifest, is_set_up_code, is_test_data,
};
use crate::source::imports::{in_named_folders, named_by};
use crate::source::language::Language;

const NODE_MANIFEST: &str = "package.json";

impl<'a> Layout<'a> {
    /// What the runner loads by itself, the code and data among the tests, the files that a command
    /// or a runner's settings name, and whatever any of these or a test imports or names.
    pub(crate) fn helpers(&self) -> BTreeSet<&'a ProjectPath> {
        let named = self.named_by_settings();
        let test_folders = || self.config.structures.iter().map(|one| &one.test_folder);
        let is_code = |path: &ProjectPath| Language::of(path) != Language::Unknown;
        let has_django =
            self.config.structures.iter().any(|one| one.runner.preset() == Some(Preset::Django))
                || self.project.files().iter().any(|path| path.file_name() == "manage.py");
        let is_sure = |path: &ProjectPath| {
            self.is_set_up(path)
                || (has_django && is_loaded_by_django(path))
                || named.contains(path)
                || (is_code(path) && self.is_test_code(path))
                || (is_manifest(path) && self.is_above_tests(path))
                || test_folders().any(|folder| path.beneath(folder).is_some_and(is_test_data))
        };
        let found = self.possible_helpers(|path| {
            (is_code(path) || self.is_test_code(path) || is_sure(path))
                && (is_in_sight(path) || named.contains(path))
        });
        let (mut helpers, others): (BTreeSet<_>, BTreeSet<_>) =
            found.into_iter().partition(|path| is_sure(path));
        let code = helpers.iter().copied().filter(|path| is_code(path));
        let users = Vec::from_iter(self.running_tests().chain(code));
        let data = others.iter().copied().filter(|path| !is_code(path));
        helpers.extend(in_named_folders(self.project, users.iter().copied(), data));
        helpers.extend(named_by(self.project, users, others));
        helpers
    }

    /// Those of `helpers` that a command or a runner's settings load before every test.
    pub(super) fn loaded_by_settings<'h>(
        &self,
        helpers: &[&'h ProjectPath],
    ) -> Vec<&'h ProjectPath> {
        let (named, helpers) = (self.named_by_settings(), helpers.iter().copied());
        let is_config = |path: &&ProjectPath| is_loaded_by_runner(path) && !is_set_up_code(path);
        let mut loaded = named_by(self.project, helpers.clone().filter(is_config), helpers.clone());
        loaded.extend(helpers.filter(|path| named.contains(*path)));
        loaded.into_iter().filter(|path| !is_config(path)).collect()
    }

    /// The helpers that take effect just by being there.
    pub(super) fn set_up_files(&self) -> Vec<&'a ProjectPath> {
        self.possible_helpers(|path| self.is_set_up(path) && is_in_sight(path))
    }

    /// A runner looks in the test folders, and in the folders above them.
    #[doc(hidden)]
    pub fn is_set_up(&self, path: &ProjectPath) -> bool {
        let mut folders = self.config.structures.iter().map(|structure| &structure.test_folder);
        is_loaded_by_runner(path)
            && (folders.any(|folder| folder.holds(path)) || self.is_above_tests(path))
    }

    fn is_above_tests(&self, path: &ProjectPath) -> bool {
        self.config.structures.iter().any(|one| path.parent().holds(&one.test_folder))
    }

    /// Ignored files are left out: they differ between machines, and tests often write them.
    fn possible_helpers(&self, wanted: impl Fn(&ProjectPath) -> bool) -> Vec<&'a ProjectPath> {
        let mut found: BTreeSet<_> =
            self.project.files().iter().filter(|path| wanted(path)).collect();
        self.files().for_each(|path| _ = found.remove(path));
        let mut gitignore = Gitignore::of(self.project.folder());
        found.retain(|path| {
            !self.config.cache.ignore.matches(path.as_str())
                && (self.project.tracked().contains(*path) || !gitignore.ignores_file(path))
        });
        found.into_iter().collect()
    }

    /// The paths in the commands, and those of code in files such as `phpunit.xml`.
    fn named_by_settings(&self) -> BTreeSet<ProjectPath> {
        let runners =
            self.config.structures.iter().map(|one| &one.runner).chain([&self.config.runner]);
        let commands =
            runners.clone().flat_map(|runner| runner.command.iter().chain(runner.env.values()));
        let mut named: BTreeSet<_> = commands.flat_map(|text| paths_in(text)).collect();
        for BuiltIn { start, args, folder, .. } in
            runners.filter_map(|runner| runner.built_in.as_ref())
        {
            named.extend(
                start
                    .iter()
                    .chain(args)
                    .flat_map(|text| paths_in(text))
                    .map(|path| folder.join(&path)),
            );
        }
        let files = self.set_up_files().into_iter();
        let files = files.filter(|path| Language::of(path) == Language::Unknown);
        let is_node_manifest =
            |path: &&ProjectPath| path.file_name() == NODE_MANIFEST && self.is_above_tests(path);
        for settings in files.chain(self.project.files().iter().filter(is_node_manifest)) {
            let mut text = self.project.read_text(settings).unwrap_or_default();
            if settings.file_name() == NODE_MANIFEST {
                text = runner_settings(&text);
            }
            for path in paths_in(&text).map(|path| settings.parent().join(&path)) {
                // Node finds a module without its extension too.
                let endings = Language::JavaScript.extensions().iter();
                let modules =
                    endings.flat_map(|end| [format!("{path}{end}"), format!("{path}/index{end}")]);
                let modules = modules.filter(|module| self.project.contains(module));
                named.extend(modules.filter_map(|module| ProjectPath::parse(&module)));
                named.extend((Language::of(&path) != Language::Unknown).then_some(path));
            }
        }
        named
    }
}

/// The parts of a `package.json` that set up a runner.
fn runner_settings(manifest: &str) -> String {
    let members: BTreeMap<String, Box<RawValue>> =
        json::read(manifest.as_bytes()).unwrap_or_default();
    ["ava", "jest", "mocha"].iter().filter_map(|runner| Some(members.get(*runner)?.get())).collect()
}

fn is_in_sight(path: &ProjectPath) -> bool {
    !path
        .parent()
        .as_str()
        .split('/')
        .any(|folder| folder.starts_with('.') || folder == "__pycache__")
}

/// Each word that could be a path, less a variable or a placeholder at its start.
pub(super) fn paths_in(text: &str) -> impl Iterator<Item = ProjectPath> {
    let words = text.split(|c: char| c.is_whitespace() || "=;,&|<>()[]'\"".contains(c));
    words.filter_map(|word| match word.split_once('/') {
        Some((start, rest)) if start.is_empty() || start.starts_with(['$', '{']) => {
            ProjectPath::parse(rest)
        }
        _ => ProjectPath::parse(word),
    })
}
