use serde_json::{Value, json};

use super::*;
use crate::formats::artifact::Output;
use crate::testing;

fn lcov(records: &str) -> String {
    let section = |record: &str| {
        let (path, hits) = record.split_once('=').unwrap();
        format!("TN:\nSF:{path}\nDA:1,{hits}\nLF:1\nLH:{}\nend_of_record\n", u8::from(hits != "0"))
    };
    records.split(' ').map(section).collect()
}

/// The page and the download must both have just these files, with these hits.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &str) {
    let (folder, mut written) = (testing::folder(files), Vec::new());
    let Output::File(document) = download(&folder, Format::Lcov).unwrap() else { panic!() };
    document.write(&mut written).unwrap();
    assert_eq!(String::from_utf8(written).unwrap(), lcov(expected));
    let page = serde_json::to_value(inspect(&folder).page).unwrap();
    let shown =
        page["coverage"]["files"].as_array().unwrap().iter().map(|file| file["path"].as_str());
    assert!(
        std::collections::BTreeSet::from_iter(shown)
            .into_iter()
            .eq(expected.split(' ').map(|record| record.split('=').next())),
        "{page}"
    );
}

#[test]
fn reports_with_no_sources_are_placed_together() {
    let xml = "<coverage><sources><source>/ci/shop/pkg</source></sources><packages><class filename='a.py'>\
            <lines><line number='1' hits='1'/></lines></class></packages></coverage>";
    for name in ["a.xml", "z.xml"] {
        check(&[(name, xml), ("m.info", &lcov("pkg/a.py=1"))], "pkg/a.py=2");
    }
    for (one, other, expected) in [
        (
            "/ci/shop/web/a.js=1",
            "/ci/shop/api/a.js=0 /ci/shop/b.js=0",
            "api/a.js=0 b.js=0 web/a.js=1",
        ),
        ("/ci/shop/src/a.js=1", "/ci/shop/src/b/c.js=0", "src/a.js=1 src/b/c.js=0"),
        (r"C:\ci\src\a.js=1", "/home/ci/src/a.js=1", "src/a.js=2"),
        ("/a/b.c=1", "/usr/d.h=0", "a/b.c=1 usr/d.h=0"),
        ("https://host/0a1b/src/a.cs=1", "https://host/0a1b/b.cs=0", "b.cs=0 src/a.cs=1"),
    ] {
        check(&[("1.info", &lcov(one)), ("2.info", &lcov(other))], expected);
    }
}

#[test]
fn each_package_keeps_its_own_report() {
    let (missed, ran) = (lcov("lib/a.js=0"), lcov("lib/a.js=1"));
    let files = [
        ("shop/lcov.info", &*missed),
        ("shop/lib/a.js", "a"),
        ("shop/pay/lcov.info", &ran),
        ("shop/pay/lib/a.js", "a"),
    ];
    check(&files, "lib/a.js=0 pay/lib/a.js=1");
}

const CONFIG: &str = "settings: {source_extension: .js, test_suffix: .test}
coverage_xml: lcov.info
structure: [{paths: {source: src, test: test}, rules: [matched-coverage: 60]}]";
const PASSING: &str = "<testsuite name='s'><testcase name='a'/></testsuite>";
const FAILING: &str = "<testsuite name='s'><testcase name='b'><failure/></testcase></testsuite>";
const FAILED_RUN: &str =
    r#"{"version":1,"notPassed":{"test/a.test.js":{"sinceMs":1,"failure":"exited with 1"}}}"#;

type Files = Vec<(String, String)>;

fn own_coverage(hits: u8) -> String {
    format!("TN:test/a.test.js\nSF:src/a.js\nDA:1,{hits}\nend_of_record\n")
}

/// A project whose one line ran so often. With `None` it has no coverage.
fn project(root: &str, hits: Option<u8>) -> Files {
    let files = [("parity.yaml", CONFIG), ("src/a.js", "a"), ("test/a.test.js", "")];
    let files = files.map(|(path, text)| (path, text.to_owned())).into_iter();
    let files = files.chain(hits.map(|hits| ("lcov.info", own_coverage(hits))));
    files.map(|(path, text)| (format!("{root}{path}"), text)).collect()
}

