//! Exit statuses.

use std::process::ExitCode;

use crate::supervisor::Signal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Success,
    /// The answer is no. `test` and `check` also use it when they cannot run.
    Failure,
    /// There is no answer. clap gives the same status to a usage error.
    Trouble,
    Cancelled(Signal),
    /// A status that another program chose, or that core computed.
    Status(u8),
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Success => 0,
            Exit::Failure => 1,
            Exit::Trouble => 2,
            Exit::Cancelled(Signal::Interrupt) => 130,
            Exit::Cancelled(Signal::Terminate) => 143,
            Exit::Status(status) => status,
        })
    }
}
