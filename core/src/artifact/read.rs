//! From an artifact to the coverage model.

use std::collections::BTreeMap;

use super::detect::{Kind, Opened};
use super::format::{Format, Reader};
use super::search::{self, Subfolder};
use super::{Artifact, Content};
use crate::coverage::recording::Recording;
use crate::coverage::{Coverage, paths};
use crate::per_test::{self, Evidence};
use crate::text::unreadable;
use crate::{Diagnostic, Folder, Problems, Project, ProjectPath};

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
    let reading = read_as(artifact, None, project, recorded_root, problems)?;
    if reading.sets > 1 {
        // One snapshot cannot speak for them all, so stale reports would go unnoticed.
        return Err(Diagnostic::error("several-sets", "the folder holds several per-test folders")
            .in_file(name)
            .with_help("name one of them"));
    }
    Ok(reading)
}

/// As [`read_coverage`]. `from` stands in for detection, or picks among a folder's reports.
pub(super) fn read_as(
    artifact: Artifact<'_>,
    from: Option<Format>,
    project: &Project<'_>,
    recorded_root: Option<&str>,
    problems: &mut Problems,
) -> Result<Reading, Diagnostic> {
    let name = artifact.name.clone();
    let mut by_format = BTreeMap::<Format, Reading>::new();
    let mut found = Problems::default();
    visit(artifact, from, &mut found, &mut |format, parsed, problems| {
        let (coverage, evidence) = match parsed {
            Parsed::Recording(recording) => {
                (paths::place(recording, project, recorded_root, problems)?, None)
            }
            Parsed::Placed(coverage, evidence) => (coverage, evidence),
            Parsed::Config => {
                let message = "this is Parity's configuration, not a coverage report";
                return Err(Diagnostic::error("unrecognised", message));
            }
        };
        let sets = usize::from(evidence.is_some());
        match by_format.get_mut(&format) {
            Some(reading) => {
                reading.coverage.merge(coverage);
                reading.evidence = reading.evidence.take().or(evidence);
                reading.sets += sets;
            }
            None => drop(by_format.insert(format, Reading { coverage, evidence, format, sets })),
        }
        Ok(())
    });
    let verdict = found.take_error();
    found.into_vec().into_iter().for_each(|problem| problems.push(problem));
    verdict?;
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
    reading.ok_or_else(|| no_report(from).in_file(name))
}

/// The content of one report.
pub(super) enum Parsed {
    Recording(Recording),
    /// From a format whose paths are project-relative by contract.
    Placed(Coverage, Option<Evidence>),
    Config,
}

type Take<'t> = dyn FnMut(Format, Parsed, &mut Problems) -> Result<(), Diagnostic> + 't;

/// Parses each report of an artifact and hands the sound ones to `take`, one at a time.
/// Every problem is pushed, with its file. Gives the best format that was recognised.
pub(super) fn visit(
    artifact: Artifact<'_>,
    from: Option<Format>,
    problems: &mut Problems,
    take: &mut Take<'_>,
) -> Option<Format> {
    let Artifact { name, content } = artifact;
    let mut hand_over = |name: &str, format, parsed: Option<Parsed>, problems: &mut Problems| {
        let taken =
            parsed.map(|parsed| problems.in_file(name, |found| take(format, parsed, found)));
        if let Some(Err(error)) = taken {
            problems.push(error);
        }
    };
    match content {
        Content::File(input) => {
            let (format, opened) = within(&name, problems, |_| {
                let opened = Opened::new(input).map_err(|cause| unreadable(&cause))?;
                Ok((file_format(&name, opened.kind(), from)?, opened))
            })?;
            let parsed = within(&name, problems, |problems| parse_file(format, opened, problems));
            hand_over(&name, format, parsed, problems);
            Some(format)
        }
        Content::Folder(folder) => {
            let mut reports = BTreeMap::new();
            within(&name, problems, |problems| {
                reports = folder_reports(&*folder, from, problems)?;
                Ok(())
            });
            for (path, &format) in &reports {
                let name = inside(&name, path.as_str());
                let parsed =
                    within(&name, problems, |found| parse_inside(format, &*folder, path, found));
                hand_over(&name, format, parsed, problems);
            }
            reports.into_values().min()
        }
    }
}

