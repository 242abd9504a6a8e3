//! Keeps the `outcome.json` of a per-test folder up to date while a run goes on.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use parity_core::internal::RunOutcome;
use parity_core::ownership::Layout;
use parity_core::per_test::unfinished;
use parity_core::runs::{PlannedTest, Status, TestOutcome};
use parity_core::{Diagnostic, ProjectPath};

use crate::disk::{self, DiskFolder};
use crate::publish::{self, Lock, StagedFolder, beside, unwritable};

/// How many failures are written as they happen. Later ones wait for the end of the run, and
/// stand as "did not end" until then, since each write lists every test.
const EAGER_FAILURES: usize = 16;

/// One run's entries.
pub(super) struct Journal<'a> {
    layout: &'a Layout<'a>,
    own: OutcomeFile,
    /// The config's folder, where `--output` names another. `parity check` reads that one, so it
    /// must learn of tests that fail or do not end too.
    configured: Option<OutcomeFile>,
    started_ms: u64,
    passed: Vec<ProjectPath>,
    /// Each with how and when it failed.
    failed: Vec<(ProjectPath, String, u64)>,
    /// The tests that had failed before this run.
    failed_before: Vec<ProjectPath>,
}

impl<'a> Journal<'a> {
    /// Lists `tests` as not ended. `publishes` is false for a run of just some named tests.
    pub(super) fn begin(
        layout: &'a Layout<'a>,
        own: OutcomeFile,
        configured: Option<OutcomeFile>,
        tests: &[&PlannedTest<'_>],
        publishes: bool,
    ) -> Result<Self, Diagnostic> {
        let listed = || tests.iter().map(|test| (test.file, !layout.runs(test.file)));
        let mut started_ms = 0;
        own.update(|outcome| {
            started_ms = now_ms();
            outcome.begin(listed(), started_ms);
            if publishes && !own.folder.join("index.json").exists() {
                outcome.refuse(
                    "no run of `parity test` has passed as a whole, so there are no reports",
                );
            }
        })?;
        configured
            .iter()
            .try_for_each(|file| file.update(|outcome| outcome.begin(listed(), started_ms)))?;
        let failed_before = own
            .failed()
            .into_iter()
            .chain(configured.iter().flat_map(OutcomeFile::failed))
            .collect();
        Ok(Self {
            layout,
            own,
            configured,
            started_ms,
            passed: Vec::new(),
            failed: Vec::new(),
            failed_before,
        })
    }

    pub(super) fn failed_before(&self) -> &[ProjectPath] {
        &self.failed_before
    }

    pub(super) fn record(&mut self, outcome: &TestOutcome) -> Result<(), Diagnostic> {
        if outcome.status == Status::Passed {
            self.passed.push(outcome.test.clone());
        } else if let Some(error) = &outcome.error {
            self.failed.push((outcome.test.clone(), error.message.to_string(), now_ms()));
            if self.failed.len() <= EAGER_FAILURES {
                self.write(|_| {})?;
            }
        }
        Ok(())
    }

    /// Ends a run that writes no reports. `error` is what kept a whole run from writing them.
    pub(super) fn end(&self, error: Option<&Diagnostic>) -> Result<(), Diagnostic> {
        self.write(|outcome| {
            if let Some(error) = error.filter(|_| outcome.require_passed().is_ok()) {
                outcome.refuse(format!("the last run wrote no reports: {error}"));
            }
        })
    }

    /// Ends a run in which every test passed, and replaces the folder.
    pub(super) fn publish(&self, staged: &StagedFolder) -> Result<(), Diagnostic> {
        self.own.publish(staged, |outcome| {
            self.apply(outcome);
            outcome.publish(self.started_ms, |test| self.own.root.join(test.as_str()).exists());
        })?;
        self.tell_configured()
    }

    fn write(&self, then: impl FnOnce(&mut RunOutcome)) -> Result<(), Diagnostic> {
        self.own.update(|outcome| {
            self.apply(outcome);
            then(outcome);
        })?;
        self.tell_configured()
    }

    fn tell_configured(&self) -> Result<(), Diagnostic> {
        self.configured.iter().try_for_each(|file| file.update(|outcome| self.apply(outcome)))
    }

    fn apply(&self, outcome: &mut RunOutcome) {
        self.passed.iter().for_each(|test| outcome.pass(test, self.started_ms));
        for (test, failure, at_ms) in &self.failed {
            outcome.fail(test, !self.layout.runs(test), failure, *at_ms);
        }
    }
}

/// The `outcome.json` of one per-test folder. Several runs may change it, one at a time.
pub(crate) struct OutcomeFile {
    root: PathBuf,
    folder: PathBuf,
}

impl OutcomeFile {
    pub(crate) fn new(root: &Path, folder: &Path) -> Self {
        Self { root: root.to_owned(), folder: folder.to_owned() }
    }

    pub(super) fn failed(&self) -> Vec<ProjectPath> {
        self.read().failed().cloned().collect()
    }

    /// Changes the file in place. With nothing left to say, it leaves no file and no empty folder.
    pub(crate) fn update(&self, change: impl FnOnce(&mut RunOutcome)) -> Result<(), Diagnostic> {
        let (_lock, outcome) = self.changed(change)?;
        let (path, staged) = (self.folder.join(RunOutcome::FILE), beside(&self.folder, "outcome"));
        let write = || {
            if outcome == RunOutcome::default() {
                return publish::remove(&path).map(|()| _ = fs::remove_dir(&self.folder));
            }
            // Staged outside the folder, so that a kill leaves no stray file among the reports.
            publish::remove(&staged)?;
            fs::write(&staged, outcome.to_bytes())?;
            fs::create_dir_all(&self.folder)?;
            fs::rename(&staged, &path)
        };
        write().map_err(|cause| {
            let _ = publish::remove(&staged);
            unwritable(self.folder.display(), &cause)
        })
    }

    /// Replaces the folder with `staged`, which gets the changed file.
    pub(crate) fn publish(
        &self,
        staged: &StagedFolder,
        change: impl FnOnce(&mut RunOutcome),
    ) -> Result<(), Diagnostic> {
        let (_lock, outcome) = self.changed(change)?;
        staged.write(
            &ProjectPath::parse(RunOutcome::FILE).unwrap_or_default(),
            &outcome.to_bytes(),
        )?;
        staged.publish()?;
        let name = self.folder.strip_prefix(&self.root).unwrap_or(&self.folder).to_string_lossy();
        let old_mark = self.root.join(unfinished::path(&name));
        publish::remove(&old_mark).map_err(|cause| unwritable(old_mark.display(), &cause))
    }

    fn changed(
        &self,
        change: impl FnOnce(&mut RunOutcome),
    ) -> Result<(Option<Lock>, RunOutcome), Diagnostic> {
        fs::create_dir_all(disk::parent(&self.folder))
            .map_err(|cause| unwritable(self.folder.display(), &cause))?;
        let lock = Lock::wait(beside(&self.folder, "outcome-lock"), &self.folder)?;
        let mut outcome = self.read();
        change(&mut outcome);
        Ok((lock, outcome))
    }

    /// A damaged file may have held failures, so only new reports clear it.
    pub(crate) fn read(&self) -> RunOutcome {
        RunOutcome::read(&DiskFolder(self.folder.clone()))
            .map(Option::unwrap_or_default)
            .unwrap_or_else(|error| {
                let mut unknown = RunOutcome::default();
                unknown.refuse(format!("the outcome of an earlier run was lost: {error}"));
                unknown
            })
    }
}

fn now_ms() -> u64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    u64::try_from(elapsed.as_millis()).unwrap_or(u64::MAX)
}
