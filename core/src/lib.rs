//! Every format, rule and decision of Parity: bytes and values in, values out.
//!
//! Nothing here touches files, processes, the environment or a clock, so the command line and
//! WebAssembly give the same answers. Start at [`Workspace`].

// The layers. Each imports only those before it, which `tests/layers.rs` checks.
mod base;

mod source;

pub mod config;

mod formats;

mod judge;

mod plan;

mod show;

mod workspace;

// The public paths.
#[doc(hidden)]
pub mod internal;
mod released;
#[cfg(test)]
mod testing;

use base::{Code, Globs, Lookup};
pub use released::*;
pub use workspace::{CoverageChoice, ProjectFolder, TraceOptions, Workspace};
