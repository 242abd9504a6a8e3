//! `parity trace`.

use std::io::Read;
use std::path::{Path, PathBuf};

use parity_core::ownership::Refusal;
use parity_core::trace::{self, Matrix, render};
use parity_core::{CoverageChoice, Diagnostic, Problems, TraceOptions, Workspace};

use crate::exit::Exit;
use crate::project::{self, DiskProject};
use crate::{console, disk, input};

const CONFIG: &str = "parity.yaml";

const EXAMPLES: &str = "\
Examples:
  parity test && parity trace --requirements requirements.yaml
  parity trace junit.xml --requirements requirements.yaml --format csv > matrix.csv
  go test -json ./... | parity trace - --coverage .parity/per-test

Exit status: 0 every requirement is confirmed and no id is unknown, 1 otherwise, 2 could not run.";

/// Show which tests confirm each requirement, and the code that they run
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// JUnit, Go events, results.json, or - [default: what `parity test` kept]
    results: Vec<PathBuf>,
    /// A YAML or JSON list of requirements [default: the ids that tests name]
    #[arg(long, value_name = "FILE")]
    requirements: Option<PathBuf>,
    /// Per-test coverage, to list each requirement's code [default with no RESULTS: `test.reports`]
    #[arg(long, value_name = "DIR")]
    coverage: Option<PathBuf>,
    /// How to print the matrix
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Count a test that misses its deadline as failed
    #[arg(long)]
    enforce_deadlines: bool,
    /// Read the wire contract to the letter: no version means no links
    #[arg(long)]
    strict: bool,
    /// The config file; its folder is the project root [default: parity.yaml, if there is one]
    #[arg(long, value_name = "PATH")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Markdown,
    Csv,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    let result = console::reporting(|problems| matrix(arguments, problems));
    let shown = match (&result, arguments.format) {
        (Ok(matrix), Format::Table) => console::print(&render::text(matrix)),
        (Ok(matrix), Format::Json) => console::print_json(matrix),
        (Ok(matrix), Format::Markdown) => console::print(&render::markdown(matrix)),
        (Ok(matrix), Format::Csv) => console::write_result(|stdout| render::csv(matrix, stdout)),
        (Err(error), Format::Json) => console::print_json(&Refusal::from(error.clone())),
        (Err(error), Format::Markdown) => {
            console::print(&parity_core::render::markdown::refusal(error))
        }
        (Err(_), Format::Table | Format::Csv) => Ok(()),
    };
    match result.and_then(|matrix| shown.map(|()| matrix.passed())).inspect_err(console::report) {
        Ok(true) => Exit::Success,
        Ok(false) => Exit::Failure,
        Err(_) => Exit::Trouble,
    }
}

fn matrix(arguments: &Arguments, problems: &mut Problems) -> Result<Matrix, Diagnostic> {
    let requirements = arguments.requirements.as_deref().map(read_requirements).transpose()?;
    let mut options = options(&arguments.results, requirements.as_ref())?;
    options.strict = arguments.strict;
    options.enforce_deadlines = arguments.enforce_deadlines;
    let mut coverage = CoverageChoice::default();
    coverage.artifact = arguments.coverage.as_deref().map(input::current).transpose()?;
    if coverage.artifact.is_none() && !options.needs_project() {
        return Workspace::without_project().trace(coverage, options, problems);
    }
    match arguments.config.as_deref().or(Some(Path::new(CONFIG)).filter(|path| path.exists())) {
        Some(config) => project::open(config, problems, |_, workspace, problems| {
            workspace.trace(coverage, options, problems)
        }),
        None => {
            let here = DiskProject::at(Path::new("."))?;
            Workspace::with_config(&here, None, problems)?.trace(coverage, options, problems)
        }
    }
}

/// Opens the results. `requirements` is what [`read_requirements`] gave.
pub(super) fn options<'a>(
    results: &[PathBuf],
    requirements: Option<&'a (String, Vec<u8>)>,
) -> Result<TraceOptions<'a>, Diagnostic> {
    let mut options = TraceOptions::default();
    options.results = results.iter().map(|path| input::current(path)).collect::<Result<_, _>>()?;
    options.requirements = requirements.map(|(name, bytes)| (&**name, &**bytes));
    Ok(options)
}

pub(super) fn read_requirements(path: &Path) -> Result<(String, Vec<u8>), Diagnostic> {
    let (name, mut bytes) = (path.to_string_lossy().into_owned(), Vec::new());
    // One byte past the limit is enough for core to refuse it.
    let read = |file: std::io::BufReader<_>| {
        file.take(trace::REQUIREMENTS_LIMIT + 1).read_to_end(&mut bytes)
    };
    disk::open(path).and_then(read).map_err(|cause| Diagnostic::unreadable(&name, &cause))?;
    Ok((name, bytes))
}
