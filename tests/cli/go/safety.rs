//! What `parity go` may touch, and what it may show.

use std::os::unix::fs::symlink;

use super::process::{start, stop};
use super::{ALL_FILES, scripted};
use crate::support::Run;

#[test]
fn arch_010_no_link_leads_out_of_the_folder() {
    let project = scripted("passing; profile");
    project.write("outside/kept", "kept");
    symlink(project.path("outside"), project.path("link")).unwrap();
    project.run_script(&["-o", "link/"]).exits(2).says("may not be a link");
    project.run_script(&["-o", "."]).exits(2).says("a folder of its own");

    project.write(".coverage/notes.txt", "mine");
    for name in ALL_FILES.split(' ') {
        symlink(project.path("outside/kept"), project.path(".coverage").join(name)).unwrap();
    }
    project.go("report").exits(2).says("it is a link");
    project.run_script(&[]).exits(0);
    assert_eq!(
        [project.read("outside/kept"), project.read(".coverage/notes.txt")],
        ["kept", "mine"]
    );

    for link in ["ln -s ../outside/kept", "chmod 644 outside/kept; ln outside/kept"] {
        project.write("test.sh", format!("passing; {link} .coverage/coverage.out"));
        project.run_script(&[]).exits(2).says("coverage.out: cannot be read: it is a link");
    }
}

#[test]
fn arch_011_no_old_report_outlives_the_start_and_the_folder_is_locked() {
    let project = scripted("passing; profile");
    project.run_script(&[]).exits(0);
    project.write("test.sh", ": >ready; sleep 60");
    let first = start(&project);
    let names = project.bundle_names();
    let second = project.run_script(&[]);
    stop(&project, first, "TERM").exits(143);
    assert_eq!(names, ".parity-lock stderr.log test_output.jsonl");
    second.exits(2).says("another run of Parity");
}

#[test]
fn arch_011_a_report_is_never_seen_half_written() {
    let project = scripted("passing");
    project.run_script(&[]).exits(0);
    // The system ends the process in the middle of the first file that outgrows this: a page.
    let limited =
        ["-c", "ulimit -c 0; ulimit -f 16; exec \"$0\" go report", env!("CARGO_BIN_EXE_parity")];
    let run = Run::of(&mut project.command("sh", &limited));
    let names = project.bundle_names();
    assert!(run.status != Some(0) && names.contains("junit.xml"), "{names} {run:?}");
    assert!(!names.contains(".html") && !names.contains("manifest"), "{names}");
}

#[test]
fn a_file_in_the_place_of_the_folder_is_kept() {
    let project = scripted("passing");
    project.write(".coverage", "SQLite format 3");
    project.run_script(&[]).exits(2).says("this is a file").says("--output-dir");
    assert_eq!(project.read(".coverage"), "SQLite format 3");
}

#[test]
fn what_a_killed_run_had_staged_goes_with_the_next() {
    let project = scripted("passing; profile");
    project.write("tool.sh", ": >\"$5\"; echo \"$5\" >staged; : >ready; sleep 60");
    stop(&project, start(&project), "KILL");
    let staged = project.path(project.read("staged").trim());
    assert!(staged.exists() && !project.bundle_names().contains("manifest"));
    std::fs::remove_file(project.path("tool.sh")).unwrap();
    project.go("report").exits(0);
    assert_eq!(project.bundle_names(), ALL_FILES);
    assert!(!staged.parent().unwrap().exists());
}

#[test]
fn a_test_that_changes_the_raw_log_spoils_the_run() {
    for script in ["echo >>.coverage/stderr.log; passing", "rm -r .coverage; passing"] {
        let project = scripted(script);
        project.run_script(&[]).exits(2);
        project.assert_not_green("incomplete");
    }
}

#[test]
fn a_secret_stays_in_the_raw_files_and_nowhere_else() {
    let script = r#"
        event run Test_s3cret1; event output Test_s3cret1 'token s3c'; event output Test_s3cret1 'ret2\n'
        echo '{"Action":"attr","Package":"m","Test":"Test_s3cret1","Key":"s3cret3","Value":"s3cret4"}'
        event fail Test_s3cret1; event output '' 's3cret5\n'; event fail; event s3cret6
        echo '{"Action":"build-output","ImportPath":"s3cret7","Output":"s3cret8"}'
        echo '{"Action":"build-fail","ImportPath":"s3cret7"}'
        echo '{"Action":"fail","Package":"s3cret9","FailedBuild":"s3cret7"}'
        printf 'mode: set\nm/s3cret1.go:3.10,3.20 2 1\n' >.coverage/coverage.out
        echo s3cret0; echo s3cret0 >&2; exit 1"#;
    let project = scripted(script);
    for format in ["plain", "markdown", "json"] {
        let flags =
            ["--redact", r"s3cret\d", "--title=s3cret0", "--format", format, ".", "-x=s3cret0"];
        let run = project.run_script(&flags).exits(1).prints("token [REDACTED]");
        let files = ["summary.json", "junit.xml", "index.html", "test_output.html"];
        let files = files.map(|name| project.read(format!(".coverage/{name}")));
        for text in files.iter().chain([&run.stdout, &run.stderr]) {
            let leak = text.find("s3c").or(text.find("ret2"));
            assert_eq!(leak.map(|at| text[at..].chars().take(80).collect::<String>()), None);
        }
    }
    for name in ["test_output.jsonl", "stderr.log", "run.json"] {
        assert!(project.read(format!(".coverage/{name}")).contains("s3cret0"));
    }
}

#[test]
fn a_pattern_that_is_unusable_is_refused_without_being_quoted() {
    let project = scripted("passing");
    let (long, longest) = (format!("s3cret{}", "a".repeat(4091)), "a".repeat(4096));
    for (pattern, times, message) in [
        ("s3cret|", 1, "matches empty input"),
        ("s3cret(", 1, "unclosed group"),
        (&long, 1, "limit of 4096 bytes"),
        (&longest, 9, "32768 bytes in all"),
        ("s3cret", 33, "at most 32 patterns"),
    ] {
        let run = project.run_script(&["--redact", pattern].repeat(times)).exits(2).says(message);
        assert!(!run.stderr.contains("s3cret"));
    }
}

#[test]
fn a_control_sequence_inside_a_secret_does_not_hide_it() {
    let codes =
        [r"\u001b[0m", r"\u001b(B\u001b[m", r"\u001b]8;;x\u0007", r"\\x1b[1;31m", r"\u0000"];
    let lines =
        codes.map(|code| format!(r"event output TestA '\u001b[31mtok_Made{code}Secret77 end\n'"));
    let project = scripted(&format!("{}; event fail TestA; event fail; exit 1", lines.join("; ")));
    let run = project.run_script(&["--redact", r"tok_\w+"]).exits(1);
    assert_eq!(run.stdout.matches(r"│ \u{1b}[31m[REDACTED] end").count(), codes.len(), "{run:?}");
    for name in ["summary.json", "junit.xml", "index.html", "test_output.html"] {
        assert!(!project.read(format!(".coverage/{name}")).contains("Secret77"), "{name}");
    }
}

#[test]
fn a_report_that_undoes_a_redaction_says_so() {
    let project = super::shop(&[("cart", r#"func TestLogs(t *testing.T) { t.Fatal("tok_1") }"#)]);
    project.go("--redact=tok_.").exits(1);
    assert!(!project.go("report --redact=tok_.").stderr.contains("redaction-undone"));
    project.go("report").says("redaction-undone");
}
