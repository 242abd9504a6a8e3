//! From an artifact to the results model.

use std::collections::{BTreeMap, BTreeSet};

use super::request::{Request, Subject};
use super::visit::{Parsed, inside, visit_sound};
use super::{Artifact, Format};
use crate::formats::results::{Case, Results, Strictness};
use crate::{Diagnostic, Problems};

/// What an artifact says about how tests ended.
#[derive(Debug)]
pub(crate) struct ResultsReading {
    pub(crate) results: Results,
    /// Where a folder holds several, the one that was preferred.
    pub(crate) format: Format,
}

/// Reads a file of test results, or all of those inside a folder.
///
/// Any error at all gives `Err`; further errors, and warnings, are left in `problems`.
pub(crate) fn read_results(
    artifact: Artifact<'_>,
    strictness: Strictness,
    problems: &mut Problems,
) -> Result<ResultsReading, Diagnostic> {
    read_as(artifact, None, strictness, problems)
}

/// As [`read_results`]. `from` stands in for detection, or picks among a folder's files.
pub(super) fn read_as(
    artifact: Artifact<'_>,
    from: Option<Format>,
    strictness: Strictness,
    problems: &mut Problems,
) -> Result<ResultsReading, Diagnostic> {
    let (name, request) =
        (artifact.name.clone(), Request { subject: Subject::Results, from, strictness });
    let mut empty = Vec::new();
    let mut by_format = BTreeMap::<Format, Results>::new();
    visit_sound(artifact, request, problems, &mut |format, path, parsed, _| {
        if let Parsed::Results(results) = parsed {
            if results.cases.is_empty() && results.failures_outside_cases().next().is_none() {
                empty.push(super::no_tests().in_file(inside(&name, path.as_str())));
            }
            by_format.entry(format).or_default().append_within_limit(results)?;
        }
        Ok(())
    })?;
    let (format, mut results) =
        by_format.pop_first().ok_or_else(|| request.no_report().in_file(name))?;
    for mut lesser in by_format.into_values() {
        // A stored run holds its cases twice. One that ended or links differently is news.
        let known: BTreeSet<_> = results.cases.iter().map(identity).collect();
        lesser.cases.retain(|case| !known.contains(&identity(case)));
        if !lesser.cases.is_empty() || lesser.failures_outside_cases().next().is_some() {
            results.append_within_limit(lesser)?;
        }
    }
    // Where no file has a case, the caller says so of the whole.
    problems.extend(empty.into_iter().filter(|_| !results.cases.is_empty()));
    Ok(ResultsReading { results, format })
}

fn identity(case: &Case) -> (&str, &str, &str, &[Box<str>]) {
    (&case.classname, &case.name, case.status.name(), &case.links().confirms)
}
