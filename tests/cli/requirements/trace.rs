use std::fs;

use serde_json::{Value, json};

use super::{junit, project};
use crate::support::{Run, Scratch, fixture};

const MIXED: [&str; 4] = ["trace", "junit.xml", "--requirements", "requirements.yaml"];

fn mixed(scratch: &Scratch, more: &[&str]) -> Run {
    scratch.parity(&[&MIXED, more].concat())
}

fn code(matrix: &Value) -> Vec<&Value> {
    matrix["requirements"].as_array().unwrap().iter().map(|one| &one["code"]).collect()
}

#[test]
fn each_format_shows_every_status() {
    let scratch = project("mixed");
    for (format, file) in [("table", "txt"), ("json", "json"), ("markdown", "md"), ("csv", "csv")] {
        let run = mixed(&scratch, &["--format", format]).exits(1);
        assert_eq!(run.stdout, scratch.read(format!("matrix.{file}")));
        assert_eq!(run.stderr, "");
    }
}

#[test]
fn a_stored_run_gives_the_matrix_of_its_junit() {
    let (scratch, stored) = (project("mixed"), fixture("stored/run-v1/test-runs/42/results.json"));
    let run = scratch.parity(&["trace", stored.to_str().unwrap(), MIXED[2], MIXED[3]]);
    assert_eq!(run.exits(1).stdout, scratch.read("matrix.txt"));
}

#[test]
fn a_missed_deadline_fails_only_when_enforced() {
    let status = |run: Run| run.json()["requirements"][1]["status"].clone();
    let scratch = project("mixed");
    assert_eq!(status(mixed(&scratch, &["--format=json"])), "confirmed");
    assert_eq!(status(mixed(&scratch, &["--format=json", "--enforce-deadlines"])), "failing");
}

#[test]
fn it_passes_only_with_requirements_that_are_all_confirmed_and_known() {
    let scratch = Scratch::new(&[
        ("junit.xml", &junit(&[("confirms", "A,B")])),
        ("stock.xml", &junit(&[])),
        ("requirements.yaml", "[{external_id: A, title: a}]"),
    ]);
    scratch.parity(&["trace", "junit.xml"]).exits(0).prints("2 of 2 requirements confirmed");
    scratch.parity(&["trace", "junit.xml", "--strict"]).exits(1).prints("no test names");
    scratch.parity(&["trace", "stock.xml"]).exits(1).prints("no test names a requirement");
    mixed(&scratch, &[]).exits(1).prints("1 of 1 requirement confirmed, 1 unknown id");
    scratch.write("requirements.yaml", "[]");
    mixed(&scratch, &[]).exits(1).prints("the requirements file lists none");
}

