//! Where a report lies is evidence of the package that it is about.

use std::collections::BTreeSet;

use super::written;
use crate::{FOREIGN_FOLDERS, Project, ProjectPath};

/// No real report lies deeper, and the work grows with the square of this.
const DEPTH_LIMIT: usize = 32;
/// After so many paths that a home does not have, the disk is asked about no more.
const MISS_LIMIT: usize = 16;
/// What stands between the words of a path.
const SEPARATORS: [char; 6] = ['/', '-', '_', '.', ' ', '@'];
/// Words in the path of any report, which therefore name no package.
#[rustfmt::skip]
const COMMON_WORDS: [&str; 34] = [
    "artifact", "artifacts", "build", "clover", "cobertura", "cov", "cover", "coverage", "dist",
    "e2e", "final", "info", "integration", "jacoco", "json", "lcov", "lib", "logs", "main", "out",
    "output", "report", "reports", "results", "shard", "shards", "site", "src", "target", "test",
    "tests", "tmp", "unit", "xml",
];

/// The project's folders that a report at `location` may be about, the likeliest first: those
/// around it, those that its path repeats, as `coverage/packages/pay/lcov.info` does, and then the
/// one that it names, as `coverage-pay/lcov.info` does. `names` are the paths in the report.
pub(super) fn of(location: &ProjectPath, names: &[&str], project: &Project) -> Vec<ProjectPath> {
    let folder = location.parent();
    let is_own = |name: &&str| !FOREIGN_FOLDERS.contains(name);
    let segments: Vec<_> =
        folder.as_str().split('/').take_while(is_own).take(DEPTH_LIMIT).collect();
    let starts = (0..segments.len()).map(|start| &segments[start..]);
    let runs =
        starts.flat_map(|rest| (1..=rest.len()).rev().map(|length| rest[..length].join("/")));
    let folders = runs.filter_map(|run| ProjectPath::parse(&run));
    let mut homes: Vec<_> =
        folders.filter(|home| !home.is_root() && project.beneath(home).next().is_some()).collect();
    if !is_foreign(location) {
        let named = named_by(location, names, project);
        homes.extend(Vec::from_iter(named.into_iter().filter(|home| !homes.contains(home))));
    }
    homes
}

/// Whether a report lies where no package does, as those of `parity test` do.
pub(super) fn is_foreign(location: &ProjectPath) -> bool {
    location.as_str().split('/').any(|name| FOREIGN_FOLDERS.contains(&name))
}

/// Whether a report's path has the name of this folder in it.
pub(super) fn is_named(folder: &ProjectPath, location: &ProjectPath) -> bool {
    names_in(location).contains(folder.file_name())
}

/// The one folder that `location` names, with any of that name inside it.
fn named_by(location: &ProjectPath, names: &[&str], project: &Project) -> Vec<ProjectPath> {
    let folders = names_in(location).into_iter().flat_map(|name| project.folders_named(name));
    let mut folders: BTreeSet<_> =
        folders.filter(|folder| !written::is_dependency(folder.as_str())).collect();
    if folders.len() > 1 {
        // `docs/pay` has no file of the report, so it is no rival of `packages/pay`.
        let names: BTreeSet<_> =
            names.iter().filter_map(|name| name.rsplit(['/', '\\']).next()).collect();
        let files: Vec<_> = names.into_iter().flat_map(|name| project.named(name)).collect();
        let has_files = |folder: &&ProjectPath| files.iter().any(|file| folder.holds(file));
        if folders.iter().any(has_files) {
            folders.retain(has_files);
        }
    }
    // `coverage-pay-api` names `pay` too, but only `pay-api` accounts for both names.
    let found: BTreeSet<_> = folders.iter().map(|folder| folder.file_name()).collect();
    folders.retain(|folder| found.is_subset(&names_in(folder)));
    let is_one =
        folders.first().is_some_and(|first| folders.iter().all(|other| first.holds(other)));
    folders.into_iter().filter(|_| is_one).cloned().collect()
}

/// Each run of words within a segment of `path` that could be a package's name.
fn names_in(path: &ProjectPath) -> BTreeSet<&str> {
    let is_telling = |word: &str| {
        !word.bytes().all(|byte| byte.is_ascii_digit())
            && !COMMON_WORDS.iter().any(|common| common.eq_ignore_ascii_case(word))
    };
    let mut names = BTreeSet::new();
    for segment in path.as_str().split('/').take(DEPTH_LIMIT) {
        let cuts = || segment.match_indices(SEPARATORS).map(|(cut, _)| cut).take(DEPTH_LIMIT);
        for start in [0].into_iter().chain(cuts().map(|cut| cut + 1)) {
            let ends = cuts().chain([segment.len()]).filter(|end| *end > start);
            let runs = ends.map(|end| &segment[start..end]);
            names.extend(runs.filter(|run| run.split(SEPARATORS).any(is_telling)));
        }
    }
    names
}

/// The files in `homes` that clean `paths` can mean and that git ignores, such as compiled code.
/// Unless they are known, a namesake elsewhere in the project is taken for them.
pub(super) fn unlisted<'p>(
    paths: impl Iterator<Item = &'p str> + Clone,
    homes: &[ProjectPath],
    project: &Project,
) -> Vec<ProjectPath> {
    let mut found = Vec::new();
    for home in homes {
        let before = found.len();
        // Paths with no namesake matter only once one with a namesake is found.
        for has_namesake in [true, false] {
            let is_due =
                |path: &&str| project.named(written::file_name(path)).is_empty() != has_namesake;
            let mut misses = 0;
            for path in paths.clone().filter(is_due) {
                let tails = written::splits(path).take(if written::is_absolute(path) {
                    DEPTH_LIMIT
                } else {
                    1
                });
                let files = tails.map(|(_, tail)| written::join(home.as_str(), tail));
                let files: Vec<_> = files.filter_map(|file| ProjectPath::parse(&file)).collect();
                if files.iter().any(|file| project.contains(file.as_str())) {
                    continue;
                }
                match files.into_iter().find(|file| project.folder().open(file).is_ok()) {
                    Some(file) => found.push(file),
                    None if misses == MISS_LIMIT => break,
                    None => misses += 1,
                }
            }
            if found.len() == before {
                break;
            }
        }
    }
    found
}

/// Keeps the choices in the likeliest home that has any.
pub(super) fn prefer(choices: &mut Vec<ProjectPath>, homes: &[ProjectPath]) {
    if let Some(home) = homes.iter().find(|home| choices.iter().any(|choice| home.holds(choice))) {
        choices.retain(|choice| home.holds(choice));
    }
}
