//! What tests did: the [`Results`] model, and the JUnit and JSON forms of it.

mod handshake;
mod jest;
mod json;
mod junit;
mod libtest;
mod links;
mod model;
mod nunit;
mod status;
#[cfg(test)]
mod tests;
mod trx;

pub use handshake::Strictness;
pub(crate) use jest::{EMPTY_FILE as JEST_EMPTY_FILE, read as read_jest};
pub(crate) use json::{Record, read as read_json, write as write_json};
pub(crate) use junit::{LOST_FAILURES, read as read_junit, write as write_junit};
pub(crate) use libtest::read as read_libtest;
pub(crate) use links::{Attachment, Links, Mcap};
pub(crate) use model::{
    Case, Fault, Note, Output, Property, Results, Suite, Time, TimeSource, timestamp,
};
pub(crate) use nunit::read as read_nunit;
pub(crate) use status::{Counts, NoteKind, Status};
pub(crate) use trx::read as read_trx;

use crate::Diagnostic;

/// The most cases and suites, together, of all inputs.
const ENTRY_LIMIT: usize = 5_000_000;
/// How deep suites may nest.
const NESTING_LIMIT: usize = 100;

impl Results {
    /// Refuses to grow past the limit.
    fn check_room(&self) -> Result<(), Diagnostic> {
        self.check_room_for(1)
    }

    /// As [`Self::append`], unless the two together are past the limit.
    pub(crate) fn append_within_limit(&mut self, other: Self) -> Result<(), Diagnostic> {
        self.check_room_for(other.cases.len() + other.suites.len())?;
        self.append(other);
        Ok(())
    }

    fn check_room_for(&self, entries: usize) -> Result<(), Diagnostic> {
        if self.cases.len() + self.suites.len() + entries <= ENTRY_LIMIT {
            return Ok(());
        }
        let message = format!("there are more cases and suites than the limit of {ENTRY_LIMIT}");
        Err(Diagnostic::error("too-large", message))
    }
}

fn too_deep() -> Diagnostic {
    Diagnostic::error("too-deep", format!("suites nest deeper than the limit of {NESTING_LIMIT}"))
}

/// Whether a stated total is above zero.
fn counts_any(total: Option<&str>) -> bool {
    total.is_some_and(|total| total.bytes().any(|digit| matches!(digit, b'1'..=b'9')))
}
