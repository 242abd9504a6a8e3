//! Files that pass for helpers by their names, and define cases that never run.

use std::collections::BTreeSet;

use super::Layout;
use crate::ProjectPath;
use crate::source::cases::{Python, defines_cases};
use crate::source::declarations::words;
use crate::source::helpers::{NEVER_RUN, is_loaded_by_runner, is_named_as_test, is_test_data};
use crate::source::imports::named_by;
use crate::source::language::Language;

impl<'a> Layout<'a> {
    /// Cases that a test imports or inherits run with that test, so their file is not among these.
    pub(crate) fn with_unrun_cases(&self) -> BTreeSet<&'a ProjectPath> {
        let judged: BTreeSet<_> = self.files().collect();
        let is_test = |path: &ProjectPath| self.tests.contains_key(path) || is_named_as_test(path);
        let tests = || self.project.files().iter().filter(|path| is_test(path));
        let helpers = self.project.files().iter().filter(|path| {
            Language::of(path).runs_on_loading()
                && (self.is_test_code(path)
                    || ["test", "spec"].iter().any(|word| path.as_str().contains(word)))
                && !(judged.contains(path) || is_test(path))
                && !NEVER_RUN.iter().any(|kind| path.file_name().contains(kind))
                && !(is_loaded_by_runner(path) || is_test_data(path.as_str()))
        });
        let helpers: Vec<_> = helpers.collect();
        let has_cases = |path: &&ProjectPath| {
            !self.config.ignore.matches(path.as_str())
                && self
                    .project
                    .read_text(path)
                    .is_ok_and(|text| defines_cases(Language::of(path), &text))
        };
        let is_python = |path: &&ProjectPath| Language::of(path) == Language::Python;
        let (mut python, mut others): (BTreeSet<_>, BTreeSet<_>) =
            helpers.iter().copied().filter(has_cases).partition(is_python);
        if !others.is_empty() {
            let imported = named_by(self.project, tests(), helpers.iter().copied());
            others.retain(|path| !imported.contains(path));
        }
        if !python.is_empty() {
            let read = |path: &'a ProjectPath| {
                let text = self.project.read_text(path).unwrap_or_default();
                Module { path, top: Python::of(&text), text, is_collected: is_test(path) }
            };
            let modules = tests().chain(helpers).filter(is_python).map(read).collect();
            let unused = with_unused_cases(modules);
            python.retain(|path| unused.contains(path));
        }
        &python | &others
    }
}

struct Module<'a> {
    path: &'a ProjectPath,
    text: String,
    top: Python,
    /// Whether the runner sees its names: it is a test, or a test imports `*` from it.
    is_collected: bool,
}

/// In Python, importing a module runs none of its cases. A test must hold their names, or derive from them.
fn with_unused_cases(mut modules: Vec<Module<'_>>) -> BTreeSet<&ProjectPath> {
    let mut starred = BTreeSet::new();
    loop {
        let known = starred.len();
        let collected = modules.iter().filter(|module| module.is_collected);
        starred.extend(collected.flat_map(|module| module.top.starred.clone()));
        if starred.len() == known {
            break;
        }
        for Module { path, is_collected, .. } in &mut modules {
            let named = if path.stem() == "__init__" { path.parent() } else { (*path).clone() };
            *is_collected |= starred.contains(named.stem());
        }
    }
    let is_used = |name: &String| {
        modules.iter().filter(|other| !other.top.defined.contains(name)).any(|other| {
            other.top.bases.contains(name)
                || (other.is_collected && words(&other.text).any(|word| word == name))
        })
    };
    let unused =
        modules.iter().filter(|one| !one.is_collected && !one.top.cases.iter().all(is_used));
    unused.map(|module| module.path).collect()
}
