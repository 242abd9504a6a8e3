//! Runs tests side by side. One loop owns all state; a thread only waits for its child.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use parity_core::Diagnostic;

use crate::supervisor::Supervisor;

const PATIENCE: Duration = Duration::from_millis(500);

/// What the loop does before and after each run.
pub(super) trait Work {
    type Test;
    type Attempt: Send;
    type Ended: Send;

    /// `worker` counts from 1, and is not in use by any other attempt.
    fn begin(&mut self, test: Self::Test, worker: usize) -> Result<Self::Attempt, Diagnostic>;

    /// Runs on a worker's thread.
    fn run(attempt: Self::Attempt) -> Self::Ended;

    /// Called now and then while no test ends, with whether those that run were asked to stop.
    fn wait(&mut self, _is_stopping: bool) {}

    /// Says whether to go on.
    fn end(&mut self, ended: Self::Ended) -> Result<bool, Diagnostic>;
}

/// Starts the tests in their order, `jobs` at a time. However it returns, none is still running.
pub(super) fn run<W: Work>(
    supervisor: &Supervisor,
    jobs: usize,
    tests: Vec<W::Test>,
    work: &mut W,
) -> Result<(), Diagnostic> {
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        let mut workers = BTreeMap::new();
        let mut free: Vec<_> = (1..=jobs.min(tests.len())).rev().collect();
        let (mut waiting, mut running, mut go_on) = (tests.into_iter(), 0, Ok(true));
        loop {
            let may_start = go_on == Ok(true) && supervisor.signal().is_none();
            if may_start
                && !free.is_empty()
                && let Some((test, number)) =
                    waiting.next().and_then(|test| Some((test, free.pop()?)))
            {
                let worker = workers.entry(number).or_insert_with(|| {
                    let (attempts, inbox) = mpsc::channel();
                    let sender = sender.clone();
                    scope.spawn(move || {
                        inbox.iter().try_for_each(|attempt| {
                            sender.send((number, guarded(|| Ok(W::run(attempt))))).ok()
                        })
                    });
                    attempts
                });
                go_on = guarded(|| work.begin(test, number))
                    .map(|attempt| worker.send(attempt).is_ok());
                running += usize::from(go_on == Ok(true));
            } else if running > 0 {
                let Ok((number, ended)) = receiver.recv_timeout(PATIENCE) else {
                    work.wait(go_on != Ok(true) || supervisor.signal().is_some());
                    continue;
                };
                running -= 1;
                free.push(number);
                let next = ended.and_then(|ended| guarded(|| work.end(ended)));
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

/// Turns a panic into an error, so that the loop does not wait for a result that never comes.
fn guarded<T>(step: impl FnOnce() -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
    catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| {
        Err(Diagnostic::error("internal", "Parity panicked while it ran a test")
            .with_help("this is a bug in Parity; please report it with the lines above"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Dividing;

    impl Work for Dividing {
        type Test = usize;
        type Attempt = usize;
        type Ended = usize;

        fn begin(&mut self, test: usize, _: usize) -> Result<usize, Diagnostic> {
            Ok(test)
        }

        fn run(attempt: usize) -> usize {
            6 / attempt
        }

        fn end(&mut self, _: usize) -> Result<bool, Diagnostic> {
            Ok(true)
        }
    }

    #[test]
    fn a_panic_of_a_worker_ends_the_run_with_an_error() {
        let supervisor = Supervisor::start().unwrap();
        assert_eq!(run(&supervisor, 2, vec![1, 2, 3], &mut Dividing), Ok(()));
        let error = run(&supervisor, 2, vec![1, 0, 2, 3], &mut Dividing).unwrap_err();
        assert_eq!(error.code, "internal");
    }
}
