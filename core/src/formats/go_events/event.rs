//! One line of the stream: a test event, a build event, plain text, or damage.

use std::borrow::Cow;

use chrono::DateTime;
use serde::Deserialize;

use crate::formats::results::{Status, Time};

#[expect(
    clippy::large_enum_variant,
    reason = "nearly every line is an event, and a box would allocate"
)]
pub(super) enum Line<'a> {
    Event(Event<'a>),
    /// What the go command says outside events, and before Go 1.24 its build errors.
    Text(&'a str),
    UnknownAction(Cow<'a, str>),
    Broken,
}

pub(super) struct Event<'a> {
    pub(super) action: Action,
    pub(super) fields: Fields<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Start,
    Run,
    /// `pause` and `cont`.
    Schedule,
    Output,
    Attribute,
    Artifacts,
    /// `pass`, `fail`, `skip` and `bench`.
    End(Status),
    BuildOutput,
    BuildFail,
}

/// The union of Go's `TestEvent` and `BuildEvent`. Later releases add members, which are ignored.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(super) struct Fields<'a> {
    #[serde(borrow)]
    action: Cow<'a, str>,
    #[serde(borrow)]
    pub(super) time: Cow<'a, str>,
    #[serde(borrow)]
    pub(super) package: Cow<'a, str>,
    #[serde(borrow)]
    pub(super) test: Cow<'a, str>,
    #[serde(borrow)]
    pub(super) output: Cow<'a, str>,
    elapsed: Option<f64>,
    pub(super) import_path: Cow<'a, str>,
    pub(super) failed_build: Cow<'a, str>,
    pub(super) key: Cow<'a, str>,
    pub(super) value: Cow<'a, str>,
    pub(super) path: Cow<'a, str>,
}

impl<'a> Line<'a> {
    pub(super) fn of(line: &'a str) -> Self {
        // Logs that were joined with `cat` have a byte order mark on any line.
        let line = line.trim_start_matches('\u{feff}').trim_end_matches('\r');
        if !line.trim_ascii_start().starts_with('{') {
            // An event that has lost its start, or has text in front of it, may have been a failure.
            return if line.contains("\"Action\":") { Self::Broken } else { Self::Text(line) };
        }
        let Ok(fields) = serde_json::from_str::<Fields<'a>>(line) else { return Self::Broken };
        let action = match &*fields.action {
            "output" => Action::Output,
            "run" => Action::Run,
            "pass" => Action::End(Status::Passed),
            "fail" => Action::End(Status::Failed),
            "skip" => Action::End(Status::Skipped),
            "bench" => Action::End(Status::Benchmarked),
            "start" => Action::Start,
            "pause" | "cont" => Action::Schedule,
            "attr" => Action::Attribute,
            "artifacts" => Action::Artifacts,
            "build-output" => Action::BuildOutput,
            "build-fail" => Action::BuildFail,
            "" => return Self::Broken,
            _ => return Self::UnknownAction(fields.action),
        };
        let needs_test = matches!(
            action,
            Action::Run | Action::Attribute | Action::Artifacts | Action::End(Status::Benchmarked)
        );
        if needs_test && fields.test.is_empty() {
            return Self::Broken;
        }
        Self::Event(Event { action, fields })
    }
}

impl Fields<'_> {
    /// The time that the event states, or else the gap since `started`.
    pub(super) fn time_since(&self, started: Option<i64>) -> Option<Time> {
        match self.elapsed {
            Some(seconds @ 0.0..) => Some(Time::measured((seconds * 1e9).round() as u64)),
            _ => estimate(started, instant(&self.time)),
        }
    }
}

/// Whether a line begins as Go begins an event. The rest may be cut off.
pub(super) fn starts_an_event(line: &str) -> bool {
    ["{\"Time\":\"", "{\"ImportPath\":\""].iter().any(|start| line.starts_with(start))
        && line.contains("\"Action\":\"")
}

/// Nanoseconds since 1970.
pub(super) fn instant(timestamp: &str) -> Option<i64> {
    DateTime::parse_from_rfc3339(timestamp).ok()?.timestamp_nanos_opt()
}

/// No gap, or a clock that went back, tells nothing. It never gives a time of zero.
pub(super) fn estimate(start: Option<i64>, end: Option<i64>) -> Option<Time> {
    let gap = u64::try_from(end?.checked_sub(start?)?).ok()?;
    (gap > 0).then(|| Time::estimated(gap))
}
