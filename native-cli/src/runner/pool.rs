//! Runs tests side by side. One loop owns all state; a thread only waits for its child.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::thread;

use parity_core::Diagnostic;
use parity_core::runs::PlannedTest;

use super::attempt::{Attempt, Ended};
use crate::supervisor::Supervisor;

/// What the loop does before and after each run.
pub(super) trait Work<'a> {
    fn begin(&mut self, test: &'a PlannedTest<'a>, job: usize) -> Result<Attempt<'a>, Diagnostic>;

    /// Says whether to go on.
    fn end(&mut self, ended: Ended<'a>) -> Result<bool, Diagnostic>;
}

/// Starts the tests in their order, `jobs` at a time. However it returns, none is still running.
pub(super) fn run<'a>(
    supervisor: &Supervisor,
    jobs: usize,
    tests: &[&'a PlannedTest<'a>],
    work: &mut impl Work<'a>,
) -> Result<(), Diagnostic> {
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        let mut waiting = tests.iter();
        let mut workers = BTreeMap::new();
        let mut free: Vec<_> = (1..=jobs.min(tests.len())).rev().collect();
        let mut running = 0;
        let mut go_on = Ok(true);
        loop {
            let may_start = go_on == Ok(true) && supervisor.signal().is_none();
            if may_start
                && !free.is_empty()
                && let Some((test, job)) = waiting.next().and_then(|test| Some((test, free.pop()?)))
            {
                let worker = workers.entry(job).or_insert_with(|| {
                    let (attempts, inbox) = mpsc::channel::<Attempt<'a>>();
                    let sender = sender.clone();
                    scope.spawn(move || {
                        inbox.iter().try_for_each(|attempt| {
                            sender.send((job, attempt.run(supervisor))).ok()
                        })
                    });
                    attempts
                });
                go_on = work.begin(test, job).map(|attempt| worker.send(attempt).is_ok());
                running += usize::from(go_on == Ok(true));
            } else if running > 0
                && let Ok((job, ended)) = receiver.recv()
            {
                running -= 1;
                free.push(job);
                let next = work.end(ended);
                go_on = go_on.and_then(|so_far| Ok(next? && so_far));
            } else {
                return go_on.map(drop);
            }
            if go_on != Ok(true) {
                supervisor.cancel();
            }
        }
    })
}
