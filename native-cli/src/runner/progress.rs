//! Progress on stderr: a live bar on a terminal, and plain lines elsewhere.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parity_core::ProjectPath;
use parity_core::render::terminal::{BAD, CAUTION, FAINT, GOOD, count, inert, paint, some_of};
use parity_core::runs::{Shard, Status, TestOutcome};

use crate::console;

/// How long a test runs before a line says so.
const SLOW: Duration = Duration::from_secs(30);

pub(super) struct Progress {
    /// Counts also where it is hidden.
    bar: ProgressBar,
    /// Each with when it started, and when a line last said that it still runs.
    running: Vec<(ProjectPath, Instant, Instant)>,
    is_stopping: bool,
}

impl Progress {
    pub(super) fn new() -> Self {
        let bar = new_bar("{spinner} {bar:24} {pos}/{len} {elapsed:>3} {wide_msg}");
        Self { bar, running: Vec::new(), is_stopping: false }
    }

    pub(super) fn announce(&self, due: usize, total: usize, jobs: usize, shard: Option<Shard>) {
        let share = if due < total { format!("{due} of ") } else { String::new() };
        let shard = shard.map(|shard| format!(" in shard {shard}")).unwrap_or_default();
        let jobs = Some(jobs.min(due)).filter(|jobs| *jobs > 1);
        let jobs = jobs.map(|jobs| format!(", {jobs} at a time")).unwrap_or_default();
        self.say(format_args!("Running {share}{}{shard}{jobs}", count(total, "test file")));
    }

    pub(super) fn expect(&self, more: usize) {
        self.bar.inc_length(more as u64);
    }

    pub(super) fn start(&mut self, test: &ProjectPath) {
        self.running.push((test.clone(), Instant::now(), Instant::now()));
        self.show_running();
    }

    pub(super) fn reused(&self, test: &ProjectPath) {
        if self.bar.is_hidden() {
            self.say(format_args!("{} {}", paint(GOOD, "reused"), inert(test.as_str())));
        }
    }

    /// `output` is shown only if the test failed. `reason` says why it ran, or that no case did.
    pub(super) fn end(
        &mut self,
        outcome: &TestOutcome,
        reason: Option<&str>,
        command: &str,
        output: &str,
    ) {
        self.bar.inc(1);
        self.running.retain(|(test, ..)| *test != outcome.test);
        self.show_running();
        let status = match outcome.status {
            Status::Passed if !self.bar.is_hidden() && reason.is_none() => return,
            Status::Passed => paint(GOOD, "pass"),
            Status::TimedOut => paint(BAD, "TIMEOUT"),
            Status::Cancelled => paint(CAUTION, "cancelled"),
            _ => paint(BAD, "FAIL"),
        };
        let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
        let time = paint(FAINT, seconds(Duration::from_millis(outcome.duration_ms)) + &reason);
        self.say(format_args!(
            "[{}/{}] {status} {} {time}",
            self.bar.position(),
            self.bar.length().unwrap_or_default(),
            inert(outcome.test.as_str())
        ));
        if outcome.error.is_some() {
            self.say(in_margin(&format!("$ {}\n{output}", command.trim_end())));
        }
    }

    pub(super) fn suggest_one_job(&self) {
        self.say(
            "It ran beside other tests. If they share a database, a port or a file, try --jobs 1",
        );
    }

    pub(super) fn finish(&self, outcomes: &[TestOutcome], total: usize) {
        self.bar.finish_and_clear();
        let passed = outcomes.iter().filter(|outcome| outcome.status == Status::Passed).count();
        let time = seconds(self.bar.elapsed());
        if passed == total {
            let reused = Some(outcomes.iter().filter(|outcome| outcome.reused).count());
            let reused = reused
                .filter(|reused| *reused > 0)
                .map(|reused| format!("; {reused} reused from the cache"));
            let passed = count(passed, "test file");
            return console::note(format_args!(
                "{passed} passed in {time}{}",
                reused.unwrap_or_default()
            ));
        }
        let errors: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.error.as_ref()).collect();
        // A lone failure becomes the run's own error, and is reported as that.
        let mut advised = BTreeSet::new();
        for error in errors.iter().filter(|_| errors.len() > 1) {
            let mut error = (*error).clone();
            error.help.take_if(|help| !advised.insert(help.clone()));
            console::report(&error);
        }
        let stopped = Some(outcomes.len() - passed - errors.len()).filter(|stopped| *stopped > 0);
        let stopped = stopped.map(|stopped| format!(", {stopped} stopped")).unwrap_or_default();
        let (failed, not_run) = (errors.len(), total - outcomes.len());
        console::note(format_args!(
            "{passed} passed, {failed} failed{stopped} and {not_run} did not run, in {time}; no reports were replaced"
        ));
    }

    /// Names the tests that are slow to end, so that a silent log does not look like a hang of Parity's.
    pub(super) fn wait(&mut self, is_stopping: bool) {
        if is_stopping && !std::mem::replace(&mut self.is_stopping, true) {
            self.say(format_args!("Waiting for {} to end", inert(&self.names())));
        }
        for at in (0..self.running.len()).filter(|_| self.bar.is_hidden()) {
            let (test, started, said) = &self.running[at];
            if said.elapsed() >= SLOW {
                self.say(format_args!(
                    "still running {} after {} s",
                    inert(test.as_str()),
                    started.elapsed().as_secs()
                ));
                self.running[at].2 = Instant::now();
            }
        }
    }

    fn names(&self) -> String {
        some_of(self.running.iter().map(|(test, ..)| test))
    }

    fn show_running(&self) {
        self.bar.set_message(inert(&self.names()).into_owned());
    }

    fn say(&self, text: impl Display) {
        self.bar.suspend(|| console::note(text));
    }
}

fn seconds(duration: Duration) -> String {
    format!("{:.2} s", duration.as_secs_f64())
}

pub(super) fn new_bar(template: &str) -> ProgressBar {
    let bar = ProgressBar::new(0).with_finish(ProgressFinish::AndClear);
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style.progress_chars("━╸─"));
    }
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

/// The margin keeps a test's output from passing for a CI command, or for ours.
pub(super) fn in_margin(output: &str) -> String {
    let text = anstream::adapter::strip_str(output).to_string();
    text.lines().map(|line| format!("  │ {}\n", inert(&line.replace('\t', "    ")))).collect()
}
