//! Gathers one report for each test, from a run or from the cache.

use std::collections::{BTreeMap, BTreeSet};

use parity_core::impact::{Decision, Passed};
use parity_core::per_test::{SetWriter, TestRun};
use parity_core::runs::{PlannedTest, Status, TestOutcome};
use parity_core::{Diagnostic, Problems, ProjectPath};

use super::attempt::{Attempt, Ended, Harvest, unusable};
use super::memory::Memory;
use super::pool::{self, Work};
use super::progress::Progress;
use super::scratch::Scratch;
use super::{Caching, Destination, Run};

pub(super) struct Collector<'a, 'c> {
    run: &'a Run<'a>,
    memory: Option<&'c mut Memory>,
    destination: &'c mut Destination,
    outcomes: &'c mut Vec<TestOutcome>,
    problems: &'c mut Problems,
    writer: SetWriter,
    progress: Progress,
    /// Why each test of this round runs.
    reasons: BTreeMap<ProjectPath, String>,
    /// Every run of one runner tends to give the same warnings.
    warned: BTreeSet<&'static str>,
}

impl<'a, 'c> Collector<'a, 'c> {
    pub(super) fn new(
        run: &'a Run<'a>,
        memory: Option<&'c mut Memory>,
        destination: &'c mut Destination,
        outcomes: &'c mut Vec<TestOutcome>,
        problems: &'c mut Problems,
    ) -> Self {
        let (writer, progress) = (SetWriter::new(), Progress::new());
        let (reasons, warned) = Default::default();
        Self { run, memory, destination, outcomes, problems, writer, progress, reasons, warned }
    }

    /// Gives the set if every test passed. The outcomes are then in path order, as they are if not.
    pub(super) fn collect(
        &mut self,
        tests: &[&'a PlannedTest<'a>],
        decisions: Vec<Decision>,
    ) -> Result<SetWriter, Diagnostic> {
        let result = self.gather(tests, decisions);
        self.outcomes.sort_by(|one, other| one.test.cmp(&other.test));
        result?;
        self.progress.finish(self.outcomes, tests.len());
        self.run.supervisor.require_no_signal()?;
        TestOutcome::require_all_passed(self.outcomes)?;
        Ok(std::mem::take(&mut self.writer))
    }

    fn gather(
        &mut self,
        tests: &[&'a PlannedTest<'a>],
        decisions: Vec<Decision>,
    ) -> Result<(), Diagnostic> {
        let mut waiting: BTreeMap<_, _> = tests.iter().map(|test| (test.file, *test)).collect();
        let mut due: Vec<_> = decisions.into_iter().filter(|decision| decision.run).collect();
        self.progress.announce(due.len(), tests.len(), self.run.job_count(), self.run.shard);
        loop {
            let mut round: Vec<_> =
                due.iter().filter_map(|one| waiting.remove(&one.test)).collect();
            self.run.order(&mut round, self.memory.as_deref(), self.destination.path());
            self.progress.expect(round.len());
            self.reasons = due.into_iter().map(|one| (one.test, one.reason)).collect();
            pool::run(self.run.supervisor, self.run.job_count(), &round, self)?;

            let Some(memory) = &mut self.memory else { return Ok(()) };
            due = memory.cache.settle(waiting.keys().copied());
            let is_cancelled = self.run.supervisor.signal().is_some();
            if is_cancelled || TestOutcome::require_all_passed(self.outcomes).is_err() {
                // Nothing will be published, so no test runs for its totals alone.
                let (go_on, may_fail) =
                    (self.run.keep_going && !is_cancelled, memory.cache.may_fail());
                let dropped = due.extract_if(.., |unsettled| !go_on || !may_fail(unsettled));
                dropped.for_each(|unsettled| _ = waiting.remove(&unsettled.test));
            }
            if due.is_empty() {
                break;
            }
        }
        waiting.into_values().try_for_each(|test| self.reuse(test))
    }

    fn reuse(&mut self, test: &PlannedTest<'_>) -> Result<(), Diagnostic> {
        let Some(Memory { cache, .. }) = self.memory.as_deref() else { return Ok(()) };
        cache
            .replay(test, &mut self.writer)?
            .into_iter()
            .try_for_each(|file| self.destination.write(file))?;
        self.progress.reused(test.file);
        self.outcomes.push(TestOutcome {
            test: test.file.clone(),
            status: Status::Passed,
            reused: true,
            duration_ms: cache.duration_ms(test.file).unwrap_or_default(),
            error: None,
        });
        Ok(())
    }

    /// Adds a passing test's artifacts to the set, and to the cache.
    fn keep(
        &mut self,
        test: &PlannedTest<'_>,
        duration_ms: u64,
        harvest: Harvest,
        output: &str,
    ) -> Result<(), Diagnostic> {
        let Harvest { reading, warnings, junit } = harvest;
        let run =
            TestRun { test: test.identifier.to_owned(), file: test.file.clone(), duration_ms };
        self.destination.write(self.writer.add(run, &reading.coverage).map_err(unusable)?)?;
        if let Some(bytes) = junit.clone() {
            self.destination.write(self.writer.add_junit(test.file, bytes).map_err(unusable)?)?;
        }
        if let Some(Memory { cache, conditions, .. }) = self.memory.as_deref_mut() {
            let coverage = &reading.coverage;
            let passed = Passed {
                test,
                duration_ms,
                coverage,
                warnings: &warnings,
                junit: junit.as_deref(),
                output,
            };
            cache.record(self.run.project, conditions, passed)?;
        }
        self.problems
            .extend(warnings.into_iter().filter(|warning| self.warned.insert(warning.code)));
        Ok(())
    }
}

impl<'a> Work<'a> for Collector<'a, '_> {
    fn begin(&mut self, test: &'a PlannedTest<'a>, job: usize) -> Result<Attempt<'a>, Diagnostic> {
        let root = self.run.workspace.root();
        let scratch = Scratch::locate(root, self.destination.path(), test, job)?;
        let attempt =
            Attempt::prepare(root, test, scratch, self.run.timeout.unwrap_or(test.timeout))?;
        self.memory.iter_mut().for_each(|memory| memory.cache.withdraw(test.file));
        self.progress.start(test.file);
        Ok(attempt)
    }

    fn end(&mut self, mut ended: Ended<'a>) -> Result<bool, Diagnostic> {
        let (test, duration_ms) = (ended.attempt.test, ended.duration_ms);
        let (outcome, output) = ended.conclude(self.run.project, |harvest, output| {
            self.keep(test, duration_ms, harvest, output)
        })?;
        let reason =
            self.reasons.remove(test.file).filter(|_| matches!(self.run.caching, Caching::Reuse));
        self.progress.end(&outcome, reason.as_deref(), &ended.attempt.invocation.command, &output);
        let go_on = self.run.keep_going || outcome.status == Status::Passed;
        self.outcomes.push(outcome);
        Ok(go_on)
    }
}
