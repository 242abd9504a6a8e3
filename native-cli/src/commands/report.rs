//! `parity report`.

use std::io::Read;
use std::path::{Path, PathBuf};

use parity_core::ownership::CheckOptions;
use parity_core::page::Page;
use parity_core::render::terminal::inert;
use parity_core::{Diagnostic, Problems, Workspace};

use super::check::{Judging, coverage, judge};
use super::trace::Tracing;
use crate::exit::Exit;
use crate::project::{self, DiskProject};
use crate::publish::{self, Access};
use crate::{console, disk};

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
    #[command(flatten)]
    tracing: Tracing,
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
    let (config, coverage) = (&judging.project.config, || coverage(recorded_root.as_deref()));
    let trace = arguments.tracing.options(
        disk::parent(config),
        &arguments.results,
        arguments.output.as_deref(),
    )?;
    // Results need no project, but a config that was named must be there.
    if !trace.results.is_empty() && config == Path::new("parity.yaml") && !config.exists() {
        let here = DiskProject::at(Path::new("."))?;
        let workspace = Workspace::for_trace(&here, None, (&coverage(), &trace), problems)?;
        return workspace.report(page, coverage(), &CheckOptions::default(), trace, problems);
    }
    project::open(config, problems, |folder, workspace, problems| {
        let is_only_traced = !trace.results.is_empty() && workspace.layout().is_err();
        let options = if is_only_traced {
            CheckOptions::default()
        } else {
            judging.options(folder, workspace)?
        };
        if options.update_baseline {
            judge(folder, workspace, coverage(), &options, problems)?;
        }
        workspace.report(page, coverage(), &options, trace, problems)
    })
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
