//! No case that the project's runner finds is passed over, and no code counts that never ran.

use super::project;

const FAILING: &str =
    "import unittest\nclass Late(unittest.TestCase):\n    def test_it(self): self.fail()\n";

#[test]
fn unittest_runs_every_file_that_its_discovery_finds() {
    for (file, init) in
        [("testviews", ""), ("__init__", FAILING), ("orders", "from .orders import *\n")]
    {
        let project = project("unittest");
        project.write(format!("tests/{file}.py"), FAILING);
        project.write("tests/__init__.py", init);
        project.parity(&["init"]).exits(0);
        project.parity(&["test", "--no-check"]).exits(1).says("test_it");
    }
}

#[test]
fn a_later_file_with_cases_is_a_notice_unless_a_test_takes_them_in() {
    let project = project("unittest");
    project.parity(&["init"]).exits(0);
    project.write("tests/late.py", FAILING.replace("self.fail()", "pass"));
    project.parity(&["test"]).exits(1).prints("tests/late.py defines test cases, and never runs");
    project.write("tests/test_more.py", "import late\nclass More(late.Late): pass\n");
    project.parity(&["test"]).exits(0);
}

#[test]
fn unittest_refuses_the_cases_that_it_would_drop() {
    let project = project("unittest");
    project.parity(&["init"]).exits(0);
    let test = project.read("tests/test_cart.py");
    for case in ["def test_b(): assert 0", "class TestB():\n    def test_b(self): assert 0"] {
        project.write("tests/test_cart.py", format!("{test}\n{case}\n"));
        project.parity(&["test", "shop/cart.py"]).exits(1).says("unittest would not run");
    }
    let helpers = "def test_view(request): return 1\nclass TestShared:\n    def test_b(self): self.assertTrue(1)";
    project.write("tests/test_cart.py", format!("{test}\n{helpers}\n"));
    project.parity(&["test", "shop/cart.py"]).exits(0);
}

#[test]
fn an_expected_failure_with_a_passing_subtest_is_no_pass() {
    let project = project("unittest");
    project.parity(&["init"]).exits(0);
    project.edit("tests/test_cart.py", "    def", "    @unittest.expectedFailure\n    def");
    let subtests =
        "for n in (3, 4):\n            with self.subTest(n): self.assertEqual(total([1, 2]), n)";
    project.edit("tests/test_cart.py", "self.assertEqual(total([1, 2]), 3)", subtests);
    project.parity(&["test", "shop/cart.py"]).exits(1).prints("No case ran in");
}

#[test]
fn a_source_that_vitest_imports_as_text_has_not_run() {
    let project = project("vitest");
    project.parity(&["init"]).exits(0);
    let raw = "import text from '../src/cart.ts?raw';\ntest('text', () => expect(text).toContain('total'));\n";
    let test = project.read("test/cart.spec.ts");
    project.write("test/cart.spec.ts", format!("{raw}{test}"));
    project.parity(&["test", "src/cart.ts"]).exits(0);
    project.write("test/cart.spec.ts", format!("import {{ expect, test }} from 'vitest';\n{raw}"));
    project.parity(&["test", "src/cart.ts"]).exits(1);
    // With this flag, Vitest starts anew for each file.
    project.edit("parity.yaml", "runner: vitest", "runner: vitest\n  args: [--no-isolate]");
    project.parity(&["test", "src/cart.ts"]).exits(1);
}

#[test]
fn an_unclosed_nocov_hides_nothing() {
    let project = project("rspec");
    project.parity(&["init"]).exits(0);
    project.edit("lib/cart.rb", "  end\n  # :nocov:\n", "  end\n");
    project.parity(&["test", "lib/cart.rb"]).exits(1).prints("debug");
}
