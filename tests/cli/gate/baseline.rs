use serde_json::json;

use super::{cover, project};
use crate::support::{Scratch, fixture};

const BASELINE: &str = "parity-baseline.json";

/// `a` fails at 50%, `b` passes, `c` has no test, and the project is under its minimum.
fn failing() -> Scratch {
    let scratch = project(&[("a", &[1, 2]), ("b", &[1, 2, 3, 4])]);
    scratch.write("src/c.js", "// c\n");
    scratch.write("parity.yaml", scratch.read("parity.yaml") + "min_coverage_global: 90\n");
    scratch.parity(&["check"]).exits(1);
    scratch
}

fn baselined() -> Scratch {
    let scratch = failing();
    scratch.parity(&["check", "--update-baseline"]).exits(0).says("Wrote parity-baseline.json");
    scratch
}

#[test]
fn recorded_failures_pass_and_are_still_shown() {
    let scratch = baselined();
    scratch
        .parity(&["check"])
        .exits(0)
        .prints("3 known failures accepted")
        .prints("75% (minimum 90%, in the baseline)");
    let verdict = scratch.parity(&["check", "--format=json"]).exits(0).json();
    assert_eq!(
        verdict["structures"][0]["files"][0]["rules"]["matched-coverage"],
        json!({"passed": true, "value": "50%", "error": null, "baselined": "Matched coverage 50% is below minimum 75%"})
    );
}

#[test]
fn version_one_opens_and_is_what_is_written() {
    let stored =
        std::fs::read_to_string(fixture("stored/baseline-v1/parity-baseline.json")).unwrap();
    assert_eq!(baselined().read(BASELINE), stored);
    let scratch = failing();
    scratch.write(BASELINE, format!("\u{feff}{}", stored.replace('\n', "\r\n")));
    scratch.parity(&["check"]).exits(0);
}

#[test]
fn a_worse_or_new_failure_fails() {
    let scratch = baselined();
    cover(&scratch, &[("a", &[1]), ("b", &[1, 2, 3, 4])]);
    scratch
        .parity(&["check"])
        .exits(1)
        .prints("25% is below minimum 75%, and worse than the baseline's 50%");
    cover(&scratch, &[("a", &[1, 2, 3, 4]), ("b", &[1, 2])]);
    scratch.parity(&["check"]).exits(1).prints("1 of 3 files fails");
    cover(&scratch, &[("a", &[1, 2]), ("b", &[1, 2, 3])]);
    scratch.parity(&["check"]).exits(1).prints("global coverage is too low");
    cover(&scratch, &[("a", &[1, 2]), ("b", &[1, 2, 3, 4])]);
    scratch.write("src/d.js", "// d\n");
    scratch.parity(&["check"]).exits(1).prints("expected test/d.test.js");
}

#[test]
fn a_recorded_failure_excuses_no_other_rule_of_its_file() {
    let scratch = baselined();
    std::fs::remove_file(scratch.path("test/a.test.js")).unwrap();
    scratch.parity(&["check"]).exits(1).prints("expected test/a.test.js");
}

#[test]
fn improvements_are_reported_and_can_be_locked_in() {
    let scratch = baselined();
    cover(&scratch, &[("a", &[1, 2, 3]), ("b", &[1, 2, 3, 4])]);
    std::fs::remove_file(scratch.path("src/c.js")).unwrap();
    let run = scratch
        .parity(&["check"])
        .exits(0)
        .prints("3 improved")
        .prints("src/a.js: matched-coverage 50% → 75%");
    run.prints("src/c.js: test-exists N → no longer checked")
        .prints("min_coverage_global 75% → 87.5%");
    scratch.parity(&["check", "--update-baseline"]).exits(0);
    assert_eq!(scratch.json(BASELINE)["failures"], json!({}));
    cover(&scratch, &[("a", &[1, 2]), ("b", &[1, 2, 3, 4])]);
    scratch.parity(&["check"]).exits(1);
}

