//! Pairing, test names and figures, through a whole check of a project in memory.

use serde_json::{Value, json};

use super::{CheckOptions, Layout, check};
use crate::config::Config;
use crate::formats::artifact::{Artifact, read_coverage};
use crate::source::test_names::{Owner, TestFiles};
use crate::testing::folder;
use crate::{Diagnostic, Problems, Project};

const STRUCTURE: &str =
    "structure: [{name: All, paths: {source: app, test: tests}, rules: [{minimum-coverage: 0}]}]";

fn with_layout<T>(
    config: &str,
    files: &[&str],
    work: impl FnOnce(&Layout<'_>) -> T,
) -> Result<T, Diagnostic> {
    let folder = folder(&files.iter().map(|name| (*name, "")).collect::<Vec<_>>());
    let (project, problems) = (Project::new(Some("/project"), &folder)?, &mut Problems::default());
    let config = Config::parse("parity.yaml", config.as_bytes(), problems)?;
    Ok(work(&Layout::new(&config, &project, problems)?))
}

/// Each source as `source: its own tests`.
fn pairs(config: &str, files: &[&str]) -> Vec<String> {
    let show = |source: &super::layout::Source<'_>| {
        format!(
            "{}:{}",
            source.path,
            source.tests.iter().map(|test| format!(" {test}")).collect::<String>()
        )
    };
    with_layout(config, files, |layout| layout.sources.iter().flatten().map(show).collect())
        .unwrap()
}

fn verdict(config: &str, files: &[&str], coverage: &Value) -> Result<Value, Diagnostic> {
    with_layout(config, files, |layout| {
        let (text, problems) = (coverage.to_string(), &mut Problems::default());
        let reading = read_coverage(
            Artifact::file("coverage.json", text.as_bytes()),
            layout.project,
            None,
            problems,
        )?;
        check(layout, &reading, &CheckOptions::default(), problems).map(|verdict| json!(verdict))
    })?
}

#[test]
fn a_star_never_takes_another_source_s_exact_match() {
    let config = format!(
        "settings: {{source_extension: .py, test_pattern: '{{dir}}/test_{{name}}*.py'}}\n{STRUCTURE}"
    );
    let files = [
        "app/cart.py",
        "app/cart_item.py",
        "tests/test_cart.py",
        "tests/test_cart_item.py",
        "tests/test_cart_tax.py",
        "tests/test_cart/x.py",
    ];
    assert_eq!(
        pairs(&config, &files),
        [
            "app/cart.py: tests/test_cart.py tests/test_cart_tax.py",
            "app/cart_item.py: tests/test_cart_item.py"
        ]
    );
}

#[test]
fn tests_beside_their_sources_are_never_sources() {
    let config = "
settings: {source_extension: [.ts, .tsx], test_pattern: ['{dir}/{name}.test.ts', '{dir}/__tests__/{name}.ts'], exclude: ['**/*.d.ts']}
structure: [{paths: {source: src, test: src}}]";
    let files = [
        "src/a.ts",
        "src/a.test.ts",
        "src/__tests__/a.ts",
        "src/ui/b.tsx",
        "src/ui/__tests__/b.ts",
        "src/orphan.test.ts",
        "src/c.d.ts",
        "src/.hidden/d.ts",
    ];
    assert_eq!(
        pairs(config, &files),
        ["src/a.ts: src/a.test.ts src/__tests__/a.ts", "src/ui/b.tsx: src/ui/__tests__/b.ts"]
    );
}

#[test]
fn a_structure_has_settings_of_its_own_and_a_map_replaces_the_pattern() {
    let config = "
structure:
  - {paths: {source: app, test: tests}, file_map: {A.php: [OneTest.php, TwoTest.php]}}
  - {paths: {source: web, test: web}, settings: {source_extension: .js, test_suffix: .spec}}";
    let files = [
        "app/A.php",
        "tests/ATest.php",
        "tests/OneTest.php",
        "tests/TwoTest.php",
        "web/b.js",
        "web/b.spec.js",
    ];
    assert_eq!(
        pairs(config, &files),
        ["app/A.php: tests/OneTest.php tests/TwoTest.php", "web/b.js: web/b.spec.js"]
    );
}

#[test]
fn two_tests_with_one_identifier_and_an_empty_structure_are_errors() {
    let code = |config: &str, files| with_layout(config, files, |_| ()).unwrap_err().code;
    let config = "settings: {namespace_roots: {one: T, two: T}}\nstructure: [{paths: {source: app, test: one}}, {paths: {source: app, test: two}}]";
    assert_eq!(
        code(config, &["app/A.php", "one/ATest.php", "two/ATest.php"]),
        "duplicate-identifier"
    );
    assert_eq!(code(STRUCTURE, &["app/readme.txt"]), "no-sources");
    assert_eq!(
        code(&format!("settings: {{exclude: [app]}}\n{STRUCTURE}"), &["app/A.php"]),
        "no-sources"
    );
}

