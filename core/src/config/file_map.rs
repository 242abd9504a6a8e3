//! `file_map`: the own tests of sources that the pattern does not pair.

use std::collections::BTreeMap;

use crate::base::globs;
use crate::{Project, ProjectPath};

/// Both sides start at the project root. A name stands for the file of that name, and else is a glob.
#[derive(Debug, Default)]
pub(crate) struct FileMap {
    pub(crate) entries: BTreeMap<ProjectPath, Vec<ProjectPath>>,
    /// The keys that could be globs.
    globs: Vec<ProjectPath>,
}

impl FileMap {
    pub(super) fn new(entries: BTreeMap<ProjectPath, Vec<ProjectPath>>) -> Self {
        Self {
            globs: entries.keys().filter(|key| has_wildcard(key.as_str())).cloned().collect(),
            entries,
        }
    }

    /// The values of the globs that match a source beneath `folder`.
    pub(crate) fn by_glob<'m>(
        &'m self,
        project: &'m Project<'_>,
        folder: &'m ProjectPath,
        source: &'m ProjectPath,
    ) -> impl Iterator<Item = &'m ProjectPath> {
        let keys = self
            .globs
            .iter()
            .filter(move |key| is_glob(project, folder, key) && fits(folder, key, source));
        keys.flat_map(|key| &self.entries[key])
    }
}

pub(crate) fn is_glob(project: &Project<'_>, folder: &ProjectPath, name: &ProjectPath) -> bool {
    has_wildcard(name.beneath(folder).unwrap_or(name.as_str())) && !project.contains(name.as_str())
}

/// Whether `path` is `name`, or matches it. The folder's own name is no part of a glob.
pub(crate) fn fits(folder: &ProjectPath, name: &ProjectPath, path: &ProjectPath) -> bool {
    match name.beneath(folder) {
        Some(glob) => path.beneath(folder).is_some_and(|rest| globs::matches(glob, rest)),
        None => globs::matches(name.as_str(), path.as_str()),
    }
}

fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}
