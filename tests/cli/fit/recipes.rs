//! The recipes of `docs/other-runners.md`, with the real tools. In each, only the test of `cart`
//! takes the export branch of `tax`.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Run, Scratch, fixture, repository};

/// A copy of the fixture, whose files of these names stand in the docs as they are.
fn recipe(name: &str, documented: &[&str], layout: &str) -> Scratch {
    let project = Scratch::copy_of(&fixture("recipes").join(name));
    let docs = fs::read_to_string(repository().join("docs/other-runners.md")).unwrap();
    assert!(documented.iter().all(|file| docs.contains(&project.read(file))));
    project.parity(&["init", "--dry-run"]).exits(0).prints("FILL IN").prints(layout);
    project
}

#[track_caller]
fn tax_figures(project: &Scratch) -> [serde_json::Value; 2] {
    let verdict = project.parity(&["test", "--format=json"]).exits(0).json();
    ["matched-coverage", "coverage-attribution"]
        .map(|rule| verdict["structures"][0]["files"][1]["rules"][rule]["value"].clone())
}

#[test]
fn java_with_junit_and_jacoco() {
    let project = recipe(
        "java",
        &["parity.yaml", "build.xml"],
        "{source: src/main/java, test: src/test/java}",
    );
    fs::create_dir(project.path("lib")).unwrap();
    let jars = "junit-platform-console-standalone junit-jupiter-api apiguardian-api org.jacoco.ant org.jacoco.core org.jacoco.report asm-all";
    for jar in jars.split(' ') {
        symlink(format!("/usr/share/java/{jar}.jar"), project.path(format!("lib/{jar}.jar")))
            .unwrap();
    }
    let mut unpack =
        project.command("jar", &["xf", "/usr/share/java/org.jacoco.agent.jar", "jacocoagent.jar"]);
    Run::of(unpack.current_dir(project.path("lib"))).exits(0);
    assert_eq!(tax_figures(&project), ["66.67%", "2|1"]);
}

#[test]
fn cpp_with_googletest_and_gcovr() {
    let project = recipe("cpp", &["parity.yaml"], "{source: src, test: test}");
    assert_eq!(tax_figures(&project), ["75%", "2|1"]);
}
