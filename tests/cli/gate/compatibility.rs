//! Projects with the answer that `parity check` must give, most of them recorded from the PHP tool.

use serde_json::Value;

use crate::support::{Scratch, cases};

/// Members may be added, and the wording of an error is ours.
#[track_caller]
fn assert_contains(actual: &Value, expected: &Value, place: &str) {
    match expected {
        Value::Object(members) => members.iter().for_each(|(name, value)| {
            assert_contains(&actual[name], value, &format!("{place}/{name}"))
        }),
        Value::Array(items) => {
            assert_eq!(actual.as_array().map(Vec::len), Some(items.len()), "{place}");
            items.iter().enumerate().for_each(|(index, item)| {
                assert_contains(&actual[index], item, &format!("{place}/{index}"))
            });
        }
        Value::String(_) if place.ends_with("/error") => assert!(actual.is_string(), "{place}"),
        Value::Number(_) => assert_eq!(actual.as_f64(), expected.as_f64(), "{place}"),
        _ => assert_eq!(actual, expected, "{place}"),
    }
}

#[test]
fn every_project_gets_its_answer_however_its_config_was_saved() {
    let cases = cases("compat");
    assert_eq!(cases.len(), 27);
    for (case, from_windows) in cases.iter().flat_map(|case| [(case, false), (case, true)]) {
        let scratch = Scratch::copy_of(case);
        if from_windows {
            scratch.write(
                "parity.yaml",
                format!("\u{feff}{}", scratch.read("parity.yaml").replace('\n', "\r\n")),
            );
        }
        let expected = scratch.json("expected.json");
        let arguments: Vec<_> = expected["args"]
            .as_array()
            .unwrap()
            .iter()
            .map(|word| word.as_str().unwrap())
            .collect();
        let run = scratch.parity(&arguments).exits(expected["exit"].as_i64().unwrap() as i32);
        match expected["message"].as_str() {
            Some(word) => assert!(
                run.stderr.contains(word) && run.json()["passed"] == false,
                "{case:?}: {run:?}"
            ),
            None => assert_contains(&run.json(), &expected["stdout"], &case.display().to_string()),
        }
    }
}
