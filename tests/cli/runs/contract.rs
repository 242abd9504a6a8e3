//! The flags, config keys and files of the contract, and those added to it.

use std::os::unix::fs::PermissionsExt;

use parity_core::slug;
use serde_json::json;

use super::{contents, script, scripted};
use crate::support::Run;

#[test]
fn the_manifest_and_reports_are_exactly_version_one() {
    let scratch = scripted();
    scratch.parity(&["test"]).exits(0).says("[2/2] pass test/b_test.sh").prints("2 files checked");
    let path = |name| format!("reports/{}.json", slug(&format!("test/{name}_test.sh")));
    let reports = [
        json!({"test": "Test\\a_test", "path": path("a")}),
        json!({"test": "Test\\b_test", "path": path("b")}),
    ];
    assert_eq!(
        scratch.json(".parity/per-test/index.json"),
        json!({"version": 1, "kind": "parity-per-test-coverage", "reports": reports})
    );
    assert_eq!(
        scratch.json(format!(".parity/per-test/{}", path("a"))),
        json!({"version": 1, "test": "Test\\a_test", "files": [{"path": "src/a.sh", "totalExecutableLines": 2, "coveredLines": [1]}]})
    );
    assert_eq!(scratch.read(".parity/.gitignore"), "*\n");
    assert!(contents(&scratch, ".parity/tmp").is_empty());
    scratch.parity(&["validate", ".parity/per-test"]).exits(0);
}

#[test]
fn paths_start_at_the_config_and_the_new_folder_is_the_one_checked() {
    let scratch = scripted();
    scratch.write("parity.yaml", scratch.read("parity.yaml") + "coverage_xml: missing.xml\n");
    let mut command = scratch.parity_command(&[
        "test",
        "--config=project/parity.yaml",
        "--output=out/set",
        "--format=json",
        "--show-tests",
    ]);
    let verdict = Run::of(command.current_dir(scratch.path(".."))).exits(0).json();
    assert_eq!(verdict["structures"][0]["files"][1]["covered_by"], json!(["Test\\b_test"]));
    assert!(
        scratch.path("out/set/index.json").exists() && !scratch.path(".parity/per-test").exists()
    );
}

#[test]
fn no_check_publishes_what_the_check_would_fail() {
    let scratch = scripted();
    scratch.edit("parity.yaml", "matched-coverage: 50", "matched-coverage: 51");
    assert_eq!(scratch.parity(&["test", "--no-check"]).exits(0).stdout, "");
    scratch
        .parity(&["check"])
        .exits(1)
        .prints("Matched coverage 50% is below minimum 51%")
        .prints("misses line 2");
}

#[test]
fn bad_arguments_and_a_missing_config_are_named() {
    let scratch = scripted();
    for timeout in ["0", "-1", "soon", "NaN", "inf"] {
        scratch.parity(&["test", "--timeout", timeout]).exits(1).says("--timeout");
    }
    scratch.parity(&["test", "--fast"]).exits(2);
    let refusal =
        scratch.parity(&["test", "--config", "other.yaml", "--format", "json"]).exits(1).json();
    assert_eq!(
        (&refusal["passed"], &refusal["error"]["code"]),
        (&json!(false), &json!("no-config"))
    );
    scratch.edit("parity.yaml", "sh {test} {coverage}", "''");
    scratch.parity(&["test"]).exits(1).says("parity.yaml:3").says("test.command");
}

