//! The two models, `Coverage` and `Results`, with every reader and writer, and the stored folders.

pub(crate) mod artifact;
pub(crate) mod bundle;
pub(crate) mod coverage;
pub(crate) mod go_events;
pub(crate) mod mutants;
pub(crate) mod per_test;
pub(crate) mod requirements;
pub(crate) mod results;
pub(crate) mod stored_run;
pub(crate) mod test_logs;
