//! What a matrix says of its origin, and what it shows on a bad day.

use parity_core::Digest;
use serde_json::json;

use super::{junit, project, statuses};
use crate::support::{Run, Scratch, fixture};

#[test]
fn the_matrix_says_what_it_was_made_from() {
    let scratch = Scratch::new(&[("r.md", "# A-1: a")]);
    scratch.git(&["init"]);
    scratch.commit();
    let results = junit(&[("confirms", "A-1")])
        .replace("<testsuite>", "<testsuite timestamp='2026-01-02T03:04:05'>")
        + "\n\n";
    scratch.write("junit.xml", &results);
    let trace = |format| {
        scratch.parity(&["trace", "junit.xml", "--requirements=r.md", "--format", format]).exits(0)
    };
    let commit = Run::of(&mut scratch.command("git", &["rev-parse", "HEAD"])).stdout;
    let [listed, traced] =
        ["# A-1: a", &results].map(|text| Digest::of(text.as_bytes()).to_string());
    let expected = json!({
        "commit": commit.trim(), "clean": true, "run_time": "2026-01-02T03:04:05", "parity_version": env!("CARGO_PKG_VERSION"),
        "inputs": [{"role": "requirements", "name": "r.md", "sha256": listed}, {"role": "results", "name": "junit.xml", "sha256": traced}],
    });
    assert_eq!(trace("json").json()["made_from"], expected);
    scratch.write("new.py", "");
    trace("markdown")
        .prints(commit.trim())
        .prints("has changes that are not committed")
        .prints(&traced);

    let events = fixture("gotest/pass/test_output.jsonl");
    let of_go = scratch.parity(&["trace", events.to_str().unwrap(), "--format=json"]).json();
    let second = of_go["made_from"]["run_time"].as_str().unwrap()[14..19].to_owned();
    assert!(std::fs::read_to_string(events).unwrap().lines().next().unwrap().contains(&second));
}

#[test]
fn a_report_shows_given_results_whatever_the_coverage() {
    let scratch = project("winch");
    scratch.write(
        "junit.xml",
        junit(&[("confirms", "REQ-1")]).replace("</testcase>", "<failure/></testcase>"),
    );
    let report = || {
        scratch
            .parity(&["report", "--results=junit.xml", "--requirements=requirements.yaml"])
            .exits(0)
            .says("2 failing, 1 gap")
    };
    report().says("Coverage is not judged");
    scratch.write("clover.xml", "SF:src/winch/load.py\nDA:1,1\nend_of_record\n");
    report();
    scratch.parity(&["test"]).exits(0);
    scratch.edit("src/winch/load.py", "500", "5000");
    report().says("src/winch/load.py has changed");
    scratch.parity(&["test"]).exits(1);
    report().says("✗ In the last `parity test`, tests/test_load.py failed");
}

#[test]
fn a_failed_attempt_is_no_pass_and_lost_failures_stay_red() {
    let scratch = Scratch::copy_of(&fixture("junit/pytest-rerunfailures"));
    assert_eq!(statuses(&scratch, &["junit.xml"], 1), "REQ-1:confirmed REQ-2:unconfirmed");

    scratch.write("linked.xml", junit(&[("confirms", "A")]));
    scratch.write(
        "lost.xml",
        "<testsuites><testsuite name='tax' tests='1' failures='1'/></testsuites>",
    );
    for to in ["junit", "results"] {
        scratch
            .parity(&["convert", "linked.xml", "lost.xml", "--to", to, "-o", to])
            .exits(0)
            .says("suite-failure");
        scratch.parity(&["trace", to]).exits(1).prints("1 fault");
    }
    assert!(scratch.read("junit").contains(r#"<testsuites tests="2" failures="0" errors="1""#));
}
