//! Whether reports still describe the files that are there now.

use super::{Layout, Role};
use crate::base::snapshot::Change;
use crate::base::words::some_of;
use crate::formats::artifact::Reading;
use crate::{Diagnostic, Problems, Project, Snapshot};

/// Coverage that records no digests cannot be found stale.
pub(crate) fn require_fresh(
    layout: &Layout<'_>,
    reading: &Reading,
    allow_stale: bool,
    problems: &mut Problems,
) -> Result<(), Diagnostic> {
    let Some(evidence) = &reading.evidence else { return Ok(()) };
    evidence.require_whole()?;
    let changed = evidence
        .snapshot
        .as_ref()
        .map(|recorded| changes(layout.project, Some(layout), recorded))
        .transpose()?;
    let runs = |path| layout.tests.get(path).is_some_and(|test| test.role != Role::Unpaired);
    let dropped = evidence
        .test_files()
        .find(|(_, path)| !runs(*path))
        .map(|(_, path)| format!("{path} is no longer among the tests that run"));
    let Some(changes) = changed.flatten().or(dropped) else { return Ok(()) };
    let message = format!("the reports are stale: {changes}");
    if !allow_stale {
        let help = "run `parity test` again, or pass --allow-stale to use the old reports";
        return Err(Diagnostic::error("stale-reports", message).with_help(help));
    }
    problems.push(Diagnostic::warning("stale-reports", message));
    Ok(())
}

/// Describes what changed since `recorded`, if anything did.
pub(crate) fn changes(
    project: &Project<'_>,
    layout: Option<&Layout<'_>>,
    recorded: &Snapshot,
) -> Result<Option<String>, Diagnostic> {
    let mut now = Snapshot::default();
    now.record(project, recorded.paths())?;
    now.record(project, layout.into_iter().flat_map(Layout::files))?;
    let changes = now.changes_since(recorded);
    let described = changes.iter().map(|(path, change)| match change {
        Change::Added => format!("{path} is new"),
        Change::Edited => format!("{path} has changed"),
        Change::Deleted => format!("{path} is gone"),
    });
    Ok((!changes.is_empty()).then(|| some_of(described)))
}
