//! Merges artifacts and writes them in another format, inventing nothing.

use std::io::{self, Write};

use super::format::{Format, Need, Target, WriteText, Writer, names};
use super::{Artifact, EmptyReports, Reading, read, results};
use crate::base::words::some_of;
use crate::formats::coverage::model::{Attribution, Coverage, TestName};
use crate::formats::results::{Results, Strictness};
use crate::source::test_names::{Owner, TestFiles};
use crate::{Diagnostic, Problems, Project, ProjectPath};

/// What a conversion may be told besides its target.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options<'a> {
    /// The format of the inputs, in place of detection.
    pub from: Option<Format>,
    /// The test to credit with every covered line.
    pub test: Option<&'a str>,
    /// Where the project was when the inputs were written.
    pub recorded_root: Option<&'a str>,
    /// How closely JUnit must follow the wire contract.
    pub strictness: Strictness,
}

/// A conversion under way. Coverage is merged input by input, so memory does not grow with their number.
pub struct Conversion<'a> {
    project: &'a Project<'a>,
    to: Format,
    writer: Writer,
    options: Options<'a>,
    merged: Option<Reading>,
    empty: EmptyReports,
    results: Results,
}

/// The result of a conversion.
pub enum Output {
    File(Document),
    /// Each file's path in the folder, and its bytes.
    Folder(Vec<(ProjectPath, Vec<u8>)>),
}

/// A file that is ready to be streamed out.
pub struct Document(Content);

