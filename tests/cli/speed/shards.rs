//! `--shard` and `parity merge`.

use super::projects::*;
use super::sketch::{Sketch, Stack};
use crate::support::{Run, Scratch, fixture};

fn shard(project: &Scratch, share: &str, output: &str) {
    project.parity(&["test", "--shard", share, "--output", output]).exits(0);
}

fn merge(project: &Scratch, shards: &[&str]) -> Run {
    project.parity(&[&["merge", "-o", ".parity/per-test"], shards].concat())
}

#[test]
fn one_job_many_jobs_and_three_checkouts_give_the_same_reports() {
    for stack in [Stack::Node, Stack::Pytest, Stack::Phpunit, Stack::Go] {
        let checkout = || {
            let project = Scratch::new(&[]);
            Sketch::new()
                .files(stack, None)
                .iter()
                .for_each(|(path, text)| project.write(path, text));
            project
        };
        let (one, many, merged) = (checkout(), checkout(), checkout());
        let verdict = one.parity(&["test"]).exits(0).stdout;
        many.parity(&["test", "--jobs=4"]).exits(0);
        for index in 1..=3 {
            shard(
                &checkout(),
                &format!("{index}/3"),
                merged.path(format!("../{index}")).to_str().unwrap(),
            );
        }
        merge(&merged, &["../3", "../1", "../2"])
            .exits(0)
            .says("Merged 3 shards with 5 test files");
        assert_eq!(contract_files(&many), contract_files(&one));
        assert_eq!(contract_files(&merged), contract_files(&one));
        assert_eq!(merged.parity(&["check"]).exits(0).stdout, verdict);
    }
}

#[test]
fn a_shard_may_be_empty_and_is_never_judged_alone() {
    let project = scripted(&["a"], "");
    shard(&project, "1/2", ".parity/per-test");
    project.parity(&["check"]).exits(1).says("only shard 1/2");
    shard(&project, "2/2", "two");
    merge(&project, &[".parity/per-test", "two"]).exits(0);
    project.parity(&["check"]).exits(0);
    append(&project, "src/a.sh", "true\n");
    project.parity(&["check"]).exits(1).says("stale");
}

#[test]
fn merge_takes_each_shard_of_one_run_once() {
    let project = scripted(&["a", "b"], "");
    project.parity(&["test", "--output=whole"]).exits(0);
    for (share, output) in [("1/2", "one"), ("2/2", "two"), ("2/3", "third")] {
        shard(&project, share, output);
    }
    project.edit("parity.yaml", "command: .", "command: true; .");
    shard(&project, "2/2", "reconfigured");
    append(&project, "src/a.sh", "true\n");
    shard(&project, "2/2", "edited");
    for (shards, message) in [
        (&["one"][..], "missing: 2/2"),
        (&["one", "two", "one"], "this is shard 1/2, and so is one"),
        (&["one", "third"], "this is shard 2/3, and one is shard 1/2"),
        (&["one", "edited"], "different sources than one: src/a.sh"),
        (&["one", "reconfigured"], "different `test` configuration"),
        (&["whole"], "not a shard"),
        (&["one", "src"], "src/index.json"),
        (&["one", "absent"], "absent: cannot be read"),
    ] {
        merge(&project, shards).exits(1).says(message);
        assert!(!project.path(".parity/per-test/index.json").exists());
    }
    for output in ["src", ".", "one/inside"] {
        project.parity(&["merge", "one", "two", "-o", output]).exits(1).says("unsafe-path");
    }
    let report =
        format!("two/{}", project.json("two/index.json")["reports"][0]["path"].as_str().unwrap());
    project.edit(&report, "[1]", "[]");
    merge(&project, &["one", "two"]).exits(1).says("digest-mismatch").says(&report);
}

#[test]
fn a_share_that_cannot_be_is_refused() {
    let project = scripted(&["a"], "");
    for share in ["0/2", "3/2", "1", "1/0", "a/b"] {
        project.parity(&["test", "--shard", share]).exits(1).says("--shard: expected I/N");
    }
}

#[test]
fn stored_shards_still_merge() {
    let project = Scratch::copy_of(&fixture("stored/per-test-shards-v1"));
    merge(&project, &["1", "2"]).exits(0);
    project.parity(&["validate", ".parity/per-test"]).exits(0);
    assert_eq!(contract_files(&project).len(), 3);
}

#[test]
fn what_a_failed_shard_left_of_an_earlier_run_is_not_merged() {
    let project = scripted(&["a", "b"], "");
    append(&project, "test/a_test.sh", "[ ! -e broken ]\n");
    shard(&project, "1/2", "shards/1");
    shard(&project, "2/2", "shards/2");
    project.write("broken", "");
    project.parity(&["test", "--shard=1/2", "--output=shards/1"]).exits(1);
    merge(&project, &["shards/1", "shards/2"])
        .exits(1)
        .says("shards/1: the last run did not pass: test/a_test.sh failed");
    std::fs::remove_file(project.path("broken")).unwrap();
    shard(&project, "1/2", "shards/1");
    merge(&project, &["shards/1", "shards/2"]).exits(0);
}
