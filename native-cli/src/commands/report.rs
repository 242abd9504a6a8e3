//! `parity report`.

use std::io::Read;
use std::path::{Path, PathBuf};

use parity_core::ownership::Layout;
use parity_core::page::Page;
use parity_core::render::terminal::inert;
use parity_core::trace::Request;
use parity_core::{Diagnostic, Folder, Problems};

use super::check::Judging;
use super::trace::read_requirements;
use crate::disk::DiskFolder;
use crate::exit::Exit;
use crate::publish::{self, Access};
use crate::runner::unfinished;
use crate::workspace::Workspace;
use crate::{console, disk, input};

/// In the project root. Anywhere else, the page would count as a change to the project.
const DEFAULT_OUTPUT: &str = ".parity/report.html";

const EXAMPLES: &str = "\
Examples:
  parity test; parity report
  parity report -o site/index.html --title 'Nightly build'
  parity report --since origin/main --requirements requirements.yaml
  parity report --results junit.xml -o results.html

Exit status: 0 the page has a verdict, be it passed or failed; 2 it has none, or was not written.
To gate a merge, use `parity check`.";

/// Write the check as one HTML page, with sources, test results and requirements
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The page, or - for stdout [default: .parity/report.html in the project root]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The page's title [default: the name of the project's folder]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// JUnit, Go events or results.json; may be repeated [default: what `parity test` kept]
    #[arg(long, value_name = "FILE")]
    results: Vec<PathBuf>,
    /// A YAML or JSON list of requirements [default: the ids that tests name]
    #[arg(long, value_name = "FILE")]
    requirements: Option<PathBuf>,
    /// Count a test that misses its deadline as failed
    #[arg(long)]
    enforce_deadlines: bool,
    #[command(flatten)]
    judging: Judging,
    /// Where the project was when the coverage was written, if it cannot be inferred
    #[arg(long, value_name = "PATH")]
    recorded_root: Option<String>,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    let config = &arguments.judging.project.config;
    let root = disk::parent(config);
    let folder_name = || Some(root.canonicalize().ok()?.file_name()?.to_string_lossy().into());
    let title = arguments.title.clone().or_else(folder_name).unwrap_or_default();
    let page = Page::new(title).filled(|page, problems| fill(arguments, page, problems));
    page.problems().iter().for_each(console::report);
    if arguments.output.is_none() && !config.is_file() && !page.has_verdict() {
        return Exit::Trouble;
    }
    // A page with no verdict is written too, so that yesterday's green one does not stay.
    let default = config.with_file_name(DEFAULT_OUTPUT);
    match write(&page, arguments.output.as_deref().unwrap_or(&default)).inspect_err(console::report)
    {
        Ok(()) if page.has_verdict() => Exit::Success,
        _ => Exit::Trouble,
    }
}

fn fill(arguments: &Arguments, page: &mut Page, problems: &mut Problems) -> Result<(), Diagnostic> {
    let Arguments { judging, recorded_root, .. } = arguments;
    let requirements = arguments.requirements.as_deref().map(read_requirements).transpose()?;
    let results = arguments.results.iter().map(|path| input::results(path));
    let mut request = Request::default();
    request.results = results.collect::<Result<_, _>>()?;
    request.requirements = requirements.as_ref().map(|(name, bytes)| (&**name, &**bytes));
    request.enforce_deadlines = arguments.enforce_deadlines;
    let config = &judging.project.config;
    // Results need no project, but a config that was named must be there.
    if !request.results.is_empty() && config == Path::new("parity.yaml") && !config.exists() {
        return page.add_trace(request, problems);
    }

    let workspace = Workspace::open(config, problems)?;
    let project = workspace.folder.project()?;
    let layout = Layout::new(&workspace.config, &project, problems)?;
    let options = judging.options(&workspace, &layout)?;
    let reading = workspace.coverage(&project, recorded_root.as_deref(), problems)?;
    let verdict = judging.judge(&workspace, &layout, &reading, &options, problems)?;
    page.add_check(&project, &reading, verdict);

    let name = workspace.config.find_coverage(|path| workspace.root().join(path).exists())?;
    let kept = DiskFolder(workspace.root().join(name));
    // Bound anew, so that it may borrow what is declared above.
    let mut request = request;
    request.coverage = Some(&reading);
    request.kept = Some((name, &kept as &dyn Folder));
    request.is_superseded = unfinished::is_marked(workspace.root(), &kept.0);
    request.layout = Some(&layout);
    request.allow_stale = options.allow_stale;
    page.add_trace(request, problems)
}

fn write(page: &Page, path: &Path) -> Result<(), Diagnostic> {
    if path == Path::new("-") {
        return console::write_result(|stdout| page.write_html(stdout));
    }
    if path.is_dir() {
        let error = Diagnostic::error("unwritable", "this is a folder").in_file(path.display());
        return Err(
            error.with_help(format!("name a file, such as {}", path.join("index.html").display()))
        );
    }
    if holds_something_else(path) {
        let message = "this is not an HTML page, so Parity will not replace it";
        return Err(Diagnostic::error("unsafe-path", message).in_file(path.display()));
    }
    publish::file(path, Access::Shared, |file| page.write_html(file))?;
    console::note(format_args!("{}Wrote {}", page.summary(), inert(&path.to_string_lossy())));
    Ok(())
}

/// A slip such as `-o junit.xml` must not cost the input.
fn holds_something_else(path: &Path) -> bool {
    let mut head = Vec::new();
    let mut read = |file: std::io::BufReader<_>| file.take(1024).read_to_end(&mut head);
    path.is_file()
        && disk::open(path).and_then(&mut read).is_ok_and(|length| length > 0)
        && !String::from_utf8_lossy(&head).to_lowercase().contains("<html")
}
