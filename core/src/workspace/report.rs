//! A project's check, test results and requirements on one page.

use super::loading::LoadedCoverage;
use super::{CoverageChoice, TraceOptions, Workspace};
use crate::base::words::some_of;
use crate::formats::test_logs;
use crate::judge::ownership::{self, CheckOptions};
use crate::judge::trace::Request;
use crate::show::page::{Page, PageStatus};
use crate::{Code, Diagnostic, Problems};

/// These mean that there is no coverage to judge, and not that anything is damaged.
const UNUSABLE: [Code; 4] =
    [Code::NoCoverage, Code::StaleReports, Code::UnfinishedRun, Code::NoAttribution];

impl Workspace<'_> {
    /// Puts the check, the test results and the requirements on a page, as `parity report` does.
    /// Call it inside [`Page::filled`], which puts an error on the page too.
    ///
    /// Results that the caller gives are shown whatever the state of the coverage.
    pub fn report(
        &self,
        page: &mut Page,
        coverage: CoverageChoice<'_>,
        check: &CheckOptions,
        trace: TraceOptions<'_>,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        let load = |problems: &mut Problems| self.load(coverage.with_digests(), problems);
        self.report_on(page, load, check, trace, problems)
    }

    /// As [`Self::report`], for the viewer, which also lists what `load` has read.
    pub(super) fn report_on<'c>(
        &self,
        page: &mut Page,
        load: impl FnOnce(&mut Problems) -> Result<LoadedCoverage<'c>, Diagnostic>,
        check: &CheckOptions,
        trace: TraceOptions<'_>,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        if trace.results.is_empty() {
            let has_failed = self.add_failed_run(page);
            let loaded = load(problems)?;
            self.add_check(page, &loaded, check, problems)?;
            // The results that were kept are those of an earlier run, in which all passed.
            return if has_failed {
                Ok(())
            } else {
                self.add_trace(page, Some(&loaded), check, trace, problems)
            };
        } else if self.layout().is_err() {
            return self.add_trace(page, None, check, trace, problems);
        }
        if let Some(failure) =
            self.outcome().ok().flatten().filter(|outcome| outcome.failed().next().is_some())
        {
            page.find(
                PageStatus::Failed,
                format!("In the last `parity test`, {} failed", some_of(failure.failed())),
            );
        }
        let checked = load(problems)
            .and_then(|loaded| self.add_check(page, &loaded, check, problems).map(|()| loaded));
        match &checked {
            Err(error) if error.is_any(&UNUSABLE) => {
                page.find(
                    PageStatus::Unjudged,
                    format!("Coverage is not judged: {}", error.message),
                );
                problems.push(Diagnostic {
                    severity: crate::Severity::Warning,
                    code: "coverage-unjudged",
                    ..error.clone()
                });
            }
            Err(error) => page.add_problems([error.clone()]),
            Ok(_) => {}
        }
        self.add_trace(page, checked.as_ref().ok(), check, trace, problems)
    }

    /// Shows the tests that did not pass in the last `parity test`. Returns whether there are any.
    fn add_failed_run(&self, page: &mut Page) -> bool {
        // Reading the coverage reports an outcome that is damaged.
        let Ok(Some(outcome)) = self.outcome() else { return false };
        page.add_failed_run(&test_logs::failures(&outcome, self.folder))
    }

    fn add_check(
        &self,
        page: &mut Page,
        loaded: &LoadedCoverage<'_>,
        check: &CheckOptions,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        let verdict = ownership::check(self.layout()?, &loaded.reading, check, problems)?;
        page.add_check(self.project(), &loaded.reading, verdict);
        Ok(())
    }

    /// The check has refused stale reports by now, or has been told to accept them.
    fn add_trace(
        &self,
        page: &mut Page,
        checked: Option<&LoadedCoverage<'_>>,
        check: &CheckOptions,
        trace: TraceOptions<'_>,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        let request = self.request(checked, trace)?;
        let (changes, is_known_fresh) =
            (request.changes.or(check.changes.as_ref()), !check.allow_stale);
        page.add_trace(Request { allow_stale: true, is_known_fresh, changes, ..request }, problems)
    }
}
