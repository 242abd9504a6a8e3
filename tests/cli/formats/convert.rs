//! Inputs, outputs and refusals of `parity convert`.

use std::fs::{self, File};

use serde_json::json;

use super::{COBERTURA, LCOV};
use crate::support::{Run, Scratch, fixture};

fn project(files: &[(&str, &str)]) -> Scratch {
    Scratch::new(&[&[("src/a.js", ""), ("tests/a.test.js", ""), ("in.info", LCOV)], files].concat())
}

#[test]
fn inputs_merge_whatever_their_format_and_source() {
    let project = project(&[("in.xml", COBERTURA)]);
    let mut command = project.parity_command(&["convert", "in.xml", "-", "--to", "lcov"]);
    command.stdin(File::open(project.path("in.info")).unwrap());
    Run::of(&mut command).exits(0).prints("DA:1,6\nDA:2,0\n");
}

#[test]
fn a_folder_counts_a_run_once_and_different_runs_together() {
    let project = project(&[
        ("out/deep/er/anything", LCOV),
        ("out/cobertura.xml", COBERTURA),
        ("out/coverage-summary.json", r#"{"total":{"lines":{"pct":50}}}"#),
        ("out/html/index.html", "<!doctype html><html><body>"),
        ("out/.gitkeep", ""),
    ]);
    let convert = || project.parity(&["convert", "out", "--to", "lcov"]);
    assert_eq!(convert().exits(0).prints("DA:1,3\nDA:2,0\n").stderr, "");
    project.edit("out/cobertura.xml", r#"hits="0""#, r#"hits="5""#);
    convert().exits(0).prints("DA:1,6\nDA:2,5\n");
    for damaged in ["", "<?xml vers", &COBERTURA[..90], "\0\0\0"] {
        project.write("out/cobertura.xml", damaged);
        convert().exits(2).says("out/cobertura.xml");
    }
}

#[test]
fn a_phpunit_folder_is_found_inside_another() {
    let (case, project) =
        (fixture("coverage/phpunit-xml"), Scratch::copy_of(&fixture("projects/shop")));
    let convert = |to| project.parity(&["convert", case.to_str().unwrap(), "--to", to]);
    convert("parity-json").exits(0).prints("CartTest::testTotal");
    convert("lcov").exits(2).says("which lines");
}

#[test]
fn an_index_stands_for_its_folder_and_another_file_of_its_name_does_not() {
    let project = project(&[("out/index.xml", COBERTURA), ("out/other.xml", COBERTURA)]);
    let convert = |input| project.parity(&["convert", input, "--to", "lcov"]).exits(0);
    project
        .parity(&["convert", "in.info", "--to", "per-test", "--test", "T", "-o", "set"])
        .exits(0);
    assert_eq!(convert("set/index.json").stdout, convert("set").stdout);
    convert("out/index.xml").prints("DA:1,3\n");
}

#[test]
fn bad_input_names_its_cause_and_leaves_the_output() {
    for (text, cause) in [
        (" \n", "is empty"),
        ("{}", "nothing was measured"),
        ("hello", "no format that Parity reads; it starts with `hello`"),
        (&COBERTURA[..90], "cut off"),
        (r#"{"files":[{"path":"#, "cut off"),
        (&"[".repeat(100_000), "deeper than the limit"),
        (r#"{"total":{"lines":{"pct":50}}}"#, "coverage-summary.json"),
        ("ok  \texample.com/a\t0.1s\n", "run `go test -json`"),
        ("<assemblies/>", "--logger trx"),
        ("SQLite format 3\0", "coverage json"),
        (r#"{"a.js":{"statementMap":{"0":{}},"s":{}}}"#, "at /a.js/s"),
    ] {
        let project = project(&[("bad", text), ("out", "old")]);
        let run = project.parity(&["convert", "in.info", "bad", "--to", "lcov", "-o", "out"]);
        run.exits(2).says("]: bad").says(cause);
        assert_eq!(project.read("out"), "old");
    }
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let project = project(&[]);
    File::create(project.path("huge")).unwrap().set_len(5 << 30).unwrap();
    project.parity(&["convert", "huge", "--to", "lcov"]).exits(2).says("too-large");
}

#[test]
fn saved_forms_of_one_report_give_one_answer() {
    let istanbul = r#"{"x":{"data":{"b":{},"branchMap":{},"path":"src/a.js","s":{"0":3,"1":-1,"2":1},
        "statementMap":{"0":{"start":{"line":1}},"1":{"start":{"line":2}},"2":{"start":{"line":1}}}}}}"#;
    let commented =
        format!("<!-- made by CI -->\n<!DOCTYPE coverage SYSTEM \"c.dtd\">\n{COBERTURA}");
    let project = project(&[]);
    let convert = |name| project.parity(&["convert", name, "--to", "lcov"]).exits(0).stdout;
    for text in [LCOV, &commented, istanbul] {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
            project.write("saved", bytes);
            assert_eq!(convert("saved"), convert("in.info"));
        }
    }
}

#[test]
fn contexts_name_tests_on_statements_only() {
    let report = json!({"files": {"src/a.js": {
        "contexts": {"1": [""], "2": ["tests.test_a.test_b", "t.py::u[a|b]|run"], "3": ["other"]},
        "excluded_lines": [3], "executed_lines": [1, 2, 3], "missing_lines": [4],
    }}});
    let project = project(&[("in.json", &report.to_string())]);
    let converted = project.parity(&["convert", "in.json", "--to", "parity-json"]).exits(0).json();
    let expected = json!([
        {"line": 1, "coveredBy": [], "outsideTests": true},
        {"line": 2, "coveredBy": ["t.py::u[a|b]", "tests.test_a.test_b"]},
        {"line": 4, "coveredBy": []},
    ]);
    assert_eq!(converted["files"][0]["lines"], expected);
}

#[test]
fn test_names_are_never_invented() {
    let project = project(&[]);
    project.parity(&["convert", "in.info", "--to", "report"]).exits(2).says("--test");
    let convert = |label: &str| {
        project.write("in.info", format!("TN:{label}\n{LCOV}"));
        project.parity(&["convert", "in.info", "--to", "parity-json"])
    };
    convert("").exits(2).says("needs test names");
    convert("nightly").exits(2).says("needs test names");
    convert("a").exits(2).says("needs test names");
    convert("a.test").exits(0).prints(r#""coveredBy":["a.test"]"#);
    convert("tests/a.test.js").exits(0).prints(r#""coveredBy":["tests/a.test.js"]"#);
}

#[test]
fn only_our_own_folder_is_replaced() {
    let project = project(&[]);
    let convert = |output, test| {
        project.parity(&["convert", "in.info", "--to", "per-test", "--test", test, "-o", output])
    };
    convert("set/", "Old").exits(0);
    convert("set", "New").exits(0);
    assert_eq!(project.json("set/index.json")["reports"][0]["test"], "New");
    project.write("set/notes.txt", "mine");
    for output in ["set", "src", ".", "in.info", "absent/.."] {
        convert(output, "Newer").exits(2).says("unsafe-path");
    }
    assert_eq!(project.read("set/notes.txt"), "mine");
    convert("-", "Newer").exits(2).says("-o DIR");
}

#[test]
fn standard_output_and_links_are_written_through() {
    let project = project(&[("real", "old")]);
    let convert = |output| project.parity(&["convert", "in.info", "--to", "lcov", "-o", output]);
    convert("/dev/stdout").exits(0).prints("DA:1,3");
    std::os::unix::fs::symlink("real", project.path("link")).unwrap();
    convert("link").exits(0);
    assert!(project.read("real").contains("DA:1,3"));
    assert!(fs::symlink_metadata(project.path("link")).unwrap().is_symlink());
}
