//! The cache during one run. Each step gives the type of the next, so none can be skipped:
//!
//! [`CacheSession::open`] → [`CacheSession::start`] → [`RunningCache::finish`] → [`FinishedCache::close`]

use std::collections::{BTreeMap, BTreeSet};

use super::{Cache, Conditions, Decision, Inputs, Passed};
use crate::formats::coverage::Coverage;
use crate::formats::per_test::{SetWriter, measurements};
use crate::judge::ownership::Layout;
use crate::plan::runs::PlannedTest;
use crate::{Diagnostic, Digest, ProjectPath, Snapshot};

/// A path in a per-test folder, and the bytes to write there.
type SetFile = (ProjectPath, Vec<u8>);

/// The caller's view of the files that can affect a test.
pub trait Watch {
    /// The files that git does not ignore and Parity did not write.
    fn listed(&self) -> BTreeSet<ProjectPath>;

    /// Those of `files` that exist, with what else the cache compares.
    fn inputs(&mut self, files: BTreeSet<ProjectPath>) -> Result<Inputs, Diagnostic>;
}

/// A cache that has been compared with the project.
pub struct CacheSession<'a> {
    cache: Cache,
    layout: &'a Layout<'a>,
    conditions: Conditions,
}

/// A cache that learns how tests end.
pub struct RunningCache<'a>(CacheSession<'a>);

/// A cache after the last test, from which the others' reports are taken.
pub struct FinishedCache<'a>(CacheSession<'a>);

impl Cache {
    /// Compares a stored cache with the project.
    pub(crate) fn catch_up(
        &mut self,
        layout: &Layout<'_>,
        watch: &mut dyn Watch,
    ) -> Result<(), Diagnostic> {
        self.advance(layout, watch.inputs(self.watched_by_runs(layout, watch.listed()))?)
    }

    /// Each pass has a fingerprint of all in the config that matters to it, so a new threshold voids none.
    fn watched_by_runs(
        &self,
        layout: &Layout<'_>,
        mut listed: BTreeSet<ProjectPath>,
    ) -> BTreeSet<ProjectPath> {
        listed.retain(|path| !layout.config.is_at(path));
        self.watched(layout, listed)
    }
}

impl<'a> CacheSession<'a> {
    /// No pass of a test that `has_failed` is reused, whatever `stored` says.
    pub fn open(
        mut stored: Cache,
        layout: &'a Layout<'a>,
        conditions: Conditions,
        watch: &mut dyn Watch,
        has_failed: impl Fn(&ProjectPath) -> bool,
    ) -> Result<Self, Diagnostic> {
        stored.catch_up(layout, watch)?;
        stored.withdraw_all(has_failed);
        Ok(Self { cache: stored, layout, conditions })
    }

    /// The digests that opening took.
    pub fn snapshot(&self) -> Snapshot {
        self.cache.snapshot().clone()
    }

    /// One decision for each of `tests`, in their order.
    pub fn decide(&self, tests: &[&PlannedTest<'_>]) -> Vec<Decision> {
        self.cache.plan(self.layout, tests, &self.conditions)
    }

    pub fn start(self) -> RunningCache<'a> {
        RunningCache(self)
    }
}

impl<'a> RunningCache<'a> {
    /// How long a test took when it last passed.
    pub fn duration_ms(&self, test: &ProjectPath) -> Option<u64> {
        self.0.cache.duration_ms(test)
    }

    /// Removes the pass of a test that is about to run. Only [`Self::passed`] gives it one again.
    pub fn started(&mut self, test: &ProjectPath) {
        self.0.cache.withdraw(test);
    }

    pub fn passed(&mut self, passed: Passed<'_>, ran_no_case: bool) -> Result<(), Diagnostic> {
        let CacheSession { cache, layout, conditions } = &mut self.0;
        let test = passed.test.file.clone();
        cache.record(layout.project, conditions, passed)?;
        cache.tests.entry(test).and_modify(|pass| pass.ran_no_case = ran_no_case);
        Ok(())
    }

    /// Those of the `waiting` tests that cannot be reused after all, since no test that ran gave
    /// the line counts that their reports need. Each comes with whether it could also fail.
    pub fn next_round<'t>(
        &mut self,
        waiting: impl Iterator<Item = &'t ProjectPath>,
    ) -> Vec<(Decision, bool)> {
        let due = self.0.cache.settle(waiting);
        let may_fail = self.0.cache.may_fail();
        due.into_iter()
            .map(|decision| {
                let may_fail = may_fail(&decision);
                (decision, may_fail)
            })
            .collect()
    }

    pub fn finish(self) -> FinishedCache<'a> {
        FinishedCache(self.0)
    }
}

impl FinishedCache<'_> {
    /// Adds a test's last pass to a set. Gives the files to write, and how long the pass took.
    pub fn reuse(
        &self,
        test: &PlannedTest<'_>,
        writer: &mut SetWriter,
    ) -> Result<(Vec<SetFile>, u64), Diagnostic> {
        let cache = &self.0.cache;
        Ok((cache.replay(test, writer)?, cache.duration_ms(test.file).unwrap_or_default()))
    }

    /// Adds what an earlier run found of a source that no test loads. Says whether there was any.
    pub fn reuse_unloaded(
        &self,
        test: &PlannedTest<'_>,
        source: &ProjectPath,
        writer: &mut SetWriter,
    ) -> bool {
        let known = self
            .0
            .cache
            .unloaded
            .get(source)
            .filter(|(key, _)| *key == self.0.conditions.fingerprint(test));
        known
            .iter()
            .flat_map(|(_, lines)| lines)
            .for_each(|lines| writer.add_unloaded_file(source, lines));
        known.is_some()
    }

    pub fn keep_unloaded(
        &mut self,
        test: &PlannedTest<'_>,
        sources: &[&ProjectPath],
        coverage: &Coverage,
    ) {
        let mut found: BTreeMap<_, _> =
            measurements(coverage).map(|(path, lines, _)| (path, lines)).collect();
        let key = self.0.conditions.fingerprint(test);
        self.0
            .cache
            .unloaded
            .extend(sources.iter().map(|path| ((*path).clone(), (key, found.remove(*path)))));
    }

    /// Of the files that are `listed` now, and others that tests have measured, those that matter.
    pub fn watched(&self, listed: BTreeSet<ProjectPath>) -> BTreeSet<ProjectPath> {
        self.0.cache.watched_by_runs(self.0.layout, listed)
    }

    /// The cache to store, less the passes that depend on a file that was `written` during the run
    /// or that changed `above` the project, and less those of tests that another run saw fail.
    pub fn close(
        self,
        written: Vec<ProjectPath>,
        above: BTreeMap<String, Digest>,
        has_failed: impl Fn(&ProjectPath) -> bool,
    ) -> Cache {
        let CacheSession { mut cache, layout, .. } = self.0;
        cache.distrust(layout, written);
        cache.compare_above(layout, above);
        cache.withdraw_all(has_failed);
        cache
    }
}
