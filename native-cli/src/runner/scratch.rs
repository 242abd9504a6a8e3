//! The paths at which one test run leaves its artifacts.

use std::fs;
use std::path::{Path, PathBuf};

use parity_core::runs::{Invocation, PlannedTest};
use parity_core::{Diagnostic, slug};

use super::safe_paths::{self, CLAIMS};
use crate::disk;
use crate::publish::{self, Lock, unwritable};

pub(super) struct Scratch {
    pub(super) coverage: PathBuf,
    pub(super) junit: Option<PathBuf>,
}

/// The sole use of an artifact path, which is cleared on taking it and again on dropping it.
///
/// Its lock file outlives a killed run, and tells the next one that what lies there is Parity's.
pub(super) struct Claim {
    path: PathBuf,
    _lock: Lock,
}

impl Scratch {
    /// Resolves and checks the paths, and touches nothing.
    pub(super) fn locate(
        root: &Path,
        reports: &Path,
        test: &PlannedTest<'_>,
    ) -> Result<Self, Diagnostic> {
        let locate = |written: String| {
            let path = safe_paths::resolve(root, &written)?;
            safe_paths::require_apart(&path, reports, "the report folder")?;
            safe_paths::require_expendable(root, &path, || claim_file(root, &path).exists())?;
            Ok(path)
        };
        let coverage =
            locate(test.coverage_path()).map_err(|error| test.blame("coverage", error))?;
        let junit = test.junit_path().map(|written| {
            let path = locate(written)?;
            safe_paths::require_apart(&path, &coverage, "the coverage path").map(|()| path)
        });
        Ok(Self { junit: junit.transpose().map_err(|error| test.blame("junit", error))?, coverage })
    }

    pub(super) fn invocation(&self, test: &PlannedTest<'_>) -> Result<Invocation, Diagnostic> {
        let junit = self.junit.as_ref().map(|path| path.to_string_lossy());
        test.invocation(&self.coverage.to_string_lossy(), junit.as_deref())
    }

    /// Clears the paths, so that an old artifact is never taken for this run's.
    pub(super) fn claim(
        &self,
        root: &Path,
        coverage_is_folder: bool,
    ) -> Result<Vec<Claim>, Diagnostic> {
        let paths = [(&self.coverage, coverage_is_folder)]
            .into_iter()
            .chain(self.junit.iter().map(|path| (path, false)));
        let claim = |(path, is_folder): (&PathBuf, bool)| {
            let claim =
                Claim { _lock: Lock::take(claim_file(root, path), path)?, path: path.clone() };
            publish::remove(path)
                .and_then(|()| {
                    fs::create_dir_all(if is_folder { path } else { disk::parent(path) })
                })
                .map_err(|cause| unwritable(path.display(), &cause))?;
            Ok(claim)
        };
        paths.map(claim).collect()
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // What cannot be removed now stops the next run, with the reason.
        let _ = publish::remove(&self.path);
    }
}

fn claim_file(root: &Path, artifact: &Path) -> PathBuf {
    root.join(CLAIMS).join(slug(&artifact.strip_prefix(root).unwrap_or(artifact).to_string_lossy()))
}
