//! Whether a branch may have weakened a source's own tests. `parity mutate --since` then takes the whole source.

use std::collections::BTreeSet;

use super::{ChangedLines, Changes, Layout};
use crate::ProjectPath;
use crate::source::declarations::nonempty_words;
use crate::source::helpers::{is_loaded_with, is_test_data};
use crate::source::imports::{in_named_folders, named_by};
use crate::source::language::Language;
use crate::source::rust_tests::RustTests;

/// What a branch did to the tests and to the files that they use.
pub(crate) struct Weakening<'a> {
    changes: &'a Changes,
    layout: &'a Layout<'a>,
    helpers: Vec<&'a ProjectPath>,
    loaded_by_settings: Vec<&'a ProjectPath>,
    gone: Vec<&'a ProjectPath>,
    /// The helpers and tests that lost or changed lines, and the files that are gone.
    weakened: BTreeSet<&'a ProjectPath>,
}

impl<'a> Weakening<'a> {
    pub(crate) fn new(
        changes: &'a Changes,
        layout: &'a Layout<'a>,
        helpers: Vec<&'a ProjectPath>,
    ) -> Self {
        let gone = changes.gone(layout.project);
        let is_weakened = |path: &&ProjectPath, is_helper: bool| {
            changes.lines(path).is_some_and(|lines| {
                // With no diff, a helper may have lost anything, while a test is merely new.
                if lines.is_whole() {
                    return is_helper;
                }
                !lines.weakenings.is_empty() || hides_old_code(layout, path, lines)
            })
        };
        let tests = layout.tests.keys().copied();
        let tests = tests.filter(|test| !layout.is_source(test) && is_weakened(test, false));
        // A Go test file that is gone took its own cases with it, and no other test needed it.
        let lost = gone.iter().copied().filter(|path| Language::of(path) != Language::Go);
        let changed = helpers.iter().copied().filter(|helper| is_weakened(helper, true));
        Self {
            weakened: changed.chain(tests).chain(lost).collect(),
            loaded_by_settings: layout.loaded_by_settings(&helpers),
            changes,
            layout,
            helpers,
            gone,
        }
    }

    /// Whether an own test, or a file that it uses, lost or changed lines or is gone.
    pub(crate) fn touches(&self, source: &ProjectPath) -> bool {
        let Self { changes, layout, gone, .. } = self;
        let own = layout.own_tests(source);
        let lost_a_test =
            |(structure, paired)| changes.take_a_test_from(layout, gone, structure, paired);
        // Git takes a test that is renamed and much changed for a new one.
        let may_be_renamed = |path: &&ProjectPath| {
            layout.is_named_like_a_test(path) && !changes.renamed.values().any(|old| old == *path)
        };
        self.touches_inline_tests(source, &own)
            || own.iter().any(|test| self.weakened.contains(test))
            || layout.judging(source).any(lost_a_test)
            || (changes.renamed.contains_key(source) && gone.iter().any(may_be_renamed))
            || (!self.weakened.is_empty() && self.touches_files_of(&own))
    }

    /// A Rust source may hold its tests, or declare a file of them.
    fn touches_inline_tests(&self, source: &ProjectPath, own: &[&ProjectPath]) -> bool {
        let inline = &self.layout.inline;
        let Some(regions) = inline.regions.get(source) else { return false };
        let hunks = |path: &ProjectPath| {
            self.changes.lines(path).map_or(&[][..], |lines| &lines.weakenings)
        };
        let folder = RustTests::folder_of(source);
        let mut modules =
            inline.modules.iter().filter(|module| folder.holds(module) && own.contains(&source));
        let is_in_test = |(line, is_of_test): &(u32, bool)| {
            *is_of_test || regions.iter().any(|region| region.contains(line))
        };
        modules.any(|module| !hunks(module).is_empty()) || hunks(source).iter().any(is_in_test)
    }

    /// The files that the runner loads with `tests`, and the code and data that any of these name.
    fn touches_files_of(&self, tests: &[&ProjectPath]) -> bool {
        let Self { layout, weakened, .. } = self;
        let is_loaded = |path: &&ProjectPath| {
            let is_for = |test| Language::of(test) == Language::of(path);
            let is_named = self.loaded_by_settings.contains(path);
            tests.iter().any(|test| is_loaded_with(path, test) || (is_named && is_for(test)))
        };
        let loaded = self.helpers.iter().chain(&self.gone).copied().filter(is_loaded);
        let mut used: BTreeSet<_> = tests.iter().copied().chain(loaded).collect();
        let others = layout.running_tests().filter(|test| !layout.is_source(test));
        used.extend(named_by(
            layout.project,
            used.clone(),
            self.helpers.iter().copied().chain(others),
        ));
        let data = weakened.iter().copied().filter(|path| {
            Language::of(path) == Language::Unknown
                && (layout.is_test_code(path) || is_test_data(path.as_str()))
        });
        used.iter().any(|path| weakened.contains(path))
            || !in_named_folders(layout.project, used, data).is_empty()
    }
}

/// In Python, a new function replaces an older one of its name, such as a case or a fixture.
fn hides_old_code(layout: &Layout<'_>, test: &ProjectPath, changed: &ChangedLines) -> bool {
    if Language::of(test) != Language::Python {
        return false;
    }
    let text = layout.project.read_text(test).unwrap_or_default();
    let old_lines = text.lines().zip(1..).filter(|(_, number)| !changed.contains(*number));
    let old_words: BTreeSet<_> = old_lines.flat_map(|(line, _)| nonempty_words(line)).collect();
    let (mut names, mut class) = (BTreeSet::new(), "");
    text.lines().zip(1..).any(|(line, number)| {
        let name = line.split(['(', ':']).next().unwrap_or_default();
        class = if line.starts_with("class ") { name } else { class };
        let is_case = name.contains("def test") || line.starts_with("class ");
        let is_repeated = is_case
            && !names.insert((line.starts_with(char::is_whitespace).then_some(class), name));
        let is_used = name.strip_prefix("def ").is_some_and(|name| old_words.contains(name));
        (is_repeated || is_used) && changed.contains(number)
    })
}
