//! The tests inside Rust sources, which only the built-in Cargo runner can run file by file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use crate::config::preset::Preset;
use crate::config::{Config, Structure};
use crate::source::language::Language;
use crate::source::rust_tests::RustTests;
use crate::{Project, ProjectPath};

#[derive(Default)]
pub(crate) struct InlineTests<'a> {
    /// The sources that hold a test, or declare a file of tests.
    pub(crate) holders: BTreeSet<&'a ProjectPath>,
    /// The files that are compiled only for tests, as `#[cfg(test)] mod tests;` declares one.
    pub(crate) modules: BTreeSet<&'a ProjectPath>,
    /// The lines of each source that are test code.
    pub(crate) regions: BTreeMap<&'a ProjectPath, Vec<RangeInclusive<u32>>>,
}

impl<'a> InlineTests<'a> {
    pub(super) fn find(config: &'a Config, project: &'a Project<'a>) -> Self {
        let structures = config.structures.iter();
        let structures = structures.filter(|one| one.runner.preset() == Some(Preset::Cargo));
        let files = structures.flat_map(|one| {
            let tests_are_inside = one.test_folder.beneath(&one.source_folder).is_some();
            let files = project.beneath(&one.source_folder).map(|(path, _)| path);
            files
                .filter(move |path| !(tests_are_inside && one.test_folder.holds(path)))
                .map(move |path| (one, path))
        });
        let files: Vec<_> = files.collect();
        let mut found = Self::among(project, files.iter().map(|(_, path)| *path));
        // Only the config can say that a macro puts tests into a source.
        let is_named = |(one, path): &(&Structure, &ProjectPath)| {
            let mut globs = one.runner.include.each().chain(config.runner.include.each());
            (one.source_folder != one.test_folder && globs.any(|(text, _)| text == path.as_str()))
                || one.file_map.entries.get(*path).is_some_and(|tests| tests.contains(path))
        };
        found.holders.extend(files.into_iter().filter(is_named).map(|(_, path)| path));
        found
    }

    pub(crate) fn among(
        project: &'a Project<'a>,
        files: impl Iterator<Item = &'a ProjectPath>,
    ) -> Self {
        let (mut found, mut declared) = (Self::default(), Vec::new());
        for path in files.filter(|path| Language::of(path) == Language::Rust) {
            let tests = RustTests::of(&project.read_text(path).unwrap_or_default());
            for module in tests.modules.iter().filter(|module| module.is_test_only) {
                let Some(file) =
                    module.files(path).iter().find_map(|file| project.files().get(file))
                else {
                    continue;
                };
                let folder = RustTests::folder_of(file);
                let inner = project.beneath(&folder).map(|(path, _)| path);
                let inner = inner
                    .filter(|inner| Language::of(inner) == Language::Rust && !folder.holds(path));
                found
                    .modules
                    .extend(inner.chain([file]).filter_map(|path| project.files().get(path)));
                found.holders.insert(path);
            }
            let plain = tests.modules.iter().filter(|module| !module.is_test_only);
            declared.extend(plain.flat_map(|module| module.files(path)).map(|file| (path, file)));
            found.holders.extend(tests.has_tests.then_some(path));
            found.regions.insert(path, tests.regions);
        }
        // A file that the product declares too is no test code.
        while let Some(at) = declared.iter().position(|(parent, file)| {
            !found.modules.contains(parent) && found.modules.contains(file)
        }) {
            found.modules.remove(&declared.swap_remove(at).1);
        }
        found.holders.retain(|path| !found.modules.contains(path));
        found
    }
}
