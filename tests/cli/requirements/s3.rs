use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::Value;

use super::server::{Server, isolate};
use super::slow_link::SlowLink;
use super::{junit, project, tree};
use crate::support::{Run, Scratch};

const STORE: &str = "s3://evidence/ci/winch";
const KEY: &str = "AWS_ACCESS_KEY_ID";
const SECRET: &str = "AWS_SECRET_ACCESS_KEY";

/// Runs with the writer's keys, then `variables`. Every address is the test's own port, so that
/// even a broken guard could reach nothing else.
fn parity(scratch: &Scratch, port: u16, variables: &[(&str, &str)], arguments: &[&str]) -> Run {
    let endpoint = format!("http://127.0.0.1:{port}");
    let mut command = scratch.parity_command(arguments);
    isolate(&mut command)
        .envs([("AWS_ENDPOINT_URL", &endpoint), ("AWS_METADATA_ENDPOINT", &endpoint)])
        .envs([(KEY, "writer"), (SECRET, "secret")])
        .envs(variables.iter().copied());
    Run::of(&mut command)
}

fn of_run<'a>(run: &'a str, arguments: &[&'a str]) -> Vec<&'a str> {
    [arguments, &["--store", STORE, "--run-id", run]].concat()
}

fn results(server: &Server, run: &str) -> Option<Value> {
    let bytes = server.object(&format!("ci/winch/test-runs/{run}/results.json"))?;
    Some(serde_json::from_slice(&bytes).unwrap())
}

/// One test, since the server is slow to start.
#[test]
fn runs_go_to_a_real_server_and_come_back() {
    let mut server = Server::start();
    pytest_is_run_traced_stored_and_fetched(&server);
    large_and_oddly_named_files_come_back_whole(&server);
    a_refused_upload_leaves_no_results(&server);
    only_silence_ends_an_upload_and_it_is_tried_again(&server);

    server.stop();
    parity(&project("mixed"), server.s3_port, &[], &of_run("late", &["ingest", "junit.xml"]))
        .exits(2)
        .says("s3://evidence/ci/winch/test-runs/late: the server cannot be reached");
}

fn pytest_is_run_traced_stored_and_fetched(server: &Server) {
    let scratch = project("winch");
    let on_s3 = |arguments: &[&str]| parity(&scratch, server.s3_port, &[], &of_run("7", arguments));
    let trace = |results: &[&str]| {
        scratch.parity(&[&["trace", "--requirements", "requirements.yaml"], results].concat())
    };
    scratch.parity(&["test"]).exits(0);
    trace(&[]).exits(0).prints("src/winch/brake.py: 1-4").prints("3 of 3 requirements confirmed");

    let kept = tree(&scratch.path(".parity/per-test/junit"));
    let kept = Vec::from_iter(kept.keys().map(|name| format!(".parity/per-test/junit/{name}")));
    let run = on_s3(&["ingest", &kept[0], &kept[1]]).exits(0).prints("4 test cases and 4 files");
    assert_eq!(run.stderr.matches("missing-version").count(), 1);

    let nodeid = "tests/test_brake.py::test_closes_without_power";
    let path = format!("test-cases/{}/mcap/brake.mcap", parity_core::slug(nodeid));
    let recording = fs::read(scratch.path("out/brake.mcap")).unwrap();
    assert_eq!(server.object(&format!("ci/winch/test-runs/7/{path}")).unwrap(), recording);
    on_s3(&["files", "--nodeid", nodeid, "-o", "one"]).exits(0);
    assert_eq!(Vec::from_iter(tree(&scratch.path("one"))), [(path, recording)]);

    on_s3(&["files", "-o", "all"]).exits(0);
    trace(&["all/results.json"]).exits(0).prints("3 of 3 requirements confirmed");
}

fn only_silence_ends_an_upload_and_it_is_tried_again(server: &Server) {
    let (scratch, link) = (project("mixed"), SlowLink::to(server.s3_port));
    scratch.write("more.xml", junit(&[("attach.logs", "log.bin")]));
    // The first takes three times the timeout to arrive.
    for (run, size, losses) in [("slow", 6 << 20, 0), ("lost", 256 << 10, 1)] {
        let bytes = Vec::from_iter((0..size / 4).flat_map(u32::to_le_bytes));
        scratch.write("log.bin", &bytes);
        link.losses.store(losses, Relaxed);
        parity(
            &scratch,
            link.port,
            &[("AWS_READ_TIMEOUT", "2s")],
            &of_run(run, &["ingest", "more.xml"]),
        )
        .exits(0);
        assert_eq!(link.losses.load(Relaxed), 0);
        parity(&scratch, server.s3_port, &[], &of_run(run, &["files", "-o", run])).exits(0);
        assert!(tree(&scratch.path(run).join("attachments"))["log.bin"] == bytes);
    }
}

fn large_and_oddly_named_files_come_back_whole(server: &Server) {
    let scratch = project("mixed");
    let on_s3 =
        |arguments: &[&str]| parity(&scratch, server.s3_port, &[], &of_run("70", arguments));
    // Three parts, of which no two are alike.
    let large = Vec::from_iter((0..17 << 18).flat_map(u32::to_le_bytes));
    let files = [("100% é #1+[a]?.txt", &b"odd"[..]), ("empty", b""), ("large.bin", &large)];
    files.iter().for_each(|(name, bytes)| scratch.write(name, bytes));
    scratch.write("more.xml", junit(&files.map(|(name, _)| ("attach.logs", name))));

    for _ in 0..2 {
        on_s3(&["ingest", "junit.xml", "more.xml"]).exits(0).prints("13 files");
    }
    on_s3(&["files", "-o", "all"]).exits(0).prints("13 files");
    let fetched = tree(&scratch.path("all/attachments"));
    assert!(files.iter().all(|(name, bytes)| fetched[*name] == *bytes));
    let stdout = results(server, "70").unwrap()[0]["artifacts"]["stdout"].clone();
    let key = stdout.as_str().unwrap().strip_prefix("s3://evidence/").unwrap();
    assert_eq!(server.object(key).unwrap(), b"brake closed");

    on_s3(&["ingest", "junit.xml"]).exits(2).says("already holds more.xml");
    on_s3(&["ingest", "junit.xml", "--replace"]).exits(0);
    on_s3(&["files"]).exits(0).prints("9 files");
    // The id of this run starts like that of the other, whose files are not its own.
    parity(&scratch, server.s3_port, &[], &of_run("7", &["files"])).exits(0).prints("4 files");
}

fn a_refused_upload_leaves_no_results(server: &Server) {
    let scratch = project("mixed");
    let ingest = of_run("8", &["ingest", "junit.xml"]);
    for (variable, answer) in [
        ((SECRET, "wrong"), "SignatureDoesNotMatch"),
        ((KEY, "stranger"), "InvalidAccessKeyId"),
        ((KEY, "reader"), "AccessDenied"),
    ] {
        parity(&scratch, server.s3_port, &[variable], &ingest).exits(2).says(answer);
        assert_eq!(results(server, "8"), None);
    }
    let absent = ["ingest", "junit.xml", "--store", "s3://absent", "--run-id", "8"];
    parity(&scratch, server.s3_port, &[], &absent).exits(2).says("NoSuchBucket");
    parity(&scratch, server.s3_port, &[(KEY, "writer\n")], &ingest).exits(0);
    assert_eq!(results(server, "8").unwrap().as_array().unwrap().len(), 4);
}

#[test]
fn missing_keys_and_bad_settings_are_refused_before_any_request() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let (scratch, port) = (project("mixed"), listener.local_addr().unwrap().port());
    let bare_endpoint = format!("127.0.0.1:{port}");
    for (variables, message) in [
        (&[(KEY, ""), (SECRET, "")][..], "no-credentials"),
        (&[(SECRET, "")], "no-credentials"),
        (&[(KEY, "two\nlines")], "AWS_ACCESS_KEY_ID holds"),
        (&[("AWS_REGION", "eu west")], "AWS_REGION must be"),
        (&[("AWS_ENDPOINT_URL_S3", &bare_endpoint)], "AWS_ENDPOINT_URL_S3 must be"),
    ] {
        for command in [&["ingest", "junit.xml"][..], &["files"]] {
            parity(&scratch, port, variables, &of_run("1", command)).exits(2).says(message);
        }
    }
    for store in ["s3://", "s3://a b/c", "s3://evidence/../other", "s3:/evidence"] {
        let arguments = ["ingest", "junit.xml", "--run-id", "1", "--store", store];
        parity(&scratch, port, &[], &arguments).exits(2).says("bad-store");
    }
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
