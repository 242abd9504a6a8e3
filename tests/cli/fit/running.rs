//! Runs do not stop for nothing.

use super::{owners, scripted};

#[test]
fn only_an_own_test_must_load_a_source() {
    let project = scripted("", "", &[("a", "a"), ("lint", "")]);
    for _ in 0..2 {
        project
            .parity(&["test", "--cache"])
            .exits(0)
            .says("test/lint.test.sh: passed, and ran no line of any source");
    }
    project.write("test/lint.test.sh", "printf 'SF:src/a.js\\nDA:1'");
    project.parity(&["test"]).exits(1).says("truncated");
    project.write("test/a.test.sh", "");
    project.parity(&["test"]).exits(1).says("so it ran no line of src/a.js, whose own test it is");
}

#[test]
fn an_excluded_test_never_runs_and_owns_nothing() {
    let project = scripted("", "", &[("a", "a"), ("b", "b")]);
    project.write("test/live.test.sh", "exit 1");
    project.edit(
        "parity.yaml",
        "  include: [test]",
        "  include: [test]\n  exclude: [test/live.*]\nstrict: true",
    );
    assert_eq!(owners(&project, &["test"], 0), "a:a b:b");
    project.edit("parity.yaml", "test/live.*", "test/live.*, test/b.*");
    project
        .parity(&["test"])
        .exits(1)
        .prints("Its test test/b.test.sh is left out by `test.exclude`");
}

#[test]
fn a_failure_beside_other_tests_suggests_one_job() {
    let project = scripted("", "", &[("a", "a"), ("b", "b")]);
    project.write("test/a.test.sh", "exit 1");
    project.parity(&["test", "--jobs=2"]).exits(1).says("try --jobs 1");
    assert!(!project.parity(&["test"]).exits(1).stderr.contains("--jobs 1"));
}

#[test]
fn a_test_that_its_structure_excludes_does_not_run_for_another() {
    let web =
        "  - {name: Web, paths: {source: web/src, test: web/test}, test: {exclude: [web/test]}}";
    let project =
        scripted("", &format!("file_map: {{a.js: ../web/test/c.test.sh}}\n{web}"), &[("b", "a b")]);
    project.write("web/src/c.js", "run();\n");
    project.write("web/test/c.test.sh", "exit 1");
    assert_eq!(owners(&project, &["test"], 1), "a: b:b c:");
}
