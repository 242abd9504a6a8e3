//! Each row of the handshake, and each property of the wire contract.

use serde_json::{Value, json};

use super::{read, read_as, refusal, to_value};
use crate::formats::results::Strictness;

const NODEID: (&str, &str) = ("roboticks.nodeid", "t.py::a");
const CONFIRMS: (&str, &str) = ("roboticks.confirms", "REQ-1");
const FILE: (&str, &str) = ("roboticks.attach.logs", "a.log");
const UNKNOWN: (&str, &str) = ("roboticks.shiny", "yes");

fn properties(list: &[(&str, &str)]) -> String {
    let one = |(name, value): &(_, _)| format!("<property name='{name}' value='{value}'/>");
    format!("<properties>{}</properties>", list.iter().map(one).collect::<String>())
}

fn suite(version: Option<&str>, of_case: &[(&str, &str)]) -> String {
    let of_suite =
        properties(version.map(|version| ("roboticks_schema_version", version)).as_slice());
    let case = format!("<testcase classname='t' name='a'>{}</testcase>", properties(of_case));
    format!("<testsuite name='s'>{of_suite}{case}</testsuite>")
}

fn first(xml: &str, strictness: Strictness) -> (Value, Vec<&'static str>) {
    let (results, codes) = read_as(xml, strictness);
    (to_value(&results)[0].take(), codes)
}

fn lenient(version: Option<&str>, of_case: &[(&str, &str)]) -> (Value, Vec<&'static str>) {
    first(&suite(version, of_case), Strictness::Lenient)
}

#[test]
fn version_two_links_and_keeps_unknown_properties() {
    let (case, codes) = lenient(Some("2"), &[NODEID, CONFIRMS, UNKNOWN]);
    assert_eq!((&case["nodeid"], &case["confirms"]), (&json!("t.py::a"), &json!(["REQ-1"])));
    assert_eq!(case["properties"], json!([{"name": "roboticks.shiny", "value": "yes"}]));
    assert!(codes.is_empty());
}

#[test]
fn version_two_warns_of_a_missing_nodeid_and_strict_makes_it_an_error() {
    for strictness in [Strictness::Lenient, Strictness::Strict] {
        let (xml, mut problems) = (suite(Some("2"), &[CONFIRMS]), crate::Problems::default());
        let results = super::read_junit(&mut xml.as_bytes(), strictness, &mut problems).unwrap();
        assert_eq!(results.cases[0].links().confirms, ["REQ-1".into()]);
        assert_eq!(problems.has_errors(), strictness == Strictness::Strict);
        assert!(problems.into_vec()[0].message.starts_with("t::a has no roboticks.nodeid"));
    }
}

#[test]
fn version_one_links_without_a_nodeid() {
    let (case, codes) = lenient(Some("1"), &[NODEID, CONFIRMS, FILE]);
    assert_eq!((&case["nodeid"], &case["confirms"]), (&Value::Null, &json!(["REQ-1"])));
    assert_eq!(case["artifacts"]["attachments"][0]["path"], "a.log");
    assert_eq!(case["properties"][0]["name"], "roboticks.nodeid");
    assert!(codes.is_empty());
}

#[test]
fn a_newer_version_warns_and_drops_only_unknown_properties_of_the_contract() {
    for version in ["3", "99999999999999999999999"] {
        let (case, codes) = lenient(Some(version), &[NODEID, CONFIRMS, UNKNOWN, ("ticket", "7")]);
        assert_eq!((&case["nodeid"], &case["confirms"]), (&json!("t.py::a"), &json!(["REQ-1"])));
        assert_eq!(case["properties"], json!([{"name": "ticket", "value": "7"}]));
        assert_eq!((&case["schema_version"], codes), (&json!(2), vec!["newer-version"]));
    }
}

#[test]
fn version_zero_or_no_whole_number_is_refused_wherever_it_stands() {
    for version in ["0", "00", "-1", "2.0", "two", ""] {
        let attribute = format!("<testsuites roboticks_schema_version='{version}'/>");
        for xml in [suite(Some(version), &[]), attribute] {
            assert_eq!(refusal(&xml).code, "unsupported-version", "{xml}");
        }
    }
    assert!(refusal(&suite(Some("0"), &[])).message.contains("version 0"));
}

#[test]
fn stock_junit_is_unlinked_and_quiet() {
    let (case, codes) = lenient(None, &[("ticket", "7")]);
    assert_eq!((&case["confirms"], codes), (&json!([]), vec![]));
    assert_eq!(case["opens_suites"], json!([{}]));
}

