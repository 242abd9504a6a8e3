//! What changed since a revision, and so which sources `--since` judges.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Serialize;

use super::Layout;
use super::layout::Source;
use crate::config::Structure;
use crate::source::pragmas::hides_code;

use super::weakening_hunks::weakenings;
use crate::{Project, ProjectPath};

/// The files that differ from one commit.
#[derive(Debug)]
pub struct Changes {
    pub(crate) since: Since,
    files: BTreeMap<ProjectPath, ChangedLines>,
    /// The earlier path of each renamed file, by its present one.
    pub(super) renamed: BTreeMap<ProjectPath, ProjectPath>,
    /// The texts in that commit, where it has the files.
    pub(super) earlier_config: Option<String>,
    pub(super) earlier_baseline: Option<String>,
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
pub struct ChangedLines {
    added: Vec<RangeInclusive<u32>>,
    /// For each stretch of `added`, the lines that it replaces.
    replaced: Vec<Vec<String>>,
    /// Each line before which others were deleted, with nothing in their place.
    after_deletions: Vec<u32>,
    /// The stretches of `added` that hide no more code from coverage than what they replace.
    with_old_pragmas: Vec<RangeInclusive<u32>>,
    /// Where a hunk starts that could weaken a test, and whether its lines look like a test's.
    pub(super) weakenings: Vec<(u32, bool)>,
    /// The removed lines that may have said which source a test covers.
    lost_declarations: Vec<String>,
}

impl Changes {
    pub fn new(revision: &str, commit: &str) -> Self {
        Self {
            since: Since { revision: revision.into(), commit: commit.into() },
            files: BTreeMap::new(),
            renamed: BTreeMap::new(),
            earlier_config: None,
            earlier_baseline: None,
        }
    }

    /// Records a file, which may be gone, or a folder, which stands for all that it holds.
    pub fn add(&mut self, path: ProjectPath, lines: ChangedLines) {
        self.files.insert(path, lines);
    }

    #[doc(hidden)]
    pub fn rename(&mut self, from: ProjectPath, to: ProjectPath) {
        self.add(from.clone(), ChangedLines::whole());
        self.renamed.insert(to, from);
    }

    /// Gives the config and the baseline as they are in the commit.
    #[doc(hidden)]
    pub fn set_earlier_gate(&mut self, config: Option<String>, baseline: Option<String>) {
        (self.earlier_config, self.earlier_baseline) = (config, baseline);
    }

    /// The changed files that the project no longer has.
    pub(super) fn gone(&self, project: &Project<'_>) -> Vec<&ProjectPath> {
        self.files.keys().filter(|path| !project.contains(path.as_str())).collect()
    }

    pub(crate) fn lines(&self, path: &ProjectPath) -> Option<&ChangedLines> {
        let folders = path.as_str().match_indices('/').map(|(end, _)| &path.as_str()[..end]);
        folders.chain([path.as_str()]).find_map(|path| self.files.get(path))
    }

    /// Whether the source or one of its own tests changed. Deleting a test is a change too.
    pub(super) fn touch(
        &self,
        layout: &Layout<'_>,
        gone: &[&ProjectPath],
        structure: &Structure,
        source: &Source<'_>,
    ) -> bool {
        [source.path].iter().chain(&source.tests).any(|path| self.lines(path).is_some())
            || self.take_a_test_from(layout, gone, structure, source)
    }

    /// What a deleted test declared is not known, so it may have owned any source that now has none.
    pub(super) fn take_a_test_from(
        &self,
        layout: &Layout<'_>,
        gone: &[&ProjectPath],
        structure: &Structure,
        source: &Source<'_>,
    ) -> bool {
        let names_it = |line: &String| {
            line.contains(source.path.file_name().split('.').next().unwrap_or_default())
        };
        let was_declared = || {
            self.files.values().flat_map(|lines| &lines.lost_declarations).any(names_it)
                || (source.tests.is_empty()
                    && gone.iter().any(|path| layout.is_named_like_a_test(path)))
        };
        source.would_pair_with(layout.project, structure, gone)
            || (structure.settings.reads_covers && was_declared())
    }
}

impl ChangedLines {
    pub fn whole() -> Self {
        Self {
            added: vec![1..=u32::MAX],
            replaced: vec![Vec::new()],
            after_deletions: Vec::new(),
            with_old_pragmas: Vec::new(),
            weakenings: Vec::new(),
            lost_declarations: Vec::new(),
        }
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
        let Some(added) = hunks.collect::<Option<Vec<_>>>() else { return Self::whole() };
        let deletions = added.iter().filter(|range| range.is_empty());
        let mut gains = Vec::<isize>::new();
        for line in patch.lines() {
            gains.extend(line.starts_with("@@ ").then_some(0));
            if let Some(gain) =
                gains.last_mut().filter(|_| line.starts_with(['+', '-']) && hides_code(line))
            {
                *gain += if line.starts_with('+') { 1 } else { -1 };
            }
        }
        let kept = added.iter().zip(gains).filter(|(_, gain)| *gain <= 0);
        let removed = |hunk: &str| {
            hunk.lines().skip(1).filter_map(|line| line.strip_prefix('-')).map(Into::into).collect()
        };
        Self {
            replaced: format!("\n{patch}").split("\n@@ ").skip(1).map(removed).collect(),
            after_deletions: deletions.map(|range| range.start().saturating_add(1)).collect(),
            with_old_pragmas: kept.map(|(range, _)| range.clone()).collect(),
            weakenings: weakenings(patch, &added),
            lost_declarations: patch
                .lines()
                .filter(|line| line.starts_with('-') && line.to_lowercase().contains("covers"))
                .map(Into::into)
                .collect(),
            added,
        }
    }

    /// Whether there is no diff of the file, so that every line counts as changed.
    pub(super) fn is_whole(&self) -> bool {
        self.added == [1..=u32::MAX]
    }

    /// The stretches of new and edited lines.
    pub(super) fn stretches(&self) -> Vec<RangeInclusive<u32>> {
        self.added.iter().filter(|range| !range.is_empty()).cloned().collect()
    }

    pub fn contains(&self, line: u32) -> bool {
        self.added.iter().any(|range| range.contains(&line))
    }

    /// The new lines of each hunk, and those that they replace. A deletion has an empty range,
    /// which starts at the line before it.
    pub(crate) fn hunks(&self) -> impl Iterator<Item = (&RangeInclusive<u32>, &Vec<String>)> {
        self.added.iter().zip(&self.replaced)
    }

    /// Whether a pragma on this line would be a new one.
    pub(super) fn adds_pragma(&self, line: u32) -> bool {
        self.contains(line) && !self.with_old_pragmas.iter().any(|range| range.contains(&line))
    }

    /// Whether a line is changed, or lines were deleted between it and the line `previous`.
    pub(crate) fn disturbs(&self, previous: u32, line: u32) -> bool {
        self.contains(line) || self.after_deletions.iter().any(|at| previous < *at && *at <= line)
    }

    pub(super) fn count(&self) -> u64 {
        self.added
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
