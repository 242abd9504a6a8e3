//! The paths at which one test run leaves its artifacts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use parity_core::internal::Step;
use parity_core::runs::{Invocation, PlannedTest};
use parity_core::{Diagnostic, ProjectPath, slug};

use super::executor::Task;
use super::safe_paths::{self, CLAIMS, RECOVERED};
use crate::publish::{self, Lock, unwritable};
use crate::{console, disk};

pub(super) struct Scratch {
    pub(super) coverage: PathBuf,
    pub(super) junit: Option<PathBuf>,
    job: usize,
}

/// The sole use of an artifact path, which is cleared on taking it and again on dropping it.
///
/// Its lock file outlives a killed run, and tells the next one that what lies there is Parity's.
pub(super) struct Claim {
    path: PathBuf,
    _lock: Lock,
}

/// The values of `{job}` that this run holds. Runners keep state for each, such as c8's folder of
/// raw coverage, so no other run in the checkout may use one of them meanwhile.
#[derive(Default)]
pub(super) struct Slots(BTreeMap<usize, (usize, Lock)>);

impl Slots {
    /// The `{job}` of one of this run's workers: the lowest that is free when it is first needed.
    pub(super) fn job(&mut self, root: &Path, worker: usize) -> Result<usize, Diagnostic> {
        let mut job = 0;
        loop {
            if let Some((job, _)) = self.0.get(&worker) {
                return Ok(*job);
            }
            job += 1;
            let path = root.join(CLAIMS).join(format!("job-{job}"));
            self.0.extend(Lock::if_free(path.clone(), &path)?.map(|lock| (worker, (job, lock))));
        }
    }
}

impl Scratch {
    /// Refuses what would stop any of `tests`, alone or side by side.
    pub(super) fn check(
        root: &Path,
        reports: &Path,
        tests: &[&PlannedTest<'_>],
        side_by_side: bool,
    ) -> Result<(), Diagnostic> {
        let mut owners = BTreeMap::<PathBuf, &ProjectPath>::new();
        for test in tests {
            let scratch = Self::locate(root, reports, test, 1)?;
            if let (Task::Test(call), _) = scratch.task(test, false)? {
                call.preparations().map_err(|error| test.blame("start", error))?;
            }
            // A path that depends on the job has one user at a time.
            let shared = [
                (
                    "coverage",
                    Some(scratch.coverage),
                    test.coverage_path(1) == test.coverage_path(2),
                ),
                ("junit", scratch.junit, test.junit_path(1) == test.junit_path(2)),
            ];
            let shared =
                shared.into_iter().filter(|(.., in_every_job)| side_by_side && *in_every_job);
            for (key, path) in shared.filter_map(|(key, path, _)| Some((key, path?))) {
                let inside = owners
                    .range::<PathBuf, _>(&path..)
                    .next()
                    .filter(|(other, _)| other.starts_with(&path));
                let other = path
                    .ancestors()
                    .find_map(|folder| owners.get(folder))
                    .or(inside.map(|(_, other)| other));
                if let Some(other) = other {
                    let shown = path.strip_prefix(root).unwrap_or(&path).display();
                    let message =
                        format!("{other} and {} would both use {shown} at once", test.file);
                    let error = Diagnostic::error("shared-artifact", message);
                    return Err(test.blame(
                        key,
                        error.with_help("put {slug} or {job} in the path, or use one job"),
                    ));
                }
                owners.insert(path, test.file);
            }
        }
        Ok(())
    }

    /// Resolves and checks the paths, and touches nothing.
    pub(super) fn locate(
        root: &Path,
        reports: &Path,
        test: &PlannedTest<'_>,
        job: usize,
    ) -> Result<Self, Diagnostic> {
        let locate = |written: String| {
            let path = safe_paths::resolve(root, &written)?;
            safe_paths::require_apart(&path, reports, "the report folder")?;
            safe_paths::require_expendable(root, &path, || claim_file(root, &path).exists())?;
            Ok(path)
        };
        let coverage =
            locate(test.coverage_path(job)).map_err(|error| test.blame("coverage", error))?;
        let junit = test.junit_path(job).map(|written| {
            let path = locate(written)?;
            safe_paths::require_apart(&path, &coverage, "the coverage path").map(|()| path)
        });
        Ok(Self {
            junit: junit.transpose().map_err(|error| test.blame("junit", error))?,
            coverage,
            job,
        })
    }

    /// What runs the test, and what to add to its environment.
    pub(super) fn task<'t>(
        &self,
        test: &'t PlannedTest<'_>,
        is_warm: bool,
    ) -> Result<(Task<'t>, BTreeMap<String, String>), Diagnostic> {
        let (coverage, junit) = (
            self.coverage.to_string_lossy(),
            self.junit.as_ref().map(|path| path.to_string_lossy()),
        );
        if let Some((call, env)) =
            test.call(self.job, &coverage, junit.as_deref().unwrap_or_default(), is_warm)
        {
            return Ok((Task::Test(call), env));
        }
        let Invocation { command, env, .. } =
            test.invocation(self.job, &coverage, junit.as_deref())?;
        Ok((Task::Command(Step { command, env: BTreeMap::new(), is_build: false }), env))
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
            let lock = Lock::take(claim_file(root, path), path)?;
            if safe_paths::require_expendable(root, path, || false).is_err() {
                set_aside(root, path).map_err(|cause| unwritable(path.display(), &cause))?;
            }
            let claim = Claim { _lock: lock, path: path.clone() };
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

/// What lies at a killed run's path is probably its artifact, but the user may have added to it since.
fn set_aside(root: &Path, path: &Path) -> io::Result<()> {
    let move_into = |parent: &Path, prefix| {
        fs::create_dir_all(parent)?;
        let folder = tempfile::Builder::new().prefix(prefix).tempdir_in(parent)?;
        let name = path.file_name().unwrap_or_default();
        fs::rename(path, folder.path().join(name)).map(|()| folder.keep().join(name))
    };
    let target = match move_into(&root.join(RECOVERED), "") {
        Err(cause) if cause.kind() == io::ErrorKind::CrossesDevices => {
            move_into(disk::parent(path), "recovered-")
        }
        result => result,
    }?;
    let [path, target] =
        [path, &target].map(|path| path.strip_prefix(root).unwrap_or(path).display());
    let message =
        format!("a run was killed while it used this path; what lay there is now {target}");
    console::report(&Diagnostic::warning("recovered-artifact", message).in_file(path));
    Ok(())
}

fn claim_file(root: &Path, artifact: &Path) -> PathBuf {
    root.join(CLAIMS).join(slug(&artifact.strip_prefix(root).unwrap_or(artifact).to_string_lossy()))
}
