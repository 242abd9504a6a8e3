//! Real tools' output with known answers, from `fixtures/coverage`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use parity_core::artifact::{Artifact, validate};
use serde_json::{Value, json};

use crate::support::{Run, Scratch, cases, fixture};

struct Case {
    facts: Value,
    artifact: String,
    project: Scratch,
}

impl Case {
    fn open(folder: &Path) -> Self {
        let facts: Value =
            serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
        let artifact = folder.join(facts["artifact"].as_str().unwrap()).to_str().unwrap().into();
        let project = facts["project"].as_str().map(|name| fixture("projects").join(name));
        Self { project: Scratch::copy_of(project.as_deref().unwrap_or(folder)), facts, artifact }
    }

    fn convert(&self, flags: &[&str]) -> Run {
        self.project.parity(&[&["convert", &self.artifact], flags].concat()).exits(0)
    }

    fn convert_as_recorded(&self, flags: &[&str]) -> Run {
        self.convert(
            &[flags, &["--recorded-root", self.facts["recordedRoot"].as_str().unwrap()]].concat(),
        )
    }

    fn assert_report(&self, run: &Run) {
        let listed =
            ["files", "runFiles"].into_iter().filter_map(|key| self.facts[key].as_object());
        let mut known: BTreeMap<_, _> = listed.flatten().collect();
        known.retain(|path, file| {
            let is_ambiguous = self.facts["ambiguousFiles"]
                .as_array()
                .is_some_and(|paths| paths.contains(&json!(path)));
            let is_dropped = is_ambiguous && !run.stdout.contains(*path) && !run.stderr.is_empty();
            file["totalExecutableLines"] != 0 && !is_dropped
        });
        let files = known.iter().map(|(path, file)| {
            json!({"path": path, "totalExecutableLines": file["totalExecutableLines"], "coveredLines": file["coveredLines"]})
        });
        let expected = json!({"version": 1, "test": "T", "files": files.collect::<Vec<_>>()});
        assert_eq!(run.json(), expected, "{}", self.artifact);
    }
}

fn all() -> impl Iterator<Item = Case> {
    cases("coverage").into_iter().map(|folder| Case::open(&folder))
}

#[test]
fn every_case_gives_its_known_lines() {
    let flags = ["--to", "report", "--test", "T"];
    for case in all() {
        case.assert_report(&case.convert_as_recorded(&flags));
        if case.facts["project"].is_string() {
            case.assert_report(&case.convert(&flags));
        }
    }
}

#[test]
fn every_case_that_names_tests_gives_their_lines() {
    for case in all().filter(|case| case.facts["tests"].is_object()) {
        let converted = case.convert_as_recorded(&["--to", "parity-json"]).json();
        for (test, expected) in case.facts["tests"].as_object().unwrap() {
            let mut found = BTreeMap::<_, Vec<_>>::new();
            for file in converted["files"].as_array().unwrap() {
                for line in file["lines"].as_array().unwrap() {
                    if line["coveredBy"].as_array().unwrap().contains(&json!(test)) {
                        found
                            .entry(file["path"].as_str().unwrap())
                            .or_default()
                            .push(&line["line"]);
                    }
                }
            }
            assert_eq!(&json!(found), expected, "{test} in {}", case.artifact);
        }
    }
}

#[test]
fn every_case_is_valid_and_no_prefix_of_its_xml_or_json_is() {
    for case in all() {
        let validation = case.project.parity(&["validate", &case.artifact, "--format=json"]);
        assert_eq!(validation.exits(0).json()["artifacts"][0]["format"], case.facts["format"]);
        if case.artifact.ends_with(".xml") || case.artifact.ends_with(".json") {
            let bytes = fs::read(&case.artifact).unwrap();
            let whole = bytes.trim_ascii_end().len();
            // Every cut near either end, and a spread between them, keeps the test quick.
            for end in (0..whole).filter(|end| *end < 150 || end + 40 > whole || end % 211 == 0) {
                let prefix = validate(Artifact::file("prefix", &bytes[..end]), Default::default());
                assert!(!prefix.valid, "{} cut at {end}", case.artifact);
            }
        }
    }
}

#[test]
fn json_reports_keep_their_branches_and_functions() {
    let lcov = |name| Case::open(&fixture("coverage").join(name)).convert(&["--to", "lcov"]);
    lcov("coveragepy-branch-json")
        .prints("FN:8,Entry.is_debit\n")
        .prints("FNDA:0,Entry.is_debit\nFNDA:1,Book.__init__\n")
        .prints("BRDA:19,0,0,0\nBRDA:19,0,1,1\n");
    // Jest wrote both reports in one run.
    assert_eq!(lcov("jest-json").stdout, lcov("jest-lcov").stdout);
}

#[test]
fn other_tools_accept_what_we_write() {
    let case = Case::open(&fixture("coverage/coveragepy-branch-json"));
    let tool = |program, arguments| Run::of(&mut case.project.command(program, arguments)).exits(0);
    let files = || case.facts["files"].as_object().unwrap().values();
    let total: u64 = files().map(|file| file["totalExecutableLines"].as_u64().unwrap()).sum();
    let covered: usize = files().map(|file| file["coveredLines"].as_array().unwrap().len()).sum();

    case.convert(&["--to", "lcov", "-o", "out.info"]);
    tool("genhtml", &["out.info", "-o", "html"]).prints(&format!("({covered} of {total} lines)"));
    case.convert(&["--to", "cobertura", "-o", "out.xml"]);
    let shown = tool("pycobertura", &["show", "--format", "json", "out.xml"]).json();
    assert_eq!(shown["total"]["Stmts"], total);
}
