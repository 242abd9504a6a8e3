//! `parity go`. A test whose name starts `arch_` guards that invariant of docs/go.md.

mod console;
mod coverage;
mod imports;
mod process;
mod real;
mod recorded;
mod safety;
mod validate;

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use parity_core::Digest;
use serde_json::Value;

use crate::support::{Run, Scratch, fixture};

const SCRIPTED_GO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/cli/go/scripted-go");

const ALL_FILES: &str = "coverage.html coverage.out index.html junit.xml manifest.json run.json \
    stderr.log summary.json test_output.html test_output.jsonl";

/// Two packages whose tests pass, and cover 8 of 11 statements.
fn basket() -> Scratch {
    Scratch::copy_of(&fixture("projects/basket"))
}

/// A module in which `go test` is `script`.
fn scripted(script: &str) -> Scratch {
    let source = "package m\n\nfunc A() { A(); A() }\nfunc B() { A() }\n";
    Scratch::new(&[("go.mod", "module m\n"), ("a.go", source), ("test.sh", script)])
}

impl Scratch {
    /// `parity go` and the words of `line`.
    fn go(&self, line: &str) -> Run {
        self.parity(&["go"].into_iter().chain(line.split_whitespace()).collect::<Vec<_>>())
    }

    fn scripted_command(&self, flags: &[&str]) -> Command {
        self.parity_command(&[&["go", "--go", SCRIPTED_GO], flags].concat())
    }

    fn run_script(&self, flags: &[&str]) -> Run {
        Run::of(&mut self.scripted_command(flags))
    }

    fn summary(&self) -> Value {
        self.json(".coverage/summary.json")
    }

    fn run_status(&self) -> Value {
        self.json(".coverage/run.json")
    }

    /// The digest of each file in the bundle's folder.
    fn bundle(&self) -> BTreeMap<String, Digest> {
        let entries = fs::read_dir(self.path(".coverage")).unwrap().map(Result::unwrap);
        let files =
            entries.filter(|entry| entry.path().is_file() && entry.file_name() != ".gitignore");
        let digest = |entry: &fs::DirEntry| Digest::of(&fs::read(entry.path()).unwrap());
        files.map(|entry| (entry.file_name().into_string().unwrap(), digest(&entry))).collect()
    }

    fn bundle_names(&self) -> String {
        self.bundle().into_keys().collect::<Vec<_>>().join(" ")
    }

    /// The reports agree that the run did not pass, and only a coherent run has a manifest.
    #[track_caller]
    fn assert_not_green(&self, outcome: &str) {
        assert_eq!(self.summary()["outcome"], outcome);
        assert_eq!(self.path(".coverage/manifest.json").exists(), outcome == "failed");
        let junit = self.read(".coverage/junit.xml");
        assert!(junit.contains("<failure") || junit.contains("<error"), "{junit}");
    }
}
