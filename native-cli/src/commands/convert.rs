//! `parity convert`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use parity_core::artifact::{Conversion, Document, Format, Options, Output};
use parity_core::internal::{RunOutcome, list_project};
use parity_core::{Diagnostic, Folder, MemoryFolder, Problems, Project, ProjectPath, per_test};

use crate::disk::DiskFolder;
use crate::exit::Exit;
use crate::project::DiskProject;
use crate::publish::{self, Access, StagedFolder};
use crate::{console, input};

const EXAMPLES: &str = "\
Examples:
  parity convert coverage/lcov.info --to cobertura -o coverage.xml
  parity convert shards/ --to lcov -o merged.info
  parity convert coverage.json --to per-test -o .parity/per-test
  parity convert clover.xml --to report --test 'Tests\\CartTest' --recorded-root /app
  parity convert junit.xml --to results -o results.json
  go test -json ./... | parity convert - --to junit -o junit.xml

Exit status: 0 converted, whatever the tests did; 2 not.";

/// Merge coverage reports or test results, and write them in another format
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Reports, folders of reports, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The format to write
    #[arg(long, value_name = "NAME", value_parser = one_of(Format::writable()))]
    to: Format,
    /// Write here, atomically, and not to standard output
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// The format to read, which is otherwise told from the content
    #[arg(long, value_name = "NAME", value_parser = one_of(Format::readable()))]
    from: Option<Format>,
    /// Credit every covered line to this test
    #[arg(long, value_name = "ID")]
    test: Option<String>,
    /// The project, which written paths are relative to
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
    /// Where the project was when the inputs were written, if it cannot be inferred
    #[arg(long, value_name = "PATH")]
    recorded_root: Option<String>,
    /// Read JUnit to the letter of the wire contract: no version means no links
    #[arg(long)]
    strict: bool,
}

fn one_of(formats: impl Iterator<Item = Format>) -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(formats.map(Format::name)).try_map(|name| name.parse::<Format>())
}

pub(crate) fn run(arguments: &Arguments) -> Exit {
    match convert(arguments) {
        Ok(()) => Exit::Success,
        Err(error) => {
            console::report(&error);
            Exit::Trouble
        }
    }
}

fn convert(arguments: &Arguments) -> Result<(), Diagnostic> {
    let destination = arguments.output.as_deref().filter(|path| !is_standard_output(path));
    if arguments.to.is_folder() && destination.is_none() {
        let message = format!("{} is a folder, so it cannot go to standard output", arguments.to);
        return Err(Diagnostic::error("needs-output", message).with_help("pass -o DIR"));
    }
    let (folder, no_files) = (DiskProject::at(&arguments.root)?, MemoryFolder::new());
    // Results have no paths to place, so the project need not be listed.
    let project = match arguments.to.holds_results() {
        true => Project::new(None, &no_files)?,
        false => list_project(&folder, &[])?,
    };
    let mut options = Options::default();
    options.from = arguments.from;
    options.test = arguments.test.as_deref();
    options.recorded_root = arguments.recorded_root.as_deref();
    options.strictness = arguments.strict.into();
    let mut conversion = Conversion::new(arguments.to, &project, options)?;
    for path in &arguments.inputs {
        let mut problems = Problems::default();
        let added = conversion.add(input::current(path)?, &mut problems);
        console::report_all(problems);
        added?;
    }
    // The process ends next, which is quicker than freeing a large model piece by piece.
    match (&*ManuallyDrop::new(conversion.finish()?), destination) {
        (Output::File(document), Some(path)) => write_file(path, document),
        (Output::File(document), None) => console::write_result(|stdout| document.write(stdout)),
        (Output::Folder(files), path) => write_folder(path.unwrap_or(Path::new("-")), files),
    }
}

/// Opened by name, these would lose the position and mode that the shell gave standard output.
fn is_standard_output(path: &Path) -> bool {
    ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].iter().any(|name| path == Path::new(name))
}

fn write_file(path: &Path, document: &Document) -> Result<(), Diagnostic> {
    let is_descriptor = path == Path::new("/dev/stderr") || path.starts_with("/dev/fd");
    if is_descriptor || fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        // A device or a pipe must be written to, never replaced. A folder fails here.
        let written = File::options().append(true).open(path).and_then(|file| {
            let mut output = BufWriter::new(file);
            document.write(&mut output).and_then(|()| output.flush())
        });
        return written.map_err(|cause| publish::unwritable(path.display(), &cause));
    }
    publish::file(&behind_links(path), Access::Shared, |output| document.write(output))
}

fn write_folder(path: &Path, files: &[(ProjectPath, Vec<u8>)]) -> Result<(), Diagnostic> {
    let destination = behind_links(path);
    let staged = StagedFolder::begin(&destination)?;
    let existing = DiskFolder(destination.clone());
    let is_empty = || destination.is_dir() && existing.files().is_ok_and(|files| files.is_empty());
    if destination.exists() && !is_empty() && !per_test::is_report_set(&existing) {
        let message = "this is not a per-test folder, and replacing it would delete what it holds";
        return Err(Diagnostic::error("unsafe-path", message)
            .in_file(path.display())
            .with_help("choose a new or empty folder"));
    }
    files.iter().try_for_each(|(name, bytes)| staged.write(name, bytes))?;
    // Converting older coverage mends no test that failed here.
    if let Some(failed) =
        RunOutcome::read(&existing).ok().flatten().filter(|one| one.require_passed().is_err())
    {
        staged
            .write(&ProjectPath::parse(RunOutcome::FILE).unwrap_or_default(), &failed.to_bytes())?;
    }
    staged.publish()
}

/// What a link points to is replaced, and the link stays.
fn behind_links(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.components().collect())
}
