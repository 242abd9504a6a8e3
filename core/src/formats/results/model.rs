//! The results model. JUnit, test-result JSON and Go events fill it; every writer, rule and page
//! reads only it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Counts, Links, NoteKind, Status};

/// The outcome of every test of one or more runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Results {
    /// A suite comes after its parent. It may have no cases.
    pub(crate) suites: Vec<Suite>,
    /// In the order of the input. Each names one of `suites`.
    pub(crate) cases: Vec<Case>,
}

/// A `<testsuite>`, or a Go package.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Suite {
    pub(crate) name: Box<str>,
    /// The index of the suite around this one.
    pub(crate) parent: Option<usize>,
    /// When it began, where no attribute of its own says so. No format that we write holds this or `uncounted`.
    pub(crate) started: Option<Box<str>>,
    /// How many more cases it has than its header states, in the dialect of jest-junit.
    pub(crate) uncounted: usize,
    pub(crate) time: Option<Time>,
    pub(crate) properties: Vec<Property>,
    /// XML attributes such as `timestamp` and `hostname`. Totals are counted, never kept.
    pub(crate) attributes: Vec<Property>,
    /// What the suite reported outside any case.
    pub(crate) notes: Vec<Note>,
    pub(crate) output: Output,
    pub(crate) faults: Vec<Fault>,
}

/// A failure that belongs to no test, such as a Go package that does not build. It is no case,
/// yet JUnit shows it as one that erred, so that the file is not green.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Fault {
    pub(crate) name: Box<str>,
    pub(crate) message: Box<str>,
    pub(crate) trace: String,
}

/// A `<testcase>`, or one occurrence of a Go test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Case {
    /// The index of the innermost suite.
    pub(crate) suite: usize,
    /// Shared, since neighbours mostly have the same. For Go it is the package.
    pub(crate) classname: Arc<str>,
    pub(crate) name: Box<str>,
    /// Which run of this test it is, from 1. Only Go events count repeats.
    pub(crate) ordinal: u32,
    pub(crate) status: Status,
    /// `None` when none was recorded, which is not the same as zero.
    pub(crate) time: Option<Time>,
    pub(crate) file: Option<Box<str>>,
    pub(crate) line: Option<u32>,
    /// Failures, the reason for a skip or an incomplete end, and earlier attempts.
    pub(crate) notes: Vec<Note>,
    pub(crate) output: Output,
    /// The properties that `links` does not hold, in order. Names may repeat.
    pub(crate) properties: Vec<Property>,
    /// XML attributes that no other field holds, such as `assertions`.
    pub(crate) attributes: Vec<Property>,
    /// Boxed because most cases have none. Read it through [`Case::links`].
    pub(super) links: Option<Box<Links>>,
}

/// How long something took, and how we know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Time {
    pub(crate) nanoseconds: u64,
    pub(crate) source: TimeSource,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TimeSource {
    /// The runner stated it.
    #[default]
    Measured,
    /// It is the gap between two timestamps.
    Estimated,
}

/// Something that a runner said about a test, such as a failure with its trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Note {
    pub(crate) kind: NoteKind,
    pub(crate) message: Option<Box<str>>,
    /// The class of the exception, or the runner's word for the cause.
    pub(crate) cause: Option<Box<str>>,
    /// The body: a trace, or the whole of the message.
    pub(crate) text: String,
    /// Other XML attributes, such as the `time` of an attempt.
    pub(crate) attributes: Vec<Property>,
    /// What an earlier attempt printed.
    pub(crate) output: Output,
}

/// Captured text. Go mixes both streams, and they are kept as `stdout`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Output {
    pub(crate) stdout: String,
    pub(crate) stderr: String,
    /// A limit left some of it out.
    pub(crate) clipped: bool,
}

/// A JUnit property, a Go `t.Attr` pair or an XML attribute.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Property {
    pub(crate) name: Box<str>,
    pub(crate) value: Box<str>,
}

impl Results {
    /// Adds the suites and cases of `other` after ours.
    pub(crate) fn append(&mut self, mut other: Self) {
        let offset = self.suites.len();
        if offset == 0 {
            *self = other;
            return;
        }
        let parents = other.suites.iter_mut().filter_map(|suite| suite.parent.as_mut());
        parents.for_each(|parent| *parent += offset);
        other.cases.iter_mut().for_each(|case| case.suite += offset);
        self.suites.append(&mut other.suites);
        self.cases.append(&mut other.cases);
    }

