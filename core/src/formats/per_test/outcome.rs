//! `outcome.json`: how the last run on a per-test folder ended.
//!
//! A run that fails or is stopped leaves the earlier reports, which it may have proved wrong. No
//! digest shows that where the cause is a setting, a data file or chance. So a run lists its tests
//! here before it starts them, and takes each one out when it passes.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{OUTCOME, decode, load, named};
use crate::base::json::{self, Object, VersionOne};
use crate::base::words::{first_of, some_of};
use crate::{Code, Diagnostic, Folder, ProjectPath};

/// How many failed tests a message names.
const NAME_LIMIT: usize = 50;

/// The `outcome.json` of a per-test folder. The folder's reports count only while `notPassed` is
/// empty and there is no `error`. Times are milliseconds since 1970.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunOutcome {
    version: VersionOne,
    /// Each test file that failed or did not end, and has not passed since.
    not_passed: BTreeMap<ProjectPath, NotPassed>,
    /// Why the last run or merge wrote no reports, where passing tests cannot mend that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    /// When the run that wrote the reports began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    started_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct NotPassed {
    /// When it failed, or else when its run began.
    since_ms: u64,
    /// How it failed. Absent if it did not end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
    /// It runs only when it is named, so a pass of the whole suite says nothing of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    outside_suite: bool,
}

impl RunOutcome {
    /// The file's name.
    pub const FILE: &str = OUTCOME;

    /// `None` for a folder that records no outcome, such as a converted one.
    pub fn read(folder: &dyn Folder) -> Result<Option<Self>, Diagnostic> {
        let parse = |bytes: Vec<u8>| json::read(decode(&*bytes)?.as_bytes()).map(|Object(one)| one);
        let read = load(folder, &named(OUTCOME))?.map(parse).transpose();
        read.map_err(|error| error.in_file(OUTCOME).with_help("run `parity test` again"))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        json::to_bytes(self)
    }

    /// Refuses a folder whose last run did not pass, and names the tests.
    pub fn require_passed(&self) -> Result<(), Diagnostic> {
        let those = |has_failed: bool| {
            let tests = self.not_passed.iter();
            tests
                .filter(move |(_, test)| test.failure.is_some() == has_failed)
                .map(|(path, _)| path)
        };
        let lists =
            [(first_of(those(true), NAME_LIMIT), "failed"), (some_of(those(false)), "did not end")];
        let lists = lists.into_iter().filter(|(tests, _)| !tests.is_empty());
        let lists: Vec<_> = lists.map(|(tests, verb)| format!("{tests} {verb}")).collect();
        let message = match &self.error {
            _ if !lists.is_empty() => format!("the last run did not pass: {}", lists.join("; ")),
            Some(error) => error.clone(),
            None => return Ok(()),
        };
        let help = match self.not_passed.iter().find(|(_, test)| test.outside_suite) {
            Some((path, _)) => format!(
                "{path} runs only when named: run `parity test {path}` until it passes, or delete the test"
            ),
            None if lists.is_empty() => {
                "run `parity test`, or all shards and `parity merge`, until it passes".into()
            }
            None => "run `parity test` until it passes".into(),
        };
        Err(Code::StaleReports.error(message).with_help(help))
    }

    /// The tests that are known to have failed.
    pub fn failed(&self) -> impl Iterator<Item = &ProjectPath> {
        self.not_passed.iter().filter(|(_, test)| test.failure.is_some()).map(|(path, _)| path)
    }

    /// Each test that did not pass, with how it failed. One that did not end has nothing.
    pub(crate) fn failures(&self) -> impl Iterator<Item = (&ProjectPath, Option<&str>)> {
        self.not_passed.iter().map(|(path, test)| (path, test.failure.as_deref()))
    }

    pub(crate) fn not_passed(&self) -> impl Iterator<Item = &ProjectPath> {
        self.not_passed.keys()
    }

    pub(crate) fn started_ms(&self) -> Option<u64> {
        self.started_ms
    }

    /// Takes in the tests of another shard that did not pass.
    pub(super) fn absorb(&mut self, other: Self) {
        self.not_passed.extend(other.not_passed);
        self.error = self.error.take().or(other.error);
    }

    /// Lists tests that are about to run, each with whether it is outside the suite.
    pub fn begin<'t>(&mut self, tests: impl Iterator<Item = (&'t ProjectPath, bool)>, now_ms: u64) {
        // All of this happened before now, whatever the clock of another machine said.
        self.not_passed.values_mut().for_each(|test| test.since_ms = test.since_ms.min(now_ms));
        for (path, outside_suite) in tests {
            let running = NotPassed { since_ms: now_ms, failure: None, outside_suite };
            self.not_passed.entry(path.clone()).or_insert(running);
        }
    }

    /// Takes a test out, unless another run has seen it fail since this one began.
    pub fn pass(&mut self, path: &ProjectPath, started_ms: u64) {
        let is_older = |test: &NotPassed| test.failure.is_none() || test.since_ms <= started_ms;
        if self.not_passed.get(path).is_some_and(is_older) {
            self.not_passed.remove(path);
        }
    }

    pub fn fail(&mut self, path: &ProjectPath, outside_suite: bool, failure: &str, now_ms: u64) {
        let failed = NotPassed { since_ms: now_ms, failure: Some(failure.into()), outside_suite };
        self.not_passed.insert(path.clone(), failed);
    }

    /// Makes the folder count for nothing until new reports are written to it.
    pub fn refuse(&mut self, error: impl Into<String>) {
        self.error = Some(error.into());
    }

    /// Says that the reports are now those of a run that began at `started_ms` and passed.
    ///
    /// What stays is a failure that is newer than that run, or of a test that `exists` and is
    /// outside the suite.
    pub fn publish(&mut self, started_ms: u64, exists: impl Fn(&ProjectPath) -> bool) {
        self.not_passed.retain(|path, test| {
            (test.outside_suite || test.since_ms > started_ms) && exists(path)
        });
        (self.error, self.started_ms) = (None, Some(started_ms).filter(|known| *known > 0));
    }
}
