//! Sorts the files that lie outside a project into artifacts, so that each file is in at most one.

use std::collections::{BTreeMap, BTreeSet};

use super::picked::{Picked, join, top};
use super::unread::Ledger;
use crate::base::words::some_of;
use crate::formats::artifact::{self, Artifact, Format};
use crate::formats::bundle::{self, BundleFile};
use crate::formats::per_test::{self, RunOutcome};
use crate::{Code, Diagnostic, ProjectPath};

/// At the top, one of these shows that the files are the contents of one folder artifact.
const INDEXES: [&str; 3] = ["index.xml", "manifest.json", "run.json"];
/// The folders in `.parity` that hold copies and parts of reports, some from earlier runs.
const WORK: [&str; 8] = ["cache", "cargo", "go", "logs", "mutants", "recovered", "runners", "tmp"];

pub(super) struct Input {
    pub(super) path: ProjectPath,
    pub(super) files: Vec<ProjectPath>,
    /// A per-test folder or a Go bundle has only itself here.
    pub(super) reports: BTreeMap<ProjectPath, Format>,
    /// Of its files that look like reports, and are too damaged to show their format.
    pub(super) faults: Vec<Diagnostic>,
}

impl Input {
    pub(super) fn is_set(&self) -> bool {
        self.reports.get(&self.path) == Some(&Format::PerTest)
    }

    pub(super) fn is_bundle(&self) -> bool {
        self.reports.get(&self.path) == Some(&Format::GoBundle)
    }

    fn is_file(&self) -> bool {
        self.files.first() == Some(&self.path)
    }

    /// The format that says the most.
    pub(super) fn format(&self) -> Option<&'static str> {
        self.reports.values().min().map(|format| format.name())
    }

    pub(super) fn has_coverage(&self) -> bool {
        self.has(BundleFile::Profile) || self.reports.values().any(|format| format.holds_coverage())
    }

    pub(super) fn has_results(&self) -> bool {
        let is_kept = |file: &ProjectPath| file.parent() == join(&self.path, per_test::JUNIT);
        self.has(BundleFile::Junit)
            || (self.is_set() && self.files.iter().any(is_kept))
            || self.reports.values().any(|format| format.holds_results())
    }

    fn has(&self, file: BundleFile) -> bool {
        self.is_bundle() && self.files.contains(&join(&self.path, file.name()))
    }

    pub(super) fn artifact<'a>(&self, picked: &Picked<'a>) -> Result<Artifact<'a>, Diagnostic> {
        match self.is_file() {
            true => picked.file(&self.path),
            false => Ok(picked.folder(&self.path, &self.files)),
        }
    }

    pub(super) fn results<'a>(&self, picked: &Picked<'a>) -> Result<Artifact<'a>, Diagnostic> {
        match self.is_bundle() {
            // Unlike the events, this file is redacted, and never green when the run was not.
            true => picked.file(&join(&self.path, BundleFile::Junit.name())),
            false => self.artifact(picked),
        }
    }
}

/// Per-test folders and Go bundles at any depth, and each thing given that holds other reports.
pub(super) fn find(picked: &Picked<'_>, ledger: &mut Ledger) -> Result<Vec<Input>, Diagnostic> {
    let accepted = picked.accepted();
    let (mut rest, known): (Vec<_>, Vec<_>) = picked.files.iter().cloned().partition(|path| {
        !picked.is_in_project(path)
            && !picked.requirements.contains(path)
            && Some(path) != accepted.as_ref()
    });
    ledger.read(known);
    take_work(picked, &mut rest, &BTreeSet::new(), ledger);
    let mut inputs = take_folder_artifacts(picked, &mut rest);
    let sets = inputs.iter().filter(|input| input.is_set()).map(|set| set.path.parent()).collect();
    take_work(picked, &mut rest, &sets, ledger);

    let bundles = Vec::from_iter(inputs.iter().filter(|one| one.is_bundle()).map(|one| &one.path));
    if bundles.len() > 1 && !picked.is_project() {
        let message = format!("there are several Go bundles: {}", some_of(bundles));
        return Err(Diagnostic::error("several-sets", message).with_help("open one at a time"));
    }
    let has_verdict = picked.is_project() || !bundles.is_empty();
    let mut others = Vec::new();
    for (path, files) in by_top(rest) {
        let (input, hint) = searched(picked, path, files, has_verdict);
        match input.reports.is_empty() && input.faults.is_empty() {
            true => others.push((input, hint)),
            false => inputs.push(input),
        }
    }
    if inputs.is_empty() && !picked.is_project() {
        if others.is_empty() && !picked.requirements.is_empty() {
            return Err(Code::NoReport
                .error("there are requirements, and no test results")
                .with_help("add a JUnit file"));
        } else if others.is_empty() {
            return Err(Code::NoReport.error("there is no report in what was given"));
        }
        // Validating these says why each is no report.
        inputs.extend(others.drain(..).map(|(input, _)| input));
        inputs.iter().for_each(|input| ledger.read(input.files.clone()));
    }
    for hint in others.into_iter().filter_map(|(_, hint)| hint) {
        ledger.pass_over_for(hint);
    }
    inputs.iter().for_each(|input| ledger.read_reports(input));
    inputs.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(inputs)
}

