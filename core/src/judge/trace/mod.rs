//! From requirement to test to code.

mod acceptance;
mod cases;
mod code;
mod inputs;
mod links;
pub(crate) mod matrix;
mod origin;
mod places;
mod sources;
mod stand_ins;
#[cfg(test)]
mod tests;
mod touched;

use std::collections::BTreeSet;

pub(crate) use acceptance::Suspicion;
pub(crate) use code::{CodeMutants, RunLines};
pub use matrix::Matrix;
pub(crate) use matrix::RequirementStatus;
pub use origin::Checkout;
pub(crate) use origin::InputRole;
pub(crate) use sources::Source;

use self::cases::Test;
use self::code::CodeIndex;
use self::inputs::Wanted;
use self::origin::MadeFrom;
use crate::config::LinkBy;
use crate::formats::artifact::{Artifact, Reading};
use crate::formats::per_test::Evidence;
use crate::judge::ownership::{Changes, Layout, staleness};
use crate::source::outline::Outline;
use crate::source::test_heads::CommentFinder;
use crate::source::test_names::TestFiles;
use crate::{Code, Diagnostic, Digest, Folder, MemoryFolder, Problems, Project, ProjectPath};

/// What is traced. Start from `Request::default()`.
#[derive(Default)]
#[non_exhaustive]
pub struct Request<'a> {
    /// JUnit, Go events or test-result JSON. With none, the results in `kept` are read.
    pub results: Vec<Artifact<'a>>,
    /// The name and the bytes of the requirements file. Without it, the ids that tests name are used.
    pub requirements: Option<(&'a str, &'a [u8])>,
    /// Coverage that names tests, which gives each requirement its code.
    pub coverage: Option<&'a Reading>,
    /// The name and the content of the per-test folder from which `coverage` was read.
    pub kept: Option<(&'a str, &'a dyn Folder)>,
    /// Refuses `kept` as older than a failed run. A folder that records its outcome needs no such flag.
    pub is_superseded: bool,
    /// The files as they are now. Without them, stale evidence cannot be noticed.
    pub project: Option<&'a Project<'a>>,
    /// Where there is a config: it tells which files are tests, and which are new.
    pub layout: Option<&'a Layout<'a>>,
    /// Reads the wire contract to the letter.
    pub strict: bool,
    /// Leaves staleness to the caller, whose check has warned of it.
    pub allow_stale: bool,
    /// Counts a test that is not shown to meet its deadline as failed.
    pub enforce_deadlines: bool,
    // The rest comes from the workspace, whose `TraceOptions` describe it.
    pub(crate) requirement_files: Vec<Artifact<'a>>,
    pub(crate) accepted: Option<Artifact<'a>>,
    pub(crate) accept: Option<Vec<String>>,
    pub(crate) link_by: Vec<LinkBy>,
    pub(crate) require_all: bool,
    pub(crate) changes: Option<&'a Changes>,
    pub(crate) checkout: Option<Checkout>,
    pub(crate) find_comments: Option<CommentFinder>,
    pub(crate) coverage_digests: Vec<(String, Digest)>,
    /// With `allow_stale`: the caller's check has found nothing stale.
    pub(crate) is_known_fresh: bool,
    /// In place of `project`, where only the results can tell whether its files are needed.
    pub(crate) unlisted: Option<Unlisted<'a>>,
}

/// A project's folder, and how to list it.
pub(crate) struct Unlisted<'a> {
    pub(crate) folder: &'a dyn Folder,
    pub(crate) list: Box<dyn FnOnce() -> Result<BTreeSet<ProjectPath>, Diagnostic> + 'a>,
}

impl<'a> Unlisted<'a> {
    fn into_project(self) -> Result<Project<'a>, Diagnostic> {
        Ok(Project::of_files(None, self.folder, (self.list)()?))
    }
}

impl<'a> Request<'a> {
    pub(crate) fn names_requirements(&self) -> bool {
        self.requirements.is_some() || !self.requirement_files.is_empty()
    }

