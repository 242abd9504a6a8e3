//! From an artifact to the coverage model.

use std::collections::BTreeMap;

use super::request::{Request, Subject};
use super::visit::{Parsed, visit_sound};
use super::{Artifact, Format};
use crate::formats::coverage::recording::Recording;
use crate::formats::coverage::{Coverage, paths};
use crate::formats::per_test::Evidence;
use crate::formats::results::Strictness;
use crate::{Diagnostic, Problems, Project};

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
    /// How the last run on a per-test folder ended, where the folder records that.
    pub(crate) last_run: Option<Result<(), Diagnostic>>,
}

impl Reading {
    /// Refuses reports that a later run failed to replace.
    pub(crate) fn require_passed_run(&self) -> Result<(), Diagnostic> {
        self.last_run.clone().unwrap_or(Ok(()))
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
    let mut last_run = None::<Result<(), Diagnostic>>;
    let mut by_format = BTreeMap::<Format, Reading>::new();
    let request = Request { subject: Subject::Coverage, from, strictness: Strictness::default() };
    visit_sound(artifact, request, problems, &mut |format, parsed, problems| {
        let (coverage, evidence) = match parsed {
            Parsed::Recording(mut recording) => {
                prepare(&mut recording);
                (paths::place(recording, project, recorded_root, problems)?, None)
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
        match by_format.get_mut(&format) {
            Some(reading) => {
                reading.coverage.merge(coverage);
                reading.evidence = reading.evidence.take().or(evidence);
                reading.sets += sets;
            }
            None => drop(
                by_format
                    .insert(format, Reading { coverage, evidence, format, sets, last_run: None }),
            ),
        }
        Ok(())
    })?;
    let reading = by_format.into_values().reduce(|mut best, mut lesser| {
        // A file that adds no covered line is the same run again, in a format that says less.
        lesser.coverage.files.retain(|path, file| {
            best.coverage.files.get(path).is_none_or(|known| {
                let mut covered = known.covered_lines();
                !file.covered_lines().all(|line| covered.any(|known| known == line))
            })
        });
        if !lesser.coverage.files.is_empty() {
            best.coverage.merge(lesser.coverage);
        }
        best
    });
    let reading = reading.ok_or_else(|| request.no_report().in_file(name))?;
    Ok(Reading { last_run, ..reading })
}
