//! Which test owns which source, and whether it covers it.

mod check;
mod identifier;
mod layout;
pub(crate) mod links;
mod measure;
pub(crate) mod names;
pub(crate) mod pattern;
pub(crate) mod rules;
mod staleness;
mod verdict;

pub use check::{CheckOptions, check};
pub use layout::Layout;
pub(crate) use layout::Role;
pub(crate) use verdict::{FileVerdict, StructureVerdict};
pub use verdict::{Refusal, Verdict};

#[cfg(test)]
mod tests;
