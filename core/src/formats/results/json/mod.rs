//! Test-result JSON: an array with one object for each case.
//!
//! The members of the wire contract come first and are always there. The others keep all else
//! that JUnit held, and are left out when empty.

mod check;
mod plain;
mod read;
mod write;

use std::borrow::Cow;

pub(crate) use read::read;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
pub(crate) use write::write;

use super::{Fault, NoteKind, Property, Status, TimeSource};

/// Borrowed while writing, and owned once read.
type Text<'a> = Cow<'a, str>;

/// One test case.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
pub(crate) struct Record<'a> {
    #[schemars(extend("const" = 2))]
    schema_version: u64,
    /// `classname::name`.
    test_id: Text<'a>,
    nodeid: Option<Text<'a>>,
    /// The first 16 hex digits of the nodeid's SHA-256.
    nodeid_slug: Option<String>,
    result: Status,
    duration_ms: Option<u64>,
    #[serde(default)]
    confirms: Cow<'a, [Box<str>]>,
    #[serde(default)]
    tags: Cow<'a, [Box<str>]>,
    deadline_ms: Option<u64>,
    requires_sim: Option<Text<'a>>,
    #[serde(default)]
    artifacts: Artifacts<'a>,

    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Value>")]
    fault_injection: Option<Box<RawValue>>,
    /// The MCAP file as the test named it.
    #[serde(skip_serializing_if = "Option::is_none")]
    mcap_path: Option<Text<'a>>,
    /// Only where it is not what stands before the first `::` of `test_id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    classname: Option<Text<'a>>,
    /// Which run of a repeated Go test this is, from the second on.
    #[serde(skip_serializing_if = "Option::is_none")]
    ordinal: Option<u32>,
    /// The exact time, where it is not a whole number of milliseconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_ns: Option<u64>,
    /// Only for a time that is estimated.
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_source: Option<TimeSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    /// Failures, the reason for a skip, and other attempts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    messages: Vec<Message<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<Printed<'a>>,
    /// The properties that no member above holds, in order.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    properties: Cow<'a, [Property]>,
    /// The XML attributes that no member above holds.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    attributes: Cow<'a, [Property]>,
    /// The name of the innermost suite.
    #[serde(default)]
    suite: Text<'a>,
    /// The names of the suites around that one, outermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    parent_suites: Vec<Text<'a>>,
    /// The suites whose first case this is, outermost first. Later cases only name them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    opens_suites: Vec<SuiteDetails<'a>>,
    /// On the last case only: the suites that failed and have no case to tell of it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    failed_suites: Vec<FailedSuite<'a>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
struct FailedSuite<'a> {
    name: Text<'a>,
    details: SuiteDetails<'a>,
}

/// Keys in a store, which `parity ingest` fills in.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
struct Artifacts<'a> {
    /// Until it is stored, the same as `mcap_path`.
    mcap: Option<Text<'a>>,
    stdout: Option<Text<'a>>,
    stderr: Option<Text<'a>>,
    #[serde(default)]
    attachments: Vec<Attached<'a>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
struct Attached<'a> {
    kind: Text<'a>,
    key: Option<Text<'a>>,
    /// The file as the test named it.
    path: Option<Text<'a>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
struct Message<'a> {
    kind: NoteKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Text<'a>>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    cause: Option<Text<'a>>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    text: Text<'a>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    attributes: Cow<'a, [Property]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<Printed<'a>>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
struct Printed<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    stdout: Text<'a>,
    #[serde(skip_serializing_if = "str::is_empty")]
    stderr: Text<'a>,
    /// A limit left some of it out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    clipped: bool,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
struct SuiteDetails<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_ns: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration_source: Option<TimeSource>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    properties: Cow<'a, [Property]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    attributes: Cow<'a, [Property]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    messages: Vec<Message<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<Printed<'a>>,
    /// From Go events: what failed outside any test, such as the build.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    faults: Cow<'a, [Fault]>,
}
