//! The commands that publish a folder, each with two editions of its input.

use std::collections::BTreeMap;
use std::fs;

use parity_core::Digest;

use crate::runs::CONFIG;
use crate::support::{Scratch, fixture};

pub struct Job {
    pub arguments: &'static [&'static str],
    /// The folder that it publishes, which is inside `out`.
    pub output: &'static str,
    /// Writes an edition of the input. Their outputs differ in nearly every file.
    pub prepare: fn(&Scratch, usize),
}

pub const TEST: Job = Job {
    arguments: &["test", "--jobs=2", "--output=out/set"],
    output: "out/set",
    prepare: scripts,
};

pub const MERGE: Job = Job {
    arguments: &["merge", "shards/1", "shards/2", "-o", "out/set"],
    output: "out/set",
    prepare: shards,
};

pub const INGEST: Job = Job {
    arguments: &["ingest", "junit.xml", "--run-id=7", "--store=out", "--replace"],
    output: "out/test-runs/7",
    prepare: junit,
};

pub const GO: Job =
    Job { arguments: &["go", "--output-dir=out/bundle"], output: "out/bundle", prepare: module };

pub const ALL: [Job; 4] = [TEST, MERGE, INGEST, GO];

impl Job {
    /// A project in which the first edition is published.
    pub fn published(&self) -> Scratch {
        let scratch = Scratch::new(&[]);
        (self.prepare)(&scratch, 0);
        scratch.parity(self.arguments).exits(0);
        scratch
    }

    pub fn is_go(&self) -> bool {
        self.arguments[0] == "go"
    }
}

/// The digest of every file beneath a folder, hidden ones too. `outcome.json` is left out, since a
/// run changes it as it starts.
pub fn digests(scratch: &Scratch, folder: &str) -> BTreeMap<String, Digest> {
    let walk = ignore::WalkBuilder::new(scratch.path(folder)).standard_filters(false).build();
    let files = walk
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file() && !path.ends_with("outcome.json"));
    let entry = |path: std::path::PathBuf| {
        let name = path.strip_prefix(scratch.path(folder)).unwrap().display().to_string();
        (name, Digest::of(&fs::read(&path).unwrap()))
    };
    files.map(entry).collect()
}

fn scripts(scratch: &Scratch, edition: usize) {
    scratch.write("parity.yaml", CONFIG);
    for name in 0..12 {
        let lcov = format!("SF:src/{name}.sh\\nDA:1,1\\nDA:2,{edition}\\nend_of_record\\n");
        scratch.write(format!("src/{name}.sh"), "true\nfalse\n");
        scratch.write(format!("test/{name}_test.sh"), format!("printf '{lcov}' > \"$1\"\n"));
    }
}

fn shards(scratch: &Scratch, edition: usize) {
    scripts(scratch, edition);
    scratch.parity(&["test", "--shard=1/2", "--output=shards/1"]).exits(0);
    scratch.parity(&["test", "--shard=2/2", "--output=shards/2"]).exits(0);
}

fn junit(scratch: &Scratch, edition: usize) {
    let case = |name: usize| {
        scratch.write(format!("{name}.log"), format!("{name} {edition}\n").repeat(1000));
        format!(
            "<testcase name='{name}' time='{edition}'><properties>\
             <property name='roboticks.nodeid' value='test::{name}'/>\
             <property name='roboticks.attach.logs' value='{name}.log'/>\
             </properties></testcase>"
        )
    };
    // Each edition has a case that the other lacks.
    let cases: String = (edition..edition + 30).map(case).collect();
    let version = "<properties><property name='roboticks_schema_version' value='2'/></properties>";
    scratch.write("junit.xml", format!("<testsuite name='s'>{version}{cases}</testsuite>"));
}

fn module(scratch: &Scratch, edition: usize) {
    let basket = |name| fs::read_to_string(fixture("projects/basket").join(name)).unwrap();
    scratch.write("go.mod", basket("go.mod"));
    scratch.write("tax.go", "\n".repeat(edition) + &basket("tax/tax.go"));
    scratch.write("tax_test.go", basket("tax/tax_test.go"));
}
