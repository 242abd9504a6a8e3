//! The ways, beside the property, in which a test names its requirements.

mod comments;
mod fit;
mod rust_target;
mod tags;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::Request;
use super::cases::Test;
use super::places::named_path;
use crate::config::LinkBy;
use crate::formats::requirements::Requirements;
use crate::source::language::Language;
use crate::{Diagnostic, Folder, Project, ProjectPath};

/// Adds to each test's ids. Returns a fault for each comment that links no result.
pub(super) fn add(
    request: &Request<'_>,
    listed: Option<&Requirements>,
    reads_tests: bool,
    tests: &mut [Test<'_>],
) -> Result<Vec<String>, Diagnostic> {
    let known = || listed.map(|all| FxHashSet::from_iter(all.list.iter().map(|one| &*one.id)));
    let mut faults = Vec::new();
    if reads_tests {
        faults = comments::link(request, &known().unwrap_or_default(), tests)?;
    }
    if request.link_by.contains(&LinkBy::Name) {
        tags::link(known(), tests);
    }
    for test in tests {
        test.confirms.sort();
        test.confirms.dedup();
    }
    Ok(faults)
}

/// The JavaScript files whose tests pass and are linked by a property. Vitest gives a test's file as its class.
pub(super) fn linked_scripts(tests: &[Test<'_>]) -> BTreeSet<ProjectPath> {
    let linked = tests.iter().filter(|test| test.passes() && !test.confirms.is_empty());
    let names = linked.map(|test| match &test.file {
        Some(file) => file.as_str(),
        None => named_path(test.case).unwrap_or(&test.case.classname),
    });
    let paths = FxHashSet::from_iter(names).into_iter().filter_map(ProjectPath::parse);
    paths.filter(|path| Language::of(path) == Language::JavaScript).collect()
}

/// Those of `scripts` that are in `folder`, if there are any.
pub(super) fn project_of<'a>(
    scripts: &BTreeSet<ProjectPath>,
    folder: &'a dyn Folder,
) -> Option<Project<'a>> {
    let found: BTreeSet<_> =
        scripts.iter().filter(|path| folder.open(path).is_ok()).cloned().collect();
    (!found.is_empty()).then(|| Project::of_files(None, folder, found))
}
