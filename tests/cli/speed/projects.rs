//! Small projects for each runner, and ways to look at what a run did.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::support::{Run, Scratch};

pub const NODE: &str = r#"
settings: {source_extension: .js, test_pattern: "{dir}/{name}.test.js"}
structure: [{name: App, paths: {source: src, test: test}, rules: [matched-coverage]}]
test:
  command: >-
    node --test --experimental-test-coverage --test-reporter=lcov --test-reporter-destination={coverage}
    --test-reporter=spec --test-reporter-destination=stdout {test}
  coverage: .parity/tmp/{slug}.info
  include: [test/*.test.js]
"#;

pub const JEST: &str = r#"
settings: {source_extension: .js, test_pattern: "{dir}/{name}.test.js"}
structure: [{name: App, paths: {source: src, test: test}, rules: [matched-coverage]}]
test:
  command: jest --runTestsByPath {test} --coverage --coverageReporters=lcovonly --coverageDirectory={coverage}
  coverage: .parity/tmp/{slug}
"#;

pub const PYTEST: &str = r#"
settings: {source_extension: .py, test_pattern: "{dir}/test_{name}.py"}
structure: [{name: App, paths: {source: src, test: tests}, rules: [matched-coverage]}]
test:
  command: pytest -q -p pytest_cov {test} --cov=src --cov-report=xml:{coverage}
  coverage: .parity/tmp/{slug}.xml
  include: [tests/test_*.py]
  env:
    COVERAGE_FILE: .parity/tmp/{job}.coverage
    PYTHONPATH: src
    PYTEST_DISABLE_PLUGIN_AUTOLOAD: 1
    # Python takes a file of the same size and second for the one that it has compiled.
    PYTHONDONTWRITEBYTECODE: 1
"#;

pub const PHPUNIT: &str = r#"
structure: [{name: App, paths: {source: src, test: tests}, rules: [matched-coverage]}]
test:
  command: >-
    phpunit {test} --bootstrap tests/bootstrap.php --do-not-cache-result
    --coverage-filter src --coverage-clover {coverage}
  coverage: .parity/tmp/{slug}.xml
  include: [tests/*Test.php]
"#;

pub const PHP_BOOTSTRAP: (&str, &str) = (
    "tests/bootstrap.php",
    "<?php spl_autoload_register(fn ($class) => is_file(\"src/$class.php\") && require \"src/$class.php\");\n",
);

pub const GO: &str = r#"
settings: {source_extension: .go, test_pattern: "{dir}/{name}_test.go"}
structure: [{name: App, paths: {source: ., test: .}, rules: [matched-coverage]}]
test:
  command: go test ./{test_dir} -run {test_filter} -coverpkg=./... -coverprofile={coverage}
  coverage: .parity/tmp/{slug}.out
  include: ["**/*_test.go"]
"#;

pub const GO_MODULE: (&str, &str) = ("go.mod", "module example.com/app\n\ngo 1.22\n");

pub const CARGO: &str = r#"
settings: {source_extension: .rs, test_pattern: "{name}.rs"}
skip_declarations: true
structure: [{name: App, paths: {source: src, test: tests}, rules: [matched-coverage]}]
test:
  runner: cargo
  include: [tests/*.rs]
"#;

pub const CARGO_PACKAGE: (&str, &str) =
    ("Cargo.toml", "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");

/// One of these configs, with a built-in runner in place of its command.
pub fn built_in(config: &str, runner: &str) -> String {
    let (before, rest) = config.split_once("\ntest:\n").unwrap();
    let args = match runner {
        "phpunit" => "--bootstrap tests/bootstrap.php",
        "pytest" => "--cov-branch",
        "vitest" => "--globals",
        _ => "",
    };
    let include = rest.find("  include:").map_or("", |at| &rest[at..]);
    format!("{before}\ntest:\n  runner: {runner}\n  args: [{}]\n{include}", args.replace(' ', ", "))
}

const SHELL: &str = r#"
settings: {source_extension: .sh, test_suffix: _test}
structure: [{name: App, paths: {source: src, test: test}, rules: [matched-coverage]}]
test:
  command: . ./{test} && printf 'SF:src/%s.sh\nDA:1,1\nend_of_record\n' $covers > {coverage}
  coverage: .parity/tmp/{slug}.info
"#;

/// One source and test for each name. A test is shell code, and `$covers` names what it covers.
pub fn scripted(names: &[&str], more_config: &str) -> Scratch {
    let project = Scratch::new(&[("parity.yaml", &format!("{SHELL}{more_config}\n"))]);
    for name in names {
        project.write(format!("src/{name}.sh"), "true\n");
        script(&project, name, "");
    }
    project
}

pub fn script(project: &Scratch, name: &str, code: &str) {
    project.write(format!("test/{name}_test.sh"), format!("covers={name}\n{code}\n"));
}

pub fn append(project: &Scratch, path: &str, text: &str) {
    project.write(path, project.read(path) + text);
}

/// Runs with the cache, going on past failures.
pub fn cached(project: &Scratch) -> Run {
    project.parity(&["test", "--cache", "--keep-going", "--format=json"])
}

/// The tests in a run's JSON that `pick` accepts, by file name up to the first dot.
pub fn tests_where(run: &Run, pick: impl Fn(&Value) -> bool) -> Vec<String> {
    let name = |test: &Value| {
        let file = test["test"].as_str().unwrap().rsplit('/').next().unwrap();
        file.split('.').next().unwrap().to_owned()
    };
    run.json()["tests"].as_array().unwrap().iter().filter(|test| pick(test)).map(name).collect()
}

/// Requires that a cached run passes, and runs just these tests.
#[track_caller]
pub fn runs(project: &Scratch, expected: &[&str]) -> Run {
    let run = cached(project).exits(0);
    assert_eq!(tests_where(&run, |test| test["reused"] == false), expected, "{}", run.stderr);
    run
}

/// Requires that a cached run finds just these tests failing.
#[track_caller]
pub fn fails(project: &Scratch, expected: &[&str]) -> Run {
    let run = cached(project).exits(1);
    assert_eq!(tests_where(&run, |test| test["status"] == "failed"), expected, "{}", run.stderr);
    run
}

/// `index.json`, each report, and each test's functions and branches, by name.
pub fn contract_files(project: &Scratch) -> BTreeMap<String, String> {
    let files = ["reports", "details"].into_iter().flat_map(|folder| {
        let entries =
            fs::read_dir(project.path(".parity/per-test").join(folder)).into_iter().flatten();
        entries.map(move |entry| format!("{folder}/{}", entry.unwrap().file_name().display()))
    });
    let names = files.chain(["index.json".to_owned()]);
    names.map(|name| (name.clone(), project.read(format!(".parity/per-test/{name}")))).collect()
}
