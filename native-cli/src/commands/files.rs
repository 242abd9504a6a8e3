//! `parity files`.

use std::path::{Path, PathBuf};

use parity_core::Diagnostic;
use parity_core::ownership::Refusal;
use parity_core::render::terminal::{count, inert};
use parity_core::stored_run::Listing;

use crate::console;
use crate::exit::Exit;
use crate::publish::{self, Access};
use crate::store::{self, RunArguments, Store};

const EXAMPLES: &str = "\
Examples:
  parity files --store runs --run-id 42
  parity files --store s3://evidence/arm --run-id 42 -o run-42
  parity files --store runs --run-id 42 --nodeid 'tests/test_estop.py::test_halts' -o out

Exit status: 0 done, 1 no such files or the run is incomplete, 2 could not run.";

/// List or download the files of a stored run, or of one of its tests
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    run: RunArguments,
    /// Only the files of the test with this nodeid
    #[arg(long)]
    nodeid: Option<String>,
    /// Download into this folder, each file at the path that is listed
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// How to print the list
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    let result = fetch(arguments);
    let shown = match (&result, arguments.format) {
        (Ok(listing), Format::Table) => console::print(&listing.table()),
        (Ok(listing), Format::Json) => console::print_json(listing),
        (Err((error, _)), Format::Json) => console::print_json(&Refusal::from(error.clone())),
        (Err(_), Format::Table) => Ok(()),
    };
    let outcome = shown
        .map_err(trouble)
        .and(result)
        .and_then(|listing| listing.require_complete().map_err(|error| (error, Exit::Failure)));
    outcome.map(|()| Exit::Success).unwrap_or_else(|(error, exit)| {
        console::report(&error);
        exit
    })
}

fn fetch(arguments: &Arguments) -> Result<Listing, (Diagnostic, Exit)> {
    let (store, run) = (arguments.run.open().map_err(trouble)?, &arguments.run.run_id);
    let files = store.list(&run.folder()).map_err(trouble)?;
    let listing = Listing::new(run, files, arguments.nodeid.as_deref())
        .map_err(|error| (error.in_file(arguments.run.place()), Exit::Failure))?;
    if let Some(folder) = &arguments.output {
        download(&*store, &listing, folder).map_err(trouble)?;
    }
    Ok(listing)
}

fn download(store: &dyn Store, listing: &Listing, folder: &Path) -> Result<(), Diagnostic> {
    let files: Vec<_> = listing.files().collect();
    store::transfer_all(&files, |(file, path)| {
        let mut store_error = None;
        let published = publish::file(&folder.join(path), Access::Shared, |output| {
            store.get(&file.key, output).inspect_err(|cause| {
                store_error = cause.get_ref().and_then(|inner| inner.downcast_ref()).cloned();
            })
        });
        store_error.map_or(published, Err)
    })?;
    let folder = folder.to_string_lossy();
    console::note(format_args!("Downloaded {} to {}", count(files.len(), "file"), inert(&folder)));
    Ok(())
}

fn trouble(error: Diagnostic) -> (Diagnostic, Exit) {
    (error, Exit::Trouble)
}
