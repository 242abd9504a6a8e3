//! Whether a branch may have weakened a source's own tests. `parity mutate --since` then takes the whole source.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::{Changes, Layout};
use crate::ProjectPath;
use crate::source::helpers::is_loaded_with;
use crate::source::imports::named_by;
use crate::source::rust_tests::RustTests;

/// What keeps a case from running, in lower case.
const STOPS: [&str; 7] =
    ["skip", "xfail", ".only", ".todo", "#[ignore", "expectedfailure", "go:build"];
/// What starts a function, whose `return` ends no case.
const FUNCTIONS: [&str; 6] = ["def ", "function", "=>", "func", "fn ", "lambda"];

impl Changes {
    /// Whether an own test, or one of the `helpers` that it uses, lost or changed lines or is gone.
    pub(crate) fn weaken_tests_of(
        &self,
        layout: &Layout<'_>,
        helpers: &[&ProjectPath],
        source: &ProjectPath,
    ) -> bool {
        let hunks =
            |path: &ProjectPath| self.lines(path).map_or(&[][..], |lines| &lines.weakenings);
        let (own, gone) = (layout.own_tests(source), self.gone(layout.project));
        // A Rust source may hold its tests, or declare a file of them.
        let inline = layout.inline.regions.get(source).is_some_and(|regions| {
            let folder = RustTests::folder_of(source);
            let mut modules = layout
                .inline
                .modules
                .iter()
                .filter(|module| folder.holds(module) && own.contains(&source));
            let is_in_test = |(line, is_of_test): &(u32, bool)| {
                *is_of_test || regions.iter().any(|region| region.contains(line))
            };
            modules.any(|module| !hunks(module).is_empty()) || hunks(source).iter().any(is_in_test)
        });
        let others = || {
            helpers
                .iter()
                .copied()
                .chain(layout.running_tests().filter(|test| !layout.is_source(test)))
        };
        let is_weakened = |path: &ProjectPath| !hunks(path).is_empty();
        let uses_weakened = || {
            let is_loaded = |path: &&ProjectPath| own.iter().any(|test| is_loaded_with(path, test));
            let loaded = || helpers.iter().copied().filter(is_loaded);
            let named = || named_by(layout.project, own.iter().copied().chain(loaded()), others());
            others().any(is_weakened) && loaded().chain(named()).any(is_weakened)
        };
        inline
            || own.iter().any(|test| *test != source && (is_weakened(test) || self.hides_a_case(layout, test)))
            || layout.judging(source).any(|(structure, paired)| self.take_a_test_from(layout, &gone, structure, paired))
            // Git takes a test that is renamed and much changed for a new one.
            || (self.renamed.contains_key(source) && gone.iter().any(|path| layout.is_named_like_a_test(path) && !self.renamed.values().any(|old| old == *path)))
            || uses_weakened()
    }

    /// In Python, a second function of one name replaces the first.
    fn hides_a_case(&self, layout: &Layout<'_>, test: &ProjectPath) -> bool {
        let Some(changed) = self.lines(test).filter(|_| test.as_str().ends_with(".py")) else {
            return false;
        };
        let (text, mut names, mut class) =
            (layout.project.read_text(test).unwrap_or_default(), BTreeSet::new(), "");
        text.lines().zip(1..).any(|(line, number)| {
            let name = line.split(['(', ':']).next().unwrap_or_default();
            class = if line.starts_with("class ") { name } else { class };
            let is_case = name.contains("def test") || line.starts_with("class ");
            is_case
                && !names.insert((line.starts_with(char::is_whitespace).then_some(class), name))
                && changed.contains(number)
        })
    }
}

/// Each hunk that removes a line, or adds what may keep old lines from running: its first line, and
/// whether it removes a Rust test.
pub(super) fn weakenings(patch: &str, added: &[RangeInclusive<u32>]) -> Vec<(u32, bool)> {
    let hunks = format!("\n{patch}").to_lowercase();
    let judged = hunks.split("\n@@ ").skip(1).zip(added).filter_map(|(hunk, range)| {
        let signed = |sign| hunk.lines().skip(1).filter_map(move |line| line.strip_prefix(sign));
        let new = signed('+').collect::<Vec<_>>().join("\n");
        let has = |words: &[&str]| words.iter().any(|word| new.contains(word));
        let count = |sign: &str| new.matches(sign).count();
        let starts =
            |sign: &str| new.lines().filter(|line| line.trim_start().starts_with(sign)).count();
        // It opens a comment, a string or a block that ends only after old lines.
        let encloses = starts("/*") > count("*/")
            || ["\"", "'"].iter().any(|quote| count(&quote.repeat(3)) % 2 == 1)
            || count("{") > count("}");
        let stops = has(&STOPS) || (starts("return") > 0 && !has(&FUNCTIONS));
        let is_of_test = signed('-').any(|line| ["#[test]", "#[cfg(test)]"].contains(&line.trim()));
        (stops || encloses || signed('-').next().is_some()).then_some((*range.start(), is_of_test))
    });
    judged.collect()
}
