//! Test results.
