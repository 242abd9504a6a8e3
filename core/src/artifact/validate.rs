//! Lists everything that is wrong with an artifact.

use schemars::JsonSchema;
use serde::Serialize;

use super::request::{Request, Subject};
use super::visit::visit;
use super::{Artifact, Format};
use crate::go_events::{DAMAGED_RECORD, INCOMPLETE_EVENTS};
use crate::per_test::report::UNSORTED_FILES;
use crate::render::terminal::{self, BAD, FAINT, GOOD, count, inert, paint};
use crate::results::Strictness;
use crate::{Diagnostic, Problems, Severity};

/// Breaches of a contract that a reader only warns of, since they cannot make a failure a pass.
const TOLERATED: [&str; 3] = [UNSORTED_FILES, DAMAGED_RECORD, INCOMPLETE_EVENTS];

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
    let format = visit(artifact, request, &mut problems, &mut |_, _, _| Ok(()));
    let mut problems = problems.into_vec();
    for problem in problems.iter_mut().filter(|problem| TOLERATED.contains(&problem.code)) {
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
        problems.any(|problem| problem.is_error() && problem.code == "unreadable")
    }

    /// For a terminal: a row for each artifact, with its problems beneath it.
    pub fn table(&self) -> String {
        let mut rows = Vec::new();
        for artifact in &self.artifacts {
            let verdict =
                if artifact.valid { paint(GOOD, "valid  ") } else { paint(BAD, "invalid") };
            let format = paint(FAINT, format_args!("{:11}", artifact.format.unwrap_or("-")));
            rows.push(format!("{verdict}  {format}  {}", inert(&artifact.path)));
            for problem in artifact.problems.iter().map(terminal::diagnostic) {
                rows.extend(problem.lines().map(|line| format!("  {line}")));
            }
        }
        let problems = self.artifacts.iter().flat_map(|artifact| &artifact.problems);
        let (errors, warnings): (Vec<&Diagnostic>, Vec<_>) =
            problems.partition(|problem| problem.is_error());
        format!(
            "{}\n\n{}, {}, {}\n",
            rows.join("\n"),
            count(self.artifacts.len(), "artifact"),
            count(errors.len(), "error"),
            count(warnings.len(), "warning"),
        )
    }
}

impl Validated {
    /// An artifact that was refused before it could be opened.
    pub fn refused(path: impl Into<String>, error: Diagnostic) -> Self {
        Self { path: path.into(), format: None, valid: false, problems: vec![error] }
    }
}
