//! What `parity test` runs, and how each run ended. The CLI does the running.

mod advice;
pub(crate) mod builtin;
mod commands;
mod harvest;
mod outcome;
mod recorder;
mod shard;
mod unloaded;

pub use advice::advice;
pub use commands::{Invocation, PlannedTest, plan, plan_in};
pub use harvest::{CaseResults, FailedCase, Pass, judge_exit, unusable};
pub use outcome::{RunSummary, Status, TestOutcome};
pub use recorder::Recorder;
pub use unloaded::unloaded;
