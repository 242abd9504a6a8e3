//! Whether a result can be that of a test in the sources, by how each runner names its cases.

use super::rust_target::RustTarget;
use crate::judge::trace::cases::Test;
use crate::judge::trace::places::named_path;
use crate::source::language::Language;
use crate::source::test_heads::{Head, Kind, PlacedHead, TestHeads, WILDCARD};
use crate::{Project, ProjectPath};

pub(super) struct TestFile<'a> {
    pub(super) path: &'a ProjectPath,
    pub(super) language: Language,
    pub(super) found: TestHeads,
    rust: Option<RustTarget>,
}

/// The greater fits better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    /// How many letters of the test's full name the result has.
    length: usize,
    /// False where the result may only be this test's, as when a subclass inherits it.
    pub(super) is_certain: bool,
}

impl<'a> TestFile<'a> {
    pub(super) fn new(path: &'a ProjectPath, found: TestHeads, project: &Project<'_>) -> Self {
        let language = Language::of(path);
        let rust = (language == Language::Rust).then(|| RustTarget::of(path, project)).flatten();
        Self { path, language, found, rust }
    }

    pub(super) fn fit(&self, head: usize, test: &Test<'_>) -> Option<Fit> {
        let placed = &self.found.heads[head];
        let names = || placed.scopes.iter().chain([&placed.head.name]);
        let length = names().flat_map(|name| name.chars()).filter(|c| c.is_alphanumeric()).count();
        let certain = Fit { length, is_certain: true };
        if self.language == Language::Rust {
            return self.rust.as_ref()?.holds(names(), test.case).then_some(certain);
        }
        let is_placed = test.file.as_ref() == Some(self.path);
        // The runners of the other languages always tell the file, or a class that is named after it.
        let may_be_unplaced =
            matches!(self.language, Language::JavaScript | Language::Ruby | Language::Unknown);
        let is_elsewhere = !is_placed
            && (!may_be_unplaced || test.file.is_some() || named_path(test.case).is_some());
        let doubtful = Fit { length: 0, is_certain: false };
        match placed.head.kind {
            _ if self.language == Language::Go => {
                (is_placed && fits_go(names(), &test.case.name)).then_some(certain)
            }
            Kind::Function if function(&test.case.name, &placed.head.name) != placed.head.name => {
                None
            }
            Kind::Function if !is_elsewhere && is_in_classes(placed.scopes.iter(), test) => {
                Some(certain)
            }
            // A subclass, in any file, may inherit it.
            Kind::Function => {
                (!placed.scopes.is_empty() && placed.head.suite.is_none()).then_some(doubtful)
            }
            Kind::Title if !is_elsewhere && fits_title(placed, test, "") => Some(certain),
            // A helper, in any file, may declare it inside other groups.
            Kind::Title => (placed.head.is_literal()
                && squeezed(&test.case.name).ends_with(&squeezed(&placed.head.name)))
            .then_some(doubtful),
            _ if is_elsewhere => None,
            // Its tests may be declared where no head shows them.
            Kind::Group => fits_title(placed, test, "\0").then_some(doubtful),
            Kind::Module => is_in_classes(names(), test).then_some(certain),
        }
    }
}

/// One of the [`words`] that every result of this head has. It is empty where none is sure.
pub(super) fn key(head: &Head) -> &str {
    let whole = head.name.split_whitespace().filter(|part| !part.contains(WILDCARD));
    whole.flat_map(words).max_by_key(|word| word.len()).unwrap_or_default()
}

/// Go writes a subtest's spaces as `_`, so that parts words too.
pub(super) fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// A result's name less its parameters and its qualifiers, as `test_load` for `test_load[501]`.
fn function<'n>(name: &'n str, wanted: &str) -> &'n str {
    let bare = name.split(['[', '(', '/']).next().unwrap_or(name);
    let bare = if wanted.contains(' ') { bare } else { bare.split(' ').next().unwrap_or(bare) };
    bare.rsplit(['.', ':']).next().unwrap_or(bare)
}

fn is_in_classes<'n>(mut classes: impl Iterator<Item = &'n String>, test: &Test<'_>) -> bool {
    let parts = || test.case.classname.split(['.', '\\', '/', '$', '+', ':']);
    classes.all(|class| parts().any(|part| part == class))
}

/// A subtest belongs to its test too.
fn fits_go<'n>(names: impl Iterator<Item = &'n String>, result: &str) -> bool {
    let wanted = Vec::from_iter(names.map(|name| name.replace(' ', "_"))).join("/");
    // testify runs each method of a suite as a subtest.
    let in_suite = result.split_once('/').map(|(_, method)| method);
    let mut rests =
        [Some(result), in_suite].into_iter().filter_map(|name| name?.strip_prefix(&wanted));
    rests.any(|rest| rest.is_empty() || rest.starts_with(['/', '#']))
}

/// Runners put the titles of the outer groups in front of the name, or in the class or the suites.
fn fits_title(placed: &PlacedHead, test: &Test<'_>, ending: &str) -> bool {
    let name = squeezed(&test.case.name);
    let around: Vec<_> =
        [&*test.case.classname].into_iter().chain(test.suites()).map(squeezed).collect();
    let titles: Vec<_> =
        placed.scopes.iter().chain([&placed.head.name]).map(|one| squeezed(one)).collect();
    let is_around =
        |title: &String| around.iter().any(|text| matches(&format!("\0{title}\0"), text));
    let outer = titles.iter().take_while(|title| is_around(title)).count();
    (0..=outer).any(|at| matches(&(titles[at..].concat() + ending), &name))
}

/// A name without the spaces and the signs with which runners join titles.
fn squeezed(name: &str) -> String {
    name.chars().filter(|c| !c.is_whitespace() && !">›→`".contains(*c)).collect()
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once(WILDCARD) else { return pattern == text };
    let (middle, end) = rest.rsplit_once(WILDCARD).unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    let mut parts = middle.split(WILDCARD);
    between
        .and_then(|text| parts.try_fold(text, |text, part| Some(text.split_once(part)?.1)))
        .is_some()
}
