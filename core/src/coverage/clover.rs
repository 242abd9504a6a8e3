//! clover.