#[test]
fn what_cannot_be_read_gives_no_matrix() {
    let scratch = project("mixed");
    let whole = scratch.read("junit.xml");
    scratch.write("cut.xml", &whole[..whole.find("<failure").unwrap()]);
    scratch.write("zero.xml", whole.replace(r#"version" value="2""#, r#"version" value="0""#));
    scratch.write("lcov.info", "SF:junit.xml\nDA:1,1\nend_of_record\n");
    for (arguments, code) in [
        (&["cut.xml"][..], "truncated"),
        (&["junit.xml", "zero.xml"], "unsupported-version"),
        (&["absent.xml"], "unreadable"),
        (&[], "no-results"),
        (&["junit.xml", "--requirements", "absent.yaml"], "unreadable"),
        (&["junit.xml", "--requirements", "junit.xml"], "requirements-invalid"),
        (&["junit.xml", "--coverage", "lcov.info"], "no-attribution"),
    ] {
        let refusal =
            scratch.parity(&[&["trace", "--format=json"], arguments].concat()).exits(2).json();
        assert_eq!((&refusal["passed"], &refusal["error"]["code"]), (&json!(false), &json!(code)));
    }
}

#[test]
fn a_broken_run_fails_the_trace_in_every_form_that_it_takes() {
    let scratch = Scratch::new(&[
        ("linked.xml", &junit(&[("confirms", "A")])),
        ("empty-suite.xml", "<testsuite name='s'><error message='no database'/></testsuite>"),
    ]);
    let events = |name: &str| fixture("gotest").join(name).join("test_output.jsonl");
    let runner = |name: &str| fixture("junit").join(name).join("junit.xml");
    let broken = ["build-failure", "testmain-failure", "timeout", "os-exit", "panic"].map(events);
    let unloaded = ["pytest-collection-error", "vitest", "gotestsum-broken-packages"].map(runner);
    let whole = fs::read_to_string(events("pass")).unwrap();
    scratch.write("cut.jsonl", &whole[..whole.len() - 20]);
    let own = ["empty-suite.xml", "cut.jsonl"].map(|name| scratch.path(name));
    let failing = broken.into_iter().chain(unloaded).chain(own).map(|input| (input, 1));
    // These have failures too, but none that keeps another test from running.
    for (input, status) in failing.chain([(events("fail"), 0), (runner("pytest"), 0)]) {
        let inputs = [input.to_str().unwrap(), "linked.xml"];
        let convert =
            |to| scratch.parity(&[&["convert", "--to", to, "-o", to], &inputs[..]].concat());
        convert("junit").exits(0);
        convert("results").exits(0);
        scratch.parity(&["ingest", "junit", "--store", "runs", "--run-id", "1"]).exits(0);
        for form in [&inputs[..], &["junit"], &["results"], &["runs/test-runs/1/results.json"]] {
            let run = scratch.parity(&[&["trace"], form].concat());
            assert_eq!(run.status, Some(status), "{inputs:?} as {form:?}\n{}", run.stdout);
            run.prints("1 of 1 requirement confirmed");
        }
    }
}

#[test]
fn a_stored_run_whose_upload_failed_is_not_traced() {
    let scratch = Scratch::new(&[("a.xml", &junit(&[("confirms", "A")]))]);
    scratch.parity(&["ingest", "a.xml", "--store", "runs", "--run-id", "1"]).exits(0);
    scratch.parity(&["trace", "runs/test-runs/1"]).exits(0);
    fs::remove_file(scratch.path("runs/test-runs/1/results.json")).unwrap();
    for folder in ["runs", "runs/test-runs/1/"] {
        scratch.parity(&["trace", folder]).exits(2).says("the run `1` has no results.json");
    }
}

#[test]
fn a_requirements_file_saved_on_windows_reads_the_same() {
    let scratch = project("mixed");
    let text = format!("\u{feff}{}", scratch.read("requirements.yaml").replace('\n', "\r\n"));
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), utf16] {
        scratch.write("requirements.yaml", bytes);
        assert_eq!(mixed(&scratch, &[]).stdout, scratch.read("matrix.txt"));
    }
}

