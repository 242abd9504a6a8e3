//! From an artifact to the coverage model.

use std::collections::BTreeMap;

use super::request::{Request, Subject};
use super::visit::{Parsed, inside, visit_sound};
use super::{Artifact, Format};
use crate::formats::coverage::paths::Origin;
use crate::formats::coverage::recording::Recording;
use crate::formats::coverage::{Coverage, paths};
use crate::formats::per_test::Evidence;
use crate::formats::results::Strictness;
use crate::{Code, Diagnostic, Problems, Project, Severity};

/// What an artifact says about a project.
#[derive(Debug)]
pub struct Reading {
    pub coverage: Coverage,
    /// Only from a per-test folder that has it.
    pub evidence: Option<Evidence>,
    /// Where a folder holds several, the one that was preferred.
    pub format: Format,
    /// How many of its reports came with evidence.
    sets: usize,
    /// Whether any of its reports stated lines or branches by number.
    is_expanded: bool,
    /// How the last run on a per-test folder ended, where the folder records that.
    pub(crate) last_run: Option<Result<(), Diagnostic>>,
}

impl Reading {
    /// Adds the coverage of `other`. The limits of one report hold for the two together.
    pub(crate) fn merge(&mut self, other: Self) -> Result<(), Diagnostic> {
        self.coverage.merge(other.coverage);
        if other.is_expanded { self.coverage.check_limits() } else { Ok(()) }
    }

    /// Refuses reports that a later run failed to replace.
    pub(crate) fn require_passed_run(&self) -> Result<(), Diagnostic> {
        self.last_run.clone().unwrap_or(Ok(()))
    }
}

/// The errors of reports that list no file. Beside any report that does, they are only warnings.
#[derive(Default)]
pub(crate) struct EmptyReports(Vec<Diagnostic>);

impl EmptyReports {
    /// Gives `None` for such a report, and keeps its error.
    pub(crate) fn set_aside<T>(
        &mut self,
        read: Result<T, Diagnostic>,
    ) -> Result<Option<T>, Diagnostic> {
        match read {
            Err(error) if error.is(Code::NoCoverage) => {
                self.0.push(error);
                Ok(None)
            }
            read => read.map(Some),
        }
    }

    pub(crate) fn warn(&mut self, problems: &mut Problems) {
        problems.extend(
            self.0.drain(..).map(|error| Diagnostic { severity: Severity::Warning, ..error }),
        );
    }

    /// Gives the first error that has not become a warning.
    pub(crate) fn refuse(self) -> Result<(), Diagnostic> {
        self.0.into_iter().next().map_or(Ok(()), Err)
    }
}

/// Reads a report, a folder artifact, or the reports inside any other folder.
///
/// Any error at all gives `Err`; further errors, and warnings, are left in `problems`.
pub fn read_coverage(
    artifact: Artifact<'_>,
    project: &Project<'_>,
    recorded_root: Option<&str>,
    problems: &mut Problems,
) -> Result<Reading, Diagnostic> {
    let name = artifact.name.clone();
    let reading =
        read_as(artifact, None, project, recorded_root, &Recording::keep_details, problems)?;
    if reading.sets > 1 {
        // One snapshot cannot speak for them all, so stale reports would go unnoticed.
        return Err(Diagnostic::error("several-sets", "the folder holds several per-test folders")
            .in_file(name)
            .with_help("name one of them"));
    }
    Ok(reading)
}

/// As [`read_coverage`]. `from` stands in for detection, or picks among a folder's reports.
/// `prepare` sees each report before its paths are placed.
pub(crate) fn read_as(
    artifact: Artifact<'_>,
    from: Option<Format>,
    project: &Project<'_>,
    recorded_root: Option<&str>,
    prepare: &dyn Fn(&mut Recording),
    problems: &mut Problems,
) -> Result<Reading, Diagnostic> {
    let name = artifact.name.clone();
    let location = paths::in_project(artifact.location(), project);
    let (mut last_run, mut is_full) = (None::<Result<(), Diagnostic>>, false);
    let mut by_format = BTreeMap::<Format, Reading>::new();
    let mut empty = EmptyReports::default();
    let request = Request { subject: Subject::Coverage, from, strictness: Strictness::default() };
    visit_sound(artifact, request, problems, &mut |format, path, parsed, problems| {
        let is_expanded = matches!(&parsed, Parsed::Recording(recording) if recording.expands());
        let (coverage, evidence) = match parsed {
            _ if is_full => return Ok(()),
            Parsed::Recording(mut recording) => {
                prepare(&mut recording);
                let location = location.as_ref().map(|artifact| artifact.join(path));
                let origin = Origin { recorded_root, location: location.as_ref() };
                let placed = paths::place(recording, project, origin, problems)
                    .map_err(|error| error.in_file(inside(&name, path.as_str())));
                let Some(coverage) = empty.set_aside(placed)? else { return Ok(()) };
                (coverage, None)
            }
            Parsed::Placed(coverage, evidence, outcome) => {
                if let Some(outcome) = outcome {
                    let ended = outcome.require_passed().map_err(|error| error.in_file(&name));
                    last_run = Some(last_run.take().unwrap_or(Ok(())).and(ended));
                }
                (coverage, evidence)
            }
            Parsed::Results(_) | Parsed::Nothing => return Ok(()),
        };
        let sets = usize::from(evidence.is_some());
        let mut read = Reading { coverage, evidence, format, sets, is_expanded, last_run: None };
        let Some(reading) = by_format.get_mut(&format) else {
            by_format.insert(format, read);
            return Ok(());
        };
        reading.evidence = reading.evidence.take().or(read.evidence.take());
        reading.sets += sets;
        reading.is_expanded |= is_expanded;
        reading.merge(read).inspect_err(|_| is_full = true)
    })?;
    if !by_format.is_empty() {
        empty.warn(problems);
    }
    empty.refuse()?;
    let (_, mut best) = by_format.pop_first().ok_or_else(|| request.no_report().in_file(&name))?;
    for mut lesser in by_format.into_values() {
        // A file that adds no covered line is the same run again, in a format that says less.
        lesser.coverage.files.retain(|path, file| {
            best.coverage.files.get(path).is_none_or(|known| {
                let mut covered = known.covered_lines();
                !file.covered_lines().all(|line| covered.any(|known| known == line))
            })
        });
        if !lesser.coverage.files.is_empty() {
            best.is_expanded |= lesser.is_expanded;
            best.merge(lesser).map_err(|error| error.in_file(&name))?;
        }
    }
    Ok(Reading { last_run, ..best })
}
