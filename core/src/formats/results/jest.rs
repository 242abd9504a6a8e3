//! What `jest --json` writes. Jest has no JUnit reporter of its own.

use serde::Deserialize;

use super::{Case, Note, NoteKind, Property, Results, Status, Suite, Time};

/// The message of a suite's skip, where Jest failed a file only for holding no test.
pub(crate) const EMPTY_FILE: &str = "Your test suite must contain at least one test.";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    status: String,
    #[serde(default)]
    message: String,
    assertion_results: Vec<Assertion>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Assertion {
    full_name: String,
    status: String,
    /// In milliseconds.
    duration: Option<f64>,
    #[serde(default)]
    failure_messages: Vec<String>,
    /// `test.failing`, as Jest 30 reports it.
    #[serde(default)]
    failing: bool,
}

/// The results of the one test file `test`. `None` if this is not Jest's JSON.
pub(crate) fn read(bytes: &[u8], test: &str) -> Option<Results> {
    let mut results = Results::default();
    for file in serde_json::from_slice::<Run>(bytes).ok()?.test_results {
        let (index, known) = (results.suites.len(), results.cases.len());
        for assertion in file.assertion_results {
            let status = match &*assertion.status {
                "passed" => Status::Passed,
                "pending" | "skipped" | "todo" | "disabled" => Status::Skipped,
                _ => Status::Failed,
            };
            let mut case = Case::new(index, test, assertion.full_name, status);
            case.time = assertion.duration.map(|ms| Time::measured((ms * 1e6) as u64));
            case.notes.extend(
                status
                    .note_kind()
                    .map(|kind| Note::new(kind, None, assertion.failure_messages.join("\n"))),
            );
            case.properties.extend(assertion.failing.then(|| Property::new("fail", "")));
            results.cases.push(case);
        }
        let mut suite = Suite { name: test.into(), ..Suite::default() };
        let cases = &results.cases[known..];
        if cases.is_empty() && file.message.lines().any(|line| line.trim() == EMPTY_FILE) {
            suite.notes.push(Note::new(NoteKind::Skipped, Some(EMPTY_FILE), ""));
        } else if file.status == "failed" && !cases.iter().any(|case| case.status.is_failing()) {
            suite.notes.push(Note::new(NoteKind::Error, None, file.message));
        }
        results.suites.push(suite);
    }
    Some(results)
}
