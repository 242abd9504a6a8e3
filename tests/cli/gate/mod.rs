//! `parity check` as a merge gate, and the commands around it.

mod baseline;
mod compatibility;
mod custom;
mod formats;
mod functions;
mod gitignore;
mod help;
mod hiding;
mod loosening;
mod notices;
mod since;
mod who;

use serde_json::{Value, json};

use crate::support::Scratch;

const CONFIG: &str = "\
settings: {source_extension: .js, test_suffix: .test}
coverage_xml: coverage.lcov
structure:
  - name: App
    paths: {source: src, test: test}
    rules: [{matched-coverage: 75}]
";

/// Sources of four lines. Each has a test that runs the given ones.
fn project(sources: &[(&str, &[u32])]) -> Scratch {
    let scratch = Scratch::new(&[("parity.yaml", CONFIG), (".gitignore", "coverage.lcov\n")]);
    for (name, _) in sources {
        scratch.write(
            format!("src/{name}.js"),
            format!("// {name} 1\n// {name} 2\n// {name} 3\n// {name} 4\n"),
        );
        scratch.write(format!("test/{name}.test.js"), format!("// Tests {name}.\n"));
    }
    cover(&scratch, sources);
    scratch
}

fn cover(scratch: &Scratch, sources: &[(&str, &[u32])]) {
    let section = |(name, ran): &(&str, &[u32])| {
        let lines: String =
            (1..=4).map(|line| format!("DA:{line},{}\n", u8::from(ran.contains(&line)))).collect();
        format!("TN:test/{name}.test.js\nSF:src/{name}.js\n{lines}end_of_record\n")
    };
    scratch.write("coverage.lcov", sources.iter().map(section).collect::<String>());
}

/// The value of one rule, by source.
fn values(verdict: &Value, rule: &str) -> Value {
    let files = verdict["structures"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|structure| structure["files"].as_array().unwrap());
    json!(
        files
            .map(|file| (file["source"].as_str().unwrap(), &file["rules"][rule]["value"]))
            .collect::<std::collections::BTreeMap<_, _>>()
    )
}
