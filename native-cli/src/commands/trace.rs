//! `parity trace`.

use std::io::Read;
use std::path::{Path, PathBuf};

use parity_core::ownership::{Layout, Refusal};
use parity_core::trace::{self, Matrix, Request, render};
use parity_core::{Diagnostic, Problems, artifact, per_test};

use crate::disk::{self, DiskFolder, ProjectFolder};
use crate::exit::Exit;
use crate::runner::unfinished;
use crate::workspace::Workspace;
use crate::{console, input};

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
    let mut request = Request::default();
    request.requirements = requirements.as_ref().map(|(name, bytes)| (&**name, &**bytes));
    request.strict = arguments.strict;
    request.enforce_deadlines = arguments.enforce_deadlines;

    // A per-test folder named as the results gets the same checks as the default one.
    let (results, coverage) = match (&arguments.results[..], &arguments.coverage) {
        ([only], None) if per_test::is_report_set(&DiskFolder(only.clone())) => {
            (&[][..], Some(only))
        }
        (results, coverage) => (results, coverage.as_ref()),
    };
    request.results = results.iter().map(|path| input::results(path)).collect::<Result<_, _>>()?;
    if coverage.is_none() && !results.is_empty() {
        return trace::trace(request, problems);
    }

    let config =
        arguments.config.as_deref().or(Some(Path::new(CONFIG)).filter(|path| path.exists()));
    let workspace = config.map(|path| Workspace::open(path, problems)).transpose()?;
    let named = coverage.map(|path| (path.to_string_lossy().into_owned(), path.clone()));
    let kept = workspace.as_ref().map(|Workspace { config, folder }| {
        (config.reports().to_owned(), folder.root().join(config.reports()))
    });
    match named.or(kept.filter(|(_, path)| path.exists())) {
        Some((name, path)) => with_coverage(request, &name, path, workspace.as_ref(), problems),
        // Core says what is missing.
        None => trace::trace(request, problems),
    }
}

/// With no config, the project is the current folder.
fn with_coverage(
    request: Request<'_>,
    name: &str,
    path: PathBuf,
    workspace: Option<&Workspace>,
    problems: &mut Problems,
) -> Result<Matrix, Diagnostic> {
    let current = ProjectFolder::new(Path::new("."), Vec::new())?;
    let project = workspace.map_or(&current, |workspace| &workspace.folder).project()?;
    let layout = workspace.map(|one| Layout::new(&one.config, &project, problems)).transpose()?;
    let reading = artifact::read_coverage(input::artifact(&path, name)?, &project, None, problems)?;
    let root = workspace.map_or(current.root(), Workspace::root);
    let (is_superseded, folder) = (unfinished::is_marked(root, &path), DiskFolder(path));
    // Bound anew, so that it may borrow what is declared above.
    let mut request = request;
    request.coverage = Some(&reading);
    request.kept = Some((name, &folder));
    request.is_superseded = is_superseded;
    request.project = Some(&project);
    request.layout = layout.as_ref();
    trace::trace(request, problems)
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
