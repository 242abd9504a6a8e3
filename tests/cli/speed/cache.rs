//! The cache's switches, its file, and which files it watches.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::projects::*;
use crate::support::{Run, Scratch};

const FILE: &str = ".parity/cache/passes.jsonl";
const BOTH: &[&str] = &["a_test", "b_test"];

fn warm(more_config: &str) -> Scratch {
    let project = scripted(&["a", "b"], more_config);
    runs(&project, BOTH);
    project
}

#[test]
fn it_is_off_unless_asked_for() {
    let project = scripted(&["a"], "");
    project.parity(&["test"]).exits(0);
    assert!(!project.path(".parity/cache").exists());
    runs(&project, &["a_test"]);
    project
        .parity(&["test", "--dry-run"])
        .exits(0)
        .prints("run   test/a_test.sh (the cache is off)");
    append(&project, "parity.yaml", "  cache: true\n");
    project
        .parity(&["test"])
        .exits(0)
        .says("reused test/a_test.sh")
        .says("1 reused from the cache");
    project.parity(&["test", "--no-cache", "--cache"]).exits(0).says("pass test/a_test.sh");
    project.parity(&["test", "src/a.sh"]).exits(0).says("pass test/a_test.sh");
}

#[test]
fn a_dry_run_gives_reasons_and_writes_nothing() {
    let project = scripted(&["a", "b"], "");
    project.parity(&["test", "--cache", "--dry-run"]).exits(0).prints("it has no earlier pass");
    assert!(!project.path(".parity").exists());
    runs(&project, BOTH);
    append(&project, "src/a.sh", "true\n");
    let (stored, run) =
        (project.read(FILE), project.parity(&["test", "--cache", "--dry-run"]).exits(0));
    assert_eq!(
        run.stdout,
        "run   test/a_test.sh (it covers src/a.sh, which changed)\n\
         reuse test/b_test.sh (nothing that it depends on changed)\n"
    );
    assert_eq!(project.read(FILE), stored);
    let json = project.parity(&["test", "--cache", "--dry-run", "--format=json"]).exits(0);
    assert_eq!(tests_where(&json, |test| test["run"] == true), ["a_test"]);
    runs(&project, &["a_test"]);
    let evidence = project.json(".parity/per-test/evidence.json");
    assert!(evidence["reports"][0]["reused"].is_null() && evidence["reports"][1]["reused"] == true);
    project.parity(&["check"]).exits(0);
}

#[test]
fn passes_outlive_a_failing_run_and_failures_are_never_reused() {
    let project = scripted(&["a", "b"], "");
    script(&project, "b", ". ./src/b.sh");
    project.write("src/b.sh", "false\n");
    fails(&project, &["b_test"]);
    fails(&project, &["b_test"]).says("reused test/a_test.sh");
    project.write("src/b.sh", "true\n");
    runs(&project, &["b_test"]);
}

#[test]
fn a_failure_without_reuse_withdraws_the_old_pass() {
    for flag in ["--no-cache", "src/a.sh"] {
        let project = scripted(&["a"], "  cache: true");
        script(&project, "a", "test ! -e ../outage");
        runs(&project, &["a_test"]);
        project.write("../outage", "");
        project.parity(&["test", flag]).exits(1);
        fails(&project, &["a_test"]).says("it did not pass in its last run");
    }
}

#[test]
fn it_holds_in_another_checkout_with_its_junit_files() {
    let project = scripted(
        &["a", "b"],
        "  junit: .parity/tmp/{job}.xml\n  env: {RESULTS: '{junit}', HERE: '{project_root}'}",
    );
    for name in ["a", "b"] {
        script(
            &project,
            name,
            &format!("echo '<testsuite><testcase name=\"{name}\"/></testsuite>' > \"$RESULTS\""),
        );
    }
    runs(&project, BOTH);
    let elsewhere = Scratch::copy_of(&project.root);
    elsewhere.write(FILE, project.read(FILE));
    runs(&elsewhere, &[]);
    assert_eq!(contract_files(&elsewhere), contract_files(&project));
    let kept =
        elsewhere.json(".parity/per-test/evidence.json")["reports"][1]["junit"]["path"].clone();
    assert_eq!(
        elsewhere.read(format!(".parity/per-test/{}", kept.as_str().unwrap())),
        "<testsuite><testcase name=\"b\"/></testsuite>\n"
    );
}

#[test]
fn a_damaged_or_foreign_cache_is_ignored_with_a_warning() {
    let project = warm("");
    let good = project.read(FILE);
    for (bad, reason) in [
        (String::new(), "damaged"),
        (good[..good.len() / 2].to_owned(), "damaged"),
        (good.replace("[1]", "[2]"), "damaged"),
        (good.replace("\"version\":1", "\"version\":2"), "format"),
        (good.replace("\"parity ", "\"parity 0"), "it is from parity 0"),
    ] {
        project.write(FILE, bad);
        runs(&project, BOTH).says("warning[cache-ignored]").says(reason);
        runs(&project, &[]);
    }
    fs::remove_file(project.path(FILE)).unwrap();
    project.write(format!("{FILE}/inside"), "");
    runs(&project, BOTH).says("the cache is not saved");
}

