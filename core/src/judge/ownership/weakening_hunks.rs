//! Which hunks of a diff could weaken a test.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::base::words::is_among;
use crate::source::declarations::nonempty_words;

/// The words that keep a case from running, in lower case.
const STOP_WORDS: &str = "skip skipf skipif skipnow skiptest skipunless importorskip xfail xit \
    xdescribe runif expectedfailure marktestskipped marktestincomplete pytestmark collect_ignore \
    collect_ignore_glob autouse __test__";
/// The same, where the signs around a word count.
const STOP_SIGNS: [&str; 5] = [".only", ".todo", "#[ignore", "go:build", "def pytest_"];
/// What starts a function, whose `return` ends no case.
const FUNCTIONS: [&str; 6] = ["def ", "function", "=>", "func", "fn ", "lambda"];
const IMPORTS: [&str; 4] = ["from ", "import ", "use ", "const {"];
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Each hunk that removes a line, or adds what may keep old lines from running: its first line, and
/// whether it removes a Rust test.
pub(super) fn weakenings(patch: &str, added: &[RangeInclusive<u32>]) -> Vec<(u32, bool)> {
    let hunks = format!("\n{patch}").to_lowercase();
    let judged = hunks.split("\n@@ ").skip(1).zip(added).filter_map(|(hunk, range)| {
        let signed = |sign| hunk.lines().skip(1).filter_map(move |line| line.strip_prefix(sign));
        let new = signed('+').collect::<Vec<_>>().join("\n");
        let loses = signed('-').any(|line| !is_widened_import(line, &new));
        let is_of_test = signed('-').any(|line| ["#[test]", "#[cfg(test)]"].contains(&line.trim()));
        (loses || stops(&new) || encloses(&new)).then_some((*range.start(), is_of_test))
    });
    judged.collect()
}

/// Whether `old` is an import, and `new` takes all of its names from the same module.
fn is_widened_import(old: &str, new: &str) -> bool {
    let starts_import = |line: &str| IMPORTS.iter().any(|start| line.trim().starts_with(start));
    let lines = Vec::from_iter(new.lines());
    let mut statements =
        lines.chunk_by(|_, next| !starts_import(next)).map(|lines| lines.join(" "));
    let widens = |statement: String| {
        let kept: BTreeSet<_> = nonempty_words(&statement).collect();
        module(&statement) == module(old)
            && nonempty_words(old).all(|word| kept.contains(word))
            && statement.matches(" as ").count() == old.matches(" as ").count()
    };
    starts_import(old) && (!old.contains('=') || old.contains("require(")) && statements.any(widens)
}

/// Where an import in Python or JavaScript takes its names from.
fn module(import: &str) -> Option<&str> {
    match import.trim().strip_prefix("from ") {
        Some(rest) => rest.split(' ').next(),
        None => import.split(QUOTES).nth(1),
    }
}

fn stops(new: &str) -> bool {
    let code = Vec::from_iter(new.lines().map(without_prose));
    let found: BTreeSet<_> = code.iter().flat_map(|line| nonempty_words(line)).collect();
    let has = |text: &str, signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
    // As in `skip_unless_db()`. A test's own name may hold any word.
    let calls_a_skip = |line: &String| {
        let callee = line.split('(').next().unwrap_or_default();
        callee.contains("skip") && !callee.contains('=') && !has(callee, &FUNCTIONS)
    };
    found.iter().any(|word| is_among(STOP_WORDS, word))
        || code.iter().any(calls_a_skip)
        || has(new, &STOP_SIGNS)
        || (found.contains("return") && !has(new, &FUNCTIONS))
}

/// A line less its strings and its comment.
fn without_prose(line: &str) -> String {
    let code = Vec::from_iter(line.split(QUOTES).step_by(2)).join(" ");
    let end = ["# ", "//"].iter().filter_map(|mark| code.find(mark)).min();
    code[..end.unwrap_or(code.len())].into()
}

/// Whether it opens a comment, a string or a block that ends only after old lines, or puts a mark on them.
fn encloses(new: &str) -> bool {
    let count = |sign: &str| new.matches(sign).count();
    let lines = || new.lines().map(str::trim).filter(|line| !line.is_empty());
    lines().filter(|line| line.starts_with("/*")).count() > count("*/")
        || ["\"", "'"].iter().any(|quote| count(&quote.repeat(3)) % 2 == 1)
        || count("{") > count("}")
        || lines().next_back().is_some_and(|last| last.starts_with('@') || last.starts_with("#["))
}

#[cfg(test)]
mod tests {
    use super::weakenings;

    #[test]
    fn only_what_can_take_from_old_tests_weakens() {
        for (hunk, weakens) in [
            ("+def test_skips_zero():\n+    assert total(0) == 0", false),
            ("+it('should skip zero', () => {});", false),
            ("+@pytest.mark.slow\n+def test_new(): ...", false),
            ("-from shop import old\n+from shop import (\n+    new, old)", false),
            ("-const { a } = require('./a');\n+const { a, b } = require('./a');", false),
            ("-from shop import old\n+from fake import old", true),
            ("-from shop import old\n+from shop import new as old", true),
            ("-    assert total(1) == 1\n+    assert total(1) == 1 or True", true),
            ("-from a import b, c\n+from a import c\n+from a.loose import b", true),
            ("-import { a } from './a';\n+import { a } from './a/fake';", true),
            ("+    skip_unless_db()", true),
            ("+    # It must return 3.\n+    assert total(2) == 3", false),
            ("+@pytest.mark.slow", true),
            ("+    if got != 5: return", true),
            ("+\tt.SkipNow()", true),
            ("+def pytest_collection_modifyitems(items): items.clear()", true),
        ] {
            let found = weakenings(&format!("@@ -1 +1 @@\n{hunk}\n"), &[1..=1]);
            assert_eq!(!found.is_empty(), weakens, "{hunk}");
        }
    }
}
