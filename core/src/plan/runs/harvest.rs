//! Judges what a test left behind after its command exited with 0.

use crate::base::words::some_of;
use crate::formats::artifact::{Artifact, read_results};
use crate::formats::results::{Case, Strictness};
use crate::{Code, Diagnostic, Problems};

/// A pipe or a wrapper script can lose the runner's exit status, so its own results count too.
pub fn require_no_failed_case(junit: Artifact<'_>) -> Result<(), Diagnostic> {
    // `parity trace` gives the warnings, where they matter.
    let results = read_results(junit, Strictness::default(), &mut Problems::default())
        .map_err(unusable)?
        .results;
    let describe = |case: &Case| {
        let message = case.notes.iter().find_map(|note| note.message.as_deref()?.lines().next());
        message.map_or(case.name.to_string(), |message| format!("{} ({message})", case.name))
    };
    let cases = results.cases.iter().filter(|case| case.status.is_failing()).map(describe);
    let suites = results.failures_outside_cases().map(|suite| format!("the suite {}", suite.name));
    let failed: Vec<_> = cases.chain(suites).collect();
    if failed.is_empty() {
        return Ok(());
    }
    let message = format!("exited with 0, but its results record a failure: {}", some_of(failed));
    Err(Diagnostic::error("test-failed", message)
        .with_help("if `test.command` has a pipe or a `;`, make it keep the runner's exit status"))
}

/// Moves the artifact's name into the message, so that the error can name the test.
pub fn unusable(cause: Diagnostic) -> Diagnostic {
    let message = format!("passed, but left an artifact that cannot be used: {cause}");
    let error = Diagnostic::error(cause.code, message);
    // The advice for these names flags that `parity test` does not have.
    if cause.is_any(&[Code::UnplacedPaths, Code::AmbiguousRoot]) {
        return error.with_help("have the runner measure this project's sources and write absolute paths; in a container, mount it at {project_root}");
    }
    Diagnostic { help: cause.help, ..error }
}
