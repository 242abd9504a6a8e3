//! What a person reads.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::scripted;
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
