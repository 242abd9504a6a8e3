//! `parity test`.

use std::path::PathBuf;

use parity_core::ownership::{Layout, Verdict};
use parity_core::runs::{self, RunSummary, TestOutcome};
use parity_core::{Diagnostic, Problems, config};

use super::check::{Format, Judging, Output, conclude};
use crate::console;
use crate::exit::Exit;
use crate::runner::{Destination, Run};
use crate::supervisor::Supervisor;
use crate::workspace::Workspace;

const EXAMPLES: &str = "\
Examples:
  parity test
  parity test --keep-going --timeout 60
  parity test src/cart.js
  parity test --no-check --output build/per-test

Exit status: 0 passed, 1 failed or could not run, 130 or 143 cancelled.";

/// Run each test file alone, record what it covers, then check
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Run only these tests, or the tests of these sources, and write no reports
    #[arg(value_name = "FILE")]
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
    #[arg(long)]
    no_check: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    let mut outcomes = Vec::new();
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
    let verdict = result.as_ref().map(Option::as_ref);
    let shown = match (arguments.shown.format, verdict.transpose()) {
        (Format::Json, _) => console::print_json(&RunSummary::new(verdict, &outcomes)),
        (_, Some(verdict)) => arguments.shown.show(&arguments.judging, verdict),
        (_, None) => Ok(()),
    };
    let exit =
        conclude(result.map(|verdict| verdict.is_none_or(|verdict| verdict.passed())), shown);
    signal.map_or(exit, Exit::Cancelled)
}

fn test(
    arguments: &Arguments,
    supervisor: &Supervisor,
    outcomes: &mut Vec<TestOutcome>,
    problems: &mut Problems,
) -> Result<Option<Verdict>, Diagnostic> {
    let timeout = arguments.timeout.as_deref().map(config::timeout).transpose();
    let timeout = timeout.map_err(|message| {
        Diagnostic::error("invalid-argument", format!("--timeout: {message}"))
    })?;
    let workspace = Workspace::open(&arguments.judging.project.config, problems)?;
    let project = workspace.folder.project()?;
    let layout = Layout::new(&workspace.config, &project, problems)?;
    let named =
        arguments.files.iter().map(|file| workspace.locate(file)).collect::<Result<Vec<_>, _>>()?;
    let tests = runs::plan(&layout, &named)?;
    let mut options = arguments.judging.options(&workspace, &layout)?;
    options.show_tests = arguments.shown.show_tests;
    options.only_tests =
        (!named.is_empty()).then(|| tests.iter().map(|test| test.file.clone()).collect());
    // A misspelt key is better known before a long run than after it.
    console::report_all(std::mem::take(problems));

    let mut destination =
        Destination::open(&workspace, arguments.output.as_deref(), named.is_empty())?;
    let run = Run {
        supervisor,
        workspace: &workspace,
        project: &project,
        timeout,
        keep_going: arguments.keep_going,
    };
    run.all(&tests, &layout, &mut destination, outcomes, problems)?;
    if arguments.no_check {
        return Ok(None);
    }
    let reading = destination.read(&project, problems)?;
    arguments.judging.judge(&workspace, &layout, &reading, &options, problems).map(Some)
}
