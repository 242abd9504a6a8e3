//! What a set of files held at one moment.

use std::collections::BTreeMap;
use std::io;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Digest, Project, ProjectPath};

/// The SHA-256 of each file, by project-relative path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Snapshot(BTreeMap<ProjectPath, Digest>);

/// How a file differs between two snapshots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Added,
    Edited,
    Deleted,
}

impl Snapshot {
    /// Digests each of `paths` that it does not hold yet. A file that does not exist is left out.
    pub fn record<'p>(
        &mut self,
        project: &Project<'_>,
        paths: impl IntoIterator<Item = &'p ProjectPath>,
    ) -> Result<(), Diagnostic> {
        for path in paths {
            if !self.0.contains_key(path) {
                match project.folder().open(path).and_then(Digest::of_stream) {
                    Ok(digest) => drop(self.0.insert(path.clone(), digest)),
                    Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                    Err(cause) => return Err(Diagnostic::unreadable(path, &cause)),
                }
            }
        }
        Ok(())
    }

    pub fn get(&self, path: &ProjectPath) -> Option<Digest> {
        self.0.get(path).copied()
    }

    pub(crate) fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&ProjectPath) -> bool) {
        self.0.retain(|path, _| keep(path));
    }

    /// What it holds of `paths`.
    #[must_use]
    pub fn of<'p>(&self, paths: impl IntoIterator<Item = &'p ProjectPath>) -> Self {
        Self(paths.into_iter().filter_map(|path| Some((path.clone(), self.get(path)?))).collect())
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &ProjectPath> {
        self.0.keys()
    }

    /// The files that differ from `earlier`, in path order.
    pub(crate) fn changes_since<'s>(
        &'s self,
        earlier: &'s Self,
    ) -> BTreeMap<&'s ProjectPath, Change> {
        let change = |path| match (earlier.0.get(path), self.0.get(path)) {
            (None, _) => Some((path, Change::Added)),
            (_, None) => Some((path, Change::Deleted)),
            (before, after) => (before != after).then_some((path, Change::Edited)),
        };
        earlier.paths().chain(self.paths()).filter_map(change).collect()
    }
}
