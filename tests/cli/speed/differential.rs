//! After each of many random edits, a cached run must equal a run without the cache.
//!
//! The long version: `PARITY_EDITS=1000 cargo test -- differential --nocapture`.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::{env, fs};

use proptest::test_runner::{RngAlgorithm, TestRng};

use super::projects::{cached, contract_files, tests_where};
use super::sketch::{Sketch, Stack};
use crate::support::{Run, Scratch, repository};

/// Each gets its share of 1,000 edits, the more the quicker it is.
macro_rules! stacks {
    ($($name:ident: $stack:ident, $runner:expr, $share:expr;)*) => {
        $(#[test]
        fn $name() {
            compare(Stack::$stack, $runner, $share);
        })*
    };
}

stacks! {
    node_command: Node, None, 90;
    pytest_command: Pytest, None, 30;
    phpunit_command: Phpunit, None, 200;
    go_command: Go, None, 30;
    node: Node, Some("node"), 90;
    jest: Node, Some("jest"), 40;
    vitest: Node, Some("vitest"), 30;
    mocha: Node, Some("mocha"), 30;
    pytest: Pytest, Some("pytest"), 140;
    phpunit: Phpunit, Some("phpunit"), 200;
    go: Go, Some("go"), 50;
    cargo: Cargo, Some("cargo"), 70;
}

fn compare(stack: Stack, runner: Option<&str>, share: usize) {
    let all = env::var("PARITY_EDITS").map_or(50, |edits| edits.parse().unwrap());
    let edits = (share * all / 1000).max(4);
    let seed = (share + runner.map_or(0, str::len)) as u8;
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let (with, without) = (Scratch::new(&[]), Scratch::new(&[]));
    for project in [&with, &without] {
        symlink(repository().join("tests/node_modules"), project.path("../node_modules")).unwrap();
    }
    let (mut sketch, mut files) = (Sketch::new(), BTreeMap::new());
    let (mut kinds, mut failing, mut reused, mut total) = (BTreeMap::new(), 0, 0, 0);
    for step in 0..=edits {
        let kind = if step == 0 { "none" } else { sketch.edit(&mut random) };
        let before = std::mem::replace(&mut files, sketch.files(stack, runner));
        [&with, &without].into_iter().for_each(|project| update(project, &before, &files));
        let run = cached(&with);
        if step == 0 {
            run.exits(0);
            continue;
        }

        let full = without.parity(&["test", "--no-cache", "--keep-going", "--format=json"]);
        let full = full.exits(sketch.is_broken().into());
        let context = format!("{stack:?} {runner:?}, edit {step} ({kind}):\n{}", run.stderr);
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
        "{stack:?} {runner:?}: {edits} edits, {failing} failing; {reused} of {total} runs saved; {kinds:?}"
    );
    assert!(reused > 0, "nothing was reused, so nothing was compared");
}

/// The exit status, the tests that failed, and all the JSON but the list of runs.
fn verdict(run: &Run) -> impl PartialEq + std::fmt::Debug {
    let mut json = run.json();
    json["tests"].take();
    // It may quote an address in memory.
    json.pointer_mut("/error/message").map(serde_json::Value::take);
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
