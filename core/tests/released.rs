//! Every item of the first release, by the path at which it was released.
//!
//! Programs import these, so a line may be added here and none may be changed or removed.
#![expect(unused_imports, reason = "the test is that these imports compile")]

use parity_core::artifact::{
    Artifact as _, Conversion as _, Document as _, Format as _, Options as _, Output as _,
    Reading as _, Validated as _, Validation as _, check_size as _, is_index as _,
    read_coverage as _, validate as _,
};
use parity_core::bundle::{
    Binder as _, Binding as _, BundleFile as _, Capture as _, Child as _, Comparison as _,
    Report as _, RunStatus as _, Settings as _, Stop as _, package_line as _, refusal as _,
};
use parity_core::config::{Config as _, Jobs as _, timeout as _};
use parity_core::coverage::Coverage as _;
use parity_core::go_events::{Limits as _, Package as _, Reader as _, Redactor as _, TestRun as _};
use parity_core::impact::{Cache as _, Conditions as _, Decision as _, Inputs as _, Passed as _};
use parity_core::init::{Machine as _, Preset as _, Proposal as _, Survey as _};
use parity_core::ownership::{
    BASELINE as _, ChangedLines as _, Changes as _, CheckOptions as _, Coverer as _, Coverers as _,
    Layout as _, Refusal as _, Verdict as _, check as _, who as _,
};
use parity_core::page::{Inspection as _, Page as _, download as _, inspect as _};
use parity_core::per_test::unfinished::{path as _, refusal as _, warning as _};
use parity_core::per_test::{
    Evidence as _, SetWriter as _, TestRun as _, is_report_set as _, merge as _,
};
use parity_core::render::markdown::refusal as _;
use parity_core::render::terminal::{
    BAD as _, CAUTION as _, FAINT as _, GOOD as _, STRONG as _, count as _, diagnostic as _,
    inert as _, paint as _, some_of as _,
};
use parity_core::render::verdict::{github as _, github_refusal as _, markdown as _, text as _};
use parity_core::results::Strictness as _;
use parity_core::runs::{
    Invocation as _, PlannedTest as _, RunSummary as _, Shard as _, ShardEvidence as _,
    Status as _, TestOutcome as _, advice as _, plan as _,
};
use parity_core::schemas::all as _;
use parity_core::stored_run::{
    Content as _, Ingest as _, Listing as _, RunId as _, StoredFile as _, Upload as _,
};
use parity_core::tables::{Host as _, HostDecoder as _, lend as _};
use parity_core::template::{Values as _, expand as _, expand_command as _};
use parity_core::trace::render::{csv as _, markdown as _, text as _};
use parity_core::trace::{Matrix as _, REQUIREMENTS_LIMIT as _, Request as _, trace as _};
use parity_core::{
    Diagnostic as _, Digest as _, FOREIGN_FOLDERS as _, Folder as _, Location as _,
    MemoryFolder as _, Problems as _, Project as _, ProjectPath as _, Ratio as _, Severity as _,
    Snapshot as _, Threshold as _, slug as _,
};
