//! A team's own rules.

use serde_json::json;

use super::{project, values};
use crate::support::Scratch;

const ANSWER: &str = r#"[{"source": "src/a.js", "passed": true, "value": 7}, {"source": "src/b.js", "passed": false, "message": "b is banned"}]"#;

fn with_rule(script: &str) -> Scratch {
    let scratch = project(&[("a", &[1, 2, 3]), ("b", &[1, 2, 3, 4])]);
    scratch.edit("parity.yaml", "75}]", "75}, {name: custom, id: no-b, command: sh rule}]");
    scratch.write("rule", script);
    scratch
}

#[test]
fn it_reads_every_source_once_and_its_failures_can_be_baselined() {
    let scratch = with_rule(&format!("cat >> ../input; echo '{ANSWER}'"));
    let verdict = scratch.parity(&["check", "--format=json"]).exits(1).json();
    assert_eq!(values(&verdict, "no-b"), json!({"src/a.js": "7", "src/b.js": "N"}));
    assert_eq!(
        scratch.json("../input")["files"][0],
        json!({"source": "src/a.js", "tests": ["test/a.test.js"], "coverage": 75, "matched_coverage": 75,
            "matched_functions": null, "matched_branches": null, "changed_coverage": null, "missed_lines": [4]})
    );
    scratch.parity(&["check"]).exits(1).prints("no-b").prints("b is banned");
    scratch.parity(&["check", "--update-baseline"]).exits(0);
    scratch.parity(&["check"]).exits(0);
}

#[test]
fn anything_but_one_answer_for_each_source_is_an_error() {
    let passing = ANSWER.replace("false", "true");
    for (script, message) in [
        (format!("echo '{passing}'; echo oops >&2; exit 3"), "failed with exit status: 3 oops"),
        ("echo fine".into(), "printed no valid answer"),
        ("echo '[]'".into(), "gave no answer for src/a.js, src/b.js"),
        (format!("echo '{}'", passing.replace("b.js", "a.js")), "answered twice for `src/a.js`"),
        (format!("echo '{}'", passing.replace("b.js", "c.js")), "which it was not given"),
        (format!("echo '{}'", passing.replace("true", "\"yes\"")), "printed no valid answer"),
        ("yes".into(), "printed more than 64 MiB"),
    ] {
        with_rule(&script).parity(&["check"]).exits(1).says("the custom rule `no-b`").says(message);
    }
    let scratch = with_rule("sleep 60");
    scratch.edit("parity.yaml", "structure:", "test: {timeout: 0.1}\nstructure:");
    scratch.parity(&["check"]).exits(1).says("timed out after 0.1 s");
}
