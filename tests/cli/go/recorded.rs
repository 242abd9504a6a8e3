//! Recorded streams of real Go, with known counts.

use serde_json::{Value, json};

use crate::support::{Run, Scratch, cases, fixture};

const STATUSES: [&str; 5] = ["passed", "failed", "skipped", "benchmarked", "incomplete"];

#[test]
fn every_recorded_stream_gives_its_counts() {
    let (project, cases) = (Scratch::new(&[]), cases("gotest"));
    assert_eq!(cases.len(), 28);
    for case in cases {
        let (expected, log) =
            (project.json(case.join("case.json")), case.join("test_output.jsonl"));
        let log = log.to_str().unwrap();
        let results = project.parity(&["convert", log, "--to", "results"]).exits(0).json();
        let summary = project.parity(&["go", "report", log, "--format=json"]).exits(2).json();
        for status in STATUSES {
            let tests = results.as_array().unwrap().iter();
            let wanted = &expected["counts"][status];
            assert_eq!(*wanted, tests.filter(|test| test["result"] == status).count(), "{log}");
            assert_eq!(*wanted, summary["counts"]["tests"][status], "{log}");
        }
        if let Some(exit) = expected["exit"].as_u64() {
            let junit = project.parity(&["convert", log, "--to", "junit"]).exits(0).stdout;
            assert_eq!(
                junit.contains("<failure") || junit.contains("<error"),
                exit != 0,
                "{junit}"
            );
        }
    }
}

fn report(case: &str, format: &str) -> Run {
    let log = fixture("gotest").join(case).join("test_output.jsonl");
    Scratch::new(&[]).parity(&["go", "report", log.to_str().unwrap(), "--format", format]).exits(2)
}

fn package(case: &str) -> Value {
    report(case, "json").json()["packages"][0].take()
}

#[test]
fn the_summary_keeps_what_only_go_has() {
    assert_eq!([&package("cached")["cached"], &package("pass")["cached"]], [true, false]);
    assert_eq!(
        [&package("no-test-files")["no_tests"], &package("pass")["no_tests"]],
        [true, false]
    );
    assert_eq!(package("setup-failure")["failed_build"], "example.com/gostream/absent");
    let tests = &package("attr-artifacts")["tests"];
    assert_eq!(tests[0]["attributes"][1], json!({"key": "note", "value": "two words"}));
    assert_eq!(tests[1]["artifacts"], json!(["/home/dev/gostream/_artifacts/2157723940"]));
    let plain = report("plain-text-lines", "json").json();
    assert!(plain["unattributed_output"].as_str().unwrap().contains("example.com/rates v0.4.1"));
}

#[test]
fn arch_007_an_estimated_time_is_labelled_everywhere() {
    let tests = &package("timeout")["tests"];
    assert_eq!(
        [&tests[0]["duration_source"], &tests[1]["duration_source"]],
        ["measured", "estimated"]
    );
    assert_eq!(tests[1]["incomplete_reason"], "the test timed out");
    report("timeout", "plain").prints("s (estimated)");
    report("timeout", "markdown").prints("s (estimated)");

    let (project, log) = (Scratch::new(&[]), fixture("gotest/timeout/test_output.jsonl"));
    project.parity(&["go", "report", log.to_str().unwrap()]).exits(2);
    let labels = |file, label| project.read(format!(".coverage/{file}")).matches(label).count();
    assert_eq!(labels("junit.xml", r#"name="duration_source" value="estimated""#), 1);
    assert_eq!(labels("test_output.html", r#""estimated":true"#), 1);
}

#[test]
fn arch_012_the_order_in_which_packages_ran_changes_no_report() {
    let project = Scratch::new(&[]);
    let log = project.read(fixture("gotest/multi-package/test_output.jsonl"));
    let mut lines: Vec<_> = log.split_inclusive('\n').collect();
    let package = |line: &&str| serde_json::from_str::<Value>(line).unwrap()["Package"].to_string();
    lines.sort_by_cached_key(|line| std::cmp::Reverse(package(line)));
    assert_ne!(lines.concat(), log);
    let reports = [log.clone(), lines.concat()].map(|log| {
        project.write("log.jsonl", log);
        project.go("report log.jsonl").exits(2);
        let mut digests = project.bundle();
        digests.remove("test_output.jsonl");
        digests
    });
    assert_eq!(reports[0], reports[1]);
}

#[test]
fn a_cut_stream_converts_with_a_warning_and_is_never_green() {
    let project = Scratch::new(&[]);
    let whole = project.read(fixture("gotest/pass/test_output.jsonl"));
    project.write("cut.jsonl", &whole[..whole.len() - 10]);
    let run = project.parity(&["convert", "cut.jsonl", "--to", "junit"]).exits(0);
    run.says("cut.jsonl:13: the last record is cut off").prints("<error");
    project.parity(&["validate", "cut.jsonl"]).exits(1);
}
