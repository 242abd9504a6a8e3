//! Lists everything that is wrong with an artifact.

use schemars::JsonSchema;
use serde::Serialize;

use super::request::{Request, Subject};
use super::visit::{Parsed, visit};
use super::{Artifact, Format};
use crate::formats::results::Strictness;
use crate::{Code, Diagnostic, Problems, Severity};

/// Breaches of a contract that a reader only warns of, since they cannot make a failure a pass.
const TOLERATED: [Code; 3] = [Code::UnsortedFiles, Code::DamagedRecord, Code::IncompleteEvents];

/// The output of `parity validate --format json`.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Validation {
    /// Whether there are artifacts, and all are valid.
    pub valid: bool,
    pub artifacts: Vec<Validated>,
}

/// One artifact and its problems.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Validated {
    pub path: String,
    /// Null if it was not recognised. For a folder of reports, the format that is preferred.
    pub format: Option<&'static str>,
    /// Whether no problem is an error.
    pub valid: bool,
    pub problems: Vec<Diagnostic>,
}

/// Checks an artifact on its own, with no project: its paths are not placed.
pub fn validate(artifact: Artifact<'_>, strictness: Strictness) -> Validated {
    let (path, mut problems) = (artifact.name.clone(), Problems::default());
    let request = Request { subject: Subject::Anything, from: None, strictness };
    let format = visit(artifact, request, &mut problems, &mut |_, _, parsed, problems| {
        // The folder is whole, which is all that is asked here.
        if let Parsed::Placed(_, _, Some(outcome)) = parsed {
            problems.extend(
                outcome
                    .require_passed()
                    .err()
                    .map(|error| Code::UnfinishedRun.warning(error.message)),
            );
        }
        Ok(())
    });
    let mut problems = problems.into_vec();
    for problem in problems.iter_mut().filter(|problem| problem.is_any(&TOLERATED)) {
        problem.severity = Severity::Error;
    }
    let valid = !problems.iter().any(Diagnostic::is_error);
    Validated { path, format: format.map(Format::name), valid, problems }
}

impl Validation {
    pub fn new(artifacts: Vec<Validated>) -> Self {
        let valid = !artifacts.is_empty() && artifacts.iter().all(|artifact| artifact.valid);
        Self { valid, artifacts }
    }

    /// Whether something could not be read, so that nobody can say if it is valid.
    pub fn is_incomplete(&self) -> bool {
        let mut problems = self.artifacts.iter().flat_map(|artifact| &artifact.problems);
        problems.any(|problem| problem.is_error() && problem.is(Code::Unreadable))
    }
}

impl Validated {
    /// An artifact that was refused before it could be opened.
    pub fn refused(path: impl Into<String>, error: Diagnostic) -> Self {
        Self { path: path.into(), format: None, valid: false, problems: vec![error] }
    }
}
