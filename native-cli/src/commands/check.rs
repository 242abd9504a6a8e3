//! `parity check`, and the flags and output that `parity test` shares with it.

use parity_core::artifact::Reading;
use parity_core::ownership::{self, CheckOptions, Layout, Refusal, Verdict};
use parity_core::{Diagnostic, Problems, render};

use crate::console;
use crate::exit::Exit;
use crate::workspace::{ConfigArgument, Workspace};

const EXAMPLES: &str = "\
Examples:
  parity check
  parity check --show-tests
  parity check --config services/api/parity.yaml --format json

Exit status: 0 passed, 1 failed or could not check.";

/// Judge each source file against its own test, from coverage that exists already
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    output: Output,
    /// Where the project was when the coverage was written, if it cannot be inferred
    #[arg(long, value_name = "PATH")]
    recorded_root: Option<String>,
}

/// What is judged.
#[derive(clap::Args)]
pub(super) struct Judging {
    #[command(flatten)]
    pub(super) project: ConfigArgument,
    /// Accept reports whose sources or tests have changed since
    #[arg(long)]
    allow_stale: bool,
}

/// How the verdict is shown.
#[derive(clap::Args)]
pub(super) struct Output {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub(super) format: Format,
    /// List the tests that cover each file
    #[arg(long)]
    pub(super) show_tests: bool,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Table,
    Json,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    let Arguments { judging, output, recorded_root } = arguments;
    let result = console::reporting(|problems| {
        let workspace = Workspace::open(&judging.project.config, problems)?;
        let project = workspace.folder.project()?;
        let layout = Layout::new(&workspace.config, &project, problems)?;
        let mut options = judging.options(&workspace, &layout)?;
        options.show_tests = output.show_tests;
        let reading = workspace.coverage(&project, recorded_root.as_deref(), problems)?;
        judging.judge(&workspace, &layout, &reading, &options, problems)
    });
    let shown = match (&result, output.format) {
        (Ok(verdict), Format::Json) => console::print_json(verdict),
        (Err(error), Format::Json) => console::print_json(&Refusal::from(error.clone())),
        (result, _) => output.show(judging, result.as_ref()),
    };
    conclude(result.map(|verdict| verdict.passed()), shown)
}

impl Judging {
    /// Settles what can be settled before any test runs.
    pub(super) fn options(
        &self,
        _workspace: &Workspace,
        _layout: &Layout<'_>,
    ) -> Result<CheckOptions, Diagnostic> {
        let mut options = CheckOptions::default();
        options.allow_stale = self.allow_stale;
        Ok(options)
    }

    pub(super) fn judge(
        &self,
        _workspace: &Workspace,
        layout: &Layout<'_>,
        reading: &Reading,
        options: &CheckOptions,
        problems: &mut Problems,
    ) -> Result<Verdict, Diagnostic> {
        ownership::check(layout, reading, options, problems)
    }
}

impl Output {
    /// Prints the result in a format for people.
    pub(super) fn show(
        &self,
        _judging: &Judging,
        result: Result<&Verdict, &Diagnostic>,
    ) -> Result<(), Diagnostic> {
        match result {
            Ok(verdict) => console::print(&render::verdict::text(verdict)),
            Err(_) => Ok(()),
        }
    }
}

/// Reports what went wrong. A pass that could not be shown is no pass.
pub(super) fn conclude(passed: Result<bool, Diagnostic>, shown: Result<(), Diagnostic>) -> Exit {
    [passed.as_ref().err(), shown.as_ref().err()].into_iter().flatten().for_each(console::report);
    if passed == Ok(true) && shown.is_ok() { Exit::Success } else { Exit::Failure }
}
