//! Failed cases that stand for tests which never ran.
//!
//! JUnit has no word for a file that does not load, so runners invent a case for it. That case has
//! no links, while the tests behind it may have had some, and might have failed.

use std::collections::BTreeSet;

use super::Source;
use super::cases::Test;
use crate::formats::results::{Case, LOST_FAILURES, Note, Status, Suite};

/// The failures behind which linked tests may be missing, such as a file that does not load.
pub(super) fn faults(sources: &[Source], tests: &[Test<'_>]) -> Vec<String> {
    let describe = |suite: &Suite| {
        let faults = suite.faults.iter().map(|fault| &fault.message);
        let mut reasons = faults.chain(suite.notes.iter().filter_map(|note| note.message.as_ref()));
        let name = if suite.name.is_empty() { "A results file" } else { &suite.name };
        format!("{name}: {}", reasons.next().map_or("the suite failed", |reason| reason))
    };
    // Vitest reports a hook that fails as a case with the name of its `describe`.
    let groups: BTreeSet<_> = (tests.iter().map(|test| test.case))
        .flat_map(|case| {
            case.name.match_indices(" > ").map(|(end, _)| (&case.classname, &case.name[..end]))
        })
        .collect();
    let stand_ins = tests.iter().filter(|test| test.confirms.is_empty()).filter_map(|test| {
        let case = test.case;
        let is_group = case.status.is_failing() && groups.contains(&(&case.classname, &*case.name));
        let cause =
            missing_behind(case, test.suites().next()?).or(is_group.then_some(UNPREPARED))?;
        let id = case.test_id();
        Some(format!(
            "{}: {cause}",
            Some(id.trim_start_matches("::")).filter(|id| !id.is_empty()).unwrap_or("A case")
        ))
    });
    let suites = sources.iter().flat_map(|source| source.results.failures_outside_cases());
    suites.map(describe).chain(stand_ins).collect()
}

const UNLOADED: &str = "it does not load";
const UNPREPARED: &str = "it failed outside its tests";

/// What went wrong, if this case is a runner's way to say that other tests are missing.
fn missing_behind(case: &Case, suite: &str) -> Option<&'static str> {
    if case.name.is_empty() && case.classname.is_empty() {
        return Some("it has no name, as when pytest is interrupted");
    } else if !case.status.is_failing() {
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
        (_, name) if name.contains("\" hook") || name.contains("Test execution failure") => {
            UNPREPARED
        }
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
