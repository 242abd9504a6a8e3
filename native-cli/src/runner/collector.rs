//! Gathers one report for each test, from a run or from the cache.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parity_core::impact::{Decision, Passed};
use parity_core::internal::failed_run::FailedTest;
use parity_core::internal::{FinishedCache, RunningCache, unloaded, unusable};
use parity_core::per_test::{SetWriter, TestRun};
use parity_core::runs::{PlannedTest, Status, TestOutcome};
use parity_core::{Diagnostic, Problems, ProjectPath};

use super::attempt::{Attempt, Concluded, Ended, Harvest};
use super::executor::{Executor, Shared};
use super::inputs::DiskWatch;
use super::journal::Journal;
use super::pool::{self, Work};
use super::progress::Progress;
use super::scratch::{Scratch, Slots};
use super::withdrawn::Withdrawn;
use super::{Caching, Destination, Outcomes, Run, cache};

pub(super) struct Collector<'a, 'c> {
    run: &'a Run<'a>,
    cache: Option<(RunningCache<'a>, DiskWatch<'a>)>,
    withdrawn: Withdrawn<'a>,
    journal: &'c mut Journal<'a>,
    destination: &'c mut Destination,
    outcomes: &'c mut Outcomes,
    problems: &'c mut Problems,
    writer: SetWriter,
    progress: Progress,
    slots: Slots,
    /// Those of the workers that are idle.
    executors: BTreeMap<usize, Executor<'a>>,
    shared: Arc<Shared>,
    /// Why each test of this round runs.
    reasons: BTreeMap<ProjectPath, String>,
    /// Every run of one runner tends to give the same warnings.
    warned: BTreeSet<&'static str>,
    unfit: BTreeSet<String>,
    /// Whether tests have run side by side.
    has_overlapped: bool,
}

/// The tests that have not run, by path.
type Waiting<'a> = BTreeMap<&'a ProjectPath, &'a PlannedTest<'a>>;

impl<'a, 'c> Collector<'a, 'c> {
    pub(super) fn new(
        run: &'a Run<'a>,
        cache: Option<(RunningCache<'a>, DiskWatch<'a>)>,
        withdrawn: Withdrawn<'a>,
        journal: &'c mut Journal<'a>,
        destination: &'c mut Destination,
        outcomes: &'c mut Outcomes,
        problems: &'c mut Problems,
    ) -> Self {
        if cache.is_some() {
            cache::announce(run.root);
        }
        let progress = Progress::new();
        let (writer, slots, executors, shared, reasons, warned, unfit) = Default::default();
        Self {
            run,
            cache,
            withdrawn,
            journal,
            destination,
            outcomes,
            problems,
            writer,
            progress,
            slots,
            executors,
            shared,
            reasons,
            warned,
            unfit,
            has_overlapped: false,
        }
    }

    /// Gives the set if every test passed. Either way, the outcomes are then in path order and the
    /// cache is saved.
    pub(super) fn collect(
        mut self,
        tests: &[&'a PlannedTest<'a>],
        decisions: Vec<Decision>,
    ) -> Result<SetWriter, Diagnostic> {
        let mut waiting = tests.iter().map(|test| (test.file, *test)).collect();
        let mut result = self.run_due(&mut waiting, decisions);
        self.executors.clear();
        let (mut cache, watch) =
            self.cache.take().map(|(cache, watch)| (cache.finish(), watch)).unzip();
        if let Some(cache) = &cache {
            let supervisor = self.run.supervisor;
            let mut reusable = waiting.into_values().take_while(|_| supervisor.signal().is_none());
            result = result.and_then(|()| reusable.try_for_each(|test| self.reuse(cache, test)));
        }
        let has_passed =
            self.outcomes.tests.iter().filter(|one| one.status == Status::Passed).count()
                == tests.len();
        if result.is_ok() && has_passed && self.destination.publishes() {
            result = self.list_unloaded(tests, cache.as_mut());
        }
        if let Some((cache, watch)) = cache.zip(watch) {
            cache::save(self.run.root, cache, &watch, self.withdrawn);
        }
        self.outcomes.tests.sort_by(|one, other| one.test.cmp(&other.test));
        self.outcomes.failed.sort_by(|one, other| one.test.cmp(&other.test));
        result?;
        self.progress.finish(&self.outcomes.tests, tests.len());
        self.run.supervisor.require_no_signal()?;
        TestOutcome::require_all_passed(&self.outcomes.tests)?;
        Ok(self.writer)
    }

