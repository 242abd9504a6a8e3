//! Judges how one test file ended, from its exit status and the results that it left.

use super::PlannedTest;
use crate::base::words::some_of;
use crate::formats::artifact::{Artifact, Format, read_results};
use crate::formats::results::{self, Case, Note, Results, Status, Strictness};
use crate::source::language::Language;
use crate::{Code, Diagnostic, Problems, Project};

/// pytest's exit status when it has collected no test.
const PYTEST_NO_TESTS: i32 = 5;
/// How much of a failure's text stands for its assertion.
const ASSERTION_LINES: usize = 5;
const ASSERTION_CHARACTERS: usize = 500;

/// How many failures a transcript has, and how many lines of each.
const TRANSCRIPT_LIMIT: usize = 50;

/// What one test file wrote to `{junit}`.
pub struct CaseResults {
    results: Results,
    /// The same as JUnit XML.
    pub junit: Vec<u8>,
}

/// A case that did not pass, or a failure outside any case.
#[derive(Clone, Debug)]
pub struct FailedCase {
    pub name: String,
    /// The gist of what the runner said, on one line.
    pub assertion: String,
}

/// How a test file passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// A case ran, or nothing says otherwise.
    RanCases,
    RanNoCase,
}

impl CaseResults {
    /// Reads JUnit, Go events, Jest's JSON or the output of a Rust test binary.
    pub fn read(name: &str, bytes: Vec<u8>, test: &PlannedTest<'_>) -> Result<Self, Diagnostic> {
        // `parity trace` gives the warnings, where they matter.
        let read = read_results(
            Artifact::file(name, &*bytes),
            Strictness::default(),
            &mut Problems::default(),
        );
        let file = test.file.as_str();
        let results = match read {
            Ok(read) if read.format == Format::Junit => {
                return Ok(Self { results: read.results, junit: bytes });
            }
            Ok(read) => read.results,
            Err(error) => (results::read_jest(&bytes, file).or_else(|| {
                results::read_libtest(&bytes, file)
                    .filter(|_| Language::of(test.file) == Language::Rust)
            }))
            .ok_or_else(|| unusable(error))?,
        };
        let mut junit = Vec::new();
        results::write_junit(&results, &mut junit)
            .map_err(|cause| Diagnostic::unreadable(name, &cause))?;
        Ok(Self { results, junit })
    }

    pub fn failures(&self) -> Vec<FailedCase> {
        let cases = self.results.cases.iter().filter(|case| case.status.is_failing());
        let cases = cases.map(|case| FailedCase {
            name: case.name.to_string(),
            assertion: assertion(&case.notes, &case.output.stdout),
        });
        let suites = self.results.failures_outside_cases().map(|suite| {
            let faults: Vec<_> =
                suite.faults.iter().flat_map(|fault| [&*fault.message, &fault.trace]).collect();
            FailedCase {
                name: format!("the suite {}", suite.name),
                assertion: assertion(&suite.notes, &faults.join("\n")),
            }
        });
        cases.chain(suites).collect()
    }

    /// All that the runner said of each failure, up to a limit for each.
    pub fn transcript(&self) -> String {
        let cases = self.results.cases.iter().filter(|case| case.status.is_failing());
        let cases = cases.map(|case| (&*case.name, &case.notes, vec![&*case.output.stdout]));
        let suites = self.results.failures_outside_cases().map(|suite| {
            (&*suite.name, &suite.notes, suite.faults.iter().map(|fault| &*fault.trace).collect())
        });
        let shown = cases.chain(suites).take(TRANSCRIPT_LIMIT).map(|(name, notes, others)| {
            let texts = notes.iter().map(|note| &*note.text).chain(others);
            let text = texts.max_by_key(|text| text.len()).unwrap_or_default();
            format!(
                "── {name}\n{}\n",
                text.trim_end().lines().take(TRANSCRIPT_LIMIT).collect::<Vec<_>>().join("\n")
            )
        });
        shown.collect()
    }

