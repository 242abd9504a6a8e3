//! What `parity test` runs, and how each run ended. The CLI does the running.

mod advice;
mod go_filter;
mod outcome;
mod plan;

pub use advice::advice;
pub use outcome::{RunSummary, Status, TestOutcome};
pub use plan::{Invocation, PlannedTest, plan};
