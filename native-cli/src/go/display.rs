//! What `parity go` prints.

use std::path::Path;

use parity_core::Diagnostic;
use parity_core::bundle::{self, BundleFile, Report};
use parity_core::go_events::{Reader, Redactor};
use parity_core::internal::Live;
use parity_core::render::{markdown, verdict};

use super::printer::Printer;
use super::sources::Sources;
use crate::commands::add_to_step_summary;
use crate::console;
use crate::exit::Exit;

/// How many problems are printed. A damaged log can have one on every line.
const PROBLEM_LIMIT: usize = 20;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    Plain,
    Markdown,
    /// The same as summary.json
    Json,
    /// Annotations for GitHub Actions, and the Markdown in the job's summary
    Github,
}

#[derive(Clone)]
pub(crate) struct Display {
    pub(crate) format: Format,
    pub(crate) quiet: bool,
    pub(crate) redactor: Redactor,
}

/// What is printed while Go runs.
pub(super) struct Progress<'a> {
    display: &'a Display,
    live: Live,
    printer: Printer,
}

impl Progress<'_> {
    pub(super) fn follow(&mut self, reader: &mut Reader) {
        let Display { format, quiet, redactor } = self.display;
        let news = self.live.news(reader, redactor, *quiet);
        if !quiet || matches!(format, Format::Plain | Format::Github) {
            self.printer.print(news);
        }
    }

    /// Waits until all is printed, and tells what that was.
    pub(super) fn finish(self) -> Live {
        self.printer.finish();
        self.live
    }
}

impl Display {
    /// Beside any format but the plain one, the news of a run is progress and not the result.
    pub(super) fn progress(&self) -> Progress<'_> {
        let printer = Printer::start(match self.format {
            // The run must go on. The final result meets the same error, and reports it.
            Format::Plain => |text| drop(console::print(text)),
            _ => |text| console::note(text.trim_end()),
        });
        Progress { display: self, live: Live::default(), printer }
    }

    /// Stands in for the progress of a run that ended earlier.
    pub(super) fn packages(&self, report: &Report) -> Live {
        if self.format == Format::Plain && !self.quiet {
            let _ = console::print(&report.package_lines());
        }
        Live::default()
    }

    pub(super) fn finish(
        &self,
        report: &Report,
        live: &Live,
        sources: &Sources,
        folder: &Path,
    ) -> Exit {
        let problems = report.diagnostics();
        problems.iter().take(PROBLEM_LIMIT).for_each(console::report);
        if problems.len() > PROBLEM_LIMIT {
            console::note(format_args!(
                "and {} more in summary.json",
                problems.len() - PROBLEM_LIMIT
            ));
        }
        let here = std::env::current_dir().unwrap_or_default();
        let folder = folder.strip_prefix(here).unwrap_or(folder).to_string_lossy();
        let printed = match self.format {
            Format::Plain => console::print(&report.text_after(live, self.quiet, &folder)),
            Format::Github => {
                console::note(report.text_after(live, self.quiet, &folder).trim_end());
                let summary = add_to_step_summary(&report.markdown());
                console::print(&report.github(&sources.repository())).and(summary)
            }
            Format::Markdown => console::print(&report.markdown()),
            Format::Json => {
                console::write_result(|stdout| report.write(BundleFile::Summary, stdout))
            }
        };
        match (printed.inspect_err(console::report), report.exit_status()) {
            (Err(_), 0) => Exit::Trouble,
            (_, status) => Exit::Status(status),
        }
    }

    /// Ends a command that has no evidence to report on.
    pub(crate) fn refuse(&self, error: Diagnostic) -> Exit {
        console::report(&self.redactor.diagnostic(error.clone()));
        self.print_refusal(error)
    }

    /// Gives standard output its result for an error that is on standard error already.
    pub(crate) fn print_refusal(&self, error: Diagnostic) -> Exit {
        let error = self.redactor.diagnostic(error);
        // The status can be no worse.
        let _ = match self.format {
            Format::Plain => Ok(()),
            Format::Markdown => console::print(&markdown::refusal(&error)),
            Format::Json => console::print_json(&bundle::refusal(error)),
            Format::Github => console::print(&verdict::github_refusal(&error))
                .and(add_to_step_summary(&markdown::refusal(&error))),
        };
        Exit::Trouble
    }
}
