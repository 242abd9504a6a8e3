//! Results for people: terminal text, Markdown, CSV and pages. Nothing here decides a verdict.

mod artifacts;
pub mod failed_run;
pub(crate) mod go;
pub(crate) mod init;
pub(crate) mod markdown;
pub(crate) mod matrix;
pub mod mutants;
pub(crate) mod page;
mod proposals;
pub(crate) mod table;
pub(crate) mod terminal;
pub(crate) mod verdict;
