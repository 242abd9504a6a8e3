//! How a run ended is part of its evidence.

use std::fs;

use super::{contents, script, scripted, started};
use crate::support::{Run, Scratch, fixture};

const SET: &str = ".parity/per-test";
const B_FAILED: &str = "the last run did not pass: test/b_test.sh failed";

/// The test of `b` fails while a file outside the project exists, so no digest can tell.
fn fragile() -> Scratch {
    let scratch = scripted();
    script(&scratch, "b", "[ ! -e ../broken ]");
    scratch
}

fn set_broken(scratch: &Scratch, is_broken: bool) {
    scratch.write("../broken", "");
    if !is_broken {
        fs::remove_file(scratch.path("../broken")).unwrap();
    }
}

fn after_a_failure(scratch: Scratch, arguments: &[&str]) -> Scratch {
    scratch.parity(&["test"]).exits(0);
    set_broken(&scratch, true);
    scratch.parity(arguments).exits(1);
    scratch
}

#[test]
fn no_command_passes_and_each_names_the_test() {
    let scratch = fragile();
    scratch.edit(
        "parity.yaml",
        "{coverage}\n",
        "{coverage} && cp ../junit.xml {junit}\n  junit: .parity/tmp/{slug}.xml\n",
    );
    scratch.write("../junit.xml", r#"<testsuite><testcase name="t"><properties><property name="roboticks.confirms" value="R-1"/></properties></testcase></testsuite>"#);
    let scratch = after_a_failure(scratch, &["test"]);
    Run::of(&mut scratch.command("cp", &["-R", SET, "../copy"])).exits(0);
    let junit = format!("../copy/junit/{}.xml", parity_core::slug("test/a_test.sh"));
    for (arguments, status) in [
        (&["check"][..], 1),
        (&["who", "src/a.sh"], 2),
        (&["report"], 2),
        (&["trace"], 2),
        (&["trace", "../copy"], 2),
        (&["trace", "--coverage", "../copy"], 2),
        (&["trace", &junit], 2),
        (&["trace", "../copy/junit"], 2),
        (&["ingest", &junit, "--run-id=1", "--store=../store"], 2),
        (&["convert", "../copy", "--to=lcov"], 2),
        (&["convert", ".parity", "--to=junit"], 2),
        (&["validate", "../copy"], 0),
    ] {
        scratch.parity(arguments).exits(status).mentions(B_FAILED);
    }
    assert!(
        scratch
            .read(".parity/report.html")
            .contains("<p>Failed: The last run failed: 1 test did not pass, in ")
    );
    scratch.parity(&["check", "--format=markdown"]).exits(1).prints("test/b\\_test.sh failed");
    assert_eq!(scratch.parity(&["affected"]).exits(0).stdout, "test/b_test.sh\n");
}

#[test]
fn allow_stale_accepts_the_whole_older_reports_and_every_format_says_so() {
    let scratch = fragile();
    scratch.parity(&["test"]).exits(0);
    let before = contents(&scratch, SET);
    set_broken(&scratch, true);
    scratch.parity(&["test"]).exits(1);
    assert_eq!(contents(&scratch, SET), before);
    for format in ["table", "markdown", "github"] {
        let run = scratch.parity(&["check", "--allow-stale", "--format", format]).exits(0);
        run.prints("These are older reports, used although the last run did not pass");
    }
    for command in [&["check"][..], &["who", "src/a.sh"]] {
        let run = scratch.parity(&[command, &["--allow-stale", "--format=json"]].concat());
        assert_eq!(run.exits(0).json()["stale"], B_FAILED);
    }
    scratch
        .parity(&["report", "--allow-stale", "-o", "-"])
        .exits(0)
        .prints("<p>Unjudged: These are older reports");
}

#[test]
fn no_other_report_stands_in_for_a_failed_first_run() {
    for setting in ["", "coverage_xml: clover.xml\n"] {
        let scratch = fragile();
        scratch.edit("parity.yaml", "matched-coverage", "minimum-coverage");
        scratch.edit("parity.yaml", "test:\n", &format!("{setting}test:\n"));
        scratch.write(
            "clover.xml",
            "SF:src/a.sh\nDA:1,1\nend_of_record\nSF:src/b.sh\nDA:1,1\nend_of_record\n",
        );
        // A named run that passes leaves nothing behind.
        scratch.parity(&["test", "src/b.sh"]).exits(0);
        scratch.parity(&["check"]).exits(0);
        set_broken(&scratch, true);
        scratch.parity(&["test"]).exits(1);
        scratch.parity(&["check"]).exits(1).says(B_FAILED);
        set_broken(&scratch, false);
        scratch.parity(&["test", "src/b.sh"]).exits(0);
        scratch.parity(&["check"]).exits(1).says("there are no reports");
    }
}

#[test]
fn only_a_pass_of_the_test_clears_its_failure() {
    for failing in [&["test"][..], &["test", "src/b.sh"], &["test", "--output=other"]] {
        let scratch = after_a_failure(fragile(), failing);
        scratch.parity(&["test", "src/a.sh"]).exits(0);
        scratch.parity(&["check"]).exits(1).says(B_FAILED);
        set_broken(&scratch, false);
        scratch.parity(&["test", "src/b.sh"]).exits(0);
        scratch.parity(&["check"]).exits(0);
    }
}

#[test]
fn the_suite_does_not_clear_a_test_that_it_does_not_run() {
    let scratch = fragile();
    scratch.write("test/loose_test.sh", "exit 1\n");
    let scratch = after_a_failure(scratch, &["test", "test/loose_test.sh"]);
    set_broken(&scratch, false);
    scratch.parity(&["test"]).exits(1).says("test/loose_test.sh runs only when named");
    fs::remove_file(scratch.path("test/loose_test.sh")).unwrap();
    scratch.parity(&["test"]).exits(0);
}

#[test]
fn a_killed_run_names_the_tests_that_did_not_end() {
    for arguments in [&["test"][..], &["test", "--output=other"]] {
        let scratch = scripted();
        script(&scratch, "a", "[ ! -e ../broken ] || { touch ../waiting; sleep 60; }");
        scratch.parity(&["test"]).exits(0);
        set_broken(&scratch, true);
        let mut child = started(&scratch, arguments, "../waiting");
        child.kill().unwrap();
        child.wait().unwrap();
        set_broken(&scratch, false);
        scratch.parity(&["check"]).exits(1).says("test/a_test.sh, test/b_test.sh did not end");
        scratch.parity(&["test", "src/a.sh"]).exits(0);
        scratch.parity(&["check"]).exits(1).says("pass: test/b_test.sh did not end");
    }
}

#[test]
fn converting_older_coverage_into_the_folder_clears_nothing() {
    let scratch = after_a_failure(fragile(), &["test"]);
    scratch.write("old.info", "TN:test/b_test.sh\nSF:src/b.sh\nDA:1,1\nend_of_record\n");
    scratch.parity(&["convert", "old.info", "--to=per-test", "-o", SET]).exits(0);
    scratch.parity(&["check"]).exits(1).says(B_FAILED);
}

#[test]
fn a_failure_during_a_longer_run_outlasts_it() {
    let scratch = fragile();
    script(&scratch, "a", "[ ! -e ../broken ]");
    script(&scratch, "b", "touch ../waiting; while [ ! -e ../go ]; do sleep 0.02; done");
    let mut whole = started(&scratch, &["test"], "../waiting");
    set_broken(&scratch, true);
    scratch.parity(&["test", "src/a.sh"]).exits(1);
    scratch.write("../go", "");
    assert_eq!(whole.wait().unwrap().code(), Some(1));
    scratch.parity(&["check"]).exits(1).says("test/a_test.sh failed");
}

fn run_shards(scratch: &Scratch, folder: &str) {
    for shard in [1, 2] {
        scratch.parity(&[
            "test",
            &format!("--shard={shard}/2"),
            &format!("--output={folder}/{shard}"),
        ]);
    }
}

fn merge(scratch: &Scratch, folder: &str) -> Run {
    scratch.parity(&["merge", &format!("{folder}/1"), &format!("{folder}/2"), "-o", SET])
}

#[test]
fn a_failed_shard_is_refused_elsewhere_and_so_is_what_an_earlier_merge_left() {
    let (scratch, other) = (fragile(), fragile());
    let shards = scratch.path("shards").display().to_string();
    run_shards(&scratch, "shards");
    merge(&other, &shards).exits(0);
    other.parity(&["check"]).exits(0);
    set_broken(&scratch, true);
    run_shards(&scratch, "shards");
    merge(&other, &shards).exits(1).says(B_FAILED);
    other.parity(&["check"]).exits(1).says("the last `parity merge` was refused").says(B_FAILED);
    set_broken(&scratch, false);
    run_shards(&scratch, "shards");
    for project in [&scratch, &other] {
        merge(project, &shards).exits(0);
        project.parity(&["check"]).exits(0);
    }
    merge(&other, "absent").exits(1);
    other.parity(&["check"]).exits(1);
}

#[test]
fn shards_from_before_a_failure_do_not_clear_it() {
    let scratch = fragile();
    run_shards(&scratch, "shards");
    let scratch = after_a_failure(scratch, &["test", "src/b.sh"]);
    merge(&scratch, "shards").exits(1).says(B_FAILED);
    scratch.parity(&["check"]).exits(1).says(B_FAILED);
    // That shard alone is run again, elsewhere.
    let output = format!("--output={}", scratch.path("shards/2").display());
    fragile().parity(&["test", "--shard=2/2", &output]).exits(0);
    merge(&scratch, "shards").exits(0);
    scratch.parity(&["check"]).exits(0);
}

#[test]
fn a_glob_may_name_what_an_earlier_merge_left() {
    let (scratch, other) = (fragile(), fragile());
    other.edit("parity.yaml", "test:\n", "test:\n  reports: all\n");
    for is_broken in [true, false, true] {
        set_broken(&scratch, is_broken);
        run_shards(&scratch, other.root.to_str().unwrap());
        fs::create_dir_all(other.path("all")).unwrap();
        other.parity(&["merge", "1", "2", "all", "-o", "all"]).exits(is_broken.into());
        other.parity(&["check"]).exits(is_broken.into());
    }
}

#[test]
fn a_damaged_outcome_and_the_first_releases_mark_count_until_a_run_passes() {
    for path in [format!("{SET}/outcome.json"), parity_core::per_test::unfinished::path(SET)] {
        let scratch = scripted();
        scratch.parity(&["test"]).exits(0);
        scratch.write(path, "");
        scratch.parity(&["test", "src/a.sh"]).exits(0);
        scratch.parity(&["check"]).exits(1);
        scratch.parity(&["test"]).exits(0);
        scratch.parity(&["check"]).exits(0);
    }
}

#[test]
fn a_stored_outcome_of_version_one_opens() {
    let scratch = scripted();
    scratch.write(
        format!("{SET}/outcome.json"),
        fs::read(fixture("stored/outcome-v1/outcome.json")).unwrap(),
    );
    scratch.parity(&["check"]).exits(1).says(&format!("{B_FAILED}; test/c_test.sh did not end"));
}
