use std::fs::{self, File};
use std::os::unix::fs::symlink;

use serde_json::json;

use super::{junit, project, tree};
use crate::support::{Run, Scratch, fixture};

const RUN: [&str; 4] = ["--store", "runs", "--run-id", "42"];
const RESULTS: &str = "runs/test-runs/42/results.json";
const NODEID: &str = "tests/test_brake.py::test_closes";

/// With a temporary folder of its own, so that what lies beside the project is out of bounds.
fn ingest(scratch: &Scratch, arguments: &[&str]) -> Run {
    fs::create_dir_all(scratch.path("../temporary")).unwrap();
    let mut command = scratch.parity_command(&[&["ingest"], &RUN[..], arguments].concat());
    Run::of(command.env("TMPDIR", scratch.path("../temporary")))
}

fn files(scratch: &Scratch, arguments: &[&str]) -> Run {
    scratch.parity(&[&["files"], &RUN[..], arguments].concat())
}

#[test]
fn a_run_has_the_layout_of_the_contract_however_often_it_is_ingested() {
    let scratch = project("mixed");
    ingest(&scratch, &["junit.xml"])
        .exits(0)
        .prints("Stored 4 test cases and 9 files in runs/test-runs/42");
    let first = tree(&scratch.path("runs"));
    let case = format!("test-runs/42/test-cases/{}", parity_core::slug(NODEID));
    for (key, source) in [
        ("test-runs/42/junit/junit.xml", "junit.xml"),
        (&format!("{case}/mcap/brake.mcap"), "out/brake.mcap"),
        (&format!("{case}/attachments/state.txt"), "out/before/state.txt"),
        (&format!("{case}/attachments/state-2.txt"), "out/after/state.txt"),
        ("test-runs/42/mcaps/brake.mcap", "out/brake.mcap"),
        ("test-runs/42/attachments/state.txt", "out/before/state.txt"),
    ] {
        assert_eq!(first[key], fs::read(scratch.path(source)).unwrap(), "{key}");
    }
    let results = scratch.json(RESULTS);
    let text_at = |key: &serde_json::Value| scratch.read(format!("runs/{}", key.as_str().unwrap()));
    assert_eq!(text_at(&results[0]["artifacts"]["attachments"][1]["key"]), "closed\n");
    assert_eq!(text_at(&results[3]["artifacts"]["stderr"]), "low voltage");
    assert_eq!(results[0]["artifacts"]["stdout"], format!("{case}/logs/stdout.txt"));
    assert_eq!(results[0]["artifacts"]["mcap"], format!("{case}/mcap/brake.mcap"));

    ingest(&scratch, &["junit.xml"]).exits(0).prints("in place of its earlier results");
    assert_eq!(tree(&scratch.path("runs")), first);
}

#[test]
fn a_run_stored_by_the_first_release_is_listed_and_downloaded() {
    let scratch = Scratch::new(&[]);
    symlink(fixture("stored/run-v1"), scratch.path("runs")).unwrap();
    files(&scratch, &[]).exits(0).prints("junit/junit.xml").prints("9 files");
    files(&scratch, &["-o", "all"]).exits(0).says("Downloaded 9 files to all");
    assert_eq!(tree(&scratch.path("all")), tree(&scratch.path("runs/test-runs/42")));

    let listing =
        files(&scratch, &["--nodeid", NODEID, "-o", "one", "--format=json"]).exits(0).json();
    let key =
        format!("test-runs/42/test-cases/{}/attachments/state-2.txt", parity_core::slug(NODEID));
    assert_eq!(listing["files"][0], json!({"key": key, "bytes": 7}));
    assert_eq!(tree(&scratch.path("one")).len(), 4);

    files(&scratch, &["--nodeid", "test_closes"])
        .exits(1)
        .says("no file of the test `test_closes`");
    scratch.parity(&["files", "--store", "runs", "--run-id", "4"]).exits(1).says("no run `4`");
}

#[test]
fn an_attachment_cannot_read_or_write_out_of_bounds() {
    let scratch =
        Scratch::new(&[("ok.txt", "ok"), ("../private/secret", "secret"), ("../temporary/t", "t")]);
    symlink("../private/secret", scratch.path("link")).unwrap();
    symlink("../private", scratch.path("door")).unwrap();
    Run::of(&mut scratch.command("mkfifo", &["pipe"])).exits(0);
    let absolute = scratch.path("../private/secret");
    let outside = ["../private/secret", absolute.to_str().unwrap(), "link", "door/secret"];
    let mut properties = vec![("nodeid", "t"), ("mcap.path", "link")];
    properties.extend(outside.map(|path| ("attach.logs", path)));
    properties.extend(["absent", ".", "pipe"].map(|path| ("attach.logs", path)));
    properties.extend(
        ["attach...", "attach.../../x", "attach./x", "attach.a\\b", "attach."]
            .map(|name| (name, "ok.txt")),
    );
    properties.extend([("attach.logs", ".\\ok.txt"), ("attach.logs", "../temporary/t")]);
    scratch.write("junit.xml", junit(&properties));

    let before = tree(&scratch.path(".."));
    let run = ingest(&scratch, &["junit.xml"]).exits(1).prints("without 13 attachments");
    let reported = ["unsafe-attachment", "missing-attachment", "unsafe-kind"];
    assert_eq!(reported.map(|code| run.stderr.matches(code).count()), [5, 3, 5]);
    let mut written = tree(&scratch.path(".."));
    written.retain(|path, _| !before.contains_key(path));
    let logs = format!("test-cases/{}/logs", parity_core::slug("t"));
    let expected =
        ["junit/junit.xml", "results.json", &format!("{logs}/ok.txt"), &format!("{logs}/t")];
    assert_eq!(
        Vec::from_iter(written.into_keys()),
        expected.map(|key| format!("project/runs/test-runs/42/{key}"))
    );
    assert_eq!(scratch.json(RESULTS)[0]["artifacts"]["attachments"][0]["key"], json!(null));

    ingest(&scratch, &["junit.xml", "--attach-root", "../private"]).exits(1).prints("without 8");
    assert_eq!(scratch.read(format!("runs/test-runs/42/{logs}/secret")), "secret");
}

