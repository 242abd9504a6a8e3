//! `parity merge`.

use std::path::{Path, PathBuf};

use parity_core::render::terminal::{count, inert};
use parity_core::{Diagnostic, Folder, per_test};

use super::check::conclude;
use crate::console;
use crate::disk::DiskFolder;
use crate::exit::Exit;
use crate::publish::StagedFolder;
use crate::runner::{safe_paths, unfinished};

const EXAMPLES: &str = "\
Examples:
  parity test --shard 1/2 --output shards/1
  parity test --shard 2/2 --output shards/2
  parity merge shards/* -o .parity/per-test && parity check

Exit status: 0 merged, 1 refused.";

/// Join the shards of one run into a whole per-test folder
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The folder that each `parity test --shard` wrote
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// The per-test folder to write
    #[arg(short, long, value_name = "DIR")]
    output: String,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    conclude(merge(arguments).map(|()| true), Ok(()))
}

fn merge(Arguments { shards, output }: &Arguments) -> Result<(), Diagnostic> {
    let absolute = |path: &Path| {
        path.canonicalize().map_err(|cause| Diagnostic::unreadable(path.display(), &cause))
    };
    let here = absolute(Path::new("."))?;
    let destination = safe_paths::resolve(&here, output)?;
    safe_paths::require_expendable(&here, &destination, || {
        per_test::is_report_set(&DiskFolder(destination.clone()))
    })?;
    let mut folders = Vec::new();
    for shard in shards {
        let path = absolute(shard)?;
        unfinished::refuse_marked(shard)?;
        // The whole set may take the place of one of its shards, and loses nothing by that.
        if path != destination {
            safe_paths::require_apart(&destination, &path, "a shard")?;
        }
        folders.push((shard.to_string_lossy(), DiskFolder(path)));
    }
    let folders: Vec<_> =
        folders.iter().map(|(name, folder)| (&**name, folder as &dyn Folder)).collect();

    if destination.starts_with(here.join(safe_paths::STATE)) {
        safe_paths::create_state_folder(&here)?;
    }
    let staged = StagedFolder::begin(&destination)?;
    let tests = per_test::merge(&folders, &mut |path, bytes| staged.write(path, bytes))?;
    staged.publish()?;
    unfinished::clear(&here, &destination)?;
    console::note(format_args!(
        "Merged {} with {} into {}",
        count(shards.len(), "shard"),
        count(tests, "test file"),
        inert(output)
    ));
    Ok(())
}
