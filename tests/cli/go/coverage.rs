//! The profile, the threshold and `coverage.html`. tests/pages drives that page in a browser.

use serde_json::{Value, json};

use super::{ALL_FILES, basket, scripted};
use crate::support::Run;

#[test]
fn arch_008_totals_weigh_statements_and_count_a_repeated_block_once() {
    let project = basket();
    let coverage =
        project.go("--format json ./... -coverpkg=./...").exits(0).json()["coverage"].take();
    let digest = parity_core::Digest::of(project.read("tax/tax.go").as_bytes());
    // The mean of the two packages, 6 of 7 and 2 of 4, would be 67.86%.
    assert_eq!(
        json!([coverage["covered"], coverage["statements"], coverage["percent"]]),
        json!([8, 11, 72.73])
    );
    assert_eq!(
        coverage["files"][1],
        json!({"name": "example.com/basket/tax/tax.go", "statements": 4, "covered": 2, "percent": 50.0, "sha256": digest})
    );
}

#[test]
fn arch_009_stripping_the_insertions_gives_the_page_of_go() {
    let project = basket();
    project.git(&["init"]);
    project.commit();
    project.edit("tax/tax.go", "return 7", "return 5");
    project.go("--coverage-diff-base HEAD").exits(0);
    let plain = ["tool", "cover", "-html=.coverage/coverage.out", "-o", "plain.html"];
    Run::of(&mut project.command("go", &plain)).exits(0);

    let page = project.read(".coverage/coverage.html");
    let pieces: Vec<_> = page.split("<!--parity:begin-->").collect();
    let kept = pieces[1..].iter().map(|piece| piece.split_once("<!--parity:end-->").unwrap().1);
    assert_eq!(pieces.len(), 4);
    assert_eq!([pieces[0]].into_iter().chain(kept).collect::<String>(), project.read("plain.html"));
}

#[test]
fn the_diff_base_is_one_local_commit_and_finds_new_and_edited_lines() {
    let project = basket();
    project.git(&["init"]);
    project.commit();
    project.go("--coverage-diff-base origin/absent").exits(2).says("no commit of this clone");
    assert!(!project.path(".coverage").exists());

    project.edit("tax/tax.go", "return 19", "return 20 - 1");
    project.write("tax/new.go", "package tax\n\nfunc New() int {\n\treturn 1\n}\n");
    project
        .go("-C tax -o ../.coverage --coverage-diff-base HEAD")
        .exits(0)
        .prints("50% (1 of 2 statements) since HEAD");
    let page = project.read(".coverage/coverage.html");
    let model =
        page.split_once("id=\"parity-model\">").unwrap().1.split_once("</script>").unwrap().0;
    let model: Value = serde_json::from_str(model).unwrap();
    assert_eq!(model["changes"]["files"], json!({"0": [[1, 5]], "1": [[9, 9]]}));

    project.go("-C tax -o ../.coverage").exits(0);
    assert!(project.read(".coverage/coverage.html").contains("\"changes\":null"));
}

#[test]
fn arch_016_the_threshold_is_exact() {
    let project = scripted("passing; profile");
    let sixes = format!("66.{}", "6".repeat(100));
    project.run_script(&["--minimum-coverage", &sixes]).exits(0);
    project.run_script(&["--minimum-coverage", &format!("{sixes}7")]).exits(3);
    project.run_script(&["--minimum-coverage", "66.67"]).exits(3).prints("66.66% is below");
    project.assert_not_green("failed");
    let policy = json!({"minimum": "66.67", "actual": "66.66", "covered": 2, "statements": 3, "available": true, "satisfied": false});
    assert_eq!(project.run_status()["coverage_policy"], policy);
    for text in ["1e1", "100.1", ".5", "-1"] {
        project.run_script(&[&format!("--minimum-coverage={text}")]).exits(2).says("from 0 to 100");
    }
}

#[test]
fn a_recorded_minimum_holds_in_every_later_report() {
    let project = scripted("passing; profile");
    project.run_script(&["--minimum-coverage=90"]).exits(3);
    let before = project.bundle();
    project.go("report --no-coverage").exits(2).says("records a minimum coverage");
    assert_eq!(project.bundle(), before);
    for line in ["report", "report --minimum-coverage 10", "report --allow-failures"] {
        project.go(line).exits(3);
    }
    project.run_script(&["--minimum-coverage=10"]).exits(0);
    project.go("report --minimum-coverage 90").exits(3);
}

#[test]
fn a_profile_that_is_missing_empty_or_invalid_meets_no_minimum() {
    for (profile, without_minimum) in [
        ("", 0),
        (": >.coverage/coverage.out", 0),
        ("echo 'mode: set' >.coverage/coverage.out", 0),
        ("profile; echo nonsense >>.coverage/coverage.out", 2),
    ] {
        let project = scripted(&format!("passing; {profile}"));
        project.run_script(&["--minimum-coverage=0"]).exits(2);
        project.assert_not_green("incomplete");
        project.run_script(&[]).exits(without_minimum);
        assert_eq!(project.path(".coverage/coverage.out").exists(), !profile.is_empty());
        assert_eq!(project.path(".coverage/coverage.html").exists(), profile.contains("mode"));
    }
}

#[test]
fn arch_009_without_coverage_both_of_its_files_go() {
    let without = ALL_FILES.replace("coverage.html coverage.out ", "");
    let project = basket();
    for line in ["report --no-coverage", "--no-coverage"] {
        project.go("").exits(0);
        project.go(line).exits(0);
        assert_eq!(project.bundle_names(), without);
        project.parity(&["validate", ".coverage"]).exits(0);
        project.go("report").exits(0);
    }
    project.go("--no-coverage --minimum-coverage 1").exits(2).says("cannot be used with");
    project.go("--no-coverage --coverage-diff-base HEAD").exits(2).says("cannot be used with");
}
