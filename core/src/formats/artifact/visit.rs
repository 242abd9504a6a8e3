//! Recognises and parses each report of an artifact, for whoever reads or validates it.

use std::collections::BTreeMap;
use std::io::Read;

use super::detect::{Kind, Opened};
use super::format::{Format, Reader};
use super::request::Request;
use super::{Artifact, Content, search};
use crate::base::folder::{Subfolder, side_by_side};
use crate::base::text::unreadable;
use crate::config::Config;
use crate::formats::coverage::Coverage;
use crate::formats::coverage::recording::Recording;
use crate::formats::per_test::{Evidence, RunOutcome};
use crate::formats::results::{Results, Strictness};
use crate::formats::{bundle, per_test};
use crate::{Code, Diagnostic, Folder, Location, Problems, ProjectPath};

/// How many of a folder's reports are held at once.
const BATCH: usize = 4;

/// The content of one report.
#[expect(clippy::large_enum_variant, reason = "only a few are held at a time")]
pub(super) enum Parsed {
    Recording(Recording),
    /// From a format whose paths are project-relative by contract.
    Placed(Coverage, Option<Evidence>, Option<RunOutcome>),
    Results(Results),
    /// From a format that can only be validated.
    Nothing,
}

/// Gets a report's format, its path in the artifact if that is a folder, and its content.
type Take<'t> =
    dyn FnMut(Format, &ProjectPath, Parsed, &mut Problems) -> Result<(), Diagnostic> + 't;

/// As [`visit`], and any error at all gives `Err`. Further ones, and warnings, go to `problems`.
pub(super) fn visit_sound(
    artifact: Artifact<'_>,
    request: Request,
    problems: &mut Problems,
    take: &mut Take<'_>,
) -> Result<(), Diagnostic> {
    let mut found = Problems::default();
    visit(artifact, request, &mut found, take);
    let verdict = found.take_error();
    problems.extend(found.into_vec());
    verdict
}

/// Parses each report of an artifact and hands the sound ones to `take`, one at a time.
/// Every problem is pushed, with its file. Gives the best format that was recognised.
pub(super) fn visit(
    artifact: Artifact<'_>,
    request: Request,
    problems: &mut Problems,
    take: &mut Take<'_>,
) -> Option<Format> {
    let Artifact { name, content, .. } = artifact;
    let mut hand_over = |name: &str,
                         format,
                         path: &ProjectPath,
                         parsed: Option<Parsed>,
                         problems: &mut Problems| {
        let taken =
            parsed.map(|parsed| problems.in_file(name, |found| take(format, path, parsed, found)));
        if let Some(Err(error)) = taken {
            problems.push(error);
        }
    };
    match content {
        Content::File(input) => {
            let (format, opened) = within(&name, problems, |_| {
                let opened = Opened::new(input).map_err(|cause| unreadable(&cause))?;
                let format = file_format(&name, opened.kind(), request.from)?;
                request.subject.require(format)?;
                Ok((format, opened))
            })?;
            let parsed = within(&name, problems, |problems| {
                parse_file(format, opened, request.strictness, problems)
            });
            hand_over(&name, format, &ProjectPath::default(), parsed, problems);
            Some(format)
        }
        Content::Folder(folder) => {
            let mut reports = BTreeMap::new();
            within(&name, problems, |problems| {
                reports = folder_reports(&*folder, request, problems)?;
                Ok(())
            });
            let reports: Vec<_> = reports
                .iter()
                .map(|(path, format)| (inside(&name, path.as_str()), path, *format))
                .collect();
            // LCOV is merged in the time that it is parsed in, and quickest while it is in the cache.
            let batch =
                if reports.iter().all(|(.., format)| *format == Format::Lcov) { 1 } else { BATCH };
            let parsed = side_by_side(&*folder, &reports, batch, |folder, (name, path, format)| {
                let mut found = Problems::default();
                (
                    within(name, &mut found, |found| {
                        parse_inside(*format, folder, path, request.strictness, found)
                    }),
                    found,
                )
            });
            for ((name, path, format), (parsed, found)) in reports.iter().zip(parsed) {
                problems.extend(found.into_vec());
                hand_over(name, *format, path, parsed, problems);
            }
            reports.iter().map(|(.., format)| *format).min()
        }
    }
}

fn file_format(name: &str, kind: Kind, from: Option<Format>) -> Result<Format, Diagnostic> {
    match (kind, from) {
        (Kind::Damaged(error), _) if error.is(Code::Empty) => Err(error),
        (_, Some(format)) => Ok(format),
        // A configuration can be too broken to show what it is, and deserves its own errors.
        (Kind::Unknown(_) | Kind::Foreign | Kind::Damaged(_), None)
            if name.ends_with(".yaml") || name.ends_with(".yml") =>
        {
            Ok(Format::Config)
        }
        (kind, None) => kind.into_format(),
    }
}

