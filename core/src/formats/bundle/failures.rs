//! The tests, packages and builds that did not end well, each with the gist of its output.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::Report;
use super::findings::numbered;
use crate::base::words::count;
use crate::formats::results::Status;

/// An excerpt keeps this many lines from the start of an output, and twice as many from its end.
const EXCERPT_HEAD: usize = 20;
const EXCERPT_WIDTH: usize = 500;

pub(crate) const BUILD_FAILED: &str = "the build failed";
const TESTS_FAILED: &str = "not all of its tests passed";

/// A test, package or build that did not end well.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Failure<'a> {
    pub(crate) scope: Scope,
    /// For a build, its import path.
    pub(crate) package: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<&'a str>,
    pub(crate) ordinal: u32,
    pub(crate) status: Status,
    pub(crate) reason: &'a str,
    /// The start and the end of its output.
    pub(crate) excerpt: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scope {
    Build,
    Package,
    Test,
}

impl Report {
    pub(crate) fn failures(&self) -> impl Iterator<Item = Failure<'_>> {
        let failure = |scope, package, status, reason, output| Failure {
            scope,
            package,
            name: None,
            ordinal: 1,
            status,
            reason,
            excerpt: excerpt(output),
        };
        let builds = self.run.builds.iter().filter(|build| build.status == Status::Failed);
        let builds = builds.map(move |build| {
            failure(
                Scope::Build,
                &*build.import_path,
                build.status,
                BUILD_FAILED,
                &*build.output.stdout,
            )
        });
        let suites = self.run.packages.iter().zip(&self.run.results.suites);
        builds.chain(suites.flat_map(move |(package, suite)| {
            let cases = self.run.cases_of(package).iter().filter(|case| case.status.is_failing());
            let tests = cases.flat_map(move |case| {
                case.notes.first().map(|note| Failure {
                    name: Some(&case.name),
                    ordinal: case.ordinal,
                    ..failure(
                        Scope::Test,
                        &*suite.name,
                        case.status,
                        note.message.as_deref().unwrap_or_default(),
                        &*note.text,
                    )
                })
            });
            let own = package.status.is_failing().then(|| {
                let reason = suite.faults.first().map_or(TESTS_FAILED, |fault| &fault.message);
                let own = failure(
                    Scope::Package,
                    &*suite.name,
                    package.status,
                    reason,
                    &*suite.output.stdout,
                );
                Failure { ordinal: package.ordinal, ..own }
            });
            tests.chain(own)
        }))
    }

    /// The failures that have something to say. A parent that failed only by a subtest has not,
    /// nor has a package that printed no more than Go's `FAIL`.
    pub(crate) fn telling_failures(&self) -> Vec<Failure<'_>> {
        let is_boilerplate = |line: &str| {
            ["FAIL", "coverage: ", "exit status 1"].iter().any(|start| line.starts_with(start))
        };
        let mut failures: Vec<_> = self.failures().collect();
        let mut parents = BTreeSet::new();
        for Failure { package, name, .. } in &failures {
            let name = name.unwrap_or_default();
            parents.extend(name.match_indices('/').map(|(at, _)| (*package, &name[..at])));
        }
        failures.retain(|failure| match failure.name {
            Some(name) if failure.excerpt.is_empty() && failure.status == Status::Failed => {
                !parents.contains(&(failure.package, name))
            }
            None if failure.reason == TESTS_FAILED
                || failure.reason.ends_with("does not build") =>
            {
                !failure.excerpt.lines().all(is_boilerplate)
            }
            _ => true,
        });
        failures
    }
}

impl Failure<'_> {
    pub(crate) fn title(&self) -> String {
        match self.name {
            Some(name) => format!("{} {}", self.package, numbered(name, self.ordinal)),
            None => numbered(self.package, self.ordinal),
        }
    }

    /// The reason, unless it only repeats a line of the output.
    pub(crate) fn remark(&self) -> Option<&str> {
        (self.scope != Scope::Test || self.status != Status::Failed).then_some(self.reason)
    }
}

pub(crate) fn excerpt(output: &str) -> String {
    let lines: Vec<_> = output.trim_end().lines().collect();
    let left_out = lines.len().saturating_sub(3 * EXCERPT_HEAD);
    let mut excerpt = String::new();
    for (index, line) in lines.into_iter().enumerate() {
        if !(EXCERPT_HEAD..EXCERPT_HEAD + left_out).contains(&index) {
            match line.char_indices().nth(EXCERPT_WIDTH) {
                Some((end, _)) => excerpt.extend([&line[..end], "…\n"]),
                None => excerpt.extend([line, "\n"]),
            }
        } else if index == EXCERPT_HEAD {
            excerpt += &format!("[… {} more in test_output.html …]\n", count(left_out, "line"));
        }
    }
    excerpt
}
