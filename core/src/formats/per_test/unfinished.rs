//! The file in `.parity/logs` with which the first release marked a failed run.
//!
//! `outcome.json` has taken its place. A mark that is still there counts, until a run passes.

use crate::{Code, Diagnostic, Folder, ProjectPath, slug};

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
    Some(Diagnostic {
        severity: crate::Severity::Warning,
        code: Code::UnfinishedRun.name(),
        ..refusal(reports)
    })
}

/// For whatever would count marked reports, or their results, as those of the last run.
pub fn refusal(name: &str) -> Diagnostic {
    let message = "the last `parity test` failed or did not end, and these results are older";
    Code::StaleReports.error(message).in_file(name).with_help("run `parity test` until it passes")
}
