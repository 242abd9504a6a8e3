//! `parity mutate`.

use std::path::{Path, PathBuf};

use parity_core::config::{self, Jobs};
use parity_core::internal::{MutantRecord, MutationPlan, Score, ScoreOptions, show_mutants};
use parity_core::ownership::{CheckOptions, Refusal};
use parity_core::runs::{self, Shard};
use parity_core::{Diagnostic, Problems, ProjectPath, Threshold, Workspace};

use super::check::{self, conclude};
use super::test::flag;
use crate::disk::DiskFolder;
use crate::exit::Exit;
use crate::project::{self, ConfigArgument, DiskProject};
use crate::publish::StagedFolder;
use crate::runner::{Caching, Destination, Outcomes, Run, safe_paths};
use crate::supervisor::Supervisor;
use crate::{console, outline};

const EXAMPLES: &str = "\
Examples:
  parity mutate src/cart.js
  parity mutate --since origin/main --min 80 --format github
  parity mutate --shard 2/4 --output shards/2

Mutated code runs with the rights of your tests, in a copy of the project.

Exit status: 0 passed, 1 failed or could not run, 130 or 143 cancelled.";

/// Put small faults into each source, and see whether its own test notices them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Mutate only these sources, the sources of these tests, or those in these folders
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    project: ConfigArgument,
    /// Mutate only the statements changed since the merge base with a local revision, and each source whose own test lost lines
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// The least share of each source's mutants that its own tests must catch [default: the rule caught-mutants]
    #[arg(long, value_name = "PERCENT", allow_negative_numbers = true)]
    min: Option<String>,
    /// How many mutants run side by side [default: test.jobs]
    #[arg(short, long, value_name = "N|auto", allow_negative_numbers = true)]
    jobs: Option<String>,
    /// Mutate and judge share I of N of the sources, for `parity merge` to join
    #[arg(long, value_name = "I/N", requires = "output")]
    shard: Option<String>,
    /// The folder for the results, from the project root [default: .parity/mutants]
    #[arg(long, value_name = "DIR")]
    output: Option<String>,
    /// Record today's failures in parity-baseline.json, where they pass until they get worse
    #[arg(long, conflicts_with_all = ["since", "shard"])]
    update_baseline: bool,
    /// How long a test file may take on the unchanged code [default: test.timeout]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    timeout: Option<String>,
    /// Try every mutant again, and reuse no result
    #[arg(long)]
    no_cache: bool,
    /// Start the runner of `test.runner` anew for each mutant
    #[arg(long)]
    no_warm: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    /// For a terminal
    Table,
    /// One value, also on failure
    Json,
    /// A pull-request comment
    Markdown,
    /// GitHub Actions annotations, and a step summary
    Github,
    /// The JSON of mutation-testing-report-schema
    #[value(alias = "mutation-testing-report-schema")]
    Stryker,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    let mut outcomes = Outcomes::default();
    let (result, signal) = match Supervisor::start() {
        Ok(supervisor) => {
            let result = console::reporting(|problems| {
                project::open(&arguments.project.config, problems, |folder, workspace, problems| {
                    mutate(arguments, &supervisor, (folder, workspace), &mut outcomes, problems)
                })
            });
            (supervisor.require_no_signal().and(result), supervisor.signal())
        }
        Err(error) => (Err(error), None),
    };
    let config = &arguments.project.config;
    let shown = match (&result, arguments.format) {
        (Ok((score, _)), Format::Table) => console::print(&show_mutants::text(score)),
        (Ok((score, _)), Format::Json) => console::print_json(score),
        (Ok((score, _)), Format::Markdown) => console::print(&show_mutants::markdown(score)),
        (Ok((score, _)), Format::Github) => {
            console::print(&show_mutants::github(score, &check::prefix(config)))
                .and_then(|()| check::add_to_step_summary(&show_mutants::markdown(score)))
        }
        (Ok((score, plan)), Format::Stryker) => {
            console::print_json(&show_mutants::stryker(score, plan))
        }
        (Err(error), Format::Json) => console::print_json(&Refusal::from(error.clone())),
        (Err(error), Format::Markdown) => {
            check::Format::Markdown.show(config, Err(error), &outcomes.failed)
        }
        (Err(error), Format::Github) => {
            check::Format::Github.show(config, Err(error), &outcomes.failed)
        }
        (Err(_), Format::Table | Format::Stryker) => Ok(()),
    };
    let exit = conclude(result.map(|(score, _)| score.passed()), shown);
    signal.map_or(exit, Exit::Cancelled)
}

