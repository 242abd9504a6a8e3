//! What `parity init` says, and what it leaves alone.

use super::project;
use crate::support::{Run, Scratch};

const TEST: &str = "def test_it(): pass\n";
const FILES: [(&str, &str); 7] = [
    ("shop/__init__.py", ""),
    ("shop/cart.py", "a = 1\n"),
    ("shop/tax.py", "a = 1\n"),
    ("scripts/release.py", "a = 1\n"),
    ("tests/test_cart.py", TEST),
    ("tests/test_checkout.py", TEST),
    ("tests/conftest.py", ""),
];

#[test]
fn it_says_what_it_found_and_what_comes_next() {
    assert_eq!(
        Scratch::new(&FILES).parity(&["init"]).exits(0).stdout,
        "   Found pytest, with sources in shop and tests at tests/{dir}/test_{name}.py
  Paired 1 of 2 sources with a test of their own
 No test shop/tax.py
Also run tests/test_checkout.py
  Exempt shop/__init__.py
Left out scripts

Wrote parity.yaml.
Next: parity test
To find the tests that already run the other sources: parity pair
To accept today's gaps and fail only on new ones: parity test --update-baseline
"
    );
}

#[test]
fn it_needs_only_what_is_missing() {
    for (name, needs) in [
        ("django", "django and coverage: pip install django coverage"),
        ("node", "Node.js 20.11 or later"),
        ("phpunit", "phpunit (composer install)\n   Needs PCOV"),
        ("rspec", "Ruby 2.6 or later\n   Needs RSpec"),
    ] {
        let project = project(name);
        Run::of(project.parity_command(&["init"]).env("PATH", ""))
            .exits(0)
            .prints(&format!("Needs {needs}"));
        std::fs::remove_file(project.path("parity.yaml")).unwrap();
        assert!(!project.parity(&["init"]).exits(0).stdout.contains("Needs"), "{name}");
    }
}

#[test]
fn it_never_overwrites_a_config() {
    let project = Scratch::new(&FILES);
    project.write("parity.yaml", "mine");
    project.parity(&["init"]).exits(1).says("exists already");
    project.parity(&["init", "--dry-run"]).exits(0).prints("jobs: auto").prints("# cache: true");
    assert_eq!(project.read("parity.yaml"), "mine");
}

#[test]
fn what_git_ignores_is_neither_source_nor_test() {
    let project = Scratch::new(&FILES);
    project.write(".gitignore", "\u{feff}# Made by the build.\r\nmade/\r\nbuilt.py\r\n");
    for path in ["made/a.py", "made/test_a.py", "shop/made/a.py", "shop/built.py"] {
        project.write(path, TEST);
    }
    project.parity(&["init"]).exits(0).prints("Paired 1 of 2 sources");
    let config = project.read("parity.yaml");
    assert!(config.contains("exclude: [shop/built.py, shop/made]"), "{config}");
}

#[test]
fn with_nothing_found_nothing_is_written() {
    let project = Scratch::new(&FILES);
    project.parity(&["init", "--preset", "go"]).exits(1).says("no source here for go");
    project.parity(&["init", "--preset", "junit"]).exits(2).says("vitest");
    assert!(!project.path("parity.yaml").exists());
}
