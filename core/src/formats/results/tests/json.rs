//! Test-result JSON that Parity did not write itself.

use serde_json::json;

use super::{from_json, read_as, to_junit, to_value};
use crate::formats::results::Strictness;

#[test]
fn the_members_of_the_contract_are_enough() {
    let artifacts = json!({"mcap": "k/a.mcap", "stdout": "k/out", "stderr": null,
        "attachments": [{"kind": "logs", "key": "k/a.log", "path": "k/a.log"}]});
    let input = json!([{"schema_version": 2, "test_id": "a::b::c", "nodeid": "n", "result": "failed",
        "duration_ms": 82, "confirms": ["REQ-1"], "artifacts": artifacts, "theirs": 1}]);
    let (results, problems) = from_json(&input.to_string());
    assert_eq!(problems, []);
    assert_eq!(to_value(&results)[0]["artifacts"], artifacts);
    let (again, codes) = read_as(&to_junit(&results), Strictness::Strict);
    let again = to_value(&again);
    for member in ["test_id", "nodeid", "result", "duration_ms", "confirms"] {
        assert_eq!(again[0][member], input[0][member]);
    }
    assert!(codes.is_empty());
}

#[test]
fn every_fault_is_listed_with_its_pointer() {
    let sound = r#""schema_version":2,"test_id":"a::b","result":"passed""#;
    let input = format!(
        r#"[{{"schema_version":2,"result":"green","duration_ms":1.5,"tags":[1]}}, 7,
        {{{sound},"result":"failed"}},
        {{{sound},"nodeid":"n","nodeid_slug":"0","classname":"x","messages":[{{"kind":"failure"}}]}},
        {{{sound},"attributes":[{{"name":"a b","value":""}}],"confirms":["A,B"],"duration_ns":9}},
        {{"schema_version":0,"test_id":"","result":"passed"}}]"#
    );
    let problems = from_json(&input).1;
    assert!(problems.iter().all(|problem| problem.is_error()));
    let places: Vec<_> =
        problems.iter().map(|one| one.location.as_ref().unwrap().to_string()).collect();
    assert_eq!(
        places.join(" "),
        "/0/test_id /0/duration_ms /0/result /0/tags/0 /1 /2/result /3/classname /3/nodeid_slug \
         /3/result /4/duration_ms /4/confirms /4/attributes /5/schema_version"
    );
}

#[test]
fn a_filtered_array_keeps_its_suites_apart() {
    let case = |suite| json!({"schema_version": 2, "test_id": "a::b", "result": "passed", "suite": suite, "parent_suites": ["all"]});
    let (results, _) = from_json(&json!([case("x"), case("y"), case("x")]).to_string());
    let suites: Vec<_> = results.suites.iter().map(|suite| (&*suite.name, suite.parent)).collect();
    assert_eq!(suites, [("all", None), ("x", Some(0)), ("y", Some(0))]);
    assert_eq!(results.cases.iter().map(|case| case.suite).collect::<Vec<_>>(), [1, 2, 1]);
}
