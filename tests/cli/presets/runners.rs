//! One project for each preset.

use super::{figures, project};
use crate::speed::projects::contract_files;
use crate::support::{Run, Scratch};

/// Adds `unloaded`, which no test loads, and runs all tests side by side.
#[track_caller]
fn run(name: &str, unloaded: (&str, &str), expected: &[&str]) -> (Scratch, Run) {
    let project = project(name);
    project.parity(&["init"]).exits(0).prints(&format!("Found {name},")).prints("Paired 2 of");
    project.write(unloaded.0, unloaded.1);
    let run = project.parity(&["test", "--jobs", "4", "--format", "json"]).exits(1);
    assert_eq!(figures(&run.json()), expected, "{}", run.stderr);
    (project, run)
}

const FUNCTION: &str = "function old() {\n  return 1;\n}\nold();\n";

#[test]
fn node() {
    let expected =
        ["src/cart.js 100% 100%", "src/old.js 0% -", "src/pricing/tax.js 100% 71.43%", "100"];
    let (project, run) = run("node", ("src/old.js", FUNCTION), &expected);
    run.says("left out of the global figure: src/old.js");
    std::fs::remove_file(project.path("src/old.js")).unwrap();
    assert!(!project.parity(&["test"]).exits(0).stderr.contains("warning"));
}

#[test]
fn node_under_the_c8_of_its_script() {
    let project = project("node");
    project.edit("package.json", "node --test", "c8 --100 node --test");
    project.write("src/old.js", FUNCTION);
    project.parity(&["init"]).exits(0).prints("Found node,");
    assert_eq!(
        figures(&project.parity(&["test", "--jobs", "4", "--format", "json"]).exits(1).json()),
        ["src/cart.js 100% 100%", "src/old.js 0% -", "src/pricing/tax.js 100% 71.43%", "77.78"]
    );
}

#[test]
fn jest_despite_its_own_thresholds() {
    let expected =
        ["src/cart.js 100% 100%", "src/old.js 0% -", "src/pricing/tax.js 100% 80%", "83.33"];
    run("jest", ("src/old.js", FUNCTION), &expected);
}

#[test]
fn vitest_despite_its_own_thresholds_and_its_loose_filter() {
    let expected =
        ["src/cart.ts 100% 100%", "src/old.ts 0% -", "src/pricing/tax.ts 100% 71.43%", "80"];
    run("vitest", ("src/old.ts", FUNCTION), &expected);
}

#[test]
fn mocha_despite_the_spec_in_its_config() {
    let expected =
        ["lib/cart.js 100% 100%", "lib/old.js 0% -", "lib/pricing/tax.js 100% 75%", "80"];
    run("mocha", ("lib/old.js", FUNCTION), &expected);
}

#[test]
fn ava_despite_the_shards_of_ci() {
    let expected =
        ["src/cart.js 100% 100%", "src/old.js 0% -", "src/pricing/tax.js 100% 71.43%", "77.78"];
    let (project, _) = run("ava", ("src/old.js", FUNCTION), &expected);
    let mut command = project.parity_command(&["test", "src/cart.js"]);
    Run::of(command.envs([("CI", "true"), ("CI_NODE_INDEX", "1"), ("CI_NODE_TOTAL", "2")]))
        .exits(0);
}

#[test]
fn a_file_whose_name_reads_as_a_glob_runs_alone() {
    for (name, sources, test, own) in [
        ("ava", "src", "tax.js", "71.43%"),
        ("mocha", "lib", "tax.js", "75%"),
        ("node", "src", "tax.test.js", "71.43%"),
    ] {
        let (project, odd) = (project(name), "it's [é] $x");
        for folder in [sources, "test"] {
            let inner = |name| project.path(folder).join(name);
            std::fs::rename(inner("pricing"), inner(odd)).unwrap();
        }
        for file in
            [format!("test/{odd}/{test}"), format!("test/{}", test.replace("tax", "checkout"))]
        {
            project.edit(&file, "pricing", odd);
        }
        project.parity(&["init"]).exits(0);
        let figures = figures(&project.parity(&["test", "--format", "json"]).exits(0).json());
        assert_eq!(figures[1], format!("{sources}/{odd}/tax.js 100% {own}"));
    }
}

