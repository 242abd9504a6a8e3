//! Timeouts, signals, daemons and two runs at once.

use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::{contents, script, scripted};
use crate::support::{Run, Scratch};

/// Starts a grandchild that ignores SIGTERM, and notes its id once it does.
const STUBBORN: &str =
    "sh -c 'trap \"\" TERM; echo $$ > id.new; mv id.new id; while :; do sleep 1; done' &\nwait";

#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        sleep(Duration::from_millis(20));
    }
}

/// Whether the process in the file `id` has ended. In a container, nothing may reap it.
pub fn has_ended(scratch: &Scratch) -> bool {
    let state =
        Run::of(&mut scratch.command("ps", &["-o", "stat=", "-p", scratch.read("id").trim()]))
            .stdout;
    state.trim().is_empty() || state.trim().starts_with('Z')
}

/// A published set, and a second run that hangs in its last test.
fn hanging(scratch: &Scratch) -> Child {
    script(scratch, "b", STUBBORN);
    let child = scratch
        .parity_command(&["test", "--format=json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    eventually(|| scratch.path("id").exists());
    child
}

fn stop(child: Child, signal: Signal) -> Run {
    kill_process(Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap().into()
}

fn leftovers(scratch: &Scratch) -> Vec<String> {
    let names = scratch
        .path(".parity")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names
        .filter(|name| name.starts_with(".per-test"))
        .chain(contents(scratch, ".parity/tmp").into_keys())
        .collect()
}

#[test]
fn a_grandchild_that_ignores_sigterm_is_gone_after_a_timeout() {
    let scratch = scripted();
    script(&scratch, "a", STUBBORN);
    scratch
        .parity(&["test", "--timeout=2.5"])
        .exits(1)
        .says("test/a_test.sh: timed out after 2.5 s");
    assert!(has_ended(&scratch));
    assert_eq!(leftovers(&scratch), [""; 0]);
}

#[test]
fn a_signal_ends_the_group_and_leaves_the_old_set_whole() {
    for (signal, status) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let scratch = scripted();
        scratch.parity(&["test"]).exits(0);
        let before = contents(&scratch, ".parity/per-test");
        let summary = stop(hanging(&scratch), signal).exits(status).json();
        assert_eq!(summary["error"]["code"], "cancelled");
        assert!(has_ended(&scratch));
        assert_eq!(contents(&scratch, ".parity/per-test"), before);
        assert_eq!(leftovers(&scratch), [""; 0]);
    }
}

#[test]
fn a_signal_that_comes_twice_at_once_leaves_the_time_to_clean_up() {
    // As from `timeout`, which signals the process and then its group.
    let scratch = scripted();
    script(&scratch, "a", "trap 'sleep 0.3; touch cleaned; exit' TERM; touch id; sleep 600 & wait");
    let child = scratch.parity_command(&["test"]).stderr(Stdio::piped()).spawn().unwrap();
    eventually(|| scratch.path("id").exists());
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    stop(child, Signal::TERM).exits(143);
    assert!(scratch.path("cleaned").exists());
}

#[test]
fn after_sigkill_the_old_set_is_whole_and_the_next_run_works() {
    let scratch = scripted();
    // Outside .parity/, the artifact that is left behind must still be known as Parity's.
    scratch.edit("parity.yaml", ".parity/tmp/", "build/");
    scratch.parity(&["test"]).exits(0);
    let before = contents(&scratch, ".parity/per-test");
    stop(hanging(&scratch), Signal::KILL);
    eventually(|| has_ended(&scratch));
    assert_eq!(contents(&scratch, ".parity/per-test"), before);
    assert_eq!(contents(&scratch, "build").len(), 1);
    script(&scratch, "b", "");
    scratch.parity(&["test"]).exits(0);
    assert!(contents(&scratch, "build").is_empty());
}

#[test]
fn a_second_run_on_the_same_folder_is_refused() {
    let scratch = scripted();
    let first = hanging(&scratch);
    let second = scratch.parity(&["test"]);
    stop(first, Signal::INT).exits(130);
    second.exits(1).says("error[locked]");
}

#[test]
fn a_daemon_that_holds_the_pipes_does_not_hold_the_run() {
    let scratch = scripted();
    script(&scratch, "a", "sleep 600 &\necho $! > id");
    scratch.parity(&["test"]).exits(0);
    assert!(has_ended(&scratch));
}

#[test]
fn a_flood_of_output_is_logged_whole_and_shown_in_part() {
    let scratch = scripted();
    script(&scratch, "a", "yes | head -c 5000000; echo the end; kill -KILL $$");
    let run = scratch.parity(&["test"]).exits(1).says("more bytes are in the log").says("the end");
    assert!(run.stderr.len() < 1_000_000);
    assert_eq!(
        scratch
            .read(format!(".parity/logs/{}.stdout.log", parity_core::slug("test/a_test.sh")))
            .len(),
        5_000_008
    );
}
