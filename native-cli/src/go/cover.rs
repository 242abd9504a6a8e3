//! `coverage.html`: Go draws it, and core decorates it.

use std::ffi::OsString;
use std::fs;

use parity_core::Diagnostic;
use parity_core::bundle::{BundleFile, Report};
use tokio::process::Command;

use super::Job;
use super::folder::BundleFolder;
use crate::supervisor::Supervisor;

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
    let page = report.coverage_page(&page, None)?;
    supervisor.require_no_signal()?;
    folder.write(BundleFile::CoveragePage, |output| output.write_all(&page))
}

pub(super) fn output_of(
    supervisor: &Supervisor,
    command: Command,
    name: &str,
) -> Result<String, Diagnostic> {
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
