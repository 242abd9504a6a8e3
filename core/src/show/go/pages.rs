//! `index.html` and `test_output.html`.

use crate::formats::bundle::statements::weigh;
use crate::formats::bundle::verdict::Outcome;
use crate::formats::bundle::{BundleFile, Report};
use crate::formats::go_events::{add_run_output, place_of, starts_a_panic};
use crate::formats::results::{Results, Status};
use crate::show::page::{FileStatements, Page, PageStatus};

const COVERAGE_PAGE: &str = "Source, marked by coverage";

impl Report {
    pub(super) fn index_page(&self) -> Page {
        let mut page = self.verdict_page();
        self.add_run(&mut page);
        if self.outcome() != Outcome::Passed && !self.has_given_up(BundleFile::TestPage) {
            page.link_failures(&self.page_results(), BundleFile::TestPage.name());
        }
        self.add_statements(&mut page, self.file_names(), self.has_coverage_page());
        let mut files: Vec<_> = self.files().collect();
        files.sort_by_key(|file| (*file != BundleFile::TestPage, file.is_raw()));
        for file in files {
            let description = match file {
                BundleFile::TestPage => "Every test, with its output",
                BundleFile::CoveragePage => COVERAGE_PAGE,
                BundleFile::Junit => "JUnit XML, for a CI service",
                BundleFile::Summary => "The results as JSON",
                BundleFile::Events => "Raw events of go test",
                BundleFile::Stderr => "Raw standard error",
                BundleFile::Profile => "Raw cover profile",
                BundleFile::RunStatus => "How go test ended, and the digests of the raw files",
                BundleFile::Index | BundleFile::Manifest => continue,
            };
            page.add_link(file.name(), description);
        }
        page
    }

    pub(super) fn test_page(&self) -> Page {
        let mut page = self.verdict_page();
        self.add_run(&mut page);
        page.add_results(&self.page_results());
        page.add_link(BundleFile::Index.name(), "The overview, and the other files of this run");
        if self.has_coverage_page() {
            page.add_link(BundleFile::CoveragePage.name(), COVERAGE_PAGE);
        }
        page
    }

    /// The verdict, its causes and the totals.
    pub(super) fn verdict_page(&self) -> Page {
        let mut page = Page::new(self.settings.redactor.text(&self.settings.title));
        for finding in self.findings() {
            let status = match finding.outcome {
                // "go test exited with status 0" is no good news beside a missed minimum.
                Outcome::Passed if self.outcome() != Outcome::Passed => PageStatus::Unjudged,
                Outcome::Passed => PageStatus::Passed,
                Outcome::Failed => PageStatus::Failed,
                Outcome::Incomplete => PageStatus::Error,
            };
            page.find(status, finding.text);
        }
        self.totals().into_iter().for_each(|(name, value)| page.add_fact(name, value));
        page
    }

    /// The problems, and how the run was started.
    pub(super) fn add_run(&self, page: &mut Page) {
        page.add_problems(self.diagnostics());
        if let Some(status) = &self.status {
            let redactor = &self.settings.redactor;
            let folder = status.work_dir.as_ref().map(|folder| redactor.text(folder));
            add_command(page, &redactor.words(&status.command), folder.as_deref());
        }
        self.add_start(page);
    }

    pub(super) fn add_start(&self, page: &mut Page) {
        let started = self.status.iter().flat_map(|status| &status.started_at);
        started.for_each(|time| page.add_fact("Started", time));
    }

    /// The results, in which each failure has its cause in its message.
    pub(super) fn page_results(&self) -> Results {
        // Where Go failed before any package, its standard error is all that says why.
        let is_unexplained = !self.run.has_failure() && !self.stderr.is_empty();
        let has_failed = self.facts().child.is_some_and(|status| status != 0);
        let faults = (is_unexplained && has_failed).then(|| self.faults()).into_iter().flatten();
        let mut results =
            self.run.linked_results(faults.filter(|fault| &*fault.name == "[exit status]"));
        add_run_output(&mut results, &self.stderr);
        for fault in results.suites.iter_mut().flat_map(|suite| &mut suite.faults) {
            let mut lines = fault.trace.lines();
            let panic = lines.clone().find(|line| starts_a_panic(line));
            let cause = match &*fault.name {
                "[exit status]" => lines.next(),
                _ => panic.or_else(|| lines.find(|line| place_of(line).is_some())),
            };
            if let Some(cause) = cause {
                // The compiler's line names the file, and a phone has no room for the package too.
                let what =
                    if &*fault.name == "[build]" { "does not build" } else { &fault.message };
                fault.message = format!("{what}: {}", cause.trim()).into();
            }
        }
        // A panic in another goroutine leaves the running test with no end.
        let unended = results.cases.iter_mut().filter(|case| case.status == Status::Incomplete);
        for note in unended.flat_map(|case| &mut case.notes) {
            let panic = note.text.lines().find(|line| starts_a_panic(line));
            if let (Some(message), Some(panic)) = (&mut note.message, panic) {
                *message = format!("{message}: {panic}").into();
            }
        }
        results
    }

    /// The redacted name of each file that has statements.
    pub(super) fn file_names(&self) -> impl Iterator<Item = String> {
        let files = self.statements.iter().flat_map(|statements| statements.by_file());
        files.map(|(name, _)| self.settings.redactor.text(name).into_owned())
    }

    /// `names` has what to call each file that has statements.
    pub(super) fn add_statements(
        &self,
        page: &mut Page,
        names: impl Iterator<Item = String>,
        links_to_sources: bool,
    ) {
        let (Some(statements), Some(total)) = (&self.statements, self.coverage()) else { return };
        // Go numbers the files of its page in the same order, those with no statements too.
        let numbered = statements.files.values().enumerate();
        let numbered = numbered.filter_map(|(number, blocks)| Some((number, weigh(blocks)?)));
        let files = numbered.zip(names).map(|((number, ratio), name)| {
            let href = format!("{}#file{number}", BundleFile::CoveragePage.name());
            FileStatements { name, ratio, href: links_to_sources.then_some(href) }
        });
        page.add_statements(total, self.minimum().as_ref(), self.coverage_gap(), files);
    }

    fn has_coverage_page(&self) -> bool {
        self.files().any(|file| file == BundleFile::CoveragePage)
    }
}

pub(super) fn add_command(page: &mut Page, command: &[String], folder: Option<&str>) {
    page.add_fact("Command", command.join(" "));
    folder.into_iter().for_each(|folder| page.add_fact("Folder", folder));
}
