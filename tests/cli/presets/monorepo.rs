//! Packages whose files have the same names, each run in its own folder.

use super::{figures, project};
use crate::support::Run;

/// All the fixtures as one project.
#[test]
fn each_package_is_measured_in_its_own_place() {
    let project = project("");
    let rename = |from, to| std::fs::rename(project.path(from), project.path(to)).unwrap();
    rename("vitest", "web app");
    rename("go", "it's go");
    project.parity(&["init"]).exits(0).prints("Paired 24 of 24 sources");
    let verdict = project.parity(&["test", "--format", "json"]).exits(0);
    let verdict = verdict.says("cargo/tests/types.rs: passed, and ran no line");
    assert_eq!(verdict.stderr.matches("warning").count(), 1, "{}", verdict.stderr);
    assert_eq!(
        tax_rows(&verdict),
        [
            "ava/src/pricing/tax.js 100% 71.43%",
            "jest/src/pricing/tax.js 100% 80%",
            "mocha/lib/pricing/tax.js 100% 75%",
            "node/src/pricing/tax.js 100% 71.43%",
            "web app/src/pricing/tax.ts 100% 71.43%",
            "django/shop/tax.py 100% 80%",
            "pytest/src/shop/pricing/tax.py 100% 80%",
            "unittest/shop/pricing/tax.py 100% 80%",
            "rspec/lib/pricing/tax.rb 100% 80%",
            "phpunit/classes/Pricing/Tax.php 100% 75%",
            "it's go/pricing/tax.go 100% 66.67%",
            "cargo/src/pricing/tax.rs 100% 85.71%",
        ]
    );
}

fn tax_rows(run: &Run) -> Vec<String> {
    figures(&run.json()).into_iter().filter(|row| row.to_lowercase().contains("tax")).collect()
}
