//! Printing that cannot hold up a run or its cancellation, as a reader that has stopped would.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::supervisor::{Signal, Supervisor};

/// How often a print that may be stuck looks for a signal.
const POLL: Duration = Duration::from_millis(50);
/// How long the last words of a cancelled run may take.
const PATIENCE: Duration = Duration::from_secs(1);

/// Prints on a thread of its own, in order.
pub(super) struct Printer {
    texts: Sender<String>,
    thread: JoinHandle<()>,
}

impl Printer {
    pub(super) fn start(print: fn(&str)) -> Self {
        let (texts, waiting) = mpsc::channel::<String>();
        Self { texts, thread: thread::spawn(move || waiting.iter().for_each(|text| print(&text))) }
    }

    pub(super) fn print(&self, text: String) {
        if !text.is_empty() {
            // The thread lasts until `finish`.
            let _ = self.texts.send(text);
        }
    }

    /// Waits until all is printed.
    pub(super) fn finish(self) {
        drop(self.texts);
        let _ = self.thread.join();
    }
}

/// Runs `print`. If a signal has come and `print` does not return, the process exits as cancelled,
/// so nothing may be left to clean up.
pub(super) fn unless_stuck<T>(supervisor: &Supervisor, print: impl FnOnce() -> T) -> T {
    let (printing, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            let goes_on = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            while goes_on(POLL) {
                if let Some(signal) = supervisor.signal().filter(|_| goes_on(PATIENCE)) {
                    std::process::exit(if signal == Signal::Interrupt { 130 } else { 143 });
                }
            }
        });
        let _printing = printing;
        print()
    })
}
