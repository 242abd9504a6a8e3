//! What only the `parity` command and the npm package need. It may change in any release.

pub use crate::formats::per_test::{RunOutcome, find_report_sets, shard_run};
pub use crate::plan::cache::{CacheSession, FinishedCache, RunningCache, Watch};
pub use crate::plan::runs::{Recorder, require_no_failed_case, unusable};
pub use crate::workspace::affected::{AssumedChanges, ChangesSince, History};
pub use crate::workspace::files::{FileList, list_project};
pub use crate::workspace::read_config;
