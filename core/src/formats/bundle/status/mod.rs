//! `run.json`: how the process ended, tied to the exact bytes that it wrote.

mod rules;

use std::io::{self, Read, Write};
use std::ops::Not;
use std::time::{Duration, SystemTime};

use chrono::{DateTime, SecondsFormat, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Binding, BundleFile};
use crate::base::json::Object;
use crate::base::{json, text};
use crate::{Diagnostic, Problems, Ratio, Threshold};

/// The content of `run.json`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunStatus {
    schema: RunSchema,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) command: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) work_dir: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) started_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) finished_at: Option<String>,
    /// By a monotonic clock, unlike the two timestamps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) duration_ns: Option<u64>,
    pub(crate) child_started: bool,
    /// 128 plus the signal, for a process that was killed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) exit_code: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) signal: Option<String>,
    #[serde(default, skip_serializing_if = "<&bool>::not")]
    pub(crate) interrupted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cancellation: Option<Cancellation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cancellation_signal: Option<Stop>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) recommended_exit_code: Option<u8>,
    pub(crate) capture_complete: bool,
    pub(crate) files: Vec<Object<Binding>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) issues: Vec<Object<Issue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) coverage_policy: Option<Object<Policy>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
enum RunSchema {
    #[serde(rename = "tested/run/v1")]
    One,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cancellation {
    Signal,
    Deadline,
    Programmatic,
}

/// The signal that cancelled a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stop {
    Interrupt,
    Terminated,
}

/// Something that went wrong, beside the exit status.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Issue {
    pub(crate) kind: String,
    pub(crate) message: String,
    /// Whether the raw files are unsound, so that no later report can mend it.
    #[serde(default, skip_serializing_if = "<&bool>::not")]
    pub(crate) fatal: bool,
}

/// A minimum coverage, and how the run stood against it.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Policy {
    pub(crate) minimum: String,
    /// For display. The two counts decide.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) actual: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    covered: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    statements: Option<u64>,
    available: bool,
    satisfied: bool,
}

/// What the command line saw of one run of Go.
pub struct Capture {
    pub command: Vec<String>,
    pub work_dir: String,
    pub started_at: SystemTime,
    /// The error is why it could not be started.
    pub child: Result<Child, String>,
    /// The raw streams, as they were written.
    pub files: Vec<Binding>,
}

/// A process that ran.
pub struct Child {
    pub finished_at: SystemTime,
    pub duration: Duration,
    /// 128 plus the signal, if it was killed.
    pub exit_code: u32,
    pub signal: Option<String>,
    /// Why some of its output may be missing from the raw files.
    pub lost_output: Option<String>,
}

impl RunStatus {
    /// The most bytes that the file may have.
    pub const SIZE_LIMIT: u64 = 1 << 20;

    /// Reads a `run.json` and checks every rule. `None` if it has pushed an error.
    pub(crate) fn read(input: impl Read, problems: &mut Problems) -> Option<Self> {
        let parsed = text::read_to_string(input, Self::SIZE_LIMIT)
            .and_then(|text| json::read::<Object<Self>>(text.as_bytes()));
        let faults = match parsed {
            Ok(Object(status)) => match status.faults() {
                faults if faults.is_empty() => return Some(status),
                faults => faults,
            },
            Err(error) => vec![error],
        };
        problems.extend(faults);
        None
    }

