//! The minimum, the baseline, `--since`, and what is shown.

use serde_json::Value;

use super::{CONFIG, FEES, LAZY, STRONG, each, mutate, shop};
use crate::support::{Scratch, fixture, repository};

const NO_BOUNDARY: &str =
    "from shop.fees import *\n\ndef test_fee():\n    assert [fee(1), fee(500)] == [5, 0]\n";

#[test]
fn the_demo_has_a_test_that_asserts_nothing() {
    let demo = Scratch::copy_of(&fixture("demo"));
    let shown = demo.parity(&["mutate", "src/points.js"]).exits(0).stdout;
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    assert!(
        shown.contains("`points` can do nothing, and its test passes") && readme.contains(&shown),
        "{shown}"
    );
}

#[test]
fn a_miss_is_shown_in_each_format() {
    let project = shop(NO_BOUNDARY);
    let shown =
        |format| project.parity(&["mutate", "--min=90", "--format", format]).exits(1).stdout;
    assert_eq!(
        [shown("table"), shown("markdown"), shown("github")].concat(),
        include_str!("formats.txt")
    );
    let published = repository().join("tests/node_modules/mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json");
    for (format, schema) in
        [("stryker", published), ("json", repository().join("schemas/mutate.schema.json"))]
    {
        let (mut schemas, value) =
            (boon::Schemas::new(), serde_json::from_str::<Value>(&shown(format)).unwrap());
        let schema = boon::Compiler::new().compile(schema.to_str().unwrap(), &mut schemas).unwrap();
        schemas.validate(&value, schema).unwrap_or_else(|fault| panic!("{fault:#}"));
        assert!(value.to_string().to_lowercase().contains("survived"));
    }
}

#[test]
fn only_mutate_judges_the_rule_and_check_shows_results_while_they_hold() {
    let project = shop(LAZY);
    project.write("parity.yaml", format!("{CONFIG}min_caught_mutants: 50\n"));
    let caught = |arguments: &[&str]| {
        let verdict = project.parity(&[arguments, &["--format=json"]].concat()).exits(0).json();
        verdict["structures"][0]["files"][0]["rules"]["caught-mutants"]["value"].clone()
    };
    assert_eq!(caught(&["test"]), Value::Null);
    mutate(&project, &[], 1);
    assert_eq!(caught(&["check"]), "0%");
    project.write("tests/test_fees.py", STRONG);
    assert_eq!(
        [caught(&["check", "--allow-stale"]), caught(&["test"])],
        [Value::Null, Value::Null]
    );
}

#[test]
fn the_baseline_excuses_a_share_until_it_falls() {
    let project = shop(NO_BOUNDARY);
    project.write("parity.yaml", format!("{CONFIG}min_caught_mutants: 100\n"));
    mutate(&project, &["--update-baseline"], 0);
    let baseline = project.read("parity-baseline.json");
    project.parity(&["check", "--update-baseline"]).exits(0);
    assert_eq!(project.read("parity-baseline.json"), baseline);
    assert_eq!(mutate(&project, &[], 0)["baseline"]["accepted"], 1);
    project.write("parity.yaml", CONFIG);
    mutate(&project, &["--update-baseline"], 0);
    project.write("parity.yaml", format!("{CONFIG}min_caught_mutants: 100\n"));
    project.write("tests/test_fees.py", LAZY);
    project.parity(&["mutate"]).exits(1).prints("worse than the baseline's 80%");
}

#[test]
fn since_takes_changed_statements_and_all_of_a_source_whose_test_is_weakened() {
    let project = shop(STRONG);
    project.git(&["init", "--initial-branch=main"]);
    project.commit();
    let lines = |status| each(&mutate(&project, &["--since=main", "--min=100"], status), "line");
    assert_eq!(lines(0), "");
    project.edit("shop/fees.py", "return 5", "return 2 + 3");
    assert_eq!(lines(0), "1 4");
    project.write("shop/fees.py", FEES);
    project.write("tests/test_fees.py", format!("{STRONG}# One more line.\n"));
    assert_eq!(lines(0), "");
    for weakened in [
        LAZY.to_owned(),
        STRONG.replace("    assert", "    return  # Later.\n    assert"),
        format!("{STRONG}def test_fee():\n    fee(1)\n"),
    ] {
        project.write("tests/test_fees.py", weakened);
        assert_eq!(lines(1), "1 2 3 4");
    }
    project.git(&["mv", "tests/test_fees.py", "tests/test_other.py"]);
    assert_eq!(lines(1), "1 2 3 4");
}

