//! `parity check`, and the flags and output that `parity test` shares with it.

use std::fs::File;
use std::io::Write;

use parity_core::artifact::Reading;
use parity_core::ownership::{self, BASELINE, CheckOptions, Layout, Refusal, Verdict};
use parity_core::{Diagnostic, Problems, render};

use crate::exit::Exit;
use crate::git::Git;
use crate::publish::{self, Access};
use crate::workspace::{ConfigArgument, Workspace};
use crate::{console, disk};

const EXAMPLES: &str = "\
Examples:
  parity check
  parity check --show-tests
  parity check --since origin/main --format markdown
  parity check --update-baseline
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
    /// Judge only the sources that changed, or whose tests did, since the merge base with a local revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Record today's failures in parity-baseline.json, where they pass until they get worse
    #[arg(long, conflicts_with = "since")]
    update_baseline: bool,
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
    /// For a terminal
    Table,
    /// One value, also on failure
    Json,
    /// A pull-request comment
    Markdown,
    /// GitHub Actions annotations, and a step summary
    Github,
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
        workspace: &Workspace,
        layout: &Layout<'_>,
    ) -> Result<CheckOptions, Diagnostic> {
        let mut options = CheckOptions::default();
        options.allow_stale = self.allow_stale;
        options.update_baseline = self.update_baseline;
        options.changes = self
            .since
            .as_ref()
            .map(|revision| Git::new(workspace.root()).changes(revision, layout))
            .transpose()?;
        options.foresee(layout)?;
        Ok(options)
    }

    pub(super) fn judge(
        &self,
        workspace: &Workspace,
        layout: &Layout<'_>,
        reading: &Reading,
        options: &CheckOptions,
        problems: &mut Problems,
    ) -> Result<Verdict, Diagnostic> {
        let verdict = ownership::check(layout, reading, options, problems)?;
        if let Some(baseline) = verdict.new_baseline() {
            publish::file(&workspace.root().join(BASELINE), Access::Shared, |file| {
                file.write_all(baseline)
            })?;
            console::note(format_args!("Wrote {BASELINE}; commit it\n"));
        }
        Ok(verdict)
    }
}

impl Output {
    /// Prints the result in a format for people.
    pub(super) fn show(
        &self,
        judging: &Judging,
        result: Result<&Verdict, &Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let markdown = || result.map_or_else(render::markdown::refusal, render::verdict::markdown);
        match self.format {
            Format::Markdown => console::print(&markdown()),
            Format::Github => {
                let prefix = Git::new(disk::parent(&judging.project.config)).prefix();
                console::print(&result.map_or_else(render::verdict::github_refusal, |verdict| {
                    render::verdict::github(verdict, &prefix)
                }))?;
                let Some(path) =
                    std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
                else {
                    return Ok(());
                };
                let summary = File::options().append(true).create(true).open(&path);
                summary
                    .and_then(|mut summary| writeln!(summary, "{}", markdown()))
                    .map_err(|cause| publish::unwritable(path.display(), &cause))
            }
            Format::Table | Format::Json => {
                result.map_or(Ok(()), |verdict| console::print(&render::verdict::text(verdict)))
            }
        }
    }
}

/// Reports what went wrong. A pass that could not be shown is no pass.
pub(super) fn conclude(passed: Result<bool, Diagnostic>, shown: Result<(), Diagnostic>) -> Exit {
    [passed.as_ref().err(), shown.as_ref().err()].into_iter().flatten().for_each(console::report);
    if passed == Ok(true) && shown.is_ok() { Exit::Success } else { Exit::Failure }
}
