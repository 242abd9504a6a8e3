//! Inputs, flags and refusals, where test results meet `convert` and `validate`.

use serde_json::json;

use crate::support::{Scratch, fixture};

/// The facts of the wire contract's example.
const EXAMPLE: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="tests" tests="1" failures="0" errors="0" skipped="0" time="0.082">
    <properties>
      <property name="roboticks_schema_version" value="2"/>
      <property name="roboticks.sdk.version" value="0.2.0a0"/>
      <property name="roboticks.python.version" value="3.13.1"/>
    </properties>
    <testcase name="test_estop_halts_motion" classname="tests.test_estop" time="0.082">
      <properties>
        <property name="roboticks.nodeid" value="tests/test_estop.py::test_estop_halts_motion"/>
        <property name="roboticks.confirms" value="REQ-001,REQ-014"/>
        <property name="roboticks.tags" value="safety,smoke"/>
        <property name="roboticks.deadline_ms" value="100"/>
        <property name="roboticks.attach.mcap" value="/tmp/run/test_estop.mcap"/>
        <property name="roboticks.attach.attachments" value="/tmp/run/before.png"/>
      </properties>
    </testcase>
  </testsuite>
</testsuites>
"#;

const LCOV: &str = "SF:a.js\nDA:1,1\nend_of_record\n";

#[test]
fn the_contracts_example_gives_its_json() {
    let project = Scratch::new(&[("junit.xml", EXAMPLE)]);
    let run = project.parity(&["convert", "junit.xml", "--to", "results", "--strict"]).exits(0);
    let expected = json!({
        "schema_version": 2,
        "test_id": "tests.test_estop::test_estop_halts_motion",
        "nodeid": "tests/test_estop.py::test_estop_halts_motion",
        "nodeid_slug": "f6aff2b9207f29d8",
        "result": "passed",
        "duration_ms": 82,
        "confirms": ["REQ-001", "REQ-014"],
        "tags": ["safety", "smoke"],
        "deadline_ms": 100,
        "requires_sim": null,
        "artifacts": {"mcap": null, "stdout": null, "stderr": null, "attachments": [
            {"kind": "mcap", "key": null, "path": "/tmp/run/test_estop.mcap"},
            {"kind": "attachments", "key": null, "path": "/tmp/run/before.png"},
        ]},
    });
    for (member, value) in expected.as_object().unwrap() {
        assert_eq!(run.json()[0].get(member), Some(value), "{member}");
    }
    assert_eq!(run.stderr, "");
}

