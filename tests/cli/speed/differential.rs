//! After each of many random edits, a cached run must equal a run without the cache.
//!
//! The long version: `PARITY_EDITS=50 cargo test -- differential --nocapture`.

use std::collections::BTreeMap;
use std::{env, fs};

use proptest::test_runner::{RngAlgorithm, TestRng};

use super::projects::{cached, contract_files, tests_where};
use super::sketch::{Sketch, Stack};
use crate::support::{Run, Scratch};

#[test]
fn node() {
    compare(Stack::Node, 6);
}

#[test]
fn pytest() {
    compare(Stack::Pytest, 3);
}

#[test]
fn phpunit() {
    compare(Stack::Phpunit, 8);
}

#[test]
fn go() {
    compare(Stack::Go, 3);
}

fn compare(stack: Stack, short: usize) {
    let edits = env::var("PARITY_EDITS").map_or(short, |edits| edits.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[stack as u8 + 1; 32]);
    let (with, without) = (Scratch::new(&[]), Scratch::new(&[]));
    let (mut sketch, mut files) = (Sketch::new(), BTreeMap::new());
    let (mut kinds, mut failing, mut reused, mut total) = (BTreeMap::new(), 0, 0, 0);
    for step in 0..=edits {
        let kind = if step == 0 { "none" } else { sketch.edit(&mut random) };
        let before = std::mem::replace(&mut files, sketch.files(stack));
        [&with, &without].into_iter().for_each(|project| update(project, &before, &files));
        let run = cached(&with);
        if step == 0 {
            run.exits(0);
            continue;
        }

        let full = without.parity(&["test", "--no-cache", "--keep-going", "--format=json"]);
        let full = full.exits(sketch.is_broken().into());
        let context = format!("{stack:?}, edit {step} ({kind}):\n{}", run.stderr);
        assert_eq!(verdict(&run), verdict(&full), "{context}");
        if !sketch.is_broken() {
            assert_eq!(contract_files(&with), contract_files(&without), "{context}");
        }
        let all = tests_where(&full, |_| true).len();
        *kinds.entry(kind).or_insert(0) += 1;
        failing += usize::from(sketch.is_broken());
        reused += all - tests_where(&run, |test| test["reused"] == false).len();
        total += all;
    }
    println!(
        "{stack:?}: {edits} edits, {failing} failing; {reused} of {total} runs saved; {kinds:?}"
    );
    assert!(reused > 0, "nothing was reused, so nothing was compared");
}

/// The exit status, the tests that failed, and all the JSON but the list of runs.
fn verdict(run: &Run) -> impl PartialEq + std::fmt::Debug {
    let mut json = run.json();
    json["tests"].take();
    (run.status, tests_where(run, |test| test["status"] != "passed"), json)
}

fn update(project: &Scratch, before: &BTreeMap<String, String>, after: &BTreeMap<String, String>) {
    for path in before.keys().filter(|path| !after.contains_key(*path)) {
        fs::remove_file(project.path(path)).unwrap();
    }
    for (path, text) in after.iter().filter(|(path, text)| before.get(*path) != Some(text)) {
        project.write(path, text);
    }
}
