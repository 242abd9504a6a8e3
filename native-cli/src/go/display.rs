//! What `parity go` prints.

use std::path::Path;

use parity_core::Diagnostic;
use parity_core::bundle::{self, BundleFile, Report};
use parity_core::go_events::{Package, Redactor};
use parity_core::render::markdown;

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
}

#[derive(Clone)]
pub(crate) struct Display {
    pub(crate) format: Format,
    pub(crate) quiet: bool,
    pub(crate) redactor: Redactor,
}

impl Display {
    /// A package that has just ended. Beside Markdown or JSON it is progress, not the result.
    pub(super) fn package(&self, package: &Package) {
        let line = bundle::package_line(package, &self.redactor);
        match self.format {
            _ if self.quiet => {}
            // The run must go on. The final result meets the same error, and reports it.
            Format::Plain => drop(console::print(&line)),
            Format::Markdown | Format::Json => console::note(line.trim_end()),
        }
    }

    pub(super) fn packages(&self, report: &Report) {
        if self.format == Format::Plain && !self.quiet {
            let _ = console::print(&report.package_lines());
        }
    }

    pub(super) fn finish(&self, report: &Report, folder: &Path) -> Exit {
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
            Format::Plain => console::print(&report.text(self.quiet, &folder)),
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
        let error = self.redactor.diagnostic(error);
        console::report(&error);
        // The error is on stderr already, and the status can be no worse.
        let _ = match self.format {
            Format::Plain => Ok(()),
            Format::Markdown => console::print(&markdown::refusal(&error)),
            Format::Json => console::print_json(&bundle::refusal(error)),
        };
        Exit::Trouble
    }
}
