//! The one path resolver: where in the project each recorded file belongs.
//!
//! A file put in the wrong place gives its coverage to another, so whatever stays in doubt is
//! dropped with a warning. `docs/paths.md` gives the rules.

mod anchor;
mod go_modules;
mod packages;
#[cfg(test)]
mod tests;
mod written;

use std::collections::BTreeSet;

use self::anchor::Anchor;
use self::go_modules::Modules;
use super::Coverage;
use super::recording::{PathKind, Recording};
use crate::{Code, Diagnostic, Problems, Project, ProjectPath};

/// Places each record of an artifact in the project, and merges those of one file.
pub(crate) fn place(
    recording: Recording,
    project: &Project,
    recorded_root: Option<&str>,
    problems: &mut Problems,
) -> Result<Coverage, Diagnostic> {
    let Recording { paths, files, tests, attribution, stated } = recording;
    let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
    let Some(sample) = names.first().map(|name| name.to_string()) else {
        return Err(Code::NoCoverage
            .error("the coverage data lists no file")
            .with_help("check that the coverage tool measures the project's source folders"));
    };
    let places = match &paths {
        PathKind::Plain => by_anchor(&names, &[], project, recorded_root)?,
        PathKind::Sources(sources) => by_anchor(&names, sources, project, recorded_root)?,
        PathKind::GoImports => go_modules::place(&names, project, recorded_root, problems)?,
        PathKind::Packages => packages::place(&names, project),
    };

    let mut coverage = Coverage { tests, attribution, stated, ..Coverage::default() };
    let (mut dropped, mut outside) = (BTreeSet::new(), Vec::new());
    for ((name, mut file), place) in files.into_iter().zip(places) {
        match place {
            Place::At(path) if !path.as_str().contains(char::REPLACEMENT_CHARACTER) => {
                file.normalize();
                coverage.add_file(path, file);
            }
            _ if !dropped.insert(name.clone()) => {}
            Place::At(_) => problems.push(undecodable(&name)),
            Place::Ambiguous(choices) => problems.push(ambiguous(&name, &choices)),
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

const ROOT_HELP: &str = "say where the project was when the file was written with \
    `--recorded-root PATH`, and where it is now with `--root DIR`";

/// The fate of one record.
enum Place {
    At(ProjectPath),
    Outside,
    /// With the project files that it could be.
    Ambiguous(Vec<ProjectPath>),
}

impl Place {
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
    project: &Project,
    recorded_root: Option<&str>,
) -> Result<Vec<Place>, Diagnostic> {
    let records: Vec<_> = names.iter().map(|name| written::readings(name, sources)).collect();
    let anchor = Anchor::find(&records, project, recorded_root)?;
    let repeated = if sources.len() > 1 { repeated(names) } else { BTreeSet::new() };
    // Converters from Go's profile keep its import paths.
    let is_import = |name: &&str| go_modules::is_import(name) && !project.contains(name);
    let modules = names.iter().any(is_import).then(|| Modules::read(project)).transpose()?;
    let place = |(name, readings): (&&str, &Vec<String>)| {
        if let Some(modules) = modules.as_ref().filter(|found| !found.is_empty() && is_import(name))
        {
            return modules.place(name, project);
        }
        let inside: Vec<_> =
            readings.iter().filter_map(|path| anchor.locate(path, project)).collect();
        let may_be_outside = inside.len() < readings.len();
        match Place::among(inside, project) {
            // A name that stands twice is in two sources, and nothing tells which record is ours.
            Place::At(path)
                if may_be_outside
                    && (repeated.contains(name) || !project.contains(path.as_str())) =>
            {
                Place::Ambiguous(vec![path])
            }
            place => place,
        }
    };
    Ok(names.iter().zip(&records).map(place).collect())
}

fn repeated<'a>(names: &[&'a str]) -> BTreeSet<&'a str> {
    let mut seen = BTreeSet::new();
    names.iter().copied().filter(|name| !seen.insert(*name)).collect()
}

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

fn undecodable(name: &str) -> Diagnostic {
    let message = format!("`{name}` is left out: the path is not valid in the file's encoding");
    Code::UndecodablePath
        .warning(message)
        .with_help("have the coverage tool write UTF-8, or give the source file an ASCII name")
}
