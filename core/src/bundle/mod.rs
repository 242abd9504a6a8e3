//! The Go evidence bundle.