#[test]
fn users_text_stays_text_in_every_format() {
    let listed = r#"[{external_id: "=1+1", title: "@all | <b>\e[2J", text: " -2"}]"#;
    let scratch = Scratch::new(&[
        ("junit.xml", &junit(&[("confirms", "=1+1")]).replace(r#""c""#, r#""+c""#)),
        ("requirements.yaml", listed),
    ]);
    mixed(&scratch, &["--format=csv"])
        .exits(0)
        .prints("\n'=1+1,'@all | <b>\u{1b}[2J,,confirmed,'+c::t,passed,,,'-2\n");
    mixed(&scratch, &["--format=markdown"]).prints(r"| \@<!---->all \| &lt;b&gt;\\u{1b}\[2J |");
    mixed(&scratch, &[]).prints(r"<b>\u{1b}[2J");
}

#[test]
fn pytest_results_lead_to_lines_while_the_evidence_is_fresh_and_whole() {
    let scratch = project("winch");
    let trace = |more: &[&str]| {
        scratch.parity(
            &[&["trace", "--requirements", "requirements.yaml", "--format=json"], more].concat(),
        )
    };
    trace(&[]).exits(2).says("no-results");
    scratch.parity(&["test"]).exits(0);
    let kept = trace(&[]).exits(0);
    assert_eq!(kept.stderr.matches("missing-version").count(), 1);
    let lines = [
        &json!([]),
        &json!([{"path": "src/winch/brake.py", "lines": [1, 2, 3, 4]}]),
        &json!([{"path": "src/winch/load.py", "lines": [1, 4, 5]}]),
    ];
    assert_eq!(code(&kept.json()), lines);

    // One run of the whole suite finds the same files by its nodeids. A failed test leads nowhere.
    Run::of(scratch.command("pytest", &["--junitxml=all.xml"]).env("PYTHONPATH", "src")).exits(0);
    let elsewhere = ["all.xml", "--coverage", ".parity/per-test"];
    assert_eq!(code(&trace(&elsewhere).exits(0).json()), lines);
    scratch.edit("all.xml", "</testcase>", "<failure/></testcase>");
    assert_eq!(code(&trace(&elsewhere).exits(1).json()), [&json!([]); 3]);

    scratch.parity(&["test", "--shard", "1/2", "--output", "shard"]).exits(0);
    trace(&["shard"]).exits(2).says("unmerged-shard");
    trace(&[".parity"]).exits(2).says("unverified-results");

    for arguments in [&[][..], &[".parity/per-test"], &elsewhere] {
        scratch.edit("src/winch/load.py", "500", "5000");
        trace(arguments).exits(2).says("stale: src/winch/load.py has changed");
        scratch.edit("src/winch/load.py", "5000", "500");
    }
    let junit = fs::read_dir(scratch.path(".parity/per-test/junit")).unwrap().next().unwrap();
    let junit = junit.unwrap().path();
    scratch.edit(junit.to_str().unwrap(), "REQ-", "REQ-1,REQ-");
    trace(&[]).exits(2).says("digest-mismatch");
    fs::remove_file(junit).unwrap();
    trace(&[]).exits(2).says("missing-file");
}

#[test]
fn kept_results_count_only_while_they_are_those_of_the_last_run() {
    let config = "settings: {source_extension: .js, test_suffix: .test}
test:
  command: 'test ! -e broken && cp in.info {coverage} && cp in.xml {junit} # {test}'
  coverage: .parity/tmp/{slug}.info
  junit: .parity/tmp/{slug}.xml
structure: [{name: App, paths: {source: src, test: tests}, rules: [test-exists]}]";
    let scratch = Scratch::new(&[
        ("parity.yaml", config),
        ("src/a.js", ""),
        ("tests/a.test.js", ""),
        ("tests/system.test.js", ""),
        ("in.info", "SF:src/a.js\nDA:1,1\nend_of_record\n"),
        ("in.xml", &junit(&[("confirms", "A")])),
    ]);
    scratch.parity(&["test"]).exits(0);
    scratch.parity(&["trace"]).exits(0).says("no link there counts: tests/system.test.js");
    scratch.write("broken", "");
    scratch.parity(&["test", "--output", "elsewhere"]).exits(1);
    scratch.parity(&["trace"]).exits(2);
    scratch.parity(&["test"]).exits(1);
    let mut kept = fs::read_dir(scratch.path(".parity/per-test/junit")).unwrap();
    let kept = kept.next().unwrap().unwrap().path().display().to_string();
    for arguments in [
        &["trace"][..],
        &["trace", "./.parity/per-test/"],
        &["trace", ".parity/per-test/junit"],
        &["ingest", &kept, "--run-id=1", "--store=runs"],
        &["report"],
        &["report", "--results", &kept],
    ] {
        scratch.parity(arguments).exits(2).says("tests/a.test.js failed");
    }
    scratch.parity(&["check", "--allow-stale"]).exits(0).says("warning[unfinished-run]");
    fs::remove_file(scratch.path("broken")).unwrap();
    scratch.parity(&["test"]).exits(0);
    scratch.parity(&["trace"]).exits(0);
    scratch.write("broken", "");
    scratch.parity(&["test", "src/a.js"]).exits(1);
    scratch.parity(&["trace"]).exits(2).says("tests/a.test.js failed");
}

#[test]
fn go_attributes_link_and_a_package_that_does_not_build_fails_the_trace() {
    let scratch = project("lift");
    let trace = |more: &[&str]| {
        scratch.write(
            "events.json",
            Run::of(&mut scratch.command("go", &["test", "-json", "./..."])).stdout,
        );
        scratch.parity(&[&["trace", "events.json"], more].concat())
    };
    scratch.parity(&["test"]).exits(0);
    let matrix = trace(&["--coverage", ".parity/per-test", "--format=json"]).exits(0).json();
    let line_three = |path| json!([{"path": path, "lines": [3]}]);
    assert_eq!(code(&matrix), [&line_three("car/door.go"), &line_three("car/load.go")]);

    scratch.write("shaft/shaft_test.go", "package shaft\n\nvar broken int = \"\"\n");
    trace(&[])
        .exits(1)
        .prints("example.com/lift/shaft")
        .prints("2 of 2 requirements confirmed, 1 fault");
}
