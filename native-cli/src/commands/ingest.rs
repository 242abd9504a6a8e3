//! `parity ingest`.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek};
use std::path::{Path, PathBuf};

use parity_core::artifact::{Artifact, check_size};
use parity_core::render::terminal::{count, inert};
use parity_core::stored_run::Ingest;
use parity_core::{Diagnostic, Problems};

use crate::exit::Exit;
use crate::publish::unwritable;
use crate::store::{Bounds, NewRun, RunArguments};
use crate::{console, disk, input};

const EXAMPLES: &str = "\
Examples:
  parity ingest junit.xml --run-id 42 --store runs
  parity ingest .parity/per-test/junit/*.xml --run-id 42 --store s3://evidence/arm
  parity ingest junit.xml --run-id 42 --store runs --attach-root /data/recordings

Exit status: 0 stored, 1 stored without some attachments, 2 not stored.";

/// Store JUnit results and their attachments as one run, in a folder or on S3
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Every JUnit file of the run, or - for standard input
    #[arg(required = true, value_name = "JUNIT")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    run: RunArguments,
    /// Also allow attachments beneath this folder, beside the current and the temporary one
    #[arg(long, value_name = "DIR")]
    attach_root: Vec<PathBuf>,
    /// Delete what an earlier ingest of this run stored and this one does not
    #[arg(long)]
    replace: bool,
    /// Read the wire contract to the letter: no version means no links
    #[arg(long)]
    strict: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    let result = console::reporting(|problems| ingest(arguments, problems)).and_then(|stored| {
        console::print(&format!("{}\n", inert(&stored.summary))).map(|()| stored.is_whole)
    });
    match result.inspect_err(console::report) {
        Ok(true) => Exit::Success,
        Ok(false) => Exit::Failure,
        Err(_) => Exit::Trouble,
    }
}

struct Stored {
    summary: String,
    is_whole: bool,
}

fn ingest(arguments: &Arguments, problems: &mut Problems) -> Result<Stored, Diagnostic> {
    let (store, run) = (arguments.run.open()?, &arguments.run.run_id);
    let bounds = Bounds::new(&arguments.attach_root)?;
    let copies = tempfile::tempdir().map_err(no_scratch)?;
    let mut ingest = Ingest::new(run.clone(), store.address(), arguments.strict.into());
    for (index, path) in arguments.files.iter().enumerate() {
        let name = if path == Path::new("-") { "junit.xml".into() } else { path.to_string_lossy() };
        input::require_passed_run(path)?;
        // A pipe can be read only once, and what is stored must be what was parsed.
        let copy = copies.path().join(index.to_string());
        let input = keep_copy(path, &copy).map_err(|error| error.in_file(&name))?;
        let find = |written: &str| bounds.find(written, disk::parent(path));
        ingest.add((&name, copy), Artifact::file(&*name, input), find, problems)?;
    }
    let results = results_file(&ingest).map_err(no_scratch)?;
    let (place, mut is_repeat) = (arguments.run.place(), false);
    store.write_run(NewRun { id: run, uploads: ingest.uploads(), results }, &mut |already| {
        is_repeat = already.iter().any(|file| file.key == run.results_key());
        ingest.obsolete(already, arguments.replace, problems)
    })?;

    problems.extend(ingest.refused().iter().cloned());
    let earlier = if is_repeat { ", in place of its earlier results" } else { "" };
    let without = match ingest.refused().len() {
        0 => String::new(),
        refused => format!(", without {}", count(refused, "attachment")),
    };
    let summary = format!("Stored {} in {place}{earlier}{without}", ingest.summary());
    Ok(Stored { summary, is_whole: ingest.refused().is_empty() })
}

/// Copies an input to `copy`, and opens that.
fn keep_copy(path: &Path, copy: &Path) -> Result<io::BufReader<File>, Diagnostic> {
    let unreadable = |cause| Diagnostic::unreadable(path.display(), &cause);
    let mut input: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin().lock())
    } else {
        if path.is_dir() {
            return Err(Diagnostic::error("unreadable", "this is a folder").with_help(format!(
                "name its JUnit files, as in {}",
                path.join("*.xml").display()
            )));
        }
        let file = File::open(path).map_err(unreadable)?;
        check_size(file.metadata().map_err(unreadable)?.len())?;
        Box::new(file)
    };
    let (mut output, mut size) = (File::create(copy).map_err(no_scratch)?, 0);
    loop {
        // In steps, since a pipe does not tell its size.
        match io::copy(&mut input.by_ref().take(1 << 20), &mut output).map_err(unreadable)? {
            0 => return disk::open(copy).map_err(no_scratch),
            step => size += step,
        }
        check_size(size)?;
    }
}

fn results_file(ingest: &Ingest<PathBuf>) -> io::Result<File> {
    let mut output = BufWriter::new(tempfile::tempfile()?);
    ingest.write_results(&mut output)?;
    let mut file = output.into_inner()?;
    file.rewind().map(|()| file)
}

fn no_scratch(cause: io::Error) -> Diagnostic {
    unwritable(std::env::temp_dir().display(), &cause)
}
