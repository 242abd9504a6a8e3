//! A project, shown as `parity report` shows it, with the evidence that was given beside it.

use super::Inspector;
use super::inputs::Input;
use super::picked::{Picked, join};
use crate::config::Config;
use crate::formats::artifact::{self, Artifact, Format};
use crate::formats::results::Strictness;
use crate::judge::ownership::CheckOptions;
use crate::show::page::PageStatus;
use crate::show::page::coverage::PageCoverage;
use crate::workspace::{CoverageChoice, TraceOptions, Workspace};
use crate::{Code, Diagnostic, Problems, ProjectPath};

/// How many of a project's files are opened to see if they are reports, from the top down.
const SEARCH_LIMIT: usize = 1000;

/// What a project is judged by, of all that lies beside it.
pub(super) struct Beside<'i> {
    /// None if the project has coverage of its own.
    coverage: Vec<&'i Input>,
    pub(super) results: Vec<&'i Input>,
}

impl<'i> Beside<'i> {
    pub(super) fn new(workspace: &Workspace<'_>, inputs: &'i [Input]) -> Self {
        let is_needed = workspace.layout().is_ok() && workspace.find_coverage().is_err();
        let has_set = inputs.iter().any(Input::is_set);
        let is_best = |input: &&Input| input.has_coverage() && input.is_set() == has_set;
        Self {
            coverage: inputs.iter().filter(|_| is_needed).filter(is_best).collect(),
            // The results in a per-test folder count only with its coverage, which has their digests.
            results: inputs.iter().filter(|one| one.has_results() && !one.is_set()).collect(),
        }
    }

    /// The coverage that is judged.
    pub(super) fn coverage<'a>(
        &self,
        picked: &Picked<'a>,
        workspace: &Workspace<'a>,
    ) -> Result<Artifact<'a>, Diagnostic> {
        self.given_coverage(picked)?.map_or_else(|| workspace.find_coverage(), Ok)
    }

    fn given_coverage<'a>(&self, picked: &Picked<'a>) -> Result<Option<Artifact<'a>>, Diagnostic> {
        match &self.coverage[..] {
            [] => Ok(None),
            [only] => only.artifact(picked).map(Some),
            several => {
                let mut files: Vec<_> = several.iter().flat_map(|one| one.files.clone()).collect();
                files.sort();
                Ok(Some(picked.folder(&ProjectPath::default(), &files)))
            }
        }
    }
}

