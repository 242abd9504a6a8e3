//! Tests of the view model. `tests/pages` draws it in a browser.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::results::CASE_LIMIT;
use super::{Page, PageStatus};
use crate::formats::results::{Case, Fault, Results, Status, Suite, Time};
use crate::testing::{folder, seeded};
use crate::workspace::viewer::inspect;

const CONFIG: &str = "settings: {source_extension: .js, test_pattern: '{dir}/{name}.test.js'}
coverage_xml: lcov.info
structure: [{name: All, paths: {source: src, test: test}, rules: [matched-coverage: 60]}]";
const LCOV: &str = "TN:test/a.test.js\nSF:src/a.js\nDA:1,1\nend_of_record
SF:src/b.js\nDA:1,1\nDA:2,1\nDA:4,1\nDA:5,0\nend_of_record
TN:test/b.test.js\nSF:src/b.js\nDA:1,1\nDA:2,0\nDA:4,0\nDA:5,0\nend_of_record\n";
const PROJECT: [(&str, &str); 6] = [
    ("parity.yaml", CONFIG),
    ("lcov.info", LCOV),
    ("src/a.js", "a"),
    ("src/b.js", "b"),
    ("test/a.test.js", ""),
    ("test/b.test.js", ""),
];

fn inspected(files: &[(&str, &str)]) -> Value {
    json!(inspect(&folder(files)))
}

fn results_of(statuses: impl IntoIterator<Item = Status>) -> Results {
    let cases = statuses.into_iter().map(|status| Case::new(0, "suite", "case", status));
    Results { suites: vec![Suite::default()], cases: cases.collect() }
}

#[test]
fn the_worst_file_comes_first_with_the_marks_and_tests_of_its_lines() {
    let page = &inspected(&PROJECT)["page"];
    assert_eq!(page["status"], "failed");
    assert_eq!(page["coverage"]["own"], 62.5);
    let worst = &page["coverage"]["files"][0];
    let shown = ["path", "all", "own", "looks_covered", "lines", "marks", "runs", "own_tests"];
    assert_eq!(
        json!(shown.map(|name| &worst[name])),
        json!(["src/b.js", 75.0, 25.0, true, [1, 2, 4, 5], "ottn", [[0, 0, 3], [1, 0, 1]], [1]])
    );
}

#[test]
fn coverage_with_no_config_has_not_passed() {
    let inspection = inspected(&[("lcov.info", LCOV)]);
    assert_eq!(inspection["page"]["status"], "unjudged");
    assert_eq!(inspection["artifacts"][0]["verified"], false);
    assert_eq!(inspection["downloads"], json!(["lcov", "cobertura", "clover"]));
}

#[test]
fn a_folder_beside_a_report_gives_its_sources() {
    let page = &inspected(&PROJECT[1..])["page"];
    assert_eq!(page["problems"], json!([]));
    assert_eq!(page["coverage"]["files"][0]["source"], "b");
}

#[test]
fn coverage_cannot_put_a_file_that_is_not_the_projects_on_a_page() {
    let lcov = "SF:.git/config\nDA:1,1\nend_of_record\n";
    let inspection = inspected(&[("lcov.info", lcov), (".git/config", "token")]);
    assert_eq!(inspection["page"]["coverage"]["files"][0]["path"], ".git/config");
    assert!(!inspection.to_string().contains("token"));
}

#[test]
fn nothing_or_damage_gives_a_problem_and_no_verdict() {
    let damaged = [("good.info", LCOV), ("cut.info", &LCOV[..30])];
    for files in [&[][..], &damaged, &PROJECT[2..], &[PROJECT[0], PROJECT[2]]] {
        let inspection = inspected(files);
        assert_eq!(inspection["page"]["status"], "error", "{files:?}");
        assert_eq!(inspection["page"]["problems"][0]["severity"], "error");
        assert_eq!(inspection["downloads"], json!([]));
    }
}

#[test]
fn results_pass_only_if_a_test_did() {
    let status = |cases: &str| {
        let junit = format!("<testsuite name='s'>{cases}</testsuite>");
        inspected(&[("junit.xml", &junit)])["page"]["status"].clone()
    };
    assert_eq!(status("<testcase name='a'/>"), "passed");
    assert_eq!(status("<testcase name='a'><skipped/></testcase>"), "failed");
    assert_eq!(status("<testcase name='a'/><error message='set-up'/>"), "failed");
    assert_eq!(status(""), "failed");
}

#[test]
fn a_failure_past_the_limit_is_still_listed() {
    let mut page = Page::new("many");
    page.find(PageStatus::Passed, "the runner exited 0");
    page.add_results(&results_of(
        [Status::Passed].repeat(CASE_LIMIT).into_iter().chain([Status::Incomplete]),
    ));
    let page = json!(page);
    assert_eq!(page["status"], "failed");
    assert_eq!(page["results"]["omitted"], 1);
    assert_eq!(page["results"]["cases"][0]["number"], CASE_LIMIT + 1);
}

#[test]
fn faults_repeats_and_estimates_are_labelled() {
    let mut results = results_of([Status::Passed]);
    (results.cases[0].ordinal, results.cases[0].time) = (2, Some(Time::estimated(1_500_000)));
    let fault = Fault { name: "build".into(), message: "it failed".into(), trace: "x.go:1".into() };
    results.suites[0].faults.push(fault);
    let mut page = Page::new("go");
    page.add_results(&results);
    let cases = &json!(page)["results"]["cases"];
    assert_eq!([&cases[0]["status"], &cases[0]["output"][0]["text"]], ["error", "x.go:1"]);
    assert_eq!(
        json!(["name", "duration_ms", "estimated"].map(|name| &cases[1][name])),
        json!(["case (run 2)", 1.5, true])
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..seeded() })]

    #[test]
    fn any_text_comes_back_from_the_page_and_adds_no_tag(text in r"(</script>|<!--|<|\\|\PC){0,12}") {
        let written = |text: &str| {
            let (mut page, mut bytes) = (Page::new(text), Vec::new());
            page.find(PageStatus::Failed, text);
            page.write_html(&mut bytes).unwrap();
            String::from_utf8(bytes).unwrap()
        };
        let html = written(&text);
        prop_assert_eq!(html.matches('<').count(), written("").matches('<').count());
        let data = html.split_once(r#"id="page">"#).unwrap().1.split_once("</script>").unwrap().0;
        prop_assert_eq!(&serde_json::from_str::<Value>(data).unwrap()["title"], &text);
    }
}
