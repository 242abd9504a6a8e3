//! Where a run's reports go.

use std::path::{Path, PathBuf};

use parity_core::artifact::Artifact;
use parity_core::config::Config;
use parity_core::internal::RunOutcome;
use parity_core::render::terminal::inert;
use parity_core::{CoverageChoice, Diagnostic, MemoryFolder, ProjectPath, per_test};

use super::journal::Journal;
use super::safe_paths;
use crate::console;
use crate::disk::DiskFolder;
use crate::publish::StagedFolder;

pub(crate) struct Destination {
    /// As the user wrote it.
    name: String,
    path: PathBuf,
    store: Store,
}

enum Store {
    Disk(StagedFolder),
    /// For a run of just some tests, which must not replace the whole set.
    Memory(MemoryFolder),
}

impl Destination {
    /// The folder's absolute path, if Parity may replace it. Touches nothing.
    pub(crate) fn locate(
        root: &Path,
        config: &Config,
        output: Option<&str>,
    ) -> Result<PathBuf, Diagnostic> {
        let name = output.unwrap_or(config.reports());
        let blame = |error: Diagnostic| match output {
            Some(_) => error.in_file("--output"),
            None => config.blame_reports(error),
        };
        let path = safe_paths::resolve(root, name).map_err(blame)?;
        safe_paths::require_expendable(root, &path, || {
            per_test::is_report_set(&DiskFolder(path.clone()))
        })
        .map_err(blame)?;
        Ok(path)
    }

    pub(crate) fn open(
        root: &Path,
        config: &Config,
        output: Option<&str>,
        publish: bool,
    ) -> Result<Self, Diagnostic> {
        let name = output.unwrap_or(config.reports());
        let path = Self::locate(root, config, output)?;
        safe_paths::create_state_folder(root)?;
        let store = if publish {
            Store::Disk(StagedFolder::begin(&path)?)
        } else {
            Store::Memory(MemoryFolder::new())
        };
        Ok(Self { name: name.to_owned(), path, store })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn publishes(&self) -> bool {
        matches!(self.store, Store::Disk(_))
    }

    pub(super) fn write(
        &mut self,
        (name, bytes): (ProjectPath, Vec<u8>),
    ) -> Result<(), Diagnostic> {
        match &mut self.store {
            Store::Disk(staged) => staged.write(&name, &bytes)?,
            Store::Memory(folder) => drop(folder.insert(name, bytes)),
        }
        Ok(())
    }

    /// Ends a run in which every test passed.
    pub(super) fn publish(&self, root: &Path, journal: &Journal<'_>) -> Result<(), Diagnostic> {
        let Store::Disk(staged) = &self.store else { return journal.end(None) };
        // The run took time, and its tests may have put something there.
        safe_paths::require_expendable(root, &self.path, || {
            per_test::is_report_set(&DiskFolder(self.path.clone()))
        })?;
        journal.publish(staged)?;
        console::note(format_args!("Reports are in {}\n", inert(&self.name)));
        Ok(())
    }

    /// What was written. No other run can replace it while this value holds the lock.
    pub(crate) fn coverage(&mut self) -> CoverageChoice<'static> {
        let mut choice = CoverageChoice::default();
        choice.artifact = Some(match &mut self.store {
            Store::Disk(_) => Artifact::folder(&self.name, DiskFolder(self.path.clone())),
            Store::Memory(folder) => {
                // These tests passed, whatever became of the others.
                folder.extend(
                    ProjectPath::parse(RunOutcome::FILE)
                        .zip(Some(RunOutcome::default().to_bytes())),
                );
                Artifact::folder(&self.name, std::mem::take(folder))
            }
        });
        choice
    }
}
