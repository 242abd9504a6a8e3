//! What is known of each test's last pass, and the files as they were then.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::moves::Move;
use super::rules::{Edit, Rules};
use super::table::Table;
use crate::base::packed::PackedLines;
use crate::base::snapshot::Change;
use crate::formats::per_test::details::TestDetails;
use crate::formats::per_test::evidence::FileEvidence;
use crate::judge::ownership::Layout;
use crate::source::outline::Parser;
use crate::source::skeleton;
use crate::source::skeleton::{Skeleton, Version};
use crate::{Diagnostic, Digest, ProjectPath, Snapshot};

/// Passes that hold for one snapshot of the project. It names no absolute path and no time.
#[derive(Default, Serialize, Deserialize)]
pub struct Cache {
    pub(super) snapshot: Snapshot,
    /// A script that loses this mode fails with the same content.
    pub(super) executables: BTreeSet<ProjectPath>,
    /// As in [`Inputs::above`].
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) above: BTreeMap<String, Digest>,
    pub(super) outlines: BTreeMap<ProjectPath, Skeleton>,
    pub(super) measures: Table<Measure>,
    /// The measures of one report, in path order. With many runners, all reports have the same.
    pub(super) listings: Table<Vec<usize>>,
    pub(super) tests: BTreeMap<ProjectPath, Pass>,
    /// What each measure became in the tests that have run again. `None` where they disagree.
    #[serde(skip)]
    pub(super) successors: BTreeMap<usize, Option<usize>>,
    /// The measures that this run has met. An outline from before it may be of another version.
    #[serde(skip)]
    pub(super) outlined: BTreeSet<usize>,
    /// The sources that no test loads: what each was listed from, and its lines if the runner gave any.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) unloaded: BTreeMap<ProjectPath, (Digest, Option<FileEvidence>)>,
    /// The sources that were edited only inside functions.
    #[serde(skip)]
    pub(super) moves: BTreeMap<ProjectPath, Move>,
    #[serde(skip)]
    pub(super) parser: Option<Parser>,
}

/// The executable lines that a runner found in one version of a file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Measure {
    pub(super) path: ProjectPath,
    pub(super) digest: Option<Digest>,
    pub(super) lines: FileEvidence,
}

/// A test's last pass.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Pass {
    /// Of its command and environment. A per-test folder does not tell.
    pub(super) fingerprint: Option<Digest>,
    pub(super) duration_ms: u64,
    pub(super) listing: usize,
    /// By the position in its listing.
    pub(super) covered: PackedLines,
    /// Whether it cannot have loaded a source that its report does not list.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) lists_all_loaded: bool,
    /// Whether the runner said that some of what ran is not in `covered`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) trimmed: bool,
    /// In base 64.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) junit: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) details: Option<TestDetails>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) ran_no_case: bool,
    /// Why it no longer holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) void: Option<String>,
}

/// The files that can affect a test.
#[derive(Default)]
pub struct Inputs {
    pub files: BTreeSet<ProjectPath>,
    /// Those of them that may be run as programs.
    pub executables: BTreeSet<ProjectPath>,
    /// Files in the folders above the project, such as a workspace's `../../pnpm-lock.yaml`.
    pub above: BTreeMap<String, Digest>,
}

type EarlierText<'a> = dyn Fn(&ProjectPath) -> Option<String> + 'a;

impl Cache {
    /// Of the files that git does not ignore and Parity did not write, those that matter, together
    /// with every source, test and measured file.
    pub fn watched(
        &self,
        layout: &Layout<'_>,
        mut files: BTreeSet<ProjectPath>,
    ) -> BTreeSet<ProjectPath> {
        files.retain(|path| !layout.config.cache.ignore.matches(path.as_str()));
        files.extend(layout.files().chain(self.measured_files()).cloned());
        files
    }

    pub fn measured_files(&self) -> impl Iterator<Item = &ProjectPath> {
        self.measures.iter().map(|measure| &measure.path)
    }

    /// The files as they were when they were last compared.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Compares the files with the snapshot, and voids each pass that a difference touches.
    pub fn advance(&mut self, layout: &Layout<'_>, inputs: Inputs) -> Result<(), Diagnostic> {
        self.parser = layout.tools.parser();
        let mut now = Snapshot::default();
        now.record(layout.project, &inputs.files)?;
        // A file that is no longer watched is not thereby deleted.
        now.record(layout.project, self.snapshot.paths())?;
        let earlier = std::mem::replace(&mut self.snapshot, now);
        let mut edits = BTreeMap::new();
        for path in self.executables.symmetric_difference(&inputs.executables) {
            edits.extend(inputs.files.get(path).map(|path| (path.clone(), Edit::Anywhere)));
        }
        // A run that failed may have left passes in the lines of an earlier version.
        let unmoved = self.unmoved().into_iter().map(|path| (path, Change::Edited));
        let changes = self
            .snapshot
            .changes_since(&earlier)
            .into_iter()
            .map(|(path, change)| (path.clone(), change));
        for (path, change) in BTreeMap::from_iter(unmoved.chain(changes)) {
            let edit = match change {
                Change::Added => Edit::Added,
                Change::Deleted => Edit::Deleted,
                Change::Edited if edits.contains_key(&path) => continue,
                Change::Edited => self.classify(layout, &path, Some(None)),
            };
            edits.insert(path, edit);
        }
        self.snapshot.retain(|path| inputs.files.contains(path));
        self.executables = inputs.executables;
        self.apply(layout, &edits);
        self.compare_above(layout, inputs.above);
        Ok(())
    }

