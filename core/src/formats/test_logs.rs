//! What `parity test` keeps of each test's run in `.parity/logs`, from which a failed run is shown.

use std::io::{self, Read};

use super::per_test::RunOutcome;
use super::results::{
    Case, Note, NoteKind, Output, Results, Status, Strictness, Suite, read_junit,
};
use crate::base::text;
use crate::{Folder, Problems, ProjectPath, slug};

/// The folder, from the project root.
pub const LOGS: &str = ".parity/logs";
/// The ending of the log that holds a failed test's results.
pub const RESULTS_LOG: &str = "junit.xml";
/// How much of each end of a long log is shown, in bytes.
const END: u64 = 32 << 10;

/// The path of a test's log with an ending such as `stdout.log`.
pub fn log_path(test: &ProjectPath, ending: &str) -> String {
    format!("{LOGS}/{}.{ending}", slug(test.as_str()))
}

/// The cases that did not pass in the last run, with what they printed. The logs stay on the
/// machine that ran the tests, so elsewhere each file is one case with the outcome's message.
pub(crate) fn failures(outcome: &RunOutcome, project: &dyn Folder) -> Results {
    let mut all = Results::default();
    // A failure stops the run, and the tests that it kept from starting say nothing more.
    let has_failure = outcome.failed().next().is_some();
    for (test, failure) in
        outcome.failures().filter(|(_, failure)| failure.is_some() == has_failure)
    {
        // The logs of a test that did not end may be those of an earlier run.
        let open =
            |ending| failure.and(project.open(&ProjectPath::parse(&log_path(test, ending))?).ok());
        let printed = |ending| open(ending).and_then(|log| log_ends(log).ok()).unwrap_or_default();
        let output =
            Output { stdout: printed("stdout.log"), stderr: printed("stderr.log"), clipped: false };
        let kept = open(RESULTS_LOG).and_then(|log| {
            let mut decoded = io::BufReader::new(text::decode(log, None));
            read_junit(&mut decoded, Strictness::default(), &mut Problems::default()).ok()
        });
        let cases = kept.into_iter().flat_map(|kept| kept.cases);
        let mut cases: Vec<_> = cases.filter(|case| case.status.is_failing()).collect();
        let mut suite = Suite { name: test.as_str().into(), ..Suite::default() };
        if cases.is_empty() {
            let status = if failure.is_some() { Status::Failed } else { Status::Incomplete };
            let mut case = Case::new(0, "", test.as_str(), status);
            case.notes.push(Note::new(
                NoteKind::Failure,
                Some(failure.unwrap_or("did not end")),
                "",
            ));
            case.output = output;
            cases.push(case);
        } else {
            suite.output = output;
        }
        for case in &mut cases {
            (case.suite, case.file) = (0, Some(test.as_str().into()));
        }
        all.append(Results { suites: vec![suite], cases });
    }
    all
}

/// The start and the end of a log. A runner names its failures last.
pub fn log_ends(mut log: impl Read) -> io::Result<String> {
    let (mut start, mut end, mut left_out) = (Vec::new(), Vec::new(), 0);
    log.by_ref().take(END).read_to_end(&mut start)?;
    while log.by_ref().take(END).read_to_end(&mut end)? > 0 {
        left_out += end.drain(..end.len().saturating_sub(END as usize)).count();
    }
    let gap = if left_out > 0 {
        format!("\n… {left_out} more bytes are in the log …\n")
    } else {
        String::new()
    };
    Ok(String::from_utf8_lossy(&[start, gap.into(), end].concat()).into_owned())
}
