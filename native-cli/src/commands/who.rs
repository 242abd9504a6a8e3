//! `parity who`.

use std::path::Path;

use parity_core::ownership::{Coverers, Refusal};
use parity_core::render::terminal::inert;
use parity_core::{Diagnostic, Problems};

use super::check::coverage;
use crate::console;
use crate::exit::Exit;
use crate::project::{self, ConfigArgument};

const EXAMPLES: &str = "\
Examples:
  parity who src/cart.js
  parity who src/cart.js:42
  tests=$(parity who src/cart.js:42) && printf %s \"$tests\" | cut -f1 | uniq | tr '\\n' '\\0' | xargs -0 -r parity test

Each line holds a test file, a tab, and the test's name in the coverage. Own tests come first.

Exit status: 0 some test covers it, 1 none does, 2 could not tell.";

/// List the tests that cover a file, or one of its lines
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The source, with or without a line number
    #[arg(value_name = "FILE[:LINE]", value_hint = clap::ValueHint::FilePath)]
    place: String,
    #[command(flatten)]
    project: ConfigArgument,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Accept reports from before an edit or a failed run
    #[arg(long)]
    allow_stale: bool,
    /// Where the project was when the coverage was written, if it cannot be inferred
    #[arg(long, value_name = "PATH")]
    recorded_root: Option<String>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Table,
    Json,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    let answer = console::reporting(|problems| ask(arguments, problems));
    let shown = match (&answer, arguments.format) {
        (Ok(answer), Format::Json) => console::print_json(answer),
        (Err(error), Format::Json) => console::print_json(&Refusal::from(error.clone())),
        (Ok(answer), Format::Table) => console::write_result(|stdout| {
            answer.tests.iter().try_for_each(|test| {
                writeln!(
                    stdout,
                    "{}\t{}",
                    inert(test.file.as_ref().map_or("-", |file| file.as_str())),
                    inert(&test.name)
                )
            })
        }),
        (Err(_), Format::Table) => Ok(()),
    };
    match answer.and_then(|answer| shown.map(|()| answer)) {
        Ok(answer) if answer.tests.is_empty() => {
            console::note(format_args!("No test covers {}", inert(&arguments.place)));
            Exit::Failure
        }
        Ok(_) => Exit::Success,
        Err(error) => {
            console::report(&error);
            Exit::Trouble
        }
    }
}

fn ask(arguments: &Arguments, problems: &mut Problems) -> Result<Coverers, Diagnostic> {
    let place = arguments.place.as_str();
    let numbered =
        place.rsplit_once(':').and_then(|(file, line)| Some((file, Some(line.parse().ok()?))));
    let (file, line) = numbered.unwrap_or((place, None));
    project::open(&arguments.project.config, problems, |folder, workspace, problems| {
        let (coverage, place) =
            (coverage(arguments.recorded_root.as_deref()), (folder.locate(Path::new(file))?, line));
        workspace.who(coverage, place, arguments.allow_stale, problems)
    })
}
