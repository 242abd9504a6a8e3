//! The bundle of `parity go`: raw evidence, the reports made from it, and a manifest of both.
//!
//! A [`Report`] is made from the raw files alone, so that a run and a later `parity go report`
//! give the same bytes. `verdict` alone judges it. That is done in this layer
//! because a bundle is valid only if its summary agrees with its raw files.

pub(crate) mod changed;
pub(crate) mod failures;
mod files;
pub(crate) mod findings;
mod gates;
mod junit;
mod manifest;
mod report;
mod sources;
pub(crate) mod statements;
mod status;
mod stored;
mod summary;
#[cfg(test)]
mod tests;
pub(crate) mod verdict;
pub(crate) mod verify;

pub use self::files::{Binder, Binding, BundleFile};
pub(crate) use self::manifest::Manifest;
pub use self::report::{Report, Settings};
pub use self::status::{Capture, Child, RunStatus, Stop};
pub(crate) use self::status::{is_run_status, validate_run_status};
pub use self::stored::StoredSummary;
pub(crate) use self::summary::Summary;
pub use self::summary::refusal;
pub(crate) use self::verify::{is_bundle, read};
