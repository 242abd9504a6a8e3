//! Where a run's reports go.

use std::path::{Path, PathBuf};

use parity_core::artifact::{self, Artifact, Reading};
use parity_core::{Diagnostic, MemoryFolder, Problems, Project, ProjectPath, per_test};

use super::{safe_paths, unfinished};
use crate::console;
use crate::disk::DiskFolder;
use crate::publish::StagedFolder;
use crate::workspace::Workspace;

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
        workspace: &Workspace,
        output: Option<&str>,
    ) -> Result<PathBuf, Diagnostic> {
        let (root, name) = (workspace.root(), output.unwrap_or(workspace.config.reports()));
        let blame = |error: Diagnostic| match output {
            Some(_) => error.in_file("--output"),
            None => workspace.config.blame_reports(error),
        };
        let path = safe_paths::resolve(root, name).map_err(blame)?;
        safe_paths::require_expendable(root, &path, || {
            per_test::is_report_set(&DiskFolder(path.clone()))
        })
        .map_err(blame)?;
        Ok(path)
    }

    pub(crate) fn open(
        workspace: &Workspace,
        output: Option<&str>,
        publish: bool,
    ) -> Result<Self, Diagnostic> {
        let (root, name) = (workspace.root(), output.unwrap_or(workspace.config.reports()));
        let path = Self::locate(workspace, output)?;
        safe_paths::create_state_folder(root)?;
        let store = if publish {
            let staged = StagedFolder::begin(&path)?;
            unfinished::mark(root, &path)?;
            Store::Disk(staged)
        } else {
            Store::Memory(MemoryFolder::new())
        };
        Ok(Self { name: name.to_owned(), path, store })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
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

    pub(super) fn publish(&self, root: &Path) -> Result<(), Diagnostic> {
        if let Store::Disk(staged) = &self.store {
            // The run took time, and its tests may have put something there.
            safe_paths::require_expendable(root, &self.path, || {
                per_test::is_report_set(&DiskFolder(self.path.clone()))
            })?;
            staged.publish()?;
            unfinished::clear(root, &self.path)?;
            console::note(format_args!(
                "Reports are in {}\n",
                parity_core::render::terminal::inert(&self.name)
            ));
        }
        Ok(())
    }

    /// Reads back what was published, before the lock lets another run replace it.
    pub(crate) fn read(
        self,
        project: &Project<'_>,
        problems: &mut Problems,
    ) -> Result<Reading, Diagnostic> {
        match self.store {
            Store::Disk(_locked) => artifact::read_coverage(
                Artifact::folder(self.name, DiskFolder(self.path)),
                project,
                None,
                problems,
            ),
            Store::Memory(folder) => artifact::read_coverage(
                Artifact::folder(self.name, folder),
                project,
                None,
                problems,
            ),
        }
    }
}
