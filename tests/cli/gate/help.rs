//! `--help`, completions, and hints.

use super::project;
use crate::support::{Run, Scratch};

#[test]
fn every_command_shows_examples() {
    let scratch = Scratch::new(&[]);
    let help = scratch.parity(&["--help"]).exits(0).prints("Examples:").stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    assert!(commands.contains(&"check"), "{commands:?}");
    for command in commands {
        scratch
            .parity(&[command, "--help"])
            .exits(0)
            .prints("Examples:")
            .prints(&format!("parity {command}"));
    }
}

#[test]
fn bash_completes_a_flag() {
    let scratch = Scratch::new(&[]);
    scratch.write("completions", scratch.parity(&["completions", "bash"]).exits(0).stdout);
    let script = "source ./completions; COMP_WORDS=(parity check --upd); COMP_CWORD=2; _parity parity --upd check; echo ${COMPREPLY[@]}";
    assert_eq!(
        Run::of(&mut scratch.command("bash", &["-c", script])).exits(0).stdout,
        "--update-baseline\n"
    );
}

#[test]
fn a_missing_test_names_the_path_expected_and_a_near_miss() {
    for stray in [
        "test/unit/basket.test.js",
        "test/Basket.spec.js",
        "test/bakset.test.js",
        "spec/basket.test.js",
    ] {
        let scratch = project(&[("a", &[1, 2, 3])]);
        scratch.write("src/basket.js", "");
        scratch.write("test/unrelated.test.js", "");
        scratch.parity(&["check"]).exits(1).prints("expected test/basket.test.js\n");
        scratch.write(stray, "");
        scratch.parity(&["check"]).exits(1).prints(&format!("is it {stray}?"));
    }
}

#[test]
fn a_setting_that_gates_nothing_is_pointed_out() {
    let scratch = project(&[("a", &[1, 2, 3])]);
    scratch.edit(
        "parity.yaml",
        "settings: {",
        "min_coverage: 90\nsettings: {min_coverage_global: 90, ",
    );
    scratch
        .parity(&["check"])
        .exits(0)
        .says("`min_coverage`: has no effect")
        .says("move it to the top level");
    scratch.edit("parity.yaml", "matched-coverage: 75", "enforce-coverage-link: false");
    scratch.parity(&["check"]).exits(1).says("not switched with true or false");
}

#[test]
fn a_link_that_hides_sources_is_pointed_out() {
    let scratch = project(&[("a", &[1, 2, 3])]);
    scratch.write("common/b.js", "");
    std::os::unix::fs::symlink("../common", scratch.path("src/shared")).unwrap();
    scratch.parity(&["check"]).exits(0).says("warning[unfollowed-link]: src/shared");
    scratch.edit("parity.yaml", "settings: {", "settings: {exclude: src/shared, ");
    assert_eq!(scratch.parity(&["check"]).exits(0).stderr, "");
}
