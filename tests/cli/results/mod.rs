//! Test results in `convert` and `validate`.

mod cases;
mod commands;
mod dotnet;