fn folder_reports(
    folder: &dyn Folder,
    request: Request,
    problems: &mut Problems,
) -> Result<BTreeMap<ProjectPath, Format>, Diagnostic> {
    let mut reports = search::reports(folder, request.subject, problems)?;
    if let Some((file, format)) = request.subject.in_a_bundle() {
        let bundles: Vec<_> = reports
            .iter()
            .filter(|(_, format)| **format == Format::GoBundle)
            .map(|(path, _)| path.clone())
            .collect();
        for path in bundles {
            reports.remove(&path);
            let raw = ProjectPath::parse(file.name()).map(|name| path.join(&name));
            if let Some(raw) = raw.filter(|raw| folder.open(raw).is_ok()) {
                reports.insert(raw, format);
            }
            problems.extend(bundle_errors(folder, &path));
        }
    }
    reports.retain(|_, format| request.from.is_none_or(|from| from == *format));
    if reports.is_empty() && !problems.has_errors() {
        Err(request.no_report())
    } else {
        Ok(reports)
    }
}

/// What forbids reading a bundle. Its warnings come again when its raw file is read.
fn bundle_errors(whole: &dyn Folder, path: &ProjectPath) -> impl Iterator<Item = Diagnostic> {
    let mut problems = Problems::default();
    within(path.as_str(), &mut problems, |found| {
        parse_inside(Format::GoBundle, whole, path, Strictness::default(), found)
    });
    problems.into_vec().into_iter().filter(Diagnostic::is_error)
}

fn parse_inside(
    format: Format,
    whole: &dyn Folder,
    path: &ProjectPath,
    strictness: Strictness,
    problems: &mut Problems,
) -> Result<Parsed, Diagnostic> {
    let folder = Subfolder::new(whole, path);
    match format.reader() {
        Reader::Folder(read) => read(&folder, problems).map(Parsed::Recording),
        Reader::PerTest => {
            let outcome = RunOutcome::read(&folder)?;
            let read = per_test::read(&folder, problems);
            // A first run that failed explains why there is nothing to read.
            let failed = || outcome.as_ref()?.require_passed().err();
            let (coverage, evidence) = read.map_err(|error| failed().unwrap_or(error))?;
            Ok(Parsed::Placed(coverage, evidence, outcome))
        }
        Reader::GoBundle => {
            Ok(bundle::read(&folder, problems).map_or(Parsed::Nothing, Parsed::Results))
        }
        _ => {
            let opened = whole.open(path).and_then(Opened::new);
            parse_file(format, opened.map_err(|cause| unreadable(&cause))?, strictness, problems)
        }
    }
}

fn parse_file(
    format: Format,
    opened: Opened<'_>,
    strictness: Strictness,
    problems: &mut Problems,
) -> Result<Parsed, Diagnostic> {
    let mut text = opened.into_text();
    match format.reader() {
        Reader::Text(read) => {
            let mut recording = read(&mut text, problems)?;
            recording.drop_names_with_line_breaks(problems);
            Ok(Parsed::Recording(recording))
        }
        Reader::Report => per_test::read_report(&mut text, problems)
            .map(|found| Parsed::Placed(found, None, None)),
        Reader::Results(read) => read(&mut text, strictness, problems).map(Parsed::Results),
        Reader::Config => {
            problems.extend(config_problems(text));
            Ok(Parsed::Nothing)
        }
        Reader::GoRun => {
            bundle::validate_run_status(&mut text, problems);
            Ok(Parsed::Nothing)
        }
        Reader::Folder(_) | Reader::PerTest | Reader::GoBundle => {
            let message = format!("this is a file, and {format} is a folder");
            Err(Diagnostic::error("unrecognised", message).with_help("give the whole folder"))
        }
    }
}

/// Every problem of a `parity.yaml`, in the order of its lines.
fn config_problems(text: impl Read) -> Vec<Diagnostic> {
    let mut problems = Problems::default();
    let first = Config::parse("", text, &mut problems).err();
    let mut all: Vec<_> = first.into_iter().chain(problems.into_vec()).collect();
    all.sort_by_key(|problem| match problem.location {
        Some(Location::Line(line)) => line,
        _ => u64::MAX,
    });
    all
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

pub(super) fn inside(folder: &str, path: &str) -> String {
    match path {
        "" | "." => folder.into(),
        _ if folder.is_empty() => path.into(),
        _ => format!("{}/{path}", folder.trim_end_matches('/')),
    }
}
