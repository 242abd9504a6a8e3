//! `parity test`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use parity_core::config::{Config, Jobs};
use parity_core::impact::Decision;
use parity_core::ownership::Verdict;
use parity_core::render::terminal::{CAUTION, FAINT, GOOD, count, inert, paint};
use parity_core::runs::{self, RunSummary, Shard};
use parity_core::{Diagnostic, Problems, Workspace, config};

use super::check::{Format, Judging, Output, conclude, judge};
use crate::console;
use crate::exit::Exit;
use crate::project::{self, DiskProject};
use crate::runner::{Caching, Destination, Outcomes, Run};
use crate::supervisor::Supervisor;

const EXAMPLES: &str = "\
Examples:
  parity test
  parity test --keep-going --timeout 60
  parity test src/cart.js
  parity test --jobs auto --cache
  parity test --cache --dry-run
  parity test --shard 2/4 --output shards/2
  parity test --no-check --output build/per-test

Exit status: 0 passed, 1 failed or could not run, 130 or 143 cancelled.";

/// Run each test file alone, record what it covers, then check
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Run only these tests, or the tests of these sources or folders, and write no reports
    #[arg(value_name = "FILE", conflicts_with = "update_baseline")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    shown: Output,
    /// The per-test folder to write, from the project root [default: test.reports]
    #[arg(long, value_name = "PATH")]
    output: Option<String>,
    /// How long each test file may take [default: test.timeout]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    timeout: Option<String>,
    /// After a failure, run the rest and list all failures
    #[arg(long)]
    keep_going: bool,
    /// Write the reports without checking them
    #[arg(long, conflicts_with = "update_baseline")]
    no_check: bool,
    /// How many test files run side by side, slowest first [default: test.jobs]
    #[arg(short, long, value_name = "N|auto", allow_negative_numbers = true)]
    jobs: Option<String>,
    /// Reuse a test's last pass while nothing that it depends on has changed [default: test.cache]
    #[arg(long)]
    cache: bool,
    /// Run every test, whatever --cache or test.cache says
    #[arg(long)]
    no_cache: bool,
    /// Start the runner of `test.runner` anew for each test file
    #[arg(long)]
    no_warm: bool,
    /// Print what would run, and why
    #[arg(long, conflicts_with = "update_baseline")]
    dry_run: bool,
    /// Run share I of N, for `parity merge` to join, and skip the check
    #[arg(long, value_name = "I/N", conflicts_with_all = ["files", "update_baseline"])]
    shard: Option<String>,
}

enum Done {
    Previewed(Vec<Decision>),
    /// With the verdict, if there was a check.
    Ran(Option<Box<Verdict>>),
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    let mut outcomes = Outcomes::default();
    let (result, signal) = match Supervisor::start() {
        Ok(supervisor) => {
            let result = console::reporting(|problems| {
                test(arguments, &supervisor, &mut outcomes, problems)
            });
            // A signal outranks whatever was reached before it was seen.
            (supervisor.require_no_signal().and(result), supervisor.signal())
        }
        Err(error) => (Err(error), None),
    };
    let result = match result {
        Ok(Done::Previewed(decisions)) => {
            return conclude(Ok(true), show_preview(&decisions, arguments.shown.format));
        }
        Ok(Done::Ran(verdict)) => Ok(verdict),
        Err(error) => Err(error),
    };
    let verdict = result.as_ref().map(Option::as_deref);
    let shown = match (arguments.shown.format, verdict.transpose()) {
        (Format::Json, _) => console::print_json(&RunSummary::new(verdict, &outcomes.tests)),
        (_, Some(verdict)) => arguments.shown.format.show(
            &arguments.judging.project.config,
            verdict,
            &outcomes.failed,
        ),
        (_, None) => Ok(()),
    };
    let exit =
        conclude(result.map(|verdict| verdict.is_none_or(|verdict| verdict.passed())), shown);
    signal.map_or(exit, Exit::Cancelled)
}

