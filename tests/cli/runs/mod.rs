//! `parity test`, end to end.

mod artifacts;
mod contract;
mod failed_runs;
mod holes;
pub mod processes;
mod real_runners;
mod safe_paths;
mod words;

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use serde_json::Value;

use crate::support::Scratch;

pub const CONFIG: &str = "\
settings: {source_extension: .sh, test_suffix: _test}
test:
  command: sh {test} {coverage}
  coverage: .parity/tmp/{slug}.lcov
structure:
  - name: Scripts
    paths: {source: src, test: test}
    rules: [{matched-coverage: 50}]
";

/// Sources `a` and `b`, whose tests are shell scripts, for what no real runner does on demand.
fn scripted() -> Scratch {
    let scratch = Scratch::new(&[("parity.yaml", CONFIG)]);
    for name in ["a", "b"] {
        scratch.write(format!("src/{name}.sh"), "true\nfalse\n");
        script(&scratch, name, "");
    }
    scratch
}

/// Makes the test of `name` cover the first of its two lines, and then run `rest`.
fn script(scratch: &Scratch, name: &str, rest: &str) {
    let lcov = format!("SF:src/{name}.sh\\nDA:1,1\\nDA:2,0\\nend_of_record\\n");
    scratch.write(format!("test/{name}_test.sh"), format!("printf '{lcov}' > \"$1\"\n{rest}\n"));
}

/// Starts `parity`, and waits until one of its tests has made the file `sign`.
fn started(scratch: &Scratch, arguments: &[&str], sign: &str) -> std::process::Child {
    let _ = fs::remove_file(scratch.path(sign));
    let mut command = scratch.parity_command(arguments);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !scratch.path(sign).exists() {
        assert_eq!(child.try_wait().unwrap(), None, "it ended with no {sign}");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    child
}

/// Every file beneath a folder, with its text, less the outcome that a failed run does change.
fn contents(scratch: &Scratch, folder: &str) -> BTreeMap<String, String> {
    let walk = ignore::WalkBuilder::new(scratch.path(folder)).standard_filters(false).build();
    let files = walk
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file() && !path.ends_with("outcome.json"));
    files.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())).collect()
}

/// The entry for `source` in the published report of `test`.
fn reported(scratch: &Scratch, test: &str, source: &str) -> Value {
    let report = scratch.json(format!(".parity/per-test/reports/{}.json", parity_core::slug(test)));
    report["files"].as_array().unwrap().iter().find(|file| file["path"] == source).unwrap().clone()
}
