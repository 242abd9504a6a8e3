//! The child process: its arguments, its raw streams, and the ways in which it can end.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use super::scripted;
use crate::support::{Run, Scratch};

const PASSING: &str = r#"{"Action":"run","Package":"m","Test":"TestA","Output":""}
{"Action":"pass","Package":"m","Test":"TestA","Output":""}
{"Action":"pass","Package":"m","Test":"","Output":""}
"#;

#[test]
fn arch_001_go_gets_the_exact_words_in_the_chosen_folder() {
    let project =
        Scratch::new(&[("a b/test.sh", r#"passing; printf '%s\n' "$(pwd -P)" "$@" >seen"#)]);
    let words = ["./x", "-run", "$(touch x) *;'", "--quiet", "", "-args", "-json"];
    project.run_script(&[&["-C", "a b", "--no-coverage"], &words[..]].concat()).exits(0);
    let folder = project.path("a b");
    let expected = [&[folder.to_str().unwrap(), "test", "-json"], &words[..]].concat();
    assert_eq!(project.read("a b/seen").lines().collect::<Vec<_>>(), expected);
    assert!(
        project.path("a b/.coverage/manifest.json").exists() && !project.path(".coverage").exists()
    );
}

#[test]
fn words_of_unclear_owner_are_refused_before_anything_is_touched() {
    let project = scripted("passing");
    for flag in ["-json", "--json=false", "-coverprofile", "-test.coverprofile=x"] {
        project.run_script(&["--", flag]).exits(2).says("Parity itself gives");
    }
    project.run_script(&["-race"]).exits(2).says("-- -r");
    project.run_script(&["report"]).exits(2).says("must come before the options");
    project.run_script(&["--max-event-bytes=1023"]).exits(2).says("from 1024 up");
    assert!(!project.path(".coverage").exists());
}

#[test]
fn arch_002_raw_bytes_are_on_disk_at_once_and_whole_whatever_they_hold() {
    let script = r#"cat noise; cat noise >&2
        for _ in $(seq 500); do cmp -s noise .coverage/test_output.jsonl && break; sleep 0.02; done
        cp .coverage/test_output.jsonl early; passing"#;
    let project = scripted(script);
    let noise = [&b"\xff\0\r\n{\"Action\":\n"[..], &[b'x'; 5000], b"\n"].concat();
    project.write("noise", &noise);
    let run = project.run_script(&["--max-event-bytes=1024"]).exits(2);
    run.says("jsonl:2: the record is not a well-formed").says("jsonl:3: the record is longer");
    let bytes = |path| std::fs::read(project.path(path)).unwrap();
    assert_eq!(bytes(".coverage/test_output.jsonl"), [&noise, PASSING.as_bytes()].concat());
    assert!(bytes(".coverage/stderr.log") == noise && bytes("early") == noise);
    project.assert_not_green("incomplete");
    assert_eq!(project.summary()["counts"]["tests"]["passed"], 1);
}

#[test]
fn a_report_with_a_higher_limit_mends_a_run_that_outgrew_one() {
    let project = scripted("event output TestB $(printf %05000d 0); event pass TestB; passing");
    for limit in ["--max-event-bytes=1024", "--max-result-entries=2"] {
        project.run_script(&[limit]).exits(2);
        project.assert_not_green("incomplete");
        project.go("report --max-event-bytes 0").exits(0);
    }
    project.run_script(&["--max-test-output-bytes=1024"]).exits(0);
    assert_eq!(project.summary()["packages"][0]["tests"][0]["output_clipped"], true);
}

#[test]
fn arch_003_events_and_status_cannot_outvote_each_other() {
    for (script, status, outcome) in [
        ("passing; exit 7", 7, "failed"),
        ("failing; exit 0", 2, "incomplete"),
        ("exit 0", 2, "incomplete"),
        ("passing | head -c 150", 2, "incomplete"),
        ("passing; kill -KILL $$", 137, "incomplete"),
    ] {
        let project = scripted(script);
        project.run_script(&[]).exits(status);
        project.assert_not_green(outcome);
        project.go("report --allow-failures").exits(status);
        assert_eq!(project.run_status()["signal"] == "killed", status == 137);
    }
}

#[test]
fn arch_013_a_weaker_failure_is_recorded_and_does_not_set_the_status() {
    for (script, minimum, status) in [
        ("failing; profile; exit 1", "90", 1),
        ("passing; profile", "90", 3),
        ("passing; profile", "10", 2),
    ] {
        let project = scripted(script);
        project.write("tool.sh", "echo 'no such source' >&2; exit 1");
        project.run_script(&["--minimum-coverage", minimum]).exits(status).says("no such source");
        let (run, junit) = (project.run_status(), project.read(".coverage/junit.xml"));
        let kinds: Vec<_> =
            run["issues"].as_array().unwrap().iter().map(|issue| &issue["kind"]).collect();
        assert_eq!(kinds, if status == 2 { vec!["report"] } else { vec!["threshold", "report"] });
        assert!(
            junit.contains("no such source") && !project.path(".coverage/manifest.json").exists()
        );
    }
}

#[test]
fn arch_011_a_report_that_cannot_be_written_turns_the_others_red() {
    let project = scripted("passing; mkdir .coverage/index.html");
    project.run_script(&[]).exits(2).says("index.html: cannot be written");
    project.assert_not_green("incomplete");
    assert_eq!(project.read(".coverage/test_output.jsonl"), PASSING);
    let names = "junit.xml run.json stderr.log summary.json test_output.html test_output.jsonl";
    assert_eq!(project.bundle_names(), names);
    std::fs::remove_dir(project.path(".coverage/index.html")).unwrap();
    project.go("report").exits(0);
}

#[test]
fn a_go_that_cannot_start_leaves_a_record_and_no_old_pass() {
    let project = scripted("passing");
    project.run_script(&[]).exits(0);
    project.go("--go ./absent").exits(2).says("cannot start").says("with --go");
    project.assert_not_green("incomplete");
    assert_eq!(project.run_status()["child_started"], false);
    project.parity(&["validate", ".coverage/run.json"]).exits(0);
}

#[test]
fn a_daemon_that_holds_the_pipes_makes_the_capture_incomplete() {
    let project = scripted("passing; sleep 60 &");
    project.run_script(&[]).exits(2).says("held its output open");
    assert_eq!(project.run_status()["capture_complete"], false);
    project.assert_not_green("incomplete");
}

/// Starts a run, and waits until its script has written `ready`.
pub(super) fn start(project: &Scratch) -> Child {
    start_command(project, &mut project.scripted_command(&[]))
}

fn start_command(project: &Scratch, command: &mut Command) -> Child {
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(60);
    while !project.path("ready").exists() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    child
}

pub(super) fn stop(project: &Scratch, child: Child, signal: &str) -> Run {
    let kill = format!("kill -{signal} {}", child.id());
    Run::of(&mut project.command("sh", &["-c", &kill])).exits(0);
    child.wait_with_output().unwrap().into()
}

#[test]
fn arch_014_a_signal_ends_the_whole_tree_and_keeps_its_last_words() {
    let polite = "trap 'sleep 0.3; passing; exit 0' INT; sleep 60 & echo $! >pid; : >ready; wait";
    let stubborn = "passing; trap '' INT TERM; sleep 60 & echo $! >pid; : >ready; wait";
    for (script, signal, name, status) in
        [(polite, "INT", "interrupt", 130), (stubborn, "TERM", "terminated", 143)]
    {
        let project = scripted(script);
        stop(&project, start(&project), signal).exits(status).prints("cancelled");
        let state =
            Run::of(&mut project.command("ps", &["-o", "stat=", "-p", project.read("pid").trim()]));
        assert!(state.stdout.is_empty() || state.stdout.starts_with('Z'), "{state:?}");
        assert_eq!(project.read(".coverage/test_output.jsonl"), PASSING);
        let run = project.run_status();
        let recorded =
            json!([run["interrupted"], run["cancellation_signal"], run["recommended_exit_code"]]);
        assert_eq!(recorded, json!([true, name, status]));
        project.assert_not_green("incomplete");
        project.go("report").exits(status);
    }
}

#[test]
fn arch_014_a_signal_while_the_reports_are_made_still_cancels() {
    let project = scripted("passing; profile");
    project.write("tool.sh", ": >ready; sleep 60");
    stop(&project, start(&project), "TERM").exits(143);
    project.assert_not_green("incomplete");
    let run = project.run_status();
    assert_eq!(json!([run["exit_code"], run["interrupted"]]), json!([0, true]));
}

#[test]
fn arch_014_real_go_is_stopped_so_that_it_reports_and_cleans_up() {
    let source = r#"package m
import ("os"; "testing"; "time")
func TestSlow(t *testing.T) { os.WriteFile("ready", nil, 0o600); time.Sleep(time.Minute) }
"#;
    let project = Scratch::new(&[("go.mod", "module m\n"), ("a_test.go", source)]);
    std::fs::create_dir(project.path("_build")).unwrap();
    let mut command = project.parity_command(&["go", "--no-coverage"]);
    let child = start_command(&project, command.env("GOTMPDIR", project.path("_build")));
    stop(&project, child, "TERM").exits(143).prints("INCOMPLETE  m TestSlow");
    project.assert_not_green("incomplete");
    assert_eq!(project.summary()["packages"][0]["status"], "failed");
    assert_eq!(std::fs::read_dir(project.path("_build")).unwrap().count(), 0);
}

#[test]
fn arch_014_a_reader_that_has_stopped_holds_up_neither_go_nor_a_signal() {
    // These lines are more than a pipe holds, and nothing reads ours until the process has ended.
    let packages =
        r#"seq 2000 | sed 's/.*/{"Action":"pass","Package":"&'"$(printf %0100d 0)"'"}/'"#;
    let project = scripted(&format!("{packages}; : >ready; sleep 60"));
    let mut child = start(&project);
    assert!(project.path("ready").exists());
    Run::of(&mut project.command("sh", &["-c", &format!("kill -INT {}", child.id())])).exits(0);
    let unread = child.stdout.take();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    drop(unread);
    project.assert_not_green("incomplete");
    assert!(!project.path(".coverage/.parity-lock").exists());
}
