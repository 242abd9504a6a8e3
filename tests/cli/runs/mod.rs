//! `parity test` end to end.
