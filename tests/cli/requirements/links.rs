//! The recipes of `docs/linking.md`, with the real runners.

use std::fs;
use std::path::Path;

use super::statuses;
use crate::support::{Run, Scratch, fixture, repository};

/// Runs the recipe, and again with the first assertion in `test` made to fail.
fn recipe(name: &str, test: &str) -> Scratch {
    let project = Scratch::copy_of(&fixture("recipes/links").join(name));
    let docs = fs::read_to_string(repository().join("docs/linking.md")).unwrap();
    assert!([test, "trace.sh"].iter().all(|file| docs.contains(&project.read(file))));
    project.write("requirements.md", "# REQ-1: Closes\n# REQ-2: Refuses\n");
    std::os::unix::fs::symlink(
        repository().join("tests/node_modules"),
        project.path("node_modules"),
    )
    .unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_parity")).parent().unwrap().display();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let run = || {
        Run::of(
            project.command("sh", &["trace.sh"]).env("PATH", &path).env_remove("CARGO_TARGET_DIR"),
        )
    };
    run().exits(0).prints("2 of 2 requirements confirmed");
    project.edit(test, "1 + 1", "1 + 2");
    run().exits(1).prints("REQ-1        ✗ failing");
    project
}

#[test]
fn jest() {
    let project = recipe("jest", "brake.test.js");
    project.write("broken.test.js", "require('./absent');");
    let script = project.read("trace.sh");
    Run::of(&mut project.command("sh", &["-c", script.lines().next().unwrap()])).exits(1);
    project.parity(&["trace", "junit.xml"]).exits(1).prints("it does not load");
}

#[test]
fn vitest() {
    let project = recipe("vitest", "brake.test.js");
    // JUnit shows the known defect as a pass, just like the sound test of the same name.
    let broken = project.read("brake.test.js");
    project.write("brake.test.js", broken.replace("test(", "test.fails("));
    project.write("door.test.js", broken.replace("1 + 2", "1 + 1").replace("REQ-1,REQ-2", "REQ-3"));
    let script = project.read("trace.sh");
    Run::of(&mut project.command("sh", &["-c", script.lines().next().unwrap()])).exits(0);
    assert_eq!(
        statuses(&project, &["junit.xml"], 1),
        "REQ-1:unconfirmed REQ-2:unconfirmed REQ-3:confirmed"
    );

    // In a package, with a namesake at the root, and declared by a helper.
    let defect = project.read("brake.test.js");
    for (test, helper) in [(&*defect, ""), ("import './shared.js';", &*defect)] {
        let monorepo = Scratch::new(&[
            ("brake.test.js", "test('opens', () => {});"),
            ("packages/a/brake.test.js", test),
            ("packages/a/shared.js", helper),
            ("packages/a/junit.xml", &project.read("junit.xml")),
        ]);
        assert!(statuses(&monorepo, &["packages/a/junit.xml"], 1).starts_with("REQ-1:unconfirmed"));
    }
}

#[test]
fn googletest() {
    recipe("googletest", "brake_test.cc");
}

#[test]
fn nextest() {
    let project = recipe("nextest", "src/lib.rs");
    // Only a parser can tell that this is no comment.
    project.write("src/text.rs", "const TEXT: &str = \"\n// confirms: REQ-9\n\";");
    project.write("parity.yaml", "link_by: comment");
    project
        .parity(&["trace", "target/nextest/ci/junit.xml"])
        .prints("2 requirements confirmed, 2 failing\n");
}

#[test]
fn pytest() {
    let project = recipe("pytest", "test_brake.py");
    project.edit("test_brake.py", "1 + 2", "1 + 1");
    Run::of(&mut project.command("pytest", &["--junitxml=junit.xml"]))
        .exits(1)
        .prints("junit_family");
}

#[test]
fn comments_link_the_results_that_the_built_in_cargo_runner_keeps() {
    let project = Scratch::copy_of(&fixture("recipes/links/nextest"));
    project.write(
        "src/lib.rs",
        format!(
            "pub fn two() -> u8 {{\n    2\n}}\n{}",
            project.read("src/lib.rs").replace("1 + 1", "super::two()")
        ),
    );
    project.parity(&["init"]).exits(0);
    project.parity(&["test"]).exits(0);
    assert_eq!(statuses(&project, &["--link-by=comment"], 0), "REQ-1:confirmed REQ-2:confirmed");
    project.parity(&["trace", "--link-by=comment"]).prints("runs    src/lib.rs: 1-3");
}
