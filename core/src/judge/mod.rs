//! The verdicts: on each source, and on each requirement.

pub(crate) mod ownership;
pub(crate) mod tools;
pub(crate) mod trace;