const PYTHON: (&str, &str) = ("src/shop/old.py", "def old():\n    return 1\n");

#[test]
fn pytest_despite_its_own_threshold_and_the_folder_in_its_options() {
    let expected = [
        "src/shop/cart.py 100% 100%",
        "src/shop/old.py 0% -",
        "src/shop/pricing/tax.py 100% 80%",
        "81.82",
    ];
    run("pytest", PYTHON, &expected);
}

#[test]
fn unittest_in_folders_that_are_no_packages() {
    let expected =
        ["shop/cart.py 100% 100%", "shop/old.py 0% -", "shop/pricing/tax.py 100% 80%", "81.82"];
    run("unittest", ("shop/old.py", PYTHON.1), &expected);
}

#[test]
fn rspec_despite_its_pattern_and_simplecov_s_threshold() {
    let expected =
        ["lib/cart.rb 100% 100%", "lib/old.rb 0% -", "lib/pricing/tax.rb 100% 80%", "80"];
    let (project, _) = run("rspec", ("lib/old.rb", "def old\n  1\nend\n"), &expected);
    assert!(!project.path("coverage").exists());
    project.write("spec/cart_spec.rb", "require 'cart'\nRSpec.describe(Cart) { it('loads') {} }\n");
    project
        .parity(&["test", "lib/cart.rb"])
        .exits(1)
        .prints("never called by its own tests: total");
}

#[test]
fn sources_that_no_test_loads_are_listed_once_and_count_in_the_global_figure() {
    let project = project("pytest");
    (0..50).for_each(|number| project.write(format!("src/shop/old{number}.py"), PYTHON.1));
    project.write("tests/test_optional.py", SKIPS_ITSELF);
    project.parity(&["init"]).exits(0);
    let whole = figures(&project.parity(&["test", "--cache", "--format", "json"]).exits(1).json());
    assert_eq!(whole[..2], ["src/shop/cart.py 100% 100%", "src/shop/old0.py 0% -"]);
    assert_eq!(whole[51..], ["src/shop/pricing/tax.py 100% 80%", "8.26"]);
    let reports = contract_files(&project);
    assert_eq!(reports.values().filter(|report| report.contains("old0.py")).count(), 1);

    project.parity(&["test", "--cache"]).exits(1).says("Running 0 of");
    assert_eq!(contract_files(&project), reports);
    for shard in ["1", "2"] {
        project
            .parity(&["test", "--shard", &format!("{shard}/2"), "--output", &format!("../{shard}")])
            .exits(0);
    }
    project.parity(&["merge", "../1", "../2", "-o", ".parity/per-test"]).exits(0);
    assert_eq!(contract_files(&project), reports);
}

const SKIPS_ITSELF: &str = "import pytest\npytest.importorskip('absent')\ndef test_it(): pass\n";

#[test]
fn phpunit_outside_the_folders_that_pcov_watches() {
    let expected = [
        "classes/Cart.php 100% 100%",
        "classes/Old.php 0% -",
        "classes/Pricing/Tax.php 100% 75%",
        "83.33",
    ];
    run("phpunit", ("classes/Old.php", "<?php\nfunction old() {\n    return 1;\n}\n"), &expected);
}

#[test]
fn go_runs_each_file_of_a_package_alone() {
    let expected = ["cart.go 100% 100%", "old.go 0% -", "pricing/tax.go 100% 66.67%", "80"];
    run("go", ("old.go", "package shop\n\nfunc old() int {\n\treturn 1\n}\n"), &expected);
}

#[test]
fn cargo_despite_a_test_that_only_checks_types() {
    let expected =
        ["src/cart.rs 100% 100%", "src/old.rs 0% -", "src/pricing/tax.rs 100% 85.71%", "100"];
    let (_, run) = run("cargo", ("src/old.rs", "pub fn old() {}\n"), &expected);
    run.says("left out of the global figure: src/old.rs");
}
