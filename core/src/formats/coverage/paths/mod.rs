//! The one path resolver: where in the project each recorded file belongs.
//!
//! A file put in the wrong place gives its coverage to another, so whatever stays in doubt is
//! dropped with a warning. `docs/paths.md` gives the rules.

mod anchor;
mod go_modules;
mod guess;
mod homes;
mod packages;
#[cfg(test)]
mod tests;
mod written;

use std::collections::BTreeSet;

use self::anchor::Anchor;
use self::go_modules::Modules;
pub(crate) use self::guess::RootGuesser;
use super::Coverage;
use super::recording::{PathKind, Recording};
use crate::{Code, Diagnostic, Problems, Project, ProjectPath};

/// What is known of a report besides its content.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origin<'a> {
    /// Where the project was when the report was written.
    pub(crate) recorded_root: Option<&'a str>,
    /// Where the report lies, if that is in the project.
    pub(crate) location: Option<&'a ProjectPath>,
}

/// All that one report is placed by.
struct Site<'a> {
    project: &'a Project<'a>,
    recorded_root: Option<&'a str>,
    location: Option<&'a ProjectPath>,
    /// The folders that the report may be about, the likeliest first.
    homes: Vec<ProjectPath>,
}

impl<'a> Site<'a> {
    fn new(
        project: &'a Project<'a>,
        names: &[&str],
        Origin { recorded_root, location }: Origin<'a>,
    ) -> Self {
        let homes =
            location.map(|location| homes::of(location, names, project)).unwrap_or_default();
        Self { project, recorded_root, location, homes }
    }

    #[inline(never)]
    fn places(
        &self,
        names: &[&str],
        paths: &PathKind,
        problems: &mut Problems,
    ) -> Result<Vec<Place>, Diagnostic> {
        match paths {
            PathKind::Plain => by_anchor(names, &[], self, problems),
            PathKind::Sources(sources) => by_anchor(names, sources, self, problems),
            PathKind::GoImports => go_modules::place(names, self, problems),
            PathKind::Packages => Ok(packages::place(names, self)),
        }
    }
}

/// Places each record of a report in the project, and merges those of one file.
#[inline(never)]
pub(crate) fn place(
    recording: Recording,
    project: &Project,
    origin: Origin<'_>,
    problems: &mut Problems,
) -> Result<Coverage, Diagnostic> {
    let Recording { paths, mut files, tests, attribution, mut stated } = recording;
    let count = files.len();
    files.retain(|(name, _)| !written::is_imported_as_data(name, project));
    stated = stated.filter(|_| files.len() == count);
    let names = written::without_queries(files.iter().map(|(name, _)| name.as_str()), project);
    let Some(sample) = names.first().map(|name| name.to_string()) else {
        return Err(Code::NoCoverage
            .error("the coverage data lists no file")
            .with_help("check that the coverage tool measures the project's source folders"));
    };
    let mut places = Site::new(project, &names, origin).places(&names, &paths, problems)?;
    if !places.iter().any(Place::is_found)
        && let Some(root) = guess::root_for(&names, &paths, project)
    {
        let guessed = Origin { recorded_root: Some(root), ..origin };
        places = Site::new(project, &names, guessed).places(&names, &paths, problems)?;
    }

    let mut coverage = Coverage { tests, attribution, stated, ..Coverage::default() };
    let (mut dropped, mut outside) = (BTreeSet::new(), Vec::new());
    for ((name, mut file), place) in files.into_iter().zip(places) {
        match place {
            Place::At(path)
                if path.as_str().is_ascii()
                    || !path.as_str().contains(char::REPLACEMENT_CHARACTER) =>
            {
                file.normalize();
                coverage.add_file(path, file);
            }
            _ if !dropped.insert(name.clone()) => {}
            Place::At(_) => problems.push(undecodable(&name)),
            Place::Ambiguous(choices) => problems.push(ambiguous(&name, &choices)),
            Place::InOtherModule(file) => problems.push(in_other_module(&name, &file)),
            Place::Outside => outside.push(name),
        }
    }
    if coverage.files.is_empty() {
        let message = format!("no file can be placed in the project; one path is `{sample}`");
        return Err(Code::UnplacedPaths.error(message).with_help(ROOT_HELP));
    }
    if let Some(first) = outside.first() {
        let message = match outside.len() {
            1 => format!("1 file outside the project is left out: `{first}`"),
            count => format!("{count} files outside the project are left out, such as `{first}`"),
        };
        problems.push(Code::OutsideProject.warning(message));
    }
    coverage.stated = stated.filter(|_| dropped.is_empty());
    Ok(coverage)
}

/// The project's name for a path of this machine, absolute or from the project's root.
pub(crate) fn in_project(path: &str, project: &Project) -> Option<ProjectPath> {
    if !crate::base::path::is_absolute(path) {
        return ProjectPath::parse(path);
    }
    // The extra name makes the root itself lie beneath the root.
    let (path, root) = (written::join(&written::clean(path), "_"), written::clean(project.root()?));
    Some(ProjectPath::parse(written::beneath(&path, &root)?)?.parent())
}

const ROOT_HELP: &str = "say where the project was when the file was written with \
    `--recorded-root PATH`, and where it is now with `--root DIR`";

/// The fate of one record.
enum Place {
    At(ProjectPath),
    Outside,
    /// With the project files that it could be.
    Ambiguous(Vec<ProjectPath>),
    /// Only a module that the report is not about has a file of its name.
    InOtherModule(ProjectPath),
}