    fn evidence(&self) -> Option<&'a Evidence> {
        self.coverage?.evidence.as_ref()
    }

    fn outline(&self, source: &ProjectPath) -> Option<&'a Outline> {
        self.evidence()?.source_outlines.get(source)?.as_ref()
    }
}

/// Judges each requirement by the tests that are linked to it.
pub fn trace(request: Request<'_>, problems: &mut Problems) -> Result<Matrix, Diagnostic> {
    trace_with_results(request, problems).map(|(matrix, _)| matrix)
}

/// As [`trace`], and gives back the results that it read.
pub(crate) fn trace_with_results(
    mut request: Request<'_>,
    problems: &mut Problems,
) -> Result<(Matrix, Vec<Source>), Diagnostic> {
    request.project = request.project.or(request.layout.map(|layout| layout.project));
    let mut made_from = MadeFrom::new(request.checkout.take());
    let wanted = Wanted::read(&mut request, &mut made_from, problems)?;
    if !request.allow_stale {
        request.coverage.map(Reading::require_passed_run).transpose()?;
    }
    request.evidence().map(Evidence::require_whole).transpose()?;
    let sources = match std::mem::take(&mut request.results) {
        named if named.is_empty() => sources::kept(&request, problems)?,
        named => sources::named(named, request.strict, &mut made_from, problems)?,
    };
    if !request.allow_stale {
        require_fresh(&request, problems)?;
    }
    made_from.add(InputRole::Coverage, std::mem::take(&mut request.coverage_digests));
    made_from.run_time = origin::run_time(&request, &sources);

    let mut tests = cases::tests(&sources, request.enforce_deadlines);
    // Only its text shows that a test in JavaScript is expected to fail.
    let may_hide_defects =
        request.link_by.contains(&LinkBy::Name) || tests.iter().any(Test::confirms_in_javascript);
    let unlisted = request.unlisted.take().filter(|_| may_hide_defects);
    let listed = unlisted.map(Unlisted::into_project).transpose()?;
    // Evidence that comes with no project has an empty folder.
    let listed = listed.filter(|project| !project.files().is_empty());
    let request = Request { project: request.project.or(listed.as_ref()), ..request };
    let reads_tests = request.link_by.contains(&LinkBy::Comment)
        || (may_hide_defects && request.project.is_some());

    // Where no project is at hand, the test files that the evidence knows stand in for it.
    let known = request.evidence().filter(|_| request.project.is_none());
    let known = known.into_iter().flat_map(Evidence::test_files);
    let known: MemoryFolder = known.map(|(_, file)| (file.clone(), Vec::new())).collect();
    let stand_in = Project::new(None, &known)?;
    let files = match request.layout {
        Some(layout) => layout.test_files(),
        None => TestFiles::of_project(request.project.unwrap_or(&stand_in)),
    };
    if request.coverage.is_some() || request.changes.is_some() || reads_tests {
        places::place(&request, &files, tests.iter_mut());
    }
    let unfitting = links::add(&request, wanted.listed.as_ref(), reads_tests, &mut tests)?;
    let faults = [stand_ins::faults(&sources, &tests), unfitting].concat();
    problems.extend(cases::doubtful_todos(&tests));
    let code = CodeIndex::new(&request, &files, &tests, problems)?;
    let matrix =
        Matrix::new(&request, wanted, &tests, &code, problems).concluded(faults, made_from);
    Ok((matrix, sources))
}

/// Results and lines from before an edit say nothing about the code that is there now.
fn require_fresh(request: &Request<'_>, problems: &mut Problems) -> Result<(), Diagnostic> {
    let Some(evidence) = request.evidence().filter(|evidence| evidence.snapshot.is_some()) else {
        return Ok(());
    };
    let Some(project) = request.project else {
        let message = "without the project's files, the reports may be stale";
        let warning = Code::FreshnessUnchecked.warning(message);
        problems.push(warning.with_help("give the sources and tests too"));
        return Ok(());
    };
    let stale = staleness::find(project, request.layout, evidence)?;
    stale.map_or(Ok(()), |error| Err(error.with_help("run `parity test` again")))
}
