//! What a stream may cost in memory. No limit touches a raw file.

use crate::formats::results::Output;
use crate::{Code, Diagnostic};

/// Stands where the middle of a long output was.
const GAP: &str = "\n[…]\n";
const CLIPPED: &str = "[Output was clipped by a limit. The raw log has all of it.]\n";

/// `usize::MAX` lifts a limit.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// One record.
    pub event_bytes: usize,
    /// The output kept for one test, package or build.
    pub test_output_bytes: usize,
    pub total_output_bytes: usize,
    /// Packages, builds, occurrences, attributes and artifacts.
    pub result_entries: usize,
    /// The names and values of those entries.
    pub normalized_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            event_bytes: 16 << 20,
            test_output_bytes: 1 << 20,
            total_output_bytes: 64 << 20,
            result_entries: 1_000_000,
            normalized_bytes: 128 << 20,
        }
    }
}

impl Limits {
    /// For a reader with no flags to raise them.
    pub(crate) fn ample() -> Self {
        Self { result_entries: 10_000_000, normalized_bytes: 1 << 30, ..Self::default() }
    }
}

/// How much of the limits is used.
pub(crate) struct Budget {
    pub(super) limits: Limits,
    output: usize,
    entries: usize,
    names: usize,
    /// The flag of the first limit that refused an entry.
    exceeded: Option<&'static str>,
}

impl Budget {
    pub(crate) fn new(limits: Limits) -> Self {
        Self { limits, output: 0, entries: 0, names: 0, exceeded: None }
    }

    /// Counts one more entry, whose text is `bytes` long. `None` if it must be dropped.
    pub(super) fn admit(&mut self, bytes: usize) -> Option<()> {
        if self.entries >= self.limits.result_entries {
            self.exceeded.get_or_insert("--max-result-entries");
            return None;
        }
        if self.names.saturating_add(bytes) > self.limits.normalized_bytes {
            self.exceeded.get_or_insert("--max-normalized-bytes");
            return None;
        }
        self.entries += 1;
        self.names += bytes;
        Some(())
    }

    /// Appends `text`. A long output loses its middle: a panic comes first, and a failure last.
    pub(crate) fn keep(&mut self, output: &mut Output, text: &str) {
        let (kept, limit) = (&mut output.stdout, self.limits.test_output_bytes);
        let length = kept.len();
        let room = self.limits.total_output_bytes.saturating_sub(self.output);
        if text.len().min(limit.saturating_sub(length)) > room {
            output.clipped = true;
            return;
        }
        kept.push_str(text);
        if kept.len() > limit {
            // A quarter is left free, so that the next cut is a while off.
            let boundary = |near| (0..=near).rfind(|&at| kept.is_char_boundary(at)).unwrap_or(0);
            let middle = boundary(limit / 2)..boundary(kept.len() - limit / 4);
            kept.replace_range(middle, GAP);
            kept.shrink_to(limit);
            output.clipped = true;
        }
        self.output = self.output - length + kept.len();
    }

    /// Gives up the output of a test that passed if room is short, to save it for failures.
    pub(super) fn spare(&mut self, output: &mut Output) {
        if self.output > self.limits.total_output_bytes / 4 * 3 && !output.stdout.is_empty() {
            self.output -= std::mem::take(&mut output.stdout).len();
            output.clipped = true;
        }
    }

    pub(super) fn dropped_entries(&self) -> Option<Diagnostic> {
        self.exceeded.map(|flag| {
            let message = format!("results past the limit of {flag} were dropped");
            Code::IncompleteEvents.error(message).with_help(raise(flag))
        })
    }
}

/// Says in the text itself that some is missing, so that every format shows it.
pub(crate) fn label_clipped(output: &mut Output) {
    if output.clipped {
        if !output.stdout.is_empty() && !output.stdout.ends_with('\n') {
            output.stdout.push('\n');
        }
        output.stdout.push_str(CLIPPED);
    }
}

pub(super) fn raise(flag: &str) -> String {
    format!("the raw log is whole: run `parity go report` with a higher {flag}, or 0 for none")
}
