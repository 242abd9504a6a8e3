//! `--coverage-diff-base` and `--minimum-changed-coverage`.

use serde_json::json;

use super::{CART, shop};
use crate::support::Scratch;

const GATED: &str = "--coverage-diff-base=HEAD --minimum-changed-coverage=80";

/// Its test calls `Price(1)`.
const PRICE: &str = r#"
func Price(n int) int {
	a := n + 1
	b := max(
		a,
		2,
		3,
	)
	link := `
http://one`
	switch n {
	case 1:
		b++
	case 2:
		b--
	}
	if n > 5 {
		b += 5
	} else if n > 4 {
		b += 4
	}
	double := func() int {
		return b * 2
	}
	if n > 9 { return double() }
	return b + len(link)
}
"#;

#[test]
fn only_the_statements_that_changed_are_counted() {
    let cases = [
        ("line", "n + 1", "n + 2", (1, 1)),
        ("comment", "\tb := max", "\t// Why.\n\n\tb := max", (0, 0)),
        ("trailing", "b += 5", "b += 5 // why", (0, 0)),
        ("signature", "(n int) int", "(n int) (price int)", (0, 0)),
        ("arguments", "2,\n\t\t3,", "4,\n\t\t5,", (1, 1)),
        ("lost_argument", "\t\t2,\n", "", (1, 1)),
        ("lost_statement", "\t\tb += 5\n", "", (0, 0)),
        ("text", "//one", "//two", (1, 1)),
        ("clause", "case 2:", "case 3:", (0, 1)),
        ("clause_and_body", "case 1:\n\t\tb++", "case 1, 7:\n\t\tb += 2", (1, 1)),
        ("else_if", "n > 4", "n > 3", (1, 1)),
        ("closure", "b * 2", "b * 3", (0, 1)),
        ("one_line", "n > 9", "n > 8", (1, 2)),
    ];
    let project = shop(&[("cart", "func TestPrice(t *testing.T) { Price(1) }")]);
    let source = format!("package cart\n{PRICE}");
    project.write("cart/a.go", &source);
    let project = project.committed();
    for (name, old, new, (covered, statements)) in cases {
        project.write("cart/a.go", source.replacen(old, new, 1));
        let run = project.go("--format=json --coverage-diff-base=HEAD -- -vet=off ./cart").exits(0);
        let changed = &run.json()["coverage"]["changed"];
        let counts = json!([changed["covered"], changed["statements"]]);
        assert_eq!(counts, json!([covered, statements]), "{name}");
    }
}

#[test]
fn all_of_a_new_file_counts_as_go_counts_it() {
    let project = shop(&[("cart", "func TestPrice(t *testing.T) { Price(1) }")]).committed();
    project.write("cart/a.go", "package cart\n");
    project.write("cart/b.go", format!("package cart\n{PRICE}"));
    let coverage =
        project.go("--format=json --coverage-diff-base=HEAD").exits(0).json()["coverage"].take();
    for member in ["covered", "statements"] {
        assert_eq!(coverage["changed"][member], coverage[member]);
    }
}

fn with_refund() -> Scratch {
    let project = shop(&[CART]).committed();
    project.edit("cart/a.go", "b\n}\n", "b + 0\n}\n\nfunc Refund() int {\n\treturn 1\n}\n");
    project
}

#[test]
fn a_missed_minimum_for_changes_holds_in_every_later_reading() {
    let project = with_refund();
    project.go("--minimum-changed-coverage=80").exits(2).says("--coverage-diff-base");
    project
        .go(GATED)
        .exits(3)
        .prints("FAILED Changed coverage of 50% is below the minimum of 80%\n");
    project.assert_not_green("failed");
    assert_eq!(
        project.summary()["changed_coverage_policy"],
        json!({"minimum": "80", "satisfied": false})
    );
    let first = project.bundle();
    project.go(&format!("report {GATED}")).exits(3);
    assert_eq!(project.bundle(), first);
    for flags in ["", "--allow-failures", "--coverage-diff-base=HEAD --minimum-changed-coverage=1"]
    {
        project.go(&format!("report {flags}")).exits(3);
    }
    project
        .parity(&["convert", ".coverage", "--to=junit"])
        .exits(0)
        .prints("Changed coverage of 50%");
}