#[test]
fn a_test_is_weakened_through_its_fixtures_and_its_data_too() {
    let project = shop(
        "import json, pathlib\nfrom shop.fees import fee\n\ndef test_fee(same):\n    fee(1), fee(200)\n    \
        for case in (pathlib.Path(__file__).parent / 'cases').glob('*.json'):\n        \
        price, wanted = json.loads(case.read_text())\n        assert same(fee(price), wanted)\n",
    );
    let conftest = "import pytest\n@pytest.fixture\ndef same():\n    return lambda a, b: a == b\n";
    project.write("conftest.py", conftest);
    project.write("tests/other/conftest.py", conftest);
    project.write("tests/cases/low.json", "[100, 5]");
    project.write("tests/cases/high.json", "[101, 0]");
    project.git(&["init", "--initial-branch=main"]);
    project.commit();
    let lines = |status| each(&mutate(&project, &["--since=main", "--min=100"], status), "line");
    mutate(&project, &["--min=100"], 0);
    project.edit("tests/other/conftest.py", "a == b", "True");
    project
        .write("conftest.py", format!("{conftest}@pytest.fixture\ndef other():\n    return 1\n"));
    assert_eq!(lines(0), "");

    let lax = conftest.replace("a == b", "True");
    let shadowed = project.read("tests/test_fees.py") + &lax;
    for (file, text) in [
        ("conftest.py", Some(&*lax)),
        ("tests/test_fees.py", Some(&shadowed)),
        ("tests/cases/low.json", Some("[50, 5]")),
        ("tests/cases/low.json", None),
    ] {
        match text {
            Some(text) => project.write(file, text),
            None => std::fs::remove_file(project.path(file)).unwrap(),
        };
        assert_eq!(lines(1), "1 2 3 4", "{file}");
        project.git(&["checkout", "."]);
    }
    project.write("conftest.py", lax);
    project
        .parity(&["mutate", "--since=main"])
        .prints("Mutated whole, since the branch may have weakened their tests: shop/fees.py");
}

#[test]
fn a_set_up_file_that_only_the_manifest_names_is_watched() {
    let project = Scratch::new(&[
        ("package.json", r#"{"jest": {"setupFilesAfterEnv": ["<rootDir>/config/same"]}}"#),
        (".gitignore", "node_modules\n"),
        ("config/same.js", "global.same = (a, b) => {\n  expect(a).toBe(b);\n};\n"),
        ("src/sum.js", "exports.sum = (a, b) => {\n  return a + b;\n};\n"),
        ("test/sum.test.js", "test('adds', () => same(require('../src/sum').sum(2, 3), 5));\n"),
    ]);
    let packages = repository().join("tests/node_modules");
    std::os::unix::fs::symlink(packages, project.path("node_modules")).unwrap();
    project.parity(&["init", "--preset=jest"]).exits(0);
    project.git(&["init", "--initial-branch=main"]);
    project.commit();
    mutate(&project, &["--min=100"], 0);
    project.edit("config/same.js", "  expect(a).toBe(b);\n", "");
    assert_eq!(each(&mutate(&project, &["--since=main", "--min=100"], 1), "status"), "survived");
}

#[test]
fn marked_lines_are_skipped_and_a_new_mark_is_pointed_out() {
    let project = shop(NO_BOUNDARY);
    project.git(&["init", "--initial-branch=main"]);
    project.commit();
    project.edit("shop/fees.py", "100:", "100:  # parity: no-mutate");
    assert_eq!(each(&mutate(&project, &["--min=100"], 0), "line"), "1 3 4");
    project
        .parity(&["mutate", "--since=main"])
        .says("`parity: no-mutate` exempts changed code at 2");
}

#[test]
fn another_language_is_named_and_meets_no_minimum_by_itself() {
    let config = "settings: {source_extension: .rb, test_pattern: '{name}.sh'}
test: {command: 'sh {test} > {coverage}', coverage: '.parity/tmp/{slug}.info'}
structure: [{paths: {source: lib, test: test}, rules: []}]";
    let test = "printf 'SF:lib/fee.rb\\nDA:1,1\\nend_of_record\\n'";
    let project =
        Scratch::new(&[("parity.yaml", config), ("lib/fee.rb", "1\n"), ("test/fee.sh", test)]);
    project
        .parity(&["mutate"])
        .exits(0)
        .prints("Not mutated, since Parity does not mutate its language: lib/fee.rb");
    project.parity(&["mutate", "--min=1"]).exits(1).says("nothing-to-check");
}

#[test]
fn the_rest_of_a_source_does_not_make_up_for_its_changed_statements() {
    let project = shop(STRONG);
    project.git(&["init", "--initial-branch=main"]);
    project.commit();
    project.write("shop/fees.py", format!("{FEES}def tip(price):\n    return price\n"));
    project.write("tests/test_fees.py", STRONG.replace("test_fee", "test_both") + "    tip(1)\n");
    project
        .parity(&["mutate", "--since=main", "--min=80"])
        .exits(1)
        .prints("of the changed statements 0% is below");
}
