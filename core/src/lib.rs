//! Every format, rule and decision of Parity: bytes and values in, values out.
//!
//! Nothing here touches files, processes, the environment or a clock, so the command line and
//! WebAssembly give the same answers. `ARCHITECTURE.md` is the map.

pub mod artifact;
pub mod config;
pub mod coverage;
mod diagnostic;
mod digest;
mod folder;
mod globs;
mod json;
pub mod ownership;
mod path;
pub mod per_test;
mod project;
mod ratio;
pub mod render;
pub mod schemas;
mod snapshot;
pub mod template;
#[cfg(test)]
mod testing;
mod text;
mod xml;

pub use diagnostic::{Diagnostic, Location, Problems, Severity};
pub use digest::{Digest, slug};
pub use folder::{Folder, MemoryFolder};
use globs::Globs;
pub use path::ProjectPath;
pub use project::Project;
pub use ratio::{Ratio, Threshold};
pub use snapshot::Snapshot;
