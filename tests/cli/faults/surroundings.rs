//! A full disk, a read-only folder, a stdout that is gone, and two runs at once.

use std::process::Stdio;

use super::jobs::{self, Job, digests};
use crate::support::{Run, Scratch};

/// Runs `script` with mounts of its own, which bind root too. In it, "$@" is the job.
#[cfg(target_os = "linux")]
fn with_own_mounts(scratch: &Scratch, job: &Job, script: &str) -> Run {
    let shell = ["--map-root-user", "--mount", "sh", "-ec", script, "sh"];
    let mut command = scratch.command("unshare", &shell);
    Run::of(command.arg(env!("CARGO_BIN_EXE_parity")).args(job.arguments))
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_fills_at_any_point_loses_nothing() {
    for job in &jobs::ALL {
        let scratch = job.published();
        let before = digests(&scratch, job.output);
        (job.prepare)(&scratch, 1);
        let mut failures = 0;
        for free_pages in [0, 1, 3, 8] {
            let script = format!(
                "rm -rf old after; cp -a out old; mount -t tmpfs -o size=4m none out; cp -a old/. out
                 head -c $((4096 * {free_pages})) /dev/zero > out/room
                 cat /dev/zero > out/filler 2> /dev/null || rm out/room
                 status=0; \"$@\" || status=$?
                 rm out/filler; cp -a out after; exit $status"
            );
            let run = with_own_mounts(&scratch, job, &script);
            let after = job.output.replacen("out", "after", 1);
            if run.status == Some(0) {
                // Go's old files make room, since they are removed first.
                assert!(job.is_go(), "{run:?}");
                scratch.parity(&["validate", &after]).exits(0);
                continue;
            }
            run.says("No space left on device");
            assert_eq!(digests(&scratch, &after), before);
            failures += 1;
        }
        assert!(failures > 0 || job.is_go());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_go_run_that_fills_the_disk_gets_no_manifest() {
    let scratch = jobs::GO.published();
    for pages in [1, 2, 4, 8] {
        let script = format!(
            "rm -rf after; mount -t tmpfs -o size=$((4096 * {pages})) none out
             status=0; \"$@\" || status=$?
             cp -a out after; exit $status"
        );
        let run = with_own_mounts(&scratch, &jobs::GO, &script).says("space left on device");
        assert_ne!(run.status, Some(0));
        assert!(!scratch.path("after/bundle/manifest.json").exists());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_read_only_folder_is_named() {
    for job in &jobs::ALL {
        let script = "mount --bind out out; mount -o remount,bind,ro out; \"$@\"";
        let run = with_own_mounts(&job.published(), job, script);
        assert_ne!(run.status, Some(0));
        run.says("error[unwritable]").says(job.output).says("Read-only file system");
    }
}

/// The status of a run whose stdout and stderr nobody reads any more.
fn unread(scratch: &Scratch, arguments: &[&str]) -> Option<i32> {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = scratch.parity_command(arguments);
    command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().code()
}

#[test]
fn a_closed_pipe_changes_no_output_and_no_verdict() {
    for job in &jobs::ALL {
        let scratch = job.published();
        let before = digests(&scratch, job.output);
        (job.prepare)(&scratch, 1);
        assert_eq!(unread(&scratch, job.arguments), Some(0), "{:?}", job.arguments);
        assert_ne!(digests(&scratch, job.output), before);
    }
    let scratch = jobs::TEST.published();
    scratch.edit("parity.yaml", "50", "51");
    assert_eq!(unread(&scratch, jobs::TEST.arguments), Some(1));
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_cannot_be_printed_is_no_success() {
    let scratch = jobs::TEST.published();
    for arguments in [jobs::TEST.arguments, &["convert", "out/set", "--to=lcov"]] {
        let full = std::fs::File::create("/dev/full").unwrap();
        let run = Run::of(scratch.parity_command(arguments).stdout(full));
        assert_ne!(run.says("standard output").status, Some(0));
    }
}

#[test]
fn runs_at_once_succeed_or_are_refused_and_leave_one_whole_output() {
    for job in &jobs::ALL {
        let scratch = job.published();
        let names = || digests(&scratch, "out").into_keys().collect::<Vec<_>>();
        let before = names();
        let start = |_| {
            let mut command = scratch.parity_command(job.arguments);
            command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
        };
        let runs = [0; 4].map(start).map(|child| Run::from(child.wait_with_output().unwrap()));
        assert!(runs.iter().any(|run| run.status == Some(0)), "{runs:?}");
        for run in runs.into_iter().filter(|run| run.status != Some(0)) {
            run.says("error[locked]");
        }
        assert_eq!(names(), before);
    }
}
