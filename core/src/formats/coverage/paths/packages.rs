//! Java packages, placed under whichever source roots of the project hold their files.
//!
//! One report can span several modules and languages, so there is no single prefix to infer.

use std::collections::BTreeSet;

use super::{Place, repeated, written};
use crate::Project;

pub(super) fn place(names: &[&str], project: &Project) -> Vec<Place> {
    let mut roots = vec![Vec::new(); names.len()];
    for (root, index) in written::ending_in(names.iter().copied(), project) {
        roots[index].extend(Some(root).filter(|root| !is_inside_a_package(root)));
    }
    // A name that stands twice is two files, if the project has two.
    let repeated = repeated(names);
    for (name, roots) in names.iter().zip(&mut roots) {
        if !repeated.contains(name) {
            prefer(roots, |root| !holds_tests(root));
        }
    }
    let certain: BTreeSet<&str> =
        roots.iter().filter(|roots| roots.len() == 1).map(|roots| roots[0]).collect();
    let is_unknown_project = roots.iter().all(Vec::is_empty);
    let place = |(name, mut roots): (&&str, Vec<&str>)| {
        if is_unknown_project {
            roots.push("");
        } else if roots.is_empty() && certain.len() == 1 {
            roots.extend(&certain);
        } else if !repeated.contains(name) {
            prefer(&mut roots, |root| certain.contains(root));
        }
        let locate = |root: &&str| written::in_project(&written::join(root, name), project);
        Place::among(roots.iter().filter_map(locate).collect(), project)
    };
    names.iter().zip(roots).map(place).collect()
}

/// Keeps the preferred roots, if there are any.
fn prefer(roots: &mut Vec<&str>, is_preferred: impl Fn(&str) -> bool) {
    if roots.iter().any(|root| is_preferred(root)) {
        roots.retain(|root| is_preferred(root));
    }
}

/// Whether a folder lies below a conventional root, as `src/main/java/com` does.
fn is_inside_a_package(folder: &str) -> bool {
    let segments: Vec<_> = folder.split('/').collect();
    segments
        .windows(4)
        .any(|run| matches!(run, ["src", _, "java" | "kotlin" | "scala" | "groovy", _]))
}

/// Whether a root is one such as `src/test/java`, `src/androidTest/kotlin` or `test`.
fn holds_tests(root: &str) -> bool {
    let is_test = |name: &str| {
        matches!(name, "test" | "tests" | "it" | "testFixtures") || name.ends_with("Test")
    };
    root.rsplit('/').take(2).any(is_test)
}
