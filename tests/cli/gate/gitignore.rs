//! Core leaves out of a project exactly what git does.

use parity_core::internal::list_project;
use parity_core::{MemoryFolder, ProjectPath};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{Run, Scratch};

const FILES: [&str; 14] = [
    "a.js",
    "b.ts",
    ".env",
    "!x",
    "#y",
    "{a,b}",
    "z ",
    "build/a.js",
    "build/deep/b.ts",
    "src/a.js",
    "src/build",
    "src/é.js",
    "src/deep/a.js",
    "src/deep/build/b.ts",
];
const PATTERNS: [&str; 26] = [
    "*",
    "*.js",
    "*.[jt]s",
    "[!a].ts",
    "?.js",
    ".*",
    "a.js  ",
    "/a.js",
    "build",
    "build/",
    "/build/",
    "build/*",
    "build/**",
    "**/build",
    "**/deep/*.js",
    "src/**/a.js",
    "deep/a.js",
    "*/",
    "*/a.js",
    "\\!x",
    "\\#y",
    "#y",
    "{a,b}",
    "z\\ ",
    "é*",
    "/",
];

fn gitignore() -> impl Strategy<Value = String> {
    let line = (
        prop::sample::select(&["", "", "!"][..]),
        prop::sample::select(&PATTERNS[..]),
        prop::sample::select(&["\n", "\r\n"][..]),
    );
    prop::collection::vec(
        line.prop_map(|(sign, pattern, end)| format!("{sign}{pattern}{end}")),
        0..4,
    )
    .prop_map(|lines| lines.concat())
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_patterns_ignore_what_git_ignores(outer in gitignore(), inner in gitignore()) {
        let outer = format!("\u{feff}{outer}");
        let mut files = FILES.map(|path| (path, "")).to_vec();
        files.extend([(".gitignore", &*outer), ("src/.gitignore", &*inner)]);
        let scratch = Scratch::new(&files);
        scratch.git(&["init", "--template="]);
        let listing = ["ls-files", "-z", "--others", "--exclude-per-directory=.gitignore"];
        let by_git = Run::of(&mut scratch.command("git", &listing)).exits(0).stdout;
        let folder: MemoryFolder = files.iter().map(|(path, text)| (ProjectPath::parse(path).unwrap(), text.as_bytes().into())).collect();
        let project = list_project(&folder, &[]).unwrap();
        for (path, _) in files {
            prop_assert_eq!(project.contains(path), by_git.split('\0').any(|one| one == path), "{}", path);
        }
    }
}
