//! The requirements whose code or tests a branch changes.

use schemars::JsonSchema;
use serde::Serialize;

use super::cases::Test;
use super::{Request, RunLines};
use crate::judge::ownership::Changes;

/// What `--since` found. It is there to be reviewed, and fails nothing.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Touched {
    /// As it was given.
    pub(crate) revision: String,
    /// The merge base.
    pub(crate) commit: String,
    /// False without coverage, when only changed tests can be found.
    pub(crate) knows_code: bool,
    pub(crate) requirements: Vec<TouchedRequirement>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct TouchedRequirement {
    pub(crate) id: String,
    /// Whether a line that its tests run has changed.
    pub(crate) code: bool,
    /// Whether the file of a linked test has changed.
    pub(crate) tests: bool,
}

impl Touched {
    pub(super) fn new<'t>(
        request: &Request<'_>,
        changes: &Changes,
        requirements: impl Iterator<Item = (&'t str, &'t [RunLines], &'t [&'t Test<'t>])>,
    ) -> Self {
        let judge = |(id, code, tests): (&str, &[RunLines], &[&Test<'_>])| {
            let code = code.iter().any(|code| is_changed(code, request, changes));
            let mut files = tests.iter().filter_map(|test| test.file.as_ref());
            let tests = files.any(|file| changes.lines(file).is_some());
            (code || tests).then(|| TouchedRequirement { id: id.into(), code, tests })
        };
        Self {
            revision: changes.since.revision.clone(),
            commit: changes.since.commit.clone(),
            knows_code: request.coverage.is_some(),
            requirements: requirements.filter_map(judge).collect(),
        }
    }
}

fn is_changed(code: &RunLines, request: &Request<'_>, changes: &Changes) -> bool {
    let Some(changed) = changes.lines(&code.path) else { return false };
    // Coverage may list only the first line of a statement.
    let continuations = request.outline(&code.path).into_iter().flat_map(|one| &one.continuations);
    let continued = continuations.filter(|(start, ..)| code.lines.binary_search(start).is_ok());
    let mut lines =
        code.lines.iter().copied().chain(continued.flat_map(|(_, first, last)| *first..=*last));
    lines.any(|line| {
        let next = line.saturating_add(1);
        let lost_what_followed = changed.disturbs(line, next) && !changed.contains(next);
        changed.disturbs(line.saturating_sub(1), line) || lost_what_followed
    })
}
