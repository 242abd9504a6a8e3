//! libFuzzer's entry point. `FUZZ_TARGET` names the target.
#![no_main]

mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<String> =
    LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("tests/fuzz/run sets FUZZ_TARGET"));

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(targets::run(&TARGET, input)));
