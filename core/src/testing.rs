//! Helpers for this crate's unit tests.

use proptest::test_runner::{Config, RngSeed};

use crate::{MemoryFolder, ProjectPath};

/// Property tests try the same cases on every run.
pub(crate) fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub(crate) fn path(text: &str) -> ProjectPath {
    ProjectPath::parse(text).unwrap()
}

pub(crate) fn folder(files: &[(&str, &str)]) -> MemoryFolder {
    files.iter().map(|(name, text)| (path(name), text.as_bytes().to_vec())).collect()
}
