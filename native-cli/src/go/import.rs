//! Brings evidence from elsewhere into the bundle's folder, under the managed names.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use parity_core::Diagnostic;
use parity_core::bundle::{BundleFile, RunStatus};
use parity_core::internal::StoredSummary;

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
    /// Leaves the folder with the chosen raw files and no report, and gives the summaries that may
    /// be of the same run.
    /// Whatever can be refused is refused before anything is changed.
    pub(super) fn bring_in(
        &self,
        job: &Job,
    ) -> Result<(BundleFolder, Vec<StoredSummary>), Diagnostic> {
        let named = |file, path: Option<&Path>| path.map(|path| open(job, file, path)).transpose();
        let events = named(BundleFile::Events, self.events)?.unwrap_or(Source::Managed);
        let own_log = job.output_dir.join(BundleFile::Events.name());
        let is_foreign = matches!(events, Source::Elsewhere(_));
        if !is_foreign && !own_log.exists() {
            return Err(Diagnostic::error("missing-file", "there is no event log to report on")
                .in_file(own_log.display())
                .with_help("run `parity go` first, or name a log"));
        }
        // The folder's own files are of another run than a log from elsewhere.
        let unnamed = || if is_foreign { Source::LeftOut } else { Source::Managed };
        let mut record = named(BundleFile::RunStatus, self.run_status)?.unwrap_or_else(unnamed);
        let status = peek(job, &mut record)?;
        let beside = |file: BundleFile| {
            let path = self.run_status?.with_file_name(file.name());
            (status.as_ref()?.binds(file) && job.work_dir.join(&path).is_file()).then_some(path)
        };
        let companion = |file, path: Option<&Path>| {
            named(file, path.or(beside(file).as_deref()))
                .map(|source| source.unwrap_or_else(unnamed))
        };
        let stderr = companion(BundleFile::Stderr, self.stderr)?;
        let profile = match job.has_coverage {
            true => companion(BundleFile::Profile, self.profile)?,
            false => Source::LeftOut,
        };
        let unbound = status.filter(|_| !job.has_coverage).map(without_profile).transpose()?;

        let folder = BundleFolder::lock(job)?;
        let has_profile = match profile {
            Source::Managed => folder.path_of(BundleFile::Profile).exists(),
            Source::Elsewhere(_) => true,
            Source::LeftOut => false,
        };
        let summaries = if has_profile { self.summaries(job) } else { Vec::new() };
        folder.clear(|file| !file.is_raw())?;
        for (file, source) in [
            (BundleFile::Events, events),
            (BundleFile::Stderr, stderr),
            (BundleFile::RunStatus, record),
            (BundleFile::Profile, profile),
        ] {
            match source {
                Source::Managed => {}
                Source::Elsewhere(mut input) => {
                    folder.write(file, |output| io::copy(&mut input, output).map(drop))?;
                }
                Source::LeftOut => folder.remove(file)?,
            }
        }
        if let Some(status) = unbound {
            folder.write(BundleFile::RunStatus, |output| status.write(output))?;
        }
        Ok((folder, summaries))
    }

    /// One that cannot be read is passed over. The report then warns of what it does not know.
    fn summaries(&self, job: &Job) -> Vec<StoredSummary> {
        let name = BundleFile::Summary.name();
        let beside = self.run_status.map(|path| job.work_dir.join(path).with_file_name(name));
        let paths = [job.output_dir.join(name)].into_iter().chain(beside);
        let files = paths.filter(|path| path.is_file() && !path.is_symlink());
        files.filter_map(|path| StoredSummary::read(File::open(path).ok()?).ok()).collect()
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

/// The `run.json` that `source` holds, if it is valid. `source` can still be read whole.
fn peek(job: &Job, source: &mut Source) -> Result<Option<RunStatus>, Diagnostic> {
    let name = BundleFile::RunStatus.name();
    let start = |input: &mut dyn Read| {
        let mut bytes = Vec::new();
        input.take(RunStatus::SIZE_LIMIT + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let own = job.output_dir.join(name);
    let bytes = match source {
        Source::Elsewhere(input) => start(input).inspect(|bytes| {
            let rest = std::mem::replace(input, Box::new(io::empty()));
            *input = Box::new(io::Cursor::new(bytes.clone()).chain(rest));
        }),
        Source::Managed if own.is_file() && !own.is_symlink() => {
            File::open(own).and_then(|mut input| start(&mut input))
        }
        Source::Managed | Source::LeftOut => return Ok(None),
    };
    Ok(RunStatus::parse(&bytes.map_err(|cause| Diagnostic::unreadable(name, &cause))?))
}

fn without_profile(status: RunStatus) -> Result<RunStatus, Diagnostic> {
    status.without_profile().ok_or_else(|| {
        Diagnostic::error("usage", "the run records a minimum coverage")
            .in_file(BundleFile::RunStatus.name())
            .with_help("leave out --no-coverage")
    })
}
