//! The command line. Each subcommand has a module with its `Arguments` and its `run`.

mod affected;
mod check;
mod completions;
mod convert;
mod files;
mod go;
mod ingest;
mod init;
mod merge;
mod mutate;
mod pair;
mod report;
mod test;
mod trace;
mod validate;
mod who;

use clap::{Parser, Subcommand};

pub(crate) use self::check::add_to_step_summary;
use crate::exit::Exit;

const EXAMPLES: &str = "\
Examples:
  parity init                         write a parity.yaml for this project
  parity test                         run each test file, then check
  parity check --since origin/main    judge what a branch changed
  parity mutate src/cart.js           see whether its test notices a fault
  parity report                       see the result in a browser";

/// Shows whether each file's own test covers it, in any language.
#[derive(Parser)]
#[command(name = "parity", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Arguments),
    Test(test::Arguments),
    Check(check::Arguments),
    Mutate(mutate::Arguments),
    Pair(pair::Arguments),
    Who(who::Arguments),
    Affected(affected::Arguments),
    Merge(merge::Arguments),
    Report(report::Arguments),
    Convert(convert::Arguments),
    Validate(validate::Arguments),
    Ingest(ingest::Arguments),
    Files(files::Arguments),
    Trace(trace::Arguments),
    Go(Box<go::Arguments>),
    Completions(completions::Arguments),
}

/// Reads the command line, and does as it says.
pub(crate) fn run() -> Exit {
    match Cli::try_parse() {
        Ok(cli) => cli.run(),
        Err(error) => go::refuse_usage(&error).unwrap_or_else(|| error.exit()),
    }
}

impl Cli {
    fn run(self) -> Exit {
        match self.command {
            Command::Init(arguments) => init::run(&arguments),
            Command::Test(arguments) => test::run(&arguments),
            Command::Check(arguments) => check::run(&arguments),
            Command::Mutate(arguments) => mutate::run(&arguments),
            Command::Pair(arguments) => pair::run(&arguments),
            Command::Who(arguments) => who::run(&arguments),
            Command::Affected(arguments) => affected::run(&arguments),
            Command::Merge(arguments) => merge::run(&arguments),
            Command::Report(arguments) => report::run(&arguments),
            Command::Convert(arguments) => convert::run(&arguments),
            Command::Validate(arguments) => validate::run(&arguments),
            Command::Ingest(arguments) => ingest::run(&arguments),
            Command::Files(arguments) => files::run(&arguments),
            Command::Trace(arguments) => trace::run(&arguments),
            Command::Go(arguments) => go::run(&arguments),
            Command::Completions(arguments) => completions::run(&arguments),
        }
    }
}
