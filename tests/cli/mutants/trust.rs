//! A test that fails for another reason than the mutant catches nothing, and no file of the user's is written.

use std::os::unix::fs::MetadataExt;

use super::{LAZY, STRONG, each, mutate, shop};
use crate::support::Scratch;

#[track_caller]
fn has_no_score(project: &Scratch, code: &str) {
    let score = mutate(project, &[], 1);
    assert_eq!(
        [&score["files"][0]["error"]["code"], &each(&score, "status").into()],
        [code, ""],
        "{score}"
    );
}

#[test]
fn a_failing_test_is_an_error() {
    shop(&STRONG.replace("5, 0", "5, 1"))
        .parity(&["mutate"])
        .exits(1)
        .says("tests/test_fees.py: failed");
}

#[test]
fn a_test_that_loads_the_original_gives_no_score() {
    let project = shop("");
    project.write(
        "tests/test_fees.py",
        format!("import sys\nsys.path.insert(0, {:?})\n{STRONG}", project.root),
    );
    project.write("shop/__init__.py", "");
    has_no_score(&project, "mutant-not-loaded");
}

#[test]
fn a_test_of_the_sources_text_gives_no_score() {
    let check =
        format!("{LAZY}    assert len(open('shop/fees.py').read()) == {}\n", super::FEES.len());
    has_no_score(&shop(&check), "oversensitive-test");
}

/// Counts its runs in a file beside the project, and fails where `condition` holds for `run`.
fn failing_when(condition: &str) -> Scratch {
    let project = shop("");
    let counter = format!(
        "    with open({:?}, 'a') as runs:\n        runs.write('.')\n        run = runs.tell()\n",
        project.path("../runs")
    );
    project.write("tests/test_fees.py", format!("{LAZY}{counter}    assert not ({condition})\n"));
    project
}

#[test]
fn a_test_that_begins_to_fail_or_fails_now_and_then_catches_nothing() {
    has_no_score(&failing_when("run > 1"), "unreliable-test");
    has_no_score(&failing_when("run > 2"), "unreliable-test");
    has_no_score(&failing_when("2 < run < 10"), "unreliable-test");
    assert_eq!(each(&mutate(&failing_when("run == 3"), &[], 0), "status"), "survived");
}

#[test]
fn what_one_mutant_leaves_behind_catches_no_other() {
    let test = "import os\nfrom shop.fees import fee\n\ndef test_fee():\n    open('busy', 'x')\n    fee(500)\n    assert fee(1) == 5\n    os.remove('busy')\n";
    let score = mutate(&shop(test), &[], 0);
    assert_eq!(score["files"][0]["caught"]["value"], "60%", "{score}");
}

#[test]
fn only_the_cases_that_enter_a_function_run_unless_they_need_the_others() {
    let project = shop("");
    let other =
        format!("def test_other():\n    open({:?}, 'a').write('.')\n", project.path("../runs"));
    project.write("tests/test_fees.py", format!("{other}{STRONG}"));
    assert_eq!(each(&mutate(&project, &[], 0), "status"), "caught");
    assert_eq!(project.read("../runs"), "..", "once for the coverage, and once in the copy");

    let needy =
        format!("ready = []\ndef test_first():\n    ready.append(1)\n{LAZY}    assert ready\n");
    assert_eq!(each(&mutate(&shop(&needy), &[], 0), "status"), "survived");
}

#[test]
fn an_endless_loop_is_a_timeout_and_no_file_is_written() {
    let project = shop("from shop.fees import fee\n\ndef test_fee():\n    assert fee(3) == 0\n");
    project.write(
        "shop/fees.py",
        "def fee(left):\n    while left:\n        left -= 1\n    return left\n",
    );
    let stamp = || {
        project
            .path("shop/fees.py")
            .metadata()
            .map(|file| (file.ino(), file.ctime(), file.ctime_nsec()))
            .unwrap()
    };
    let before = stamp();
    assert_eq!(each(&mutate(&project, &["--min=100"], 0), "status"), "caught timeout");
    assert_eq!(stamp(), before);
}

#[test]
fn a_source_as_people_save_it_gives_the_same_result() {
    let fees = super::FEES.as_bytes();
    let crlf = super::FEES.replace('\n', "\r\n").replace("    ", "\t");
    for text in [
        [b"\xef\xbb\xbf", crlf.as_bytes()].concat(),
        [b"# coding: latin-1\n# Geb\xfchr\n", fees.trim_ascii_end()].concat(),
    ] {
        let project = shop(STRONG);
        project.write("shop/fees.py", text);
        let score = mutate(&project, &[], 0);
        assert_eq!(
            [each(&score, "status"), each(&score, "after")],
            ["caught", "if not (price > 100): if price >= 100: return 0 return 1 return 6"]
        );
    }
}

#[test]
fn a_type_checker_in_the_command_gives_no_score() {
    let command = "mypy --cache-dir=.parity/mypy shop && python -m pytest -q {test} --cov=shop --cov-report=lcov:{coverage}";
    let project = shop(LAZY);
    project.write(
        "shop/fees.py",
        "def fee(price: int) -> tuple[int, int]:\n    return price, price\n",
    );
    project.edit(
        "parity.yaml",
        "runner: pytest",
        &format!("coverage: '.parity/tmp/{{slug}}.info', command: '{command}'"),
    );
    has_no_score(&project, "oversensitive-test");
}

#[test]
fn a_coverage_minimum_in_the_command_gives_no_score() {
    let config = "settings: {source_extension: .js, test_suffix: .test}
test:
  command: c8 --check-coverage --lines 70 --include src -r lcovonly -o {coverage} node {test}
  coverage: .parity/tmp/{slug}
structure: [{paths: {source: src, test: test}}]";
    let source = format!("exports.fee = function (price) {{\n{}}};\n", "  price++;\n".repeat(12));
    let files = [
        ("parity.yaml", config),
        ("src/fee.js", &source),
        ("test/fee.test.js", "require('../src/fee').fee(1);\n"),
    ];
    has_no_score(&Scratch::new(&files), "oversensitive-test");
}

#[test]
fn a_case_that_sees_a_result_without_entering_the_function_catches() {
    let test = "from shop.fees import fee\nseen = []\ndef test_calls():\n    seen.extend([fee(100), fee(101)])\ndef test_checks():\n    assert seen == [5, 0]\n";
    assert_eq!(each(&mutate(&shop(test), &[], 0), "status"), "caught");
}