#[test]
fn a_later_report_can_add_a_minimum_for_changes_but_not_judge_an_edited_file() {
    let project = with_refund();
    project.go("--coverage-diff-base=HEAD --minimum-changed-coverage=50").exits(0);
    project.go(&format!("report {GATED}")).exits(3);
    project
        .parity(&["convert", ".coverage", "--to=junit"])
        .exits(0)
        .prints("Changed coverage of 50%");
    project.edit("cart/a.go", "package cart\n", "package cart\n\n\n");
    project.go(&format!("report {GATED}")).exits(2).prints("not measured in cart/a.go");
}

#[test]
fn a_change_with_no_statement_passes_and_one_outside_the_run_is_named() {
    let project = shop(&[CART, ("tax", CART.1)]).committed();
    project.write("README.md", "Shop\n");
    project.go(&format!("{GATED} ./cart")).exits(0).prints("no statement has changed since HEAD");
    project.edit("tax/a.go", "n + 1", "n + 2");
    project.write("cart/a_plan9.go", "package cart\n\nfunc Other() { Other() }\n");
    let run = project.go(&format!("{GATED} ./cart")).exits(0);
    run.says("the changes in cart/a_plan9.go, tax/a.go are not counted");
}

#[test]
fn a_changed_package_that_writes_no_profile_is_not_measured() {
    let exits = ("slow", "func TestMain(m *testing.M) { os.Exit(0) }");
    let project = shop(&[CART, exits]).committed();
    project.edit("slow/a.go", "n + 1", "n + 2");
    project.go(GATED).exits(2).prints("not measured in slow/a.go since HEAD");
    project.go("report").exits(2);

    project.commit();
    project.edit("cart/a.go", "n + 1", "missing");
    let run = project.go(GATED).exits(1).prints("not measured in cart/a.go since HEAD");
    run.prints("The minimum of 80% is not met: changed statements are not measured");
}

#[test]
fn a_repository_inside_the_module_counts_whole_when_it_changes() {
    let project = shop(&[CART]).committed();
    project.write("inner/a.go", "package inner\n\nfunc New() int {\n\treturn 1\n}\n");
    project.git(&["init", "inner"]);
    project.go(GATED).exits(3).prints("0% (0 of 1 statements) since HEAD");
}

#[test]
fn untested_code_meets_no_minimum_by_being_outside_the_run_or_by_coming_alive() {
    const REFUND: &str = "\nfunc Refund() int {\n\treturn 1\n}\n";
    let project = shop(&[CART]);
    project.write("a.go", "package shop\n");
    project.write("cart/off.go", format!("package cart\n/*{REFUND}*/\n"));
    let project = project.committed();
    project.go("").exits(0);
    project.write("new/a.go", format!("package new\n{REFUND}"));
    project.go(&format!("report {GATED}")).exits(2).prints("not measured in new/a.go");
    project.go(&format!("{GATED} -- -count=1")).exits(2).prints("not measured in new/a.go");
    std::fs::remove_dir_all(project.path("new")).unwrap();

    project.write("cart/off.go", format!("package cart{REFUND}"));
    project.go(GATED).exits(3);
}

#[test]
fn a_later_minimum_needs_the_sources_that_were_tested() {
    let project = with_refund();
    project.go("").exits(0);
    project.edit("cart/a.go", "return 1", "return 2");
    project.go("report --minimum-coverage=1").exits(2).prints("sources were edited after the run");
    std::fs::remove_file(project.path(".coverage/summary.json")).unwrap();
    project.go("report --coverage-diff-base=HEAD --minimum-changed-coverage=1").exits(2);
}