#[test]
fn a_failure_stops_the_run_shows_its_output_and_keeps_the_old_set() {
    let scratch = scripted();
    scratch.parity(&["test"]).exits(0);
    let before = contents(&scratch, ".parity/per-test");
    script(&scratch, "a", "echo expected 3; echo got 4 >&2; exit 7");
    script(&scratch, "b", "touch b-ran; exit 1");
    scratch
        .parity(&["test"])
        .exits(1)
        .says("test/a_test.sh: failed with exit status 7")
        .says("│ expected 3")
        .says("│ got 4");
    assert!(!scratch.path("b-ran").exists());
    assert_eq!(contents(&scratch, ".parity/per-test"), before);

    let log = format!(".parity/logs/{}.stderr.log", slug("test/a_test.sh"));
    assert_eq!(scratch.read(&log), "got 4\n");
    assert_eq!(scratch.path(&log).metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let summary = scratch.parity(&["test", "--keep-going", "--format=json"]).exits(1).json();
    assert_eq!(summary["error"]["message"], "2 test files failed: test/a_test.sh, test/b_test.sh");
    assert_eq!(contents(&scratch, ".parity/per-test"), before);
}

#[test]
fn included_tests_run_and_own_nothing() {
    let scratch = scripted();
    scratch.write(
        "flows/whole.sh",
        "printf 'SF:src/a.sh\\nDA:1,0\\nDA:2,1\\nend_of_record\\n' > \"$1\"",
    );
    scratch.edit("parity.yaml", "test:\n", "test:\n  include: ['flows/*.sh']\n");
    scratch.edit("parity.yaml", "[{matched", "[{minimum-coverage: 50}, {matched");
    let verdict = scratch.parity(&["test", "--format=json"]).exits(0).json();
    let rules = &verdict["structures"][0]["files"][0]["rules"];
    assert_eq!(
        ["minimum-coverage", "matched-coverage", "coverage-attribution"]
            .map(|rule| &rules[rule]["value"]),
        ["100%", "50%", "2|1"]
    );
    scratch.edit("parity.yaml", "  include: ['flows/*.sh']\n", "");
    scratch
        .parity(&["check"])
        .exits(1)
        .says("flows/whole.sh is no longer among the tests that run");
}

#[test]
fn env_takes_placeholders_and_stdin_is_closed() {
    let scratch = scripted();
    scratch.edit(
        "parity.yaml",
        "test:\n",
        "test:\n  env: {NAME: '{test_dir}:{test_name}:{job}', COUNT: 3}\n",
    );
    script(&scratch, "a", "echo \"$NAME $COUNT $(cat)\" > seen");
    let mut command = scratch.parity_command(&["test"]);
    Run::of(command.stdin(std::fs::File::open(scratch.path("parity.yaml")).unwrap())).exits(0);
    assert_eq!(scratch.read("seen"), "test:a_test:1 3 \n");
}

#[test]
fn named_files_run_alone_and_publish_nothing() {
    let scratch = scripted();
    script(&scratch, "b", "exit 1");
    for name in ["src/a.sh", "test/a_test.sh", "./src/../src/a.sh"] {
        let run = scratch
            .parity(&["test", name])
            .exits(0)
            .prints("50%")
            .prints("Its own test misses line 2");
        assert!(!run.stdout.contains("b.sh") && !scratch.path(".parity/per-test").exists());
    }
    scratch.parity(&["test", "src/c.sh"]).exits(1).says("src/c.sh: there is no such file");
    scratch.parity(&["test", "src/a.sh", "--update-baseline"]).exits(2).says("cannot be used");
}

#[test]
fn any_change_to_a_source_or_test_makes_the_reports_stale() {
    type Change = fn(&crate::support::Scratch);
    let changes: [(&str, Change); 4] = [
        ("src/a.sh has changed", |scratch| scratch.write("src/a.sh", "true\n")),
        ("test/b_test.sh has changed", |scratch| script(scratch, "b", "true")),
        ("src/c.sh is new", |scratch| scratch.write("src/c.sh", "true\n")),
        ("test/b_test.sh is gone", |scratch| {
            std::fs::remove_file(scratch.path("test/b_test.sh")).unwrap()
        }),
    ];
    for (message, change) in changes {
        let scratch = scripted();
        scratch.parity(&["test"]).exits(0);
        scratch.parity(&["check"]).exits(0);
        change(&scratch);
        scratch.parity(&["check"]).exits(1).says("error[stale-reports]").says(message);
        scratch
            .parity(&["check", "--allow-stale"])
            .says("warning[stale-reports]")
            .prints("Global coverage");
    }
}

#[test]
fn a_source_that_a_test_edits_is_stale_at_once() {
    let scratch = scripted();
    script(&scratch, "b", "echo more >> src/a.sh");
    scratch.parity(&["test"]).exits(1).says("src/a.sh has changed");
}

#[test]
fn a_closed_stdout_keeps_the_verdict() {
    let scratch = scripted();
    scratch.edit("parity.yaml", "matched-coverage: 50", "matched-coverage: 51");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(scratch.parity_command(&["test"]).stdout(writer)).exits(1);
    assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
}
