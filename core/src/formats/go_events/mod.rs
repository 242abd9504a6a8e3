//! The output of `go test -json`, read into [`Results`] as it arrives and within fixed bounds.
//!
//! Bytes are cut into records (`frame`), decoded (`event`), added up by package, test and
//! occurrence (`tally`, `occurrences`, `benchmark`), and settled into a [`TestRun`] (`settle`).

mod benchmark;
mod event;
mod frame;
mod limits;
mod model;
mod occurrences;
mod reason;
mod redact;
mod settle;
mod tally;
#[cfg(test)]
mod tests;
mod visible;

use std::io::{self, BufRead};

use self::event::Line;
use self::frame::{Framer, Record};
pub use self::limits::Limits;
pub(crate) use self::limits::{Budget, label_clipped};
pub(crate) use self::model::{ARTIFACTS, Profile, add_run_output, complete, fault_of_damage};
pub use self::model::{Package, TestRun};
pub(crate) use self::reason::{place_of, starts_a_panic};
pub use self::redact::Redactor;
pub(crate) use self::redact::STAND_INS;
pub(crate) use self::tally::NewFailure;
use self::tally::Tally;
use crate::base::text;
use crate::formats::results::Results;
use crate::{Code, Diagnostic, Problems, Severity};

/// Whether the start of a file holds an event, after any plain text from the go command.
pub(crate) fn recognizes(head: &str) -> bool {
    let mut records = head.lines().map(str::trim).filter(|line| line.starts_with('{'));
    records.any(|line| event::starts_an_event(line) || matches!(Line::of(line), Line::Event(_)))
}

/// Reads a whole stream. Damage is a warning here, and a fault in the results.
pub(crate) fn read(
    input: &mut dyn BufRead,
    problems: &mut Problems,
) -> Result<Results, Diagnostic> {
    let mut reader = Reader::new(Limits::ample());
    reader.feed_from(input).map_err(|cause| text::unreadable(&cause))?;
    let TestRun { mut results, problems: damage, .. } = reader.finish(&Redactor::default());
    let warnings = complete(&mut results, fault_of_damage(&damage));
    let warn = |problem| Diagnostic { severity: Severity::Warning, ..problem };
    problems.extend(damage.into_iter().map(warn).chain(warnings));
    Ok(results)
}

/// Takes a stream in pieces of any size. Nothing that it is given can make it fail.
pub struct Reader {
    framer: Framer,
    tally: Tally,
}

impl Reader {
    pub fn new(limits: Limits) -> Self {
        Self { framer: Framer::new(limits.event_bytes), tally: Tally::new(limits) }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.framer.feed(bytes, |record| take(&mut self.tally, record));
    }

    pub(crate) fn feed_from(&mut self, input: &mut dyn BufRead) -> io::Result<()> {
        loop {
            let chunk = input.fill_buf()?;
            let length = chunk.len();
            if length == 0 {
                return Ok(());
            }
            self.feed(chunk);
            input.consume(length);
        }
    }

    /// The packages that have ended since the last call, for a live display. Not yet redacted.
    pub fn newly_ended(&mut self) -> impl Iterator<Item = &Package> {
        self.tally.newly_ended()
    }

    /// The tests and builds that have failed since the last call. Not yet redacted.
    pub(crate) fn newly_failed(&mut self) -> impl Iterator<Item = NewFailure<'_>> {
        self.tally.newly_failed()
    }

    /// Ends the stream. Whatever is still running becomes incomplete.
    pub fn finish(mut self, redactor: &Redactor) -> TestRun {
        self.framer.finish(|record| take(&mut self.tally, record));
        self.tally.settle(redactor)
    }
}

fn take(tally: &mut Tally, record: Record<'_>) {
    let Record { number, bytes, is_ended } = record;
    let damage = |message: String| Code::DamagedRecord.error(message).at_line(number);
    let Some(bytes) = bytes else {
        let limit = tally.budget.limits.event_bytes;
        let problem = damage(format!("the record is longer than the limit of {limit} bytes"));
        return tally.problems.push(problem.with_help(limits::raise("--max-event-bytes")));
    };
    // The strict check is several times faster than the lossy one.
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
    // A message never quotes its record: a secret that is cut short escapes redaction.
    match Line::of(&text) {
        Line::Event(event) => tally.add(&event),
        Line::Text(text) => tally.add_text(text),
        Line::UnknownAction(action) => tally.problems.push(damage(match action.len() {
            ..=40 => format!("`{action}` is no action of `go test -json` that Parity knows"),
            _ => "the action is none that Parity knows".into(),
        })),
        Line::Broken if is_ended => {
            tally.problems.push(damage("the record is not a well-formed event".into()));
        }
        Line::Broken => tally.problems.push(damage("the last record is cut off".into())),
    }
}
