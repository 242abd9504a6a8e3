//! pytest, Django and unittest. The adapters have their flags.

use super::Call;
use crate::{Diagnostic, ProjectPath};

pub(super) fn command(call: &Call<'_>) -> Result<String, Diagnostic> {
    call.program(adapter(
        call,
        &[
            if call.measures() { "once" } else { "try" },
            call.value("coverage"),
            call.value("junit"),
            &call.test(),
        ],
    ))
}

pub(super) fn server(call: &Call<'_>) -> Vec<String> {
    adapter(call, &[if call.measures() { "serve" } else { "serve-trials" }])
}

pub(super) fn inventory(call: &Call<'_>, sources: &[&ProjectPath]) -> Result<String, Diagnostic> {
    let mut words = start(call, &["list", call.value("coverage")]);
    words.extend(sources.iter().map(|source| call.runner.absolute(source)));
    words.push("--".into());
    call.program(words)
}

fn start(call: &Call<'_>, mode: &[&str]) -> Vec<String> {
    let script = call.runner.adapter("parity_python.py");
    let words = [&script, call.runner.name(), call.value("job")];
    words.iter().chain(mode).map(|word| (*word).to_owned()).collect()
}

fn adapter(call: &Call<'_>, mode: &[&str]) -> Vec<String> {
    let mut words = start(call, mode);
    words.extend(call.runner.measured.iter().map(|(folder, _)| call.runner.absolute(folder)));
    words.push("--".into());
    words.extend(call.args());
    words
}
