//! Checks a bundle as one who did not make it: digests first, then the verdict from the raw files.

use super::manifest::missing;
use super::stored::Policy;
use super::verdict::Outcome;
use super::{BundleFile, Manifest, Report, Settings, StoredSummary};
use crate::formats::go_events::{Limits, complete};
use crate::formats::results::Results;
use crate::{Code, Diagnostic, Folder, Problems};

/// Whether a folder is a bundle, or what is left of one. A lone event log is not.
pub(crate) fn is_bundle(folder: &dyn Folder) -> bool {
    use BundleFile::{Events, Manifest, RunStatus, Stderr, TestPage};
    let has = |file: &BundleFile| !matches!(file.open(folder), Ok(None));
    [Events, TestPage].iter().any(has)
        && [Events, TestPage, Stderr, RunStatus, Manifest].into_iter().filter(has).count() > 1
}

/// Lists everything that is wrong, and gives the results with every failure of the run itself.
/// A whole bundle of failed tests is valid.
pub(crate) fn read(folder: &dyn Folder, problems: &mut Problems) -> Option<Results> {
    let (report, _) = verify(folder).map_err(|found| problems.extend(found)).ok()?;
    problems.extend(report.diagnostics());
    let faults = report.faults();
    let mut results = report.run.results;
    let in_log = |warning: Diagnostic| warning.in_file(BundleFile::Events.name());
    problems.extend(complete(&mut results, faults).into_iter().map(in_log));
    Some(results)
}

/// The report that the raw files give, with every fault of the bundle among its problems,
/// and what the summary claims.
pub(crate) fn verify(folder: &dyn Folder) -> Result<(Report, StoredSummary), Vec<Diagnostic>> {
    let mut problems = Problems::default();
    match read_manifest(folder) {
        Ok(manifest) => manifest.check(folder, &mut problems),
        Err(error) => problems.push(error),
    }
    let claims = read_claims(folder).map_err(|error| problems.push(error)).unwrap_or_default();

    let settings = Settings {
        title: claims.title.clone(),
        // The bundle may have been made with higher limits than the default ones.
        limits: Limits { event_bytes: 256 << 20, ..Limits::ample() },
        minimum: claims.coverage_policy.as_ref().and_then(Policy::minimum),
        changed_minimum: claims.changed_coverage_policy.as_ref().and_then(Policy::minimum),
        ..Settings::default()
    };
    let mut problems = problems.into_vec();
    let mut report = match Report::read(folder, settings) {
        Ok(report) => report,
        Err(error) => {
            problems.retain(|problem| *problem != error);
            return Err(problems.into_iter().chain([error]).collect());
        }
    };
    report.recall_sources(&claims);
    report.changed = claims.changed();
    let outcome = report.outcome();
    let is_explained = report.diagnostics().iter().any(Diagnostic::is_error);
    if outcome == Outcome::Incomplete && !is_explained {
        let message = format!("the run is incomplete: {}", report.causes().join("; "));
        problems
            .push(Diagnostic::error("incomplete-run", message).with_help("run the tests again"));
    } else if outcome == Outcome::Failed && claims.outcome == "passed" {
        let message = "it says that the run passed, and the raw files show that it failed";
        problems.push(BundleFile::Summary.error("false-summary", message).at_pointer("/outcome"));
    }
    if problems.contains(&missing(BundleFile::RunStatus)) {
        report.problems.retain(|problem| !problem.is(Code::UnboundEvidence));
    }
    problems.retain(|problem| !report.problems.contains(problem));
    report.problems.extend(problems);
    Ok((report, claims))
}

fn read_manifest(folder: &dyn Folder) -> Result<Manifest, Diagnostic> {
    let file = BundleFile::Manifest;
    let input = file.open(folder)?.ok_or_else(|| {
        file.error("missing-file", "there is no manifest, so the run was incomplete or was stopped")
            .with_help("run the tests again")
    })?;
    Manifest::read(input).map_err(|error| error.in_file(file.name()))
}

/// The manifest's check tells of a summary that is missing.
fn read_claims(folder: &dyn Folder) -> Result<StoredSummary, Diagnostic> {
    let file = BundleFile::Summary;
    let Some(input) = file.open(folder)? else { return Ok(StoredSummary::default()) };
    StoredSummary::read(input).map_err(|error| error.in_file(file.name()))
}
