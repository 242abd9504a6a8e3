use serde_json::json;

use super::project;
use crate::support::Scratch;

fn shared() -> Scratch {
    let scratch = project(&[("a", &[1, 2, 3]), ("z", &[1, 2])]);
    scratch.write(
        "coverage.lcov",
        scratch.read("coverage.lcov")
            + "TN:test/a.test.js\nSF:src/z.js\nDA:2,1\nDA:3,1\nend_of_record\n",
    );
    scratch
}

#[test]
fn lists_own_tests_first_for_a_file_or_a_line() {
    let scratch = shared();
    let files = |place| {
        scratch
            .parity(&["who", place])
            .exits(0)
            .stdout
            .lines()
            .map(|line| line.split('\t').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(files("src/z.js"), ["test/z.test.js", "test/a.test.js"]);
    assert_eq!(files("src/z.js:1"), ["test/z.test.js"]);
    assert_eq!(files("src\\z.js:3"), ["test/a.test.js"]);
    assert_eq!(
        scratch.parity(&["who", "src/z.js:3", "--format=json"]).exits(0).json(),
        json!({"source": "src/z.js", "line": 3, "tests": [{"name": "test/a.test.js", "file": "test/a.test.js", "own": false}]})
    );
}

#[test]
fn tells_no_test_from_no_answer() {
    let scratch = shared();
    scratch.parity(&["who", "src/z.js:4"]).exits(1).says("No test covers src/z.js:4");
    scratch.parity(&["who", "src/z.js:9"]).exits(1).says("line 9 is not executable");
    scratch.parity(&["who", "src/y.js"]).exits(2).says("not a file of the project");
    scratch.write("coverage.lcov", "SF:src/z.js\nDA:1,1\nend_of_record\n");
    scratch.parity(&["who", "src/z.js"]).exits(2).says("names no tests");
}
