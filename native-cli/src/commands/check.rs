//! `parity check`, and the flags and output that `parity test` shares with it.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use parity_core::internal::failed_run::{self, FailedTest};
use parity_core::ownership::{BASELINE, Changes, CheckOptions, Layout, Refusal, Verdict};
use parity_core::{CoverageChoice, Diagnostic, Problems, Workspace, render};

use crate::exit::Exit;
use crate::git::{Git, WorkingDiff};
use crate::project::{self, ConfigArgument, DiskProject};
use crate::publish::{self, Access};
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
    /// Accept reports from before an edit or a failed run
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
        project::open(&judging.project.config, problems, |folder, workspace, problems| {
            let mut options = judging.options(folder, workspace)?;
            options.show_tests = output.show_tests;
            judge(folder, workspace, coverage(recorded_root.as_deref()), &options, problems)
        })
    });
    let shown = match (&result, output.format) {
        (Ok(verdict), Format::Json) => console::print_json(verdict),
        (Err(error), Format::Json) => console::print_json(&Refusal::from(error.clone())),
        (result, _) => output.format.show(&judging.project.config, result.as_ref(), &[]),
    };
    conclude(result.map(|verdict| verdict.passed()), shown)
}

impl Judging {
    /// Settles what can be settled before any test runs.
    pub(super) fn options(
        &self,
        folder: &DiskProject,
        workspace: &Workspace<'_>,
    ) -> Result<CheckOptions, Diagnostic> {
        let layout = workspace.layout()?;
        let mut options = CheckOptions::default();
        options.allow_stale = self.allow_stale;
        options.update_baseline = self.update_baseline;
        options.changes = changes(folder, layout, &self.project.config, self.since.as_deref())?;
        options.foresee(layout)?;
        Ok(options)
    }
}

/// The config's coverage.
pub(super) fn coverage(recorded_root: Option<&str>) -> CoverageChoice<'_> {
    let mut choice = CoverageChoice::default();
    choice.recorded_root = recorded_root;
    choice
}

/// Checks the project, and writes the baseline if the options ask for one.
pub(super) fn judge(
    folder: &DiskProject,
    workspace: &Workspace<'_>,
    coverage: CoverageChoice<'_>,
    options: &CheckOptions,
    problems: &mut Problems,
) -> Result<Verdict, Diagnostic> {
    let verdict = workspace.check(coverage, options, problems)?;
    write_baseline(folder, verdict.new_baseline())?;
    Ok(verdict)
}

pub(super) fn write_baseline(
    folder: &DiskProject,
    baseline: Option<&[u8]>,
) -> Result<(), Diagnostic> {
    let Some(baseline) = baseline else { return Ok(()) };
    publish::file(&folder.path().join(BASELINE), Access::Shared, |file| file.write_all(baseline))?;
    console::note(format_args!("Wrote {BASELINE}; commit it\n"));
    Ok(())
}

/// What `--since` names, if it is given.
pub(super) fn changes(
    folder: &DiskProject,
    layout: &Layout<'_>,
    config: &Path,
    since: Option<&str>,
) -> Result<Option<Changes>, Diagnostic> {
    let name = config.file_name().unwrap_or_default().to_string_lossy();
    let changes = |revision| {
        WorkingDiff::since(Git::new(folder.path()), revision)?.changes(revision, layout, &name)
    };
    since.map(changes).transpose()
}

impl Format {
    /// Prints the result in a format for people. `failed` is the tests that kept a run from a verdict.
    pub(super) fn show(
        self,
        config: &Path,
        result: Result<&Verdict, &Diagnostic>,
        failed: &[FailedTest],
    ) -> Result<(), Diagnostic> {
        let markdown = || match result {
            Err(_) if !failed.is_empty() => failed_run::markdown(failed),
            _ => result.map_or_else(render::markdown::refusal, render::verdict::markdown),
        };
        match self {
            Self::Markdown => console::print(&markdown()),
            Self::Github => {
                let prefix = prefix(config);
                console::print(&result.map_or_else(render::verdict::github_refusal, |verdict| {
                    render::verdict::github(verdict, &prefix)
                }))?;
                console::print(&failed_run::github(failed, &prefix))?;
                add_to_step_summary(&markdown())
            }
            Self::Table | Self::Json => {
                result.map_or(Ok(()), |verdict| console::print(&render::verdict::text(verdict)))
            }
        }
    }
}

/// The way from the repository's root to the project's.
pub(super) fn prefix(config: &Path) -> String {
    Git::new(disk::parent(config)).prefix()
}

pub(crate) fn add_to_step_summary(markdown: &str) -> Result<(), Diagnostic> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let summary = File::options().append(true).create(true).open(&path);
    summary
        .and_then(|mut summary| writeln!(summary, "{markdown}"))
        .map_err(|cause| publish::unwritable(path.display(), &cause))
}

/// Reports what went wrong. A pass that could not be shown is no pass.
pub(super) fn conclude(passed: Result<bool, Diagnostic>, shown: Result<(), Diagnostic>) -> Exit {
    [passed.as_ref().err(), shown.as_ref().err()].into_iter().flatten().for_each(console::report);
    if passed == Ok(true) && shown.is_ok() { Exit::Success } else { Exit::Failure }
}
