//! The reader on streams that Go does not write on demand. `fixtures/gotest` has real ones.

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::formats::results::{Status, Time};

const SMALL: Limits = Limits {
    event_bytes: 1024,
    test_output_bytes: 1024,
    total_output_bytes: 4096,
    result_entries: 100,
    normalized_bytes: 4096,
};

/// Events of package `p`, from steps such as `run TestA` and `output TestA some text\n`.
/// A test of `-` is none. The clock moves on a second with each.
fn stream(steps: &[&str]) -> String {
    let event = |(second, step): (usize, &&str)| {
        let mut words = step.splitn(3, ' ');
        let (action, test, output) = (words.next(), words.next(), words.next());
        let time = format!("2025-01-06T10:{:02}:{:02}Z", second / 60, second % 60);
        let test = test.filter(|test| *test != "-").unwrap_or_default();
        let output = output.unwrap_or_default();
        format!(
            "{}\n",
            json!({"Time": time, "Action": action, "Package": "p", "Test": test, "Output": output})
        )
    };
    steps.iter().enumerate().map(event).collect()
}

fn read_with(text: &str, limits: Limits, redactor: &Redactor) -> TestRun {
    let mut reader = Reader::new(limits);
    reader.feed(text.as_bytes());
    reader.finish(redactor)
}

fn run_of(text: &str) -> TestRun {
    read_with(text, SMALL, &Redactor::default())
}

fn occurrences(steps: &[&str]) -> String {
    let cases = run_of(&stream(steps)).results.cases;
    let words =
        cases.iter().map(|case| format!("{}#{} {}", case.name, case.ordinal, case.status.name()));
    words.collect::<Vec<_>>().join(", ")
}

fn hiding(secrets: &'static [&str]) -> Redactor {
    Redactor::new(|text| {
        let found = secrets.iter().flat_map(|secret| text.match_indices(secret));
        found.map(|(at, secret)| at..at + secret.len()).collect()
    })
}

