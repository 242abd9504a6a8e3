use serde_json::{Value, json};

use super::{cover, project, values};
use crate::support::{Run, Scratch};

/// On a branch off `main`. `a` passes with line 4 missed, and `b` fails.
pub(super) fn branch() -> Scratch {
    let scratch = project(&[("a", &[1, 2, 3]), ("b", &[1])]);
    scratch.edit("parity.yaml", "75}]", "75}, {changed-coverage: 100}]");
    scratch.git(&["init", "--initial-branch=main"]);
    scratch.commit();
    scratch.git(&["switch", "--create", "feature"]);
    scratch
}

#[track_caller]
fn changed(scratch: &Scratch, status: i32) -> Value {
    values(
        &scratch.parity(&["check", "--since=main", "--format=json"]).exits(status).json(),
        "changed-coverage",
    )
}

#[test]
fn only_changed_sources_are_judged_and_their_changed_lines_are_gated() {
    let scratch = branch();
    scratch
        .parity(&["check", "--since=main"])
        .exits(0)
        .prints("no source or own test changed since main");
    scratch.edit("src/a.js", "a 2", "a two");
    scratch.commit();
    assert_eq!(changed(&scratch, 0), json!({"src/a.js": "100%"}));
    scratch.edit("src/a.js", "a 4", "a four");
    assert_eq!(changed(&scratch, 1), json!({"src/a.js": "50%"}));
    scratch.parity(&["check", "--since=main"]).prints("Changed").prints("changed and missed: 4");
    assert_eq!(
        values(&scratch.parity(&["check", "--format=json"]).json(), "changed-coverage"),
        json!({"src/a.js": "-", "src/b.js": "-"})
    );
}

#[test]
fn what_landed_on_the_base_since_is_not_the_branch_s_change() {
    let scratch = branch();
    scratch.git(&["switch", "main"]);
    scratch.edit("src/b.js", "b 4", "b four");
    scratch.commit();
    scratch.git(&["switch", "feature"]);
    assert_eq!(changed(&scratch, 0), json!({}));
}

#[test]
fn editing_moving_or_deleting_a_test_judges_its_source() {
    let scratch = branch();
    scratch.write("test/b.test.js", "// Less.\n");
    assert_eq!(changed(&scratch, 1), json!({"src/b.js": "-"}));
    for removal in [&["rm", "test/a.test.js"][..], &["mv", "test/a.test.js", "moved.js"]] {
        let scratch = branch();
        scratch.git(removal);
        assert_eq!(changed(&scratch, 1), json!({"src/a.js": "-"}));
    }
}

#[test]
fn a_file_that_git_does_not_track_is_wholly_new() {
    for ignored in ["", "src/new é*.js\n"] {
        let scratch = branch();
        scratch.write(".git/info/exclude", ignored);
        scratch.write("src/new é*.js", "1\n2\n3\n4\n");
        scratch.write("test/new é*.test.js", "");
        cover(&scratch, &[("a", &[1, 2, 3]), ("new é*", &[1, 2, 3])]);
        assert_eq!(changed(&scratch, 1), json!({"src/new é*.js": "75%"}));
    }
}

#[test]
fn a_renamed_file_keeps_its_old_lines() {
    let scratch = branch();
    scratch.git(&["mv", "src/a.js", "src/z.js"]);
    scratch.git(&["mv", "test/a.test.js", "test/z.test.js"]);
    scratch.edit("src/z.js", "a 1", "z 1");
    cover(&scratch, &[("z", &[1, 2, 3])]);
    assert_eq!(changed(&scratch, 0), json!({"src/z.js": "100%"}));
}

#[test]
fn git_settings_cannot_hide_a_change() {
    let scratch = branch();
    scratch.write(".git/info/attributes", "*.js -diff\n");
    for (key, value) in [
        ("diff.external", "true"),
        ("color.ui", "always"),
        ("diff.interHunkContext", "9"),
        ("diff.noprefix", "true"),
    ] {
        scratch.git(&["config", key, value]);
    }
    scratch.edit("src/a.js", "a 1", "a one");
    scratch.edit("src/a.js", "a 4", "a four");
    assert_eq!(changed(&scratch, 1), json!({"src/a.js": "50%"}));
}

#[test]
fn a_project_in_a_folder_of_the_repository_sees_its_own_changes() {
    let scratch = project(&[("a", &[1, 2, 3]), ("b", &[1])]);
    scratch.write("../src/b.js", "another project's\n");
    scratch.git(&["init", "--initial-branch=main", ".."]);
    scratch.commit();
    scratch.write("../src/b.js", "changed\n");
    scratch.edit("src/a.js", "a 4", "a four");
    assert_eq!(changed(&scratch, 0), json!({"src/a.js": "0%"}));
    scratch
        .parity(&["check", "--format=github"])
        .exits(1)
        .prints("::error file=project/src/b.js,line=2,");
}

#[test]
fn the_baseline_never_excuses_changed_lines() {
    let scratch = branch();
    scratch.parity(&["check", "--update-baseline"]).exits(0);
    scratch.edit("src/b.js", "b 1", "b one");
    assert_eq!(changed(&scratch, 0), json!({"src/b.js": "100%"}));
    scratch.edit("src/b.js", "b 2", "b two");
    assert_eq!(changed(&scratch, 1), json!({"src/b.js": "50%"}));
}

