//! What a check may ask of its caller, beyond files.

use std::time::Duration;

use crate::Diagnostic;
use crate::source::outline::Parser;
use crate::source::test_heads::CommentFinder;

pub trait Tools {
    /// Only the binary has one, since it needs C.
    fn parser(&self) -> Option<Parser> {
        None
    }

    /// Likewise. Without it, a string that looks like a comment is taken for one.
    fn comment_finder(&self) -> Option<CommentFinder> {
        None
    }

    /// Runs a team's own rule, and gives the JSON that it printed.
    fn run_rule(&self, call: &RuleCall<'_>) -> Result<Vec<u8>, Diagnostic> {
        Err(call.error("cannot be run here").with_help(
            "use `parity check`, or pass a function for it in the `rules` option of `check`",
        ))
    }
}

/// For a caller that has only files.
pub(crate) struct NoTools;

impl Tools for NoTools {}

/// One run of a custom rule.
pub struct RuleCall<'a> {
    pub id: &'a str,
    pub command: &'a str,
    pub timeout: Duration,
    /// The JSON for its standard input.
    pub input: String,
}

impl RuleCall<'_> {
    /// `what` goes on from the rule's name, as in "timed out".
    pub fn error(&self, what: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error("custom-rule-failed", format!("the custom rule `{}` {what}", self.id))
    }
}
