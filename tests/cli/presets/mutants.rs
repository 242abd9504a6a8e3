//! The runners that `tests/cli/mutants` has no project for also run mutants.

use super::project;

#[test]
fn a_fault_fails_the_own_test_and_one_that_it_misses_does_not() {
    for (name, source) in [
        ("unittest", "shop/pricing/tax.py"),
        ("django", "shop/tax.py"),
        ("ava", "src/pricing/tax.js"),
    ] {
        let project = project(name);
        project.parity(&["init"]).exits(0);
        project.parity(&["test"]).exits(0);
        let score = project.parity(&["mutate", source, "--format", "json"]).json();
        let mutants = score["files"][0]["mutants"].as_array().unwrap_or_else(|| panic!("{score}"));
        let is_caught = |mutant: &serde_json::Value| mutant["status"] == "caught";
        assert!(mutants.iter().any(is_caught) && !mutants.iter().all(is_caught), "{score}");
    }
}