enum Content {
    Coverage(Coverage, WriteText<Coverage>),
    Results(Results, WriteText<Results>),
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
        if to.holds_results() && options.test.is_some() {
            let message = format!("--test credits covered lines, and {to} holds test results");
            return Err(Diagnostic::error("cannot-convert", message).with_help("leave it out"));
        }
        let fault = match options.test {
            Some(test) if test.trim().is_empty() => "the name given with --test is empty",
            None if matches!(writer, Writer::Coverage(Need::OneTest, _)) => {
                "a report belongs to one test, and none is named"
            }
            _ => {
                return Ok(Self {
                    project,
                    to,
                    writer,
                    options,
                    merged: None,
                    empty: EmptyReports::default(),
                    results: Results::default(),
                });
            }
        };
        Err(Diagnostic::error("needs-test", fault)
            .with_help("pass --test ID to credit every covered line to that test"))
    }

    pub fn add(
        &mut self,
        artifact: Artifact<'_>,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        let (name, Options { from, test, recorded_root, .. }) =
            (artifact.name.clone(), self.options);
        let Writer::Coverage(needs, _) = self.writer else {
            return self.add_results(artifact, problems);
        };
        let read = read::read_as(artifact, from, self.project, recorded_root, &|_| {}, problems);
        let reading = self.empty.set_aside(read)?;
        if reading.is_some() || self.merged.is_some() {
            self.empty.warn(problems);
        }
        let Some(mut reading) = reading else { return Ok(()) };
        // No other format can say that the last run failed.
        reading.require_passed_run()?;
        if matches!(needs, Need::TestNames) && test.is_none() {
            self.resolve_labels(&mut reading.coverage);
            self.require_test_names(&reading.coverage).map_err(|error| error.in_file(&name))?;
        }
        problems
            .extend(self.missing_sources(&reading.coverage).map(|warning| warning.in_file(&name)));
        match &mut self.merged {
            Some(merged) => merged.merge(reading).map_err(|error| error.in_file(name))?,
            None => self.merged = Some(reading),
        }
        Ok(())
    }

    /// Warns of paths that the project lacks, unless it is not at hand or an earlier input had them.
    fn missing_sources(&self, coverage: &Coverage) -> Option<Diagnostic> {
        const TRIES: usize = 16;
        let project = Some(self.project).filter(|project| !project.files().is_empty())?;
        let is_new = |path| {
            self.merged.as_ref().is_none_or(|merged| !merged.coverage.files.contains_key(path))
        };
        let mut missing = Vec::new();
        for path in
            coverage.files.keys().filter(|path| !project.contains(path.as_str()) && is_new(*path))
        {
            // What git ignores is not listed, but may be there. After some misses the rest is not tried.
            if missing.len() >= TRIES || project.folder().open(path).is_err() {
                missing.push(path);
            }
        }
        let message = match &missing[..] {
            [] => return None,
            [path] => format!("`{path}` is written, but the project has no such file"),
            [path, ..] => format!(
                "{} paths are written that the project does not have, such as `{path}`",
                missing.len()
            ),
        };
        let help = "give the project's folder with `--root DIR`, or say where it was with `--recorded-root PATH`";
        Some(Diagnostic::warning("missing-source", message).with_help(help))
    }

    fn add_results(
        &mut self,
        artifact: Artifact<'_>,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        let (name, Options { from, strictness, .. }) = (artifact.name.clone(), self.options);
        let read = results::read_as(artifact, from, strictness, problems)?.results;
        let faults = read.suites.iter().flat_map(|suite| &suite.faults);
        let lost: Vec<_> = faults.map(|fault| &fault.message).collect();
        if self.to == Format::Results && !lost.is_empty() {
            let message =
                format!("what failed outside any test has no object of its own: {}", some_of(lost));
            let warning = Diagnostic::warning("suite-failure", message).in_file(&name);
            problems.push(warning.with_help("`--to junit` shows it as a failing case"));
        } else if read.cases.is_empty() && lost.is_empty() {
            problems.push(super::no_tests().in_file(&name));
        }
        self.results.append_within_limit(read).map_err(|error| error.in_file(name))
    }

    pub fn finish(self) -> Result<Output, Diagnostic> {
        let (needs, target) = match self.writer {
            Writer::Coverage(needs, target) => (needs, target),
            Writer::Results(write) => {
                return Ok(Output::File(Document(Content::Results(self.results, write))));
            }
        };
        self.empty.refuse()?;
        let mut coverage = self.merged.map(|merged| merged.coverage).unwrap_or_default();
        super::require_executable_line(&coverage)?;
        if let Need::Lines(can_hold) = needs {
            can_hold(&coverage)?;
        } else if self.to != Format::ParityJson {
            // Only Parity JSON has room for a producer's own figure.
            super::require_listed_hits(coverage.files.iter())?;
        }
        if let Some(test) = self.options.test {
            credit(&mut coverage, &test.into());
        }
        Ok(match target {
            Target::Text(write) => Output::File(Document(Content::Coverage(coverage, write))),
            Target::Folder(write) => Output::Folder(write(&coverage)),
        })
    }

    /// Keeps the labels that resolve to one file of the project, as tests.
    fn resolve_labels(&self, coverage: &mut Coverage) {
        if coverage.attribution != Attribution::Labels {
            return;
        }
        let files = TestFiles::of_project(self.project);
        coverage.tests.retain(|label| match files.owner(label) {
            // A label such as `cart` is more likely about the source of that name than a test.
            Owner::File(path) => path.as_str() == &**label || !coverage.files.contains_key(path),
            Owner::Tie(_) | Owner::Nobody => false,
        });
        for file in coverage.files.values_mut() {
            file.tests.open().retain(|label, _| coverage.tests.contains(label));
        }
        coverage.attribution = Attribution::Tests;
    }

    fn require_test_names(&self, coverage: &Coverage) -> Result<(), Diagnostic> {
        let unclaimed = coverage.files.iter().find_map(|(path, file)| {
            let mut claimed: Vec<_> =
                file.tests.all().chain(file.outside_tests.iter().copied()).collect();
            claimed.sort_unstable();
            Some((path, file.covered_lines().find(|line| claimed.binary_search(line).is_err())?))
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
        match &self.0 {
            Content::Coverage(coverage, write) => write(coverage, output),
            Content::Results(results, write) => write(results, output),
        }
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
