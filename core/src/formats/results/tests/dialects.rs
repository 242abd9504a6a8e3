//! The traits of real JUnit files, and what is written for results that JUnit has no word for.

use super::{read, refusal, to_json, to_junit};
use crate::formats::results::{Case, Fault, Results, Status, Suite, Time};

fn case(rest: &str) -> (Case, Vec<&'static str>) {
    let (mut results, codes) =
        read(&format!("<testsuite><testcase name='a' {rest}</testcase></testsuite>"));
    (results.cases.remove(0), codes)
}

#[test]
fn the_worst_sign_decides_a_result() {
    for (rest, status) in [
        ("><warning/><flakyFailure/><flakyError/>", Status::Passed),
        ("status='run' result='completed'>", Status::Passed),
        ("status='notrun'>", Status::Skipped),
        ("status='run' result='skipped'>", Status::Skipped),
        ("status='disabled'>", Status::Skipped),
        ("status='NOT_RUN'>", Status::Skipped),
        ("result='xfail'>", Status::Skipped),
        ("><skip/>", Status::Skipped),
        ("><failed/>", Status::Failed),
        ("status='run' result='interrupted'>", Status::Error),
        ("status='timed out'>", Status::Error),
        ("status='FAILED'>", Status::Failed),
        ("status='fail'><skipped/>", Status::Failed),
        ("status='notrun'><failure/>", Status::Failed),
        ("status='passed'><failure/>", Status::Failed),
        ("><skipped/><failure/>", Status::Failed),
        ("><rerunFailure/>", Status::Failed),
        ("><failure/><rerunError/>", Status::Failed),
        ("><details><failure/></details>", Status::Failed),
        ("><failure/><error/>", Status::Error),
        ("><system-out><error>printed</error></system-out>", Status::Passed),
    ] {
        assert_eq!(case(rest).0.status, status, "{rest}");
    }
}

#[test]
fn times_are_read_in_any_locale_and_never_guessed() {
    for (text, milliseconds) in [
        ("0.0825", Some(83)),
        ("0.0004", Some(0)),
        ("1.005", Some(1005)),
        ("-0.000000", Some(0)),
        ("1.0E-2", Some(10)),
        (" 3 ", Some(3000)),
        ("1,250", Some(1250)),
        ("1,250.5", Some(1_250_500)),
        ("1.250,5", Some(1_250_500)),
        ("1,000,000", Some(1_000_000_000)),
        ("NaN", None),
        ("-1", None),
        ("1e400", None),
        ("3s", None),
    ] {
        let (case, codes) = case(&format!("time='{text}'>"));
        assert_eq!(case.duration_ms(), milliseconds, "{text}");
        assert_eq!(codes == ["invalid-time"], milliseconds.is_none(), "{text}");
        assert_eq!(case.attributes.is_empty(), milliseconds.is_some(), "{text}");
    }
    assert_eq!(case(">"), case("time=''>"));
    assert_eq!(case(">").0.time, None);
}

#[test]
fn an_attempt_keeps_its_own_trace_and_output() {
    let surefire = ">\n <flakyFailure>\n <stackTrace> at a</stackTrace>\n <system-out>first</system-out>\n</flakyFailure><system-out>sec</system-out><system-out>ond</system-out>";
    let nextest = surefire.replace("\n <stackTrace> at a</stackTrace>", "at a");
    for (rest, trace) in [(surefire, " at a"), (&nextest, "at a")] {
        let (case, _) = case(rest);
        let attempt = &case.notes[0];
        assert_eq!((&*attempt.text, &*attempt.output.stdout), (trace, "first"));
        assert_eq!(case.output.stdout, "second");
    }
}

#[test]
fn a_link_may_be_an_attribute_or_the_text_of_a_property() {
    for rest in [
        "roboticks.confirms='REQ-1'>",
        "><properties><property name='roboticks.confirms'>\n REQ-1\n</property></properties>",
    ] {
        assert_eq!(case(rest).0.links().confirms, ["REQ-1".into()], "{rest}");
    }
}

#[test]
fn no_case_hides_in_an_unusual_place() {
    let xml = "<testsuites><testsuites><group><testcase name='a'><testcase name='b'><failure/></testcase></testcase></group></testsuites></testsuites>";
    let statuses: Vec<_> = read(xml).0.cases.iter().map(|case| case.status).collect();
    assert_eq!(statuses, [Status::Passed, Status::Failed]);
}

#[test]
fn a_failure_outside_any_case_warns_and_is_kept() {
    let (results, codes) = read("<testsuite name='s'><error message='no database'/></testsuite>");
    assert_eq!((results.failures_outside_cases().count(), codes), (1, vec!["suite-failure"]));
    assert_eq!(read(&to_junit(&results)).0, results);
}

#[test]
fn input_past_a_limit_or_of_another_kind_is_refused() {
    let attributes: String = (0..2000).map(|index| format!(" a{index}=''")).collect();
    assert_eq!(refusal(&"<testsuite>".repeat(200)).code, "too-deep");
    assert_eq!(refusal(&format!("<testsuite{attributes}/>")).code, "too-large");
    assert_eq!(refusal("<testsuite a='1' a='2'/>").code, "malformed-xml");
    assert_eq!(refusal("<coverage/>").code, "wrong-format");
}

#[test]
fn go_results_are_gathered_by_package_and_never_look_green() {
    let fault =
        Fault { name: "[build]".into(), message: "no build".into(), trace: "a.go:1".into() };
    let suite = |name: &str| Suite { name: name.into(), ..Suite::default() };
    let mut results = Results {
        suites: vec![suite("a"), suite("b"), Suite { faults: vec![fault], ..suite("c") }],
        cases: vec![
            Case::new(0, "a", "TestHangs", Status::Incomplete),
            Case::new(1, "b", "BenchmarkSum", Status::Benchmarked),
            Case::new(0, "a", "TestFails", Status::Failed),
        ],
    };
    results.cases[0].time = Some(Time::estimated(1_500_000));
    let expected = r#"
<testsuites tests="4" failures="1" errors="2" skipped="0">
  <testsuite name="a" tests="2" failures="1" errors="1" skipped="0">
    <testcase classname="a" name="TestHangs" time="0.0015">
      <properties>
        <property name="duration_source" value="estimated"/>
      </properties>
      <error message="the test did not finish"/>
    </testcase>
    <testcase classname="a" name="TestFails">
      <failure/>
    </testcase>
  </testsuite>
  <testsuite name="b" tests="1" failures="0" errors="0" skipped="0">
    <testcase classname="b" name="BenchmarkSum"/>
  </testsuite>
  <testsuite name="c" tests="1" failures="0" errors="1" skipped="0">
    <testcase classname="c" name="[build]">
      <error message="no build">a.go:1</error>
    </testcase>
  </testsuite>
</testsuites>
"#;
    assert_eq!(to_junit(&results).split_once("-->").unwrap().1, expected);
    assert_eq!(super::from_json(&to_json(&results)).0, results);
}
