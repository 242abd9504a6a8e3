//! `parity merge`.

use std::path::{Path, PathBuf};

use parity_core::internal::{MutantRecord, shard_run};
use parity_core::render::terminal::{count, inert};
use parity_core::{Diagnostic, Folder, per_test};

use super::check::conclude;
use super::mutate;
use crate::console;
use crate::disk::DiskFolder;
use crate::exit::Exit;
use crate::publish::StagedFolder;
use crate::runner::journal::OutcomeFile;
use crate::runner::safe_paths;

const EXAMPLES: &str = "\
Examples:
  parity test --shard 1/2 --output shards/1
  parity test --shard 2/2 --output shards/2
  parity merge shards/* -o .parity/per-test && parity check
  parity merge mutant-shards/* -o .parity/mutants && parity mutate

Exit status: 0 merged, 1 refused.";

/// Join the shards of one run of `parity test` or `parity mutate`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The folder that each run with --shard wrote
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// The folder to write
    #[arg(short, long, value_name = "DIR")]
    output: String,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    conclude(merge(arguments).map(|()| true), Ok(()))
}

fn merge<'a>(Arguments { shards, output }: &'a Arguments) -> Result<(), Diagnostic> {
    let absolute = |path: &Path| {
        path.canonicalize().map_err(|cause| Diagnostic::unreadable(path.display(), &cause))
    };
    let here = absolute(Path::new("."))?;
    if shards.iter().any(|shard| shard.join(MutantRecord::FILE).exists()) {
        return merge_mutants(&here, shards, output);
    }
    let destination = safe_paths::resolve(&here, output)?;
    safe_paths::require_expendable(&here, &destination, || {
        per_test::is_report_set(&DiskFolder(destination.clone()))
    })?;
    let (mut inputs, mut replaces_a_shard) = (Vec::new(), false);
    for shard in shards {
        match absolute(shard) {
            // The whole set may take the place of one of its shards, and loses nothing by that.
            // Anything else there is left from an earlier merge, and a glob has named it.
            Ok(path) if path == destination => match shard_run(&DiskFolder(path)) {
                Some(_) => replaces_a_shard = true,
                None => continue,
            },
            Ok(path) => safe_paths::require_apart(&destination, &path, "a shard")?,
            Err(_) => {}
        }
        inputs.push(shard);
    }
    if destination.starts_with(here.join(safe_paths::STATE)) {
        safe_paths::create_state_folder(&here)?;
    }
    let (staged, outcome) =
        (StagedFolder::begin(&destination)?, OutcomeFile::new(&here, &destination));
    // What an earlier merge left must not pass for this one. A shard never passes by itself.
    let refuse = |reason: &str| match replaces_a_shard {
        true => Ok(()),
        false => {
            outcome.update(|outcome| outcome.refuse(format!("the last `parity merge` {reason}")))
        }
    };
    refuse("did not end")?;
    let join = || {
        let named =
            |shard: &'a PathBuf| Ok((shard.to_string_lossy(), DiskFolder(absolute(shard)?)));
        let folders = inputs.iter().copied().map(named).collect::<Result<Vec<_>, Diagnostic>>()?;
        let folders: Vec<_> =
            folders.iter().map(|(name, folder)| (&**name, folder as &dyn Folder)).collect();
        let tests = per_test::merge(&folders, &mut |path, bytes| staged.write(path, bytes))?;
        let runs: Vec<_> = folders.iter().filter_map(|(_, folder)| shard_run(*folder)).collect();
        outcome.publish(&staged, |outcome| {
            for (tests, started_ms) in &runs {
                tests.iter().for_each(|test| outcome.pass(test, *started_ms));
            }
            outcome
                .publish(runs.iter().map(|(_, started_ms)| *started_ms).min().unwrap_or(0), |_| {
                    true
                });
        })?;
        Ok(tests)
    };
    let tests = join().inspect_err(|error: &Diagnostic| {
        refuse(&format!("was refused: {error}")).unwrap_or_else(|error| console::report(&error));
    })?;
    // A test may have failed in this checkout since its shard ran.
    outcome.read().require_passed().map_err(|error| error.in_file(output))?;
    console::note(format_args!(
        "Merged {} with {} into {}",
        count(inputs.len(), "shard"),
        count(tests, "test file"),
        inert(output)
    ));
    Ok(())
}

fn merge_mutants(here: &Path, shards: &[PathBuf], output: &str) -> Result<(), Diagnostic> {
    let (destination, mut records) = (mutate::destination(here, output)?, Vec::new());
    for shard in shards {
        let record = MutantRecord::read(&DiskFolder(shard.clone()))
            .map_err(|error| error.in_file(shard.display()))?;
        // A glob may name what an earlier merge left.
        if here.join(shard) != destination || record.as_ref().is_some_and(MutantRecord::is_shard) {
            records.push((shard.display().to_string(), record));
        }
    }
    let (shards, whole) = (count(records.len(), "shard"), MutantRecord::merge(records)?);
    if destination.starts_with(here.join(safe_paths::STATE)) {
        safe_paths::create_state_folder(here)?;
    }
    mutate::publish(&StagedFolder::begin(&destination)?, &whole)?;
    console::note(format_args!("Merged the mutants of {shards} into {}", inert(output)));
    Ok(())
}
