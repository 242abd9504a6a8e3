//! Records what a run was made from, so that a later check can tell whether its reports are stale.

use super::PlannedTest;
use crate::formats::per_test::{SetWriter, Shard};
use crate::judge::ownership::{Layout, outlines};
use crate::source::helpers::is_loaded_by_runner;
use crate::source::language::Language;
use crate::{Diagnostic, ProjectPath, Snapshot};

/// The project as it was before any test ran, so a file that is edited meanwhile counts as stale.
pub struct Recorder<'a> {
    layout: &'a Layout<'a>,
    before: Snapshot,
    helpers: Snapshot,
}

impl<'a> Recorder<'a> {
    /// `known` holds digests that were just taken, and need not be taken again.
    pub fn start(layout: &'a Layout<'a>, known: Snapshot) -> Result<Self, Diagnostic> {
        let (mut before, helpers) = (known, layout.helpers());
        before.record(layout.project, layout.files())?;
        // A helper that cannot be read here cannot be read by a test either.
        helpers.iter().for_each(|path| _ = before.record(layout.project, [*path]));
        Ok(Self { layout, helpers: before.of(helpers), before })
    }

    /// The last files of the folder. For a shard, `suite` is the tests of all shards.
    pub fn finish(
        self,
        mut writer: SetWriter,
        shard: Option<Shard>,
        suite: &[PlannedTest<'_>],
    ) -> Result<Vec<(ProjectPath, Vec<u8>)>, Diagnostic> {
        let Self { layout, mut before, mut helpers } = self;
        let project = layout.project;
        let measured = || writer.measured_files().filter(|path| project.contains(path.as_str()));
        before.record(project, measured())?;
        let snapshot = before.of(layout.files().chain(measured()));

        // Data that the run has rewritten is its output, and what it has deleted was left over.
        let is_data = |path: &ProjectPath| {
            Language::of(path) == Language::Unknown && !is_loaded_by_runner(path)
        };
        let mut after = Snapshot::default();
        after.record(project, helpers.paths())?;
        helpers.retain(|path| {
            after.get(path).is_some_and(|now| !is_data(path) || Some(now) == before.get(path))
        });

        writer.describe(helpers, |test| layout.command_digest(test));
        // Every shard has all sources, so one of them is enough.
        if shard.is_none_or(|shard| shard.index.get() == 1) {
            writer.source_outlines =
                outlines::parse(layout, layout.sources.iter().flatten().map(|source| source.path));
        }
        writer.outline_with(project, &snapshot, layout.tools.parser());
        writer.tracked.clone_from(project.tracked());
        if let Some(shard) = shard {
            writer.mark(shard.evidence(layout, suite, &snapshot));
        }
        Ok(writer.finish(snapshot))
    }
}