#[test]
fn a_test_name_belongs_to_one_file_or_to_none() {
    let files = [
        "app/User.php",
        "tests/UserTest.php",
        "tests/A/FooTest.php",
        "tests/B/FooTest.php",
        "tests/A/OnlyTest.php",
    ];
    let cases = [
        ("Tests\\UserTest", "tests/UserTest.php"),
        ("P\\Tests\\UserTest::__pest_evaluable_it_works", "tests/UserTest.php"),
        ("tests/UserTest.php::case with data set \"a::b\"", "tests/UserTest.php"),
        ("UserTest::case", "tests/UserTest.php"),
        ("Acme\\Suite\\B\\FooTest::case", "tests/B/FooTest.php"),
        ("FooTest::case", "tie"),
        ("Tests\\AdminUserTest::case", "nobody"),
        ("Tests\\UserTestCase", "nobody"),
        ("Tests\\B\\OnlyTest", "nobody"),
        ("Tests\\Feature\\UserTest", "nobody"),
    ];
    let check = |layout: &Layout<'_>| {
        for (name, expected) in cases {
            let owner = match layout.test_files().owner(name) {
                Owner::File(path) => path.as_str(),
                Owner::Tie(_) => "tie",
                Owner::Nobody => "nobody",
            };
            assert_eq!(owner, expected, "{name}");
        }
    };
    with_layout(STRUCTURE, &files, check).unwrap();
}

#[test]
fn imports_count_only_for_an_own_test_that_runs_the_file() {
    let config = format!(
        "settings: {{source_extension: .py, test_pattern: 'test_{{name}}.py'}}\n{STRUCTURE}"
    );
    let file = |test: &str| json!({"executed_lines": [1, 2], "missing_lines": [3, 4], "contexts": {"1": [""], "2": [format!("{test}::test_it|run")]}});
    let coverage = json!({"meta": {"format": 3, "show_contexts": true}, "files": {"app/a.py": file("tests/test_a.py"), "app/b.py": file("tests/test_a.py")}});
    let verdict = verdict(
        &config,
        &["app/a.py", "app/b.py", "tests/test_a.py", "tests/test_b.py"],
        &coverage,
    )
    .unwrap();
    let matched = [0, 1]
        .map(|file| &verdict["structures"][0]["files"][file]["rules"]["matched-coverage"]["value"]);
    assert_eq!(matched, ["50%", "0%"]);
}

#[test]
fn test_code_does_not_raise_the_global_figure() {
    let file = |path: &str, total: u32| json!({"path": path, "totalExecutableLines": total, "lines": [{"line": 1, "coveredBy": ["Tests\\ATest"]}]});
    let coverage = json!({"globalPercent": 50, "files": [file("app/A.php", 4), file("tests/ATest.php", 1), file("tests/Helper.php", 1)]});
    assert_eq!(
        verdict(STRUCTURE, &["app/A.php", "tests/ATest.php", "tests/Helper.php"], &coverage)
            .unwrap()["global_coverage"],
        25
    );
}

#[test]
fn coverage_that_gives_no_source_a_line_is_no_pass() {
    let other = json!({"path": "lib/B.php", "lines": [{"line": 1, "coveredBy": ["Tests\\ATest"]}]});
    let coverage =
        json!({"files": [{"path": "app/A.php", "totalExecutableLines": 0, "lines": []}, other]});
    assert_eq!(
        verdict(STRUCTURE, &["app/A.php", "lib/B.php"], &coverage).unwrap_err().code,
        "nothing-to-check"
    );
}

#[test]
fn a_star_never_takes_the_exact_match_of_another_structure() {
    let config = "
settings: {source_extension: .py, test_pattern: 'test_{name}*.py'}
structure: [{paths: {source: a, test: tests}}, {paths: {source: b, test: tests}}]";
    let files = ["a/cart.py", "b/cart_item.py", "tests/test_cart_item.py"];
    assert_eq!(pairs(config, &files), ["a/cart.py:", "b/cart_item.py: tests/test_cart_item.py"]);
}

#[test]
fn a_name_that_says_more_than_the_path_must_be_borne_out() {
    let files = folder(&[
        ("tests/A/FooTest.php", "<?php"),
        ("tests/Unit/UserTest.php", r"<?php namespace Acme; class UserTest {}"),
        ("tests/test_cart.py", ""),
        ("tests/test_checkout.py", ""),
    ]);
    let project = Project::new(None, &files).unwrap();
    for (name, expected) in [
        (r"B\FooTest::a", None),
        (r"Acme\UserTest::a", Some("tests/Unit/UserTest.php")),
        (r"Acme\Feature\UserTest::a", None),
        ("test_checkout.test_cart", Some("tests/test_checkout.py")),
        ("tests.test_checkout.TestTotals.test_cart", Some("tests/test_checkout.py")),
        ("shop.tests.test_cart.test_total", Some("tests/test_cart.py")),
        ("tests.test_cart", Some("tests/test_cart.py")),
        ("test_other.test_cart", None),
        ("tests.integration.test_cart.test_a", None),
    ] {
        let expected = expected.map(|path| Owner::File(project.files().get(path).unwrap()));
        assert_eq!(
            TestFiles::of_project(&project).owner(name),
            expected.unwrap_or(Owner::Nobody),
            "{name}"
        );
    }
}

#[test]
fn a_file_with_only_a_percentage_cannot_raise_the_global_figure() {
    let (config, files) = (
        format!("min_coverage_global: 80\n{STRUCTURE}"),
        ["app/A.php", "lib/B.php", "tests/ATest.php"],
    );
    let covered =
        |path: &str| json!({"path": path, "lines": [{"line": 1, "coveredBy": ["Tests\\ATest"]}]});
    let mut coverage = json!({"files": [covered(files[0]), {"path": files[1], "coveragePercent": 0, "lines": []}, covered(files[2])]});
    assert_eq!(verdict(&config, &files, &coverage).unwrap_err().code, "no-global-coverage");
    coverage["globalPercent"] = 10.into();
    assert_eq!(verdict(&config, &files, &coverage).unwrap()["global_coverage"], 10);
}
