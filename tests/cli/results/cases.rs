//! Real runners' JUnit with known answers, from `fixtures/junit`.

use std::collections::BTreeMap;
use std::fs;

use parity_core::artifact::{Artifact, validate};
use parity_core::results::Strictness;
use serde_json::{Value, json};

use crate::support::{Run, Scratch, cases, repository};

/// Each case's facts, and a project that holds its `junit.xml`.
fn all() -> impl Iterator<Item = (Value, Scratch)> {
    cases("junit").into_iter().map(|folder| {
        let project = Scratch::copy_of(&folder);
        (project.json("case.json"), project)
    })
}

fn whole() -> impl Iterator<Item = (Value, Scratch)> {
    all().filter(|(facts, _)| facts["refuse"] != true)
}

fn results(project: &Scratch, input: &str) -> Run {
    project.parity(&["convert", input, "--to", "results"])
}

#[test]
fn every_case_gives_its_known_results() {
    for (facts, project) in all() {
        let run = results(&project, "junit.xml");
        if facts["refuse"] == true {
            run.exits(2).says("junit.xml").says("cut off");
            continue;
        }
        let converted = run.exits(0).json();
        let tests = converted.as_array().unwrap();
        for (status, count) in facts["counts"].as_object().unwrap() {
            let found = tests.iter().filter(|test| status == "total" || test["result"] == *status);
            assert_eq!(*count, found.count(), "{status} in {facts}");
        }
        if let Some(durations) = facts["durations_ms"].as_array() {
            assert!(tests.iter().map(|test| &test["duration_ms"]).eq(durations), "{facts}");
        }
        for (nodeid, links) in facts["roboticks"]["tests"].as_object().into_iter().flatten() {
            let test = tests.iter().find(|test| test["nodeid"] == *nodeid).unwrap();
            let mut attached = BTreeMap::<_, Vec<_>>::new();
            for file in test["artifacts"]["attachments"].as_array().unwrap() {
                attached.entry(file["kind"].as_str().unwrap()).or_default().push(&file["path"]);
            }
            assert_eq!(test["confirms"], *links.get("confirms").unwrap_or(&json!([])));
            assert_eq!(test["tags"], *links.get("tags").unwrap_or(&json!([])));
            assert_eq!(test["deadline_ms"], links["deadlineMs"]);
            assert_eq!(json!(attached), *links.get("attach").unwrap_or(&json!({})));
        }
    }
}

#[test]
fn every_case_is_a_fixed_point_through_xml_that_another_parser_reads() {
    const COUNT: &str = "import xml.etree.ElementTree as E; print(len(E.parse('again.xml').findall('.//testcase')))";
    for (facts, project) in whole() {
        project.write("first.json", results(&project, "junit.xml").exits(0).stdout);
        project.parity(&["convert", "first.json", "--to", "junit", "-o", "again.xml"]).exits(0);
        assert_eq!(results(&project, "again.xml").exits(0).stdout, project.read("first.json"));
        let counted = Run::of(&mut project.command("python3", &["-c", COUNT])).exits(0).json();
        assert_eq!(counted, facts["counts"]["total"]);
    }
}

#[test]
fn every_case_is_valid_and_no_prefix_is() {
    for (facts, project) in whole() {
        let bytes = fs::read(project.path("junit.xml")).unwrap();
        let validated = |bytes| validate(Artifact::file("junit.xml", bytes), Strictness::Lenient);
        let all = validated(&bytes[..]);
        assert_eq!((all.valid, all.format), (true, Some("junit")), "{facts}");
        let last = bytes.iter().rposition(|byte| *byte == b'>').unwrap();
        for end in (0..=last).filter(|end| *end < 60 || end + 30 > last || end % 37 == 0) {
            assert!(!validated(&bytes[..end]).valid, "cut at {end}: {facts}");
        }
    }
}

#[test]
fn totals_equal_the_generators() {
    let project = Scratch::new(&[]);
    let script = repository().join("tests/bench/generate.py");
    let arguments = [script.to_str().unwrap(), "data", "--scale", "0.01"];
    Run::of(&mut project.command("python3", &arguments)).exits(0);
    let truth = &project.json("data/truth.json")["junit.xml"];
    let converted = results(&project, "data/junit.xml").exits(0).json();
    let tests = || converted.as_array().unwrap().iter();
    for (status, total) in
        [("passed", "pass"), ("failed", "fail"), ("error", "error"), ("skipped", "skip")]
    {
        assert_eq!(truth[total], tests().filter(|test| test["result"] == status).count());
    }
    let time: u64 = tests().map(|test| test["duration_ms"].as_u64().unwrap()).sum();
    assert_eq!(truth["time_ms"], time);
}
