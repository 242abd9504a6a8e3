//! `parity pair`.

use super::owners;
use crate::support::Scratch;

const STRUCTURE: &str = "  - name: Shop # The shop.\n    paths: {source: shop, test: tests}\n";

/// `test_all` runs everything, `test_sums` most of `_sums.py`, and `test_loads` only loads it.
fn shop() -> Scratch {
    let config = "# A note.\nsettings: {source_extension: .py, test_pattern: 'test_{name}.py'}\ntest: {runner: pytest, include: [tests]}\nstructure:\n";
    let test =
        |call| format!("from shop import _rates, _sums, cart\n\ndef test_it():\n    {call}\n");
    Scratch::new(&[
        ("parity.yaml", &format!("{config}{STRUCTURE}# The end.\nmin_coverage: 0\n")),
        ("shop/_rates.py", "def table():\n    return [1]\n\nRATES = table()\n"),
        (
            "shop/_sums.py",
            "def total(prices):\n    if not prices:\n        return 0\n    first = prices[0]\n    return first\n",
        ),
        ("shop/cart.py", "def count(prices):\n    return len(prices)\n"),
        ("tests/test_all.py", &test("_sums.total([]) + _sums.total([1]) + cart.count([])")),
        ("tests/test_loads.py", &test("pass")),
        ("tests/test_sums.py", &test("_sums.total([1])")),
    ])
}

#[test]
fn a_narrow_test_is_proposed_and_loading_counts_for_nothing() {
    let project = shop();
    project.parity(&["pair"]).exits(1).says("run `parity test`");
    assert_eq!(
        project.parity(&["test"]).exits(1).stdout.matches("`parity pair` proposes one").count(),
        2
    );
    let expected = "  Source         Test                Runs of its function bodies
  shop/_sums.py  tests/test_sums.py           75% (3 of 4 lines)
  shop/cart.py   tests/test_all.py           100% (1 of 1 lines)

Tests load these, and the coverage cannot show whether one calls a function. If one does, name it in `file_map`: shop/_rates.py
";
    assert_eq!(project.parity(&["pair"]).exits(0).stdout, expected);

    let config = project.read("parity.yaml");
    let flow = "  - {name: Shop, paths: {source: shop, test: tests}} # The shop.\n";
    let mapped = format!("{STRUCTURE}    file_map:\n      # An old one.\n      cart.py: gone.py\n");
    for text in [
        config.clone(),
        format!("\u{feff}{}", config.replace('\n', "\r\n")),
        config.replace(STRUCTURE, flow),
        config.replace(STRUCTURE, &mapped),
    ] {
        project.write("parity.yaml", &text);
        project.parity(&["pair", "--write"]).exits(0);
        assert_eq!(owners(&project, &["check"], 1), "_rates: _sums:test_sums cart:test_all");
        let marks = |text: &str| {
            (
                text.matches('#').count(),
                text.starts_with('\u{feff}'),
                text.matches('\n').count() == text.matches('\r').count(),
            )
        };
        assert_eq!(marks(&project.read("parity.yaml")), marks(&text));
    }
    project.write("shop/cart.py", "");
    project.parity(&["pair"]).exits(1).says("stale");
}

#[test]
fn wrappers_and_callbacks_that_loading_runs_count_for_nothing() {
    let test = |code| format!("require('node:test')('a', () => {{ {code} }});\n");
    let config = "settings: {source_extension: .js, test_pattern: '{name}.test.js'}
test: {runner: node, include: [test], exclude: [test/typo.js]}
structure: [{name: Shop, paths: {source: src, test: test}}]\n";
    let loads = "for (const name of ['map', 'table', 'umd', 'one']) require(`../src/${name}`)";
    let project = Scratch::new(&[
        ("parity.yaml", &config.replace("{source_e", "{pair_by_covers: true, source_e")),
        ("src/map.js", "module.exports = [1].map((x) => {\n  return x;\n});\n"),
        ("src/table.js", "function h() {\n  return 1;\n}\nmodule.exports = {\n  a: h(),\n};\n"),
        ("src/umd.js", "(function () {\n  exports.f = function () {\n    return 1;\n  };\n})();\n"),
        ("src/one.js", "exports.one = () => 1;\n"),
        ("test/loads.test.js", &format!("// covers: src/map\n{}", test(loads))),
        ("test/calls.test.js", &test("require('../src/one').one()")),
    ]);
    let run = project.parity(&["test"]).exits(1).says("give its extension too: `src/map.js`");
    let run = run.says("`test/typo.js` matches no file");
    assert_eq!(run.stdout.matches("`parity pair` proposes one").count(), 1);
    let found = project.parity(&["pair", "--format=json"]).exits(0).json();
    assert_eq!(found["proposals"][0]["source"], "src/one.js");
    assert_eq!(found["undecided"], serde_json::json!(["src/map.js", "src/table.js", "src/umd.js"]));
}
