//! Every format, rule and decision of Parity: bytes and values in, values out.
//!
//! Nothing here touches files, processes, the environment or a clock, so the command line and
//! WebAssembly give the same answers. `ARCHITECTURE.md` is the map.

pub mod artifact;
pub mod bundle;
pub mod config;
pub mod coverage;
mod diagnostic;
mod digest;
mod folder;
mod globs;
pub mod go_events;
pub mod impact;
pub mod init;
mod json;
pub mod ownership;
pub mod page;
mod path;
pub mod per_test;
mod project;
mod ratio;
pub mod render;
pub mod results;
pub mod runs;
pub mod schemas;
mod snapshot;
pub mod stored_run;
pub mod tables;
pub mod template;
#[cfg(test)]
mod testing;
mod text;
pub mod trace;
mod xml;

pub use diagnostic::{Diagnostic, Location, Problems, Severity};
pub use digest::{Digest, slug};
pub use folder::{Folder, MemoryFolder};
use globs::Globs;
pub use path::ProjectPath;
pub use project::{FOREIGN_FOLDERS, Project};
pub use ratio::{Ratio, Threshold};
pub use snapshot::Snapshot;

/// For a hot lookup by text. It keeps the order of insertion, and so the same order on every run.
type Lookup<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
