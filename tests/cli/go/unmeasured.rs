//! Packages that write no profile, and sources that are no longer those that were tested.

use serde_json::json;

use super::{CART, scripted, shop};

#[test]
fn a_panic_meets_no_minimum_and_is_not_excused() {
    let project = shop(&[CART, ("tax", r#"func TestTax(t *testing.T) { panic("no") }"#)]);
    let run = project.go("--minimum-coverage=99.9").exits(1);
    let run = run.says("the total lacks the statements of shop/tax");
    let run = run.prints("incomplete: 1 package is not measured; in the rest, 3 of 3 statements");
    let run = run.prints("The minimum of 99.9% is not met: 1 package is not measured");
    assert!(!run.stdout.contains("100%"), "{run:?}");
    let policy = json!({"minimum": "99.9", "available": false, "satisfied": false});
    let summary = project.summary();
    assert_eq!(
        [&project.run_status()["coverage_policy"], &summary["coverage_policy"]],
        [&policy; 2]
    );
    assert_eq!(summary["coverage"]["unmeasured_packages"], json!(["shop/tax"]));
    project.go("report --allow-failures").exits(1).prints("does not excuse a panic");
    project.parity(&["validate", ".coverage"]).exits(0);
}

#[test]
fn no_crash_is_excused_and_a_test_that_only_prints_a_panic_is() {
    let project = shop(&[
        ("early", "func TestMain(m *testing.M) { os.Exit(1) }"),
        ("late", r#"func TestMain(m *testing.M) { m.Run(); panic("late") }"#),
        (
            "midline",
            r#"func TestA(t *testing.T) { t.Fail() }
            func TestMain(m *testing.M) { m.Run(); print("closing... "); panic("late") }"#,
        ),
        ("leaks", "func TestMain(m *testing.M) { m.Run(); os.Exit(1) }"),
        ("talks", r#"func TestTalks(t *testing.T) { println("panic: not really"); t.Fail() }"#),
    ]);
    for (package, status) in [("early", 1), ("late", 1), ("midline", 1), ("leaks", 1), ("talks", 0)]
    {
        project.go(&format!("--no-coverage -- -vet=off ./{package}")).exits(1);
        project.go("report --no-coverage --allow-failures").exits(status);
    }
}

#[test]
fn a_package_that_passes_without_a_profile_meets_no_minimum_unless_it_has_no_statements() {
    let project = shop(&[
        CART,
        ("slow", r#"func TestMain(m *testing.M) { println("coverage: skipped"); os.Exit(0) }"#),
    ]);
    project.go("--minimum-coverage=90").exits(2).says("the statements of shop/slow");
    project.assert_not_green("incomplete");

    project.write("slow/a.go", "// Package slow holds only tests.\npackage slow\n");
    project.go("--minimum-coverage=90").exits(0).prints("100% (3 of 3 statements)");
    assert_eq!(project.run_status()["coverage_policy"]["satisfied"], true);
    project.parity(&["validate", ".coverage"]).exits(0);
    project.go("report").exits(0);
}

#[test]
fn failfast_leaves_packages_out_without_a_word() {
    let project = scripted("failing; profile; exit 1");
    for (flag, status) in [("-failfast", 2), ("-failfast=false", 0)] {
        project.run_script(&["--minimum-coverage=50", "--", flag]).exits(1);
        project.go("report --allow-failures").exits(status);
    }
}

#[test]
fn every_report_after_an_edit_names_the_file_until_the_edit_is_undone() {
    let project = scripted("passing; profile");
    project.run_script(&[]).exits(0);
    let tested = project.bundle();
    project.edit("a.go", "package m\n", "package m\n// A comment.\n");
    for _ in 0..2 {
        project.go("report").exits(0).says("m/a.go: it was edited after the tests ran");
        assert!(project.read(".coverage/coverage.html").contains(r#""edited":[0]"#));
    }
    project.edit("a.go", "// A comment.\n", "");
    assert_eq!(project.go("report").exits(0).stderr, "");
    assert_eq!(project.bundle(), tested);

    std::fs::remove_file(project.path(".coverage/summary.json")).unwrap();
    project.go("report").exits(0).says("the digests of the tested sources are not known");
}
