//! Tests of whole per-test folders.
