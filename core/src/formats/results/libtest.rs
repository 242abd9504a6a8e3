//! What a Rust test binary prints. Stable Rust has no other form of results.

use super::{Case, Note, NoteKind, Results, Status, Suite};

/// The results of the one test file `test`. `None` if no test binary started.
pub(crate) fn read(bytes: &[u8], test: &str) -> Option<Results> {
    let text = String::from_utf8_lossy(bytes);
    let is_start = |line: &&str| {
        line.starts_with("running ") && (line.ends_with(" tests") || line.ends_with(" test"))
    };
    let (starts, mut ends) = (text.lines().filter(is_start).count(), 0);
    let (mut suite, mut cases) = (Suite { name: test.into(), ..Suite::default() }, Vec::new());
    // What follows the list of results is the tests' own output, which may look like anything.
    let (mut is_listing, mut has_failed, mut has_passes) = (false, false, false);
    for line in text.lines() {
        is_listing = is_start(&line) || (is_listing && line != "failures:");
        if let Some(summary) = line.strip_prefix("test result: ") {
            ends += 1;
            has_failed |= !summary.starts_with("ok.");
            has_passes |= !summary.contains(". 0 passed;");
        } else if let Some((name, result)) = line
            .strip_prefix("test ")
            .filter(|_| is_listing)
            .and_then(|rest| rest.split_once(" ... "))
        {
            let name = name.trim_end_matches(" - should panic");
            let status = match result {
                "FAILED" => Status::Failed,
                _ if result.starts_with("ignored") => Status::Skipped,
                // A child process can print between the name and the result. The summary has the last word.
                _ => Status::Passed,
            };
            let mut case = Case::new(0, test, name, status);
            case.notes.extend(
                status.note_kind().map(|kind| Note::new(kind, None, output_of(&text, name))),
            );
            cases.push(case);
        }
    }
    if ends < starts || (has_failed && !cases.iter().any(|case| case.status.is_failing())) {
        suite.notes.push(Note::new(
            NoteKind::Error,
            Some("the test binary failed or did not end"),
            "",
        ));
    } else if has_passes && cases.is_empty() {
        // With `--quiet`, only dots are printed.
        cases.push(Case::new(0, test, "(unnamed tests)", Status::Passed));
    }
    (starts > 0).then(|| Results { suites: vec![suite], cases })
}

fn output_of<'a>(text: &'a str, name: &str) -> &'a str {
    let rest = text.split_once(&format!("---- {name} stdout ----\n")).map_or("", |(_, rest)| rest);
    ["\n---- ", "\nfailures:\n"]
        .iter()
        .fold(rest, |rest, end| rest.split(end).next().unwrap_or(rest))
        .trim()
}
