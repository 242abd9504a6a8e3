//! `parity pair`.

use std::fs;
use std::path::Path;

use parity_core::Diagnostic;
use parity_core::internal::Proposals;
use parity_core::ownership::Refusal;
use parity_core::render::terminal::{count, inert};

use super::check::conclude;
use crate::console;
use crate::exit::Exit;
use crate::project::{self, ConfigArgument};
use crate::publish::{self, Access, unwritable};

const EXAMPLES: &str = "\
Examples:
  parity test; parity pair
  parity pair --write && parity check

Exit status: 0 answered, 1 could not answer or write.";

/// Propose an own test for each source that has none, from what the tests ran
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    project: ConfigArgument,
    /// Add the proposals to file_map in the config
    #[arg(long)]
    write: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    /// For a terminal
    Table,
    /// One value, also on failure
    Json,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    let config = &arguments.project.config;
    let result = console::reporting(|problems| {
        project::open(config, problems, |_, workspace, problems| {
            let found = workspace.pair(problems)?;
            if arguments.write && !found.proposals.is_empty() {
                write(config, &found)?;
            }
            Ok(found)
        })
    });
    let shown = match (&result, arguments.format) {
        (Ok(found), Format::Json) => console::print_json(found),
        (Err(error), Format::Json) => console::print_json(&Refusal::from(error.clone())),
        (Ok(found), Format::Table) => console::print(&found.text()),
        (Err(_), Format::Table) => Ok(()),
    };
    if let Ok(Proposals { proposals, .. }) = &result
        && !proposals.is_empty()
    {
        let (pairs, name) = (count(proposals.len(), "pair"), config.to_string_lossy());
        console::note(match arguments.write {
            true => format!(
                "Added {pairs} to `file_map` in {}. Review them, then run `parity check`",
                inert(&name)
            ),
            false => format!("`parity pair --write` adds {pairs} to {}", inert(&name)),
        });
    }
    conclude(result.map(|_| true), shown)
}

fn write(config: &Path, found: &Proposals) -> Result<(), Diagnostic> {
    let unreadable = |cause| Diagnostic::unreadable(config.display(), &cause);
    let (path, text) = (
        config.canonicalize().map_err(unreadable)?,
        fs::read_to_string(config).map_err(unreadable)?,
    );
    let edited = found.added_to(&text).ok_or_else(|| {
        Diagnostic::error(
            "cannot-edit",
            "its structures are written in a way that Parity cannot add to, so it is left as it is",
        )
        .in_file(config.display())
        .with_help("copy `key` and `value` from `parity pair --format json` into `file_map`")
    })?;
    let permissions = path.metadata().map_err(unreadable)?.permissions();
    publish::file(&path, Access::Private, |file| file.write_all(edited.as_bytes()))?;
    fs::set_permissions(&path, permissions).map_err(|cause| unwritable(config.display(), &cause))
}
