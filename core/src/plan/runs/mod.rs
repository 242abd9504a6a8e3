//! What `parity test` runs, and how each run ended. The CLI does the running.

mod advice;
mod commands;
mod outcome;
mod shard;

pub use advice::advice;
pub use commands::{Invocation, PlannedTest, plan};
pub use outcome::{RunSummary, Status, TestOutcome};