#[test]
fn bad_input_changes_nothing_in_the_store() {
    let scratch = project("mixed");
    ingest(&scratch, &["junit.xml"]).exits(0);
    let (before, whole) = (tree(&scratch.path("runs")), scratch.read("junit.xml"));
    scratch.write("cut.xml", &whole[..whole.len() / 2]);
    scratch.write("zero.xml", whole.replace(r#"version" value="2""#, r#"version" value="0""#));
    scratch.write("nameless.xml", whole.replace("roboticks.nodeid", "other"));
    ingest(&scratch, &["junit.xml", "cut.xml"]).exits(2).says("cut.xml").says("cut off");
    ingest(&scratch, &["junit.xml", "zero.xml"]).exits(2).says("zero.xml").says("version 0");
    ingest(&scratch, &["junit.xml", "nameless.xml", "--strict"]).exits(2).says("missing-nodeid");
    ingest(&scratch, &["junit.xml", RESULTS]).exits(2).says("only JUnit XML");
    ingest(&scratch, &["out"]).exits(2).says("as in out/*.xml");
    for (store, run, message) in [
        ("runs", "../42", "one plain path segment"),
        ("runs", "", "is empty"),
        ("gs://runs", "42", "a folder or s3://"),
        ("junit.xml", "42", "cannot be written"),
    ] {
        scratch
            .parity(&["ingest", "junit.xml", "--store", store, "--run-id", run])
            .exits(2)
            .says(message);
    }
    assert_eq!(tree(&scratch.path("runs")), before);
}

#[test]
fn a_failed_upload_to_a_folder_leaves_it_as_it_was() {
    // A file stands where the ingest needs a folder.
    let scratch = project("mixed");
    scratch.write("runs/test-runs/42/mcaps", "in the way");
    ingest(&scratch, &["junit.xml"]).exits(2).says("42/mcaps: cannot be written");
    assert_eq!(Vec::from_iter(tree(&scratch.path("runs")).into_keys()), ["test-runs/42/mcaps"]);
    files(&scratch, &[]).exits(1).says("incomplete-run").prints("mcaps");

    scratch.write("earlier/junit.xml", junit(&[]));
    ingest(&scratch, &["earlier/junit.xml"]).exits(0);
    let before = tree(&scratch.path("runs"));
    ingest(&scratch, &["junit.xml"]).exits(2);
    assert_eq!(tree(&scratch.path("runs")), before);
    ingest(&scratch, &["junit.xml", "--replace"]).exits(0);
    files(&scratch, &[]).exits(0).prints("9 files");

    scratch.write("runs/test-runs/notes", "mine");
    scratch.parity(&["ingest", "junit.xml", "--store", "runs", "--run-id", "notes"]).exits(2);
    assert_eq!(scratch.read("runs/test-runs/notes"), "mine");
}

#[test]
fn an_earlier_ingest_loses_files_only_when_asked() {
    let attaching = junit(&[("attach.logs", "log.txt")]);
    let scratch = Scratch::new(&[
        ("a/junit.xml", &attaching),
        ("a/log.txt", "a"),
        ("b/junit.xml", &attaching),
        ("b/log.txt", "b"),
    ]);
    ingest(&scratch, &["a/junit.xml", "b/junit.xml"]).exits(0).prints("2 test cases");
    assert_eq!(scratch.read("runs/test-runs/42/attachments/log-2.txt"), "b");
    ingest(&scratch, &["a/junit.xml"]).exits(2).says("already holds junit-2.xml");

    fs::remove_file(scratch.path("b/log.txt")).unwrap();
    ingest(&scratch, &["a/junit.xml", "b/junit.xml"]).exits(1).says("keeps 1 file");
    assert_eq!(scratch.read("runs/test-runs/42/attachments/log-2.txt"), "b");
    ingest(&scratch, &["a/junit.xml", "--replace"]).exits(0);
    let left = Vec::from_iter(tree(&scratch.path("runs/test-runs/42")).into_keys());
    assert_eq!(left, ["attachments/log.txt", "junit/junit.xml", "results.json"]);
}

#[test]
fn standard_input_is_stored_untouched() {
    let scratch = Scratch::new(&[("in", &format!("\u{feff}{}\r\n", junit(&[])))]);
    let mut command = scratch.parity_command(&[&["ingest", "-"], &RUN[..]].concat());
    Run::of(command.stdin(File::open(scratch.path("in")).unwrap())).exits(0);
    assert_eq!(scratch.read("runs/test-runs/42/junit/junit.xml"), scratch.read("in"));
}
