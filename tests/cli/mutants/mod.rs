//! `parity mutate`, on real runners.

mod gate;
mod languages;
mod reuse;
mod trust;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::Scratch;

const FEES: &str = "def fee(price):\n    if price > 100:\n        return 0\n    return 5\n";
const STRONG: &str =
    "from shop.fees import *\n\ndef test_fee():\n    assert [fee(100), fee(101)] == [5, 0]\n";
const LAZY: &str = "from shop.fees import *\n\ndef test_fee():\n    fee(100)\n    fee(101)\n";
const CONFIG: &str = "settings: {source_extension: .py, test_pattern: 'test_{name}.py'}
test: {runner: pytest, include: [tests]}
min_coverage: 0
structure: [{name: Shop, paths: {source: shop, test: tests}, enforce_coverage_link: false}]
";

/// A pytest project with `shop/fees.py` and this own test of it.
pub fn shop(test: &str) -> Scratch {
    Scratch::new(&[
        ("parity.yaml", CONFIG),
        (".gitignore", "__pycache__\n"),
        ("shop/fees.py", FEES),
        ("tests/test_fees.py", test),
    ])
}

#[track_caller]
fn mutate(project: &Scratch, arguments: &[&str], status: i32) -> Value {
    project.parity(&[&["mutate", "--format=json"], arguments].concat()).exits(status).json()
}

fn mutants(score: &Value) -> impl Iterator<Item = &Value> {
    let files = score["files"].as_array().unwrap_or_else(|| panic!("{score}"));
    files.iter().flat_map(|file| file["mutants"].as_array().unwrap())
}

/// The values that one member has among all mutants, with spaces between them.
fn each(score: &Value, member: &str) -> String {
    let values: BTreeSet<_> =
        mutants(score).map(|mutant| mutant[member].to_string().replace('"', "")).collect();
    Vec::from_iter(values).join(" ")
}
