//! `parity trace`, `parity ingest` and `parity files`.

mod change;
mod files;
mod handover;
mod ingest;
mod links;
#[cfg(feature = "s3")]
mod s3;
#[cfg(feature = "s3")]
mod server;
mod slow_link;
mod trace;

use std::collections::BTreeMap;
use std::path::Path;

use crate::support::{Scratch, fixture};

fn project(name: &str) -> Scratch {
    Scratch::copy_of(&fixture("requirements").join(name))
}

/// A JUnit file of one passing case, `c::t`, with these `roboticks.*` properties.
fn junit(properties: &[(&str, &str)]) -> String {
    let property =
        |(name, value): &(_, _)| format!(r#"<property name="roboticks.{name}" value="{value}"/>"#);
    let properties: String = properties.iter().map(property).collect();
    format!(
        r#"<testsuite><testcase classname="c" name="t"><properties>{properties}</properties></testcase></testsuite>"#
    )
}

/// `id:status` for each requirement.
#[track_caller]
fn statuses(scratch: &Scratch, arguments: &[&str], status: i32) -> String {
    let matrix =
        scratch.parity(&[&["trace", "--format=json"], arguments].concat()).exits(status).json();
    let word = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let requirements = matrix["requirements"].as_array().unwrap().iter();
    Vec::from_iter(requirements.map(|one| word(&one["id"]) + ":" + &word(&one["status"]))).join(" ")
}

/// Every file beneath a folder, by its path from there.
fn tree(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    let files = walk.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    let name = |path: &Path| path.strip_prefix(folder).unwrap().to_str().unwrap().to_owned();
    files.map(|path| (name(&path), std::fs::read(&path).unwrap())).collect()
}
