//! Which folders of a package hold the sources to check.

use std::collections::{BTreeMap, BTreeSet};

use super::conventions::{is_minor_folder, top};
use super::packages::Package;
use super::read;
use crate::source::declarations;
use crate::source::language::Language;
use crate::{Project, ProjectPath};

/// What becomes one structure of the config.
pub(super) struct SourceFolder<'a> {
    pub(super) path: ProjectPath,
    /// Never empty.
    pub(super) sources: Vec<&'a ProjectPath>,
    /// Sources that only declare or re-export, are generated, or are for another system.
    pub(super) exempt: Vec<&'a ProjectPath>,
}

impl SourceFolder<'_> {
    /// For a message, where a lone `.` would be missed.
    pub(super) fn name(&self) -> &str {
        if self.path.is_root() { "the top folder" } else { self.path.as_str() }
    }
}

/// Also gives the files and folders with sources that it leaves out.
pub(super) fn choose<'a>(
    project: &Project<'_>,
    package: &Package<'a>,
) -> (Vec<SourceFolder<'a>>, Vec<ProjectPath>) {
    let subjects: BTreeSet<_> = package.tests.iter().map(|test| test.name.subject).collect();
    let is_tested = |path: &ProjectPath| subjects.contains(path.stem());
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in &package.sources {
        groups.entry(folder_of(package, path)).or_default().push(*path);
    }
    // Loose modules in `src/` make it the one folder, packages and all.
    let src = package.root.join(&ProjectPath::parse("src").unwrap_or_default());
    if groups.contains_key(&src) {
        groups.retain(|folder, _| folder.beneath(&src).is_none());
        let inside = package.sources.iter().filter(|path| path.beneath(&src).is_some());
        groups.insert(src.clone(), inside.copied().collect());
    }

    let is_main = |folder: &ProjectPath| {
        package.language == Language::Go
            || (*folder != package.root && !is_minor_folder(folder.file_name()))
    };
    let is_entry = |file: &ProjectPath| file.parent() == package.root && file.stem() == "index";
    let has_main = groups.keys().any(is_main) || package.sources.iter().any(|file| is_entry(file));
    let (mut chosen, mut left_out) = (Vec::new(), Vec::new());
    for (path, files) in groups {
        let is_root = path == package.root;
        if has_main && !is_main(&path) && !files.iter().any(|f| is_tested(f) || is_entry(f)) {
            left_out.extend(if is_root {
                files.into_iter().cloned().collect()
            } else {
                vec![path]
            });
            continue;
        }
        let (exempt, sources): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| {
            read(project, file.as_str()).is_some_and(|text| {
                declarations::only_declares(file, &text)
                    || declarations::is_not_written_for_here(file, &text)
            })
        });
        if sources.is_empty() {
            left_out.extend(exempt.into_iter().cloned());
        } else {
            chosen.push(SourceFolder { path, sources, exempt });
        }
    }
    (chosen, left_out)
}

fn folder_of(package: &Package<'_>, path: &ProjectPath) -> ProjectPath {
    let inner = |root: &ProjectPath| Some(top(root, path)).filter(|top| top != path);
    match (package.language, inner(&package.root)) {
        (Language::Go, _) | (_, None) => package.root.clone(),
        // Python's tests mirror the package inside `src/`, not `src/` itself.
        (Language::Python, Some(top)) if top.file_name() == "src" => inner(&top).unwrap_or(top),
        (_, Some(top)) => top,
    }
}
