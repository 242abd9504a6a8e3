//! Brings evidence from elsewhere into the bundle's folder, under the managed names.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use parity_core::Diagnostic;
use parity_core::bundle::{BundleFile, RunStatus};

use super::Job;
use super::folder::BundleFolder;

/// The files that the user named, relative to the work folder.
pub(crate) struct Imports<'a> {
    pub(crate) events: Option<&'a Path>,
    pub(crate) stderr: Option<&'a Path>,
    pub(crate) profile: Option<&'a Path>,
    pub(crate) run_status: Option<&'a Path>,
}

/// Where one raw file comes from.
enum Source {
    /// The folder's own, if it has one.
    Managed,
    Elsewhere(Box<dyn Read>),
    LeftOut,
}

impl Imports<'_> {
    /// Leaves the folder with the chosen raw files and no report, and gives those left out.
    /// Whatever can be refused is refused before anything is changed.
    pub(super) fn bring_in(
        &self,
        job: &Job,
    ) -> Result<(BundleFolder, Vec<BundleFile>), Diagnostic> {
        let managed = |file: BundleFile| job.output_dir.join(file.name());
        let events = self.events.map(|path| open(job, BundleFile::Events, path)).transpose()?;
        let events = events.unwrap_or(Source::Managed);
        let is_foreign = matches!(events, Source::Elsewhere(_));
        if !is_foreign && !managed(BundleFile::Events).exists() {
            return Err(Diagnostic::error("missing-file", "there is no event log to report on")
                .in_file(managed(BundleFile::Events).display())
                .with_help("run `parity go` first, or name a log"));
        }
        let mut sources = vec![(BundleFile::Events, events)];
        for (file, path) in [
            (BundleFile::Stderr, self.stderr),
            (BundleFile::Profile, self.profile),
            (BundleFile::RunStatus, self.run_status),
        ] {
            let source = match path {
                Some(path) => open(job, file, path)?,
                // The folder's own are of another run than a log from elsewhere.
                None if is_foreign || (file == BundleFile::Profile && !job.has_coverage) => {
                    Source::LeftOut
                }
                None => Source::Managed,
            };
            sources.push((file, source));
        }
        let own_status = (!is_foreign).then(|| managed(BundleFile::RunStatus));
        if !job.has_coverage {
            refuse_policy(self.run_status.map(|path| job.work_dir.join(path)).or(own_status))?;
        }

        let (folder, mut left_out) = (BundleFolder::lock(job)?, Vec::new());
        folder.clear(|file| !file.is_raw())?;
        for (file, source) in sources {
            match source {
                Source::Managed => {}
                Source::Elsewhere(mut input) => {
                    folder.write(file, |output| io::copy(&mut input, output).map(drop))?;
                }
                Source::LeftOut => {
                    folder.remove(file)?;
                    left_out.push(file);
                }
            }
        }
        Ok((folder, left_out))
    }
}

fn open(job: &Job, file: BundleFile, path: &Path) -> Result<Source, Diagnostic> {
    if path == Path::new("-") && file == BundleFile::Events {
        return Ok(Source::Elsewhere(Box::new(io::stdin())));
    }
    let source = job.work_dir.join(path);
    let managed = job.output_dir.canonicalize().map(|folder| folder.join(file.name()));
    match File::open(&source) {
        Err(cause) => Err(Diagnostic::unreadable(source.display(), &cause)),
        Ok(_) if source.is_dir() => {
            Err(Diagnostic::unreadable(source.display(), &io::ErrorKind::IsADirectory.into())
                .with_help("name a file; to report on a whole bundle, give it to --output-dir"))
        }
        Ok(_) if managed.is_ok_and(|own| source.canonicalize().is_ok_and(|given| given == own)) => {
            Ok(Source::Managed)
        }
        Ok(input) => Ok(Source::Elsewhere(Box::new(input))),
    }
}

/// Dropping the profile would drop the gate that the run was held to.
fn refuse_policy(run_status: Option<PathBuf>) -> Result<(), Diagnostic> {
    match run_status
        .filter(|path| path.is_file() && File::open(path).is_ok_and(RunStatus::records_policy))
    {
        Some(path) => Err(Diagnostic::error("usage", "the run records a minimum coverage")
            .in_file(path.display())
            .with_help("leave out --no-coverage")),
        None => Ok(()),
    }
}
