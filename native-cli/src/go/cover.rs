//! `coverage.html`: Go draws it, git says what has changed, and core decorates it.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use parity_core::bundle::{BundleFile, Comparison, Report};
use parity_core::{Diagnostic, ProjectPath};
use tokio::process::Command;

use super::Job;
use super::folder::BundleFolder;
use crate::git::{Git, WorkingDiff};
use crate::supervisor::Supervisor;

/// The one local commit that `--coverage-diff-base` named when the command began.
pub(crate) struct Base {
    revision: String,
    commit: String,
    repository: PathBuf,
}

impl Base {
    pub(crate) fn resolve(work_dir: &Path, revision: &str) -> Result<Self, Diagnostic> {
        let git = Git::new(work_dir);
        let commit = git.commit(revision)?;
        // With `-coverpkg`, a profile may hold files above the work folder.
        let repository = git.run(&["rev-parse", "--show-toplevel"])?.trim_end_matches('\n').into();
        Ok(Self { revision: revision.into(), commit, repository })
    }

    /// `sources` gives the profile's name for each file on disk.
    fn compare(&self, sources: &BTreeMap<PathBuf, &str>) -> Result<Comparison, Diagnostic> {
        let diff = WorkingDiff::new(Git::new(&self.repository), self.commit.clone())?;
        let name = |path: &ProjectPath| sources.get(&self.repository.join(path.as_str()));
        let changed = diff.changed_lines(|path| name(path).is_some())?.into_iter();
        let files = changed
            .filter_map(|(file, lines)| Some(((*name(&file.path)?).into(), lines)))
            .collect();
        Ok(Comparison { revision: self.revision.clone(), commit: self.commit.clone(), files })
    }
}

pub(super) fn publish(
    job: &Job,
    supervisor: &Supervisor,
    folder: &BundleFolder,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    let (scratch, mut profile) = (folder.scratch()?, OsString::from("-html="));
    profile.push(folder.path_of(BundleFile::Profile));
    let written = scratch.path().join(BundleFile::CoveragePage.name());
    let mut command = job.go();
    command.args(["tool", "cover"]).arg(profile).arg("-o").arg(&written);
    output_of(supervisor, command, "go tool cover")?;
    let page = fs::read(&written)
        .map_err(|cause| Diagnostic::unreadable(BundleFile::CoveragePage.name(), &cause))?;
    let compare = |base: &Base| base.compare(&sources(job, supervisor, report)?);
    let comparison = job.base.as_ref().map(compare).transpose()?;
    let page = report.coverage_page(&page, comparison.as_ref())?;
    supervisor.require_no_signal()?;
    folder.write(BundleFile::CoveragePage, |output| output.write_all(&page))
}

/// Finds the profile's files as `go tool cover` does, so that workspaces and replacements count.
fn sources<'r>(
    job: &Job,
    supervisor: &Supervisor,
    report: &'r Report,
) -> Result<BTreeMap<PathBuf, &'r str>, Diagnostic> {
    let import = |name: &'r str| name.rsplit_once('/').filter(|_| !name.starts_with(['.', '/']));
    let packages = report.measured_files().filter_map(import).map(|(package, _)| package);
    let mut command = job.go();
    command.args(["list", "-e", "-f", "{{.ImportPath}}\t{{.Dir}}", "--"]);
    command.args(packages.collect::<BTreeSet<_>>());
    let listing = output_of(supervisor, command, "go list")?;
    let folders: BTreeMap<_, _> =
        listing.lines().filter_map(|line| line.split_once('\t')).collect();
    let locate = |name| {
        let path = match import(name) {
            Some((package, file)) => Path::new(folders.get(package)?).join(file),
            None => job.work_dir.join(name),
        };
        Some((path.canonicalize().ok()?, name))
    };
    Ok(report.measured_files().filter_map(locate).collect())
}

fn output_of(supervisor: &Supervisor, command: Command, name: &str) -> Result<String, Diagnostic> {
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let cause = match supervisor.run(command, None, &mut stdout, &mut stderr) {
        Ok(finished) if finished.status.success() => {
            return Ok(String::from_utf8_lossy(&stdout).into());
        }
        Ok(finished) if stderr.is_empty() => finished.status.to_string(),
        Ok(_) => String::from_utf8_lossy(&stderr).trim().into(),
        Err(cause) => cause.to_string(),
    };
    Err(Diagnostic::error("cover-failed", format!("`{name}` failed: {cause}"))
        .with_help("the page needs Go and the tested sources; name their folder with --work-dir"))
}
