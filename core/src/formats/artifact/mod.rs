//! Artifacts: recognising, reading, converting and validating whatever a test run left behind.
//!
//! A new format is a variant and a row in `format.rs`, and a sign in `detect.rs`.

mod convert;
mod detect;
mod digests;
mod foreign;
mod format;
mod read;
mod recorded;
mod request;
mod results;
mod run_reader;
mod search;
mod validate;
mod visit;

use std::io::BufRead;

pub use convert::{Conversion, Document, Options, Output};
pub(crate) use detect::belongs_to_report_set;
pub use detect::is_index;
pub use format::Format;
pub(crate) use read::{EmptyReports, read_as as read_prepared};
pub use read::{Reading, read_coverage};
pub(crate) use recorded::guess_roots;
pub(crate) use results::{ResultsReading, read_results};
pub(crate) use run_reader::RunReader;
pub(crate) use search::{may_be_report, survey};
pub use validate::{Validated, Validation, validate};

use crate::formats::coverage::Coverage;
use crate::formats::coverage::model::FileCoverage;
use crate::{Code, Diagnostic, Folder, ProjectPath};

/// A file or a folder, with the name that messages give it.
pub struct Artifact<'a> {
    name: String,
    content: Content<'a>,
    /// Where it lies, if its name does not say so: an absolute path, or one from the project's root.
    location: Option<String>,
}

enum Content<'a> {
    File(Box<dyn BufRead + 'a>),
    Folder(Box<dyn Folder + 'a>),
}

impl<'a> Artifact<'a> {
    pub fn file(name: impl Into<String>, input: impl BufRead + 'a) -> Self {
        Self { name: name.into(), content: Content::File(Box::new(input)), location: None }
    }

    pub fn folder(name: impl Into<String>, folder: impl Folder + 'a) -> Self {
        Self { name: name.into(), content: Content::Folder(Box::new(folder)), location: None }
    }

    /// Says where it lies, which helps to place its paths. Otherwise its name is taken for that.
    #[doc(hidden)]
    #[must_use]
    pub fn lying_at(self, location: impl Into<String>) -> Self {
        Self { location: Some(location.into()), ..self }
    }

    pub(crate) fn location(&self) -> &str {
        self.location.as_deref().unwrap_or(&self.name)
    }

    /// Whether this is itself a per-test folder.
    pub(crate) fn is_report_set(&self) -> bool {
        self.as_folder().is_some_and(|(_, folder)| {
            let files = folder.files().unwrap_or_default();
            super::per_test::find_report_sets(folder, &files).contains(&ProjectPath::default())
        })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The name and the content, if this is a folder.
    pub(crate) fn as_folder(&self) -> Option<(&str, &dyn Folder)> {
        match &self.content {
            Content::Folder(folder) => Some((&self.name, &**folder)),
            Content::File(_) => None,
        }
    }
}

pub(crate) fn empty_file() -> Diagnostic {
    Code::Empty
        .error("the file is empty")
        .with_help("check that the tool which wrote it ran to its end")
}

pub(crate) fn no_tests() -> Diagnostic {
    Code::NoTests
        .warning("there is no test case")
        .with_help("check that the runner found its tests")
}

/// Refuses files whose covered lines only totals tell of. In a list of lines they would be missed.
pub(crate) fn require_listed_hits<'c>(
    mut files: impl Iterator<Item = (&'c ProjectPath, &'c FileCoverage)>,
) -> Result<(), Diagnostic> {
    let Some((path, _)) = files.find(|(_, file)| file.has_unlisted_hits()) else { return Ok(()) };
    let message = format!("the coverage says how much of `{path}` ran, but not which lines");
    Err(Diagnostic::error("cannot-convert", message)
        .with_help("have the coverage tool write a format that has a count for each line"))
}

pub fn require_executable_line(coverage: &Coverage) -> Result<(), Diagnostic> {
    if coverage.files.values().any(|file| file.executable_count() > 0) {
        return Ok(());
    }
    Err(Diagnostic::error("no-coverage", "the coverage has no executable line of this project")
        .with_help("check which files the coverage tool is set to measure"))
}
