//! What only the `parity` command and the npm package need. It may change in any release.

pub use crate::base::project::is_staged_name;
pub use crate::formats::artifact::require_executable_line;
pub use crate::formats::bundle::StoredSummary;
pub use crate::formats::mutants::MutantRecord;
pub use crate::formats::per_test::{RunOutcome, find_report_sets, shard_run};
pub use crate::formats::requirements::accepted::ACCEPTED;
pub use crate::formats::test_logs::{LOGS, RESULTS_LOG, log_ends, log_path};
pub use crate::judge::go_changes::ChangedSource;
pub use crate::judge::ownership::proposals::{Proposal, Proposals};
pub use crate::judge::ownership::score::{Score, ScoreOptions};
pub use crate::judge::tools::{RuleCall, Tools};
pub use crate::plan::cache::{CacheSession, FinishedCache, RunningCache, Watch};
pub use crate::plan::mutants::{
    Bench, EnteredCases, Examiner, Finding, MutantTask, MutationPlan, Observation, Trial,
    TrialEnding,
};
pub use crate::plan::runs::builtin::{ADAPTERS, BuiltInRunner, Call, Step, adapter_folder};
pub use crate::plan::runs::{
    CaseResults, FailedCase, Pass, Recorder, judge_exit, plan_in, unloaded, unusable,
};
pub use crate::show::go::{Live, SourceRoot};
pub use crate::show::{failed_run, mutants as show_mutants};
pub use crate::source::go_statements::{GoStatement, GoSyntax};
pub use crate::source::outline::{Body, Outline, OutlineFunction, Parser};
pub use crate::source::sites::{MutantKind, Site, SiteFinder, Sites, Statement, Unit};
pub use crate::source::test_heads::CommentFinder;
pub use crate::workspace::affected::{AssumedChanges, ChangesSince, History};
pub use crate::workspace::files::{FileList, Tracked, list_project};
pub use crate::workspace::read_config;
