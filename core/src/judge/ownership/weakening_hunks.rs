//! Which hunks of a diff could weaken a test.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::base::words::is_among;
use crate::source::imports::words;

/// The words that keep a case from running, in lower case.
const STOP_WORDS: &str = "skip skipf skipif skipnow skiptest skipunless importorskip xfail xit \
    xdescribe runif expectedfailure marktestskipped marktestincomplete pytestmark collect_ignore \
    collect_ignore_glob autouse __test__";
/// The same, where the signs around a word count.
const STOP_SIGNS: [&str; 5] = [".only", ".todo", "#[ignore", "go:build", "def pytest_"];
/// What starts a function, whose `return` ends no case.
const FUNCTIONS: [&str; 6] = ["def ", "function", "=>", "func", "fn ", "lambda"];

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

/// Whether `old` is an import, of which `new` keeps every name.
fn is_widened_import(old: &str, new: &str) -> bool {
    let kept: BTreeSet<_> = words(new).collect();
    let is_import = ["from ", "import ", "use "].iter().any(|start| old.trim().starts_with(start))
        || (old.starts_with("const {") && old.contains("} = require("));
    is_import
        && words(old).all(|word| kept.contains(word))
        && new.matches(" as ").count() == old.matches(" as ").count()
}

fn stops(new: &str) -> bool {
    // A test's title may hold any word.
    let code = new.lines().flat_map(|line| line.split(['"', '\'', '`']).step_by(2));
    let code: BTreeSet<_> = code.flat_map(words).collect();
    let has = |signs: &[&str]| signs.iter().any(|sign| new.contains(sign));
    code.iter().any(|word| is_among(STOP_WORDS, word))
        || has(&STOP_SIGNS)
        || (code.contains("return") && !has(&FUNCTIONS))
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
