//! `parity validate` on bundles, starting from one that an earlier release stored.

use std::fs;

use parity_core::Digest;
use serde_json::Value;

use super::{ALL_FILES, scripted};
use crate::support::{Scratch, fixture};

fn stored() -> Scratch {
    let project = Scratch::copy_of(&fixture("projects/basket"));
    for name in ALL_FILES.split(' ') {
        let bytes = fs::read(fixture("stored/go-bundle-v1").join(name)).unwrap();
        project.write(format!(".coverage/{name}"), bytes);
    }
    project
}

/// The code and file of each problem of an invalid bundle.
fn problems(project: &Scratch) -> Vec<String> {
    let answer = project.parity(&["validate", ".coverage", "--format=json"]).exits(1).json();
    let line =
        |problem: &Value| format!("{} {}", problem["code"], problem["file"]).replace('"', "");
    answer["artifacts"][0]["problems"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn a_stored_bundle_is_valid_converts_and_can_be_reported_again() {
    let project = stored();
    project.parity(&["validate", ".coverage", ".coverage/run.json"]).exits(0).prints("go-bundle");
    let results = project.parity(&["convert", ".coverage", "--to", "results"]).exits(0).json();
    assert_eq!(results.as_array().unwrap().len(), 4);
    project.parity(&["convert", ".coverage", "--to", "lcov"]).exits(0).prints("SF:tax/tax.go");
    project.go("report").exits(0).prints("meets the minimum of 70%");
}

#[test]
fn a_change_to_any_file_or_its_loss_is_found() {
    for name in ALL_FILES.split(' ') {
        let (project, path) = (stored(), format!(".coverage/{name}"));
        if name != "manifest.json" {
            project.write(&path, project.read(&path) + "\n");
            assert!(problems(&project).contains(&format!("digest-mismatch {path}")), "{name}");
        }
        fs::remove_file(project.path(&path)).unwrap();
        assert_eq!(problems(&project), [format!("missing-file {path}")]);
    }
}

#[test]
fn a_manifest_that_breaks_its_rules_is_invalid() {
    for (old, new, code) in [
        ("\"coverage.html\"", "\"../coverage.html\"", "invalid-manifest"),
        ("\"raw_evidence\"", "\"report\"", "invalid-manifest"),
        ("true", "false", "invalid-manifest"),
        ("\"version\":1", "\"version\":2", "invalid-value"),
    ] {
        let project = stored();
        project.edit(".coverage/manifest.json", old, new);
        assert_eq!(problems(&project)[0], format!("{code} .coverage/manifest.json"));
    }
}

#[test]
fn a_summary_cannot_claim_a_pass_that_the_raw_files_deny() {
    let project = scripted("failing; exit 1");
    project.run_script(&[]).exits(1);
    let digest = || Digest::of(project.read(".coverage/summary.json").as_bytes()).to_string();
    let honest = digest();
    project.edit(".coverage/summary.json", "\"outcome\":\"failed\"", "\"outcome\":\"passed\"");
    project.edit(".coverage/manifest.json", &honest, &digest());
    assert_eq!(problems(&project), ["false-summary .coverage/summary.json"]);
}

#[test]
fn arch_003_a_bundle_is_green_in_no_command_when_its_run_was_not() {
    let link = r#"{"Action":"attr","Package":"m","Test":"TestA","Key":"roboticks.confirms","Value":"R-1"}"#;
    let events = format!("event run TestA; echo '{link}'; event pass TestA; event pass; profile");
    for (exit, minimum, status, cause) in [
        (0, "50", 0, "R-1"),
        (7, "50", 7, "go test exited with status 7"),
        (0, "90", 3, "is below the minimum"),
    ] {
        let project = scripted(&format!("{events}; exit {exit}"));
        project.run_script(&["--minimum-coverage", minimum]).exits(status);
        let junit = project.parity(&["convert", ".coverage", "--to", "junit"]).exits(0).stdout;
        assert_eq!(junit, project.read(".coverage/junit.xml"));
        assert!(junit.contains(cause) && junit.contains("<error") == (status != 0), "{junit}");
        project.write("requirements.yaml", "[{external_id: R-1, title: One}]");
        for results in [".coverage", ".coverage/junit.xml"] {
            let trace = project.parity(&["trace", results, "--requirements=requirements.yaml"]);
            trace.exits(status.min(1));
        }
    }
}

#[test]
fn the_raw_files_of_a_killed_run_are_no_whole_log() {
    // The kill may have come between two packages, where the events alone look complete.
    let project = stored();
    for name in ALL_FILES.split(' ').filter(|name| !"test_output.jsonl stderr.log".contains(name)) {
        fs::remove_file(project.path(".coverage").join(name)).unwrap();
    }
    assert!(problems(&project).contains(&"missing-file .coverage/manifest.json".to_owned()));
    project.parity(&["trace", ".coverage"]).exits(2).says("there is no manifest");
    project.parity(&["convert", ".coverage", "--to=junit"]).exits(2).says("there is no manifest");
}
