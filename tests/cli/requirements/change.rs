//! `--accept` and `--since`.

use serde_json::json;

use super::{junit, project, statuses};
use crate::support::Scratch;

const ACCEPTED: &str = "parity-requirements.json";
const LISTED: &str = "# S-1: Safe\nIt holds 500 kg.\n## R-1: Closes\nWithin 100 ms.\n### D-1: Valve\n## R-2: Opens\n";

fn accepted() -> Scratch {
    let links = junit(&[("confirms", "D-1,R-2")]);
    let scratch = Scratch::new(&[
        ("r.md", LISTED),
        ("junit.xml", &links),
        ("parity.yaml", "requirements: r.md"),
    ]);
    scratch
        .parity(&["trace", "junit.xml", "--accept"])
        .exits(0)
        .says("Wrote parity-requirements.json; commit it");
    scratch
}

fn suspects(scratch: &Scratch, more: &[&str], status: i32) -> String {
    let all = statuses(scratch, &[&["junit.xml"], more].concat(), status);
    Vec::from_iter(all.split(' ').filter_map(|one| one.strip_suffix(":suspect"))).join(" ")
}

#[test]
fn a_change_makes_all_beneath_it_suspect_until_it_is_accepted() {
    let scratch = accepted();
    scratch.edit("r.md", "Within 100 ms.", "  Within\r\n100\u{a0}ms.\n");
    assert_eq!(suspects(&scratch, &[], 0), "");
    scratch.edit("r.md", "100", "10");
    assert_eq!(suspects(&scratch, &[], 1), "S-1 R-1 D-1");
    scratch.edit("r.md", "Opens", "Opens at once");
    assert_eq!(suspects(&scratch, &["--accept", "R-1"], 1), "S-1 R-2");
    assert_eq!(suspects(&scratch, &["--accept", "R-2"], 0), "");
}

#[test]
fn a_new_or_a_removed_requirement_fails_until_it_is_accepted() {
    let scratch = accepted();
    scratch.write("r.md", format!("{LISTED}# R-3: Red\nMethod: I\nRecord: IR-1"));
    assert_eq!(suspects(&scratch, &[], 1), "R-3");
    assert_eq!(suspects(&scratch, &["--accept"], 0), "");
    scratch.write("r.md", LISTED);
    scratch
        .parity(&["trace", "junit.xml"])
        .exits(1)
        .prints("Accepted, and no longer listed (1)\n  R-3");
    assert_eq!(suspects(&scratch, &["--accept=R-3"], 0), "");
}

#[test]
fn the_record_cannot_be_overlooked_and_a_slip_leaves_it_as_it_was() {
    let scratch = accepted();
    let before = scratch.read(ACCEPTED);
    scratch.edit("r.md", "100", "10");
    scratch
        .parity(&["trace", "junit.xml", "--accept", "R-1", "R-9"])
        .exits(2)
        .says("no requirement `R-9`");
    assert_eq!(scratch.read(ACCEPTED), before);

    scratch.write("build/.keep", "");
    let mut elsewhere =
        scratch.parity_command(&["trace", "../junit.xml", "--requirements=../r.md"]);
    crate::support::Run::of(elsewhere.current_dir(scratch.path("build")))
        .exits(1)
        .prints("3 suspect");
    std::fs::remove_file(scratch.path("parity.yaml")).unwrap();
    assert_eq!(suspects(&scratch, &[], 1), "D-1 R-2");

    scratch.write(ACCEPTED, format!("<<<<<<< HEAD\n{before}"));
    scratch.parity(&["trace", "junit.xml", "--requirements=r.md"]).exits(2).says(ACCEPTED);
    assert_eq!(suspects(&scratch, &["--requirements=r.md", "--accept"], 0), "");
}

#[test]
fn a_branch_lists_the_requirements_that_it_touches_and_fresh_mutants_are_counted() {
    let scratch = project("winch");
    scratch.write(".gitignore", "__pycache__\n");
    scratch.git(&["init"]);
    scratch.commit();
    scratch.edit("src/winch/load.py", "500", "499");
    scratch.edit("tests/test_brake.py", "def test_opens", "# It must open too.\ndef test_opens");
    let trace = |more: &[&str]| {
        scratch
            .parity(
                &[&["trace", "--requirements=requirements.yaml", "--format=json"], more].concat(),
            )
            .exits(0)
            .json()
    };
    scratch.parity(&["mutate", "src/winch/load.py"]).exits(0);
    let touched = json!([{"id": "REQ-1", "code": false, "tests": true}, {"id": "REQ-2", "code": true, "tests": false}]);
    assert_eq!(trace(&["--since=HEAD"])["touched"]["requirements"], touched);

    let score = scratch.parity(&["mutate", "src/winch/load.py", "--format=json"]).json();
    let mutants = score["files"][0]["mutants"].as_array().unwrap();
    let caught = mutants.iter().filter(|one| one["status"] == "caught").count();
    let shown =
        || Vec::from_iter((1..3).map(|index| trace(&[])["requirements"][index]["mutants"].clone()));
    assert_eq!(
        shown(),
        [json!(null), json!({"caught": caught, "total": mutants.len(), "files_not_mutated": 0})]
    );
    scratch.edit("src/winch/load.py", "499", "498");
    scratch.parity(&["test"]).exits(0);
    assert_eq!(shown(), [json!(null), json!(null)]);
}

#[test]
fn wording_that_is_accepted_from_another_folder_is_found_from_any() {
    let scratch = Scratch::new(&[
        ("docs/r.md", LISTED),
        ("ci/junit.xml", &junit(&[("confirms", "D-1,R-2")])),
    ]);
    let mut elsewhere =
        scratch.parity_command(&["trace", "junit.xml", "--requirements=../docs/r.md", "--accept"]);
    crate::support::Run::of(elsewhere.current_dir(scratch.path("ci"))).exits(0);
    scratch.edit("docs/r.md", "100", "10");
    scratch
        .parity(&["trace", "ci/junit.xml", "--requirements=docs/r.md"])
        .exits(1)
        .prints("3 suspect");
}