    /// Voids every pass if a file above the project is not as it was.
    pub fn compare_above(&mut self, layout: &Layout<'_>, now: BTreeMap<String, Digest>) {
        let earlier = std::mem::take(&mut self.above);
        let names = earlier.keys().chain(now.keys());
        self.suppose_above(layout, names.filter(|name| earlier.get(*name) != now.get(*name)));
        self.above = now;
    }

    /// Voids every pass if any of these files above the project matters.
    pub fn suppose_above<'n>(
        &mut self,
        layout: &Layout<'_>,
        changed: impl IntoIterator<Item = &'n String>,
    ) {
        let ignored = &layout.config.cache.ignore;
        if let Some(name) = changed.into_iter().find(|name| !ignored.matches(name)) {
            for pass in self.tests.values_mut() {
                pass.void.get_or_insert_with(|| format!("{name} changed"));
            }
        }
    }

    /// Like [`Self::advance`], after [`Self::of_set`]. Files of which the set knows nothing are taken
    /// to be unchanged, and returned.
    pub fn adopt(
        &mut self,
        layout: &Layout<'_>,
        inputs: Inputs,
    ) -> Result<Vec<ProjectPath>, Diagnostic> {
        let known: BTreeSet<_> = layout.files().chain(self.snapshot.paths()).collect();
        let others: Vec<_> =
            inputs.files.iter().filter(|path| !known.contains(path)).cloned().collect();
        self.snapshot.record(layout.project, &others)?;
        self.executables.clone_from(&inputs.executables);
        self.above.clone_from(&inputs.above);
        self.advance(layout, inputs).map(|()| others)
    }

    /// Voids what depends on files that were written while tests ran.
    pub fn distrust(&mut self, layout: &Layout<'_>, paths: impl IntoIterator<Item = ProjectPath>) {
        self.apply(layout, &paths.into_iter().map(|path| (path, Edit::DuringRun)).collect());
    }

    /// Voids what a change of each file would touch. `earlier` gives the text before that change,
    /// or `None` if the file was not there. Without it, Parity assumes that only function bodies change.
    pub fn suppose(
        &mut self,
        layout: &Layout<'_>,
        paths: impl IntoIterator<Item = ProjectPath>,
        earlier: Option<&EarlierText<'_>>,
    ) {
        let measured: BTreeSet<_> = self.measured_files().collect();
        let matters = |path: &ProjectPath| {
            !layout.config.cache.ignore.matches(path.as_str())
                || measured.contains(path)
                || self.snapshot.get(path).is_some()
        };
        let paths: Vec<_> = paths.into_iter().filter(matters).collect();
        let edit = |path: ProjectPath| {
            let edit = match earlier.map(|earlier| earlier(&path)) {
                _ if layout.project.folder().open(&path).is_err() => Edit::Deleted,
                Some(None) => Edit::Added,
                text => self.classify(layout, &path, text.as_ref().map(Option::as_deref)),
            };
            (path, edit)
        };
        let edits = paths.into_iter().map(edit).collect();
        self.apply(layout, &edits);
    }

    /// Compares the file with its skeleton, and notes which functions were edited. `earlier` is `None`
    /// if any of them may have been, and else holds a further version to compare, if there is one.
    fn classify(
        &mut self,
        layout: &Layout<'_>,
        path: &ProjectPath,
        earlier: Option<Option<&str>>,
    ) -> Edit {
        self.moves.remove(path);
        let Some(skeleton) = self.outlines.get(path) else { return Edit::Anywhere };
        let now = skeleton::read_exactly(layout.project, &self.snapshot, path);
        let mut edits = Vec::new();
        for text in [now.as_deref()].into_iter().chain(earlier.flatten().map(Some)) {
            let version = text.and_then(|text| self.version(path, text));
            let Some(version) = version.filter(|version| skeleton.fits(version)) else {
                return Edit::Anywhere;
            };
            edits.push(skeleton.edits(&version));
        }
        let edits = edits.into_iter().collect::<Option<Vec<_>>>().filter(|_| earlier.is_some());
        let found = edits
            .zip(skeleton.source)
            .and_then(|(edits, from)| Move::new(layout, path, from, edits));
        self.moves.extend(found.map(|found| (path.clone(), found)));
        Edit::InMeasuredCode
    }

    pub(super) fn version<'t>(&self, path: &ProjectPath, text: &'t str) -> Option<Version<'t>> {
        Version::new(path, text, || Some(self.parser?(path, text)?.bodies))
    }

    fn apply(&mut self, layout: &Layout<'_>, edits: &BTreeMap<ProjectPath, Edit>) {
        self.moves
            .retain(|path, _| edits.get(path).is_none_or(|edit| *edit == Edit::InMeasuredCode));
        self.drop_unseen_moves();
        // Any other file may hold a setting of the coverage tool.
        let is_known = edits.keys().all(|path| layout.is_source(path) || layout.runs(path));
        self.unloaded.retain(|path, _| is_known && !edits.contains_key(path));
        for (test, reason) in Rules::touched(layout, self, edits) {
            self.tests.entry(test).and_modify(|pass| pass.void = Some(reason));
        }
        self.tests.retain(|path, _| layout.runs(path));
        self.outlines
            .retain(|path, _| edits.get(path).is_none_or(|edit| *edit == Edit::InMeasuredCode));
    }
}
