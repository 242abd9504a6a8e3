//! The public paths of the first release. Programs import them, so they stay wherever the code moves.

pub use crate::base::diagnostic::{Diagnostic, Location, Problems, Severity};
pub use crate::base::digest::{Digest, slug};
pub use crate::base::folder::{Folder, MemoryFolder};
pub use crate::base::path::ProjectPath;
pub use crate::base::project::{FOREIGN_FOLDERS, Project};
pub use crate::base::ratio::{Ratio, Threshold};
pub use crate::base::snapshot::Snapshot;

/// Recognising, reading, converting and validating what a test run left behind.
pub mod artifact {
    pub use crate::base::text::check_size;
    pub use crate::formats::artifact::{
        Artifact, Conversion, Document, Format, Options, Output, Reading, Validated, Validation,
        is_index, read_coverage, validate,
    };
}

/// The folder that `parity go` writes.
pub mod bundle {
    pub use crate::formats::bundle::{
        Binder, Binding, BundleFile, Capture, Child, Report, RunStatus, Settings, Stop, refusal,
    };
    pub use crate::show::go::{Comparison, package_line};
}

/// Which lines ran.
pub mod coverage {
    pub use crate::formats::coverage::Coverage;
}

/// The output of `go test -json`.
pub mod go_events {
    pub use crate::formats::go_events::{Limits, Package, Reader, Redactor, TestRun};
}

/// Which tests a change touches.
pub mod impact {
    pub use crate::plan::cache::{Cache, Conditions, Decision, Inputs, Passed};
}

/// Proposing a config.
pub mod init {
    pub use crate::plan::init::{Machine, Preset, Survey};
    pub use crate::show::init::Proposal;
}

/// Which test owns which source, and whether it covers it.
pub mod ownership {
    pub use crate::judge::ownership::{
        BASELINE, ChangedLines, Changes, CheckOptions, Coverer, Coverers, Layout, Refusal, Verdict,
        check, who,
    };
}

/// The HTML report, and what the viewer shows.
pub mod page {
    pub use crate::show::page::Page;
    pub use crate::workspace::viewer::{Inspection, download, inspect};
}

/// The folder that `parity test` writes.
pub mod per_test {
    pub use crate::formats::per_test::{Evidence, SetWriter, TestRun, is_report_set, merge};

    /// The file with which the first release marked a failed run.
    pub mod unfinished {
        pub use crate::formats::per_test::unfinished::{path, refusal, warning};
    }
}

/// Results as text for people.
pub mod render {
    /// Markdown as GitHub and GitLab read it.
    pub mod markdown {
        pub use crate::show::markdown::refusal;
    }

    /// Styled text for a terminal.
    pub mod terminal {
        pub use crate::base::words::{count, some_of};
        pub use crate::show::terminal::{
            BAD, CAUTION, FAINT, GOOD, STRONG, diagnostic, inert, paint,
        };
    }

    /// A check's verdict in each format.
    pub mod verdict {
        pub use crate::show::verdict::{github, github_refusal, markdown, text};
    }
}

/// How tests ended.
pub mod results {
    pub use crate::formats::results::Strictness;
}

/// What `parity test` runs, and how each test ended.
pub mod runs {
    pub use crate::formats::per_test::{Shard, ShardEvidence};
    pub use crate::plan::runs::{
        Invocation, PlannedTest, RunSummary, Status, TestOutcome, advice, plan,
    };
}

/// JSON Schemas for the config and for each JSON that Parity writes.
pub mod schemas {
    pub use crate::workspace::schemas::all;
}

/// The folder that `parity ingest` writes.
pub mod stored_run {
    pub use crate::formats::stored_run::{Content, Ingest, Listing, RunId, StoredFile, Upload};
}

/// The character tables that a WebAssembly host provides.
pub mod tables {
    pub use crate::base::charset::{Host, HostDecoder, lend};
}

/// Placeholders such as `{test}`.
pub mod template {
    pub use crate::base::template::{Values, expand, expand_command};
}

/// From requirement to test to code.
pub mod trace {
    pub use crate::formats::requirements::REQUIREMENTS_LIMIT;
    pub use crate::judge::trace::{Checkout, Matrix, Request, trace};

    /// The matrix in each format.
    pub mod render {
        pub use crate::show::matrix::{csv, markdown, text};
    }
}