#[test]
fn a_changed_line_that_may_be_executable_counts_as_missed() {
    let scratch = branch();
    let lines = [1, 2, 3].map(|line| json!({"line": line, "coveredBy": ["test/a.test.js"]}));
    scratch.write(
        "coverage.lcov",
        json!({"files": [{"path": "src/a.js", "totalExecutableLines": 4, "lines": lines}]})
            .to_string(),
    );
    scratch.edit("src/a.js", "a 4", "a four");
    scratch
        .parity(&["check", "--since=main"])
        .exits(1)
        .prints("does not say which changed lines are executable");
}

#[test]
fn a_changed_minimum_needs_coverage_that_names_tests() {
    let scratch = branch();
    scratch.edit("parity.yaml", "{matched-coverage: 75}, ", "");
    scratch.write("coverage.lcov", "SF:src/a.js\nDA:1,1\nend_of_record\n");
    scratch
        .parity(&["check", "--since=main"])
        .exits(1)
        .says("`changed-coverage` minimum needs coverage that names tests");
}

#[test]
fn a_missing_revision_or_history_says_what_to_fetch() {
    let scratch = branch();
    scratch
        .parity(&["check", "--since=origin/main"])
        .exits(1)
        .says("git fetch origin main:refs/remotes/origin/main");
    scratch.parity(&["check", "--since=--output=stolen"]).exits(1).says("unknown-revision");
    scratch.edit("src/a.js", "a 1", "a one");
    scratch.commit();
    scratch.git(&[
        "clone",
        "--depth=1",
        "--no-single-branch",
        &format!("file://{}", scratch.root.display()),
        "../shallow",
    ]);
    let mut check = scratch.parity_command(&["check", "--since=origin/main"]);
    Run::of(check.current_dir(scratch.path("../shallow")))
        .exits(1)
        .says("no-merge-base")
        .says("git fetch --unshallow");
    project(&[("a", &[1, 2, 3])]).parity(&["check", "--since=main"]).exits(1).says("git-failed");
}

#[test]
fn a_source_that_is_a_link_is_always_judged() {
    let scratch = branch();
    scratch.git(&["mv", "src/a.js", "real.js"]);
    std::os::unix::fs::symlink("../real.js", scratch.path("src/a.js")).unwrap();
    scratch.commit();
    scratch.git(&["branch", "--force", "main"]);
    scratch.edit("real.js", "a 4", "a four");
    assert_eq!(changed(&scratch, 1), json!({"src/a.js": "75%"}));
}

#[test]
fn a_change_inside_a_statement_is_a_change_of_that_statement() {
    let source = "f(\n  1,\n  2,\n  // Why.\n);\ng(() => {\n  // Why.\n  h();\n});\n";
    for (old, new, expected) in [("1,", "3,", "0%"), ("  2,\n", "", "0%"), ("Why", "How", "-")] {
        let scratch = branch();
        scratch.write("src/a.js", source);
        scratch.commit();
        scratch.git(&["branch", "--force", "main"]);
        scratch.edit("src/a.js", old, new);
        scratch.write(
            "coverage.lcov",
            "TN:test/a.test.js\nSF:src/a.js\nDA:1,0\nDA:6,1\nDA:8,1\nend_of_record\n",
        );
        assert_eq!(changed(&scratch, 1)["src/a.js"], expected, "{old}");
    }
}

#[test]
fn an_edit_that_git_is_told_to_overlook_is_seen() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let scratch = branch();
        scratch.git(&["update-index", flag, "src/a.js"]);
        assert_eq!(changed(&scratch, 0), json!({}));
        scratch.edit("src/a.js", "a 4", "a 5");
        assert_eq!(changed(&scratch, 1), json!({"src/a.js": "0%"}));
    }
}

#[test]
fn a_name_that_is_a_tag_and_a_branch_is_refused() {
    let scratch = branch();
    scratch.git(&["tag", "main"]);
    scratch
        .parity(&["check", "--since=main"])
        .exits(1)
        .says("names both refs/heads/main and refs/tags/main");
    scratch.parity(&["check", "--since=refs/heads/main"]).exits(0);
}

#[test]
fn a_blobless_clone_is_told_what_to_run() {
    let scratch = branch();
    scratch.edit("src/a.js", "a 1", "a 0");
    scratch.commit();
    scratch.git(&["config", "uploadpack.allowFilter", "true"]);
    scratch.git(&[
        "clone",
        "--filter=blob:none",
        &format!("file://{}", scratch.root.display()),
        "../clone",
    ]);
    scratch.write("../clone/coverage.lcov", scratch.read("coverage.lcov"));
    let check =
        || scratch.parity(&["check", "--config=../clone/parity.yaml", "--since=origin/main"]);
    check().exits(1).says("this is a partial clone: run `git diff ");
    scratch.git(&["-C", "../clone", "diff", "origin/main"]);
    check().exits(0);
}

#[test]
fn comments_that_v8_lists_as_covered_are_no_changed_lines() {
    let project = crate::support::Scratch::copy_of(&crate::support::fixture("demo"));
    project.git(&["init"]);
    project.commit();
    let added = "if (globalThis.never) {\n  throw new Error();\n}\n\n// One.\n/**\n * Two.\n */\n";
    project.write("src/cart.js", project.read("src/cart.js") + added);
    let verdict = project.parity(&["test", "--since=HEAD", "--format=json"]).json();
    assert_eq!(
        verdict["structures"][0]["files"][0]["rules"]["changed-coverage"]["value"],
        "33.33%"
    );
}