fn file_format(name: &str, kind: Kind, from: Option<Format>) -> Result<Format, Diagnostic> {
    match (kind, from) {
        (Kind::Damaged(error), _) if error.code == "empty" => Err(error),
        (_, Some(format)) => Ok(format),
        // A configuration can be too broken to show what it is, and deserves its own errors.
        (Kind::Unknown | Kind::Foreign | Kind::Damaged(_), None)
            if name.ends_with(".yaml") || name.ends_with(".yml") =>
        {
            Ok(Format::Config)
        }
        (kind, None) => kind.into_format(),
    }
}

fn folder_reports(
    folder: &dyn Folder,
    from: Option<Format>,
    problems: &mut Problems,
) -> Result<BTreeMap<ProjectPath, Format>, Diagnostic> {
    let mut reports = search::reports(folder, problems)?;
    reports.retain(|_, format| from.is_none_or(|from| from == *format));
    if reports.is_empty() && !problems.has_errors() { Err(no_report(from)) } else { Ok(reports) }
}

fn parse_inside(
    format: Format,
    whole: &dyn Folder,
    path: &ProjectPath,
    problems: &mut Problems,
) -> Result<Parsed, Diagnostic> {
    let folder = Subfolder { whole, path };
    match format.reader() {
        Reader::Folder(read) => read(&folder, problems).map(Parsed::Recording),
        Reader::PerTest => per_test::read(&folder, problems)
            .map(|(coverage, evidence)| Parsed::Placed(coverage, evidence)),
        _ => {
            let opened = whole.open(path).and_then(Opened::new);
            parse_file(format, opened.map_err(|cause| unreadable(&cause))?, problems)
        }
    }
}

fn parse_file(
    format: Format,
    opened: Opened<'_>,
    problems: &mut Problems,
) -> Result<Parsed, Diagnostic> {
    let mut text = opened.into_text();
    match format.reader() {
        Reader::Text(read) => read(&mut text, problems).map(Parsed::Recording),
        Reader::Report => {
            per_test::read_report(&mut text, problems).map(|found| Parsed::Placed(found, None))
        }
        Reader::Config => {
            Err(Diagnostic::error("unrecognised", "this is a configuration, not a report"))
        }
        Reader::Folder(_) | Reader::PerTest => {
            let message = format!("this is a file, and {format} is a folder");
            Err(Diagnostic::error("unrecognised", message).with_help("give the whole folder"))
        }
    }
}

/// Runs `work` on the file or folder `name`, and gives its result only if it met no error.
/// A problem that names a file inside the folder gets the whole path.
fn within<T>(
    name: &str,
    problems: &mut Problems,
    work: impl FnOnce(&mut Problems) -> Result<T, Diagnostic>,
) -> Option<T> {
    let mut found = Problems::default();
    let result = work(&mut found).map_err(|error| found.push(error)).ok();
    let result = result.filter(|_| !found.has_errors());
    for mut problem in found.into_vec() {
        problem.file = Some(inside(name, problem.file.as_deref().unwrap_or_default()).into());
        problems.push(problem);
    }
    result
}

fn inside(folder: &str, path: &str) -> String {
    match path {
        "" | "." => folder.into(),
        _ => format!("{}/{path}", folder.trim_end_matches('/')),
    }
}

fn no_report(from: Option<Format>) -> Diagnostic {
    let format = from.map_or("coverage", Format::name);
    Diagnostic::error("no-report", format!("the folder holds no {format} report"))
        .with_help("have the runner write one, such as LCOV, Cobertura or Clover; HTML is not read")
}
