//! `index.html` and `test_output.html`, and the same view of a bundle for the viewer.

use crate::formats::bundle::verdict::Outcome;
use crate::formats::bundle::{BundleFile, Report, verify};
use crate::formats::go_events::add_run_output;
use crate::show::page::{Page, PageStatus};
use crate::{Code, Diagnostic, Folder, Problems};

/// A page of a bundle, made from its raw files after their digests are checked.
pub(crate) fn page(folder: &dyn Folder, problems: &mut Problems) -> Result<Page, Diagnostic> {
    let report = verify::verify(folder).map_err(|found| {
        problems.extend(found);
        Code::NoReport.error("the bundle has no event log to show")
    })?;
    let mut page = report.page();
    report.add_results(&mut page);
    report.add_statements(&mut page);
    Ok(page)
}

impl Report {
    pub(super) fn index_page(&self) -> Page {
        let mut page = self.page();
        self.add_statements(&mut page);
        let mut files: Vec<_> = self.files().collect();
        files.sort_by_key(|file| (*file != BundleFile::TestPage, file.is_raw()));
        for file in files {
            let description = match file {
                BundleFile::TestPage => "Every test, with its output",
                BundleFile::CoveragePage => "Source, marked by coverage",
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
        let mut page = self.page();
        self.add_results(&mut page);
        page.add_link(BundleFile::Index.name(), "Coverage, and the other files of this run");
        page
    }

    /// The verdict, its causes and the facts of the run.
    fn page(&self) -> Page {
        let redactor = &self.settings.redactor;
        let mut page = Page::new(redactor.text(&self.settings.title));
        for finding in self.findings() {
            let status = match finding.outcome {
                Outcome::Passed => PageStatus::Passed,
                Outcome::Failed => PageStatus::Failed,
                Outcome::Incomplete => PageStatus::Error,
            };
            page.find(status, finding.text);
        }
        page.add_problems(self.diagnostics());
        self.totals().into_iter().for_each(|(name, value)| page.add_fact(name, value));
        if let Some(status) = &self.status {
            page.add_fact("Command", redactor.words(&status.command).join(" "));
            status
                .work_dir
                .iter()
                .for_each(|folder| page.add_fact("Folder", redactor.text(folder)));
            status.started_at.iter().for_each(|time| page.add_fact("Started", time));
        }
        page
    }

    fn add_results(&self, page: &mut Page) {
        let mut results = self.run.linked_results([]);
        add_run_output(&mut results, &self.stderr);
        page.add_results(&results);
    }

    fn add_statements(&self, page: &mut Page) {
        if let (Some(statements), Some(total)) = (&self.statements, self.coverage()) {
            let redacted = |(name, ratio)| (self.settings.redactor.text(name).into_owned(), ratio);
            page.add_statements(total, self.minimum().as_ref(), statements.by_file().map(redacted));
        }
    }
}
