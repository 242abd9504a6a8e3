//! The route with no `parity test`: one suite run that names its tests, then `parity check`.

use super::{figures, project};
use crate::support::{Run, Scratch};

/// Runs the commands that docs/runners.md gives under `heading`.
fn follow_the_docs(project: &Scratch, heading: &str, sources: &str) -> Vec<String> {
    let page = include_str!("../../../docs/runners.md");
    let section = page.split_once(heading).unwrap().1;
    let commands = section.split_once("```sh\n").unwrap().1.split_once("parity check").unwrap().0;
    project.parity(&["init"]).exits(0);
    let script = commands.replace("src", sources);
    Run::of(project.command("sh", &["-ec", &script]).env("PYTHONPATH", "src")).exits(0);
    figures(&project.parity(&["check", "--format", "json"]).exits(0).json())
}

#[test]
fn coverage_py_contexts_give_the_figures_of_separate_runs() {
    assert_eq!(
        follow_the_docs(&project("pytest"), "### coverage.py contexts", "src"),
        ["src/shop/cart.py 100% 100%", "src/shop/pricing/tax.py 100% 80%", "100"]
    );
}

#[test]
fn phpunit_xml_gives_the_figures_of_separate_runs() {
    assert_eq!(
        follow_the_docs(&project("phpunit"), "### PHPUnit XML", "classes"),
        ["classes/Cart.php 100% 100%", "classes/Pricing/Tax.php 100% 75%", "100"]
    );
}
