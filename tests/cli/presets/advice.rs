//! What a first run says when a runner or its coverage driver is not installed.

use std::os::unix::fs::symlink;

use super::project;
use crate::support::{Run, Scratch};

/// Runs `init` and `test` with nothing on PATH but a shell and `programs`.
fn first_run(project: &Scratch, programs: &[&str], env: &[(&str, &str)]) -> Run {
    let bin = project.path("../bin");
    std::fs::create_dir(&bin).unwrap();
    std::fs::remove_file(project.path("../node_modules")).unwrap();
    for program in programs.iter().chain(&["sh"]) {
        let found = Run::of(&mut project.command("sh", &["-c", "command -v \"$0\"", program]));
        let name = program.rsplit('/').next().unwrap();
        symlink(found.exits(0).stdout.trim(), bin.join(name)).unwrap();
    }
    let run = |command| {
        Run::of(project.parity_command(&[command]).env("PATH", &bin).envs(env.iter().copied()))
    };
    run("init").exits(0);
    run("test").exits(1)
}

#[test]
fn a_missing_runner_is_named_with_its_install_command() {
    for (name, programs, advice) in [
        ("node", &[][..], "https://nodejs.org"),
        ("jest", &["node"], "npm install -D jest"),
        ("vitest", &["node"], "npm install -D vitest"),
        ("mocha", &["node"], "npm install -D c8"),
        ("pytest", &[], "Python package"),
        ("rspec", &[], "Ruby package"),
        ("phpunit", &[], "php-cli"),
        ("phpunit", &["php"], "composer install"),
        ("go", &[], "https://go.dev/dl"),
        ("cargo", &[], "https://rustup.rs"),
    ] {
        first_run(&project(name), programs, &[]).says(advice);
    }
}

#[test]
fn llvm_s_missing_tools_are_named() {
    let unset = [("LLVM_COV", ""), ("LLVM_PROFDATA", "")];
    first_run(&project("cargo"), &["cargo"], &unset).says("rustup component add llvm-tools");
}

#[test]
fn a_missing_vitest_provider_is_named() {
    let project = project("vitest");
    project.edit("vitest.config.js", "thresholds", "provider: 'istanbul', thresholds");
    project.parity(&["init"]).exits(0).prints("npm install -D @vitest/coverage-istanbul");
    project.parity(&["test", "src/cart.ts"]).exits(1).says("install Vitest's coverage");
}

#[test]
fn a_missing_coverage_py_is_named_once() {
    let project = project("pytest");
    project.parity(&["init"]).exits(0);
    project.edit("parity.yaml", "runner: pytest", "runner: pytest\n  start: python3 -S");
    let run = project.parity(&["test", "--keep-going"]).exits(1);
    assert_eq!(run.stderr.matches("pip install coverage").count(), 1, "{}", run.stderr);
}

#[test]
fn a_php_with_no_coverage_driver_is_named() {
    let project = project("phpunit");
    let loaded = Run::of(&mut project.command("php", &["-r", "echo php_ini_scanned_files();"]));
    for file in loaded.stdout.split(',').map(str::trim).map(std::path::Path::new) {
        let text = std::fs::read_to_string(file).unwrap();
        if !text.contains("pcov") && !text.contains("xdebug") {
            project.write(project.path("../ini").join(file.file_name().unwrap()), text);
        }
    }
    first_run(&project, &["php", "phpunit"], &[("PHP_INI_SCAN_DIR", "../ini")]).says("php-pcov");
}
