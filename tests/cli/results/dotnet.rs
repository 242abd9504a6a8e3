//! TRX and NUnit 3, from `fixtures/results` and in the ways that can hide a failure.

use std::fs;

use parity_core::artifact::{Artifact, validate};
use serde_json::Value;

use crate::support::{Scratch, cases, fixture};

/// Each test as `id=result`, then the number of cases that erred once it is written as JUnit.
fn outline(report: impl AsRef<[u8]>) -> String {
    let project = Scratch::new(&[]);
    project.write("report", report);
    let results = project.parity(&["convert", "report", "--to=results"]).exits(0).json();
    let describe =
        |test: &Value| format!("{}={} ", test["test_id"], test["result"]).replace('"', "");
    let junit = project.parity(&["convert", "report", "--to=junit"]).exits(0).stdout;
    let tests: String = results.as_array().unwrap().iter().map(describe).collect();
    format!("{tests}errors={}", junit.matches("<error").count())
}

#[test]
fn every_case_gives_its_known_results_and_no_prefix_is_valid() {
    for folder in cases("results") {
        let project = Scratch::copy_of(&folder);
        let facts = project.json("case.json");
        let name = facts["artifact"].as_str().unwrap();
        let validation = project.parity(&["validate", name, "--format=json"]).exits(0).json();
        assert_eq!(validation["artifacts"][0]["format"], facts["format"]);
        let results = project.parity(&["convert", ".", "--to=results"]).exits(0).json();
        for (status, count) in facts["counts"].as_object().unwrap() {
            let found = results.as_array().unwrap().iter().filter(|test| test["result"] == *status);
            assert_eq!(*count, found.count(), "{status} in {facts}");
        }
        let bytes = fs::read(folder.join(name)).unwrap();
        for end in (0..bytes.trim_ascii_end().len()).rev().step_by(97) {
            assert!(
                !validate(Artifact::file(name, &bytes[..end]), false.into()).valid,
                "{name} cut at {end}"
            );
        }
    }
}

#[test]
fn a_crashed_test_host_is_a_failure() {
    let report = fs::read_to_string(fixture("results/vstest-host-crash/results.trx")).unwrap();
    let expected = "Till.CartTests::Totals_in_café=passed Till.CartTests::Skipped=skipped \
        Till.CartTests::Adds=passed errors=1";
    assert_eq!(outline(&report), expected);
    let saved = report.replace("utf-8", "utf-16").replace('\n', "\r\n");
    assert_eq!(outline(Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes))), expected);
}

#[test]
fn trx_outcomes() {
    let row = |outcome| {
        format!("<InnerResults><UnitTestResult testName='row' outcome='{outcome}'/></InnerResults>")
    };
    for (attributes, content, expected) in [
        ("outcome='Inconclusive'", "", "A.B::t=skipped errors=0"),
        ("outcome='Timeout'", "", "A.B::t=error errors=1"),
        ("outcome='InProgress'", "", "A.B::t=error errors=1"),
        ("", "", "A.B::t=error errors=1"),
        ("outcome='Failed'", &row("Failed"), "::row=failed errors=0"),
        ("outcome='Passed'", &row("Failed"), "::row=failed errors=0"),
        ("outcome='Failed'", &row("Passed"), "::row=passed A.B::t=failed errors=0"),
    ] {
        let report = format!(
            "<TestRun><TestDefinitions><UnitTest id='1'><TestMethod className='A.B, Lib, Version=1.0'/></UnitTest></TestDefinitions>\
            <Results><UnitTestResult testId='1' testName='t' {attributes}>{content}</UnitTestResult></Results></TestRun>"
        );
        assert_eq!(outline(report), expected);
    }
}

#[test]
fn a_trx_summary_fails_a_run_whose_results_do_not() {
    let crash = "<RunInfos><RunInfo outcome='Error'><Text>crashed</Text></RunInfo></RunInfos>";
    for (outcome, summary, expected) in [
        ("Passed", "<Counters passed='1' failed='0'/>", "::t=passed errors=0"),
        ("Passed", "<Counters failed='1'/>", "::t=passed errors=1"),
        ("Passed", "<Counters aborted='10'/>", "::t=passed errors=1"),
        ("Passed", crash, "::t=passed errors=1"),
        ("Passed", &crash.replace("Error", "Warning"), "::t=passed errors=0"),
        ("Failed", crash, "::t=failed errors=0"),
    ] {
        let report = format!(
            "<TestRun><Results><UnitTestResult testName='t' outcome='{outcome}'/></Results>\
            <ResultSummary outcome='Completed'>{summary}</ResultSummary></TestRun>"
        );
        assert_eq!(outline(report), expected);
    }
}

#[test]
fn nunit_outcomes() {
    for (suite, case, expected) in [
        ("result='Failed' site='Child'", "result='Failed'", "A::t=failed errors=0"),
        ("result='Failed' site='Child'", "result='Failed' label='Invalid'", "A::t=error errors=1"),
        ("result='Passed' failed='1'", "result='Passed'", "A::t=passed errors=1"),
        ("result='Passed' failed='1'", "result='Failed'", "A::t=failed errors=0"),
        ("result='Warning'", "result='Warning'", "A::t=passed errors=0"),
        ("result='Passed'", "result='Inconclusive'", "A::t=skipped errors=0"),
        ("result='Passed'", "result='Lost'", "A::t=error errors=1"),
        ("result='Failed' label='Cancelled'", "result='Passed'", "A::t=passed errors=1"),
        ("result='Failed' site='TearDown'", "result='Failed'", "A::t=failed errors=1"),
    ] {
        let report = format!(
            "<test-run><test-suite name='A' {suite}><test-case name='t' fullname='A.t' {case}/></test-suite></test-run>"
        );
        assert_eq!(outline(report), expected);
    }
}

#[test]
fn durations_and_requirements_are_read() {
    let trx = "<TestRun><Results><UnitTestResult testId='1' testName='t' outcome='Passed' duration='00:01:02.5000000'/></Results>\
        <TestDefinitions><UnitTest id='1'><Properties><Property><Key>roboticks.confirms</Key><Value>R-1</Value></Property>\
        </Properties></UnitTest></TestDefinitions></TestRun>";
    let nunit = "<test-run><test-case name='t' result='Passed' duration='62,5'><properties>\
        <property name='roboticks.confirms' value='R-1'/></properties></test-case></test-run>";
    for report in [trx, nunit] {
        let results = Scratch::new(&[("report", report)])
            .parity(&["convert", "report", "--to=results"])
            .exits(0)
            .json();
        assert_eq!(
            (&results[0]["duration_ms"], &results[0]["confirms"][0]),
            (&62_500.into(), &"R-1".into())
        );
    }
}
