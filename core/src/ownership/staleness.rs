//! Whether reports still describe the files that are there now.

use super::Layout;
use crate::render::terminal::some_of;
use crate::snapshot::Change;
use crate::{Diagnostic, Snapshot};

/// Describes what changed since `recorded`, if anything did.
pub(super) fn changes(
    layout: &Layout<'_>,
    recorded: &Snapshot,
) -> Result<Option<String>, Diagnostic> {
    let mut now = Snapshot::default();
    now.record(layout.project, recorded.paths())?;
    now.record(layout.project, layout.files())?;
    let changes = now.changes_since(recorded);
    let described = changes.iter().map(|(path, change)| match change {
        Change::Added => format!("{path} is new"),
        Change::Edited => format!("{path} has changed"),
        Change::Deleted => format!("{path} is gone"),
    });
    Ok((!changes.is_empty()).then(|| some_of(described)))
}
