//! The limits that the docs state, each from both sides.

use super::{COBERTURA, LCOV};
use crate::support::{Run, Scratch};

const MIB: usize = 1 << 20;
/// Streaming readers notice a size at the end of a buffer, so theirs is exact only to this.
const BUFFER: usize = 128 << 10;

/// `validate` takes the file that `make` gives for `inside`, and refuses the one for `past`.
#[track_caller]
fn between(inside: usize, past: usize, message: &str, make: impl Fn(usize) -> String) {
    let project = Scratch::new(&[("inside", &make(inside)), ("past", &make(past))]);
    project.parity(&["validate", "inside"]).exits(0).prints("0 errors, 0 warnings");
    project.parity(&["validate", "past"]).exits(1).prints("]: past").prints(message);
}

#[track_caller]
fn up_to(limit: usize, message: &str, make: impl Fn(usize) -> String) {
    between(limit, limit + 1, message, make);
}

/// `text`, made `size` bytes long by a comment.
fn yaml_of_size(text: &str, size: usize) -> String {
    format!("{text}#{}", "x".repeat(size - text.len() - 1))
}

fn parity_json(extra: &str) -> String {
    format!(r#"{{"files":[{{"path":"a","lines":[{{"line":1,"coveredBy":["T"]}}]}}],"x":{extra}}}"#)
}

#[test]
fn the_length_of_a_line() {
    let message = "the line is larger than the limit of 1 MiB";
    up_to(MIB, message, |length| format!("TN:{}\n{LCOV}", "x".repeat(length - "TN:".len())));
    let block = ":1.1,2.1 1 1";
    up_to(MIB, message, |length| {
        format!("mode: set\n{}{block}\n", "x".repeat(length - block.len()))
    });
}

#[test]
fn line_numbers() {
    let limit = u32::MAX as usize;
    up_to(limit, "4294967296", |line| LCOV.replace("DA:2", &format!("DA:{line}")));
    up_to(limit, "4294967296", |line| COBERTURA.replace("\"2\"", &format!("\"{line}\"")));
    up_to(limit, "4294967296", |line| parity_json("0").replace(":1,", &format!(":{line},")));
}

#[test]
fn line_numbers_of_gcovr_and_opencover() {
    let limit = u32::MAX as usize;
    up_to(limit, "4294967296", |line| {
        format!(
            r#"{{"files": [{{"file": "a", "lines": [{{"line_number": {line}, "count": 1}}]}}]}}"#
        )
    });
    up_to(limit, "4294967296", |line| {
        format!(
            "<CoverageSession><Module><Files><File uid='1' fullPath='a'/></Files><Classes><Method><SequencePoints>\
            <SequencePoint vc='1' sl='{line}' fileid='1'/></SequencePoints></Method></Classes></Module></CoverageSession>"
        )
    });
}

#[test]
fn limits_hold_for_all_inputs_together() {
    let profile = |name: &str| format!("mode: set\n{name}.go:1.1,10000001.1 1 1\n");
    let branches = |name: &str| {
        COBERTURA
            .replace("src/a", name)
            .replace(r#"hits="3""#, r#"hits="3" condition-coverage="0% (1/5000001)""#)
    };
    for (make, message) in [
        (&profile as &dyn Fn(&str) -> String, "limit of 20000000"),
        (&branches, "limit of 10000000"),
    ] {
        let project = Scratch::new(&[]);
        (0..8).for_each(|index| project.write(format!("many/{index}"), make(&format!("f{index}"))));
        for inputs in ["many", "many/0 many/1"] {
            let script = format!("ulimit -v 2000000; exec \"$0\" convert {inputs} --to=lcov");
            let mut capped = project.command("sh", &["-c", &script, env!("CARGO_BIN_EXE_parity")]);
            Run::of(&mut capped).exits(2).says(message);
        }
    }
}

#[test]
fn the_nesting_of_nunit_suites() {
    up_to(100, "suites nest deeper than the limit of 100", |depth| {
        let (start, end) = ("<test-suite>".repeat(depth - 1), "</test-suite>".repeat(depth - 1));
        format!("<test-run>{start}<test-case name='a' result='Passed'/>{end}</test-run>")
    });
}

#[test]
fn the_properties_that_trx_results_share() {
    between(255, 256, "larger than the limit of 256 MiB", |count| {
        let results = "<UnitTestResult testId='1' testName='a' outcome='Passed'/>".repeat(count);
        let property =
            format!("<Property><Key>k</Key><Value>{}</Value></Property>", "x".repeat(MIB));
        format!(
            "<TestRun><Results>{results}</Results><TestDefinitions><UnitTest id='1'>\
            <Properties>{property}</Properties></UnitTest></TestDefinitions></TestRun>"
        )
    });
}

#[test]
fn the_lines_that_go_blocks_span() {
    up_to(20_000_000, "more lines than the limit of 20000000", |lines| {
        format!("mode: set\na.go:1.1,{lines}.1 1 1\n")
    });
}

#[test]
fn the_depth_of_xml() {
    up_to(256, "deeper than the limit of 256", |depth| {
        let nest = "<x>".repeat(depth - 1) + &"</x>".repeat(depth - 1);
        COBERTURA.replace("</coverage>", &format!("{nest}</coverage>"))
    });
}

#[test]
fn the_size_of_a_run_of_xml_text() {
    between(64 * MIB - BUFFER, 64 * MIB + BUFFER, "larger than the limit of 64 MiB", |size| {
        COBERTURA.replace("</coverage>", &format!("{}</coverage>", "x".repeat(size)))
    });
}

#[test]
fn branches_given_as_a_number() {
    up_to(10_000_000, "more branches than the limit of 10000000", |total| {
        let branches = format!(r#"hits="3" branch="true" condition-coverage="0% (1/{total})""#);
        COBERTURA.replace(r#"hits="3""#, &branches)
    });
}

#[test]
fn cobertura_sources() {
    up_to(1000, "limit of 1000", |count| {
        let sources: String = (0..count).map(|n| format!("<source>/s{n}</source>")).collect();
        COBERTURA.replace("<packages>", &format!("<sources>{sources}</sources><packages>"))
    });
}

#[test]
fn the_depth_of_json() {
    up_to(100, "deeper than the limit of 100", |depth| {
        parity_json(&("[".repeat(depth - 1) + &"]".repeat(depth - 1)))
    });
}

#[test]
fn the_size_of_a_json_string() {
    between(16 * MIB, 16 * MIB + BUFFER, "larger than the limit of 16 MiB", |size| {
        parity_json(&format!("\"{}\"", "x".repeat(size)))
    });
}

#[test]
fn the_nesting_of_suites() {
    for (open, close) in [("", ""), ("<testsuites>", "</testsuites>")] {
        up_to(100, "suites nest deeper than the limit of 100", |depth| {
            let (start, end) = ("<testsuite>".repeat(depth), "</testsuite>".repeat(depth));
            format!("{open}{start}<testcase name='a'/>{end}{close}")
        });
    }
}

#[test]
fn the_other_attributes_of_a_junit_tag() {
    up_to(1000, "more attributes than the limit of 1000", |count| {
        let attributes: String = (0..count).map(|n| format!(" a{n}=''")).collect();
        format!("<testsuite><testcase name='a'{attributes}/></testsuite>")
    });
}

#[test]
fn the_requirements_of_one_case() {
    up_to(10_000, "longer than the limit of 10000", |count| {
        let ids = Vec::from_iter((0..count).map(|n| n.to_string())).join(",");
        let case = format!("<testcase name='a' roboticks.confirms='{ids}'/>");
        format!("<testsuite roboticks_schema_version='1'>{case}</testsuite>")
    });
}

#[test]
fn the_size_of_a_config() {
    up_to(MIB, "larger than the limit of 1 MiB", |size| {
        yaml_of_size("structure:\n  - name: App\n    paths: {source: src, test: tests}\n", size)
    });
}

#[test]
fn the_size_of_a_requirements_file() {
    let project = Scratch::new(&[("junit.xml", "<testsuite><testcase name='a'/></testsuite>")]);
    let trace = |size: usize| {
        let (start, end) = (r#"[{"external_id": "A", "title": "a""#, "}]");
        project.write("r.json", [start, &" ".repeat(size - start.len() - end.len()), end].concat());
        project.parity(&["trace", "junit.xml", "--requirements", "r.json"])
    };
    trace(32 * MIB).exits(1).prints("1 gap");
    trace(32 * MIB + 1).exits(2).says("r.json: the file is larger than the limit of 32 MiB");
}

#[test]
fn the_length_of_a_run_id() {
    let project = Scratch::new(&[("junit.xml", "<testsuite><testcase name='a'/></testsuite>")]);
    let ingest = |length| {
        project.parity(&["ingest", "junit.xml", "--store", "runs", "--run-id", &"x".repeat(length)])
    };
    ingest(200).exits(0);
    ingest(201).exits(2).says("longer than 200 bytes");
}

#[test]
fn the_problems_that_are_listed() {
    for (count, is_cut) in [(1000, false), (1001, true)] {
        let lcov = format!("SF:a\n{}end_of_record\n", "DA:1,x\n".repeat(count));
        let run = Scratch::new(&[("bad", &lcov)]).parity(&["validate", "bad"]).exits(1);
        assert_eq!(run.stdout.matches("]: bad:").count(), 1000);
        assert_eq!(run.stdout.contains("only the first 1000"), is_cut);
    }
}
