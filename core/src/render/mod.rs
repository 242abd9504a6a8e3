//! Results as text for people. No renderer decides anything.

pub mod markdown;
pub(crate) mod table;
pub mod terminal;
pub mod verdict;
