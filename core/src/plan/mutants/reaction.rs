//! What one run of one test says about the code that it ran.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Deserialize;

use crate::base::words::some_of;
use crate::plan::runs::{CaseResults, PlannedTest};
use crate::source::language::Language;
use crate::{Diagnostic, ProjectPath};

const OUT_OF_MEMORY: [&str; 5] = [
    "MemoryError",
    "out of memory",
    "memory allocation of",
    "Allowed memory size",
    "Invalid array length",
];

/// How the process of a trial ended.
#[derive(Clone, Copy, PartialEq)]
pub enum TrialEnding {
    Exited(i32),
    /// By a signal other than KILL.
    Crashed,
    /// At its limit of time or memory.
    Exhausted,
    /// A built-in runner's build failed, so no test started.
    NotBuilt,
}

pub struct Observation {
    pub(super) reaction: Reaction,
    pub(super) duration: Duration,
    /// How it ended, to follow the test's name in a message.
    pub(super) detail: String,
    pub(super) entered: Option<EnteredCases>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reaction {
    Passed,
    /// `has_case` says that its results name a failure. Else the runner itself may have failed.
    Failed {
        has_case: bool,
    },
    /// The command failed, though its results show only passes. That catches no mutant.
    Objected,
    Exhausted,
    Unbuildable,
}

/// Which cases of a test file enter which functions.
#[derive(Deserialize)]
pub struct EnteredCases {
    cases: Vec<String>,
    /// By file, then by a function's first line: positions in `cases`, and null for outside any case.
    files: BTreeMap<String, BTreeMap<u32, Vec<Option<usize>>>>,
}

impl Observation {
    /// `results` is what the test wrote to `{junit}`. A runner that cannot start is an error.
    pub fn new(
        (test, source): (&PlannedTest<'_>, &ProjectPath),
        ending: TrialEnding,
        duration: Duration,
        output: &str,
        results: Option<Vec<u8>>,
        entered: Option<EnteredCases>,
    ) -> Result<Self, Diagnostic> {
        let text = format!(
            "{output}\n{}",
            String::from_utf8_lossy(results.as_deref().unwrap_or_default())
        );
        let text = anstream::adapter::strip_str(&text).to_string();
        let results = results.and_then(|bytes| CaseResults::read("results", bytes, test).ok());
        let failures = results.as_ref().map(CaseResults::failures).unwrap_or_default();
        let has_case =
            !failures.is_empty() || results.as_ref().is_some_and(CaseResults::counts_a_failure);
        let has_results = results
            .as_ref()
            .is_some_and(|read| read.junit.windows(9).any(|tag| tag == b"<testcase"));
        let reaction = match ending {
            TrialEnding::Exited(0) if !has_case => Reaction::Passed,
            // Every case was skipped or left out.
            TrialEnding::Exited(5) if !has_case && test.runs_pytest() => Reaction::Passed,
            TrialEnding::Exited(status @ (126 | 127))
                if !has_case && !is_build_error(source, &text) =>
            {
                let message =
                    format!("the runner of {} could not start: exit status {status}", test.file);
                return Err(Diagnostic::error("cannot-run", message));
            }
            TrialEnding::NotBuilt => Reaction::Unbuildable,
            // Every case passed, so what failed is another step of the command.
            TrialEnding::Exited(_)
                if !has_case
                    && has_results
                    && test.built_in().is_none()
                    && !is_build_error(source, &text) =>
            {
                Reaction::Objected
            }
            TrialEnding::Exhausted => Reaction::Exhausted,
            _ if is_build_error(source, &text) => Reaction::Unbuildable,
            _ if OUT_OF_MEMORY.iter().any(|sign| text.contains(sign)) => Reaction::Exhausted,
            _ => Reaction::Failed { has_case },
        };
        let detail = match ending {
            _ if !failures.is_empty() => {
                some_of(failures.iter().map(|case| format!("{} ({})", case.name, case.assertion)))
            }
            TrialEnding::Exited(status) => format!("exit status {status}"),
            TrialEnding::Crashed => "a crash".into(),
            TrialEnding::Exhausted => "it ran out of time or memory".into(),
            TrialEnding::NotBuilt => "the build failed".into(),
        };
        Ok(Self { reaction, duration, detail, entered })
    }
}

impl EnteredCases {
    /// The cases that enter the function on these lines. `None` if that may be any of them.
    pub(super) fn entering(
        &self,
        source: &ProjectPath,
        (first, last): (u32, u32),
    ) -> Option<Vec<&str>> {
        let entries =
            self.files.get(source.as_str())?.range(first..=last).flat_map(|(_, cases)| cases);
        let positions: BTreeSet<_> = entries.copied().collect::<Option<_>>()?;
        let cases: Vec<_> =
            positions.into_iter().filter_map(|at| Some(&**self.cases.get(at)?)).collect();
        (!cases.is_empty() && cases.len() < self.cases.len()).then_some(cases)
    }
}

/// Whether a compiler refused the code. Mutants of the other languages always load.
fn is_build_error(source: &ProjectPath, output: &str) -> bool {
    let has_any = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    let after = |start: &str| output.split(start).skip(1).collect::<Vec<_>>();
    let has_number = |text: &str, end: &str| {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        rest.len() < text.len() && rest.starts_with(end)
    };
    match Language::of(source) {
        Language::Rust => has_any(&["could not compile", "aborting due to", "error[E"]),
        // Only the compiler gives a column.
        Language::Go => {
            has_any(&["[build failed]", "[setup failed]"])
                || after(&format!("{}:", source.file_name())).iter().any(|rest| {
                    has_number(rest, ":")
                        && rest.split_once(':').is_some_and(|(_, column)| has_number(column, ": "))
                })
        }
        Language::JavaScript => after(" TS").iter().any(|rest| has_number(rest, ":")),
        _ => false,
    }
}
