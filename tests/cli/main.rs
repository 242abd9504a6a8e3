//! End-to-end tests of the `parity` binary. One test target keeps link time low.
#![allow(clippy::unwrap_used, unreachable_pub)]

mod action;
mod faults;
mod fit;
mod formats;
mod fuzz_seeds;
mod gate;
mod go;
mod mutants;
mod presets;
mod report;
mod requirements;
mod results;
mod runs;
mod speed;
mod support;
