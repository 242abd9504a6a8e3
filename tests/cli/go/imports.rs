//! `parity go report` on evidence that is bare, foreign or tampered with.

use std::fs;

use super::{ALL_FILES, scripted};
use crate::support::{Run, Scratch};

/// A project with one passing run in `saved`, and another in `.coverage`.
fn two_runs() -> Scratch {
    let project = scripted("passing; profile; echo first >&2");
    project.run_script(&[]).exits(0);
    fs::rename(project.path(".coverage"), project.path("saved")).unwrap();
    project.write("test.sh", "passing; passing; profile; echo second >&2");
    project.run_script(&[]).exits(0);
    project
}

#[test]
fn arch_015_a_bare_log_is_drawn_and_borrows_nothing_from_the_last_run() {
    let project = two_runs();
    project
        .go("report saved/test_output.jsonl --allow-failures")
        .exits(2)
        .says("without a run.json");
    project.assert_not_green("incomplete");
    let names = "index.html junit.xml summary.json test_output.html test_output.jsonl";
    assert_eq!(project.bundle_names(), names);
    assert_eq!(project.summary()["counts"]["tests"]["passed"], 1);

    let mut piped = project.parity_command(&["go", "report", "-"]);
    piped.stdin(fs::File::open(project.path("saved/test_output.jsonl")).unwrap());
    Run::of(&mut piped).exits(2).prints("1 passed");
}

#[test]
fn arch_015_bound_evidence_is_copied_under_the_managed_names() {
    let project = two_runs();
    let bound = "report --events saved/test_output.jsonl --run-metadata saved/run.json";
    project
        .go(&format!("{bound} --stderr saved/stderr.log --coverprofile saved/coverage.out"))
        .exits(0);
    assert_eq!(project.bundle_names(), ALL_FILES);
    assert_eq!(project.read(".coverage/manifest.json"), project.read("saved/manifest.json"));

    project.go("report ./.coverage/test_output.jsonl").exits(0);
    assert_eq!(project.bundle_names(), ALL_FILES);

    project.run_script(&[]).exits(0);
    project.go(bound).exits(0);
    assert_eq!(project.read(".coverage/manifest.json"), project.read("saved/manifest.json"));

    fs::remove_file(project.path("saved/stderr.log")).unwrap();
    project.go(bound).exits(2).says("stderr.log: this file of the bundle is missing");
}

#[test]
fn arch_015_a_run_json_speaks_only_for_the_exact_files() {
    for (name, old, new, message) in [
        ("test_output.jsonl", "TestA", "TestB", "SHA-256 is not the one"),
        ("stderr.log", "said", "", "has 1 bytes, and run.json records 5"),
        ("coverage.out", "1 0\n", "1 1\n", "SHA-256 is not the one"),
        ("run.json", "\"exit_code\": 1", "\"exit_code\": 1, \"exit_code\": 0", "duplicate field"),
        ("run.json", "\"covered\": 2", "\"covered\": 3", "not that of coverage.out"),
    ] {
        let project = scripted("failing; profile; echo said >&2; exit 1");
        project.run_script(&["--minimum-coverage=1"]).exits(1);
        project.edit(&format!(".coverage/{name}"), old, new);
        let status = if new.contains("covered") { 1 } else { 2 };
        project.go("report --allow-failures").exits(status).says(message);
        project.assert_not_green("incomplete");
    }
}

#[test]
fn arch_015_a_companion_that_is_added_or_lost_unbinds_the_run() {
    let project = scripted("passing");
    project.run_script(&[]).exits(0);
    project.write("other.out", "mode: set\nm/a.go:3.10,3.20 2 1\n");
    project
        .go("report --coverprofile other.out --minimum-coverage 100")
        .exits(2)
        .says("does not bind");
    project.run_script(&[]).exits(0);
    fs::remove_file(project.path(".coverage/stderr.log")).unwrap();
    project.go("report").exits(2).says("stderr.log: this file of the bundle is missing");
}

#[test]
fn an_import_that_is_refused_loses_nothing() {
    let project = two_runs();
    let before = project.bundle();
    project
        .go("report saved/test_output.jsonl --stderr absent")
        .exits(2)
        .says("absent: cannot be read");
    project.go("report saved").exits(2).says("give it to --output-dir");
    assert_eq!(project.bundle(), before);
    let refusal = project.go("report -o none --format json").exits(2).json();
    assert_eq!(
        [&refusal["outcome"], &refusal["diagnostics"][0]["code"]],
        ["incomplete", "missing-file"]
    );
    assert!(!project.path("none").exists());
}

#[test]
fn a_log_that_powershell_saved_as_utf_16_is_read() {
    let project = two_runs();
    let text = format!("\u{feff}{}", project.read("saved/test_output.jsonl").replace('\n', "\r\n"));
    project.write("log.txt", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    project.go("report log.txt").exits(2).prints("ok    m  1 passed");
}