/// `homes` hold a per-test folder, and so may be `.parity` under the name of a CI artifact.
fn take_work(
    picked: &Picked<'_>,
    files: &mut Vec<ProjectPath>,
    homes: &BTreeSet<ProjectPath>,
    ledger: &mut Ledger,
) {
    let is_slug = |name: &str| name.bytes().take_while(u8::is_ascii_hexdigit).count() == 16;
    files.retain(|path| {
        let is_work = |folder: &ProjectPath| {
            WORK.contains(&folder.file_name())
                && (folder.parent().file_name() == ".parity"
                    || (homes.contains(&folder.parent())
                        && path.beneath(folder).is_some_and(is_slug)))
        };
        let folder = path.ancestors().find(is_work).filter(|_| picked.files.len() > 1);
        folder
            .inspect(|folder| ledger.pass_over(folder, "These are Parity's working files."))
            .is_none()
    });
}

/// Each takes only its own files, so that a report which lies among them is read too.
fn take_folder_artifacts(picked: &Picked<'_>, files: &mut Vec<ProjectPath>) -> Vec<Input> {
    let root = ProjectPath::default();
    // Validating one file says that the rest of its folder is missing. A first run that fails
    // leaves just its outcome.
    if matches!(&files[..], [only] if only.parent().is_root() && only.as_str() != RunOutcome::FILE)
    {
        return Vec::new();
    }
    let sets = per_test::find_report_sets(&picked.beneath(&root), &*files);
    let signs = files.iter().filter(|path| path.file_name().starts_with("test_output."));
    let mut bundles: BTreeSet<_> = signs.map(ProjectPath::parent).collect();
    bundles.retain(|folder| bundle::is_bundle(&picked.beneath(folder)));

    let mut found = BTreeMap::<_, Vec<_>>::new();
    for file in std::mem::take(files) {
        let is_its_set = |set: &ProjectPath| {
            sets.contains(set) && file.beneath(set).is_some_and(per_test::is_own_file)
        };
        let owner = match file.ancestors().find(is_its_set) {
            Some(set) => Some((set, Format::PerTest)),
            None => Some((file.parent(), Format::GoBundle)).filter(|(folder, _)| {
                bundles.contains(folder) && BundleFile::named(file.file_name()).is_some()
            }),
        };
        match owner {
            Some(owner) => found.entry(owner).or_default().push(file),
            None => files.push(file),
        }
    }
    let input = |((path, format), files): ((ProjectPath, Format), _)| Input {
        reports: [(path.clone(), format)].into(),
        path,
        files,
        faults: Vec::new(),
    };
    found.into_iter().map(input).collect()
}

fn by_top(files: Vec<ProjectPath>) -> BTreeMap<ProjectPath, Vec<ProjectPath>> {
    let is_one = files.len() > 1 && files.iter().any(|path| INDEXES.contains(&path.as_str()));
    let mut tops = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        tops.entry(if is_one { ProjectPath::default() } else { top(&file) })
            .or_default()
            .push(file);
    }
    tops
}

/// Finds the reports as the command line does in a folder. Also gives its first warning.
fn searched(
    picked: &Picked<'_>,
    path: ProjectPath,
    mut files: Vec<ProjectPath>,
    has_verdict: bool,
) -> (Input, Option<Diagnostic>) {
    let (reports, problems) = artifact::survey(&picked.selection(&ProjectPath::default(), &files));
    let (mut faults, warnings): (Vec<_>, Vec<_>) =
        problems.into_iter().partition(Diagnostic::is_error);
    if has_verdict {
        // A `tsconfig.json` with comments is no damaged report, and must not cost the verdict.
        let is_stray = |fault: &mut Diagnostic| {
            !fault.is_any(&[Code::Empty, Code::Truncated, Code::Unreadable])
                && fault.file.as_ref().is_some_and(|file| !file.ends_with(".xml"))
        };
        let strays: BTreeSet<_> =
            faults.extract_if(.., is_stray).filter_map(|one| one.file).collect();
        files.retain(|file| !strays.contains(file.as_str()));
    }
    (Input { path, files, reports, faults }, warnings.into_iter().next())
}
