//! jacoco.
