//! `parity go`: runs Go or imports its evidence, and publishes the bundle. Core judges it.

mod capture;
mod changes;
mod cover;
mod display;
mod folder;
pub(crate) mod gotestsum;
mod import;
mod printer;
mod secrets;
mod sources;

use std::ffi::OsString;
use std::path::PathBuf;

use parity_core::Diagnostic;
use parity_core::bundle::{BundleFile, Report, Settings, Stop};
use parity_core::go_events::Reader;
use parity_core::internal::Live;
use tokio::process::Command;

pub(crate) use self::changes::Base;
pub(crate) use self::display::{Display, Format};
use self::folder::BundleFolder;
pub(crate) use self::import::Imports;
pub(crate) use self::secrets::redactor;
use self::sources::Sources;
use crate::exit::Exit;
use crate::supervisor::{Signal, Supervisor};

/// Where a command works. Both folders are absolute.
pub(crate) struct Job {
    pub(crate) work_dir: PathBuf,
    pub(crate) output_dir: PathBuf,
    pub(crate) go: PathBuf,
    pub(crate) has_coverage: bool,
    pub(crate) base: Option<Base>,
    pub(crate) display: Display,
}

/// Whose `run.json` the folder holds.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// It is ours to write, and to bring up to date.
    ThisRun,
    /// It is raw evidence, and stays as it is.
    Earlier,
}

pub(crate) fn run(
    job: &Job,
    settings: Settings,
    arguments: &[OsString],
) -> Result<Exit, Diagnostic> {
    let arguments = capture::test_arguments(job, arguments)?;
    // On TERM, Go dies without its last events and leaves its build folder behind.
    let supervisor = Supervisor::start()?.interrupting();
    let folder = BundleFolder::lock(job)?;
    folder.clear(|_| true)?;
    let (mut reader, mut progress) = (Reader::new(settings.limits), job.display.progress());
    let capture =
        capture::capture(job, &supervisor, &folder, &arguments, &mut reader, &mut progress)?;
    let report = Report::of_run(&folder, capture, reader, settings);
    Ok(Publication { job, supervisor, folder, report, origin: Origin::ThisRun }
        .finish(|_| progress.finish()))
}

pub(crate) fn report(
    job: &Job,
    settings: Settings,
    imports: &Imports<'_>,
) -> Result<Exit, Diagnostic> {
    let is_redacted = |file: &BundleFile| {
        let bytes = std::fs::read(job.output_dir.join(file.name())).unwrap_or_default();
        String::from_utf8_lossy(&bytes).contains("[REDACTED]")
    };
    if !settings.redactor.is_active()
        && [BundleFile::Summary, BundleFile::Junit].iter().any(is_redacted)
    {
        let warning = Diagnostic::warning(
            "redaction-undone",
            "the earlier reports were redacted, and these are not",
        );
        crate::console::report(&warning.with_help("give --redact again before you share them"));
    }
    let (folder, summaries) = imports.bring_in(job)?;
    let supervisor = Supervisor::start()?;
    let mut report = Report::read(&folder, settings)?;
    summaries.iter().for_each(|summary| report.recall_sources(summary));
    Ok(Publication { job, supervisor, folder, report, origin: Origin::Earlier }
        .finish(|report| job.display.packages(report)))
}

impl Job {
    /// Go itself, with no shell between.
    fn go(&self) -> Command {
        let mut command = Command::new(&self.go);
        command.current_dir(&self.work_dir);
        command
    }
}

/// The work that follows the raw files. From here on a failure is recorded, never returned.
struct Publication<'a> {
    job: &'a Job,
    supervisor: Supervisor,
    folder: BundleFolder,
    report: Report,
    origin: Origin,
}

impl Publication<'_> {
    /// `catch_up` prints what comes before the result.
    fn finish(mut self, catch_up: impl FnOnce(&Report) -> Live) -> Exit {
        // How Go ended reaches the disk before any report is attempted.
        self.notice_signal();
        self.write_run_status();
        let mut sources = Sources::new(self.job);
        let mut page = self.study_sources(&mut sources);
        if self.origin == Origin::ThisRun {
            self.report.record_gates();
        }
        if page.is_ok() && self.report.wants_coverage_page() {
            page = cover::publish(self.job, &self.supervisor, &self.folder, &mut self.report);
        }
        // A `go tool cover` that we ended has not failed.
        if let (Err(cause), None) = (page, self.supervisor.signal()) {
            self.report.give_up(BundleFile::CoveragePage, cause);
        }
        // A failure or a signal changes the verdict, which every report tells. Each comes once.
        while !self.write_reports() {}
        let Self { job, supervisor, folder, report, .. } = self;
        drop(folder);
        printer::unless_stuck(&supervisor, || {
            job.display.finish(&report, &catch_up(&report), &sources, &job.output_dir)
        })
    }

    /// Tells the report what the tested sources are, and which of their statements changed.
    fn study_sources(&mut self, sources: &mut Sources) -> Result<(), Diagnostic> {
        let Self { job, supervisor, report, .. } = self;
        let is_needed = report.wants_coverage_page()
            || job.base.is_some()
            || job.display.format == Format::Github;
        if !is_needed || supervisor.signal().is_some() {
            return Ok(());
        }
        // Only a comparison cannot do without the list.
        let listed = sources.list(job, supervisor, report);
        let digest = |name: &str| sources.digest(name);
        match self.origin {
            Origin::ThisRun => report.record_sources(digest, |name| sources.has_statements(name)),
            Origin::Earlier => report.check_sources(digest),
        }
        let Some(base) = &job.base else { return Ok(()) };
        listed.and_then(|()| base.compare(job, sources, report))
    }

    /// Gives false if something happened that the files written so far do not tell.
    fn write_reports(&mut self) -> bool {
        self.notice_signal();
        self.write_run_status();
        if !BundleFile::REPORTS.into_iter().all(|file| self.write(file)) || self.notice_signal() {
            return false;
        }
        let file = BundleFile::Manifest;
        let written = self.report.manifest(&self.folder).and_then(|manifest| {
            manifest
                .map_or(Ok(()), |bytes| self.folder.write(file, |output| output.write_all(&bytes)))
        });
        self.record(file, written) && !self.notice_signal()
    }

    fn write_run_status(&mut self) {
        if self.origin == Origin::ThisRun {
            self.write(BundleFile::RunStatus);
        }
    }

    fn write(&mut self, file: BundleFile) -> bool {
        if self.report.has_given_up(file) {
            return true;
        }
        let written = self.folder.write(file, |output| self.report.write(file, output));
        self.record(file, written)
    }

    fn record(&mut self, file: BundleFile, written: Result<(), Diagnostic>) -> bool {
        let Err(cause) = written else { return true };
        // What an earlier pass wrote may claim a pass. If it cannot go, `cause` tells why.
        let _ = self.folder.remove(file);
        self.report.give_up(file, cause);
        false
    }

    /// Gives true the first time that it finds the run cancelled.
    fn notice_signal(&mut self) -> bool {
        let is_news = self.supervisor.signal().is_some_and(|signal| {
            self.report.cancel(match signal {
                Signal::Interrupt => Stop::Interrupt,
                Signal::Terminate => Stop::Terminated,
            })
        });
        if is_news {
            // A manifest that stays no longer matches the reports, which are written again.
            let _ = self.folder.remove(BundleFile::Manifest);
        }
        is_news
    }
}