fn test(
    arguments: &Arguments,
    supervisor: &Supervisor,
    outcomes: &mut Outcomes,
    problems: &mut Problems,
) -> Result<Done, Diagnostic> {
    let timeout = flag("--timeout", arguments.timeout.as_deref(), config::timeout)?;
    let jobs = flag("--jobs", arguments.jobs.as_deref(), str::parse::<Jobs>)?;
    let shard = flag("--shard", arguments.shard.as_deref(), str::parse::<Shard>)?;
    let flags = Flags { timeout, jobs, shard };
    project::open(&arguments.judging.project.config, problems, |folder, workspace, problems| {
        run_and_check(arguments, flags, supervisor, folder, workspace, outcomes, problems)
    })
}

/// The values of the flags that Parity reads itself.
struct Flags {
    timeout: Option<Duration>,
    jobs: Option<Jobs>,
    shard: Option<Shard>,
}

fn run_and_check(
    arguments: &Arguments,
    Flags { timeout, jobs, shard }: Flags,
    supervisor: &Supervisor,
    folder: &DiskProject,
    workspace: &Workspace<'_>,
    outcomes: &mut Outcomes,
    problems: &mut Problems,
) -> Result<Done, Diagnostic> {
    let (root, config, layout) = (folder.path(), workspace.config()?, workspace.layout()?);
    let named =
        arguments.files.iter().map(|file| folder.locate(file)).collect::<Result<Vec<_>, _>>()?;
    let tests = runs::plan(layout, &named)?;
    let mut options = arguments.judging.options(folder, workspace)?;
    options.show_tests = arguments.shown.show_tests;
    options.named.clone_from(&named);
    options.only_tests =
        (!named.is_empty()).then(|| tests.iter().map(|test| test.file.clone()).collect());
    // A misspelt key is better known before a long run than after it.
    console::report_all(std::mem::take(problems));

    let run = Run {
        supervisor,
        root,
        config,
        layout,
        timeout,
        keep_going: arguments.keep_going,
        is_warm: !arguments.no_warm,
        jobs: jobs.unwrap_or(config.jobs()),
        caching: arguments.caching(root, config),
        shard,
    };
    let output = arguments.output.as_deref();
    if arguments.dry_run {
        return run
            .preview(&tests, &Destination::locate(root, config, output)?)
            .map(Done::Previewed);
    }
    let mut destination = Destination::open(root, config, output, named.is_empty())?;
    run.all(&tests, &mut destination, outcomes, problems)?;
    if arguments.no_check || shard.is_some() {
        return Ok(Done::Ran(None));
    }
    supervisor.require_no_signal()?;
    let verdict = judge(folder, workspace, destination.coverage(), &options, problems)?;
    Ok(Done::Ran(Some(verdict.into())))
}

impl Arguments {
    fn caching(&self, root: &Path, config: &Config) -> Caching {
        if !self.cache && !config.caches() {
            Caching::of(root, config)
        } else if self.no_cache {
            Caching::Refresh("--no-cache was given")
        } else if !self.cache && !self.files.is_empty() {
            Caching::Refresh("it was named")
        } else {
            Caching::Reuse
        }
    }
}

/// Not left to clap, since a wrong value is a run that could not start, with its JSON and status.
pub(super) fn flag<T>(
    name: &str,
    value: Option<&str>,
    read: impl FnOnce(&str) -> Result<T, String>,
) -> Result<Option<T>, Diagnostic> {
    let invalid = |message| Diagnostic::error("invalid-argument", format!("{name}: {message}"));
    value.map(read).transpose().map_err(invalid)
}

fn show_preview(decisions: &[Decision], format: Format) -> Result<(), Diagnostic> {
    if format == Format::Json {
        return console::print_json(&serde_json::json!({ "tests": decisions }));
    }
    let line = |Decision { test, run, reason, .. }: &Decision| {
        let action = if *run { paint(CAUTION, "run  ") } else { paint(GOOD, "reuse") };
        format!("{action} {} {}\n", inert(test.as_str()), paint(FAINT, format_args!("({reason})")))
    };
    console::print(&decisions.iter().map(line).collect::<String>())?;
    let due = decisions.iter().filter(|decision| decision.run).count();
    console::note(format_args!("{due} of {} would run", count(decisions.len(), "test file")));
    Ok(())
}
