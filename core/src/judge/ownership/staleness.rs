//! Whether reports still describe the project as it is now.

use super::Layout;
use crate::base::snapshot::Change;
use crate::base::words::some_of;
use crate::formats::artifact::Reading;
use crate::formats::per_test::Evidence;
use crate::source::language::Language;
use crate::{Code, Diagnostic, Problems, Project, ProjectPath, Snapshot};

/// Refuses stale reports. With `allow_stale` it warns instead, and gives the reason for the
/// result to repeat. Coverage that records no digests cannot be found stale.
pub(super) fn require_fresh(
    layout: &Layout<'_>,
    reading: &Reading,
    allow_stale: bool,
    problems: &mut Problems,
) -> Result<Option<String>, Diagnostic> {
    let mut reasons = Vec::new();
    let mut accept = |error: Diagnostic, code: Code| {
        if !allow_stale {
            return Err(error);
        }
        reasons.push(error.message.clone());
        problems.push(code.warning(error.message));
        Ok(())
    };
    reading.require_passed_run().or_else(|error| accept(error, Code::UnfinishedRun))?;
    if let Some(evidence) = &reading.evidence {
        evidence.require_whole()?;
        if let Some(error) = find(layout.project, Some(layout), evidence)? {
            let again = "run `parity test` again, or pass --allow-stale to use the old reports";
            let help = error.help.as_ref().map_or(again.into(), |also| format!("{again}; {also}"));
            accept(error.with_help(help), Code::StaleReports)?;
        }
    }
    Ok((!reasons.is_empty()).then(|| reasons.join(", and ")))
}

/// The error that says what has changed since the run, if anything has.
pub(crate) fn find(
    project: &Project<'_>,
    layout: Option<&Layout<'_>>,
    evidence: &Evidence,
) -> Result<Option<Diagnostic>, Diagnostic> {
    let (mut changes, mut help) = (Vec::new(), None);
    if let Some(recorded) = &evidence.snapshot {
        changes.extend(changed(project, recorded, layout.into_iter().flat_map(Layout::files))?);
    }
    if let Some(recorded) = &evidence.helpers {
        let found = changed(project, recorded, layout.into_iter().flat_map(Layout::set_up_files))?;
        // A program may hand over only the code, and no data or settings at all.
        let is_data = |path: &ProjectPath| Language::of(path) == Language::Unknown;
        let has_data = project.root().is_some()
            || recorded.paths().any(|path| is_data(path) && project.contains(path.as_str()));
        let counts = |(path, change): &(ProjectPath, Change)| {
            *change != Change::Deleted || has_data || !is_data(path)
        };
        let found: Vec<_> = found.into_iter().filter(counts).collect();
        help = (!found.is_empty()).then(|| "if the tests themselves write such a file, list it in `.gitignore` or `test.cache.ignore`".into());
        changes.extend(found);
    }
    changes.sort_by(|one, other| one.0.cmp(&other.0));
    changes.dedup_by(|one, other| one.0 == other.0);
    let described = changes.iter().map(|(path, change)| match change {
        Change::Added => format!("{path} is new"),
        Change::Edited => format!("{path} has changed"),
        Change::Deleted => format!("{path} is gone"),
    });
    let reason = (!changes.is_empty())
        .then(|| some_of(described))
        .or_else(|| changed_config(layout?, evidence));
    Ok(reason.map(|reason| Diagnostic {
        help,
        ..Code::StaleReports.error(format!("the reports are stale: {reason}"))
    }))
}

/// How the `recorded` files, and those that are `expected` among them, differ now.
fn changed<'p>(
    project: &Project<'_>,
    recorded: &'p Snapshot,
    expected: impl Iterator<Item = &'p ProjectPath>,
) -> Result<Vec<(ProjectPath, Change)>, Diagnostic> {
    let mut now = Snapshot::default();
    now.record(project, recorded.paths().chain(expected))?;
    Ok(now
        .changes_since(recorded)
        .into_iter()
        .map(|(path, change)| (path.clone(), change))
        .collect())
}

fn changed_config(layout: &Layout<'_>, evidence: &Evidence) -> Option<String> {
    evidence.reports.iter().find_map(|report| {
        let test = report.file.as_ref()?;
        if !layout.runs(test) {
            return Some(format!("{test} is no longer among the tests that run"));
        }
        (report.command? != layout.command_digest(test)?)
            .then(|| format!("the command of {test}, or its `env`, has changed"))
    })
}