    pub(crate) fn counts(&self) -> Counts {
        self.cases.iter().map(|case| case.status).collect()
    }

    /// The suites that failed in a way that none of the cases shows.
    pub(crate) fn failures_outside_cases(&self) -> impl Iterator<Item = &Suite> {
        self.suites.iter().filter(|suite| suite.has_failed())
    }

    /// The index of `suite` and of each suite around it, innermost first.
    pub(crate) fn lineage(&self, suite: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(suite), |&index| self.suites[index].parent)
    }
}

impl Suite {
    pub(crate) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|one| &*one.name == name).map(|one| &*one.value)
    }

    /// Whether it failed outside its cases.
    pub(super) fn has_failed(&self) -> bool {
        !self.faults.is_empty() || Status::of(&self.notes).is_failing()
    }
}

impl Case {
    pub(crate) fn new(
        suite: usize,
        classname: impl Into<Arc<str>>,
        name: impl Into<Box<str>>,
        status: Status,
    ) -> Self {
        Self {
            suite,
            classname: classname.into(),
            name: name.into(),
            ordinal: 1,
            status,
            time: None,
            file: None,
            line: None,
            notes: Vec::new(),
            output: Output::default(),
            properties: Vec::new(),
            attributes: Vec::new(),
            links: None,
        }
    }

    /// `classname::name`. Repeats of one test share it.
    pub(crate) fn test_id(&self) -> String {
        format!("{}::{}", self.classname, self.name)
    }

    /// Whether the runner was told that it fails, as for a known defect. It may look passed or skipped.
    pub(crate) fn is_expected_failure(&self) -> bool {
        let says_so = |text: &Option<Box<str>>| {
            let text = text.as_deref().unwrap_or_default().to_lowercase();
            text.ends_with("xfail")
                || ["xfail", "expected failure", "an expected failure", "expected test failure"]
                    .iter()
                    .any(|start| text.starts_with(start))
        };
        let is_marked = |note: &Note| match note.kind {
            NoteKind::Skipped => says_so(&note.cause) || says_so(&note.message),
            // A failure that the runner tolerates.
            kind => kind == NoteKind::Warning && self.status == Status::Skipped,
        };
        // Playwright writes `test.fail()` as a property.
        let is_annotation = |one: &Property| {
            &*one.name == "fail" && !matches!(&*one.value, "false" | "False" | "0")
        };
        self.notes.iter().any(is_marked)
            || self.properties.iter().any(is_annotation)
            || self.attributes.iter().any(|one| {
                matches!(&*one.name, "status" | "result") && one.value.eq_ignore_ascii_case("xfail")
            })
    }

    pub(crate) fn duration_ms(&self) -> Option<u64> {
        self.time.map(Time::milliseconds)
    }
}

impl Time {
    pub(crate) fn measured(nanoseconds: u64) -> Self {
        Self { nanoseconds, source: TimeSource::Measured }
    }

    pub(crate) fn estimated(nanoseconds: u64) -> Self {
        Self { nanoseconds, source: TimeSource::Estimated }
    }

    /// Rounded to the nearest, with a half going up.
    pub(crate) fn milliseconds(self) -> u64 {
        self.nanoseconds.saturating_add(500_000) / 1_000_000
    }
}

impl Output {
    pub(crate) fn is_empty(&self) -> bool {
        self.stdout.is_empty() && self.stderr.is_empty()
    }
}

impl Note {
    /// Whether these are CTest's words for a test that it could not start.
    pub(crate) fn is_failure_to_start(&self) -> bool {
        matches!(
            self.message.as_deref(),
            Some(
                "Unable to find executable"
                    | "Required Files Missing"
                    | "Fixture dependency failed"
            )
        )
    }

    pub(crate) fn new(kind: NoteKind, message: Option<&str>, text: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.map(Into::into),
            cause: None,
            text: text.into(),
            attributes: Vec::new(),
            output: Output::default(),
        }
    }
}

impl Property {
    pub(crate) fn new(name: impl Into<Box<str>>, value: impl Into<Box<str>>) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}

/// A time in seconds since 1970, as `2026-01-02T03:04:05Z`.
pub(crate) fn timestamp(seconds: i64) -> Option<String> {
    let time = chrono::DateTime::from_timestamp_secs(seconds)?;
    Some(format!("{}T{}Z", time.date_naive(), time.time()))
}