impl Inspector<'_> {
    pub(super) fn show_project(&mut self, config: Config) -> Result<(), Diagnostic> {
        let (picked, folder) = (self.picked, self.picked.project_folder());
        let workspace = Workspace::with_config(&folder, Some(config), self.problems)?;
        let beside = Beside::new(&workspace, self.inputs);
        let own = workspace.find_coverage().ok().map(|own| join(&picked.root, own.name()));
        self.name_unused_reports(&workspace, own.as_ref())?;

        let results =
            beside.results.iter().map(|input| input.results(picked)).collect::<Result<_, _>>()?;
        let mut trace = TraceOptions { results, ..TraceOptions::default() };
        if workspace.config()?.tracing.requirements.is_empty() {
            trace.requirements = picked.requirement_files()?;
            trace.accepted = picked.accepted().map(|path| picked.file(&path)).transpose()?;
        } else {
            for path in picked.requirements.iter().filter(|path| !picked.is_in_project(path)) {
                self.ledger.pass_over(path, "`parity.yaml` lists the project's requirements.");
            }
        }
        let load = |problems: &mut Problems| {
            let artifact = beside.given_coverage(picked)?;
            workspace
                .load(CoverageChoice { artifact, ..Default::default() }.with_digests(), problems)
        };
        let mut read = None;
        let noted_load = |problems: &mut Problems| {
            load(problems).inspect(|loaded| {
                let reading = &loaded.reading;
                self.writable.retain(|format| format.has_lines_for(&reading.coverage));
                read = Some((reading.format, reading.evidence.is_some()));
            })
        };
        let check = CheckOptions::default();
        let shown = workspace.report_on(self.page, noted_load, &check, trace, self.problems);
        let is_stale = shown.as_ref().is_err_and(|error| error.is(Code::StaleReports));
        let shown = self.unless_only_untraced(shown);

        match (own, read) {
            (Some(own), Some((format, verified))) => {
                self.list(&own, Some(format.name()), true, verified);
            }
            // A failed run leaves nothing to read, and nothing that is damaged.
            (Some(own), None) if !is_stale => {
                let found = artifact::validate(workspace.find_coverage()?, Strictness::default());
                self.list(&own, found.format, is_whole(&found.problems), false);
            }
            _ => {}
        }
        self.list_beside(&beside, read, shown.is_ok() && self.page.has_verdict())?;
        // Coverage that the rules cannot use is still worth a look, unless it is of other code.
        if shown.as_ref().is_err_and(|error| error.is(Code::NoAttribution))
            && self.page.coverage.is_none()
            && let Ok(loaded) = load(&mut Problems::default())
        {
            self.page.coverage = Some(PageCoverage::unjudged(workspace.project(), &loaded.reading));
        }
        shown
    }

    /// `read` has the format of the coverage that was judged, and whether it has digests.
    fn list_beside(
        &mut self,
        beside: &Beside<'_>,
        read: Option<(Format, bool)>,
        is_sound: bool,
    ) -> Result<(), Diagnostic> {
        for input in self.inputs {
            let is_among = |all: &[&Input]| all.iter().any(|one| std::ptr::eq(*one, input));
            let is_judged = is_among(&beside.coverage);
            if input.is_bundle() {
                self.add_bundle_verdict(&input.path)?;
                continue;
            }
            if !is_judged {
                let unused = input.reports.iter().filter(|(_, format)| !format.holds_results());
                for (path, _) in unused {
                    self.ledger.pass_over(path, "The project is judged by other coverage.");
                }
            }
            if is_judged || is_among(&beside.results) || !input.faults.is_empty() {
                let is_damaged = |artifact| {
                    !is_whole(&artifact::validate(artifact, Strictness::default()).problems)
                };
                let valid = input.faults.is_empty()
                    && (is_sound || !is_damaged(input.artifact(self.picked)?));
                let verified = is_judged && read.is_some_and(|(_, has_digests)| has_digests);
                self.list(&input.path, input.format(), valid, verified);
                self.problems.extend(input.faults.iter().cloned());
            }
        }
        Ok(())
    }

    /// A Go run can fail with no failed test, as when it misses its minimum.
    fn add_bundle_verdict(&mut self, path: &ProjectPath) -> Result<(), Diagnostic> {
        let page = self.verify_bundle(path)?;
        let ended = match page.status {
            PageStatus::Passed => "passed",
            PageStatus::Failed => "failed",
            PageStatus::Error | PageStatus::Unjudged => "has no verdict",
        };
        self.page.find(page.status, format!("The Go run in {path} {ended}"));
        self.problems.extend(page.problems().iter().cloned());
        Ok(())
    }

    /// The command line passes over these in silence. Someone who drops a folder expects all to count.
    fn name_unused_reports(
        &mut self,
        workspace: &Workspace<'_>,
        coverage: Option<&ProjectPath>,
    ) -> Result<(), Diagnostic> {
        let root = &self.picked.root;
        let used = [join(root, ".parity"), join(root, workspace.config()?.reports())];
        let is_used = |path| used.iter().chain(coverage).any(|one| one != root && one.holds(path));
        let files = self.picked.files.iter().filter(|path| root.holds(path) && !is_used(path));
        let mut files: Vec<_> =
            files.filter(|path| artifact::may_be_report(path)).cloned().collect();
        files.sort_by_cached_key(|path| path.as_str().split('/').count());
        files.truncate(SEARCH_LIMIT);
        let (reports, _) =
            artifact::survey(&self.picked.selection(&ProjectPath::default(), &files));
        for (path, format) in reports {
            let reason = match format.holds_coverage() {
                true => "`parity.yaml` does not name this coverage.",
                false => {
                    "Results inside a project are not part of its check. To count them, add them beside its folder."
                }
            };
            self.ledger.pass_over(&path, reason);
        }
        Ok(())
    }
}

/// Whether validation found nothing that `parity check` refuses as damage.
fn is_whole(problems: &[Diagnostic]) -> bool {
    let is_damage = |one: &Diagnostic| !one.is_any(&[Code::UnsortedFiles, Code::StaleReports]);
    !problems.iter().any(|one| one.is_error() && is_damage(one))
}
