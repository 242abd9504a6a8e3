//! Runs the mutants of a plan side by side, each job in its own copy of the project.

mod copy;
mod job;
mod progress;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use parity_core::config::Jobs;
use parity_core::internal::{Examiner, Finding, MutantTask, MutationPlan, plan_in};
use parity_core::render::terminal::{count, inert};
use parity_core::runs::{self, PlannedTest};
use parity_core::{Diagnostic, Problems, ProjectPath};

use self::copy::{Copies, ProjectCopy};
use self::job::{Job, Surroundings};
use self::progress::Progress;
use super::Run;
use super::pool::{self, Work};
use super::progress::in_margin;
use super::scratch::Slots;
use crate::console;

use crate::supervisor::total_memory;

/// How often the memory of the running tests is looked at.
const MEMORY_PAUSE: Duration = Duration::from_millis(200);
const LEAST_MEMORY: u64 = 1 << 30;

/// The state of the pool's loop.
struct Trials<'a> {
    progress: &'a Progress,
    /// Those that are idle, by worker.
    jobs: BTreeMap<usize, (Job<'a>, Examiner)>,
    found: Found,
}

#[derive(Default)]
struct Found {
    jobs: usize,
    findings: Vec<Finding>,
    /// Why a source has no score.
    errors: BTreeMap<ProjectPath, Diagnostic>,
    /// By message, since each job may give the same.
    warnings: BTreeMap<Box<str>, Diagnostic>,
}

impl Run<'_> {
    /// Settles the plan's mutants. After a signal, the plan has those that were done.
    pub(crate) fn mutants(
        &self,
        plan: &mut MutationPlan,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        let mut found = Found::default();
        let result = self.try_mutants(plan, &mut found);
        // Tests that collide may have failed for each other in any source.
        let may_collide =
            found.jobs > 1 && found.errors.values().any(|error| error.code == Examiner::UNRELIABLE);
        found.findings.retain(|finding| !may_collide || !finding.is_failure());
        plan.settle(found.findings);
        found.errors.into_iter().for_each(|(source, error)| plan.fail(&source, error));
        let unsettled: Vec<_> =
            plan.tasks().iter().filter(|_| may_collide).map(|task| task.source().clone()).collect();
        for source in unsettled {
            let message = "its tests ran beside one that fails with no fault in the code";
            plan.fail(
                &source,
                Diagnostic::error(Examiner::UNRELIABLE, message)
                    .with_help("mend that test, or pass --jobs 1"),
            );
        }
        problems.extend(found.warnings.into_values());
        result
    }

    fn try_mutants(&self, plan: &MutationPlan, found: &mut Found) -> Result<(), Diagnostic> {
        let (tasks, (all, reused)) = (plan.tasks(), plan.counts());
        let due = tasks.iter().map(MutantTask::mutant_count).sum();
        let named = Vec::from_iter(
            tasks.iter().flat_map(MutantTask::tests).cloned().collect::<BTreeSet<_>>(),
        );
        let jobs = self.mutant_jobs(&named)?.min(tasks.len());
        let at_a_time = if jobs > 1 { format!(", {jobs} at a time") } else { String::new() };
        let reused = if reused > 0 { format!("; {reused} reused") } else { String::new() };
        console::note(format_args!("Trying {due} of {}{at_a_time}{reused}", count(all, "mutant")));
        if tasks.is_empty() {
            return Ok(());
        }

        let (place, mut slots) = (Copies::create()?, Slots::default());
        let copies: Vec<_> =
            (1..=jobs).map(|job| ProjectCopy::new(self.root, &place.path, job)).collect();
        let tests = copies.iter().map(|copy| plan_in(self.layout, &named, copy.root.to_str()));
        let tests = tests.collect::<Result<Vec<_>, _>>()?;
        let progress = Progress::new(due);
        let Self { supervisor, root, timeout, is_warm, .. } = *self;
        let around = Surroundings { supervisor, root, plan, progress: &progress, timeout, is_warm };
        let mut trials = Trials {
            progress: &progress,
            jobs: BTreeMap::new(),
            found: Found { jobs, ..Found::default() },
        };
        for (worker, (copy, tests)) in (1..).zip(copies.iter().zip(&tests)) {
            let job = Job::new(&around, slots.job(root, worker)?, copy, tests);
            trials.jobs.insert(worker, (job, Examiner::default()));
        }
        let result = thread::scope(|scope| {
            // An endless loop can fill the memory long before its time is up.
            let (_running, ended) = mpsc::channel::<()>();
            if let Some(limit) =
                total_memory().map(|total| (total / 2 / jobs as u64).max(LEAST_MEMORY))
            {
                scope.spawn(move || {
                    while ended.recv_timeout(MEMORY_PAUSE) == Err(mpsc::RecvTimeoutError::Timeout) {
                        supervisor.kill_larger_than(limit);
                    }
                });
            }
            pool::run(supervisor, jobs, tasks, &mut trials)
        });
        *found = trials.found;
        progress.finish();
        result
    }

    /// Jobs may run the same test at once, so its artifacts must lie in each job's copy.
    fn mutant_jobs(&self, tests: &[ProjectPath]) -> Result<usize, Diagnostic> {
        let is_shared = |test: &PlannedTest<'_>| {
            let paths = [
                (Some(test.coverage_path(1)), Some(test.coverage_path(2))),
                (test.junit_path(1), test.junit_path(2)),
            ];
            let is_outside =
                |path: &String| path.contains("..") || !self.root.join(path).starts_with(self.root);
            paths.iter().any(|(one, other)| one == other && one.as_ref().is_some_and(is_outside))
        };
        Ok(match self.jobs {
            _ if !tests.is_empty() && runs::plan(self.layout, tests)?.iter().any(is_shared) => 1,
            Jobs::Auto => thread::available_parallelism().map_or(1, usize::from),
            Jobs::Count(count) => count.get(),
        })
    }
}

