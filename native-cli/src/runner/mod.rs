//! Runs the planned tests, or reuses their passes, and turns what they leave into a per-test folder.

mod attempt;
mod collector;
mod destination;
pub(crate) mod inputs;
mod logs;
pub(crate) mod memory;
mod pool;
mod progress;
pub(crate) mod safe_paths;
mod scratch;
pub(crate) mod unfinished;

use std::cmp::Reverse;
use std::path::Path;
use std::thread::available_parallelism;
use std::time::Duration;

use parity_core::config::Jobs;
use parity_core::impact::Decision;
use parity_core::ownership::Layout;
use parity_core::per_test::Evidence;
use parity_core::runs::{PlannedTest, Shard, TestOutcome};
use parity_core::{Diagnostic, Problems, Project, Snapshot};

use self::collector::Collector;
pub(crate) use self::destination::Destination;
use self::memory::Memory;
use self::scratch::Scratch;
use crate::disk::DiskFolder;
use crate::supervisor::Supervisor;
use crate::workspace::Workspace;

pub(crate) struct Run<'a> {
    pub(crate) supervisor: &'a Supervisor,
    pub(crate) workspace: &'a Workspace,
    pub(crate) project: &'a Project<'a>,
    pub(crate) layout: &'a Layout<'a>,
    /// In place of each test's own.
    pub(crate) timeout: Option<Duration>,
    pub(crate) keep_going: bool,
    pub(crate) jobs: Jobs,
    pub(crate) caching: Caching,
    pub(crate) shard: Option<Shard>,
}

#[derive(Clone, Copy)]
pub(crate) enum Caching {
    Off,
    /// Every test runs, for the reason given, and the cache learns how it went.
    Refresh(&'static str),
    Reuse,
}

impl<'a> Run<'a> {
    /// What [`Self::all`] would do. Writes nothing.
    pub(crate) fn preview(
        &self,
        tests: &[PlannedTest<'_>],
        reports: &Path,
    ) -> Result<Vec<Decision>, Diagnostic> {
        let tests = self.share(tests, reports)?;
        Ok(self.decide(&tests, self.remember().as_ref()))
    }

    /// Publishes the set only if every test passes.
    pub(crate) fn all(
        &'a self,
        everything: &'a [PlannedTest<'a>],
        destination: &mut Destination,
        outcomes: &mut Vec<TestOutcome>,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        let (root, layout) = (self.workspace.root(), self.layout);
        let tests = self.share(everything, destination.path())?;
        // Taken first, so that a file edited during the run makes the reports stale.
        let mut memory = self.remember();
        let mut snapshot = memory
            .as_ref()
            .map_or_else(Snapshot::default, |memory| memory.cache.snapshot().of(layout.files()));
        snapshot.record(self.project, layout.files())?;

        let decisions = self.decide(&tests, memory.as_ref());
        let mut collector = Collector::new(self, memory.as_mut(), destination, outcomes, problems);
        let writer = collector.collect(&tests, decisions);
        if let Some(memory) = memory {
            if let Ok(writer) = &writer {
                let measured =
                    writer.measured_files().filter(|path| self.project.contains(path.as_str()));
                snapshot = memory.cache.snapshot().of(layout.files().chain(measured));
            }
            memory.save(root, layout);
        }

        let mut writer = writer?;
        let measured = writer.measured_files().filter(|path| self.project.contains(path.as_str()));
        snapshot.record(self.project, measured)?;
        writer.outline(self.project, &snapshot);
        self.shard
            .into_iter()
            .for_each(|shard| writer.mark(shard.evidence(layout, everything, &snapshot)));
        writer.finish(snapshot).into_iter().try_for_each(|file| destination.write(file))?;
        self.supervisor.require_no_signal()?;
        destination.publish(root)
    }

    /// This shard's tests. A refused path or command is found now, not an hour into the run.
    fn share<'t>(
        &self,
        tests: &'t [PlannedTest<'t>],
        reports: &Path,
    ) -> Result<Vec<&'t PlannedTest<'t>>, Diagnostic> {
        let is_ours = |position| self.shard.is_none_or(|shard| shard.holds(position));
        let tests: Vec<_> =
            tests.iter().enumerate().filter(|(at, _)| is_ours(*at)).map(|(_, test)| test).collect();
        Scratch::check(self.workspace.root(), reports, &tests, self.jobs != Jobs::default())?;
        Ok(tests)
    }

    fn remember(&self) -> Option<Memory> {
        let conditions = memory::conditions(&self.workspace.config, self.timeout);
        match self.caching {
            Caching::Off => None,
            _ => Memory::open(self.workspace.root(), self.layout, conditions),
        }
    }

    fn decide(&self, tests: &[&PlannedTest<'_>], memory: Option<&Memory>) -> Vec<Decision> {
        let reason = match (self.caching, memory) {
            (Caching::Reuse, Some(memory)) => {
                return memory.cache.plan(self.layout, tests, &memory.conditions);
            }
            (Caching::Refresh(reason), _) => reason,
            _ => "the cache is off",
        };
        tests.iter().map(|test| Decision::run(test.file, reason)).collect()
    }

    fn job_count(&self) -> usize {
        match self.jobs {
            Jobs::Auto => available_parallelism().map_or(1, Into::into),
            Jobs::Count(count) => count.get(),
        }
    }

    /// Puts the slowest first, so that no job is left working alone at the end. A test that was
    /// never timed may be slow, the more so the longer it is.
    fn order(&self, tests: &mut [&PlannedTest<'_>], memory: Option<&Memory>, reports: &Path) {
        if self.job_count() > 1 {
            let published = Evidence::durations_ms(&DiskFolder(reports.to_owned()));
            tests.sort_by_cached_key(|test| {
                let cached = memory.and_then(|memory| memory.cache.duration_ms(test.file));
                let size = || {
                    self.workspace
                        .root()
                        .join(test.file.as_str())
                        .metadata()
                        .map_or(0, |file| file.len())
                };
                let duration = cached.or(published.get(test.file).copied());
                Reverse(duration.map_or_else(|| (true, size()), |duration| (false, duration)))
            });
        }
    }
}
