//! An edit inside a function reruns the tests that entered it.

use super::projects::{CARGO, CARGO_PACKAGE, PYTEST, built_in, fails, runs};
use crate::support::Scratch;

const SHOP: &str = "def a():\n    'Adds.'\n    return 1\n\ndef b():\n    return 2\n\ndef unused():\n    return 3\n";
const BOTH: &[&str] = &["test_a", "test_b"];

fn shop() -> Scratch {
    let test = |name| format!("import shop\ndef test_it():\n    assert shop.{name}()\n");
    let project = Scratch::new(&[
        ("parity.yaml", &built_in(PYTEST, "pytest")),
        (".gitignore", ".env\n"),
        ("src/shop.py", SHOP),
        ("tests/test_a.py", &test("a")),
        ("tests/test_b.py", &test("b")),
    ]);
    project.edit("parity.yaml", "test: tests},", "test: tests}, file_map: {shop.py: test_a.py},");
    runs(&project, BOTH);
    project
}

fn would_run(project: &Scratch) -> String {
    let lists = [&["test", "--cache", "--dry-run"][..], &["affected"]]
        .map(|command| project.parity(command).exits(0).stdout);
    let due: Vec<_> = lists[0]
        .lines()
        .filter_map(|line| line.strip_prefix("run   ")?.split(' ').next())
        .collect();
    assert_eq!(due, Vec::from_iter(lists[1].lines()), "`affected` differs");
    due.join(" ").replace("tests/test_", "").replace(".py", "")
}

#[test]
fn what_loading_does_concerns_all_that_load_it() {
    let project = shop();
    for (old, new, expected) in [
        ("return 1", "x = 1\n    # Why.\n    return x", "a"),
        ("return 2", "return 4", "b"),
        ("return 3", "return 4", "a b"),
        ("def a()", "def a(x=1)", "a b"),
        ("def a()", "@staticmethod\ndef a()", "a b"),
        ("Adds.", "Sums.", "a b"),
        ("return 1", "yield 1", "a b"),
        ("return 1", "break", "a b"),
        ("return 1", "return await b()", "a b"),
        ("return 1", "nonlocal x", "a b"),
        ("return 1", "return (", "a b"),
        ("return 1", "return 1  # pragma: no cover", "a b"),
    ] {
        project.write("src/shop.py", SHOP.replace(old, new));
        assert_eq!(would_run(&project), expected, "{new}");
    }
}

#[test]
fn a_failure_and_its_mending_leave_the_other_passes() {
    let project = shop();
    project.edit("src/shop.py", "return 1", "x = 0\n    return x");
    project.parity(&["test", "--cache"]).exits(1);
    project.edit("src/shop.py", "x = 0", "x = 1\n    x += 1");
    runs(&project, &["test_a"]);
    project.parity(&["who", "src/shop.py:8"]).exits(0).prints("test_b");
    // The parser lets this through, and Python does not.
    project.edit("src/shop.py", "x += 1", "def c(d, d): pass");
    fails(&project, BOTH);
}

#[test]
fn a_test_that_starts_a_process_may_enter_any_function() {
    let project = shop();
    project.edit("tests/test_b.py", "import shop", "import shop, subprocess");
    runs(&project, &["test_b"]);
    project.edit("src/shop.py", "return 1", "return 5");
    runs(&project, BOTH).says("tests/test_b.py may run it where coverage cannot see");
}

#[test]
fn a_threshold_is_no_input_and_an_ignored_env_file_is_one() {
    let project = shop();
    project.edit("parity.yaml", "[matched-coverage]", "[{matched-coverage: 10}]");
    runs(&project, &[]);
    for text in ["A=1\n", "A=2\n"] {
        project.write(".env", text);
        runs(&project, BOTH).says(".env");
    }
    project.edit("parity.yaml", "--cov-branch", "-x");
    runs(&project, BOTH);
}

#[test]
fn a_rust_body_that_names_an_impl_is_still_a_body() {
    let source = |name| {
        format!(
            "pub fn matches_impl() -> u8 {{\n    let is_impl = 1;\n    is_impl\n}}\n#[test]\nfn {name}() {{ matches_impl(); }}\n"
        )
    };
    let project = Scratch::new(&[
        ("parity.yaml", CARGO),
        CARGO_PACKAGE,
        (".gitignore", "Cargo.lock\n"),
        ("src/lib.rs", "pub mod a;\npub mod b;\n"),
        ("src/a.rs", &source("a")),
        ("src/b.rs", &source("b")),
    ]);
    runs(&project, &["a", "b"]);
    project.edit("src/a.rs", "= 1;", "= 2;\n    std::hint::black_box(1);");
    runs(&project, &["a"]);
}
