//! A branch that makes the gate easier to pass says so first.

use super::cover;
use super::since::branch;
use crate::support::Scratch;

fn loosened(scratch: &Scratch) -> Vec<String> {
    let verdict = scratch.parity(&["check", "--since=main", "--format=json"]).json();
    assert!(verdict["structures"].is_array(), "{verdict}");
    let all = verdict["loosened"].as_array().into_iter().flatten();
    all.map(|one| format!("{}: {}", one["file"], one["message"]).replace('"', "")).collect()
}

#[test]
fn each_edit_of_the_config_names_its_key() {
    for (old, new, expected) in [
        ("75}", "80}", &[][..]),
        (
            "75}",
            "74.5}",
            &[
                "`structure[0].rules`: the minimum of `matched-coverage` is lowered from 75% to 74.5%",
            ],
        ),
        (
            ", {changed-coverage: 100}",
            "",
            &["`structure[0].rules`: the minimum of `changed-coverage`, 100%, is removed"],
        ),
        (
            ".test}",
            ".test, exclude: src/b.js}",
            &[
                "`settings.exclude`: now exempts src/b.js",
                "`structure`: no longer judges src/b.js",
                "`test`: no longer runs test/b.test.js",
            ],
        ),
        ("structure:", "ignore: tools\nstructure:", &["`ignore`: now exempts tools"]),
        (
            "structure:",
            "skip_declarations: true\nstrict: true\nstructure:",
            &["`skip_declarations`: is switched on"],
        ),
    ] {
        let scratch = branch();
        scratch.edit("parity.yaml", old, new);
        assert_eq!(
            loosened(&scratch),
            Vec::from_iter(expected.iter().map(|what| format!("parity.yaml: {what}")))
        );
    }
}

#[test]
fn a_comment_opens_with_it() {
    let scratch = branch();
    scratch.edit("parity.yaml", "75}", "20}");
    let comment = scratch.parity(&["check", "--since=main", "--format=markdown"]).exits(0).stdout;
    assert_eq!(comment.lines().nth(2), Some("> ⚠️ **This branch loosens the gate:**"));
    scratch
        .parity(&["check", "--since=main"])
        .exits(0)
        .prints("This branch loosens the gate\n  parity.yaml:6:");
    scratch
        .parity(&["check", "--since=main", "--format=github"])
        .prints("::warning file=parity.yaml,line=6,");
}

#[test]
fn a_new_pragma_or_a_function_that_the_coverage_lacks_is_named() {
    let scratch = branch();
    scratch.edit("src/a.js", "// a 2", "/* v8 ignore next */");
    assert_eq!(loosened(&scratch), ["src/a.js: hides code from coverage: `/* v8 ignore next */`"]);
    scratch.commit();
    scratch.git(&["branch", "--force", "main"]);
    scratch.edit("src/a.js", "next */", "next */ // Why.");
    assert_eq!(loosened(&scratch), [""; 0]);
    scratch.write("src/a.js", scratch.read("src/a.js") + "function refund() {\n  return 1;\n}\n");
    assert_eq!(
        loosened(&scratch),
        ["src/a.js: has changed code that the coverage leaves out: refund"]
    );
}

#[test]
fn a_larger_baseline_is_named_and_one_that_follows_a_rename_is_not() {
    let scratch = branch();
    scratch.parity(&["check", "--update-baseline"]).exits(0);
    assert_eq!(
        loosened(&scratch),
        ["parity-baseline.json: accepts new or worse failures: src/b.js (`matched-coverage`)"]
    );
    scratch.commit();
    scratch.git(&["branch", "--force", "main"]);
    scratch.git(&["mv", "src/b.js", "src/c.js"]);
    scratch.git(&["mv", "test/b.test.js", "test/c.test.js"]);
    cover(&scratch, &[("a", &[1, 2, 3]), ("c", &[1])]);
    let run = scratch.parity(&["check", "--since=main"]).exits(1);
    run.prints("the baseline has it as src/b.js, so run `parity check --update-baseline`");
    scratch.parity(&["check", "--update-baseline"]).exits(0);
    assert_eq!(loosened(&scratch), [""; 0]);
}
