//! The benchmark inputs, at a small scale: our totals are those that the generator knows.

use crate::support::{Run, Scratch, repository};

#[test]
fn totals_equal_the_generators() {
    let project = Scratch::new(&[("app/go.mod", "module example.com/app\n")]);
    let script = repository().join("tests/bench/generate.py");
    // At a smaller scale some shards are empty, which is an error.
    let arguments = [script.to_str().unwrap(), "data", "--scale", "0.05"];
    Run::of(&mut project.command("python3", &arguments)).exits(0);
    let truth = project.json("data/truth.json");

    for input in ["lcov.info", "shards", "cobertura.xml", "clover.xml"] {
        // A small shard may name only files of `data/project`, and would be placed there.
        let arguments = ["convert", &format!("data/{input}"), "--to", "lcov", "--root", "app"];
        let lcov = project.parity(&arguments).exits(0).stdout;
        let sum = |record: &str| -> u64 {
            let values =
                lcov.lines().filter_map(|line| line.strip_prefix(record)?.rsplit(',').next());
            values.map(|value| value.parse::<u64>().unwrap()).sum()
        };
        assert_eq!(truth[input]["files"], lcov.matches("SF:").count(), "{input}");
        for (record, total) in [
            ("LF:", "lines"),
            ("LH:", "lines_covered"),
            ("DA:", "line_hits_sum"),
            ("FNF:", "functions"),
            ("FNH:", "functions_covered"),
            ("BRF:", "branches"),
            ("BRH:", "branches_covered"),
        ] {
            // This Clover file states its branches only as totals, with no line to put them on.
            if !(input == "clover.xml" && record.starts_with("BR")) {
                assert_eq!(truth[input][total], sum(record), "{total} of {input}");
            }
        }
    }

    // No two blocks share a line, and each spans one line more than it has statements.
    let arguments = ["convert", "data/coverage.out", "--to", "lcov", "--root", "app"];
    let lcov = project.parity(&arguments).exits(0).stdout;
    let lines: Vec<_> = lcov.lines().filter(|line| line.starts_with("DA:")).collect();
    let known = |total: &str| truth["coverage.out"][total].as_u64().unwrap() as usize;
    assert_eq!(lines.len(), known("statements") + known("blocks"));
    let covered = lines.iter().filter(|line| !line.ends_with(",0")).count();
    assert_eq!(covered, known("statements_covered") + known("blocks_covered"));

    let arguments = ["convert", "data/project/.parity/per-test", "--to", "report", "--test", "T"];
    let report = project.parity(&arguments).exits(0).json();
    let files = || report["files"].as_array().unwrap().iter();
    let lines: u64 = files().map(|file| file["totalExecutableLines"].as_u64().unwrap()).sum();
    let covered: usize = files().map(|file| file["coveredLines"].as_array().unwrap().len()).sum();
    assert_eq!(truth["project"]["lines"], lines);
    assert_eq!(truth["project"]["lines_covered"], covered);
}
