//! Loading a file is not testing it.

use serde_json::{Value, json};

use crate::support::{Run, Scratch};

/// `parity test` where the own test of `source` leaves `record`, and another test leaves `other`.
fn judged(
    rule: &str,
    (extension, source): (&str, &str),
    record: &str,
    other: &str,
) -> (Scratch, Run) {
    let config = format!(
        "settings: {{source_extension: .{extension}, test_pattern: '{{name}}.info'}}
test: {{command: 'cp {{test}} {{coverage}}', coverage: '.parity/tmp/{{slug}}.info', include: test, cache: true}}
structure: [{{paths: {{source: src, test: test}}, rules: [{rule}: 100]}}]"
    );
    let lcov = |record: &str| {
        format!("SF:src/a.{extension}\n{}\nend_of_record\n", record.replace(' ', "\n"))
    };
    let scratch = Scratch::new(&[
        ("parity.yaml", &config),
        (&format!("src/a.{extension}"), source),
        ("test/a.info", &lcov(record)),
        ("test/other.info", &lcov(other)),
    ]);
    let run = scratch.parity(&["test", "--format=json"]);
    (scratch, run)
}

fn outcome(run: &Run, rule: &str) -> Value {
    let found = &run.json()["structures"][0]["files"][0]["rules"][rule];
    let missed = found["error"]
        .as_str()
        .map(|error| error.rsplit_once(": ").map_or(error, |(_, rest)| rest));
    json!([found["value"], missed])
}

#[test]
fn functions_are_those_of_the_outline_or_else_of_the_runner() {
    let arrows = ("js", "export const double = (n) => n * 2;\nexport const half = (n) => n / 2;\n");
    let python = (
        "py",
        "def a():\n    return 1\ndef b():\n    return 2\ndef c():  # pragma: no cover\n    return 3\n",
    );
    let go = ("go", "package a\nfunc A() int { return 1 }\nfunc B() int { return 2 }\n");
    let nested = ("js", "function a() {\n  const b = () => 1;\n  return b;\n}\n");
    let ruby = ("rb", "def a; 1; end\ndef b; 2; end\n");
    for (source, record, expected) in [
        (
            arrows,
            "FN:1,double FN:2,half FNDA:1,double FNDA:0,half DA:1,1 DA:2,1",
            json!(["50%", "half"]),
        ),
        (
            arrows,
            "FN:1,(anonymous_0) FN:2,(anonymous_1) FNDA:1,(anonymous_0) FNDA:1,(anonymous_1) DA:1,1 DA:2,1",
            json!(["100%", null]),
        ),
        (nested, "FN:1,a FNDA:1,a FN:2,b FNDA:0,b DA:1,1 DA:2,1 DA:3,1", json!(["50%", "b"])),
        (python, "DA:1,1 DA:2,1 DA:3,1 DA:4,0", json!(["50%", "b"])),
        (
            ("py", "def a(): return 1\n"),
            "FN:1,a FNDA:1,a DA:1,1",
            json!(["0%", "a (coverage cannot show it, unless its body has a line of its own)"]),
        ),
        (go, "DA:2,0 DA:3,1", json!(["50%", "A"])),
        (ruby, "FN:1,a FN:2,b FNDA:0,a FNDA:3,b DA:1,1 DA:2,1", json!(["50%", "a"])),
        (("js", "export const RATE = 2;\n"), "DA:1,1", json!(["-", null])),
    ] {
        let everything = record.replace("FNDA:0", "FNDA:1").replace(",0", ",1");
        let (_, run) = judged("matched-functions", source, record, &everything);
        assert_eq!(outcome(&run, "matched-functions"), expected, "{record}");
    }
}

#[test]
fn branches_are_judged_for_the_own_test_also_from_the_cache_and_from_shards() {
    let rule = "matched-branches";
    let (scratch, run) = judged(
        rule,
        ("js", "a ? b : c;\n"),
        "DA:1,1 BRDA:1,0,0,1 BRDA:1,0,1,0",
        "DA:1,1 BRDA:1,0,0,0 BRDA:1,0,1,1",
    );
    let reused = scratch.parity(&["test", "--format=json"]).says("2 reused");
    scratch.parity(&["test", "--shard=1/1", "--output=shard"]).exits(0);
    scratch.parity(&["merge", "shard", "-o", ".parity/per-test"]).exits(0);
    for run in [run, reused, scratch.parity(&["check", "--format=json"])] {
        assert_eq!(outcome(&run.exits(1), rule), json!(["50%", "1"]));
    }
}

#[test]
fn a_minimum_that_the_coverage_cannot_tell_is_an_error() {
    for rule in ["matched-functions", "matched-branches"] {
        let (_, run) = judged(rule, ("rb", "def a; 1; end\n"), "DA:1,1", "DA:1,1");
        assert_eq!(run.exits(1).json()["error"]["code"], "no-details");
    }
}

#[test]
fn one_lcov_file_with_test_names_tells_them_too() {
    let scratch = super::project(&[("a", &[1]), ("b", &[1])]);
    scratch.edit("parity.yaml", "matched-coverage", "matched-branches");
    let record = |test, taken| {
        format!(
            "TN:test/{test}.test.js\nSF:src/a.js\nDA:1,1\nBRDA:1,0,0,1\nBRDA:1,0,1,{taken}\nend_of_record\n"
        )
    };
    scratch.write("coverage.lcov", record("a", 0) + &record("b", 1));
    let verdict = scratch.parity(&["check", "--format=json"]).exits(1).json();
    assert_eq!(
        super::values(&verdict, "matched-branches"),
        json!({"src/a.js": "50%", "src/b.js": "0%"})
    );
}
