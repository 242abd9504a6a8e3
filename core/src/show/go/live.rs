//! What is printed while Go still runs: each failure as it happens, and each package as it ends.

use std::collections::BTreeSet;

use super::console::{FAILURE_LIMIT, failure, package_line};
use crate::formats::bundle::failures::{BUILD_FAILED, Failure, Scope, excerpt};
use crate::formats::go_events::{NewFailure, Reader, Redactor, label_clipped};
use crate::formats::results::Status;

/// Remembers what it has shown, so that the end of the run need not repeat it.
#[derive(Default)]
pub struct Live {
    shown: BTreeSet<String>,
    /// The package and name of each test that has a failed subtest.
    parents: BTreeSet<(String, String)>,
}

impl Live {
    /// The text for what `reader` has seen since the last call. When `quiet`, only failures.
    pub fn news(&mut self, reader: &mut Reader, redactor: &Redactor, quiet: bool) -> String {
        let mut text: String =
            reader.newly_failed().filter_map(|new| self.show(&new, redactor)).collect();
        let ended = reader.newly_ended().filter(|_| !quiet);
        text.extend(ended.map(|package| package_line(package, redactor)));
        text
    }

    pub(super) fn has_shown(&self, one: &Failure<'_>) -> bool {
        !self.shown.is_empty() && self.shown.contains(&failure(one))
    }

    fn show(&mut self, new: &NewFailure<'_>, redactor: &Redactor) -> Option<String> {
        if self.shown.len() == FAILURE_LIMIT {
            return None;
        }
        if let Some(test) = new.test {
            let key = |name: &str| (new.package.to_owned(), name.to_owned());
            self.parents.extend(test.name.match_indices('/').map(|(at, _)| key(&test.name[..at])));
            if new.output.is_empty() && self.parents.contains(&key(&test.name)) {
                return None;
            }
        }
        let mut output = new.output.clone();
        redactor.output(&mut output);
        label_clipped(&mut output);
        let name = new.test.map(|test| redactor.text(&test.name));
        let text = failure(&Failure {
            scope: if name.is_some() { Scope::Test } else { Scope::Build },
            package: &redactor.text(new.package),
            name: name.as_deref(),
            ordinal: new.test.map_or(1, |test| test.ordinal),
            status: Status::Failed,
            // A failed test is shown without one.
            reason: BUILD_FAILED,
            excerpt: excerpt(&output.stdout),
        });
        self.shown.insert(text.clone());
        Some(text)
    }
}
