//! Under each preset, Parity knows which cases of a test file ran, and how they failed.

use super::project;

/// Gives the own test of `tax` a skipped case alone, then no case, and then a failing one.
#[track_caller]
fn knows(preset: &str, test: &str, head: &str, [skipped, failing]: [&str; 2], assertion: &str) {
    let project = project(preset);
    project.parity(&["init"]).exits(0);
    assert!(project.path(test).exists(), "{test}");
    // PHPUnit refuses a file with no class, or a class with no test, as a mistake.
    let empty = Some("").filter(|_| preset != "phpunit");
    for case in [skipped].into_iter().chain(empty) {
        project.write(test, format!("{head}\n{case}\n"));
        let run = project.parity(&["test", test]).exits(1).says("1 test file passed");
        run.prints(&format!("No case ran in {test}"));
    }
    project.write(test, format!("{head}\n{failing}\n"));
    let run = project.parity(&["test", test, "--format=markdown"]).exits(1).says(assertion);
    let comment = run.stdout.replace('\\', "");
    let line = comment
        .lines()
        .find(|line| line.starts_with("  - **"))
        .unwrap_or_else(|| panic!("{comment}"));
    assert!(line.to_lowercase().contains("rounds") && line.contains(assertion), "{comment}");
}

#[test]
fn node() {
    let head = "import test from 'node:test';\nimport assert from 'node:assert';";
    let cases = ["test.skip('rounds', () => {});", "test('rounds', () => assert.equal(3, 4));"];
    knows("node", "test/pricing/tax.test.js", head, cases, "3 == 4");
}

#[test]
fn jest() {
    let cases = ["test.skip('rounds', () => {});", "test('rounds', () => expect(3).toBe(4));"];
    knows("jest", "src/pricing/__tests__/tax.js", "", cases, "Received: 3");
}

#[test]
fn vitest() {
    let cases = ["test.skip('rounds', () => {});", "test('rounds', () => expect(3).toBe(4));"];
    knows(
        "vitest",
        "test/tax.spec.ts",
        "import { expect, test } from 'vitest';",
        cases,
        "expected 3 to be 4",
    );
}

#[test]
fn mocha() {
    let cases =
        ["it.skip('rounds', () => {});", "it('rounds', () => { throw new Error('3 is not 4'); });"];
    knows("mocha", "test/pricing/tax.js", "", cases, "3 is not 4");
}

#[test]
fn ava() {
    let cases =
        ["test.skip('rounds', () => {});", "test('rounds', (t) => t.is(3, 4, '3 is not 4'));"];
    knows("ava", "test/pricing/tax.js", "import test from 'ava';", cases, "3 is not 4");
}

#[test]
fn rspec() {
    let cases = [
        "RSpec.describe('tax') { xit('rounds') {} }",
        "RSpec.describe('tax') { it('rounds') { expect(3).to eq(4) } }",
    ];
    knows("rspec", "spec/pricing/tax_spec.rb", "", cases, "got: 3");
}

#[test]
fn unittest_and_django() {
    let cases = [
        "raise unittest.SkipTest",
        "class T(unittest.TestCase):\n def test_rounds(self):\n  for n in 3, 4:\n   with self.subTest(n): self.assertEqual(n, 4)",
    ];
    knows("unittest", "tests/pricing/test_tax.py", "import unittest", cases, "3 != 4");
    knows("django", "shop/tests/test_tax.py", "import unittest", cases, "3 != 4");
}

#[test]
fn pytest() {
    let cases = ["@pytest.mark.skip\ndef test_rounds(): pass", "def test_rounds(): assert 3 == 4"];
    knows("pytest", "tests/pricing/test_tax.py", "import pytest", cases, "assert 3 == 4");
}

#[test]
fn phpunit() {
    let class = |body| {
        format!(
            "class TaxTest extends PHPUnit\\Framework\\TestCase {{ function testRounds() {{ {body}; }} }}"
        )
    };
    let cases = [class("$this->markTestSkipped()"), class("$this->assertSame(4, 3)")];
    knows(
        "phpunit",
        "tests/Unit/Pricing/TaxTest.php",
        "<?php",
        cases.each_ref().map(|case| &**case),
        "3 is identical to 4",
    );
}

#[test]
fn go() {
    let cases = [
        "func TestRounds(t *testing.T) { t.Skip() }",
        "func TestRounds(t *testing.T) { t.Error(\"3 is not 4\") }",
    ];
    knows(
        "go",
        "pricing/tax_test.go",
        "package pricing\nimport \"testing\"\nvar _ = testing.Short",
        cases,
        "3 is not 4",
    );
}

#[test]
fn cargo() {
    let cases = ["#[test]\n#[ignore]\nfn rounds() {}", "#[test]\nfn rounds() { assert!(3 == 4) }"];
    knows("cargo", "tests/tax.rs", "", cases, "3 == 4");
}
