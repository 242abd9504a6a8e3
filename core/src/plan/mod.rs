//! What to run: a first config, each test's command, and which tests the cache can skip.

pub(crate) mod cache;
pub(crate) mod init;
pub(crate) mod runs;
