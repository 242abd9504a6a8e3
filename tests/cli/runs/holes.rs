//! Ways in which a run could leave evidence that says more than it showed.

use std::fs;

use super::{script, scripted, started};
use crate::support::{Run, Scratch};

fn with_junit(case: &str) -> Run {
    let scratch = scripted();
    scratch.edit(
        "parity.yaml",
        "{coverage}\n",
        "{coverage}; cp junit.xml {junit}\n  junit: .parity/tmp/{slug}.xml\n",
    );
    scratch
        .write("junit.xml", format!("<testsuite name='s'><testcase name='ok'/>{case}</testsuite>"));
    scratch.parity(&["test"])
}

#[test]
fn a_failure_in_the_junit_outranks_the_exit_status() {
    with_junit("<testcase name='adds'><failure message='3 is not 4'/></testcase>")
        .exits(1)
        .says("exited with 0, but its results record a failure: adds (3 is not 4)");
    with_junit("<testcase name='adds'><failure/><skipped/></testcase>").exits(1).says("adds");
    with_junit("<error message='no database'/>").exits(1).says("the suite s");
    with_junit("<testcase").exits(1).says("cannot be used");
    for skip in ["type='todo'", "message='TEST_CASE tagged with !mayfail'"] {
        with_junit(&format!("<testcase name='later'><skipped {skip}/><failure/></testcase>"))
            .exits(0);
    }
}

