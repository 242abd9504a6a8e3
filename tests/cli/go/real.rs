//! Runs of the real Go toolchain.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{ALL_FILES, basket};
use crate::support::{Run, Scratch, fixture};

fn gostream() -> Scratch {
    Scratch::copy_of(&fixture("projects/gostream"))
}

#[test]
fn arch_009_010_011_a_pass_gives_ten_private_files_and_a_true_manifest() {
    let project = basket();
    project.go("").exits(0).prints("ok    example.com/basket/cart  3 passed").prints("PASSED");
    assert_eq!(project.bundle_names(), ALL_FILES);

    let found = |name: &str| fs::metadata(project.path(".coverage").join(name)).unwrap();
    assert_eq!(found("").permissions().mode() & 0o777, 0o700);
    let mut digests = project.bundle();
    for name in digests.keys() {
        assert_eq!(found(name).permissions().mode() & 0o777, 0o600, "{name}");
        assert!(found(name).modified().unwrap() <= found("manifest.json").modified().unwrap());
    }
    digests.remove("manifest.json");
    let manifest = project.json(".coverage/manifest.json");
    let listed = manifest["files"].as_array().unwrap().iter();
    let listed: Vec<_> =
        listed.map(|file| json!([file["name"], file["size"], file["sha256"]])).collect();
    let actual = digests.iter().map(|(name, digest)| json!([name, found(name).len(), digest]));
    assert_eq!(listed, actual.collect::<Vec<_>>());

    assert_eq!(project.read(".coverage/.gitignore"), "*\n");
    assert!(!project.read(".coverage/manifest.json").contains("gitignore"));

    let profile = format!("-coverprofile={}", project.path(".coverage/coverage.out").display());
    assert_eq!(project.run_status()["command"], json!(["go", "test", "-json", profile, "./..."]));
    assert!(
        project.read(".coverage/junit.xml").contains(r#"name="roboticks.confirms" value="REQ-1""#)
    );
    project.parity(&["validate", ".coverage"]).exits(0);
    let trace = project.parity(&["trace", ".coverage/test_output.jsonl", "--format=json"]).exits(0);
    assert_eq!(trace.json()["requirements"][0]["id"], "REQ-1");
}

#[test]
fn arch_012_reporting_again_gives_the_bytes_of_the_run() {
    let project = basket();
    project.go("--minimum-coverage 50").exits(0);
    let first = project.bundle();
    for _ in 0..2 {
        let printed = project.go("report --format json").exits(0).stdout;
        assert_eq!(project.bundle(), first);
        assert_eq!(printed, project.read(".coverage/summary.json"));
    }
}

#[test]
fn a_failed_test_is_a_coherent_run_whose_repeats_stay_apart() {
    let project = gostream();
    project.go("--no-coverage ./repeat -count=3").exits(1).prints("1 of 6 tests failed");
    project.assert_not_green("failed");
    let results = project.parity(&["convert", ".coverage/junit.xml", "--to", "results"]).json();
    let names = results.as_array().unwrap().iter().map(|test| test["test_id"].to_string());
    assert_eq!(names.collect::<std::collections::BTreeSet<_>>().len(), 6);
    project.parity(&["validate", ".coverage"]).exits(0);
    project.go("report").exits(1);
    project.go("report --allow-failures").exits(0).prints("FAILED");
    project.assert_not_green("failed");
}

#[test]
fn a_failed_build_is_a_coherent_run_that_no_flag_forgives() {
    let project = gostream();
    project.go("./buildfail").exits(1).prints("undefined: missing").prints("does not build");
    project.assert_not_green("failed");
    assert_eq!(project.summary()["counts"]["builds"]["failed"], 1);
    assert!(project.read(".coverage/junit.xml").contains("undefined: missing"));
    project.go("report --allow-failures").exits(1);
}

#[test]
fn arch_006_a_test_that_exits_the_process_is_incomplete() {
    let project = gostream();
    project
        .go("--no-coverage ./exits")
        .exits(1)
        .prints("the package ended while the test was running");
    project.assert_not_green("incomplete");
    project.go("report --allow-failures").exits(1);
}

#[test]
fn arch_006_a_test_that_exits_with_status_zero_has_not_passed() {
    let source = r#"package m
import ("syscall"; "testing")
func TestExits(t *testing.T) { syscall.Exit(0) }
func TestNeverRuns(t *testing.T) { t.Fail() }
"#;
    let project = Scratch::new(&[("go.mod", "module m\n"), ("a_test.go", source)]);
    project.go("--no-coverage").exits(2).prints("INCOMPLETE  m TestExits");
    project.assert_not_green("incomplete");
    assert_eq!(project.summary()["counts"]["tests"]["passed"], 0);
}

#[test]
fn benchmarks_of_real_go_are_counted_by_result() {
    let project = Scratch::new(&[("go.mod", "module m\ngo 1.25\n")]);
    let source = r#"package m
import ("syscall"; "testing")
func BenchmarkTree(b *testing.B) { b.Run("n-2", func(b *testing.B) {}) }
func BenchmarkLeaf(b *testing.B) { print("no line feed") }
func BenchmarkLate(b *testing.B) { b.Run("n-2", func(b *testing.B) { if b.N > 1 { b.Fatal("late") } }) }
func BenchmarkExits(b *testing.B) { syscall.Exit(0) }
"#;
    project.write("a_test.go", source);
    let counts = |pattern: &str, status| {
        let line = format!("--no-coverage --format json . -bench={pattern} -benchtime=2x -cpu=1,2");
        let counts = project.go(&line).exits(status).json()["counts"]["tests"].take();
        json!([counts["benchmarked"], counts["incomplete"], counts["failed"].as_u64() > Some(0)])
    };
    assert_eq!(counts("Tree|Leaf", 0), json!([4, 0, false]));
    assert_eq!(counts("(Tree|Leaf)/n-2", 0), json!([2, 0, false]));
    assert_eq!(counts("Late", 1), json!([0, 0, true]));
    assert_eq!(counts("Leaf|Exits", 2), json!([2, 1, false]));
}

#[test]
fn on_the_standard_library_the_totals_are_those_of_go_and_gotestsum() {
    let project = Scratch::new(&[("go.mod", "module m\n")]);
    let packages = "container/list container/ring encoding/hex text/tabwriter";
    let summary = project.go(&format!("--format json -- -vet=off {packages}")).exits(0).json();
    let tool = |program, arguments: &[&str]| {
        Run::of(&mut project.command(program, arguments)).exits(0).stdout
    };

    let functions = tool("go", &["tool", "cover", "-func=.coverage/coverage.out"]);
    let figure = |name: &str| summary["coverage"][name].as_f64().unwrap();
    let percent = format!("\t{:.1}%\n", 100.0 * figure("covered") / figure("statements"));
    assert!(functions.ends_with(&percent), "{percent} is not the total of\n{functions}");

    let theirs = tool("gotestsum", &["--raw-command", "--", "cat", ".coverage/test_output.jsonl"]);
    let tests = &summary["counts"]["tests"];
    assert!(tests["total"].as_u64() > Some(30) && tests["total"] == tests["passed"]);
    assert!(theirs.contains(&format!("DONE {} tests in", tests["total"])), "{theirs}");
}