impl<'a> Work for Trials<'a> {
    type Test = MutantTask<'a>;
    /// With no job, for a source that has failed already.
    type Attempt = (MutantTask<'a>, usize, Option<(Job<'a>, Examiner)>);
    type Ended = (Self::Attempt, Result<(), Diagnostic>);

    fn begin(&mut self, task: Self::Test, worker: usize) -> Result<Self::Attempt, Diagnostic> {
        let job =
            (!self.found.errors.contains_key(task.source())).then(|| self.jobs.remove(&worker));
        Ok((task, worker, job.flatten()))
    }

    fn run((task, worker, mut job): Self::Attempt) -> Self::Ended {
        let result = job.as_mut().map_or(Ok(()), |(job, examiner)| examiner.examine(&task, job));
        ((task, worker, job), result)
    }

    fn end(&mut self, ((task, worker, job), result): Self::Ended) -> Result<bool, Diagnostic> {
        let Some((mut job, mut examiner)) = job else {
            self.progress.advance(task.mutant_count());
            return Ok(true);
        };
        self.found.findings.append(&mut job.findings);
        self.found
            .warnings
            .extend(examiner.take_warnings().into_iter().map(|one| (one.message.clone(), one)));
        let output = std::mem::take(&mut job.last_failure);
        self.jobs.insert(worker, (job, examiner));
        match result {
            Err(error) if ["cancelled", "stale-reports", "unwritable"].contains(&error.code) => {
                return Err(error);
            }
            Err(error) if !self.found.errors.contains_key(task.source()) => {
                let output = if error.code == "mutant-not-loaded" {
                    String::new()
                } else {
                    in_margin(&output)
                };
                self.progress.say(&format!(
                    "{}\n{output}",
                    inert(&format!("No score for {}: {}", task.source(), error.message))
                ));
                self.found.errors.insert(task.source().clone(), error);
            }
            _ => {}
        }
        Ok(true)
    }
}
