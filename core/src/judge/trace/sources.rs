//! The results that are traced: those that the caller names, or those that `parity test` kept.

use std::collections::BTreeSet;

use super::Request;
use super::origin::{InputRole, MadeFrom};

use crate::base::words::{count, some_of};
use crate::formats::artifact::{Artifact, RunReader};
use crate::formats::per_test::Evidence;

use crate::formats::results::Results;
use crate::formats::{per_test, stored_run};
use crate::judge::ownership::Layout;
use crate::{Code, Diagnostic, Problems, ProjectPath};

/// The results of one artifact.
pub(crate) struct Source {
    pub(crate) results: Results,
    /// The test file whose run left them, where `parity test` recorded it.
    pub(crate) test_file: Option<ProjectPath>,
}

pub(super) fn named(
    artifacts: Vec<Artifact<'_>>,
    strict: bool,
    made_from: &mut MadeFrom,
    problems: &mut Problems,
) -> Result<Vec<Source>, Diagnostic> {
    let mut reader = RunReader::new(strict.into());
    let read = |artifact: Artifact<'_>| {
        refuse_unverified(&artifact)?;
        let (artifact, digests) = artifact.digested()?;
        let results = reader.read(artifact, problems)?.results;
        made_from.add(InputRole::Results, digests.finish()?);
        Ok(Source { results, test_file: None })
    };
    artifacts.into_iter().map(read).collect()
}

/// Refuses a folder whose results a mere search would take for more than they are.
fn refuse_unverified(artifact: &Artifact<'_>) -> Result<(), Diagnostic> {
    let Some((name, folder)) = artifact.as_folder() else { return Ok(()) };
    let files = folder.files().map_err(|cause| Diagnostic::unreadable(name, &cause))?;
    stored_run::require_complete_runs(name, &files).map_err(|error| error.in_file(name))?;
    // Results that are merely found in a per-test folder would escape its digests and its snapshot.
    if per_test::find_report_sets(folder, &files).is_empty() {
        return Ok(());
    }
    Err(Diagnostic::error("unverified-results", "this is or holds a per-test folder")
        .in_file(name)
        .with_help("give that one folder as the coverage, with no results, so that it is verified"))
}

/// The JUnit files that `parity test` kept. Reading the coverage has verified their digests.
pub(super) fn kept(
    request: &Request<'_>,
    problems: &mut Problems,
) -> Result<Vec<Source>, Diagnostic> {
    let evidence = request.evidence().filter(|evidence| evidence.junit_files().next().is_some());
    let Some((evidence, (name, folder))) = evidence.zip(request.kept) else {
        return Err(Code::NoResults.error("there are no test results to trace").with_help(
            "name a JUnit file, or set `test.junit` in parity.yaml, have the command write \
                 to {junit}, and run `parity test`",
        ));
    };
    if request.is_superseded {
        return Err(per_test::unfinished::refusal(name));
    }
    problems.extend(request.layout.and_then(|layout| unrun_tests(layout, evidence)));
    let mut silent: BTreeSet<_> = evidence.test_files().map(|(_, file)| file).collect();
    let (mut sources, mut reader) = (Vec::new(), RunReader::new(request.strict.into()));
    for (test_file, path) in evidence.junit_files() {
        let name = format!("{}/{path}", name.trim_end_matches('/'));
        let input = folder.open(path).map_err(|cause| Diagnostic::unreadable(&name, &cause))?;
        let results = reader.read(Artifact::file(name, input), problems)?.results;
        sources.push(Source { results, test_file: Some(test_file.clone()) });
        silent.remove(test_file);
    }
    if !silent.is_empty() {
        let message =
            format!("{} left no results: {}", count(silent.len(), "test file"), some_of(&silent));
        let help = "set `test.junit` for them too, or their links do not count";
        problems.push(Diagnostic::warning("missing-results", message).with_help(help));
    }
    Ok(sources)
}

/// A test of the whole system often belongs to no source, and may well be linked.
fn unrun_tests(layout: &Layout<'_>, evidence: &Evidence) -> Option<Diagnostic> {
    let ran: BTreeSet<_> = evidence.test_files().map(|(_, file)| file).collect();
    let unrun: Vec<_> = layout.tests.keys().filter(|file| !ran.contains(**file)).collect();
    (!unrun.is_empty()).then(|| {
        let (number, names) = (count(unrun.len(), "test file"), some_of(unrun));
        let message =
            format!("`parity test` did not run {number}, so no link there counts: {names}");
        Diagnostic::warning("unrun-tests", message)
            .with_help("a test that belongs to no source runs only if `test.include` matches it")
    })
}
