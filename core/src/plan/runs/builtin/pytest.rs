//! pytest. The adapter has its flags.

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
    let mut words =
        vec![call.runner.adapter("parity_pytest.py"), "list".into(), call.value("coverage").into()];
    words.extend(sources.iter().map(|source| call.runner.absolute(source)));
    words.push("--".into());
    call.program(words)
}

fn adapter(call: &Call<'_>, mode: &[&str]) -> Vec<String> {
    let mut words = vec![call.runner.adapter("parity_pytest.py")];
    words.extend(mode.iter().map(|word| (*word).to_owned()));
    words.extend(call.runner.measured.iter().map(|(folder, _)| call.runner.absolute(folder)));
    words.push("--".into());
    words.extend(call.args());
    words
}
