//! What a passing test may leave behind.

use serde_json::json;

use super::{reported, script, scripted};

#[test]
fn an_unusable_artifact_fails_the_run() {
    for (rest, message) in [
        ("rm \"$1\"", "wrote no coverage file"),
        (": > \"$1\"", "empty"),
        ("printf 'SF:src/a.sh\\nDA:1,1\\n' > \"$1\"", "cut off"),
        ("echo all good > \"$1\"", "cannot be used"),
        ("printf 'SF:src/a.sh\\nend_of_record\\n' > \"$1\"", "ran no line of src/a.sh"),
        ("printf 'SF:/usr/lib/other.sh\\nDA:1,1\\nend_of_record\\n' > \"$1\"", "/usr/lib/other.sh"),
    ] {
        let scratch = scripted();
        script(&scratch, "a", rest);
        scratch.parity(&["test"]).exits(1).says("test/a_test.sh").says(message);
        assert!(!scratch.path(".parity/per-test/index.json").exists());
    }
}

#[test]
fn one_test_is_never_credited_with_the_artifact_of_another() {
    let scratch = scripted();
    scratch.edit("parity.yaml", "{slug}.lcov", "shared.lcov");
    scratch.write("test/b_test.sh", "true");
    scratch.parity(&["test"]).exits(1).says("test/b_test.sh: passed, but wrote no coverage");
}

#[test]
fn a_folder_is_created_first_and_searched_whatever_the_report_is_called() {
    let scratch = scripted();
    scratch.edit("parity.yaml", "{slug}.lcov", "{slug}");
    scratch.edit(
        "parity.yaml",
        "sh {test} {coverage}",
        "sh {test} {coverage}/odd.name && echo '<html>' > {coverage}/index.html",
    );
    scratch.parity(&["test"]).exits(0);
    assert_eq!(reported(&scratch, "test/b_test.sh", "src/b.sh")["coveredLines"], json!([1]));
}

#[test]
fn tests_that_disagree_on_executable_lines_are_judged_by_their_union() {
    let scratch = scripted();
    script(&scratch, "b", "printf 'SF:src/a.sh\\nDA:3,1\\nDA:4,1\\nend_of_record\\n' >> \"$1\"");
    let verdict = scratch.parity(&["test", "--format=json"]).exits(1).json();
    let file = &verdict["structures"][0]["files"][0];
    assert_eq!(
        (&file["rules"]["matched-coverage"]["value"], &file["missed_lines"]),
        (&json!("25%"), &json!([2, 3, 4]))
    );
}

#[test]
fn a_report_that_was_altered_is_refused() {
    let scratch = scripted();
    scratch.parity(&["test"]).exits(0);
    let report = format!("reports/{}.json", parity_core::slug("test/a_test.sh"));
    scratch.edit(&format!(".parity/per-test/{report}"), "[1]", "[1,2]");
    scratch.parity(&["check"]).exits(1).says(&report).says("digest-mismatch");
}
