//! JUnit XML, in the dialects that real runners write.

mod read;
mod tags;
mod time;
mod totals;
mod write;

pub(crate) use read::read;
pub(super) use tags::{CASE_ATTRIBUTES, NOTE_ATTRIBUTES, SUITE_ATTRIBUTES};
pub(super) use time::parse as parse_seconds;
pub(crate) use totals::LOST_FAILURES;
pub(crate) use write::write;
