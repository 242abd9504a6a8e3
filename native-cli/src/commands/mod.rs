//! The command line. Each subcommand has a module with its `Arguments` and its `run`.

mod convert;
mod validate;

use clap::{Parser, Subcommand};

use crate::exit::Exit;

/// Shows whether each file's own test covers it, in any language.
#[derive(Parser)]
#[command(name = "parity", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Convert(convert::Arguments),
    Validate(validate::Arguments),
}

impl Cli {
    pub(crate) fn run(self) -> Exit {
        match self.command {
            Command::Convert(arguments) => convert::run(&arguments),
            Command::Validate(arguments) => validate::run(&arguments),
        }
    }
}
