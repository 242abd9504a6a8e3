//! Nothing of the user's is deleted.

use std::os::unix::fs::symlink;

use super::{contents, scripted};
use crate::support::{Run, Scratch};

fn with_user_files() -> Scratch {
    let scratch = scripted();
    scratch.write("notes/keep.txt", "mine");
    scratch.write("site/index.json", "{}");
    scratch.write("../home/.profile", "mine");
    std::fs::create_dir(scratch.path("../elsewhere")).unwrap();
    symlink(scratch.path("../elsewhere"), scratch.path("link")).unwrap();
    scratch
}

const REFUSED: [&str; 12] = [
    ".",
    "..",
    "src/..",
    "../home",
    "~/out",
    ".parity",
    ".parity/logs",
    "link",
    "link/set",
    "notes",
    "site",
    "notes/keep.txt",
];

#[track_caller]
fn refuses(scratch: &Scratch, arguments: &[&str]) -> Run {
    let outside_state = || {
        contents(scratch, "..")
            .into_iter()
            .filter(|(path, _)| !path.contains(".parity/"))
            .collect::<Vec<_>>()
    };
    let before = outside_state();
    let run = Run::of(scratch.parity_command(arguments).env("HOME", scratch.path("../home")))
        .exits(1)
        .says("error[unsafe-path]");
    assert_eq!(outside_state(), before);
    run
}

#[test]
fn a_report_folder_that_is_not_ours_is_refused() {
    for path in REFUSED {
        refuses(&with_user_files(), &["test", "--output", path]).says("--output");
    }
}

#[test]
fn an_artifact_path_that_is_not_ours_is_refused() {
    for path in REFUSED.into_iter().chain(["{test}", ".parity/per-test/{slug}.lcov"]) {
        let scratch = with_user_files();
        scratch.edit("parity.yaml", ".parity/tmp/{slug}.lcov", &format!("'{path}'"));
        refuses(&scratch, &["test"]).says("parity.yaml:4");
    }
}

#[test]
fn a_set_is_replaced_only_while_it_holds_nothing_else() {
    let scratch = scripted();
    scratch.parity(&["test", "--output=out"]).exits(0);
    scratch.parity(&["test", "--output=out"]).exits(0);
    scratch.write("out/reports/notes.txt", "mine");
    refuses(&scratch, &["test", "--output=out"]);
}
