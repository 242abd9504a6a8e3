//! When in doubt, run. In each case a real runner's test, if reused, would hide a failure.

use std::fs;

use super::projects::*;
use crate::support::Scratch;

fn node(a: &str, b: &str, more: &[(&str, &str)]) -> Scratch {
    let test = |name, code| {
        format!(
            "const assert = require('assert'), fs = require('fs');\nrequire('../src/{name}.js');\n{code}\n"
        )
    };
    let files = [
        ("parity.yaml", NODE),
        ("src/a.js", "exports.value = 1;\n"),
        ("src/b.js", "exports.value = 2;\n"),
        ("test/a.test.js", &test("a", a)),
        ("test/b.test.js", &test("b", b)),
    ];
    Scratch::new(&[&files, more].concat())
}

/// `B` has a test of this body, and `A` one that checks nothing of its value.
fn php(b: &str, test_of_b: &str) -> Scratch {
    let class = |name, members| {
        format!(
            "<?php\nclass {name} {{\n  const LIMIT = 1;\n  static function value() {{\n    return {members};\n  }}\n}}\n"
        )
    };
    let test = |name, body| {
        format!("<?php\nclass {name}Test extends PHPUnit\\Framework\\TestCase {{\n{body}\n}}\n")
    };
    let project = Scratch::new(&[
        ("parity.yaml", PHPUNIT),
        PHP_BOOTSTRAP,
        ("src/A.php", &class("A", "10")),
        ("src/B.php", &class("B", b)),
        ("tests/ATest.php", &test("A", "function testIt() { $this->assertIsInt(A::value()); }")),
        ("tests/BTest.php", &test("B", test_of_b)),
    ]);
    runs(&project, &["ATest", "BTest"]);
    project
}

fn go(config: &str, b: &str, more: &[(&str, &str)]) -> Scratch {
    let files = [
        ("parity.yaml", config),
        GO_MODULE,
        ("p/a.go", "package p\nconst Limit = 1\nfunc A() int {\n\treturn 10\n}\n"),
        (
            "p/a_test.go",
            "package p\nimport \"testing\"\nconst want = 1\nfunc TestA(t *testing.T) { A() }\n",
        ),
        (b, "package p\nfunc B() int {\n\treturn Limit\n}\n"),
    ];
    Scratch::new(&[&files, more].concat())
}

#[test]
fn data_that_is_changed_added_or_deleted() {
    let code = "assert.deepEqual(fs.readdirSync('data').map((name) => fs.readFileSync(`data/${name}`, 'utf8')), ['1']);";
    let project = node("", code, &[("data/one", "1")]);
    let breakages: [fn(&Scratch); 3] = [
        |project| project.write("data/one", "2"),
        |project| project.write("data/two", "2"),
        |project| fs::remove_file(project.path("data/one")).unwrap(),
    ];
    for breakage in breakages {
        fs::remove_dir_all(project.path("data")).unwrap();
        project.write("data/one", "1");
        cached(&project).exits(0);
        breakage(&project);
        fails(&project, &["b"]).says("data/");
    }
}

#[test]
fn shared_set_up() {
    let project = Scratch::new(&[
        ("parity.yaml", PYTEST),
        ("src/a.py", "value = 1\n"),
        ("tests/conftest.py", "import pytest\n@pytest.fixture\ndef want():\n    return 1\n"),
        ("tests/test_a.py", "import a\ndef test_a(want):\n    assert a.value == want\n"),
    ]);
    runs(&project, &["test_a"]);
    runs(&project, &[]);
    project.edit("tests/conftest.py", "return 1", "return 2");
    fails(&project, &["test_a"]).says("tests/conftest.py changed, and coverage cannot show");
}

