//! `convert` and `validate`.
