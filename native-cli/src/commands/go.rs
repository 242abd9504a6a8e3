//! `parity go`.

use std::ffi::OsString;
use std::path::PathBuf;

use anstream::ColorChoice;
use clap::ValueEnum;
use clap::error::{ContextKind, ContextValue};
use parity_core::bundle::Settings;
use parity_core::go_events::Limits;
use parity_core::{Diagnostic, Threshold};

use crate::exit::Exit;
use crate::go::{self, Display, Format, Imports, Job};

const EXAMPLES: &str = "\
Examples:
  parity go                                   test ./... and write .coverage/
  parity go --minimum-coverage 80 -- -race ./...
  parity go ./cart -run TestTotal             from the first package on, all is Go's
  parity go --format github --coverage-diff-base main --minimum-changed-coverage 80
  parity go report --redact 'ghp_\\w+'         draw the reports again, without a secret

Exit status, strongest first: 130 or 143 cancelled; Go's own status; 2 the evidence is damaged
or incomplete; 3 coverage is below a minimum; 2 a report could not be written.";

const RUN_EXAMPLES: &str = "\
Examples:
  parity go run --coverage-diff-base main
  parity go run -C services/api --no-coverage -- -count=1 -short ./...";

const REPORT_EXAMPLES: &str = "\
Examples:
  parity go report                            from the raw files in .coverage/
  parity go report --allow-failures --format markdown
  parity go report ci/test_output.jsonl --run-metadata ci/run.json

Paths are relative to the work folder. An event log that no run.json binds is drawn, and exits 2.";

/// Run Go tests into a bundle of raw evidence and reports
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: RunArguments,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run `go test`, keep all that it writes, and report on it (the default)
    #[command(after_help = RUN_EXAMPLES)]
    Run(RunArguments),
    /// Draw the reports again from raw evidence, without running a test
    #[command(after_help = REPORT_EXAMPLES)]
    Report(ReportArguments),
}

#[derive(clap::Args)]
struct RunArguments {
    /// Packages and flags for `go test`; put `--` before a flag that comes first [default: ./...]
    #[arg(value_name = "GO_TEST_ARGS", trailing_var_arg = true)]
    go_arguments: Vec<OsString>,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
struct ReportArguments {
    /// The output of `go test -json`, or - for standard input [default: the bundle's own]
    event_log: Option<PathBuf>,
    /// The same as EVENT_LOG
    #[arg(long, value_name = "FILE", conflicts_with = "event_log")]
    events: Option<PathBuf>,
    /// The run's standard error
    #[arg(long, value_name = "FILE")]
    stderr: Option<PathBuf>,
    /// The run's cover profile
    #[arg(long, value_name = "FILE", conflicts_with = "no_coverage")]
    coverprofile: Option<PathBuf>,
    /// The run's run.json, which tells how Go ended; the files it binds are looked for beside it
    #[arg(long, value_name = "FILE")]
    run_metadata: Option<PathBuf>,
    /// Exit 0 for bound, complete evidence of tests that failed
    #[arg(long)]
    allow_failures: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
struct Options {
    /// Where Go runs and sources are found
    #[arg(short = 'C', long, value_name = "DIR", default_value = ".")]
    work_dir: PathBuf,
    /// The bundle's folder, relative to the work folder
    #[arg(short, long, value_name = "DIR", default_value = ".coverage")]
    output_dir: PathBuf,
    /// The Go executable
    #[arg(long, value_name = "PROGRAM", default_value = "go")]
    go: PathBuf,
    /// The title of the reports [default: the work folder's name]
    #[arg(long)]
    title: Option<String>,
    /// Keep no profile and no coverage page
    #[arg(long, conflicts_with_all = ["minimum_coverage", "minimum_changed_coverage", "coverage_diff_base"])]
    no_coverage: bool,
    /// Exit 3 if less than exactly this percentage of statements is covered
    #[arg(long, value_name = "PERCENT")]
    minimum_coverage: Option<Threshold>,
    /// The same for the statements that changed since --coverage-diff-base
    #[arg(long, value_name = "PERCENT", requires = "coverage_diff_base")]
    minimum_changed_coverage: Option<Threshold>,
    /// Also show the coverage of the statements that changed since this local commit
    #[arg(long, value_name = "REV")]
    coverage_diff_base: Option<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Plain)]
    format: Format,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
    /// Print only the failures and the verdict
    #[arg(short, long)]
    quiet: bool,
    /// How many of the slowest tests to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    slowest: usize,
    /// Mask what this matches on the console and in the reports, not in raw files; may be repeated
    #[arg(long, value_name = "REGEX")]
    redact: Vec<String>,
    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits (0 lifts one; none cuts a raw file)")]
struct LimitOptions {
    /// One record of the event log
    #[arg(long, value_name = "BYTES", value_parser = byte_limit, default_value_t = Limits::default().event_bytes)]
    max_event_bytes: usize,
    /// Output kept for one test, package or build
    #[arg(long, value_name = "BYTES", value_parser = byte_limit, default_value_t = Limits::default().test_output_bytes)]
    max_test_output_bytes: usize,
    /// Output kept in all
    #[arg(long, value_name = "BYTES", value_parser = byte_limit, default_value_t = Limits::default().total_output_bytes)]
    max_total_output_bytes: usize,
    /// Packages, builds, test runs, attributes and artifacts
    #[arg(long, value_name = "N", default_value_t = Limits::default().result_entries)]
    max_result_entries: usize,
    /// Names and attributes kept
    #[arg(long, value_name = "BYTES", value_parser = byte_limit, default_value_t = Limits::default().normalized_bytes)]
    max_normalized_bytes: usize,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    match &arguments.command {
        None => arguments.run.run(true),
        Some(Command::Run(arguments)) => arguments.run(false),
        Some(Command::Report(arguments)) => arguments.run(),
    }
}

/// Ends a `parity go` whose words clap refused, with a result in the format that they ask for.
/// `None` for another command, and for help.
pub(super) fn refuse_usage(error: &clap::Error) -> Option<Exit> {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let words: Vec<_> = words.take_while(|word| word != "--").collect();
    if !error.use_stderr() || words.first()? != "go" {
        return None;
    }
    let format = values_of(&words, "--format").pop();
    let display = Display {
        format: format
            .and_then(|name| Format::from_str(&name, false).ok())
            .unwrap_or(Format::Plain),
        quiet: false,
        redactor: go::redactor(&values_of(&words, "--redact")).unwrap_or_default(),
    };
    if let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidArg)
        && let Some(refusal) = go::gotestsum::refusal(word)
    {
        return Some(display.refuse(refusal));
    }
    let _ = error.print();
    // Tips and the usage follow a blank line.
    let text = error.to_string();
    let lines = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
    let message = lines.map(str::trim).collect::<Vec<_>>().join(" ");
    Some(
        display
            .print_refusal(Diagnostic::error("usage", message).with_help("see `parity go --help`")),
    )
}

