//! Where a report lies is evidence of the package that it is about.

use crate::{FOREIGN_FOLDERS, Project, ProjectPath};

/// No real report lies deeper, and the work grows with the square of this.
const DEPTH_LIMIT: usize = 32;

/// The project's folders that a report at `location` may be about, the likeliest first: those
/// around it, and then those that its path repeats, as `coverage/packages/pay/lcov.info` does.
pub(super) fn of(location: &ProjectPath, project: &Project) -> Vec<ProjectPath> {
    let folder = location.parent();
    let is_own = |name: &&str| !FOREIGN_FOLDERS.contains(name);
    let segments: Vec<_> =
        folder.as_str().split('/').take_while(is_own).take(DEPTH_LIMIT).collect();
    let starts = (0..segments.len()).map(|start| &segments[start..]);
    let runs =
        starts.flat_map(|rest| (1..=rest.len()).rev().map(|length| rest[..length].join("/")));
    let folders = runs.filter_map(|run| ProjectPath::parse(&run));
    folders.filter(|home| !home.is_root() && project.beneath(home).next().is_some()).collect()
}

/// Keeps the choices in the likeliest home that has any.
pub(super) fn prefer(choices: &mut Vec<ProjectPath>, homes: &[ProjectPath]) {
    if let Some(home) = homes.iter().find(|home| choices.iter().any(|choice| home.holds(choice))) {
        choices.retain(|choice| home.holds(choice));
    }
}
