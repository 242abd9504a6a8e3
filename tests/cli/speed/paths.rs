//! Paths that a run is given, and what it may do to them.

use std::fs;

use super::projects::*;

#[test]
fn what_lies_at_a_killed_run_s_path_is_set_aside() {
    let project = scripted(&["a"], "");
    project.edit("parity.yaml", "> {coverage}", "> {coverage}/lcov.info");
    project.edit("parity.yaml", ".parity/tmp/{slug}.info", "coverage");
    // The shell's parent is the Parity that this test starts.
    script(&project, "a", "kill -KILL $PPID; exit");
    assert_eq!(project.parity(&["test"]).status, None);
    project.write("coverage/notes.txt", "mine");
    script(&project, "a", "");
    project.parity(&["test"]).exits(0).says("what lay there is now .parity/recovered/");
    let kept = fs::read_dir(project.path(".parity/recovered")).unwrap().next().unwrap().unwrap();
    assert_eq!(project.read(kept.path().join("coverage/notes.txt")), "mine");
}

#[test]
fn a_user_s_file_among_the_reports_is_not_deleted() {
    let project = scripted(&["a"], "");
    project.parity(&["test", "--output=out"]).exits(0);
    project.write("out/reports/mine.json", "{}");
    project.parity(&["test", "--output=out"]).exits(1).says("that Parity did not write");
    assert_eq!(project.read("out/reports/mine.json"), "{}");
}

#[test]
fn a_folder_stands_for_the_tests_and_sources_in_it() {
    let project = scripted(&["a", "deep/b", "deep/c"], "");
    project.write("docs/page.md", "");
    for folder in ["src/deep", "test/deep/"] {
        let run = project.parity(&["test", folder, "--format=json"]).exits(0);
        assert_eq!(tests_where(&run, |_| true), ["b_test", "c_test"]);
    }
    project.parity(&["test", "docs"]).exits(1).says("docs: holds no source and no test");
}

#[test]
fn a_baseline_needs_a_whole_check() {
    let project = scripted(&["a"], "");
    for flag in ["--no-check", "src/a.sh", "--dry-run", "--shard=1/1"] {
        project.parity(&["test", flag, "--update-baseline"]).exits(2).says("cannot be used with");
    }
}
