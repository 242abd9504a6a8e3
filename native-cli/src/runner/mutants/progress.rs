//! The count of mutants and the time left: a live bar on a terminal, and plain lines elsewhere.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar};

use crate::console;
use crate::runner::progress::new_bar;

/// The least time between two plain lines.
const PAUSE: Duration = Duration::from_secs(5);

pub(super) struct Progress {
    bar: ProgressBar,
    last_line: Mutex<Option<Instant>>,
}

impl Progress {
    pub(super) fn new(mutants: usize) -> Self {
        let bar = new_bar("{spinner} {bar:24} {pos}/{len} mutants {wide_msg}");
        bar.set_length(mutants as u64);
        Self { bar, last_line: Mutex::default() }
    }

    pub(super) fn advance(&self, mutants: usize) {
        self.bar.inc(mutants as u64);
        let (done, all) = (self.bar.position().max(1), self.bar.length().unwrap_or_default());
        let left = self.bar.elapsed().mul_f64(all.saturating_sub(done) as f64 / done as f64);
        let message = format!("about {} left", HumanDuration(left));
        let mut last_line = self.last_line.lock().unwrap_or_else(PoisonError::into_inner);
        if self.bar.is_hidden()
            && done < all
            && last_line.is_none_or(|last| last.elapsed() >= PAUSE)
        {
            console::note(format_args!("[{done}/{all}] {message}"));
            *last_line = Some(Instant::now());
        }
        self.bar.set_message(message);
    }

    pub(super) fn say(&self, text: &str) {
        self.bar.suspend(|| console::note(text));
    }

    pub(super) fn finish(&self) {
        let (done, all) = (self.bar.position(), self.bar.length().unwrap_or_default());
        self.bar.finish_and_clear();
        console::note(format_args!(
            "[{done}/{all}] in {:.2} s\n",
            self.bar.elapsed().as_secs_f64()
        ));
    }
}
