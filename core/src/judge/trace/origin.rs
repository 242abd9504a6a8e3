//! What a matrix was made from, so that somebody else can make it again.

use chrono::DateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Request, Source};
use crate::Digest;
use crate::formats::per_test::RunOutcome;
use crate::formats::results::timestamp;

/// The state of the repository in which a trace is made.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Checkout {
    /// The full id of the commit.
    pub commit: String,
    /// Whether the project's files are all as in that commit.
    pub clean: bool,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct MadeFrom {
    /// The commit that was checked out for the trace. Null where there is none.
    pub(crate) commit: Option<String>,
    /// Whether the project's files were all as in that commit.
    pub(crate) clean: Option<bool>,
    /// When the tests began, as the results record it. Null if they do not.
    pub(crate) run_time: Option<String>,
    pub(crate) parity_version: &'static str,
    pub(crate) inputs: Vec<TraceInput>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct TraceInput {
    pub(crate) role: InputRole,
    /// As it was given.
    pub(crate) name: String,
    pub(crate) sha256: Digest,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum InputRole {
    Requirements,
    Accepted,
    Results,
    Coverage,
}

impl Checkout {
    pub fn new(commit: String, clean: bool) -> Self {
        Self { commit, clean }
    }
}

impl MadeFrom {
    pub(super) fn new(checkout: Option<Checkout>) -> Self {
        let (commit, clean) = checkout.map(|Checkout { commit, clean }| (commit, clean)).unzip();
        Self { commit, clean, parity_version: env!("CARGO_PKG_VERSION"), ..Self::default() }
    }

    pub(super) fn add(
        &mut self,
        role: InputRole,
        files: impl IntoIterator<Item = (String, Digest)>,
    ) {
        self.inputs.extend(files.into_iter().map(|(name, sha256)| TraceInput {
            role,
            name,
            sha256,
        }));
    }
}

/// The start of `parity test`, for the results that it kept, or else the earliest time that a suite states.
pub(super) fn run_time(request: &Request<'_>, sources: &[Source]) -> Option<String> {
    if sources.iter().any(|source| source.test_file.is_some()) {
        return timestamp(
            (RunOutcome::read(request.kept?.1).ok()??.started_ms()? / 1000).try_into().ok()?,
        );
    }
    let suites = sources.iter().flat_map(|source| &source.results.suites);
    let stated =
        suites.flat_map(|suite| [suite.attribute("timestamp"), suite.started.as_deref()]).flatten();
    // Mocha writes the form of RFC 2822, and many runners leave out the zone.
    let moment = |time: &str| {
        let zoned =
            DateTime::parse_from_rfc3339(time).or_else(|_| DateTime::parse_from_rfc2822(time));
        zoned
            .or_else(|_| DateTime::parse_from_rfc3339(&format!("{time}Z")))
            .map_or(i64::MAX, |time| time.timestamp())
    };
    stated.filter(|time| !time.is_empty()).min_by_key(|time| moment(time)).map(Into::into)
}
