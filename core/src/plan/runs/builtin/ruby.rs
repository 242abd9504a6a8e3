//! RSpec. The adapter has its flags.

use super::Call;
use crate::{Diagnostic, ProjectPath};

pub(super) fn command(call: &Call<'_>) -> Result<String, Diagnostic> {
    let adapter = call.runner.adapter("rspec.rb");
    let words = [adapter, "run".into(), call.report(), call.value("junit").into(), call.test()];
    call.program(words.into_iter().chain(call.args()))
}

pub(super) fn inventory(call: &Call<'_>, sources: &[&ProjectPath]) -> Result<String, Diagnostic> {
    let words = [call.runner.adapter("rspec.rb"), "list".into(), call.report()];
    call.program(words.into_iter().chain(sources.iter().map(|source| call.runner.absolute(source))))
}