    /// A valid `run.json`. What is wrong with any other is told when the run is reported.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        Self::read(bytes, &mut Problems::default())
    }

    pub fn binds(&self, file: BundleFile) -> bool {
        self.binding(file).is_some()
    }

    /// The same run as if it had measured no coverage. `None` if that would drop its minimum.
    pub fn without_profile(mut self) -> Option<Self> {
        self.files.retain(|bound| bound.0.name != BundleFile::Profile.name());
        self.coverage_policy.is_none().then_some(self)
    }

    pub(crate) fn of(capture: Capture) -> Self {
        let Capture { command, work_dir, started_at, child, files } = capture;
        let timestamp =
            |time| DateTime::<Utc>::from(time).to_rfc3339_opts(SecondsFormat::Nanos, true);
        let fatal = |kind: &str, message: &String| {
            Object(Issue { kind: kind.into(), message: message.clone(), fatal: true })
        };
        let issue = match &child {
            Ok(child) => child.lost_output.as_ref().map(|message| fatal("capture", message)),
            Err(message) => Some(fatal("start", message)),
        };
        let child = child.as_ref().ok();
        Self {
            schema: RunSchema::One,
            command,
            work_dir: Some(work_dir),
            started_at: Some(timestamp(started_at)),
            // The wall clock may have been set back meanwhile.
            finished_at: child.map(|child| timestamp(child.finished_at.max(started_at))),
            duration_ns: child.and_then(|child| child.duration.as_nanos().try_into().ok()),
            child_started: child.is_some(),
            exit_code: child.map(|child| child.exit_code),
            signal: child.and_then(|child| child.signal.clone()),
            interrupted: false,
            cancellation: None,
            cancellation_signal: None,
            recommended_exit_code: None,
            capture_complete: issue.is_none(),
            files: files.into_iter().map(Object).collect(),
            issues: issue.into_iter().collect(),
            coverage_policy: None,
        }
    }

    pub(crate) fn binding(&self, file: BundleFile) -> Option<&Binding> {
        self.files.iter().map(|bound| &bound.0).find(|bound| bound.name == file.name())
    }

    pub(crate) fn bind(&mut self, binding: Binding) {
        self.files.push(Object(binding));
        self.files.sort_by(|one, other| one.0.name.cmp(&other.0.name));
    }

    pub(crate) fn cancel(&mut self, signal: Stop) {
        self.interrupted = true;
        self.cancellation = Some(Cancellation::Signal);
        self.cancellation_signal = Some(signal);
        self.recommended_exit_code = Some(cancelled_status(Some(signal)));
    }

    /// Records a failure that a later report works out again from the raw files.
    pub(crate) fn note(&mut self, kind: &str, message: impl ToString) {
        self.issues.push(Object(Issue {
            kind: kind.into(),
            message: message.to_string(),
            fatal: false,
        }));
    }

    pub(crate) fn minimum(&self) -> Option<Threshold> {
        self.coverage_policy.as_ref()?.0.minimum.parse().ok()
    }

    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        let mut bytes = serde_json::to_vec_pretty(self)?;
        bytes.push(b'\n');
        if bytes.len() as u64 > Self::SIZE_LIMIT {
            return Err(io::Error::other("the command is too long for the file's limit of 1 MiB"));
        }
        output.write_all(&bytes)
    }
}

impl Policy {
    pub(crate) fn of(minimum: &Threshold, coverage: Option<Ratio>) -> Self {
        Self {
            minimum: minimum.to_string(),
            actual: coverage.map(|ratio| ratio.percent(Some(minimum)).to_string()),
            covered: coverage.map(Ratio::covered),
            statements: coverage.map(Ratio::total),
            available: coverage.is_some(),
            satisfied: coverage.is_some_and(|ratio| ratio.meets(minimum)),
        }
    }

    pub(crate) fn coverage(&self) -> Option<Ratio> {
        Ratio::new(self.covered.unwrap_or(0), self.statements?).filter(|_| self.available)
    }
}

/// The exit status of a cancelled run.
pub(crate) fn cancelled_status(signal: Option<Stop>) -> u8 {
    if signal == Some(Stop::Terminated) { 143 } else { 130 }
}

/// Whether the start of a JSON file is that of a `run.json`, of any version.
pub(crate) fn is_run_status(head: &str) -> bool {
    let outline = json::Outline::of(head);
    outline.has("child_started") || (outline.has("schema") && head.contains("\"tested/run/"))
}

/// Lists what is wrong with a `run.json` by itself.
pub(crate) fn validate_run_status(input: &mut dyn io::BufRead, problems: &mut Problems) {
    RunStatus::read(input, problems);
}

fn invalid(pointer: &str, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid-run-status", message).at_pointer(pointer)
}
