//! Pages: the view model, and the one renderer and theme that draw it.
//!
//! Every verdict, percentage and first order on a page is settled here. The JavaScript in
//! `renderer/` only draws, searches and sorts. A new kind of evidence is a member of [`Page`] and
//! a view there.

pub(crate) mod coverage;
mod html;
mod requirements;
mod results;
mod statements;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use self::coverage::PageCoverage;
pub(crate) use self::html::{THEME, hash};
use self::requirements::PageRequirements;
use self::results::{PageLinkedFailures, PageResults};
pub(crate) use self::statements::FileStatements;
use self::statements::PageStatements;
use crate::base::words::{count, some_of};
use crate::formats::results::Results;
use crate::show::terminal::{BAD, FAINT, GOOD, paint};
use crate::show::verdict::accepted_stale;
use crate::{Code, Diagnostic, Problems};

/// Everything that a report shows. It is the renderer's input, and may change in any release.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Page {
    pub(crate) title: String,
    /// The worst of `findings`, and `unjudged` if there are none.
    pub(crate) status: PageStatus,
    /// What the verdict rests on, worst first.
    findings: Vec<PageFinding>,
    /// Errors first.
    problems: Vec<Diagnostic>,
    facts: Vec<PageText>,
    /// Each is the name of a file beside the page, and what it holds.
    links: Vec<PageText>,
    pub(crate) coverage: Option<PageCoverage>,
    pub(crate) statements: Option<PageStatements>,
    pub(crate) results: Option<PageResults>,
    linked_failures: Option<PageLinkedFailures>,
    requirements: Option<PageRequirements>,
    /// Whether `results` are just the failures of the last run, which lead the page.
    is_failed_run: bool,
}

/// How a page, or a part of it, stands. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PageStatus {
    /// No verdict could be reached.
    Error,
    Failed,
    /// No rule applies, so nothing has passed.
    Unjudged,
    Passed,
}

/// One part of the verdict, in a sentence.
#[derive(Debug, Serialize, JsonSchema)]
struct PageFinding {
    status: PageStatus,
    text: String,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageText {
    label: String,
    text: String,
}

impl Page {
    /// A page with nothing on it yet, which has not passed.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            status: PageStatus::Unjudged,
            findings: Vec::new(),
            problems: Vec::new(),
            facts: Vec::new(),
            links: Vec::new(),
            coverage: None,
            statements: None,
            results: None,
            linked_failures: None,
            requirements: None,
            is_failed_run: false,
        }
    }

    /// Runs `work` on this page, and lists the problems that it meets.
    #[must_use]
    pub fn filled(
        mut self,
        work: impl FnOnce(&mut Self, &mut Problems) -> Result<(), Diagnostic>,
    ) -> Self {
        let mut problems = Problems::default();
        let error = work(&mut self, &mut problems).err();
        self.add_problems(error.into_iter().chain(problems.into_vec()));
        if self.problems.iter().any(|one| one.is_any(&[Code::UnfinishedRun, Code::StaleReports])) {
            // What older reports say of the code is no pass of today's.
            for finding in self.findings.iter_mut().filter(|one| one.status == PageStatus::Passed) {
                finding.status = PageStatus::Unjudged;
                finding.text += ", in the older reports";
            }
        }
        self
    }

    /// Whether no error kept it from a verdict, be that good or bad.
    pub fn has_verdict(&self) -> bool {
        self.status != PageStatus::Error
    }

    pub fn problems(&self) -> &[Diagnostic] {
        &self.problems
    }

    /// For a terminal: what the verdict rests on.
    pub fn summary(&self) -> String {
        let line = |finding: &PageFinding| {
            let sign = match finding.status {
                PageStatus::Passed => paint(GOOD, "✓"),
                PageStatus::Unjudged => paint(FAINT, "-"),
                PageStatus::Failed | PageStatus::Error => paint(BAD, "✗"),
            };
            format!("{sign} {}\n", crate::show::terminal::inert(&finding.text))
        };
        self.findings.iter().map(line).collect()
    }

    /// Leads the page with the failures of the last run. Returns whether there are any.
    pub(crate) fn add_failed_run(&mut self, failures: &Results) -> bool {
        self.is_failed_run = !failures.cases.is_empty();
        if self.is_failed_run {
            let tests = count(failures.cases.len(), "test");
            let files = some_of(failures.suites.iter().map(|suite| &suite.name));
            self.find(
                PageStatus::Failed,
                format!("The last run failed: {tests} did not pass, in {files}"),
            );
            self.add_results(failures);
        }
        self.is_failed_run
    }

    /// Adds a sentence to the verdict.
    pub(crate) fn find(&mut self, status: PageStatus, text: impl Into<String>) {
        self.findings.push(PageFinding { status, text: text.into() });
        self.findings.sort_by_key(|finding| finding.status);
        self.status = self.findings.first().map_or(status, |worst| worst.status);
    }

    /// Lists each problem once. After an error the page has no verdict.
    pub(crate) fn add_problems(&mut self, problems: impl IntoIterator<Item = Diagnostic>) {
        let mut known: BTreeSet<_> = self.problems.iter().map(identity).collect();
        for problem in problems {
            if known.insert(identity(&problem)) {
                if !problem.is_error() && problem.is_any(&[Code::UnfinishedRun, Code::StaleReports])
                {
                    self.find(PageStatus::Unjudged, accepted_stale(&problem.message));
                }
                self.problems.push(problem);
            }
        }
        self.problems.sort_by_key(|problem| !problem.is_error());
        if self.has_verdict() && self.problems.iter().any(Diagnostic::is_error) {
            // Only the findings show without JavaScript, so they give the cause.
            let stale = self.problems.first().filter(|error| error.is(Code::StaleReports));
            let cause = stale.map(|error| format!(": {}", error.message)).unwrap_or_default();
            let text = match self.is_failed_run && stale.is_some() {
                true => "There is no verdict on coverage until the tests pass".into(),
                false => format!("The evidence is missing or cannot be trusted{cause}"),
            };
            self.find(PageStatus::Error, text);
        }
    }

    /// Changes each problem, and the advice on requirements.
    pub(crate) fn reword(
        &mut self,
        problem: fn(&mut Diagnostic),
        advice: fn(&'static str) -> &'static str,
    ) {
        self.problems.iter_mut().for_each(problem);
        self.requirements.iter_mut().for_each(|shown| shown.advice = shown.advice.map(advice));
    }

    pub(crate) fn add_fact(&mut self, label: impl Into<String>, text: impl Into<String>) {
        self.facts.push(PageText::new(label, text));
    }

    /// Links to a file in the page's own folder.
    pub(crate) fn add_link(&mut self, file: impl Into<String>, description: impl Into<String>) {
        self.links.push(PageText::new(file, description));
    }
}

fn identity(problem: &Diagnostic) -> (bool, &'static str, String) {
    (problem.is_error(), problem.code, problem.to_string())
}

impl PageStatus {
    fn of(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

impl PageText {
    fn new(label: impl Into<String>, text: impl Into<String>) -> Self {
        Self { label: label.into(), text: text.into() }
    }
}
