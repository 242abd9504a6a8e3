//! `parity validate`.

use serde_json::json;

use super::LCOV;
use crate::support::{Scratch, fixture};

#[test]
fn all_problems_are_listed_with_their_places() {
    let bad =
        r#"{"version":2,"files":[{"path":"a","lines":[{"line":0,"coveredBy":[]}]},{"lines":[]}]}"#;
    let project = Scratch::new(&[("good", LCOV), ("bad", bad)]);
    project.parity(&["validate", "good"]).exits(0).prints("valid    lcov         good");
    project.parity(&["validate", "good", "bad"]).exits(1).prints("2 artifacts, 3 errors");
    let result = project.parity(&["validate", "bad", "--format=json"]).exits(1).json();
    let problems = result["artifacts"][0]["problems"].as_array().unwrap();
    let places: Vec<_> = problems.iter().map(|problem| &problem["location"]).collect();
    assert_eq!(json!(places), json!(["/files/0/lines/0/line", "/files/1/path", "/version"]));
}

#[test]
fn an_unreadable_path_still_gives_json() {
    let project = Scratch::new(&[("good", LCOV)]);
    let result = project.parity(&["validate", "absent", "good", "--format=json"]).exits(2).json();
    assert_eq!(result["artifacts"][0]["problems"][0]["code"], "unreadable");
    assert_eq!((&result["valid"], &result["artifacts"][1]["valid"]), (&json!(false), &json!(true)));
}

#[test]
fn a_stored_set_with_evidence_of_version_one_still_opens() {
    let project = Scratch::copy_of(&fixture("stored/per-test-v1"));
    project.parity(&["validate", "."]).exits(0).prints("0 errors, 0 warnings");
    // Only the evidence knows that line 2 is the one that was missed.
    project.parity(&["convert", ".", "--to", "lcov"]).exits(0).prints("DA:1,1\nDA:2,0\nDA:3,1\n");
}

#[test]
fn a_config_has_all_its_problems_listed_in_the_order_of_its_lines() {
    let good = "structure:\n  - name: App\n    paths: {source: src, test: tests}\n";
    let project = Scratch::new(&[("parity.yaml", good), ("broken.yml", "a: [")]);
    project.parity(&["validate", "parity.yaml"]).exits(0).prints("valid    config");
    project.parity(&["validate", "broken.yml"]).exits(1).prints("not valid YAML");
    project.parity(&["convert", "parity.yaml", "--to", "lcov"]).exits(2).says("not coverage");
    project.write("parity.yaml", format!("min_coverage: 120\n{good}    rulez: []\nzeal: 1\n"));
    let result = project.parity(&["validate", "parity.yaml", "--format=json"]).exits(1).json();
    let problems = result["artifacts"][0]["problems"].as_array().unwrap();
    let places: Vec<_> = problems.iter().map(|problem| &problem["location"]).collect();
    assert_eq!(json!(places), json!(["line 1", "line 5", "line 6"]));
    assert!(problems.iter().all(|problem| problem["file"] == "parity.yaml"));
}

#[test]
fn a_report_in_a_folder_that_cannot_be_read_is_named() {
    let project = Scratch::new(&[("all/a.info", LCOV)]);
    project.write("all/b.info.gz", b"\x1f\x8b\x08\0\0\0\0\0");
    project.parity(&["validate", "all"]).exits(0).prints("b.info.gz: passed over");
    std::os::unix::fs::symlink("gone", project.path("all/c.info")).unwrap();
    project.parity(&["validate", "all"]).exits(2).prints("error[unreadable]: all/c.info");
}

#[test]
fn a_config_error_names_the_space_that_cannot_be_seen() {
    for (config, help) in [
        ("test:\n\tcommand: x\n", "indent with spaces"),
        ("test:\n  command:\u{a0}x\n  coverage: y\n", "no-break space"),
    ] {
        let project = Scratch::new(&[("parity.yaml", config)]);
        project.parity(&["validate", "parity.yaml"]).exits(1).prints(help);
    }
}
