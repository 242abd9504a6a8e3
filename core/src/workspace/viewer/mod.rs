//! What the viewer makes of whatever files it is given.
//!
//! A project among them decides the verdict, or else a Go bundle, or else the reports themselves.
//! Test results count wherever they lie outside a project, and every file that is not read is named.

mod advice;
mod download;
mod go_module;
mod inputs;
mod picked;
mod project;
mod reports;
#[cfg(test)]
mod tests;
mod unread;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::download::download;
use self::inputs::Input;
use self::picked::Picked;
use self::unread::{Ledger, Unread};
use crate::formats::artifact::Format;
use crate::formats::per_test::RunOutcome;
use crate::formats::test_logs;
use crate::show::page::coverage::PageCoverage;
use crate::show::page::{Page, PageStatus};
use crate::{Code, Diagnostic, Folder, Problems, ProjectPath, Severity};

/// Whether some files are valid, and the page that shows them.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Inspection {
    /// The one word that stands for all of it.
    headline: Headline,
    /// It lists every problem.
    page: Page,
    artifacts: Vec<InspectedArtifact>,
    /// What was given and has no part in the verdict. Reports come first.
    unread: Vec<Unread>,
    /// The formats that [`download`] can be asked for.
    downloads: Vec<&'static str>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Headline {
    /// A file is damaged, or is no report.
    Invalid,
    /// No verdict could be reached.
    Error,
    Failed,
    /// The files are sound, and no rule judges them.
    Valid,
    Passed,
}

#[derive(Debug, Serialize, JsonSchema)]
struct InspectedArtifact {
    path: ProjectPath,
    /// Null if it was not recognised.
    format: Option<&'static str>,
    valid: bool,
    /// Whether it records digests of its files, and they all match.
    verified: bool,
    /// For a folder of separate reports, those that were read.
    reports: Vec<ProjectPath>,
}

/// Validates and shows the project, the Go bundle or the reports among `files`, at any depth.
pub fn inspect(files: &dyn Folder) -> Inspection {
    let (mut artifacts, mut writable) = (Vec::new(), Vec::from_iter(Format::writable()));
    let (mut unread, mut is_project) = (Vec::new(), false);
    let mut page = Page::new("No files").filled(|page, problems| {
        let picked = &Picked::new(files)?;
        page.title = picked.title();
        is_project = picked.is_project();
        let ledger = &mut Ledger::default();
        let inputs = &inputs::find(picked, ledger)?;
        let (artifacts, writable) = (&mut artifacts, &mut writable);
        let shown = Inspector { picked, inputs, page, artifacts, writable, ledger, problems }.run();
        unread = ledger.unread(picked);
        shown
    });
    advice::fit_page(&mut page);
    let coverage = page.coverage.as_ref();
    let is_offered = |format: &Format| match format {
        _ if !page.has_verdict() => false,
        // It needs the name of a test.
        Format::Report => false,
        Format::PerTest | Format::ParityJson => coverage.is_some_and(PageCoverage::names_tests),
        _ if format.holds_results() => page.results.is_some(),
        _ => coverage.is_some() || page.statements.is_some(),
    };
    let downloads = writable.into_iter().filter(is_offered).map(Format::name).collect();
    let headline = match page.status {
        _ if artifacts.iter().any(|artifact| !artifact.valid) => Headline::Invalid,
        PageStatus::Error => Headline::Error,
        PageStatus::Failed => Headline::Failed,
        // A project has rules. If they could not judge it, `parity check` has no verdict.
        PageStatus::Unjudged if is_project => Headline::Error,
        PageStatus::Unjudged => Headline::Valid,
        PageStatus::Passed => Headline::Passed,
    };
    Inspection { headline, page, artifacts, unread, downloads }
}

struct Inspector<'a> {
    picked: &'a Picked<'a>,
    inputs: &'a [Input],
    page: &'a mut Page,
    artifacts: &'a mut Vec<InspectedArtifact>,
    writable: &'a mut Vec<Format>,
    ledger: &'a mut Ledger,
    problems: &'a mut Problems,
}

impl Inspector<'_> {
    fn run(&mut self) -> Result<(), Diagnostic> {
        self.require_passed_runs()?;
        let shown = match self.picked.config(self.problems)? {
            Some(config) => self.show_project(config),
            None => self.show_reports(),
        };
        for input in self.inputs {
            let is_it = |one: &&mut InspectedArtifact| {
                one.path == input.path && one.format == input.format()
            };
            let is_read =
                |path: &&ProjectPath| **path != input.path && !self.ledger.is_passed_over(path);
            if let Some(listed) = self.artifacts.iter_mut().find(is_it) {
                listed.reports = input.reports.keys().filter(is_read).cloned().collect();
            }
        }
        shown
    }

    /// Refuses a per-test folder whose last run failed, and shows the failures as a report does.
    fn require_passed_runs(&mut self) -> Result<(), Diagnostic> {
        for set in self.inputs.iter().filter(|input| input.is_set()) {
            // Validation reports an outcome that is damaged.
            let Ok(Some(outcome)) = RunOutcome::read(&self.picked.beneath(&set.path)) else {
                continue;
            };
            if let Err(error) = outcome.require_passed() {
                let logs = self.picked.logs_beside(&set.path);
                self.page.add_failed_run(&test_logs::failures(&outcome, &logs));
                for other in self.inputs.iter().filter(|other| !std::ptr::eq(*other, set)) {
                    self.ledger.pass_over(&other.path, "A failed run leaves no verdict to add to.");
                }
                return Err(if set.path.is_root() { error } else { error.in_file(&set.path) });
            }
        }
        Ok(())
    }

    /// Lists a Go bundle, and gives its page.
    fn verify_bundle(&mut self, path: &ProjectPath) -> Result<Page, Diagnostic> {
        let shown = crate::show::go::page(&self.picked.beneath(path), self.problems);
        let valid = shown.as_ref().is_ok_and(Page::has_verdict);
        self.list(path, Some(Format::GoBundle.name()), valid, valid);
        shown
    }

    fn list(
        &mut self,
        path: &ProjectPath,
        format: Option<&'static str>,
        valid: bool,
        verified: bool,
    ) {
        let (path, reports) = (path.clone(), Vec::new());
        self.artifacts.push(InspectedArtifact { path, format, valid, verified, reports });
    }

    /// Nobody asked for the requirements that were found, so coverage with no results keeps its verdict.
    fn unless_only_untraced(&mut self, traced: Result<(), Diagnostic>) -> Result<(), Diagnostic> {
        match traced {
            Err(error) if error.is(Code::NoResults) && self.page.coverage.is_some() => {
                self.problems.push(Diagnostic { severity: Severity::Warning, ..error });
                Ok(())
            }
            traced => traced,
        }
    }
}

/// A folder that lacks the kind of report that was asked for is no error here.
fn unless_absent<T>(result: Result<T, Diagnostic>) -> Result<Option<T>, Diagnostic> {
    match result {
        Err(error) if error.is(Code::NoReport) => Ok(None),
        result => result.map(Some),
    }
}
