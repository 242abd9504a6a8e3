//! `parity init`.

use std::env;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use parity_core::Diagnostic;
use parity_core::init::{Machine, Preset, Survey};
use parity_core::internal::list_project;

use crate::console;
use crate::exit::Exit;
use crate::project::DiskProject;
use crate::publish::unwritable;

const CONFIG: &str = "parity.yaml";

const EXAMPLES: &str = "\
Examples:
  parity init && parity test
  parity init --preset vitest
  parity init --dry-run | diff parity.yaml -

Exit status: 0 written, 1 not written.";

/// Write a parity.yaml for the project in this folder
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Use this runner, and pass over other languages [default: all that are found]
    #[arg(long, value_name = "NAME", value_parser = presets())]
    preset: Option<Preset>,
    /// Print the config instead of writing it
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    match init(arguments) {
        Ok(()) => Exit::Success,
        Err(error) => {
            console::report(&error);
            Exit::Failure
        }
    }
}

fn init(arguments: &Arguments) -> Result<(), Diagnostic> {
    if !arguments.dry_run && Path::new(CONFIG).symlink_metadata().is_ok() {
        let help = "run `parity test`, or see what would be written with `parity init --dry-run`";
        let error = Diagnostic::error("config-exists", "exists already, and is left as it is");
        return Err(error.in_file(CONFIG).with_help(help));
    }
    let folder = DiskProject::at(Path::new("."))?;
    let project = list_project(&folder, &[])?;
    let survey = Survey::of(&project, arguments.preset)?;
    let proposal = survey.propose(&list_project(&folder, &survey.folders())?, &ThisMachine)?;
    if arguments.dry_run {
        return console::write_result(|stdout| stdout.write_all(proposal.config.as_bytes()));
    }
    create(&proposal.config).map_err(|cause| unwritable(CONFIG, &cause))?;
    console::print(&proposal.summary)
}

/// Fails rather than replace a file that has appeared meanwhile.
fn create(config: &str) -> io::Result<()> {
    std::fs::File::create_new(CONFIG)?.write_all(config.as_bytes())
}

struct ThisMachine;

impl Machine for ThisMachine {
    fn has(&self, program: &str) -> bool {
        let path = env::var_os("PATH").unwrap_or_default();
        env::split_paths(&path).any(|folder| folder.join(program).is_file())
    }

    fn has_above(&self, file: &str) -> bool {
        let here = env::current_dir().unwrap_or_default();
        here.ancestors().skip(1).any(|folder| folder.join(file).exists())
    }

    fn version_of(&self, program: &str) -> Option<String> {
        self.output_of(program, &["--version"])
    }

    fn output_of(&self, program: &str, arguments: &[&str]) -> Option<String> {
        let output = Command::new(program).args(arguments).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn presets() -> impl TypedValueParser<Value = Preset> {
    PossibleValuesParser::new(Preset::ALL.iter().map(|preset| preset.name()))
        .try_map(|name| name.parse::<Preset>())
}