#[test]
fn an_edit_to_a_helper_makes_reports_stale_and_shards_unmergeable() {
    let helpers = [
        "test/helper.sh",
        "test/fixtures/cart.json",
        "conftest.py",
        "pytest.ini",
        "tools/shared.sh",
        ".ci/wrap",
        "test/cases.json",
        "package.json",
        "bootstrap.php",
    ];
    let scratch = scripted();
    script(
        &scratch,
        "a",
        ". tools/shared.sh; cat test/cases.json; rm -f test/left.sh; date +%N > test/fixtures/written.txt",
    );
    scratch.edit("parity.yaml", "command: sh", "command: sh $PWD/.ci/wrap && sh");
    scratch.write(".gitignore", "local.sh\n");
    scratch.write("phpunit.xml", r#"<phpunit bootstrap="./bootstrap.php"/>"#);
    scratch.write("test/left.sh", "");
    let others =
        ["test/README.md", "test/local.sh", "tools/release.sh", "test/fixtures/written.txt"];
    helpers.iter().chain(&others).for_each(|path| scratch.write(path, "true\n"));
    scratch.parity(&["test"]).exits(0);
    others.iter().for_each(|path| scratch.write(path, "edited\n"));
    scratch.parity(&["check"]).exits(0);
    for path in helpers {
        scratch.write(path, "true # edited\n");
        scratch.parity(&["check"]).exits(1).says(&format!("stale: {path} has changed"));
        scratch.write(path, "true\n");
    }
    fs::remove_file(scratch.path("test/fixtures/cart.json")).unwrap();
    scratch.parity(&["check"]).exits(1).says("cart.json is gone");
    scratch.write("test/fixtures/cart.json", "true\n");
    scratch.parity(&["test", "--shard=1/2", "--output=shards/1"]).exits(0);
    scratch.write("test/conftest.py", "");
    scratch.parity(&["check"]).exits(1).says("stale: test/conftest.py is new");
    scratch.write("test/helper.sh", "false\n");
    scratch.parity(&["test", "--shard=2/2", "--output=shards/2"]).exits(0);
    let merge = scratch.parity(&["merge", "shards/1", "shards/2", "-o", "whole"]);
    merge.exits(1).says("different test helpers than shards/1: test/conftest.py, test/helper.sh");
}

#[test]
fn a_new_command_or_env_makes_reports_stale_and_a_threshold_does_not() {
    for (old, new, status) in [
        ("command: sh", "command: sh -e", 1),
        ("test:\n", "test:\n  env: {MODE: fast}\n", 1),
        ("test:\n", "test:\n  timeout: 5\n", 0),
        ("coverage: 50", "coverage: 40", 0),
    ] {
        let scratch = scripted();
        scratch.parity(&["test"]).exits(0);
        scratch.edit("parity.yaml", old, new);
        scratch.parity(&["check"]).exits(status);
    }
}

/// Both tests have a cached pass. With `../broken`, `a` fails. With `../slow`, `b` waits.
fn cached() -> Scratch {
    let scratch = scripted();
    script(&scratch, "a", "[ ! -e ../broken ]");
    script(&scratch, "b", "touch ../waiting; while [ -e ../slow ]; do sleep 0.02; done");
    scratch.parity(&["test", "--cache"]).exits(0);
    scratch
}

/// As in a CI job that restores only the cache.
#[track_caller]
fn require_no_cached_pass(scratch: &Scratch) {
    fs::remove_dir_all(scratch.path(".parity/per-test")).unwrap();
    scratch.parity(&["test", "--cache"]).exits(1).says("FAIL test/a_test.sh");
    fs::remove_file(scratch.path("../broken")).unwrap();
    scratch.parity(&["test", "--cache"]).exits(0);
    scratch.parity(&["test", "--cache"]).exits(0).says("2 reused");
}

#[test]
fn a_failure_removes_its_cached_pass_though_parity_is_killed() {
    let scratch = cached();
    ["../broken", "../slow"].iter().for_each(|path| scratch.write(path, ""));
    let mut child = started(&scratch, &["test", "--no-cache", "--keep-going"], "../waiting");
    child.kill().unwrap();
    child.wait().unwrap();
    fs::remove_file(scratch.path("../slow")).unwrap();
    require_no_cached_pass(&scratch);
}

#[test]
fn a_failure_removes_its_cached_pass_though_the_cache_cannot_be_saved() {
    let scratch = cached();
    scratch.write("../broken", "");
    let lock = scratch.path(".parity/cache/.passes.jsonl.parity-lock");
    fs::create_dir(&lock).unwrap();
    scratch.parity(&["test", "--no-cache"]).exits(1).says("the cache is not saved");
    fs::remove_dir(&lock).unwrap();
    require_no_cached_pass(&scratch);
}

#[test]
fn a_failure_removes_its_cached_pass_though_another_run_saves_later() {
    let scratch = cached();
    scratch.write("../slow", "");
    let mut slow = started(&scratch, &["test", "--no-cache", "--output=../other"], "../waiting");
    scratch.write("../broken", "");
    scratch.parity(&["test", "src/a.sh"]).exits(1);
    fs::remove_file(scratch.path("../slow")).unwrap();
    slow.wait().unwrap();
    require_no_cached_pass(&scratch);
}

#[test]
fn two_runs_in_one_checkout_never_share_a_job() {
    let scratch = cached();
    scratch.edit("parity.yaml", "command: sh", "command: echo {job} > ../{test_name}; sh");
    scratch.write("../slow", "");
    let mut slow = started(&scratch, &["test", "src/b.sh"], "../waiting");
    scratch.parity(&["test", "src/a.sh"]).exits(0);
    fs::remove_file(scratch.path("../slow")).unwrap();
    slow.wait().unwrap();
    assert_eq!([scratch.read("../b_test"), scratch.read("../a_test")], ["1\n", "2\n"]);
}

#[test]
fn coverage_of_lines_that_a_file_lacks_warns() {
    let scratch = scripted();
    scratch.write("src/a.sh", "true");
    scratch
        .parity(&["test"])
        .exits(0)
        .says("lines past the end of 1 source: src/a.sh (line 2 of 1)");
    for whole in ["true\r\nfalse", "true\rfalse", "true\n"] {
        scratch.write("src/a.sh", whole);
        assert!(!scratch.parity(&["test"]).exits(0).stderr.contains("warning"));
    }
}

#[test]
fn a_checkout_that_git_refuses_is_named_and_nothing_is_reused() {
    let scratch = cached();
    scratch.write("../lock", "1");
    scratch.git(&["init", ".."]);
    scratch.commit();
    scratch.parity(&["test", "--cache"]).exits(0);
    let refused = |arguments| {
        let mut command = scratch.parity_command(arguments);
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        Run::of(command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")).says("safe.directory")
    };
    refused(&["test", "--cache"])
        .exits(0)
        .says("the cache is not used")
        .says("Running 2 test files");
    refused(&["affected"]).exits(1);
}

#[test]
fn a_staging_folder_that_cannot_be_written_is_no_failure_of_a_test() {
    let scratch = scripted();
    script(&scratch, "a", "touch .parity/.per-test.parity-staging/reports");
    let run = scratch.parity(&["test", "--keep-going", "--format=json"]).exits(1);
    assert_eq!(run.json()["error"]["code"], "unwritable");
    assert_eq!(run.json()["tests"][0]["status"], "passed");
    scratch.parity(&["check"]).exits(1);
}

#[test]
fn a_named_folder_includes_its_sources_with_no_test() {
    let scratch = scripted();
    scratch.write("src/untested.sh", "true\n");
    scratch.parity(&["test", "src/a.sh"]).exits(0);
    scratch.parity(&["test", "src"]).exits(1).prints("untested.sh");
}