    fn has_run_a_case(&self, test: &PlannedTest<'_>, project: &Project<'_>) -> bool {
        // Node reports a file with no test as one that passed. That is right for a plain script.
        let is_the_file = |case: &Case| {
            case.name.ends_with(test.file.file_name())
                && project.read_text(test.file).is_ok_and(|text| text.contains("node:test"))
        };
        self.results.cases.iter().any(|case| case.status == Status::Passed && !is_the_file(case))
    }

    /// Where a test with subtests fails by itself, Node says so only in a comment at the end.
    pub(crate) fn counts_a_failure(&self) -> bool {
        let end = String::from_utf8_lossy(&self.junit[self.junit.len().saturating_sub(300)..]);
        end.lines()
            .filter_map(|line| line.trim().strip_prefix("<!-- fail "))
            .any(|rest| rest != "0 -->")
    }

    fn is_empty_for_jest(&self) -> bool {
        let mut notes = self.results.suites.iter().flat_map(|suite| &suite.notes);
        notes.any(|note| note.message.as_deref() == Some(results::JEST_EMPTY_FILE))
    }
}

/// Judges a command that exited with `status`. The results outrank a status of 0, which a pipe or
/// a wrapper script may have put in place of the runner's own.
pub fn judge_exit(
    test: &PlannedTest<'_>,
    project: &Project<'_>,
    status: i32,
    results: Option<&CaseResults>,
) -> Result<Pass, Diagnostic> {
    let failures = results.map(CaseResults::failures).unwrap_or_default();
    let has_run = results.map(|results| results.has_run_a_case(test, project));
    let found_no_test = match status {
        PYTEST_NO_TESTS if Language::of(test.file) == Language::Python => {
            has_run.map_or(test.runs_pytest(), |has_run| !has_run)
        }
        // cargo-llvm-cov finds nothing to report on when the test binary has no test.
        1 if Language::of(test.file) == Language::Rust => {
            results.is_some_and(|read| read.results.cases.is_empty())
        }
        1 => results.is_some_and(CaseResults::is_empty_for_jest),
        _ => false,
    };
    let cases = some_of(failures.iter().map(|FailedCase { name, assertion }| match &**assertion {
        "" => name.clone(),
        assertion => format!("{name} ({assertion})"),
    }));
    let is_hidden_failure = results.is_some_and(CaseResults::counts_a_failure);
    let failed = |message| Diagnostic::error("test-failed", message);
    match (status, failures.is_empty()) {
        (0, true) if is_hidden_failure => {
            Err(failed("exited with 0, but its results count a failure".into()))
        }
        (_, true) if found_no_test || (status == 0 && has_run == Some(false)) => {
            Ok(Pass::RanNoCase)
        }
        (0, true) => Ok(Pass::RanCases),
        (0, false) => {
            Err(failed(format!("exited with 0, but its results record a failure: {cases}"))
                .with_help(
                    "if `test.command` has a pipe or a `;`, make it keep the runner's exit status",
                ))
        }
        (_, true) => Err(failed(format!("failed with exit status {status}"))),
        (_, false) => Err(failed(format!("failed with exit status {status}: {cases}"))),
    }
}

/// The first lines that say what went wrong, without stack frames and colour codes.
fn assertion(notes: &[Note], output: &str) -> String {
    let note = notes.iter().find(|note| note.kind != results::NoteKind::Skipped);
    // Some runners have only a word such as "Failed" for a message.
    let message = note.and_then(|note| note.message.as_deref()).filter(|text| text.contains(' '));
    let texts = message
        .into_iter()
        .chain(note.map(|note| &*note.text))
        .chain(note.and_then(|note| note.message.as_deref()))
        .chain([output]);
    let text = texts.into_iter().find(|text| !text.trim().is_empty()).unwrap_or_default();
    let text = anstream::adapter::strip_str(text).to_string();
    let is_noise = |line: &str| {
        line.is_empty()
            || ["at ", "=== ", "--- FAIL", "note: run with"]
                .iter()
                .any(|start| line.starts_with(start))
    };
    let lines = text.lines().map(str::trim).filter(|line| !is_noise(line)).take(ASSERTION_LINES);
    lines.collect::<Vec<_>>().join(" ").chars().take(ASSERTION_CHARACTERS).collect()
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