#[test]
fn bad_input_names_its_cause_and_leaves_the_output() {
    for (text, cause) in [
        ("", "is empty"),
        (&EXAMPLE[..700], "cut off"),
        (&EXAMPLE.replace(r#"value="2""#, r#"value="0""#), "bad:5: schema version 0"),
        (LCOV, "holds coverage (lcov), not test results"),
        (r#"{"test_id": "a::b"}"#, "put it in an array"),
        (r#"[{"test_id": "a::b", "schema_version": 2}]"#, "at /0/result"),
    ] {
        let project = Scratch::new(&[("good", EXAMPLE), ("bad", text), ("out", "old")]);
        let run = project.parity(&["convert", "good", "bad", "--to", "results", "-o", "out"]);
        run.exits(2).says("]: bad").says(cause);
        assert_eq!(project.read("out"), "old");
    }
}

#[test]
fn results_are_no_coverage() {
    let project = Scratch::new(&[("junit.xml", EXAMPLE)]);
    project.parity(&["convert", "junit.xml", "--to", "lcov"]).exits(2).says("holds test results");
    project
        .parity(&["convert", "junit.xml", "--to", "junit", "--test", "T"])
        .exits(2)
        .says("--test");
}

#[test]
fn strict_reaches_both_commands() {
    let project = Scratch::new(&[("junit.xml", &EXAMPLE.replace("roboticks.nodeid", "id"))]);
    project.parity(&["validate", "junit.xml"]).exits(0).prints("0 errors, 1 warning");
    project.parity(&["validate", "junit.xml", "--strict"]).exits(1).prints("junit.xml:9");
    let convert = ["convert", "junit.xml", "--to", "results", "--strict"];
    project.parity(&convert[..4]).exits(0).says("missing-nodeid").prints("REQ-001");
    project.parity(&convert).exits(2).says("missing-nodeid");
}

#[test]
fn a_folder_gives_each_kind_its_own_files_and_a_case_once() {
    let other = r#"<testsuite><testcase classname="b" name="c"/></testsuite>"#;
    let project =
        Scratch::new(&[("out/a.xml", EXAMPLE), ("out/b/TEST", other), ("out/lcov.info", LCOV)]);
    let count = || {
        project
            .parity(&["convert", "out", "--to", "results"])
            .exits(0)
            .json()
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(count(), 2);
    project.parity(&["convert", "out/a.xml", "--to", "results", "-o", "out/results.json"]).exits(0);
    assert_eq!(count(), 2);
    project.edit("out/a.xml", "</testcase>", "<failure/></testcase>");
    assert_eq!(count(), 3);

    project.write("out/a.xml", &EXAMPLE[..700]);
    project.parity(&["convert", "out", "--to", "results"]).exits(2).says("out/a.xml");
    project.parity(&["validate", "out"]).exits(1).prints("out/a.xml");
    project.parity(&["convert", "out", "--to", "lcov"]).exits(0).prints("DA:1,1");
}

#[test]
fn saved_forms_of_one_file_give_one_answer() {
    let text = EXAMPLE.replace("</testcase>", "<failure>café\nprix</failure></testcase>");
    let project = Scratch::new(&[("clean", &text)]);
    let convert = |name| project.parity(&["convert", name, "--to", "results"]).exits(0).stdout;
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let latin = text.replace("UTF-8", "ISO-8859-1").chars().map(|letter| letter as u8).collect();
    for bytes in
        [windows.encode_utf16().flat_map(u16::to_be_bytes).collect(), windows.into_bytes(), latin]
    {
        project.write("saved", bytes);
        assert_eq!(convert("saved"), convert("clean"));
    }
}

#[test]
fn stored_json_of_version_two_still_opens_unchanged() {
    let project = Scratch::copy_of(&fixture("stored/results-v2"));
    project.parity(&["validate", "results.json"]).exits(0).prints("valid    results");
    let run = project.parity(&["convert", "results.json", "--to", "results"]).exits(0);
    assert_eq!(run.json(), project.json("results.json"));
}

#[test]
fn junit_that_quotes_go_events_is_still_junit() {
    let event = "\n{\"Action\":\"run\",\"Package\":\"p\",\"Test\":\"TestA\"}\n";
    let junit =
        EXAMPLE.replace("</testcase>", &format!("<system-out>{event}</system-out></testcase>"));
    let project = Scratch::new(&[("quoting", &junit), ("log", &format!("[ci] go test{event}"))]);
    let convert = |name| project.parity(&["convert", name, "--to", "results"]).exits(0);
    convert("quoting").prints("REQ-001");
    convert("log").prints("p::TestA");
}

#[test]
fn a_bundle_inside_a_folder_is_verified_and_counted_once() {
    let project = Scratch::new(&[]);
    for file in std::fs::read_dir(fixture("stored/go-bundle-v1")).unwrap().map(Result::unwrap) {
        project.write(
            project.path("ci/go").join(file.file_name()),
            std::fs::read(file.path()).unwrap(),
        );
    }
    let convert = |input| project.parity(&["convert", input, "--to", "results"]);
    assert_eq!(convert("ci").exits(0).stdout, convert("ci/go/test_output.jsonl").exits(0).stdout);
    convert("ci/go/manifest.json").exits(2).says("give the whole folder");
    convert("ci/go/summary.json").exits(2).says("give the whole folder");
    project.edit("ci/go/test_output.jsonl", "\"pass\"", "\"skip\"");
    convert("ci").exits(2).says("digest-mismatch]: ci/go/test_output.jsonl");
}

#[test]
fn an_empty_report_among_good_ones_warns() {
    let good = "<testsuite><testcase name='a'/></testsuite>";
    let project = Scratch::new(&[
        ("all/a.xml", good),
        ("all/b.xml", "<testsuites/>"),
        ("all/c.xml", "<testsuites/>"),
    ]);
    for inputs in [&["all"][..], &["all/a.xml", "all/b.xml", "all/c.xml"]] {
        for command in [&["convert", "--to=results"][..], &["trace"]] {
            let run = project.parity(&[command, inputs].concat());
            let warnings: Vec<_> =
                run.stderr.lines().filter(|line| line.contains("no-tests")).collect();
            let expected = ["b", "c"]
                .map(|name| format!("warning[no-tests]: all/{name}.xml: there is no test case"));
            assert_eq!(warnings, expected, "{command:?} {inputs:?}");
        }
    }
}