#[test]
fn a_damaged_baseline_is_an_error_until_it_is_written_again() {
    let scratch = baselined();
    let whole = scratch.read(BASELINE);
    for damaged in [
        "",
        &whole[..60],
        "<<<<<<< HEAD",
        &whole.replace("\"version\": 1", "\"version\": 2"),
        &whole.replace("\"total\": 4", "\"total\": 0"),
    ] {
        scratch.write(BASELINE, damaged);
        scratch.parity(&["check"]).exits(1).says(BASELINE).says("--update-baseline");
    }
    scratch.write(
        BASELINE,
        json!({"version": 1, "failures": {"src/a.js": {"matched-coverage": null}}}).to_string(),
    );
    scratch.parity(&["check"]).exits(1).prints("Matched coverage 50%");
    scratch.parity(&["check", "--update-baseline"]).exits(0);
    assert_eq!(scratch.read(BASELINE), whole);
}

#[test]
fn a_check_that_cannot_run_leaves_the_baseline_alone() {
    let scratch = baselined();
    let before = scratch.read(BASELINE);
    scratch.write("coverage.lcov", "SF:src/a.js\nDA:1,");
    scratch.parity(&["check", "--update-baseline"]).exits(1);
    scratch.parity(&["check", "--update-baseline", "--since=main"]).exits(2);
    assert_eq!(scratch.read(BASELINE), before);
}

/// Checks `src/b.js` with so many lines covered of so many, and with a test or none.
fn sized(
    scratch: &crate::support::Scratch,
    (covered, total): (u32, u32),
    has_test: bool,
    flags: &[&str],
) -> Option<i32> {
    super::cover(scratch, &[("a", &[1, 2, 3, 4])]);
    let lines: String =
        (1..=total).map(|line| format!("DA:{line},{}\n", u8::from(line <= covered))).collect();
    scratch.write(
        "coverage.lcov",
        scratch.read("coverage.lcov")
            + &format!("TN:test/b.test.js\nSF:src/b.js\n{lines}end_of_record\n"),
    );
    scratch.write("src/b.js", "f();\n".repeat(total as usize));
    has_test.then(|| scratch.write("test/b.test.js", ""));
    scratch.parity(&[&["check"], flags].concat()).status
}

#[test]
fn a_failure_is_worse_only_if_it_misses_more_and_its_percentage_does_not_rise() {
    for (recorded, had_test, now, has_test, status) in [
        ((5, 10), true, (4, 9), true, 0),
        ((5, 10), true, (14, 20), true, 0),
        ((5, 10), true, (10, 20), true, 1),
        ((5, 10), true, (4, 10), true, 1),
        ((0, 10), false, (3, 10), true, 0),
        ((0, 10), false, (0, 11), false, 1),
    ] {
        let scratch = project(&[("a", &[])]);
        scratch.edit("parity.yaml", "75}]", "75}, {minimum-coverage: 75}]");
        assert_eq!(sized(&scratch, recorded, had_test, &["--update-baseline"]), Some(0));
        assert_eq!(sized(&scratch, now, has_test, &[]), Some(status), "{recorded:?} to {now:?}");
    }
}

#[test]
fn a_source_that_the_coverage_never_mentions_may_not_grow() {
    let scratch = project(&[("a", &[1, 2, 3, 4])]);
    scratch.edit("parity.yaml", "matched-coverage", "minimum-coverage");
    scratch.write("src/b.js", "f();\n");
    scratch.parity(&["check", "--update-baseline"]).exits(0);
    scratch.write("src/b.js", "// Why.\nf();\n");
    scratch.parity(&["check"]).exits(0);
    scratch.write("src/b.js", "f();\ng();\n");
    scratch.parity(&["check"]).exits(1).prints("worse than the baseline's");
}

#[test]
fn a_repeated_entry_is_an_error() {
    let scratch = project(&[("a", &[1])]);
    for entries in [
        r#""src/a.js": {}, "src/a.js": {}"#,
        r#""src/a.js": {"test-exists": null, "test-exists": null}"#,
    ] {
        scratch.write(
            "parity-baseline.json",
            format!(r#"{{"version": 1, "failures": {{{entries}}}}}"#),
        );
        scratch.parity(&["check"]).exits(1).says("is listed twice");
    }
}
