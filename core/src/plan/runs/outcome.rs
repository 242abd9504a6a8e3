//! How the runs ended. Its JSON is `parity test --format json`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::words::{count, some_of};
use crate::judge::ownership::{Refusal, Verdict};
use crate::{Diagnostic, ProjectPath};

/// One run of one test file.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TestOutcome {
    pub test: ProjectPath,
    pub status: Status,
    /// Whether this is an earlier pass, from the cache.
    pub reused: bool,
    pub duration_ms: u64,
    pub error: Option<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    Passed,
    /// The command failed, or left no usable coverage.
    Failed,
    TimedOut,
    Cancelled,
}

/// The check's verdict or the reason why there is none, and each test that ran.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RunSummary<'a> {
    #[serde(flatten)]
    conclusion: Conclusion<'a>,
    /// In path order.
    tests: &'a [TestOutcome],
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
enum Conclusion<'a> {
    Checked(&'a Verdict),
    Refused(Refusal),
    /// With `--no-check`: every test passed, and `checked` is false.
    Unchecked {
        passed: bool,
        checked: bool,
    },
}

impl<'a> RunSummary<'a> {
    pub fn new(result: Result<Option<&'a Verdict>, &Diagnostic>, tests: &'a [TestOutcome]) -> Self {
        let conclusion = match result {
            Ok(Some(verdict)) => Conclusion::Checked(verdict),
            Ok(None) => Conclusion::Unchecked { passed: true, checked: false },
            Err(error) => Conclusion::Refused(error.clone().into()),
        };
        Self { conclusion, tests }
    }
}

impl TestOutcome {
    /// The one error that stands for all that failed.
    pub fn require_all_passed(outcomes: &[Self]) -> Result<(), Diagnostic> {
        // Those that a failure cut short have no error of their own.
        let is_cause = outcomes.iter().any(|outcome| outcome.error.is_some());
        let failed = outcomes.iter().filter(|outcome| outcome.status != Status::Passed);
        let failed: Vec<_> = failed.filter(|outcome| outcome.error.is_some() == is_cause).collect();
        match failed[..] {
            [] => Ok(()),
            [Self { error: Some(error), .. }] => Err(error.clone()),
            _ => {
                let names = some_of(failed.iter().map(|outcome| &outcome.test));
                Err(Diagnostic::error(
                    "test-failed",
                    format!("{} failed: {names}", count(failed.len(), "test file")),
                ))
            }
        }
    }
}
