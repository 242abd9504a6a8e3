//! `parity trace`.

use std::path::{Path, PathBuf};

use parity_core::config::LinkBy;
use parity_core::internal::ACCEPTED;
use parity_core::ownership::Refusal;
use parity_core::render::terminal::inert;
use parity_core::trace::{Matrix, render};
use parity_core::{CoverageChoice, Diagnostic, Problems, TraceOptions, Workspace};

use crate::exit::Exit;
use crate::git::{Git, WorkingDiff};
use crate::project::{self, DiskProject};
use crate::publish::{self, Access};
use crate::{console, disk, input};

const CONFIG: &str = "parity.yaml";

const EXAMPLES: &str = "\
Examples:
  parity test && parity trace --requirements requirements.yaml
  parity trace junit.xml --requirements system.csv --requirements brake.md --link-by name
  parity trace --accept REQ-1 REQ-14
  parity trace --format csv > matrix.csv
  go test -json ./... | parity trace - --coverage .parity/per-test

Exit status: 0 every requirement is confirmed or reviewed and nothing else is wrong, 1 otherwise, 2 could not run.";

/// Show which tests confirm each requirement, and the code that they run
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// JUnit, Go events, results.json, or - [default: what `parity test` kept]
    results: Vec<PathBuf>,
    #[command(flatten)]
    tracing: Tracing,
    /// Per-test coverage, to list each requirement's code [default with no RESULTS: `test.reports`]
    #[arg(long, value_name = "DIR")]
    coverage: Option<PathBuf>,
    /// How to print the matrix
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    /// Record today's wording of these requirements, or of all, in parity-requirements.json
    #[arg(long, value_name = "ID", num_args = 0.., value_delimiter = ',')]
    accept: Option<Vec<String>>,
    /// List the requirements whose code or tests changed since the merge base with a local revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Read the wire contract to the letter: no version means no links
    #[arg(long)]
    strict: bool,
    /// The config file; its folder is the project root [default: parity.yaml, if there is one]
    #[arg(long, value_name = "PATH")]
    config: Option<PathBuf>,
}

/// The flags that `parity report` shares.
#[derive(clap::Args)]
pub(super) struct Tracing {
    /// YAML, JSON, CSV, TSV, Markdown, ReqIF or needs.json; may be repeated [default: `requirements` in the config, or the ids that tests name]
    #[arg(long, value_name = "FILE")]
    requirements: Vec<PathBuf>,
    /// Also link a test by `name`, as in "[REQ-1] closes", or by a `comment` above it, as in "confirms: REQ-1"
    #[arg(long, value_name = "WAY", value_delimiter = ',')]
    link_by: Vec<LinkBy>,
    /// Leave a requirement unconfirmed if any of its tests was skipped
    #[arg(long)]
    require_all: bool,
    /// Count a test that misses its deadline as failed
    #[arg(long)]
    enforce_deadlines: bool,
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
    let Arguments { results, tracing, since, .. } = arguments;
    let config =
        arguments.config.as_deref().or(Some(Path::new(CONFIG)).filter(|path| path.exists()));
    let root = config.map_or(Path::new("."), disk::parent);
    let config = config.map(|path| project::read_config(path, problems)).transpose()?;
    let folder = DiskProject::at(root)?;
    let changes =
        |revision| WorkingDiff::since(Git::new(folder.path()), revision)?.all_changes(revision);
    let changes = since.as_deref().map(changes).transpose()?;

    let mut options = tracing.options(root, results, arguments.coverage.as_deref())?;
    options.strict = arguments.strict;
    options.accept.clone_from(&arguments.accept);
    options.changes = changes.as_ref();
    let mut coverage = CoverageChoice::default();
    coverage.artifact = arguments.coverage.as_deref().map(input::current).transpose()?;
    let workspace = Workspace::for_trace(&folder, config, (&coverage, &options), problems)?;
    let matrix = workspace.trace(coverage, options, problems)?;
    if let Some(accepted) = matrix.new_accepted() {
        let path = tracing.accepted_path(root);
        publish::file(&path, Access::Shared, |file| file.write_all(accepted))?;
        console::note(format_args!("Wrote {}; commit it\n", inert(&path.to_string_lossy())));
    }
    Ok(matrix)
}

impl Tracing {
    /// Opens the inputs. Like the results, `product` is no change to the working tree.
    pub(super) fn options<'a>(
        &self,
        root: &Path,
        results: &[PathBuf],
        product: Option<&Path>,
    ) -> Result<TraceOptions<'a>, Diagnostic> {
        let open = |path: &PathBuf| input::artifact(path, &path.to_string_lossy());
        let mut options = TraceOptions::default();
        options.requirements = self.requirements.iter().map(open).collect::<Result<_, _>>()?;
        options.results =
            results.iter().map(|path| input::current(path)).collect::<Result<_, _>>()?;
        let accepted =
            Some(self.accepted_path(root)).filter(|path| path.symlink_metadata().is_ok());
        options.accepted = accepted.as_ref().map(open).transpose()?;
        options.link_by.clone_from(&self.link_by);
        options.require_all = self.require_all;
        options.enforce_deadlines = self.enforce_deadlines;
        let products = Vec::from_iter(results.iter().map(PathBuf::as_path).chain(product));
        options.checkout =
            root.canonicalize().ok().and_then(|root| Git::new(&root).checkout(&products));
        Ok(options)
    }

    /// The file lies in the project root, unless the requirements lie outside it. A trace that starts elsewhere
    /// must not overlook it, so it is also looked for from each requirements file up to the top of its project.
    fn accepted_path(&self, root: &Path) -> PathBuf {
        let is_top = |folder: &Path| folder.join(CONFIG).exists() || folder.join(".git").exists();
        let above = |file: &PathBuf| {
            let folder = disk::parent(file).canonicalize().ok()?;
            let height = folder.ancestors().position(is_top).unwrap_or(usize::MAX - 1);
            folder
                .ancestors()
                .take(height + 1)
                .map(|folder| folder.join(ACCEPTED))
                .find(|path| path.exists())
        };
        let usual = root.strip_prefix(".").unwrap_or(root).join(ACCEPTED);
        if usual.exists() {
            return usual;
        }
        let is_inside = |folder: &Path| {
            folder
                .canonicalize()
                .ok()
                .zip(root.canonicalize().ok())
                .is_none_or(|(folder, root)| folder.starts_with(root))
        };
        let outside = self
            .requirements
            .first()
            .map(|file| disk::parent(file))
            .filter(|folder| !is_inside(folder));
        self.requirements
            .iter()
            .find_map(above)
            .or(outside.map(|folder| folder.join(ACCEPTED)))
            .unwrap_or(usual)
    }
}