    /// Leaves only the tests that can be reused in `waiting`.
    fn run_due(
        &mut self,
        waiting: &mut Waiting<'a>,
        decisions: Vec<Decision>,
    ) -> Result<(), Diagnostic> {
        let mut due: Vec<_> = decisions.into_iter().filter(|decision| decision.run).collect();
        let jobs = self.run.job_count(&Vec::from_iter(waiting.values().copied()));
        self.progress.announce(due.len(), waiting.len(), jobs, self.run.shard);
        loop {
            let mut round: Vec<_> =
                due.iter().filter_map(|one| waiting.remove(&one.test)).collect();
            self.run.order(
                &mut round,
                self.cache.as_ref().map(|(cache, _)| cache),
                self.destination.path(),
            );
            self.progress.expect(round.len());
            self.reasons = due.into_iter().map(|one| (one.test, one.reason)).collect();
            pool::run(self.run.supervisor, jobs, round, self)?;

            let Some((cache, _)) = &mut self.cache else { return Ok(()) };
            let mut next = cache.next_round(waiting.keys().copied());
            let is_cancelled = self.run.supervisor.signal().is_some();
            if is_cancelled || TestOutcome::require_all_passed(&self.outcomes.tests).is_err() {
                // The run failed, so skip tests that were needed only to refresh line counts.
                let go_on = self.run.keep_going && !is_cancelled;
                let dropped = next.extract_if(.., |(_, may_fail)| !go_on || !*may_fail);
                dropped.for_each(|(skipped, _)| _ = waiting.remove(&skipped.test));
            }
            due = next.into_iter().map(|(decision, _)| decision).collect();
            if due.is_empty() {
                return Ok(());
            }
        }
    }

    /// Has each built-in runner report, once, on the sources that no test has loaded.
    fn list_unloaded(
        &mut self,
        tests: &[&'a PlannedTest<'a>],
        mut cache: Option<&mut FinishedCache<'_>>,
    ) -> Result<(), Diagnostic> {
        for (test, mut sources) in unloaded(self.run.layout, tests, &self.writer) {
            if let Some(cache) =
                cache.as_ref().filter(|_| matches!(self.run.caching, Caching::Reuse))
            {
                sources.retain(|source| !cache.reuse_unloaded(test, source, &mut self.writer));
            }
            if sources.is_empty() {
                continue;
            }
            let log_name = ProjectPath::parse("unloaded sources").unwrap_or_default();
            let (attempt, mut executor) = self.attempt(test, 1, &log_name)?;
            match attempt.list(&sources, &mut executor, self.run.layout) {
                Ok(coverage) => {
                    let coverage = coverage.unwrap_or_default();
                    self.writer.add_unloaded(&sources, &coverage);
                    cache
                        .iter_mut()
                        .for_each(|cache| cache.keep_unloaded(test, &sources, &coverage));
                }
                Err(cause) => {
                    let message = format!(
                        "the runner could not list the sources that no test loads: {}",
                        cause.message
                    );
                    self.problems.push(Diagnostic::warning("unlisted-sources", message));
                }
            }
        }
        Ok(())
    }

    fn attempt(
        &mut self,
        test: &'a PlannedTest<'a>,
        worker: usize,
        log_name: &ProjectPath,
    ) -> Result<(Attempt<'a>, Executor<'a>), Diagnostic> {
        let (root, supervisor) = (self.run.root, self.run.supervisor);
        let scratch =
            Scratch::locate(root, self.destination.path(), test, self.slots.job(root, worker)?)?;
        let new = || Executor::new(supervisor, root, self.shared.clone());
        let executor = self.executors.remove(&worker).unwrap_or_else(new);
        Ok((Attempt::prepare(self.run, test, scratch, log_name)?, executor))
    }

    /// Says once for each reason why a runner starts anew for each file.
    fn warn_of_slow_route(&mut self, test: &PlannedTest<'_>, unfit: Option<String>) {
        let placeholder = test.own_placeholder().filter(|_| self.run.is_warm);
        let reason = unfit.or(placeholder.map(|name| format!("its settings hold {name}")));
        if let Some((runner, reason)) = test.built_in().zip(reason) {
            let message =
                format!("{} starts anew for each file, which is slower: {reason}", runner.name());
            let is_new = self.unfit.insert(message.clone());
            self.problems.extend(is_new.then(|| Diagnostic::warning("plain-route", message)));
        }
    }

    fn reuse(
        &mut self,
        cache: &FinishedCache<'_>,
        test: &PlannedTest<'_>,
    ) -> Result<(), Diagnostic> {
        let (files, duration_ms) = cache.reuse(test, &mut self.writer)?;
        files.into_iter().try_for_each(|file| self.destination.write(file))?;
        self.progress.reused(test.file);
        self.record(TestOutcome {
            test: test.file.clone(),
            status: Status::Passed,
            reused: true,
            duration_ms,
            error: None,
        })
    }