#[test]
fn a_missing_version_is_inferred_with_one_warning() {
    let xml = format!(
        "<testsuites>{}{}</testsuites>",
        suite(None, &[NODEID, CONFIRMS]),
        suite(None, &[CONFIRMS])
    );
    let (results, codes) = read(&xml);
    assert_eq!(codes, ["missing-version"]);
    let versions: Vec<_> = results.suites.iter().map(|suite| &*suite.properties[0].value).collect();
    assert_eq!(versions, ["2", "1"]);
    assert!(results.cases.iter().all(|case| case.links().confirms.len() == 1));
}

#[test]
fn strict_links_nothing_without_a_version() {
    let (case, codes) = first(&suite(None, &[NODEID, CONFIRMS]), Strictness::Strict);
    assert_eq!((&case["nodeid"], &case["confirms"]), (&Value::Null, &json!([])));
    assert_eq!((case["properties"].as_array().unwrap().len(), codes), (2, vec!["missing-version"]));
}

#[test]
fn a_version_reaches_inner_suites_from_any_place_and_no_sibling() {
    let inner = suite(None, &[NODEID, CONFIRMS]);
    let late = properties(&[("roboticks_schema_version", " 2 ")]);
    for (xml, links) in [
        (format!("<testsuites roboticks_schema_version='2'>{inner}</testsuites>"), 1),
        (format!("<testsuites roboticks-schema-version='2'>{inner}</testsuites>"), 1),
        (format!("<testsuites>{late}{inner}</testsuites>"), 1),
        (format!("<testsuite>{inner}{late}</testsuite>"), 1),
        (format!("<testsuites>{inner}<testsuite>{late}</testsuite></testsuites>"), 0),
    ] {
        let (case, _) = first(&xml, Strictness::Strict);
        assert_eq!(case["confirms"].as_array().unwrap().len(), links, "{xml}");
    }
}

#[test]
fn every_property_of_the_contract_is_read() {
    for mcap in ["roboticks.mcap.path", "roboticks.mcap"] {
        let (case, codes) = lenient(
            Some("2"),
            &[
                NODEID,
                NODEID,
                ("roboticks.confirms", " REQ-1, REQ-2,,"),
                ("roboticks.confirms", "REQ-3,REQ-1"),
                ("roboticks.tags", "a b,c"),
                ("roboticks.deadline_ms", "100"),
                ("roboticks.requires_sim", "gazebo:gpu"),
                ("roboticks.fault_injection", r#"[{"topic": "/scan", "rate": 0.5}]"#),
                (mcap, "run.mcap"),
                FILE,
                FILE,
            ],
        );
        let file = json!({"kind": "logs", "key": null, "path": "a.log"});
        for (member, expected) in [
            ("confirms", json!(["REQ-1", "REQ-2", "REQ-3"])),
            ("tags", json!(["a b", "c"])),
            ("deadline_ms", json!(100)),
            ("requires_sim", json!("gazebo:gpu")),
            ("fault_injection", json!([{"topic": "/scan", "rate": 0.5}])),
            (
                "artifacts",
                json!({"mcap": "run.mcap", "stdout": null, "stderr": null, "attachments": [file, file]}),
            ),
            ("properties", Value::Null),
        ] {
            assert_eq!(case[member], expected, "{member}");
        }
        assert!(codes.is_empty());
    }
}

#[test]
fn a_malformed_property_warns_and_keeps_its_text() {
    let deep = "[".repeat(99) + &"]".repeat(99);
    for (name, value) in [
        ("roboticks.deadline_ms", "soon"),
        ("roboticks.deadline_ms", "-5"),
        ("roboticks.fault_injection", "{drop"),
        ("roboticks.fault_injection", "1],[2"),
        ("roboticks.fault_injection", &deep),
        ("roboticks.attach.logs", ""),
        ("roboticks.nodeid", "another"),
    ] {
        let (case, codes) = lenient(Some("2"), &[NODEID, (name, value)]);
        assert_eq!(case["properties"], json!([{"name": name, "value": value}]));
        assert_eq!((&case["deadline_ms"], codes), (&Value::Null, vec!["malformed-property"]));
    }
}

#[test]
fn a_link_on_a_suite_links_no_case() {
    let xml = format!("<testsuite>{}<testcase name='a'/></testsuite>", properties(&[CONFIRMS]));
    let (case, codes) = first(&xml, Strictness::Lenient);
    assert_eq!((&case["confirms"], codes), (&json!([]), vec!["misplaced-property"]));
}
