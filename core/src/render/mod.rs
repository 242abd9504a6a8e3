//! Results as text for people. No renderer decides anything.

pub mod terminal;
