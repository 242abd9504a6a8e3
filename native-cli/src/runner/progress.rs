//! Progress on stderr: a live bar on a terminal, and plain lines elsewhere.

use std::fmt::Display;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parity_core::ProjectPath;
use parity_core::render::terminal::{BAD, CAUTION, FAINT, GOOD, count, inert, paint};
use parity_core::runs::{Status, TestOutcome};

use crate::console;

pub(super) struct Progress {
    /// Counts also where it is hidden.
    bar: ProgressBar,
    total: usize,
}

impl Progress {
    pub(super) fn new(total: usize) -> Self {
        console::note(format_args!("Running {}", count(total, "test file")));
        let bar = ProgressBar::new(total as u64).with_finish(ProgressFinish::AndClear);
        if let Ok(style) =
            ProgressStyle::with_template("{spinner} {bar:24} {pos}/{len} {elapsed:>3} {wide_msg}")
        {
            bar.set_style(style.progress_chars("━╸─"));
        }
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self { bar, total }
    }

    pub(super) fn start(&self, test: &ProjectPath) {
        self.bar.set_message(inert(test.as_str()).into_owned());
    }

    /// `output` is empty unless the test failed.
    pub(super) fn end(&self, outcome: &TestOutcome, command: &str, output: &str) {
        self.bar.inc(1);
        let status = match outcome.status {
            Status::Passed if !self.bar.is_hidden() => return,
            Status::Passed => paint(GOOD, "pass"),
            Status::TimedOut => paint(BAD, "TIMEOUT"),
            Status::Cancelled => paint(CAUTION, "cancelled"),
            _ => paint(BAD, "FAIL"),
        };
        let time = paint(FAINT, seconds(Duration::from_millis(outcome.duration_ms)));
        self.say(format_args!(
            "[{}/{}] {status} {} {time}",
            self.bar.position(),
            self.total,
            inert(outcome.test.as_str())
        ));
        if outcome.error.is_some() {
            // The margin keeps a test's output from passing for a CI command, or for ours.
            let text = anstream::adapter::strip_str(&format!("$ {}\n{output}", command.trim_end()))
                .to_string();
            let lines =
                text.lines().map(|line| format!("  │ {}\n", inert(&line.replace('\t', "    "))));
            self.say(lines.collect::<String>());
        }
    }

    pub(super) fn finish(self, outcomes: &[TestOutcome]) {
        self.bar.finish_and_clear();
        let passed = outcomes.iter().filter(|outcome| outcome.status == Status::Passed).count();
        let time = seconds(self.bar.elapsed());
        if passed == self.total {
            return console::note(format_args!("{} passed in {time}", count(passed, "test file")));
        }
        let errors: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.error.as_ref()).collect();
        // A lone failure becomes the run's own error, and is reported as that.
        errors.iter().filter(|_| errors.len() > 1).for_each(|error| console::report(error));
        let (failed, not_run) = (errors.len(), self.total - passed - errors.len());
        console::note(format_args!(
            "{passed} passed, {failed} failed and {not_run} did not finish, in {time}; no reports were replaced"
        ));
    }

    fn say(&self, text: impl Display) {
        self.bar.suspend(|| console::note(text));
    }
}

fn seconds(duration: Duration) -> String {
    format!("{:.2} s", duration.as_secs_f64())
}
