//! Go and Cargo.

use super::{Recipe, Setting};

/// A `_test.go` file does not compile alone, so its package runs with a filter.
pub(super) fn go(setting: &Setting<'_>) -> Recipe {
    let mut recipe = Recipe {
        command: setting.enter(),
        coverage: ".parity/tmp/{slug}.out",
        junit: "events.json",
        needs: setting.unless_found("go", "Go: https://go.dev/dl"),
        ..Recipe::default()
    };
    let package = if setting.is_nested() { "{project_root}/{test_dir}" } else { "./{test_dir}" };
    recipe.add(["go test", package, "-run {test_filter}", "-count=1", "-vet=off"]);
    recipe.add(["-coverpkg=./...", "-coverprofile={coverage}", "-json > {junit}"]);
    recipe
}

pub(super) fn cargo(setting: &Setting<'_>) -> Recipe {
    let mut recipe = Recipe {
        command: setting.enter(),
        coverage: ".parity/tmp/{slug}.info",
        junit: "txt",
        needs: setting.unless_found(
            "cargo-llvm-cov",
            "cargo-llvm-cov: cargo install cargo-llvm-cov && rustup component add llvm-tools",
        ),
        remark: Some(
            "Only the files in tests/ run. Test modules inside src/ and doc tests do not.",
        ),
        ..Recipe::default()
    };
    recipe.add([
        "cargo llvm-cov",
        "--test {test_name}",
        "--lcov",
        "--output-path {coverage}",
        "> {junit}",
    ]);
    // A test that only checks types links none of the crate, and an empty report would be refused.
    recipe.add(["&& (test -s {coverage} ||", "cargo llvm-cov report --lcov"]);
    recipe.add(["--no-default-ignore-filename-regex", "--output-path {coverage})"]);
    // Runs that share a target folder silently add up each other's profiles.
    recipe.set("CARGO_LLVM_COV_TARGET_DIR", "{project_root}/.parity/cargo/{job}");
    recipe
}
