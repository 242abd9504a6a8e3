//! The mark of a run that has not replaced its reports.
//!
//! A run that fails or is stopped leaves the earlier reports, and with them results that it may
//! have proved wrong. No digest shows that where the cause is a setting, a fixture or chance.

use crate::{Diagnostic, Folder, ProjectPath, slug};

pub(crate) const CODE: &str = "unfinished-run";

/// Where in the project the mark of a per-test folder is. It is named by the folder's place in the
/// project, which may move.
pub fn path(reports: &str) -> String {
    let inside = ProjectPath::parse(reports);
    format!(
        ".parity/logs/{}.unfinished",
        slug(inside.as_ref().map_or(reports, ProjectPath::as_str))
    )
}

/// The warning for reports that are marked.
pub fn warning(project: &dyn Folder, reports: &str) -> Option<Diagnostic> {
    project.open(&ProjectPath::parse(&path(reports))?).ok()?;
    Some(Diagnostic { severity: crate::Severity::Warning, code: CODE, ..refusal(reports) })
}

/// For whatever would count marked reports, or their results, as those of the last run.
pub fn refusal(name: &str) -> Diagnostic {
    let message = "the last `parity test` failed or did not end, and these results are older";
    Diagnostic::error("stale-reports", message)
        .in_file(name)
        .with_help("run `parity test` until it passes")
}
