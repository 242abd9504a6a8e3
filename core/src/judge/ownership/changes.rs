//! What changed since a revision, and so which sources `--since` judges.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Serialize;

use super::layout::Source;
use crate::config::Structure;
use crate::{Project, ProjectPath};

/// The files that differ from one commit.
#[derive(Debug)]
pub struct Changes {
    pub(super) since: Since,
    files: BTreeMap<ProjectPath, ChangedLines>,
}

/// What the project was compared with.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Since {
    /// As it was given.
    pub(crate) revision: String,
    /// The merge base.
    pub(crate) commit: String,
}

/// The new and edited lines of one file, by their present numbers.
#[derive(Debug)]
pub struct ChangedLines(Vec<RangeInclusive<u32>>);

impl Changes {
    pub fn new(revision: &str, commit: &str) -> Self {
        Self {
            since: Since { revision: revision.into(), commit: commit.into() },
            files: BTreeMap::new(),
        }
    }

    /// Records a file, which may be gone, or a folder, which stands for all that it holds.
    pub fn add(&mut self, path: ProjectPath, lines: ChangedLines) {
        self.files.insert(path, lines);
    }

    pub(super) fn lines(&self, path: &ProjectPath) -> Option<&ChangedLines> {
        let folders = path.as_str().match_indices('/').map(|(end, _)| &path.as_str()[..end]);
        folders.chain([path.as_str()]).find_map(|path| self.files.get(path))
    }

    /// Whether the source or one of its own tests changed. Deleting a test is a change too.
    pub(super) fn touch(
        &self,
        project: &Project<'_>,
        structure: &Structure,
        source: &Source<'_>,
    ) -> bool {
        [source.path].iter().chain(&source.tests).any(|path| self.lines(path).is_some())
            || source.would_pair_with(
                structure,
                self.files.keys().filter(|path| !project.contains(path.as_str())),
            )
    }
}

impl ChangedLines {
    pub fn whole() -> Self {
        Self(vec![1..=u32::MAX])
    }

    /// From a unified diff of one file. A hunk that cannot be read makes every line count as changed.
    pub fn of_patch(patch: &str) -> Self {
        let added = |header: &str| {
            let range = header.split(' ').nth(1)?.strip_prefix('+')?;
            let (start, length) = range.split_once(',').unwrap_or((range, "1"));
            let start: u32 = start.parse().ok()?;
            Some(start.max(1)..=start.checked_add(length.parse().ok()?)?.saturating_sub(1))
        };
        let hunks = patch.lines().filter_map(|line| line.strip_prefix("@@ ")).map(added);
        hunks.collect::<Option<Vec<_>>>().map_or_else(Self::whole, Self)
    }

    pub fn contains(&self, line: u32) -> bool {
        self.0.iter().any(|range| range.contains(&line))
    }

    pub(super) fn count(&self) -> u64 {
        self.0
            .iter()
            .filter(|range| !range.is_empty())
            .map(|range| u64::from(range.end() - range.start()) + 1)
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::ChangedLines;

    fn lines(patch: &str) -> Vec<u32> {
        let changed = ChangedLines::of_patch(patch);
        (1..=12).filter(|line| changed.contains(*line)).collect()
    }

    #[test]
    fn hunks_give_the_new_numbers_and_a_deletion_gives_none() {
        let patch = "--- a\n+++ b\n@@ -1 +0,0 @@\n-x\n@@ -3 +2 @@ fn +9,3\n-a\n+@@ -1 +7 @@\n@@ -6,2 +4,0 @@\n@@ -9,0 +10,2 @@\n";
        assert_eq!(lines(patch), [2, 10, 11]);
        assert_eq!(ChangedLines::of_patch(patch).count(), 3);
    }

    #[test]
    fn a_hunk_that_cannot_be_read_changes_every_line() {
        assert_eq!(lines("@@ -1 +x @@\n").len(), 12);
    }
}
