//! The `parity` command: arguments, files, processes and the terminal, around `parity-core`.

mod commands;
mod console;
mod custom_rule;
mod disk;
mod exit;
mod git;
mod go;
mod input;
mod outline;
mod project;
mod publish;
mod runner;
mod store;
mod supervisor;

use std::process::ExitCode;

/// Reading a large report is mostly allocation, at which the system's allocator is slower.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    commands::run().into()
}
