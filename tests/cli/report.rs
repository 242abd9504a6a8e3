//! `parity report`. `tests/pages` opens its page in a browser.

use serde_json::{Value, json};

use crate::support::{Scratch, cases, fixture};

const PAGE: &str = ".parity/report.html";

fn sample() -> Scratch {
    Scratch::copy_of(&fixture("sample"))
}

fn model(html: &str) -> Value {
    let data = html.split_once(r#"id="page">"#).unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str(data).unwrap()
}

#[test]
fn writes_the_same_page_wherever_the_project_is() {
    let project = sample();
    project.parity(&["report"]).exits(0).says("3 of 11 files fail").says(PAGE);
    let elsewhere = sample().parity(&["report", "-o", "-"]).exits(0);
    assert!(project.read(PAGE) == elsewhere.stdout);
    assert_eq!(model(&elsewhere.stdout)["results"]["total"], 20);
}

#[test]
fn agrees_with_the_check_on_every_compatibility_project() {
    for case in cases("compat") {
        let project = Scratch::copy_of(&case);
        let check = project.parity(&["check", "--format", "json"]).json();
        let page = model(&project.parity(&["report", "-o", "-"]).stdout);
        let expected = match (&check["error"], &check["passed"]) {
            (Value::Null, Value::Bool(true)) => "passed",
            (Value::Null, _) => "failed",
            _ => "error",
        };
        assert_eq!(page["status"], expected, "{case:?}");
        assert_eq!(page["coverage"]["global"].as_f64(), check["global_coverage"].as_f64());
    }
}

#[test]
fn a_page_with_no_verdict_replaces_the_old_one() {
    let project = sample();
    project.parity(&["report"]).exits(0);
    project.edit("src/fares/peak.js", "6.5", "7");
    project.parity(&["report"]).exits(2).says("src/fares/peak.js has changed");
    assert_eq!(model(&project.read(PAGE))["status"], "error");

    project.parity(&["report", "--allow-stale"]).exits(0).says("warning[stale-reports]");
    let page = model(&project.read(PAGE));
    let files = page["coverage"]["files"].as_array().unwrap().iter();
    let noted = files.filter(|file| file["source_note"].is_string()).map(|file| &file["path"]);
    assert_eq!(noted.collect::<Vec<_>>(), ["src/fares/peak.js"]);
}

#[test]
fn a_failure_in_the_baseline_is_not_plain_green() {
    let project = sample();
    project.parity(&["check", "--update-baseline"]).exits(0);
    project.parity(&["report"]).exits(0).says("the baseline excuses 3");
    let page = model(&project.read(PAGE));
    assert_eq!([&page["status"], &page["coverage"]["files"][0]["status"]], ["passed", "tolerated"]);

    project.parity(&["report", "--requirements", "requirements.yaml"]).exits(0);
    assert_eq!(model(&project.read(PAGE))["status"], "failed");
}

#[test]
fn results_need_no_project() {
    let project = Scratch::new(&[("junit.xml", "<testsuite><testcase name='a'/></testsuite>")]);
    project.parity(&["report"]).exits(2).says("parity init");
    assert!(!project.path(".parity").exists());
    project.parity(&["report", "--results", "junit.xml", "--config", "x.yaml"]).exits(2);
    project.parity(&["report", "--results", "junit.xml", "-o", "a/b.html"]).exits(0);
    let counts = &model(&project.read("a/b.html"))["results"]["counts"];
    assert_eq!(*counts, json!([{"status": "passed", "amount": 1}]));
}

#[test]
fn only_a_page_is_replaced() {
    let project = sample();
    let config = project.read("parity.yaml");
    project.parity(&["report", "-o", "parity.yaml"]).exits(2).says("is not an HTML page");
    assert_eq!(project.read("parity.yaml"), config);
    project.parity(&["report", "-o", "src"]).exits(2).says("this is a folder");
}
