//! `parity validate`.

use std::path::PathBuf;

use parity_core::artifact::{self, Validated, Validation};

use crate::exit::Exit;
use crate::{console, input};

const EXAMPLES: &str = "\
Examples:
  parity validate parity.yaml .parity/per-test
  parity validate coverage/lcov.info --format json
  parity validate junit.xml --strict

Exit status: 0 valid, 1 invalid, 2 a path cannot be read.";

/// List everything that is wrong with coverage, test results or a parity.yaml
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Reports, folders of reports, a parity.yaml, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Style::Table)]
    format: Style,
    /// Read JUnit to the letter of the wire contract: a missing nodeid is an error
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Style {
    Table,
    Json,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    let artifacts = arguments.paths.iter().map(|path| match input::argument(path) {
        Ok(artifact) => artifact::validate(artifact, arguments.strict.into()),
        Err(error) => Validated::refused(path.to_string_lossy(), error),
    });
    let validation = Validation::new(artifacts.collect());
    let printed = match arguments.format {
        Style::Table => console::print(&validation.table()),
        Style::Json => console::print_json(&validation),
    };
    match printed.inspect_err(console::report) {
        Ok(()) if validation.valid => Exit::Success,
        Ok(()) if !validation.is_incomplete() => Exit::Failure,
        _ => Exit::Trouble,
    }
}