#[test]
fn a_source_that_a_set_up_file_of_any_name_runs_outside_coverage() {
    let project = Scratch::new(&[
        ("parity.yaml", JEST),
        ("package.json", r#"{"jest": {"globalSetup": "./test/seed.js"}}"#),
        (
            "test/seed.js",
            "module.exports = () => { process.env.SEED = require('../src/a.js')(); };\n",
        ),
        ("src/a.js", "module.exports = () => 1;\n"),
        ("src/b.js", "module.exports = process.env.SEED;\n"),
        ("test/a.test.js", "test('a', () => require('../src/a.js')() && undefined);\n"),
        ("test/b.test.js", "test('b', () => expect(require('../src/b.js')).toBe('1'));\n"),
    ]);
    runs(&project, &["a", "b"]);
    project.edit("src/a.js", "1", "2");
    fails(&project, &["b"]).says("it may import src/a.js");
}

#[test]
fn a_module_that_is_loaded_before_coverage_starts() {
    let project = Scratch::new(&[
        ("parity.yaml", &PYTEST.replace("pytest -q", "pytest -q -p a")),
        ("src/a.py", "LIMIT = 1\ndef value():\n    return 10\n"),
        ("src/b.py", "import a\nvalue = a.LIMIT\n"),
        ("tests/test_a.py", "import a\ndef test_a():\n    assert a.value()\n"),
        ("tests/test_b.py", "import b\ndef test_b():\n    assert b.value == 1\n"),
    ]);
    runs(&project, &["test_a", "test_b"]);
    project.edit("src/a.py", "LIMIT = 1", "LIMIT = 2");
    fails(&project, &["test_b"]).says("it is loaded before coverage starts");
}

#[test]
fn a_test_that_covers_no_source() {
    let test = "import subprocess, sys\ndef test_b():\n    assert subprocess.check_output([sys.executable, 'src/a.py'], env={}) == b'1\\n'\n";
    let project = Scratch::new(&[
        ("parity.yaml", PYTEST),
        ("src/a.py", "print(1)\n"),
        // Only an own test is cached at all when it covers no source.
        ("src/b.py", ""),
        ("tests/test_a.py", "def test_a():\n    import a\n"),
        ("tests/test_b.py", test),
    ]);
    runs(&project, &["test_a", "test_b"]);
    runs(&project, &[]);
    project.edit("src/a.py", "1", "2");
    fails(&project, &["test_b"]).says("it covers no source");
}

#[test]
fn a_body_that_was_measured_only_in_a_version_that_has_been_undone() {
    let project = php("1", "function testIt() { $this->assertSame(1, B::value()); }");
    project.edit("src/B.php", "return 1", "return A::hook() ?? 1");
    let set = |body| {
        let members = format!(
            "static function hook() {{{body}}}\n  static function value() {{\n    return 10;\n  }}"
        );
        project.write("src/A.php", format!("<?php\nclass A {{\n  {members}\n}}\n"));
    };
    set("");
    runs(&project, &["ATest", "BTest"]);
    set("\n    return 2;\n  ");
    fails(&project, &["BTest"]);
    set("");
    runs(&project, &["ATest", "BTest"]);
    set("\n    return 2;\n  ");
    fails(&project, &["BTest"]);
}

#[test]
fn a_workspace_s_file_above_the_project_and_a_tracked_node_modules() {
    let code =
        "assert.equal(require('../../common.json') + require('./node_modules/fixture.json'), 2);";
    let (above, inside) = ("../common.json", "test/node_modules/fixture.json");
    let project =
        node("", code, &[(above, "1"), (inside, "1"), ("../README.md", ""), ("../other/file", "")]);
    append(&project, "parity.yaml", "  cache: {ignore: [../README.md]}\n");
    project.git(&["init", ".."]);
    project.commit();
    runs(&project, &["a", "b"]);
    for path in ["../README.md", "../other/file", "node_modules/untracked.js"] {
        project.write(path, "new");
    }
    runs(&project, &[]);
    for path in [above, inside] {
        project.write(path, "2");
        fails(&project, &["b"]).says(&format!("{path} changed"));
        project.write(path, "1");
        runs(&project, &["a", "b"]);
    }
}

#[test]
fn a_php_constant() {
    let project = php("A::LIMIT", "function testIt() { $this->assertSame(1, B::value()); }");
    project.edit("src/A.php", "return 10;", "$ten = 10;\n    return $ten;");
    runs(&project, &["ATest"]);
    project.edit("src/A.php", "LIMIT = 1", "LIMIT = 2");
    fails(&project, &["BTest"]).says("src/A.php changed outside its executable code");
}

#[test]
fn a_broken_body_in_a_file_that_only_another_test_loads() {
    let project = php("A::LIMIT", "function testIt() { $this->assertSame(1, B::value()); }");
    project.edit("src/A.php", "return 10;", "return 10 +;");
    project.edit("tests/ATest.php", "A::value()", "1");
    fails(&project, &["ATest", "BTest"]);
}

#[test]
fn a_go_constant_an_init_function_and_a_test_of_the_same_package() {
    let test =
        "package p\nimport \"testing\"\nfunc TestB(t *testing.T) { if B() != want { t.Fail() } }\n";
    let project = go(GO, "p/b.go", &[("p/b_test.go", test)]);
    runs(&project, &["a_test", "b_test"]);
    project.edit("p/a.go", "return 10", "ten := 10\n\treturn ten");
    runs(&project, &["a_test"]);
    project.edit("p/a.go", "Limit = 1", "Limit = 2");
    fails(&project, &["b_test"]).says("p/a.go changed outside");
    project.edit("p/a_test.go", "want = 1", "want = 2");
    runs(&project, &["a_test", "b_test"]);
    project.edit("p/a_test.go", "want = 2", "want = 3");
    fails(&project, &["b_test"]).says("it shares a package with p/a_test.go");
    project.edit("p/a_test.go", "want = 3", "want = 2");
    runs(&project, &["a_test", "b_test"]);
    // Go counts a closing brace as executable, so by lines alone this edit would look harmless.
    project.edit("p/a.go", "ten\n}", "ten\n}; func init() { panic(0) }");
    fails(&project, &["a_test", "b_test"]);
}

#[test]
fn a_package_that_the_runner_does_not_measure_for_this_test() {
    let source = "package q\nimport \"example.com/app/p\"\nfunc C() int {\n\treturn p.A()\n}\n";
    let test =
        "package q\nimport \"testing\"\nfunc TestC(t *testing.T) { if C() != 10 { t.Fail() } }\n";
    let config =
        GO.replace("-coverpkg=./... ", "").replace(".go, test", ".go, exclude: [p/b.go], test");
    let project = go(&config, "p/b.go", &[("q/c.go", source), ("q/c_test.go", test)]);
    runs(&project, &["a_test", "c_test"]);
    project.edit("p/a.go", "return 10", "return 11");
    fails(&project, &["c_test"]).says("it may import p/a.go");
}

#[test]
fn coverage_that_phpunit_trims_or_does_not_record() {
    for (b, test) in [
        ("A::value()", "/** @covers B */ function testIt() { $this->assertSame(10, B::value()); }"),
        (
            "10",
            "function testIt() { $this->assertSame(10, B::value()); }\n\
             function testThatAssertsNothing() { intdiv(1, A::value() - 11); }",
        ),
        (
            "10",
            "static function values() { return [[A::value()]]; }\n\
             /** @dataProvider values */ function testIt($a) { $this->assertSame($a, B::value()); }",
        ),
    ] {
        let project = php(b, test);
        runs(&project, &[]);
        project.edit("src/A.php", "return 10", "return 11");
        fails(&project, &["BTest"]).says("its runner leaves code out of its coverage");
    }
}

#[test]
fn a_test_that_another_imports() {
    let test_of_b =
        "import b\nfrom test_a import (\n    WANT,\n)\ndef test_b():\n    assert b.value == WANT\n";
    let project = Scratch::new(&[
        ("parity.yaml", PYTEST),
        ("src/a.py", "value = 1\n"),
        ("src/b.py", "value = 2\n"),
        ("tests/test_a.py", "import a\nWANT = 2\ndef test_a():\n    assert a.value\n"),
        ("tests/test_b.py", test_of_b),
    ]);
    runs(&project, &["test_a", "test_b"]);
    append(&project, "tests/test_b.py", "\n");
    runs(&project, &["test_b"]);
    project.edit("tests/test_a.py", "WANT = 2", "WANT = 3");
    fails(&project, &["test_b"]).says("it imports tests/test_a.py");
}

#[test]
fn a_module_that_jest_loads_without_counting_a_line() {
    let project = Scratch::new(&[
        ("parity.yaml", JEST),
        ("package.json", "{}"),
        (
            "src/a.js",
            "function a(x) {\n  return 1;\n}\n/* istanbul ignore next */\nmodule.exports = a;\n",
        ),
        ("src/b.js", "module.exports = require('./a.js').length;\n"),
        ("test/a.test.js", "test('a', () => expect(require('../src/a.js')()).toBe(1));\n"),
        ("test/b.test.js", "test('b', () => expect(require('../src/b.js')).toBe(1));\n"),
    ]);
    runs(&project, &["a", "b"]);
    project.edit("src/a.js", "a(x)", "a(x, y)");
    fails(&project, &["b"]).says("it may import src/a.js");
}

#[test]
fn a_file_that_is_edited_during_the_run_and_then_put_back() {
    // While `b` runs, its source holds what makes it pass. Before and after, it does not.
    let project = node("", "assert.equal(require('../src/b.js').value, 3);", &[]);
    let editor = "if [ -e ../editing ]; then echo 'exports.value = 3;' > src/b.js; fi;";
    let undo = "{test}; status=$?; if [ -e ../editing ]; then echo 'exports.value = 2;' > src/b.js; fi; exit $status";
    project.edit("parity.yaml", "node --test", &format!("{editor} node --test"));
    project.edit("parity.yaml", "stdout {test}", &format!("stdout {undo}"));
    project.write("../editing", "");
    runs(&project, &["a", "b"]);
    fs::remove_file(project.path("../editing")).unwrap();
    let run = fails(&project, &["b"]).says("src/b.js, which was written during a run");
    assert_eq!(tests_where(&run, |test| test["reused"] == true), ["a"]);
}

#[test]
fn a_covered_file_that_git_ignores_or_that_lies_outside_the_project() {
    let check = |path| format!("assert.equal(require('{path}').value, 1);");
    let project = node(
        &check("../built/c.js"),
        &check("../../c.js"),
        &[
            (".gitignore", "built\n"),
            ("built/c.js", "exports.value = 1;\n"),
            ("../c.js", "exports.value = 1;\n"),
        ],
    );
    runs(&project, &["a", "b"]);
    project.write("../c.js", "exports.value = 2;\n");
    let run = fails(&project, &["b"]).says("files that are not in the project");
    assert_eq!(tests_where(&run, |test| test["reused"] == true), ["a"]);
    project.write("built/c.js", "exports.value = 2;\n");
    fails(&project, &["a", "b"]);
}