fn mutate(
    arguments: &Arguments,
    supervisor: &Supervisor,
    (folder, workspace): (&DiskProject, &Workspace<'_>),
    outcomes: &mut Outcomes,
    problems: &mut Problems,
) -> Result<(Score, MutationPlan), Diagnostic> {
    let (root, config, layout) = (folder.path(), workspace.config()?, workspace.layout()?);
    let shard = flag("--shard", arguments.shard.as_deref(), str::parse::<Shard>)?;
    let options = arguments.options(folder, workspace)?;
    let run = Run {
        supervisor,
        root,
        config,
        layout,
        timeout: flag("--timeout", arguments.timeout.as_deref(), config::timeout)?,
        keep_going: false,
        is_warm: !arguments.no_warm,
        jobs: flag("--jobs", arguments.jobs.as_deref(), str::parse::<Jobs>)?
            .unwrap_or(config.jobs()),
        caching: Caching::of(root, config),
        shard: None,
    };
    let output = destination(root, arguments.output.as_deref().unwrap_or(MutantRecord::FOLDER))?;
    safe_paths::require_apart(
        &output,
        &Destination::locate(root, config, None)?,
        "the report folder",
    )?;
    safe_paths::create_state_folder(root)?;
    let staged = StagedFolder::begin(&output)?;
    console::report_all(std::mem::take(problems));

    let last = workspace.last_reports(&mut Problems::default()).ok();
    let reading = match last.filter(|reading| MutationPlan::are_fresh(layout, reading)) {
        Some(reading) => reading,
        None => {
            run.all(
                &runs::plan(layout, &[])?,
                &mut Destination::open(root, config, None, true)?,
                outcomes,
                problems,
            )?;
            workspace.last_reports(problems)?
        }
    };
    let mut plan = MutationPlan::new(layout, &reading, outline::sites::find, &options, problems)?;
    shard.into_iter().for_each(|shard| plan.keep_share(shard));
    let earlier = read_record(&output, problems);
    if !arguments.no_cache {
        plan.reuse(&earlier);
        if arguments.output.is_some() {
            plan.reuse(&read_record(&root.join(MutantRecord::FOLDER), problems));
        }
    }
    let tried = run.mutants(&mut plan, problems);
    publish(&staged, &plan.record(layout, earlier))?;
    supervisor.require_no_signal().and(tried)?;
    let score = plan.score(layout, &options)?;
    check::write_baseline(folder, score.new_baseline())?;
    Ok((score, plan))
}

impl Arguments {
    /// Settles what can be settled before any test runs.
    fn options(
        &self,
        folder: &DiskProject,
        workspace: &Workspace<'_>,
    ) -> Result<ScoreOptions, Diagnostic> {
        let layout = workspace.layout()?;
        let percentage =
            |text: &str| text.trim_end_matches('%').parse::<Threshold>().map_err(String::from);
        let options = ScoreOptions {
            named: self.files.iter().map(|file| folder.locate(file)).collect::<Result<_, _>>()?,
            minimum: flag("--min", self.min.as_deref(), percentage)?,
            changes: check::changes(folder, layout, &self.project.config, self.since.as_deref())?,
            update_baseline: self.update_baseline,
        };
        MutationPlan::named_sources(layout, &options.named)?;
        CheckOptions::default().foresee(layout)?;
        Ok(options)
    }
}

/// The folder's absolute path, if Parity may replace it with results of mutation.
pub(super) fn destination(root: &Path, name: &str) -> Result<PathBuf, Diagnostic> {
    let path = safe_paths::resolve(root, name)?;
    if parity_core::per_test::is_report_set(&DiskFolder(path.clone())) {
        let error = Diagnostic::error(
            "unsafe-path",
            format!("`{name}` holds the reports of `parity test`"),
        );
        return Err(error.with_help(format!("results of mutation go to {}", MutantRecord::FOLDER)));
    }
    safe_paths::require_expendable(root, &path, || {
        MutantRecord::is_alone_in(&DiskFolder(path.clone()))
    })?;
    Ok(path)
}

pub(super) fn publish(staged: &StagedFolder, record: &MutantRecord) -> Result<(), Diagnostic> {
    staged
        .write(&ProjectPath::parse(MutantRecord::FILE).unwrap_or_default(), &record.to_bytes())?;
    staged.publish()
}

fn read_record(folder: &Path, problems: &mut Problems) -> MutantRecord {
    let ignore = |cause| {
        let warning = Diagnostic::warning("mutants-ignored", format!("is ignored: {cause}"));
        problems.push(warning.in_file(folder.display()));
    };
    MutantRecord::read(&DiskFolder(folder.to_owned()))
        .map_err(ignore)
        .ok()
        .flatten()
        .unwrap_or_default()
}