    /// Adds a passing test's artifacts to the set and to the cache, and gives the files to write.
    fn keep(
        &mut self,
        test: &PlannedTest<'_>,
        duration_ms: u64,
        harvest: Harvest,
        output: &str,
    ) -> Result<Vec<(ProjectPath, Vec<u8>)>, Diagnostic> {
        let Harvest { coverage, warnings, no_source, junit, ran_no_case } = harvest;
        let run =
            TestRun { test: test.identifier.to_owned(), file: test.file.clone(), duration_ms };
        let files = self.writer.add_whole(run, &coverage, junit.clone(), ran_no_case);
        let files = files.map_err(unusable)?;
        // Such a test may read the sources as text, which coverage does not show.
        if let Some((cache, _)) = self.cache.as_mut().filter(|_| no_source.is_none()) {
            let (coverage, junit) = (&coverage, junit.as_deref());
            cache.passed(
                Passed { test, duration_ms, coverage, warnings: &warnings, junit, output },
                ran_no_case,
            )?;
        }
        self.problems
            .extend(warnings.into_iter().filter(|warning| self.warned.insert(warning.code)));
        self.problems.extend(no_source);
        Ok(files)
    }

    fn record(&mut self, outcome: TestOutcome) -> Result<(), Diagnostic> {
        let recorded = self.journal.record(&outcome);
        self.outcomes.tests.push(outcome);
        recorded
    }

    /// The outcome in the per-test folder also keeps a failed test from being reused, so a cache
    /// that can be neither marked nor removed stops no run.
    fn warn_once(&mut self, marked: Result<(), Diagnostic>) {
        if let Some(cause) = marked.err().filter(|_| self.warned.insert("cache-ignored")) {
            cache::warn("the cache is not told which tests fail", &cause);
        }
    }
}

impl<'a> Work for Collector<'a, '_> {
    type Test = &'a PlannedTest<'a>;
    type Attempt = (Attempt<'a>, Executor<'a>, usize);
    type Ended = (Result<Ended<'a>, Diagnostic>, Executor<'a>, usize);

    fn begin(&mut self, test: Self::Test, worker: usize) -> Result<Self::Attempt, Diagnostic> {
        let (attempt, executor) = self.attempt(test, worker, test.file)?;
        let marked = self.withdrawn.started(test.file);
        self.warn_once(marked);
        self.cache.iter_mut().for_each(|(cache, _)| cache.started(test.file));
        self.progress.start(test.file);
        self.has_overlapped |= worker > 1;
        Ok((attempt, executor, worker))
    }

    fn run((attempt, mut executor, worker): Self::Attempt) -> Self::Ended {
        (attempt.run(&mut executor), executor, worker)
    }

    fn wait(&mut self, is_stopping: bool) {
        self.progress.wait(is_stopping);
    }

    fn end(&mut self, (ended, executor, worker): Self::Ended) -> Result<bool, Diagnostic> {
        self.executors.insert(worker, executor);
        let mut ended = ended?;
        let (test, duration_ms) = (ended.attempt.test, ended.duration_ms());
        let (mut files, mut is_idle) = (Vec::new(), false);
        let Concluded { outcome, output, cases } =
            ended.conclude(self.run.layout, |harvest, output| {
                is_idle = harvest.ran_no_case;
                self.keep(test, duration_ms, harvest, output).map(|kept| files = kept)
            });
        let has_passed = outcome.status == Status::Passed;
        let marked = self.withdrawn.ended(test.file, has_passed);
        self.warn_once(marked);
        let reason =
            self.reasons.remove(test.file).filter(|_| matches!(self.run.caching, Caching::Reuse));
        let reason = is_idle.then_some("no case ran").or(reason.as_deref());
        self.progress.end(&outcome, reason, &ended.execution.command, &output);
        // Where the runner is missing or broken, the failure says more.
        if has_passed {
            self.warn_of_slow_route(test, ended.execution.unfit.take());
        }
        self.outcomes.failed.extend(outcome.error.clone().map(|error| FailedTest {
            test: test.file.clone(),
            error,
            cases,
        }));
        if outcome.error.is_some() && self.has_overlapped && self.warned.insert("side-by-side") {
            self.progress.suggest_one_job();
        }
        self.record(outcome)?;
        // A folder that cannot be written is Parity's error, not the test's.
        files.into_iter().try_for_each(|file| self.destination.write(file))?;
        Ok(has_passed || self.run.keep_going)
    }
}
