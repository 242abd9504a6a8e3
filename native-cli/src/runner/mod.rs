//! Runs the planned tests, or reuses their passes, and turns what they leave into a per-test folder.

mod attempt;
pub(crate) mod cache;
mod collector;
mod destination;
mod executor;
pub(crate) mod inputs;
pub(crate) mod journal;
mod logs;
pub(crate) mod mutants;
mod pool;
mod progress;
pub(crate) mod safe_paths;
mod scratch;
mod withdrawn;

use std::cmp::Reverse;
use std::path::Path;
use std::thread::available_parallelism;
use std::time::Duration;

use parity_core::config::{Config, Jobs};
use parity_core::impact::Decision;
use parity_core::internal::failed_run::FailedTest;
use parity_core::internal::{CacheSession, Recorder, RunningCache};
use parity_core::ownership::Layout;
use parity_core::per_test::Evidence;
use parity_core::runs::{PlannedTest, Shard, TestOutcome};
use parity_core::{Diagnostic, Problems, ProjectPath};

use self::collector::Collector;
pub(crate) use self::destination::Destination;
use self::inputs::DiskWatch;
use self::journal::{Journal, OutcomeFile};
use self::scratch::Scratch;
use self::withdrawn::Withdrawn;
use crate::console;
use crate::disk::DiskFolder;
use crate::supervisor::Supervisor;

pub(crate) struct Run<'a> {
    pub(crate) supervisor: &'a Supervisor,
    pub(crate) root: &'a Path,
    pub(crate) config: &'a Config,
    pub(crate) layout: &'a Layout<'a>,
    /// In place of each test's own.
    pub(crate) timeout: Option<Duration>,
    pub(crate) keep_going: bool,
    /// Whether a built-in runner may stay started from one file to the next.
    pub(crate) is_warm: bool,
    pub(crate) jobs: Jobs,
    pub(crate) caching: Caching,
    pub(crate) shard: Option<Shard>,
}

/// How the tests ended, in path order.
#[derive(Default)]
pub(crate) struct Outcomes {
    pub(crate) tests: Vec<TestOutcome>,
    pub(crate) failed: Vec<FailedTest>,
}

#[derive(Clone, Copy)]
pub(crate) enum Caching {
    Off,
    /// Every test runs, for the reason given, and the cache learns how it went.
    Refresh(&'static str),
    Reuse,
}

impl Caching {
    /// What the config asks for. A run that reuses nothing still updates a cache that exists.
    pub(crate) fn of(root: &Path, config: &Config) -> Self {
        match config.caches() {
            true => Self::Reuse,
            false if cache::exists(root) => Self::Refresh("the cache is off"),
            false => Self::Off,
        }
    }
}

impl<'a> Run<'a> {
    /// What [`Self::all`] would do. Writes nothing.
    pub(crate) fn preview(
        &self,
        tests: &[PlannedTest<'_>],
        reports: &Path,
    ) -> Result<Vec<Decision>, Diagnostic> {
        let tests = self.share(tests, reports)?;
        let failed = OutcomeFile::new(self.root, reports).failed();
        let opened = self.open_cache(&Withdrawn::read(self.root), &failed);
        Ok(self.decide(&tests, opened.as_ref().map(|(session, _)| session)))
    }

    /// Publishes the set only if every test passes.
    pub(crate) fn all(
        &'a self,
        everything: &'a [PlannedTest<'a>],
        destination: &mut Destination,
        outcomes: &mut Outcomes,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        let tests = self.share(everything, destination.path())?;
        let (own, publishes) =
            (OutcomeFile::new(self.root, destination.path()), destination.publishes());
        let configured = Destination::locate(self.root, self.config, None).ok();
        let configured = configured
            .filter(|path| path != destination.path())
            .map(|path| OutcomeFile::new(self.root, &path));
        let mut journal = Journal::begin(self.layout, own, configured, &tests, publishes)?;

        let mut run = || {
            if tests.iter().any(|test| test.built_in().is_some()) {
                executor::install_adapters(self.root)?;
            }
            let withdrawn = Withdrawn::read(self.root);
            let (session, watch) = self.open_cache(&withdrawn, journal.failed_before()).unzip();
            let known = session.as_ref().map(CacheSession::snapshot).unwrap_or_default();
            let recorder = Recorder::start(self.layout, known)?;
            let decisions = self.decide(&tests, session.as_ref());
            let cache = session.map(CacheSession::start).zip(watch);
            let collector = Collector::new(
                self,
                cache,
                withdrawn,
                &mut journal,
                destination,
                outcomes,
                problems,
            );
            let writer = collector.collect(&tests, decisions)?;
            recorder
                .finish(writer, self.shard, everything)?
                .into_iter()
                .try_for_each(|file| destination.write(file))?;
            self.supervisor.require_no_signal()?;
            destination.publish(self.root, &journal)
        };
        run().inspect_err(|error| {
            // If this fails, the tests stay listed as not ended.
            journal
                .end(Some(error).filter(|_| publishes))
                .unwrap_or_else(|error| console::report(&error));
        })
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
        Scratch::check(self.root, reports, &tests, self.jobs != Jobs::default())?;
        Ok(tests)
    }

