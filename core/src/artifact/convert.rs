//! Merges artifacts and writes them in another format, inventing nothing.

use std::io::{self, Write};

use super::format::{Format, Need, Target, WriteText, Writer, names};
use super::{Artifact, read};
use crate::coverage::model::{Attribution, Coverage, TestName};
use crate::{Diagnostic, Problems, Project, ProjectPath};

/// What a conversion may be told besides its target.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// The format of the inputs, in place of detection.
    pub from: Option<Format>,
    /// The test to credit with every covered line.
    pub test: Option<&'a str>,
    /// Where the project was when the inputs were written.
    pub recorded_root: Option<&'a str>,
}

/// A conversion under way. Inputs are merged one by one, so memory does not grow with their number.
pub struct Conversion<'a> {
    project: &'a Project<'a>,
    to: Format,
    writer: Writer,
    options: Options<'a>,
    merged: Option<Coverage>,
}

/// The result of a conversion.
pub enum Output {
    File(Document),
    /// Each file's path in the folder, and its bytes.
    Folder(Vec<(ProjectPath, Vec<u8>)>),
}

/// A file that is ready to be streamed out.
pub struct Document {
    coverage: Coverage,
    write: WriteText,
}

impl<'a> Conversion<'a> {
    pub fn new(
        to: Format,
        project: &'a Project<'a>,
        options: Options<'a>,
    ) -> Result<Self, Diagnostic> {
        let writer = to.writer().ok_or_else(|| {
            Diagnostic::error("unknown-format", format!("Parity does not write {to}"))
                .with_help(format!("it writes {}", names(Format::writable())))
        })?;
        let fault = match options.test {
            Some(test) if test.trim().is_empty() => "the name given with --test is empty",
            None if matches!(writer.needs, Need::OneTest) => {
                "a report belongs to one test, and none is named"
            }
            _ => return Ok(Self { project, to, writer, options, merged: None }),
        };
        Err(Diagnostic::error("needs-test", fault)
            .with_help("pass --test ID to credit every covered line to that test"))
    }

    pub fn add(
        &mut self,
        artifact: Artifact<'_>,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        let (name, Options { from, test, recorded_root }) = (artifact.name.clone(), self.options);
        let mut coverage =
            read::read_as(artifact, from, self.project, recorded_root, problems)?.coverage;
        if matches!(self.writer.needs, Need::TestNames) && test.is_none() {
            self.resolve_labels(&mut coverage);
            self.require_test_names(&coverage).map_err(|error| error.in_file(name))?;
        }
        match &mut self.merged {
            Some(merged) => merged.merge(coverage),
            None => self.merged = Some(coverage),
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Output, Diagnostic> {
        let mut coverage = self.merged.unwrap_or_default();
        super::require_executable_line(&coverage)?;
        if let Need::Lines(can_hold) = self.writer.needs {
            can_hold(&coverage)?;
        }
        if let Some(test) = self.options.test {
            credit(&mut coverage, &test.into());
        }
        Ok(match self.writer.target {
            Target::Text(write) => Output::File(Document { coverage, write }),
            Target::Folder(write) => Output::Folder(write(&coverage)),
        })
    }

    /// Keeps the labels that name a file of the project, as tests.
    fn resolve_labels(&self, coverage: &mut Coverage) {
        if coverage.attribution != Attribution::Labels {
            return;
        }
        coverage.tests.retain(|label| self.project.contains(label));
        for file in coverage.files.values_mut() {
            file.tests.retain(|label, _| coverage.tests.contains(label));
        }
        coverage.attribution = Attribution::Tests;
    }

    fn require_test_names(&self, coverage: &Coverage) -> Result<(), Diagnostic> {
        let unclaimed = coverage.files.iter().find_map(|(path, file)| {
            let mut claimed: Vec<_> =
                file.tests.values().flatten().chain(&file.outside_tests).collect();
            claimed.sort_unstable();
            Some((path, file.covered_lines().find(|line| claimed.binary_search(&line).is_err())?))
        });
        let lack = match unclaimed {
            _ if coverage.tests.is_empty() => "this input names no test of the project".into(),
            Some((path, line)) => format!("this input does not say which test ran {path}:{line}"),
            None => return Ok(()),
        };
        Err(Diagnostic::error("needs-test", format!("{} needs test names, and {lack}", self.to))
            .with_help(
                "if it comes from one test, pass --test ID; `parity test` records each test",
            ))
    }
}

impl Document {
    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        (self.write)(&self.coverage, output)
    }
}

/// Makes `test` the only test, and the one that ran every covered line.
fn credit(coverage: &mut Coverage, test: &TestName) {
    for file in coverage.files.values_mut() {
        let lines: Vec<_> = file.covered_lines().collect();
        file.tests = (!lines.is_empty()).then(|| (test.clone(), lines)).into_iter().collect();
        file.outside_tests.clear();
    }
    coverage.tests = [test.clone()].into();
    coverage.attribution = Attribution::Tests;
}
