//! `--jobs`.

use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::projects::*;
use crate::support::{Run, Scratch};

/// Shell code that goes on once the named test has started.
fn after(name: &str) -> String {
    format!("until [ -s ../{name}.pid ]; do sleep 0.01; done")
}

fn start(name: &str) -> String {
    format!("echo $$ > ../{name}.pid")
}

#[track_caller]
fn wait_until(holds: impl Fn() -> bool) {
    assert!((0..3000).any(|_| holds() || (sleep(Duration::from_millis(10)), false).1));
}

/// A zombie counts as gone, since some containers never reap one.
fn is_gone(project: &Scratch, name: &str) -> bool {
    let pid = project.read(format!("../{name}.pid"));
    let state = Run::of(&mut project.command("ps", &["-o", "stat=", "-p", pid.trim()])).stdout;
    state.trim().is_empty() || state.trim().starts_with('Z')
}

#[test]
fn tests_run_side_by_side_each_in_its_own_slot() {
    let project = scripted(&["a", "b", "c"], "  jobs: 2\n  timeout: 30\n  env: {JOB: '{job}'}");
    project.edit("parity.yaml", "{slug}.info", "{job}.info");
    for (name, other) in [("a", "b"), ("b", "a"), ("c", "a")] {
        let code = format!(
            "mkdir ../slot$JOB && {} && {} && rmdir ../slot$JOB && [ $JOB -le 2 ]",
            start(name),
            after(other)
        );
        script(&project, name, &code);
    }
    let run = project.parity(&["test", "--format=json"]).exits(0).says("2 at a time");
    assert_eq!(tests_where(&run, |_| true), ["a_test", "b_test", "c_test"]);
}

#[test]
fn the_slowest_start_first() {
    let project = scripted(&["a", "b", "c"], "  timeout: 30\n  env: {JOB: '{job}'}");
    script(&project, "c", "echo $JOB > ../job");
    project.parity(&["test"]).exits(0);
    let mut evidence = project.json(".parity/per-test/evidence.json");
    evidence["reports"][2]["durationMs"] = 1_000_000.into();
    project.write(".parity/per-test/evidence.json", evidence.to_string());
    script(&project, "a", "# The longest file, which would start first if no test had been timed.");
    project.parity(&["test", "--jobs=3"]).exits(0);
    assert_eq!(project.read("../job"), "1\n");
}

#[test]
fn output_never_interleaves() {
    let project = scripted(&["a", "b"], "  timeout: 30");
    for (name, other) in [("a", "b"), ("b", "a")] {
        script(
            &project,
            name,
            &format!("echo {name}1; {}; {}; echo {name}2; false", start(name), after(other)),
        );
    }
    let run = project.parity(&["test", "-j2", "--keep-going"]).exits(1);
    run.says("│ a1\n  │ a2\n").says("│ b1\n  │ b2\n").says("2 test files failed");
}

#[test]
fn a_failure_stops_the_other_jobs() {
    let project = scripted(&["a", "b", "c"], "");
    script(&project, "a", &format!("{}; false", after("b")));
    script(&project, "b", &format!("{}; sleep 600", start("b")));
    let run = project.parity(&["test", "--jobs=2", "--format=json"]).exits(1);
    assert_eq!(run.json()["error"]["file"], "test/a_test.sh");
    assert_eq!(tests_where(&run, |test| test["status"] == "cancelled"), ["b_test"]);
    run.says("0 passed, 1 failed, 1 stopped and 1 did not run");
    assert!(is_gone(&project, "b") && !project.path(".parity/per-test/index.json").exists());
}

#[test]
fn a_signal_ends_every_job_even_if_it_kills_parity() {
    for (signal, status) in
        [(Signal::INT, Some(130)), (Signal::TERM, Some(143)), (Signal::KILL, None)]
    {
        let project = scripted(&["a", "b", "c"], "");
        ["a", "b"]
            .into_iter()
            .for_each(|name| script(&project, name, &format!("{}; sleep 600", start(name))));
        let mut command = project.parity_command(&["test", "--jobs=2"]);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let has_started = |name| {
            project.path(format!("../{name}.pid")).metadata().is_ok_and(|file| file.len() > 0)
        };
        wait_until(|| has_started("a") && has_started("b"));
        // The watchdog learns of a child just after its start.
        sleep(Duration::from_millis(200));
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), status);
        wait_until(|| is_gone(&project, "a") && is_gone(&project, "b"));
    }
}

#[test]
fn a_shared_artifact_path_is_refused() {
    let project = scripted(&["a", "b"], "");
    project.edit("parity.yaml", "{slug}.info", "all.info");
    for jobs in ["2", "auto"] {
        project
            .parity(&["test", "--jobs", jobs])
            .exits(1)
            .says("`test.coverage`")
            .says("{slug} or {job}");
    }
    project.parity(&["test", "--jobs=1"]).exits(0);
    for jobs in ["0", "-1", "many"] {
        project.parity(&["test", "--jobs", jobs]).exits(1).says("--jobs: expected a whole number");
    }
}
