//! The bundle of `parity go`: raw evidence, the reports made from it, and a manifest of both.
//!
//! A [`Report`] is made from the raw files alone, so that a run and a later `parity go report`
//! give the same bytes. Every other module here draws it, and `verdict` alone judges it.

mod console;
mod coverage_page;
mod failures;
mod files;
mod findings;
mod junit;
mod manifest;
mod markdown;
mod pages;
mod report;
mod statements;
mod status;
mod summary;
#[cfg(test)]
mod tests;
mod verdict;
mod verify;

pub use self::console::package_line;
pub use self::coverage_page::Comparison;
pub use self::files::{Binder, Binding, BundleFile};
pub(crate) use self::manifest::Manifest;
pub(crate) use self::pages::page;
pub use self::report::{Report, Settings};
pub use self::status::{Capture, Child, RunStatus, Stop};
pub(crate) use self::status::{is_run_status, validate_run_status};
pub(crate) use self::summary::Summary;
pub use self::summary::refusal;
pub(crate) use self::verify::{is_bundle, read};
