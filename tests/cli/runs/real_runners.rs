//! Real runners, and the exact lines that each test is credited with.

use serde_json::{Value, json};

use super::reported;
use crate::support::{Scratch, fixture};

fn entry(path: &str, total: u32, covered: &[u32]) -> Value {
    json!({"path": path, "totalExecutableLines": total, "coveredLines": covered})
}

/// Cov and Match of one file of the first structure.
fn figures(verdict: &Value, file: usize) -> [&Value; 2] {
    ["minimum-coverage", "matched-coverage"]
        .map(|rule| &verdict["structures"][0]["files"][file]["rules"][rule]["value"])
}

#[test]
fn node_shows_the_demo_file_that_only_looks_covered() {
    let scratch = Scratch::copy_of(&fixture("demo"));
    scratch
        .parity(&["test"])
        .exits(0)
        .prints("Only looks covered: all tests run 100% of it, its own just 32.26%");
    assert_eq!(
        reported(&scratch, "test/discounts.test.js", "src/discounts.js"),
        entry("src/discounts.js", 31, &[1, 2, 3, 4, 5, 6, 7, 13, 14, 22])
    );
    scratch.edit("parity.yaml", "- minimum-coverage: 90", "- matched-coverage: 80");
    scratch
        .parity(&["check"])
        .exits(1)
        .prints("Its own test misses lines 8-12, 15-21, 23-31")
        .prints("1 of 5 files fails");
}

#[test]
fn phpunit_gives_the_same_lines_as_clover_and_as_an_xml_folder() {
    for (flag, artifact) in [("--coverage-clover", "{slug}.xml"), ("--coverage-xml", "{slug}")] {
        let scratch = Scratch::copy_of(&fixture("tax/php"));
        scratch.edit("parity.yaml", "--coverage-clover", flag);
        scratch.edit("parity.yaml", "{slug}.xml", artifact);
        let verdict = scratch.parity(&["test", "--format=json"]).exits(1).json();
        assert_eq!(
            reported(&scratch, "tests/TaxTest.php", "app/Tax.php"),
            entry("app/Tax.php", 3, &[9, 12])
        );
        assert_eq!(
            reported(&scratch, "tests/InvoiceTest.php", "app/Tax.php"),
            entry("app/Tax.php", 3, &[9, 10])
        );
        assert_eq!(figures(&verdict, 1), ["100%", "66.67%"]);
        assert_eq!(verdict["structures"][0]["files"][1]["missed_lines"], json!([10]));
    }
}

#[test]
fn pytest_gives_exact_lines_as_cobertura() {
    let scratch = Scratch::copy_of(&fixture("tax/python"));
    let verdict = scratch.parity(&["test", "--format=json"]).exits(1).json();
    assert_eq!(
        reported(&scratch, "tests/test_tax.py", "shop/tax.py"),
        entry("shop/tax.py", 4, &[1, 2, 4])
    );
    assert_eq!(
        reported(&scratch, "tests/test_invoice.py", "shop/tax.py"),
        entry("shop/tax.py", 4, &[1, 2, 3])
    );
    assert_eq!(figures(&verdict, 0), ["-", "-"], "an empty __init__.py needs no test");
    assert_eq!(figures(&verdict, 2), ["100%", "75%"]);

    scratch.edit("tests/test_tax.py", "== 20", "== 21");
    scratch
        .parity(&["test"])
        .exits(1)
        .says("tests/test_tax.py: failed with exit status 1")
        .says("assert 20 == 21");
}
