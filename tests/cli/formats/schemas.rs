//! The schemas in `schemas/` are current, and describe what is really written.

use std::{env, fs};

use serde_json::{Value, json};

use super::LCOV;
use crate::support::{Scratch, cases, fixture, repository};

#[test]
fn the_schemas_are_current() {
    let (folder, schemas) = (repository().join("schemas"), parity_core::schemas::all());
    for (name, schema) in &schemas {
        let text = serde_json::to_string_pretty(schema).unwrap() + "\n";
        if env::var_os("PARITY_UPDATE_SCHEMAS").is_some() {
            fs::write(folder.join(name), &text).unwrap();
        }
        let stored = fs::read_to_string(folder.join(name)).unwrap_or_default();
        assert!(stored == text, "{name} is stale; run the tests with PARITY_UPDATE_SCHEMAS=1");
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), schemas.len(), "a schema is left over");
}

#[test]
fn real_output_satisfies_its_schema() {
    let project = Scratch::copy_of(&fixture("projects/ledger"));
    let input = fixture("coverage/coveragepy-json-contexts/coverage.json");
    let convert = |flags: &[&str]| {
        project.parity(&[&["convert", input.to_str().unwrap()], flags].concat()).exits(0)
    };
    convert(&["--to", "per-test", "-o", "set"]);
    project.write("cut.json", "{");
    let validation = project.parity(&["validate", "set", "cut.json", "absent", "--format=json"]);
    for (name, output) in [
        ("index", project.json("set/index.json")),
        ("evidence", project.json("set/evidence.json")),
        ("evidence", project.json(fixture("stored/per-test-v1/evidence.json"))),
        ("go-run", project.json(fixture("stored/go-bundle-v1/run.json"))),
        ("go-manifest", project.json(fixture("stored/go-bundle-v1/manifest.json"))),
        ("go-summary", project.json(fixture("stored/go-bundle-v1/summary.json"))),
        ("report", convert(&["--to", "report", "--test", "T"]).json()),
        ("parity-json", convert(&["--to", "parity-json"]).json()),
        ("validate", validation.json()),
    ] {
        assert_eq!(check(name, &output), Ok(()));
        assert!(check(name, &json!({"version": 2})).is_err(), "{name} accepts anything");
    }
}

#[test]
fn the_results_of_every_junit_case_satisfy_their_schema() {
    let project = Scratch::new(&[]);
    for case in cases("junit").iter().filter(|case| !case.ends_with("truncated-report")) {
        let input = case.join("junit.xml");
        let run = project.parity(&["convert", input.to_str().unwrap(), "--to", "results"]);
        assert_eq!(check("results", &run.exits(0).json()), Ok(()));
    }
    assert_eq!(check("results", &project.json(fixture("stored/results-v2/results.json"))), Ok(()));
    assert!(check("results", &json!([{"test_id": "a::b"}])).is_err());
}

#[test]
fn a_config_and_the_answers_about_its_project_satisfy_their_schemas() {
    // JSON is YAML, so one value serves as the file and as what the schema is tried on.
    let config = json!({
        "settings": {"source_extension": ".js", "test_suffix": ".test"},
        "test": {"command": "cp in.info {coverage} # {test_abs}", "coverage": ".parity/tmp/{slug}.info"},
        "structure": [{"name": "App", "paths": {"source": "src", "test": "tests"},
            "rules": ["test-exists", {"minimum-coverage": {"min": 80}}]}],
    });
    let text = config.to_string();
    let project = Scratch::new(&[
        ("src/a.js", ""),
        ("tests/a.test.js", ""),
        ("in.info", LCOV),
        ("parity.yaml", &text),
    ]);
    let answer = |line: &str, status| {
        let arguments: Vec<_> = line.split(' ').chain(["--format=json"]).collect();
        project.parity(&arguments).exits(status).json()
    };
    for (name, output) in [
        ("config", config),
        ("check", answer("check", 1)),
        ("who", answer("who absent.js:1", 2)),
        ("test", answer("test --no-check", 0)),
        ("test", answer("test", 1)),
        ("test", answer("test --config absent.yaml", 1)),
        ("check", answer("check --show-tests", 1)),
        ("who", answer("who src/a.js:1", 0)),
        ("check", answer("check --update-baseline", 0)),
        ("baseline", project.json("parity-baseline.json")),
    ] {
        assert_eq!(check(name, &output), Ok(()), "{output}");
        assert!(check(name, &json!({"version": 2})).is_err(), "{name} accepts anything");
    }
}

#[test]
fn a_matrix_and_a_listing_satisfy_their_schemas() {
    let project = Scratch::copy_of(&fixture("requirements/mixed"));
    project.write("plain.xml", r#"<testsuite><testcase name="a"/></testsuite>"#);
    let answer = |line: &str| project.parity(&line.split(' ').collect::<Vec<_>>());
    answer("ingest plain.xml --run-id 1 --store store").exits(0);
    for (name, line, status) in [
        ("trace", "trace junit.xml --requirements requirements.yaml", 1),
        ("trace", "trace absent.xml", 2),
        ("files", "files --run-id 1 --store store", 0),
    ] {
        let output = answer(&format!("{line} --format=json")).exits(status).json();
        assert_eq!(check(name, &output), Ok(()), "{output}");
        assert!(check(name, &json!({"version": 2})).is_err(), "{name} accepts anything");
    }
}

pub fn check(name: &str, value: &Value) -> Result<(), String> {
    let file = format!("{name}.schema.json");
    let (_, schema) =
        parity_core::schemas::all().into_iter().find(|(name, _)| *name == file).unwrap();
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource(&file, schema.to_value()).unwrap();
    let index = compiler.compile(&file, &mut schemas).unwrap();
    schemas.validate(value, index).map_err(|error| format!("{error:#}"))
}
