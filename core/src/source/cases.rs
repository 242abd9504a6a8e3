//! Whether a file defines test cases, whatever its name.
//!
//! These scanners read words, not syntax. A function that defines cases for its callers is no case.

use super::declarations::{statements, without_comments_and_strings, words};
use super::language::Language;
use crate::base::words::is_among;

const JAVASCRIPT_CASES: &str = "describe it specify suite test";
const JAVASCRIPT_MODIFIERS: &str = "concurrent describe each failing it only serial skip test";

pub(crate) fn defines_cases(language: Language, text: &str) -> bool {
    match language {
        Language::JavaScript => javascript(text),
        Language::Python => !Python::of(text).cases.is_empty(),
        Language::Ruby => text.lines().any(|line| {
            let mut words = words(line.trim_start_matches("RSpec."));
            words.next().is_some_and(|first| is_among("describe feature", first))
        }),
        _ => false,
    }
}

fn javascript(text: &str) -> bool {
    let imports = |module| text.split(['\'', '"']).any(|quoted| quoted == module);
    let has_runner = imports("ava") || imports("node:test");
    let starts_a_case = |statement: &str| {
        let statement = statement.trim_start().trim_start_matches("await ");
        let statement =
            if has_runner { statement.replace("require(\"\")", "test") } else { statement.into() };
        let Some((callee, arguments)) = statement.split_once('(') else { return false };
        let mut names = callee.trim_end().split('.');
        let first = names.next().unwrap_or_default();
        // The runner's function may be imported under any name.
        let is_renamed = has_runner && words(first).eq([first]) && arguments.starts_with("\"\",");
        (is_among(JAVASCRIPT_CASES, first) || is_renamed)
            && names.all(|name| is_among(JAVASCRIPT_MODIFIERS, name))
    };
    let code = without_comments_and_strings(text, "//");
    let is_shared = words(&code).any(|word| is_among("export exports global globalThis", word));
    let asserts = |statement: &str| ["assert(", "assert."].iter().any(|s| statement.starts_with(s));
    !imports("@playwright/test")
        && (statements(text, "//")
            .iter()
            .any(|one| starts_a_case(one) || (!is_shared && asserts(one)))
            || (!is_shared && code.split(['\n', ';', '{']).any(starts_a_case)))
}

/// The top level of a Python module.
#[derive(Default)]
pub(crate) struct Python {
    /// The classes and functions that a runner takes for cases, less the bases of its other classes.
    pub(crate) cases: Vec<String>,
    /// Every class and function.
    pub(crate) defined: Vec<String>,
    /// What its classes derive from.
    pub(crate) bases: Vec<String>,
    /// The last name of each module from which it imports `*`.
    pub(crate) starred: Vec<String>,
}

impl Python {
    pub(crate) fn of(text: &str) -> Self {
        let code = without_comments_and_strings(text, "#");
        let is_test =
            |line: &str| line.trim_start().trim_start_matches("async ").starts_with("def test");
        let (mut module, mut with_tests, mut is_fixture) = (Self::default(), Vec::new(), false);
        for block in blocks(&code) {
            let mut head = words(block.trim_start_matches("async ")).filter(|one| !one.is_empty());
            let (keyword, name) =
                (head.next().unwrap_or_default(), head.next().unwrap_or_default());
            if block.starts_with('@') {
                is_fixture |= block.contains("fixture");
                continue;
            }
            let is_case = match keyword {
                "class" => {
                    let head = words(block.split(':').next().unwrap_or_default());
                    let bases: Vec<_> = head.filter(|one| !one.is_empty()).skip(2).collect();
                    let has_tests = block.lines().any(is_test)
                        || bases.iter().any(|base| with_tests.contains(base));
                    with_tests.extend(has_tests.then_some(name));
                    module.bases.extend(bases.iter().map(|base| (*base).to_owned()));
                    let is_named = name.starts_with("Test")
                        || (bases.iter().any(|base| *base != "object") && name.contains("Test"));
                    has_tests
                        && !name.contains("Mixin")
                        && !block.contains("__test__ = False")
                        && (is_named || bases.iter().any(|base| base.contains("Test")))
                }
                "def" => is_test(block) && !is_fixture && block.contains("assert"),
                "from" if block.trim_end().ends_with("import *") => {
                    let path = block.split_whitespace().nth(1).unwrap_or_default();
                    module.starred.extend(path.rsplit('.').next().map(str::to_owned));
                    false
                }
                _ => false,
            };
            module.defined.extend(is_among("class def", keyword).then(|| name.to_owned()));
            module.cases.extend(is_case.then(|| name.to_owned()));
            is_fixture = false;
        }
        module.cases.retain(|name| !module.bases.contains(name));
        module
    }
}

/// Each line that is not indented, with the lines that continue it.
fn blocks(code: &str) -> Vec<&str> {
    let breaks = code.match_indices('\n').map(|(at, _)| at + 1);
    let starts = breaks
        .filter(|at| code[*at..].starts_with(|c: char| c.is_alphabetic() || "@_".contains(c)));
    let bounds: Vec<_> = [0].into_iter().chain(starts).chain([code.len()]).collect();
    bounds.windows(2).map(|pair| &code[pair[0]..pair[1]]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cases_are_told_from_helpers() {
        let (js, py) = (Language::JavaScript, Language::Python);
        for (language, text, expected) in [
            (js, "const test=require('ava');test('a',t=>{})", true),
            (js, "require('node:test')('a',()=>{})", true),
            (js, "import check from 'ava'\ncheck.serial('a', t => {})", true),
            (js, "for (const a of all) { it(a, () => {}) }", true),
            (js, "import test from 'ava'\ntest.before('a', t => {})", false),
            (js, "export function behaves() {\n  it('a', () => {})\n}", false),
            (js, "// test('a')\n/a/.test('a')", false),
            (py, "class A(\n    TestCase,\n):\n    def test_a(self): f()", true),
            (py, "class M:\n    def test_a(self): f()\nclass A(M, TestCase): pass", true),
            (py, "def test_a():\n    assert f()", true),
            (py, "class Shared:\n    def test_a(self): f()", false),
            (py, "class Base(TestCase):\n    def setUp(self): f()", false),
            (py, "@pytest.fixture\ndef test_user():\n    assert f()", false),
            (Language::Ruby, "RSpec.describe A do\nend", true),
            (Language::Ruby, "shared_examples 'a' do\n  describe 'b'\nend", false),
        ] {
            assert_eq!(defines_cases(language, text), expected, "{text}");
        }
    }
}