/// The values of an option, in words that could not be parsed as a whole.
fn values_of(words: &[String], option: &str) -> Vec<String> {
    let value = |(at, word): (usize, &String)| match word.strip_prefix(option)? {
        "" => words.get(at + 1).cloned(),
        rest => rest.strip_prefix('=').map(Into::into),
    };
    words.iter().enumerate().filter_map(value).collect()
}

impl RunArguments {
    fn run(&self, is_implied: bool) -> Exit {
        self.options.with_job(|job, settings| {
            let first = self.go_arguments.first().and_then(|first| first.to_str());
            // Taking `report` for a package would replace the very evidence that it was to show.
            if let (true, Some(word @ ("run" | "report"))) = (is_implied, first) {
                let message = format!("`{word}` must come before the options");
                return Err(Diagnostic::error("usage", message).with_help(format!(
                    "write `parity go {word} …`, or `./{word}` for a package"
                )));
            }
            go::run(job, settings, &self.go_arguments)
        })
    }
}

impl ReportArguments {
    fn run(&self) -> Exit {
        let imports = Imports {
            events: self.event_log.as_deref().or(self.events.as_deref()),
            stderr: self.stderr.as_deref(),
            profile: self.coverprofile.as_deref(),
            run_status: self.run_metadata.as_deref(),
        };
        self.options.with_job(|job, mut settings| {
            settings.allow_failures = self.allow_failures;
            go::report(job, settings, &imports)
        })
    }
}

impl Options {
    fn with_job(&self, work: impl FnOnce(&Job, Settings) -> Result<Exit, Diagnostic>) -> Exit {
        match self.color {
            clap::ColorChoice::Auto => {}
            clap::ColorChoice::Always => ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => ColorChoice::Never.write_global(),
        }
        let mut display =
            Display { format: self.format, quiet: self.quiet, redactor: Default::default() };
        let done = go::redactor(&self.redact).and_then(|redactor| {
            display.redactor = redactor;
            let (job, settings) = self.resolve(display.clone())?;
            work(&job, settings)
        });
        done.unwrap_or_else(|error| display.refuse(error))
    }

    fn resolve(&self, display: Display) -> Result<(Job, Settings), Diagnostic> {
        // Only a folder has a `.` inside it.
        let work_dir = (self.work_dir.join(".").canonicalize())
            .map_err(|cause| Diagnostic::unreadable(self.work_dir.display(), &cause))?;
        let folder_name = || work_dir.file_name().unwrap_or_default().to_string_lossy().into();
        let mut settings = Settings::default();
        settings.title = self.title.clone().unwrap_or_else(folder_name);
        settings.limits = self.limits.resolve();
        settings.redactor = display.redactor.clone();
        settings.minimum = self.minimum_coverage.clone();
        settings.changed_minimum = self.minimum_changed_coverage.clone();
        settings.slowest = self.slowest;
        settings.expects_coverage = !self.no_coverage;
        let base = self.coverage_diff_base.as_deref();
        let job = Job {
            // A bare name is looked for on PATH.
            go: if self.go.components().count() > 1 {
                work_dir.join(&self.go)
            } else {
                self.go.clone()
            },
            output_dir: work_dir.join(&self.output_dir).components().collect(),
            has_coverage: !self.no_coverage,
            base: base.map(|revision| go::Base::resolve(&work_dir, revision)).transpose()?,
            work_dir,
            display,
        };
        Ok((job, settings))
    }
}

impl LimitOptions {
    fn resolve(&self) -> Limits {
        let lifted = |limit| if limit == 0 { usize::MAX } else { limit };
        let mut limits = Limits::default();
        limits.event_bytes = lifted(self.max_event_bytes);
        limits.test_output_bytes = lifted(self.max_test_output_bytes);
        limits.total_output_bytes = lifted(self.max_total_output_bytes);
        limits.result_entries = lifted(self.max_result_entries);
        limits.normalized_bytes = lifted(self.max_normalized_bytes);
        limits
    }
}

fn byte_limit(text: &str) -> Result<usize, &'static str> {
    let bytes = text.parse().ok().filter(|bytes| !(1..1024).contains(bytes));
    bytes.ok_or("expected a number of bytes from 1024 up, or 0 for no limit")
}
