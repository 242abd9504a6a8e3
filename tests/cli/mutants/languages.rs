//! With each runner: a strong test, a lazy one, and a catch by another file's test.

use std::os::unix::fs::symlink;

use super::{each, mutate};
use crate::support::{Scratch, repository};

struct Case<'a> {
    /// The config's `settings` and `test`, and its folders.
    config: [&'a str; 3],
    files: &'a [(&'a str, &'a str)],
    /// The own test, and one that owns nothing.
    tests: [&'a str; 2],
    /// A test, in which `NAME` and `CHECK` are filled in.
    template: &'a str,
    /// For `CHECK`.
    strong: &'a str,
    lazy: &'a str,
}

#[track_caller]
fn tells_tests_apart(
    Case { config: [settings, test, paths], files, tests: [own, other], template, strong, lazy }: Case<'_>,
) {
    let project = Scratch::new(files);
    symlink(repository().join("tests/node_modules"), project.path("../node_modules")).unwrap();
    project.write("parity.yaml", format!("settings: {settings}\ntest:\n  include: [{other}]\n  {test}\nstructure: [{{paths: {paths}, rules: [caught-mutants: 100]}}]\n"));
    for (checks, status, expected) in [
        ([strong, lazy], 0, "caught"),
        ([lazy, lazy], 1, "survived"),
        ([lazy, strong], 1, "caught-by-others"),
    ] {
        for ((path, name), check) in [(own, "Fee"), (other, "Order")].into_iter().zip(checks) {
            project.write(path, template.replace("NAME", name).replace("CHECK", check));
        }
        let score = mutate(&project, &[], status);
        assert_eq!(each(&score, "status"), expected, "{score}");
        assert_eq!(each(&score, "kind"), "arithmetic emptied-function");
    }
}

const PYTHON: Case<'_> = Case {
    config: [
        "{source_extension: .py, test_pattern: 'test_{name}.py'}",
        "runner: pytest",
        "{source: shop, test: tests}",
    ],
    files: &[("shop/fee.py", "def fee(price):\n    return price + 5\n")],
    tests: ["tests/test_fee.py", "tests/test_order.py"],
    template: "from shop.fee import fee\n\ndef test_NAME():\n    CHECK\n",
    strong: "assert fee(2) == 7",
    lazy: "fee(2)",
};

#[test]
fn pytest() {
    tells_tests_apart(PYTHON);
}

#[test]
fn any_command() {
    let test = "command: python -m pytest -q {test} --cov=shop --cov-report=lcov:{coverage}\n  coverage: .parity/tmp/{slug}.info";
    tells_tests_apart(Case { config: [PYTHON.config[0], test, PYTHON.config[2]], ..PYTHON });
}

const JAVASCRIPT: Case<'_> = Case {
    config: [
        "{source_extension: .js, test_suffix: .test}",
        "runner: jest",
        "{source: src, test: test}",
    ],
    files: &[("package.json", "{}"), ("src/fee.js", "exports.fee = (price) => price + 5;\n")],
    tests: ["test/fee.test.js", "test/order.test.js"],
    template: "const { fee } = require('../src/fee');\nit('NAME', () => { CHECK; });\n",
    strong: "require('node:assert').equal(fee(2), 7)",
    lazy: "fee(2)",
};

#[test]
fn jest() {
    tells_tests_apart(JAVASCRIPT);
}

#[test]
fn mocha() {
    let [settings, _, paths] = JAVASCRIPT.config;
    tells_tests_apart(Case { config: [settings, "runner: mocha", paths], ..JAVASCRIPT });
}

#[test]
fn node() {
    let [settings, _, paths] = JAVASCRIPT.config;
    let template = &format!("const {{ it }} = require('node:test');\n{}", JAVASCRIPT.template);
    tells_tests_apart(Case { config: [settings, "runner: node", paths], template, ..JAVASCRIPT });
}

#[test]
fn vitest_with_typescript() {
    tells_tests_apart(Case {
        config: [
            "{source_extension: .ts, test_suffix: .test}",
            "runner: vitest",
            "{source: src, test: test}",
        ],
        files: &[
            ("package.json", "{}"),
            (
                "src/fee.ts",
                "export function fee(price: number): number {\n  return price + 5;\n}\n",
            ),
        ],
        tests: ["test/fee.test.ts", "test/order.test.ts"],
        template: "import { expect, it } from 'vitest';\nimport { fee } from '../src/fee';\nit('NAME', () => { CHECK; });\n",
        strong: "expect(fee(2)).toBe(7)",
        lazy: "fee(2)",
    });
}

#[test]
fn phpunit() {
    tells_tests_apart(Case {
        config: ["{}", "runner: phpunit", "{source: src, test: tests}"],
        files: &[(
            "src/Fee.php",
            "<?php\nfunction fee(int $price): int {\n  return $price + 5;\n}\n?>\n",
        )],
        tests: ["tests/FeeTest.php", "tests/OrderTest.php"],
        template: "<?php\nrequire_once __DIR__ . '/../src/Fee.php';\nclass NAMETest extends PHPUnit\\Framework\\TestCase { function testIt() { CHECK; } }\n",
        strong: "$this->assertSame(7, fee(2))",
        lazy: "$this->assertIsInt(fee(2))",
    });
}

#[test]
fn go() {
    tells_tests_apart(Case {
        config: [
            "{source_extension: .go, test_suffix: _test}",
            "runner: go",
            "{source: ., test: .}",
        ],
        files: &[
            ("go.mod", "module example.com/shop\n\ngo 1.22\n"),
            ("fee.go", "package shop\n\nfunc Fee(price int) int {\n\treturn price + 5\n}\n"),
        ],
        tests: ["fee_test.go", "order_test.go"],
        template: "package shop\n\nimport \"testing\"\n\nfunc TestNAME(t *testing.T) { CHECK }\n",
        strong: "if Fee(2) != 7 { t.Fail() }",
        lazy: "Fee(2)",
    });
}

const MANIFEST: (&str, &str) =
    ("Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
const RUST: [&str; 3] =
    ["{source_extension: .rs, test_suffix: ''}", "runner: cargo", "{source: src, test: tests}"];

#[test]
fn cargo() {
    tells_tests_apart(Case {
        config: RUST,
        files: &[
            MANIFEST,
            ("src/lib.rs", "pub mod fee;\n"),
            ("src/fee.rs", "pub fn fee(price: i32) -> i32 {\n    price + 5\n}\n"),
        ],
        tests: ["tests/fee.rs", "tests/order.rs"],
        template: "#[test]\nfn it() { CHECK; }\n",
        strong: "assert_eq!(shop::fee::fee(2), 7)",
        lazy: "shop::fee::fee(2)",
    });
}

#[test]
fn a_mutant_that_does_not_compile_is_left_out_and_inline_tests_are_not_mutated() {
    let source = "pub struct Fee(pub i32);\npub fn fee(price: i32) -> Fee {\n    Fee(price + 5)\n}\n\
        #[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        let price = 1 + 1;\n        assert_eq!(super::fee(price).0, 7);\n    }\n}\n";
    let [settings, test, paths] = RUST;
    let config = format!(
        "settings: {settings}\ntest: {{{test}}}\nstructure: [{{paths: {paths}, rules: [caught-mutants: 100]}}]\n"
    );
    let project = Scratch::new(&[MANIFEST, ("src/lib.rs", source), ("parity.yaml", &config)]);
    let score = mutate(&project, &[], 0);
    assert_eq!([each(&score, "status"), each(&score, "function")], ["caught unbuildable", "fee"]);
}