/// The headline, and the paths that were not read.
#[track_caller]
fn shown(files: &Files, more: &[(&str, &str)], headline: &str, unread: &[&str]) -> Value {
    let files = files.iter().map(|(path, text)| (&**path, &**text));
    let found = json!(inspect(&testing::folder(&Vec::from_iter(files.chain(more.to_vec())))));
    let paths = Vec::from_iter(found["unread"].as_array().unwrap().iter().map(|one| &one["path"]));
    assert_eq!(json!([found["headline"], paths]), json!([headline, unread]), "{found:#}");
    found
}

#[test]
fn a_project_keeps_its_verdict_at_any_depth_and_beside_anything() {
    for (hits, verdict) in [(0, "failed"), (1, "passed")] {
        for root in ["", "shop/", "repo/apps/shop/"] {
            shown(&project(root, Some(hits)), &[], verdict, &[]);
        }
        let files = project("repo/shop/", Some(hits));
        shown(&files, &[("notes.txt", "Dear diary")], verdict, &["notes.txt"]);
        shown(&files, &[("repo/web/tsconfig.json", "{ // no\n}")], verdict, &["repo/web"]);
        shown(&files, &[("other.info", &own_coverage(1 - hits))], verdict, &["other.info"]);
        shown(&files, &[("repo/shop/junit.xml", FAILING)], verdict, &["repo/shop/junit.xml"]);
        shown(&files, &[("repo/shop/demo/parity.yaml", CONFIG)], verdict, &[]);
        shown(&files, &[("junit.xml", PASSING)], verdict, &[]);
        shown(&files, &[("repo/ci/junit.xml", FAILING)], "failed", &[]);
        shown(&files, &[("junit.xml", &FAILING[..30])], "invalid", &[]);
        shown(&files, &[("junit.xml", "")], "invalid", &[]);
        shown(&project("shop/", None), &[("ci.info", &own_coverage(hits))], verdict, &[]);
    }
}

#[test]
fn a_project_that_cannot_be_judged_is_never_valid() {
    shown(&project("shop/", None), &[("junit.xml", PASSING)], "error", &[]);
    let found =
        shown(&[project("a/", Some(1)), project("b/", Some(0))].concat(), &[], "error", &[]);
    assert_eq!(found["page"]["problems"][0]["message"], "there are several projects: a, b");
}

#[test]
fn a_failed_run_is_shown_wherever_its_outcome_lies() {
    let passing = project("repo/shop/", Some(1));
    for (files, path) in [
        (&passing, "repo/shop/.parity/per-test/outcome.json"),
        (&passing, "ci/per-test/outcome.json"),
        (&Files::new(), "outcome.json"),
    ] {
        let found = shown(files, &[(path, FAILED_RUN)], "error", &[]);
        assert_eq!(found["page"]["results"]["cases"][0]["message"], "exited with 1", "{path}");
    }
    let more = [("repo/shop/.parity/per-test/outcome.json", FAILED_RUN), ("junit.xml", PASSING)];
    shown(&passing, &more, "failed", &[]);
}

#[test]
fn coverage_and_results_are_shown_together() {
    let (none, coverage) = (Files::new(), lcov("src/a.js=1"));
    for (junit, headline) in [(PASSING, "valid"), (FAILING, "failed")] {
        let files = [
            ("ci/lcov.info", &*coverage),
            ("ci/junit.xml", junit),
            ("ci/src/a.js", "a"),
            ("ci/html/a/index.html", "<html>"),
        ];
        let page = &shown(&none, &files, headline, &["ci/html"])["page"];
        assert_eq!(
            json!([page["coverage"]["global"], page["results"]["total"]]),
            json!([100.0, 1])
        );
    }
}

#[test]
fn advice_has_no_flag_and_no_raw_bytes() {
    let found = shown(&Files::new(), &[("logo.png", "\u{1}PNG`\0\0")], "invalid", &[]);
    let message = found["page"]["problems"][0]["message"].as_str().unwrap();
    assert!(message.ends_with("starts with (bytes that are not text)"), "{message}");
    for (help, expected) in [
        ("run it again, or pass --allow-stale to use them; or wait", Some("run it again; or wait")),
        ("give --no-coverage if that is meant", None),
    ] {
        let mut problem = Code::StaleReports.error("old").with_help(help);
        advice::fit(&mut problem);
        assert_eq!(problem.help.as_deref(), expected);
    }
}
