//! `index.json`, the list of a set's reports (S011-IF-004).

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::REPORTS;
use crate::base::json;
use crate::base::json::{Json, Node, VersionOne};
use crate::{Diagnostic, Problems, ProjectPath};

pub(super) const KIND: &str = "parity-per-test-coverage";

/// The `index.json` of a per-test folder.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Manifest {
    version: VersionOne,
    #[schemars(extend("const" = KIND))]
    kind: &'static str,
    reports: Vec<Listing>,
}

/// One test and its report.
#[derive(Serialize, JsonSchema)]
pub(super) struct Listing {
    #[schemars(length(min = 1))]
    pub(super) test: String,
    /// Relative to the manifest.
    #[schemars(extend("pattern" = "^reports/"))]
    pub(super) path: ProjectPath,
}

pub(super) fn write(reports: Vec<Listing>) -> Vec<u8> {
    json::to_bytes(&Manifest { version: VersionOne, kind: KIND, reports })
}

/// The listings that can be followed. Every fault is pushed.
pub(super) fn read(text: &str, problems: &mut Problems) -> Result<Vec<Listing>, Diagnostic> {
    let document: Json = json::read(text.as_bytes())?;
    let Some(root) = document.at("").object(problems) else { return Ok(Vec::new()) };
    if let Some(version) = root.required("version", problems) {
        version.expect_version_one(problems);
    }
    if let Some(kind) = root.required("kind", problems)
        && let Some(found) = kind.text(problems).filter(|found| *found != KIND)
    {
        problems
            .push(kind.error("wrong-kind", format!("the kind must be `{KIND}`, not `{found}`")));
    }
    let Some(reports) = root.required("reports", problems) else { return Ok(Vec::new()) };
    let (mut tests, mut paths, mut listings) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for entry in reports.items(problems) {
        let Some(entry) = entry.object(problems) else { continue };
        let test = entry.required("test", problems).and_then(|node| {
            let test = node.text(problems)?;
            if !tests.insert(test.to_owned()) {
                problems.push(node.error("duplicate-test", format!("`{test}` is listed twice")));
            }
            Some(test.to_owned())
        });
        let path = entry.required("path", problems).and_then(|node| {
            let path = report_path(node, problems)?;
            if !paths.insert(path.clone()) {
                problems.push(node.error("duplicate-path", format!("`{path}` is listed twice")));
                return None;
            }
            Some(path)
        });
        listings.extend(test.zip(path).map(|(test, path)| Listing { test, path }));
    }
    Ok(listings)
}

fn report_path(node: Node<'_>, problems: &mut Problems) -> Option<ProjectPath> {
    let fault = match ProjectPath::try_from(node.text(problems)?.to_owned()) {
        Ok(path) if path.beneath(&super::named(REPORTS)).is_some() => return Some(path),
        Ok(path) => format!("the path `{path}` is not beneath `{REPORTS}/`"),
        Err(fault) => fault,
    };
    problems.push(node.error("invalid-path", fault));
    None
}
