//! A run in which tests failed, for a pull request: each failing case with its assertion.

use super::markdown::escape;
use super::verdict::github::{data, property};
use super::verdict::markdown::SIZE_LIMIT;
use crate::base::words::count;
use crate::plan::runs::FailedCase;
use crate::{Diagnostic, ProjectPath};

/// One test file that failed.
pub struct FailedTest {
    pub test: ProjectPath,
    pub error: Diagnostic,
    /// Empty where it left no results.
    pub cases: Vec<FailedCase>,
}

pub fn markdown(failed: &[FailedTest]) -> String {
    let mut text =
        format!("## ❌ Parity failed: {} did not pass\n\n", count(failed.len(), "test file"));
    let mut lines = failed.iter().flat_map(|FailedTest { test, error, cases }| {
        let cause = cases.is_empty().then(|| format!(": {}", escape(&error.message)));
        let cases = cases.iter().map(|case| {
            format!("  - **{}** {}\n", escape(case.name.trim()), escape(&case.assertion))
        });
        [format!("- {}{}\n", escape(test.as_str()), cause.unwrap_or_default())]
            .into_iter()
            .chain(cases)
    });
    while let Some(line) = lines.next() {
        if text.len() + line.len() > SIZE_LIMIT {
            return text
                + &format!(
                    "\n{} did not fit here; the job's log has all.\n",
                    count(lines.count() + 1, "more line")
                );
        }
        text += &line;
    }
    text
}

/// An annotation for each failing case. `prefix` leads from the repository's root to the project's.
pub fn github(failed: &[FailedTest], prefix: &str) -> String {
    let annotations = failed.iter().flat_map(|FailedTest { test, error, cases }| {
        let whole = cases.is_empty().then(|| (test.as_str(), &*error.message));
        let each = cases.iter().map(|case| (&*case.name, &*case.assertion)).chain(whole);
        each.map(move |(name, what)| {
            let (file, title) =
                (property(&format!("{prefix}{test}")), property(&format!("Parity: {name} failed")));
            format!("::error file={file},title={title}::{}\n", data(&format!("{name}: {what}")))
        })
    });
    annotations.collect()
}