#[test]
fn the_rules_in_the_config_are_followed() {
    let project = warm("  cache: {ignore: [docs, src], always: [test/b_test.sh], env: [FLAVOUR]}");
    project.write("docs/page.md", "");
    runs(&project, &["b_test"]).says("`cache.always` lists it");
    append(&project, "src/a.sh", "true\n");
    runs(&project, BOTH);
    let with = |name| Run::of(project.parity_command(&["test"]).env(name, "s3cret")).exits(0);
    with("OTHER").says("reused test/a_test.sh");
    with("FLAVOUR").says("its command or environment changed");
    assert!(!project.read(FILE).contains("s3cret"));

    project.edit("parity.yaml", "always:", "alway:");
    project.parity(&["test"]).exits(0).says("`test.cache.alway`").says("did you mean `always`?");
    project.edit("parity.yaml", "[FLAVOUR]", "3");
    project.parity(&["test"]).exits(1).says("`test.cache.env`");
}

#[test]
fn a_new_command_counts_even_if_the_config_is_ignored() {
    let project = warm("  cache: {ignore: [parity.yaml]}");
    append(&project, "parity.yaml", "  env: {MODE: strict}\n");
    runs(&project, BOTH);
    project.edit("parity.yaml", "command: .", "command: sleep 0.05; .");
    runs(&project, BOTH);
    project.parity(&["test", "--timeout=0.01"]).exits(1).says("timed out");
}

#[test]
fn what_git_ignores_and_what_parity_writes_touch_nothing() {
    let project = scripted(&["a", "b"], "");
    project.write("../.gitignore", "*.log\n");
    project.write("tracked.log", "");
    project.git(&["init", "-q", ".."]);
    project.git(&["add", "-f", "tracked.log"]);
    runs(&project, BOTH);
    project.write("src/debug.log", "");
    project.write("src/__pycache__/a.pyc", "");
    project.parity(&["test", "--cache", "--output=out/set", "--update-baseline"]).exits(0);
    let redirected = fs::File::create(project.path("result.txt")).unwrap();
    Run::of(project.parity_command(&["test", "--cache"]).stdout(redirected))
        .exits(0)
        .says("2 reused");
    fs::remove_file(project.path("result.txt")).unwrap();
    runs(&project, &[]);
    project.write("tracked.log", "git does not ignore a file that it tracks");
    runs(&project, BOTH);
}

#[test]
fn a_repository_that_ignores_the_whole_project_hides_nothing() {
    let project = warm("");
    project.write("../.gitignore", "*\n");
    project.git(&["init", "-q", ".."]);
    runs(&project, &[]);
    project.write("data", "");
    runs(&project, BOTH).says("data is new");
}

#[test]
fn modes_and_linked_folders_are_watched() {
    let project = scripted(&["a"], "");
    project.write("../common/tool", "#!/bin/sh\n");
    symlink("../common", project.path("linked")).unwrap();
    script(&project, "a", "linked/tool");
    let set_mode = |mode| {
        fs::set_permissions(project.path("../common/tool"), PermissionsExt::from_mode(mode))
            .unwrap()
    };
    for has_git in [false, true] {
        if has_git {
            project.git(&["init", "-q"]);
        }
        set_mode(0o755);
        runs(&project, &["a_test"]);
        set_mode(0o644);
        fails(&project, &["a_test"]).says("linked/tool changed");
    }
}

/// Each test lists both sources, and counts the lines of `b` as `b_lines` says.
fn listing_both(b_lines: &str) -> Scratch {
    let project = scripted(&["a", "b", "c"], "");
    let more = format!(
        "{{coverage}} && (echo SF:src/b.sh; seq -f DA:%g,0 {b_lines}; echo end_of_record) >> {{coverage}}\n"
    );
    project.edit("parity.yaml", "{coverage}\n", &more);
    runs(&project, &["a_test", "b_test", "c_test"]);
    append(&project, "src/b.sh", "true\n");
    project
}

#[test]
fn a_reused_report_takes_new_totals_only_from_a_test_that_counted_alike() {
    for (b_lines, expected) in [
        ("$(wc -l < src/b.sh)", &["b_test"][..]),
        // As a runner that counts a file differently once it is loaded.
        ("$(($(wc -l < src/b.sh) + $(echo $covers | grep -cv b)))", &["a_test", "b_test"]),
    ] {
        let project = listing_both(b_lines);
        runs(&project, expected);
        let reused = contract_files(&project);
        project.parity(&["test"]).exits(0);
        assert_eq!(reused, contract_files(&project));
    }
}

#[test]
fn totals_that_a_failure_left_open_are_settled_by_the_next_run() {
    let project = listing_both("$(wc -l < src/b.sh)");
    script(&project, "b", "false");
    fails(&project, &["b_test"]);
    script(&project, "b", "");
    runs(&project, &["b_test"]);
    let reused = contract_files(&project);
    project.parity(&["test"]).exits(0);
    assert_eq!(reused, contract_files(&project));
}

#[test]
fn a_failure_seen_without_the_flag_voids_the_cached_pass() {
    for arguments in [&["test"][..], &["test", "--no-cache"], &["test", "test/b_test.sh"]] {
        let project = scripted(&["a", "b"], "");
        append(&project, "test/b_test.sh", "[ -z \"$BROKEN\" ]\n");
        runs(&project, BOTH);
        Run::of(project.parity_command(arguments).env("BROKEN", "1")).exits(1);
        runs(&project, &["b_test"]);
    }
}
