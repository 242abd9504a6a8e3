//! From requirement to test to code.

mod code;
pub(crate) mod matrix;
mod sources;
mod stand_ins;
#[cfg(test)]
mod tests;

pub(crate) use code::RunLines;
pub use matrix::Matrix;
pub(crate) use matrix::RequirementStatus;
pub(crate) use sources::Source;

use self::code::CodeIndex;
use crate::formats::artifact::{Artifact, Reading};
use crate::formats::per_test::Evidence;
use crate::formats::requirements::Requirements;
use crate::judge::ownership::{Layout, staleness};
use crate::{Code, Diagnostic, Folder, Problems, Project};

/// What is traced. Start from `Request::default()`.
#[derive(Default)]
#[non_exhaustive]
pub struct Request<'a> {
    /// JUnit, Go events or test-result JSON. With none, the results in `kept` are read.
    pub results: Vec<Artifact<'a>>,
    /// The name and the bytes of the requirements file. Without it, the ids that tests name are used.
    pub requirements: Option<(&'a str, &'a [u8])>,
    /// Coverage that names tests, which gives each requirement its code.
    pub coverage: Option<&'a Reading>,
    /// The name and the content of the per-test folder from which `coverage` was read.
    pub kept: Option<(&'a str, &'a dyn Folder)>,
    /// Refuses `kept` as older than a failed run. A folder that records its outcome needs no such flag.
    pub is_superseded: bool,
    /// The files as they are now. Without them, stale evidence cannot be noticed.
    pub project: Option<&'a Project<'a>>,
    /// Where there is a config: it tells which files are tests, and which are new.
    pub layout: Option<&'a Layout<'a>>,
    /// Reads the wire contract to the letter.
    pub strict: bool,
    /// Leaves staleness to the caller, whose check has warned of it.
    pub allow_stale: bool,
    /// Counts a test that is not shown to meet its deadline as failed.
    pub enforce_deadlines: bool,
}

/// Judges each requirement by the tests that are linked to it.
pub fn trace(request: Request<'_>, problems: &mut Problems) -> Result<Matrix, Diagnostic> {
    trace_with_results(request, problems).map(|(matrix, _)| matrix)
}

/// As [`trace`], and gives back the results that it read.
pub(crate) fn trace_with_results(
    mut request: Request<'_>,
    problems: &mut Problems,
) -> Result<(Matrix, Vec<Source>), Diagnostic> {
    request.project = request.project.or(request.layout.map(|layout| layout.project));
    let listed =
        request.requirements.map(|(name, bytes)| Requirements::read(name, bytes, problems));
    let listed = listed.transpose()?;
    if !request.allow_stale {
        request.coverage.map(Reading::require_passed_run).transpose()?;
    }
    let evidence = request.coverage.and_then(|reading| reading.evidence.as_ref());
    evidence.map(Evidence::require_whole).transpose()?;
    let sources = match std::mem::take(&mut request.results) {
        named if named.is_empty() => sources::kept(&request, problems)?,
        named => sources::named(named, request.strict, problems)?,
    };
    if !request.allow_stale {
        require_fresh(&request, problems)?;
    }
    let tests = sources::tests(&sources, request.enforce_deadlines);
    let code = CodeIndex::new(&request, &tests, problems)?;
    let matrix = Matrix::new(listed, &tests, sources::faults(&sources, &tests), &code, problems);
    Ok((matrix, sources))
}

/// Results and lines from before an edit say nothing about the code that is there now.
fn require_fresh(request: &Request<'_>, problems: &mut Problems) -> Result<(), Diagnostic> {
    let evidence = request.coverage.and_then(|reading| reading.evidence.as_ref());
    let Some(evidence) = evidence.filter(|evidence| evidence.snapshot.is_some()) else {
        return Ok(());
    };
    let Some(project) = request.project else {
        let message = "without the project's files, the reports may be stale";
        let warning = Code::FreshnessUnchecked.warning(message);
        problems.push(warning.with_help("give the sources and tests too"));
        return Ok(());
    };
    let stale = staleness::find(project, request.layout, evidence)?;
    stale.map_or(Ok(()), |error| Err(error.with_help("run `parity test` again")))
}
