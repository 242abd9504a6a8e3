//! What to run: a first config, each test's command, which tests the cache can skip, and which mutants.

pub(crate) mod cache;
pub(crate) mod init;
pub(crate) mod mutants;
pub(crate) mod runs;
