//! A bundle for the viewer, which judges it again from its raw files.

use std::io::Read;

use memchr::memmem;

use super::pages::add_command;
use crate::formats::bundle::{BundleFile, Report, StoredSummary, verify};
use crate::formats::go_events::STAND_INS;
use crate::formats::results::{Strictness, read_junit};
use crate::show::page::{Page, PageStatus};
use crate::{Code, Diagnostic, Folder, Problems};

/// A page of a bundle, made after its digests are checked.
pub(crate) fn page(folder: &dyn Folder, problems: &mut Problems) -> Result<Page, Diagnostic> {
    let (report, summary) = verify::verify(folder).map_err(|found| {
        problems.extend(found);
        Code::NoReport.error("the bundle has no event log to show")
    })?;
    let errors = || report.diagnostics().into_iter().filter(Diagnostic::is_error);
    if errors().any(|error| spoils_figures(&error)) {
        let mut page = Page::new(&report.settings.title);
        page.find(PageStatus::Error, "Files were altered after the run, so no figure is shown");
        page.add_problems(errors());
        return Ok(page);
    }
    let mut page = report.verdict_page();
    if BundleFile::REPORTS.into_iter().any(|file| is_redacted(file, folder)) {
        // A warning may name a package or a file as the raw files do.
        page.add_problems(errors());
        add_redacted(&mut page, &report, &summary, folder);
    } else {
        report.add_run(&mut page);
        page.add_results(&report.page_results());
        report.add_statements(&mut page, report.file_names(), false);
    }
    Ok(page)
}

/// The raw files still hold the secrets, and the patterns are not known here. So every text comes
/// from a redacted report, and only the verdict and the figures come from the raw files.
fn add_redacted(page: &mut Page, report: &Report, summary: &StoredSummary, folder: &dyn Folder) {
    add_command(page, &summary.run.command, summary.run.work_dir.as_deref());
    report.add_start(page);
    report.add_statements(page, summary.coverage.files.iter().map(|file| file.name.clone()), false);
    // The check of the manifest tells of a file that is missing or damaged.
    if let Ok(Some(mut junit)) = BundleFile::Junit.open(folder)
        && let Ok(results) = read_junit(&mut junit, Strictness::default(), &mut Problems::default())
    {
        page.add_results(&results);
    }
}

/// Whether an error says that a file from which figures are taken is not the run's own.
fn spoils_figures(error: &Diagnostic) -> bool {
    use BundleFile::{CoveragePage, Events, Index, TestPage};
    let is_about = |file: BundleFile| error.file.as_deref() == Some(file.name());
    match error.code {
        "digest-mismatch" | "unlisted-file" => {
            ![CoveragePage, TestPage, Index].into_iter().any(is_about)
        }
        "false-summary" | "invalid-run-status" => true,
        // A log with no `run.json` at all is unproven, not altered.
        _ => error.is(Code::UnboundEvidence) && !is_about(Events),
    }
}

fn is_redacted(file: BundleFile, folder: &dyn Folder) -> bool {
    let Ok(Some(mut input)) = file.open(folder) else { return false };
    let overlap = STAND_INS.iter().map(|text| text.len()).max().unwrap_or(0);
    let mut bytes = Vec::new();
    while input.by_ref().take(1 << 20).read_to_end(&mut bytes).is_ok_and(|length| length > 0) {
        if STAND_INS.iter().any(|text| memmem::find(&bytes, text.as_bytes()).is_some()) {
            return true;
        }
        bytes.drain(..bytes.len().saturating_sub(overlap));
    }
    false
}
