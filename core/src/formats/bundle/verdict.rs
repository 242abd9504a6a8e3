//! The exit status, as one pure function of what is known about a run.

use schemars::JsonSchema;
use serde::Serialize;

/// Could not start, or the evidence is damaged, unbound or incomplete, or a report is unwritten.
pub(crate) const TROUBLE: u8 = 2;
const BELOW_MINIMUM: u8 = 3;

/// Everything that bears on the exit status.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facts {
    /// 130 or 143.
    pub(crate) cancelled: Option<u8>,
    /// The status of `go test`, where a `run.json` that binds the evidence gives one.
    pub(crate) child: Option<u32>,
    /// Whether all output was captured and read, and everything that started has ended.
    pub(crate) is_whole: bool,
    pub(crate) events: Events,
    pub(crate) coverage: Gate,
    pub(crate) reports_written: bool,
    pub(crate) allow_failures: bool,
}

/// The worst that the events show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Events {
    NoFailure,
    FailedTest,
    /// A panic, an early exit, or another failure of a package that none of its tests shows.
    Crash,
    FailedBuild,
}

/// How coverage stands against a minimum. The worst comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gate {
    /// Or there is no minimum.
    Met,
    Unmet,
    /// There is a minimum, and some or all of the statements are not measured.
    Unmeasured,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Passed,
    /// The evidence is sound, and shows a failure.
    Failed,
    /// The evidence cannot be trusted to tell the whole story.
    Incomplete,
}

impl Facts {
    /// The strongest failure wins.
    pub(crate) fn exit_status(self) -> u8 {
        let is_forgiven = self.allow_failures
            && self.child == Some(1)
            && self.events == Events::FailedTest
            && self.is_coherent();
        match (self.cancelled, self.child) {
            (Some(status), _) => status,
            // A status from Windows may not fit, and must not wrap around to 0.
            (_, Some(status @ 1..)) if !is_forgiven => status.try_into().unwrap_or(u8::MAX),
            _ if !self.is_coherent() || self.coverage == Gate::Unmeasured => TROUBLE,
            _ if self.coverage == Gate::Unmet => BELOW_MINIMUM,
            _ if !self.reports_written => TROUBLE,
            _ => 0,
        }
    }

    /// `--allow-failures` has no say here.
    pub(crate) fn outcome(self) -> Outcome {
        match self.coverage {
            _ if !self.is_coherent() => Outcome::Incomplete,
            _ if self.child != Some(0) => Outcome::Failed,
            Gate::Unmet => Outcome::Failed,
            Gate::Met if self.reports_written => Outcome::Passed,
            Gate::Met | Gate::Unmeasured => Outcome::Incomplete,
        }
    }

    fn is_coherent(self) -> bool {
        let agrees = |status| status != 0 || self.events == Events::NoFailure;
        self.cancelled.is_none() && self.is_whole && self.child.is_some_and(agrees)
    }
}
