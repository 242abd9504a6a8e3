//! What other tools need of the formats that we write.

use crate::support::Scratch;

fn convert(path: &str, records: &str, to: &str) -> String {
    let lcov = format!("SF:{path}\n{}\nend_of_record\n", records.replace(' ', "\n"));
    let project = Scratch::new(&[("in", &lcov), (path, "")]);
    project.parity(&["convert", "in", "--to", to]).exits(0).stdout
}

#[test]
fn lcov_has_nothing_that_genhtml_2_stops_at() {
    for (path, records, expected) in [
        // A function must stand on an executable line, and not on that of another.
        ("a.js", "FN:1,f FN:2,g FN:9,h DA:2,1 DA:3,0", "FN:2,g FN:3,f FN:3,h"),
        ("a.js", "FN:1,f FN:2,f FN:3, DA:1,1 DA:2,1 DA:3,1", "FN:1,f FN:2,f@2 FN:3,@3"),
        ("a.js", "FN:1,f FN:2,f FN:3,f@2 DA:1,1 DA:2,1 DA:3,1", "FN:1,f FN:2,f@2@2 FN:3,f@2"),
        // In C and Java it would be taken to last until the next one.
        ("A.java", "FN:1,f FN:2,g FNDA:1,f DA:1,1 DA:2,0 DA:3,0 DA:5,1", "FN:1,f FN:2,3,g"),
        (
            "a.js",
            "BRDA:1,0,0,1 BRDA:2,0,0,0 BRDA:2,0,1,1 DA:1,1 DA:3,1",
            "BRDA:1,0,0,1 BRDA:1,1,0,0 BRDA:1,1,1,1",
        ),
    ] {
        let written = convert(path, records, "lcov");
        let details =
            written.lines().filter(|line| line.starts_with("FN:") || line.starts_with("BRDA:"));
        assert_eq!(details.collect::<Vec<_>>().join(" "), expected);
    }
}

#[test]
fn clover_has_a_date_and_two_outcomes_for_codecov() {
    let records = "BRDA:1,0,0,1 BRDA:1,0,1,1 BRDA:2,0,0,0 BRDA:2,0,1,1 BRDA:3,0,0,- BRDA:3,0,1,- DA:1,2 DA:2,1 DA:3,0";
    let written = convert("a.js", records, "clover");
    let expected = r#"<?xml version="1.0" encoding="UTF-8"?>
<coverage generated="4102444800">
  <project timestamp="0">
    <file name="a.js">
      <line num="1" type="cond" truecount="1" falsecount="1" conditionals="2" coveredconditionals="2" count="2"/>
      <line num="2" type="cond" truecount="1" falsecount="0" conditionals="2" coveredconditionals="1" count="1"/>
      <line num="3" type="cond" truecount="0" falsecount="0" conditionals="2" coveredconditionals="0" count="0"/>
"#;
    assert_eq!(written.split("      <metrics").next(), Some(expected));
}

#[test]
fn cobertura_tells_namesakes_apart_for_jenkins() {
    let written = convert("a.js", "FN:1,f FN:2,f DA:1,1 DA:2,1", "cobertura");
    let methods = written
        .lines()
        .filter_map(|line| line.trim().strip_prefix("<method ")?.split(" line-rate").next());
    assert_eq!(
        methods.collect::<Vec<_>>(),
        [r#"name="f" signature="""#, r#"name="f" signature="@2""#]
    );
}
