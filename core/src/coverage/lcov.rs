//! lcov.
