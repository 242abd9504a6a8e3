//! Failed cases that stand for tests which never ran.
//!
//! JUnit has no word for a file that does not load, so runners invent a case for it. That case has
//! no links, while the tests behind it may have had some, and might have failed.

use crate::formats::results::{Case, LOST_FAILURES, Note, Status};

/// What went wrong, if this case is a runner's way to say that other tests are missing.
pub(super) fn missing_behind(case: &Case, suite: &str) -> Option<&'static str> {
    const UNLOADED: &str = "it does not load";
    const UNPREPARED: &str = "it failed outside its tests";
    if !case.status.is_failing() {
        return None;
    }
    let says = |text| case.notes.iter().any(|note| note.message.as_deref() == Some(text));
    Some(match (&*case.classname, &*case.name) {
        // Go events as Parity writes them in JUnit, and as gotestsum does.
        (_, "[build]") => "it does not build",
        (_, "[evidence]") => "the evidence is incomplete",
        (_, "[exit status]" | "[cancelled]" | "[coverage]") => "the run did not pass",
        (_, "[package]") | ("", "TestMain") => UNPREPARED,
        _ if case.status == Status::Incomplete || stops_a_go_package(case) => {
            "it stopped the run, so later tests are missing"
        }
        (_, LOST_FAILURES) => "the suite states failures that no case shows",
        ("vitest unhandled errors", _) => "an error outside any test may have cut the run short",
        // Bazel writes one case for a whole target that left no results.
        ("", name) if !name.is_empty() && name == suite => {
            "it ended without the results of its tests"
        }
        _ if case.notes.iter().any(Note::is_failure_to_start) => "it did not start",
        // pytest, unittest, jest-junit and JUnit 4.
        _ if says("collection failure") => UNLOADED,
        ("unittest.loader._FailedTest" | "Test suite failed to run", _) => UNLOADED,
        (_, "initializationError") => UNLOADED,
        // vitest and `node --test` name the case after its file.
        (class, name) if !name.is_empty() && class == name && name == suite => UNLOADED,
        ("test", name) if says("test failed") && name.contains(['/', '\\', '.']) => UNLOADED,
        // unittest and Mocha pass over the tests whose set-up fails.
        (_, name) if name.starts_with("setUpClass") || name.starts_with("setUpModule") => {
            UNPREPARED
        }
        (_, name) if name.contains("\"before ") && name.contains("\" hook") => UNPREPARED,
        _ => return None,
    })
}

/// A panic ends the test binary. So does whatever leaves a test incomplete, which JUnit shows
/// as an error.
fn stops_a_go_package(case: &Case) -> bool {
    let is_go = ["Test", "Example", "Fuzz"].iter().any(|start| case.name.starts_with(start));
    let messages = || case.notes.iter().filter_map(|note| note.message.as_deref());
    let mut lines = case.notes.iter().flat_map(|note| note.text.lines());
    is_go
        && (lines.any(|line| line.starts_with("panic: "))
            || messages().any(|message| message.ends_with(" while the test was running")))
}
