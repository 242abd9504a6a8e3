//! The results model. JUnit, test-result JSON and Go events fill it; every writer, rule and page
//! reads only it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Counts, Links, NoteKind, Status};

/// The outcome of every test of one or more runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Results {
    /// A suite comes after its parent. It may have no cases.
    pub suites: Vec<Suite>,
    /// In the order of the input. Each names one of `suites`.
    pub cases: Vec<Case>,
}

/// A `<testsuite>`, or a Go package.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Suite {
    pub name: Box<str>,
    /// The index of the suite around this one.
    pub parent: Option<usize>,
    pub time: Option<Time>,
    pub properties: Vec<Property>,
    /// XML attributes such as `timestamp` and `hostname`. Totals are counted, never kept.
    pub attributes: Vec<Property>,
    /// What the suite reported outside any case.
    pub notes: Vec<Note>,
    pub output: Output,
    pub faults: Vec<Fault>,
}

/// A failure that belongs to no test, such as a Go package that does not build. It is no case,
/// yet JUnit shows it as one that erred, so that the file is not green.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Fault {
    pub name: Box<str>,
    pub message: Box<str>,
    pub trace: String,
}

/// A `<testcase>`, or one occurrence of a Go test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// The index of the innermost suite.
    pub suite: usize,
    /// Shared, since neighbours mostly have the same. For Go it is the package.
    pub classname: Arc<str>,
    pub name: Box<str>,
    /// Which run of this test it is, from 1. Only Go events count repeats.
    pub ordinal: u32,
    pub status: Status,
    /// `None` when none was recorded, which is not the same as zero.
    pub time: Option<Time>,
    pub file: Option<Box<str>>,
    pub line: Option<u32>,
    /// Failures, the reason for a skip or an incomplete end, and earlier attempts.
    pub notes: Vec<Note>,
    pub output: Output,
    /// The properties that `links` does not hold, in order. Names may repeat.
    pub properties: Vec<Property>,
    /// XML attributes that no other field holds, such as `assertions`.
    pub attributes: Vec<Property>,
    /// Boxed because most cases have none. Read it through [`Case::links`].
    pub(super) links: Option<Box<Links>>,
}

/// How long something took, and how we know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time {
    pub nanoseconds: u64,
    pub source: TimeSource,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TimeSource {
    /// The runner stated it.
    #[default]
    Measured,
    /// It is the gap between two timestamps.
    Estimated,
}

/// Something that a runner said about a test, such as a failure with its trace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub kind: NoteKind,
    pub message: Option<Box<str>>,
    /// The class of the exception, or the runner's word for the cause.
    pub cause: Option<Box<str>>,
    /// The body: a trace, or the whole of the message.
    pub text: String,
    /// Other XML attributes, such as the `time` of an attempt.
    pub attributes: Vec<Property>,
    /// What an earlier attempt printed.
    pub output: Output,
}

/// Captured text. Go mixes both streams, and they are kept as `stdout`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    /// A limit left some of it out.
    pub clipped: bool,
}

/// A JUnit property, a Go `t.Attr` pair or an XML attribute.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Property {
    pub name: Box<str>,
    pub value: Box<str>,
}

impl Results {
    /// Adds the suites and cases of `other` after ours.
    pub fn append(&mut self, mut other: Self) {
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

    pub fn counts(&self) -> Counts {
        self.cases.iter().map(|case| case.status).collect()
    }

    /// The suites that failed in a way that none of the cases shows.
    pub fn failures_outside_cases(&self) -> impl Iterator<Item = &Suite> {
        self.suites.iter().filter(|suite| suite.has_failed())
    }

    /// The index of `suite` and of each suite around it, innermost first.
    pub fn lineage(&self, suite: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(suite), |&index| self.suites[index].parent)
    }
}

impl Suite {
    /// Whether it failed outside its cases.
    pub(super) fn has_failed(&self) -> bool {
        !self.faults.is_empty() || Status::of(&self.notes).is_failing()
    }
}

impl Case {
    pub fn new(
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
    pub fn test_id(&self) -> String {
        format!("{}::{}", self.classname, self.name)
    }

    pub fn duration_ms(&self) -> Option<u64> {
        self.time.map(Time::milliseconds)
    }
}

impl Time {
    pub fn measured(nanoseconds: u64) -> Self {
        Self { nanoseconds, source: TimeSource::Measured }
    }

    pub fn estimated(nanoseconds: u64) -> Self {
        Self { nanoseconds, source: TimeSource::Estimated }
    }

    /// Rounded to the nearest, with a half going up.
    pub fn milliseconds(self) -> u64 {
        self.nanoseconds.saturating_add(500_000) / 1_000_000
    }
}

impl Output {
    pub fn is_empty(&self) -> bool {
        self.stdout.is_empty() && self.stderr.is_empty()
    }
}

impl Note {
    pub fn new(kind: NoteKind, message: Option<&str>, text: impl Into<String>) -> Self {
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
    pub fn new(name: impl Into<Box<str>>, value: impl Into<Box<str>>) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}