#[test]
fn arch_004_damage_is_named_and_reading_goes_on() {
    let long = format!("{{\"Action\":\"output\",\"Output\":\"{}\"}}", "x".repeat(2000));
    for (line, message) in [
        (r#"{"Action":"fail","Package":"p""#, "not a well-formed event"),
        (r#"{"Action":"pass","Action":"fail"}"#, "not a well-formed event"),
        (r#"{"Action":"run","Package":"p"}"#, "not a well-formed event"),
        (r#"{"Action":"pass","Elapsed":"1"}"#, "not a well-formed event"),
        (r#"{"level":"info"}"#, "not a well-formed event"),
        (r#"10:00Z","Action":"fail","Package":"p"}"#, "not a well-formed event"),
        (r#"{"Action":"explode","Package":"p"}"#, "`explode` is no action"),
        (&long, "longer than the limit of 1024"),
    ] {
        let run = run_of(&format!(
            "{}{line}\n{}",
            stream(&["run TestA"]),
            stream(&["pass TestA", "pass"])
        ));
        let problem = run.problems[0].to_string();
        assert!(problem.starts_with("line 2: ") && problem.contains(message), "{line}: {problem}");
        assert_eq!((run.results.counts().passed, run.is_complete()), (1, false));
    }
}

#[test]
fn arch_004_a_long_line_is_never_held() {
    let (mut framer, mut records) = (Framer::new(100_000), Vec::new());
    for piece in std::iter::repeat_n(&[b'x'; 7000][..], 1000).chain([&b"\nnext\n"[..]]) {
        framer.feed(piece, |record| records.push(record.bytes.map(<[u8]>::to_vec)));
        assert!(framer.capacity() <= 100_000);
    }
    assert_eq!(records, [None, Some(b"next".to_vec())]);
}

#[test]
fn arch_005_repeats_stay_distinct() {
    let repeat = ["run TestA", "fail TestA", "run TestA", "pass TestA", "fail"];
    assert_eq!(occurrences(&repeat), "TestA#1 failed, TestA#2 passed");
    let side_by_side =
        ["run TestA", "pause TestA", "run TestA", "fail TestA", "pass TestA", "fail"];
    assert_eq!(occurrences(&side_by_side), "TestA#1 passed, TestA#2 failed");
    assert_eq!(
        occurrences(&["run TestA", "pass TestA", "fail TestA"]),
        "TestA#1 passed, TestA#2 failed"
    );

    let retried =
        ["start", "run TestA", "fail TestA", "fail", "start", "run TestA", "pass TestA", "pass"];
    assert_eq!(occurrences(&retried), "TestA#1 failed, TestA#2 passed");
    let packages = run_of(&stream(&retried)).packages;
    let packages: Vec<_> =
        packages.iter().map(|package| (package.ordinal, package.status)).collect();
    assert_eq!(packages, [(1, Status::Failed), (2, Status::Passed)]);
}

#[test]
fn arch_006_what_never_ends_is_incomplete_and_has_no_time_of_zero() {
    let steps = ["run TestA", "run TestA/sub", "pass TestA", "pass"];
    assert_eq!(occurrences(&steps), "TestA#1 passed, TestA/sub#1 incomplete");
    assert_eq!(occurrences(&["output TestLost text\n", "pass"]), "TestLost#1 incomplete");
    let exits = ["run TestA", "output TestA cutok  \tp\t0.1s\n", "pass TestA"];
    assert_eq!(occurrences(&exits), "TestA#1 incomplete");
    let quotes = [exits[0], exits[1], "output TestA --- PASS: TestA (0.00s)\n", exits[2]];
    assert_eq!(occurrences(&quotes), "TestA#1 passed");
    let restarted = ["start", "run TestA", "start", "run TestA", "pass TestA", "pass"];
    assert_eq!(occurrences(&restarted), "TestA#1 incomplete, TestA#2 passed");

    let run = run_of(&stream(&["start", "run TestA"]));
    assert_eq!((run.packages[0].status, run.results.cases[0].time), (Status::Incomplete, None));
    assert_eq!(&*run.results.suites[0].faults[0].name, "[package]");
}

#[test]
fn arch_007_only_a_stated_time_is_measured() {
    let stated = r#"{"Action":"pass","Package":"p","Test":"TestB","Elapsed":0.07}"#;
    let run = run_of(&(stream(&["run TestA", "run TestB", "pass TestA"]) + stated));
    let times: Vec<_> = run.results.cases.iter().map(|case| case.time.unwrap()).collect();
    assert_eq!(times, [Time::estimated(2_000_000_000), Time::measured(70_000_000)]);
}

#[test]
fn benchmarks_are_counted_by_their_result_lines() {
    for (steps, expected) in [
        // Before Go 1.20 a benchmark has no `run`, and ends with `bench` if it logs.
        (
            &[
                "output - BenchmarkA-8 \t",
                "output - 10\t5 ns/op\n",
                "output BenchmarkA-8 note\n",
                "bench BenchmarkA-8",
                "pass",
            ][..],
            "BenchmarkA#1 benchmarked",
        ),
        (
            &[
                "run BenchmarkA/n-2",
                "output - BenchmarkA/n-2\t10\n",
                "output - BenchmarkA/n-2-4\t10\n",
                "pass",
            ],
            "BenchmarkA/n-2#1 benchmarked, BenchmarkA/n-2#2 benchmarked",
        ),
        (&["run BenchmarkA", "fail BenchmarkA-8", "fail"], "BenchmarkA#1 failed"),
        (&["run BenchmarkA", "run BenchmarkA/a/b", "fail"], "BenchmarkA/a/b#1 incomplete"),
        (&["run BenchmarkNoChildMatches", "output - PASS\n", "pass"], ""),
        (&["run BenchmarkNoChildMatches", "output - FAIL\n", "fail"], ""),
        (
            &[
                "run BenchmarkA",
                "output BenchmarkA     a_test.go:5: BenchmarkA\t1\n",
                "output BenchmarkA ...BenchmarkA-8\t10\t5 ns/op\n",
                "pass",
            ],
            "BenchmarkA#1 benchmarked",
        ),
        (&["run BenchmarkExits", "pass"], "BenchmarkExits#1 incomplete"),
        (
            &["run TestA", "output TestA BenchmarkA-8\t10\t5 ns/op\n", "pass TestA"],
            "TestA#1 passed",
        ),
    ] {
        assert_eq!(occurrences(steps), expected, "{steps:?}");
    }
}

#[test]
fn a_build_error_of_older_go_is_a_failure() {
    let run = run_of("# p\np/a.go:1: undefined: x\nFAIL\tp [build failed]\n");
    assert!(run.has_failed_build() && run.is_complete());
    assert!(run.unattributed.stdout.contains("undefined: x"));
}

#[test]
fn long_output_keeps_both_ends_and_is_only_labelled() {
    let lines: Vec<_> = (0..500).map(|line| format!("output TestA é line {line}\n")).collect();
    let steps: Vec<_> = lines.iter().map(String::as_str).chain(["fail TestA", "fail"]).collect();
    let run = run_of(&stream(&steps));
    let text = &run.results.cases[0].notes[0].text;
    assert!(text.len() < 1100 && text.starts_with("é line 0\n"), "{text}");
    assert!(text.contains("é line 499\n[Output was clipped"), "{text}");
    assert!(run.is_complete());
}

#[test]
fn talkative_passes_leave_room_for_a_failure() {
    let chatter = format!("output TestA {}\n", "x".repeat(500));
    let mut steps = ["run TestA", &chatter, "pass TestA"].repeat(20);
    steps.extend(["output TestB the cause\n", "fail TestB", "fail"]);
    let cases = run_of(&stream(&steps)).results.cases;
    assert_eq!(cases[20].notes[0].text, "the cause\n");
    assert!(
        cases.iter().map(|case| case.output.stdout.matches('x').count()).sum::<usize>() <= 4096
    );
}

#[test]
fn dropped_entries_make_the_run_incomplete() {
    let long = format!("pass Test{}", "A".repeat(500));
    for (step, flag) in [("pass TestA", "--max-result-entries"), (&long, "--max-normalized-bytes")]
    {
        let run = run_of(&stream(&[[step].repeat(200), vec!["pass"]].concat()));
        assert!(run.results.cases.len() < 100 && run.problems[0].message.contains(flag));
    }
}

#[test]
fn a_secret_is_masked_across_events_and_withheld_across_a_cut() {
    let filler = format!("output TestB {}hunter2", "x".repeat(508));
    let steps = [
        "output TestA hun",
        "output TestA ter2\n",
        "fail TestA",
        &filler,
        &filler,
        "fail TestB",
        "pass Test_hunter2",
    ];
    let run = read_with(&stream(&steps), SMALL, &hiding(&["hunter2"]));
    assert_eq!(run.results.cases[0].notes[0].text, "[REDACTED]\n");
    assert!(!format!("{run:?}").contains("hun"), "{run:?}");
}

#[test]
fn overlapping_secrets_and_those_that_span_words_are_masked_whole() {
    assert_eq!(hiding(&["bcd", "abc"]).text("xabcdx"), "x[REDACTED]x");
    let command = ["go", "-token", "abc", "./..."].map(String::from);
    assert_eq!(
        hiding(&["token abc"]).words(&command),
        ["go", "-[REDACTED]", "[REDACTED]", "./..."]
    );
}

#[test]
fn a_log_saved_on_windows_reads_the_same() {
    let clean = format!("go: downloading\n{}", stream(&["run TestA", "pass TestA", "pass"]));
    let saved = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"));
    assert_eq!(run_of(&saved), run_of(&clean));
    assert!(recognizes(&saved) && !recognizes("{\"files\": []}"));
}

fn any_stream() -> impl Strategy<Value = String> {
    let actions = [
        "start",
        "run",
        "pause",
        "output",
        "pass",
        "fail",
        "skip",
        "bench",
        "attr",
        "build-fail",
        "odd",
    ];
    let tests = ["-", "TestA", "TestA/é", "BenchmarkB", "BenchmarkB-2", "BenchmarkB/c"];
    let long = "é".repeat(600);
    let outputs = ["é\n", "BenchmarkB-2\t", "10\t1 ns/op\n", &long[..700], &long].map(String::from);
    let parts = (0..actions.len(), 0..tests.len(), 0..outputs.len(), any::<bool>());
    let line = parts.prop_map(move |(action, test, output, is_other)| {
        let line = stream(&[&format!("{} {} {}", actions[action], tests[test], outputs[output])]);
        if is_other { line.replace("\"p\"", "\"a\"") } else { line }
    });
    prop::collection::vec(line, 0..40).prop_map(|lines| lines.concat())
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn splitting_a_stream_anywhere_changes_nothing(text in any_stream(), sizes in prop::collection::vec(1..300_usize, 1..5)) {
        let (mut reader, mut rest) = (Reader::new(SMALL), text.as_bytes());
        for size in sizes.into_iter().cycle() {
            let Some((piece, later)) = rest.split_at_checked(size) else { break };
            reader.feed(piece);
            rest = later;
        }
        reader.feed(rest);
        let run = reader.finish(&Redactor::default());
        prop_assert_eq!(&run, &run_of(&text));
        for (index, package) in run.packages.iter().enumerate() {
            prop_assert!(run.cases_of(package).iter().all(|case| case.suite == index));
            prop_assert_eq!(package.counts, run.cases_of(package).iter().map(|case| case.status).collect());
        }
    }
}

#[test]
fn a_real_stream_split_at_each_byte_is_the_same_and_cut_there_is_incomplete() {
    let whole = include_str!("recorded.jsonl");
    let expected = run_of(whole);
    assert!(expected.is_complete());
    for at in 0..whole.trim_end().len() {
        let mut reader = Reader::new(SMALL);
        reader.feed(&whole.as_bytes()[..at]);
        reader.feed(&whole.as_bytes()[at..]);
        assert_eq!(reader.finish(&Redactor::default()), expected, "split at {at}");
        assert!(!run_of(&whole[..at]).is_complete(), "cut at {at}");
    }
}
