//! What a person reads.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::{scripted, shop};
use crate::support::{Scratch, fixture};

#[test]
fn the_console_leads_from_packages_to_failures_to_the_verdict() {
    let project = Scratch::new(&[]);
    let log = fixture("gotest/multi-package/test_output.jsonl");
    let run = project.parity(&["go", "report", log.to_str().unwrap()]).exits(2);
    assert_eq!(run.stdout, include_str!("console.txt"));
}

#[test]
fn a_package_is_printed_while_go_still_runs() {
    let project =
        scripted("passing; for _ in $(seq 3000); do [ -f seen ] && exit; sleep 0.02; done; exit 9");
    let mut child =
        project.scripted_command(&[]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // The pipe closes after this line, as it does behind `head`.
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    project.write("seen", "");
    assert_eq!((line.as_str(), child.wait().unwrap().code()), ("ok    m  1 passed", Some(0)));
}

#[test]
fn output_stays_text_in_a_terminal_and_in_markdown() {
    let output = r"::error::forged \u001b[2J\n```\n<b>\n";
    let project = scripted(&format!(
        "event output 'Test<i>|' '{output}'; event fail 'Test<i>|'; event fail; exit 1"
    ));
    project.run_script(&[]).exits(1).prints(r"  │ ::error::forged \u{1b}[2J");
    let markdown = project.run_script(&["--format=markdown"]).exits(1);
    markdown.prints(r"### m Test&lt;i&gt;\| (failed)").prints("````text\n").prints("<b>\n````\n");
}

#[test]
fn quiet_colour_and_slowest_do_as_they_say() {
    let timed = |name, seconds| {
        format!(r#"echo '{{"Action":"pass","Package":"m","Test":"{name}","Elapsed":{seconds}}}'"#)
    };
    let project =
        scripted(&[timed("TestQuick", 1), timed("TestSlow", 2), "event pass".into()].join("\n"));
    let plain = project.run_script(&["--slowest=1"]).exits(0).prints("2.00s  TestSlow").stdout;
    assert!(!plain.contains("TestQuick") && !plain.contains('\x1b'));
    project.run_script(&["--color=always"]).prints("\x1b[32mok");
    assert!(
        project.run_script(&["--quiet"]).stdout.starts_with("Tests     2 passed in 1 package\n")
    );
}

#[test]
fn what_go_says_on_standard_error_explains_a_run_with_no_events() {
    Scratch::new(&[])
        .go("./absent -no-such=flag -count=x")
        .exits(2)
        .prints("Standard error")
        .prints("invalid value");
}

#[test]
fn a_failure_is_printed_before_its_package_ends_and_then_only_named() {
    let project = scripted(
        r"event output TestA/b '    a_test.go:3: token s3cret\n'; event fail TestA/b; event fail TestA
        for _ in $(seq 3000); do [ -f seen ] && event fail && exit 1; sleep 0.02; done; exit 9",
    );
    let mut command = project.scripted_command(&["--no-coverage", "--redact=s3cret"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let early: Vec<_> = lines.by_ref().take(2).collect();
    project.write("seen", "");
    let late: Vec<_> = lines.collect();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(early, ["FAIL  m TestA/b", "  │     a_test.go:3: token [REDACTED]"]);
    let reminder = "FAIL  m TestA/b  a_test.go:3: token [REDACTED]";
    assert_eq!(late[..4], ["FAIL  m  2 failed", "", reminder, ""]);
}

#[test]
fn the_reason_is_the_failure_or_the_skip_and_not_a_log_line() {
    let tests = r#"
func TestFatal(t *testing.T) { t.Log("connecting"); t.Fatal("boom") }
func TestCompares(t *testing.T) { t.Log("start"); t.Error("got 1,\nwant 2"); t.Log("closing") }
func TestTestify(t *testing.T) { t.Log("start"); t.Error("\n\tError Trace:\ta.go:1\n\tError:      \tNot equal") }
func TestSkips(t *testing.T) { t.Log("start"); t.Skip("needs a database") }"#;
    let project = shop(&[("cart", tests)]);
    project.go("--no-coverage").exits(1).prints(
        "\nFAIL  shop/cart TestFatal  a_test.go:4: boom\n\
        FAIL  shop/cart TestCompares  a_test.go:5: got 1, want 2\n\
        FAIL  shop/cart TestTestify  a_test.go:6: Error: Not equal\n\n\
        skip  shop/cart TestSkips  a_test.go:7: needs a database\n",
    );
    project
        .go("report --format=markdown")
        .exits(1)
        .prints("### Skipped tests\n\n- shop/cart TestSkips");
}

#[test]
fn a_usage_error_has_a_result_in_the_format_that_was_asked_for() {
    let project = Scratch::new(&[]);
    for (line, message) in [
        ("--format json --minimum-coverage=x", "from 0 to 100"),
        ("report --nonsense --format=json", "--nonsense"),
        ("--format=json --no-coverage --minimum-coverage=1", "cannot be used with"),
        ("--format=json --rerun-fails", "gotestsum"),
    ] {
        let summary = project.go(line).exits(2).says(message).json();
        assert_eq!(
            [&summary["outcome"], &summary["diagnostics"][0]["code"]],
            ["incomplete", "usage"]
        );
        assert!(summary["diagnostics"][0]["message"].as_str().unwrap().contains(message));
    }
    project.go("--format=github --nonsense").exits(2).prints("::error ");
    assert_eq!(project.go("--nonsense").exits(2).stdout, "");
    project.go("--format=json --help").exits(0).prints("Usage:");
}

#[test]
fn an_option_of_gotestsum_is_not_sent_on_to_go() {
    let project = Scratch::new(&[]);
    for line in ["--rerun-fails", "--rerun-fails=2 ./...", "./... --rerun-fails-max-failures=3"] {
        let run = project.go(line).exits(2).says("Go's own exit status decides here");
        assert!(!run.stderr.contains("-- --rerun"), "{run:?}");
    }
    project.go("--junitfile out.xml").exits(2).says("always has a junit.xml");
    assert!(!project.path(".coverage").exists());
}
