//! What `parity test` runs, and how each run ended. The CLI does the running.

mod advice;
pub(crate) mod go_filter;
mod outcome;
mod plan;
mod shard;

pub use advice::advice;
pub use outcome::{RunSummary, Status, TestOutcome};
pub use plan::{Invocation, PlannedTest, plan};
pub use shard::{Shard, ShardEvidence};
