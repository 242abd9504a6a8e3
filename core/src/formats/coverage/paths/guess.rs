//! Recorded roots for reports that come without their project, as they may in the viewer.

use std::collections::{BTreeMap, BTreeSet};

use super::anchor::Anchor;
use super::written::{self, beneath};
use super::{Origin, Place, Site};
use crate::formats::coverage::recording::{PathKind, Recording};
use crate::{Problems, Project, ProjectPath};

/// Sees every report, since one that names its files from the root shows where another's root is.
pub(crate) struct RootGuesser<'a> {
    project: &'a Project<'a>,
    /// The project's files, and those of the reports that can be placed.
    known: BTreeSet<ProjectPath>,
    /// For each other report, the absolute paths that each record can mean.
    unplaced: Vec<Vec<Vec<String>>>,
}

impl<'a> RootGuesser<'a> {
    pub(crate) fn new(project: &'a Project<'a>) -> Self {
        Self { project, known: project.files().clone(), unplaced: Vec::new() }
    }

    pub(crate) fn know(&mut self, files: impl Iterator<Item = ProjectPath>) {
        self.known.extend(files);
    }

    pub(crate) fn add(&mut self, recording: &Recording, location: Option<&ProjectPath>) {
        let names = written::without_queries(
            recording.files.iter().map(|(name, _)| name.as_str()),
            self.project,
        );
        let site = Site::new(self.project, &names, Origin { recorded_root: None, location });
        let Ok(places) = site.places(&names, &recording.paths, &mut Problems::default()) else {
            return;
        };
        if places.iter().any(Place::is_found) {
            self.know(places.into_iter().filter_map(|place| match place {
                Place::At(path) => Some(path),
                _ => None,
            }));
        } else {
            self.unplaced.push(absolute_paths(&names, &recording.paths));
        }
    }

    pub(crate) fn finish(self) -> Vec<String> {
        let known = Project::of_files(None, self.project.folder(), self.known);
        let (mut roots, mut common) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for records in &self.unplaced {
            let anchor = Anchor::find(records, &Site::new(&known, &[], Origin::default()));
            if let Some(root) = anchor.ok().and_then(Anchor::into_recorded_root) {
                roots.extend(Some(root).filter(|root| !roots.contains(root)));
                continue;
            }
            // The deepest folder that holds all such reports of one machine loses no file.
            let machine = records.iter().flatten().next().map(|path| machine(path));
            for path in records.iter().flat_map(|record| own_readings(record)) {
                let mut folder: Vec<_> = path.split('/').skip(1).collect();
                folder.pop();
                let common = common.entry(machine).or_insert_with(|| folder.clone());
                common.truncate(
                    common.iter().zip(folder).take_while(|(one, other)| *one == other).count(),
                );
            }
        }
        for mut folder in common.into_values() {
            // These name a part of a project, and are worth seeing in each path.
            folder.pop_if(|last| matches!(*last, "src" | "lib" | "app"));
            let root = folder.join("/");
            let is_whole = root.contains(':');
            roots.push(if is_whole { root } else { format!("/{root}") });
        }
        roots
    }
}

/// The first of the project's guessed roots that holds most of a report's paths.
#[inline(never)]
pub(super) fn root_for<'p>(
    names: &[&str],
    kind: &PathKind,
    project: &'p Project,
) -> Option<&'p str> {
    let roots = Some(project.guessed_roots()).filter(|roots| !roots.is_empty())?;
    let paths = absolute_paths(names, kind).concat();
    let held = |root: &&String| {
        let root = written::clean(root);
        paths.iter().filter(|path| beneath(path, &root).is_some()).count()
    };
    roots.iter().rev().max_by_key(held).map(String::as_str)
}

/// Among several sources, one where dependencies are installed is not the project's.
fn own_readings(record: &[String]) -> impl Iterator<Item = &String> {
    let has_own = record.iter().any(|path| !written::is_dependency(path));
    record.iter().filter(move |path| !has_own || !written::is_dependency(path))
}

fn absolute_paths(names: &[&str], kind: &PathKind) -> Vec<Vec<String>> {
    let sources = match kind {
        PathKind::Sources(sources) => &sources[..],
        _ => &[],
    };
    let absolute = |name: &&str| {
        written::readings(name, sources)
            .into_iter()
            .filter(|path| written::is_absolute(path))
            .collect()
    };
    names.iter().map(absolute).collect()
}

/// What sets the paths of Windows, macOS and a web server apart from each other and from the rest.
fn machine(path: &str) -> Option<&str> {
    path.split('/').nth(1).filter(|first| first.ends_with(':') || *first == "Users")
}
