//! Every file is accounted for.

use serde_json::{Value, json};

use super::since::branch;
use super::{cover, project, values};
use crate::support::Scratch;

fn notices(scratch: &Scratch, flags: &[&str], status: i32) -> Vec<String> {
    let verdict =
        scratch.parity(&[&["check", "--format=json"], flags].concat()).exits(status).json();
    let describe = |one: &Value| format!("{} {}", one["code"], one["file"]).replace('"', "");
    verdict["notices"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn code_and_tests_that_nothing_judges_are_named_and_fail_only_under_strict() {
    let scratch = project(&[("a", &[1, 2, 3])]);
    let named = [
        "billing/refund.js",
        "src/.lib/b.js",
        "src/view.tsx",
        "test/lost.test.js",
        "test/other.spec.ts",
    ];
    let passed_over =
        ["tools/release.py", ".eslintrc.js", "test/helper.js", "jest.config.js", "src/a.d.ts"];
    named.iter().chain(&passed_over).for_each(|path| scratch.write(path, "f();\n"));
    let expected = [
        "unjudged-code billing/refund.js",
        "unjudged-code src/.lib/b.js",
        "unjudged-code src/view.tsx",
        "unrun-test test/lost.test.js",
        "unrun-test test/other.spec.ts",
    ];
    assert_eq!(notices(&scratch, &[], 0), expected);
    scratch.edit("parity.yaml", "structure:", "strict: true\nstructure:");
    assert_eq!(notices(&scratch, &[], 1), expected);
    for format in ["table", "markdown", "github"] {
        let run = scratch.parity(&["check", "--format", format]).exits(1).prints("5 notices");
        run.prints("billing/refund.js is code that no structure judges")
            .prints("test/lost.test.js is named like a test, and never runs");
    }
    scratch
        .parity(&["report", "-o", "-"])
        .exits(0)
        .prints("<p>Failed: 5 notices")
        .prints("billing/refund.js");
    scratch.edit(
        "parity.yaml",
        "structure:",
        "ignore: [billing, src/.lib, '**/*.tsx', test]\nstructure:",
    );
    assert_eq!(notices(&scratch, &[], 0), [""; 0]);
    scratch.edit("parity.yaml", "structure:", "min_coverge: 90\nstructure:");
    scratch.parity(&["check"]).exits(1).says("error[config-unknown-key]");
}

#[test]
fn an_unchanged_failure_is_a_notice_unless_the_baseline_has_it() {
    let scratch = branch();
    assert_eq!(notices(&scratch, &["--since=main"], 0), ["unchanged-failure src/b.js"]);
    scratch.edit("parity.yaml", "structure:", "strict: true\nstructure:");
    notices(&scratch, &["--since=main"], 1);
    scratch.parity(&["check", "--update-baseline"]).exits(0);
    assert_eq!(notices(&scratch, &["--since=main"], 0), [""; 0]);
    cover(&scratch, &[("a", &[1]), ("b", &[1])]);
    assert_eq!(notices(&scratch, &["--since=main"], 1), ["unchanged-failure src/a.js"]);
}

#[test]
fn a_function_needs_a_test_though_the_coverage_lists_no_line() {
    let scratch = project(&[("a", &[1, 2, 3])]);
    let empty = |name| format!("SF:src/{name}.js\nLF:0\nend_of_record\n");
    scratch.write(
        "coverage.lcov",
        scratch.read("coverage.lcov") + &["broken", "hidden", "plain"].map(empty).concat(),
    );
    scratch.write("src/hidden.js", "export function f() {\n  return 1;\n}\n");
    scratch.write("src/plain.js", "export function nothing() {}\n");
    scratch.write("src/broken.js", "function f( {\n");
    assert_eq!(notices(&scratch, &[], 1), ["unparsed-source src/broken.js"]);
    let run = scratch.parity(&["check", "--format=json"]).exits(1);
    assert_eq!(
        values(&run.json(), "test-exists"),
        json!({"src/a.js": "Y", "src/broken.js": "-", "src/hidden.js": "N", "src/plain.js": "-"})
    );
}

#[test]
fn a_file_of_declarations_is_exempt_only_while_it_stays_one() {
    let scratch = project(&[("a", &[1, 2, 3])]);
    scratch.write("src/index.js", "export * from './a.js';\n");
    scratch.parity(&["check"]).exits(1);
    scratch.edit("parity.yaml", "structure:", "skip_declarations: true\nstructure:");
    scratch.parity(&["check"]).exits(0);
    for logic in ["export const f = () => 1;\n", "type = () => { return 1 };\n"] {
        scratch.write("src/index.js", logic);
        scratch.parity(&["check"]).exits(1).prints("index.js");
    }
}

#[test]
fn a_tracked_source_counts_whatever_gitignore_says() {
    let scratch = project(&[("a", &[1, 2, 3])]);
    scratch.edit(
        "parity.yaml",
        "source: src, test: test}",
        "source: ., test: test}\n    file_map: {src/a.js: a.test.js}",
    );
    scratch.write("coverage.js", "f();\n");
    scratch.write(".gitignore", "coverage.*\n");
    scratch.git(&["init"]);
    scratch.parity(&["check"]).exits(0);
    scratch.git(&["add", "--force", "coverage.js"]);
    scratch.parity(&["check"]).exits(1).prints("coverage.js");
}

#[test]
fn a_backslash_in_a_name_is_no_folder() {
    let scratch = project(&[("d/a", &[1, 2, 3])]);
    scratch.write("src/d\\a.js", "f();\n");
    scratch.parity(&["check"]).exits(1).says("src/d\\a.js: has a backslash");
}

#[test]
fn a_source_with_no_test_is_0_in_the_match_summary_and_on_the_page() {
    let scratch = project(&[("a", &[1, 2, 3]), ("b", &[1])]);
    std::fs::remove_file(scratch.path("test/b.test.js")).unwrap();
    scratch.parity(&["check"]).exits(1).prints("(Match)  37.5% on average, lowest 0% (src/b.js)");
    scratch.parity(&["report", "-o", "-"]).exits(0).prints(r#""own":37.5,"review""#);
}
