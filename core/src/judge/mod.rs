//! The verdicts: on each source, on each requirement, and on the changes of a Go run.

pub(crate) mod go_changes;
pub(crate) mod ownership;
pub(crate) mod tools;
pub(crate) mod trace;