    fn open_cache(
        &self,
        withdrawn: &Withdrawn<'_>,
        failed: &[ProjectPath],
    ) -> Option<(CacheSession<'a>, DiskWatch<'a>)> {
        let has_failed = |test: &ProjectPath| withdrawn.holds(test) || failed.contains(test);
        match self.caching {
            Caching::Off => None,
            _ => cache::open(
                self.root,
                self.layout,
                cache::conditions(self.config, self.timeout),
                has_failed,
            ),
        }
    }

    fn decide(
        &self,
        tests: &[&PlannedTest<'_>],
        cache: Option<&CacheSession<'_>>,
    ) -> Vec<Decision> {
        let reason = match (self.caching, cache) {
            (Caching::Reuse, Some(cache)) => return cache.decide(tests),
            (Caching::Refresh(reason), _) => reason,
            _ => "the cache is off",
        };
        tests.iter().map(|test| Decision::run(test.file, reason)).collect()
    }

    fn job_count(&self, tests: &[&PlannedTest<'_>]) -> usize {
        let spares =
            |test: &&PlannedTest<'_>| test.built_in().is_some_and(|one| one.spares_a_core());
        let spared = usize::from(self.is_warm && tests.iter().all(spares));
        match self.jobs {
            Jobs::Auto => (available_parallelism().map_or(1, usize::from) - spared).max(1),
            Jobs::Count(count) => count.get(),
        }
    }

    /// Puts the slowest first, so that no job is left working alone at the end. A test that was
    /// never timed may be slow, the more so the longer it is.
    fn order(
        &self,
        tests: &mut [&PlannedTest<'_>],
        cache: Option<&RunningCache<'_>>,
        reports: &Path,
    ) {
        if self.job_count(tests) > 1 {
            let published = Evidence::durations_ms(&DiskFolder(reports.to_owned()));
            tests.sort_by_cached_key(|test| {
                let cached = cache.and_then(|cache| cache.duration_ms(test.file));
                let size =
                    || self.root.join(test.file.as_str()).metadata().map_or(0, |file| file.len());
                let duration = cached.or(published.get(test.file).copied());
                Reverse(duration.map_or_else(|| (true, size()), |duration| (false, duration)))
            });
        }
        // A job keeps one runner started at a time.
        let mut runners = Vec::new();
        tests.sort_by_cached_key(|test| {
            let runner = test.built_in().map(std::ptr::from_ref);
            runners.iter().position(|known| *known == runner).unwrap_or_else(|| {
                runners.push(runner);
                runners.len() - 1
            })
        });
    }
}
