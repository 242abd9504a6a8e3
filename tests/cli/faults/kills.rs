//! SIGKILL at seeded moments. `PARITY_KILLS` sets how many for each command.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use parity_core::Digest;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::jobs::{self, Job, digests};
use crate::support::Scratch;

/// What the output says, less the files that hold times. `validate` ties those to the rest.
fn content(scratch: &Scratch, job: &Job) -> BTreeMap<String, Digest> {
    let mut files = digests(scratch, job.output);
    if job.arguments != jobs::INGEST.arguments {
        scratch.parity(&["validate", job.output]).exits(0);
    }
    files.retain(|name, _| match job.is_go() {
        true => name == "coverage.out",
        false => name != "evidence.json",
    });
    files
}

/// Runs the job to its end, and gives how long that took.
fn finish(scratch: &Scratch, job: &Job) -> Duration {
    let started = Instant::now();
    scratch.parity(job.arguments).exits(0);
    started.elapsed()
}

fn survives_kills(job: &Job) {
    let kills = std::env::var("PARITY_KILLS").map_or(12, |count| count.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[1; 32]);
    let scratch = job.published();
    let listing = || digests(&scratch, "out").into_keys().collect::<Vec<_>>();
    let mut old = (content(&scratch, job), listing());
    (job.prepare)(&scratch, 1);
    let mut duration = finish(&scratch, job);
    let mut new = (content(&scratch, job), listing());
    assert_ne!(old.0, new.0);

    let mut outcomes = BTreeMap::<&str, usize>::new();
    for edition in (0..2).cycle() {
        if outcomes.values().sum::<usize>() == kills {
            break;
        }
        std::mem::swap(&mut old, &mut new);
        (job.prepare)(&scratch, edition);
        let mut command = scratch.parity_command(job.arguments);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        sleep(duration.mul_f64(random.random_range(0.0..1.1)));
        child.kill().unwrap();
        let was_killed = child.wait().unwrap().code().is_none();

        // A bundle's raw files are written in place, so its manifest is what says that it is whole.
        let outcome = if job.is_go() && !scratch.path(job.output).join("manifest.json").exists() {
            assert_ne!(scratch.parity(&["validate", job.output]).status, Some(0));
            "no manifest"
        } else if content(&scratch, job) == old.0 {
            "old"
        } else {
            assert_eq!(content(&scratch, job), new.0, "the output is a mix");
            "new"
        };
        let next = finish(&scratch, job);
        assert_eq!((content(&scratch, job), listing()), new, "after the next run");
        // A run that ended before its moment is not counted. The moments follow the machine's load.
        *outcomes.entry(outcome).or_default() += usize::from(was_killed);
        if outcome != "new" || !was_killed {
            duration = next;
        }
    }
    println!("{}: {outcomes:?}", job.arguments[0]);
}

#[test]
fn test_leaves_the_old_set_or_the_new() {
    survives_kills(&jobs::TEST);
}

#[test]
fn merge_leaves_the_old_set_or_the_new() {
    survives_kills(&jobs::MERGE);
}

#[test]
fn ingest_leaves_the_old_run_or_the_new() {
    survives_kills(&jobs::INGEST);
}

#[test]
fn go_leaves_a_whole_bundle_or_no_manifest() {
    survives_kills(&jobs::GO);
}
