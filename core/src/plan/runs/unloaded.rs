//! The sources that no test has loaded. A built-in runner lists them once, not in every run.

use std::collections::BTreeSet;

use super::PlannedTest;
use crate::ProjectPath;
use crate::formats::per_test::SetWriter;
use crate::judge::ownership::Layout;
use crate::source::declarations::only_declares;

/// The sources that `writer` lacks, by a test whose runner measures them.
pub fn unloaded<'t>(
    layout: &Layout<'t>,
    tests: &[&'t PlannedTest<'t>],
    writer: &SetWriter,
) -> Vec<(&'t PlannedTest<'t>, Vec<&'t ProjectPath>)> {
    let needs_no_test = |path: &ProjectPath| {
        layout.config.skips_declarations
            && layout.project.read_text(path).is_ok_and(|text| only_declares(path, &text))
    };
    let mut runners: Vec<(&PlannedTest<'_>, Vec<_>)> = Vec::new();
    for test in tests.iter().filter(|test| test.built_in().is_some()) {
        let runner = |test: &PlannedTest<'_>| test.built_in().map(std::ptr::from_ref);
        if !runners.iter().any(|(known, _)| runner(known) == runner(test)) {
            runners.push((test, Vec::new()));
        }
    }
    let folders: BTreeSet<_> = writer.measured_files().map(ProjectPath::parent).collect();
    for source in layout.sources.iter().flatten().filter(|source| !writer.has_measured(source.path))
    {
        let mut runners = runners.iter_mut();
        let found =
            runners.find(|(test, _)| test.built_in().is_some_and(|one| one.measures(source.path)));
        if let Some((test, sources)) = found.filter(|_| !needs_no_test(source.path))
            && !(test.built_in().is_some_and(|one| one.lists_whole_folders())
                && folders.contains(&source.path.parent()))
        {
            sources.push(source.path);
        }
    }
    runners.retain(|(_, sources)| !sources.is_empty());
    runners
}
