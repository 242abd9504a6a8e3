//! `parity go`. A test whose name starts `arch_` guards that invariant of docs/go.md.

mod changes;
mod console;
mod coverage;
mod github;
mod imports;
mod process;
mod real;
mod recorded;
mod safety;
mod unmeasured;
mod validate;
mod viewer;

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

const TOTAL: &str = "func Total(n int) int {\n\ta := n + 1\n\tb := a + 1\n\treturn b\n}\n";

/// The module `shop`. Each package is a name and its tests, and has `TOTAL` as its one source.
fn shop(packages: &[(&str, &str)]) -> Scratch {
    let project = Scratch::new(&[("go.mod", "module shop\n\ngo 1.22\n")]);
    for (name, tests) in packages {
        let imports = if tests.contains("os.") { r#"("os"; "testing")"# } else { r#""testing""# };
        project.write(format!("{name}/a.go"), format!("package {name}\n\n{TOTAL}"));
        project.write(
            format!("{name}/a_test.go"),
            format!("package {name}\nimport {imports}\n{tests}\n"),
        );
    }
    project
}

/// A package of `shop` whose test passes and covers all.
const CART: (&str, &str) = ("cart", "func TestTotal(t *testing.T) { Total(1) }");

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

    fn committed(self) -> Self {
        self.git(&["init"]);
        self.commit();
        self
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