impl Place {
    fn is_found(&self) -> bool {
        matches!(self, Self::At(_))
    }

    /// The only one of `choices` that exists, or else the only one there is.
    fn among(mut choices: Vec<ProjectPath>, project: &Project) -> Self {
        choices.sort();
        choices.dedup();
        if choices.len() > 1 && choices.iter().any(|path| project.contains(path.as_str())) {
            choices.retain(|path| project.contains(path.as_str()));
        }
        match choices.len() {
            0 | 1 => choices.pop().map_or(Self::Outside, Self::At),
            _ => Self::Ambiguous(choices),
        }
    }
}

/// Places file system paths, each relative to any of `sources` if there are some.
fn by_anchor(
    names: &[&str],
    sources: &[String],
    site: &Site,
    problems: &mut Problems,
) -> Result<Vec<Place>, Diagnostic> {
    let project = site.project;
    let records: Vec<_> = names.iter().map(|name| written::readings(name, sources)).collect();
    let anchor = Anchor::find(&records, site)?;
    let repeated = if sources.len() > 1 { repeated(names) } else { BTreeSet::new() };
    // Converters from Go's profile keep its import paths.
    let is_import = |name: &&str| go_modules::is_import(name) && !project.contains(name);
    let modules = names.iter().any(is_import).then(|| Modules::read(project)).transpose()?;
    let place = |(name, readings): (&&str, &Vec<String>)| {
        if let Some(modules) = modules.as_ref().filter(|found| !found.is_empty() && is_import(name))
        {
            return modules.place(name, site);
        }
        let inside: Vec<_> =
            readings.iter().filter_map(|path| anchor.locate(path, project)).collect();
        let may_be_outside = inside.len() < readings.len();
        match Place::among(inside, project) {
            // A name that stands twice is in two sources, and nothing tells which record is ours.
            Place::At(path)
                if may_be_outside
                    && (repeated.contains(name)
                        || (site.recorded_root.is_none() && !project.contains(path.as_str()))) =>
            {
                Place::Ambiguous(vec![path])
            }
            place => place,
        }
    };
    let mut places: Vec<_> = names.iter().zip(&records).map(place).collect();
    if site.recorded_root.is_none() && anchor.assumes_root(&records, project) {
        problems.extend(doubt_root(&places, site)?);
    }
    packages::find_missing(names, &mut places, site);
    Ok(places)
}

/// Warns if a folder has a namesake of every file that was placed from the root. That is an error
/// if the report's path names the folder, since the root is then the least likely place.
fn doubt_root(places: &[Place], site: &Site) -> Result<Option<Diagnostic>, Diagnostic> {
    let Site { project, location, .. } = *site;
    let files = places.iter().filter_map(|place| match place {
        Place::At(file) if project.contains(file.as_str()) => Some(file),
        _ => None,
    });
    // `parity test` runs its commands in the root.
    let Some(first) = files.clone().next().filter(|_| !location.is_some_and(homes::is_foreign))
    else {
        return Ok(None);
    };
    let is_twin = |folder: &ProjectPath| {
        !folder.is_root()
            && files.clone().all(|file| project.contains(folder.join(file).as_str()))
            // A package that has its own report in the same place did not write this one.
            && location.is_none_or(|report| project.folder().open(&folder.join(report)).is_err())
    };
    let folders = written::ending_in([first.as_str()].into_iter(), project).into_iter();
    let twins: Vec<_> =
        folders.filter_map(|(folder, _)| ProjectPath::parse(folder)).filter(is_twin).collect();
    let named =
        twins.iter().find(|twin| location.is_some_and(|report| homes::is_named(twin, report)));
    let Some(twin) = named.or(twins.first()) else { return Ok(None) };
    let fits = format!("paths such as `{first}` fit the project from both `.` and `{twin}`");
    let help = "keep the report in the folder that it is about, or have the coverage tool write \
        absolute paths; `--recorded-root` with `.`, or with the prefix of absolute paths, chooses the root";
    match named {
        Some(_) => Err(Code::AmbiguousRoot.error(fits).with_help(help)),
        None => {
            let message = format!("{fits}, and are taken to start at `.`");
            Ok(Some(Diagnostic::warning("assumed-root", message).with_help(help)))
        }
    }
}

fn repeated<'a>(names: &[&'a str]) -> BTreeSet<&'a str> {
    let mut seen = BTreeSet::new();
    names.iter().copied().filter(|name| !seen.insert(*name)).collect()
}

#[cold]
fn ambiguous(name: &str, choices: &[ProjectPath]) -> Diagnostic {
    let choices = match choices {
        [one, other, ..] => format!("`{one}` or `{other}`"),
        [one] => format!("`{one}` or a file outside the project"),
        [] => "in any of several source folders".to_owned(),
    };
    Code::AmbiguousPath
        .warning(format!("`{name}` is left out: it could be {choices}"))
        .with_help("have the coverage tool write whole paths, or one report for each source folder")
}

#[cold]
fn undecodable(name: &str) -> Diagnostic {
    let message = format!("`{name}` is left out: the path is not valid in the file's encoding");
    Code::UndecodablePath
        .warning(message)
        .with_help("have the coverage tool write UTF-8, or give the source file an ASCII name")
}

fn in_other_module(name: &str, file: &ProjectPath) -> Diagnostic {
    let message = format!(
        "`{name}` is left out: it could be `{file}`, or a generated file of the module that the report lies in"
    );
    Code::AmbiguousPath
        .warning(message)
        .with_help("if the report is on several modules, keep it outside them all")
}
