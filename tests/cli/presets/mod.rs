//! `parity init && parity test`, with no edit between them, on the real runners.
//!
//! In each project of `fixtures/runners`, `tax`'s own test misses the export branch, and a test that
//! owns nothing takes it. So Match reaches 100% only if runs mix, and Cov only if that test runs.

mod advice;
mod cases;
mod command;
mod discovery;
mod django;
mod holes;
mod monorepo;
mod mutants;
mod one_run;
mod runners;
mod workspaces;

use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::support::{Scratch, fixture, repository};

/// A copy of a fixture that finds the JavaScript runners' packages in the folder above it.
fn project(name: &str) -> Scratch {
    let project = Scratch::copy_of(&fixture("runners").join(name));
    symlink(repository().join("tests/node_modules"), project.path("../node_modules")).unwrap();
    project
}

/// `source Cov Match` for each source, and last the global figure.
pub fn figures(verdict: &Value) -> Vec<String> {
    let structures = verdict["structures"].as_array().unwrap_or_else(|| panic!("{verdict}"));
    let files = structures.iter().flat_map(|structure| structure["files"].as_array().unwrap());
    let rows = files.map(|file| {
        let value = |rule: &str| file["rules"][rule]["value"].as_str().unwrap();
        let source = file["source"].as_str().unwrap();
        format!("{source} {} {}", value("minimum-coverage"), value("matched-coverage"))
    });
    rows.chain([verdict["global_coverage"].to_string()]).collect()
}
