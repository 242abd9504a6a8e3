//! Which test owns which source, and whether it covers it.

pub(crate) mod baseline;
mod changes;
mod check;
mod declared;
mod helpers;
mod hidden_code;
pub(crate) mod inline;
mod layout;
mod loosening;
mod measure;
mod near_miss;
mod notices;
pub(crate) mod outlines;
mod overrun;
mod pairing;
pub(crate) mod proposals;
pub(crate) mod reach;
pub(crate) mod rules;
pub(crate) mod score;
mod sources;
pub(crate) mod staleness;
mod unrun;
mod verdict;
pub(crate) mod weakening;
mod weakening_hunks;
mod who;

pub use baseline::BASELINE;
pub use changes::{ChangedLines, Changes};
pub use check::{CheckOptions, check};
pub use layout::Layout;
pub(crate) use layout::Role;
pub(crate) use measure::LOOKS_COVERED_GAP;
pub(crate) use verdict::{FileVerdict, StructureVerdict};
pub use verdict::{Refusal, Verdict};
pub use who::{Coverer, Coverers, who};

#[cfg(test)]
mod tests;
