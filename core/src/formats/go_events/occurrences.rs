//! Which run of which test an event is about.

use super::benchmark;
use super::event::{Action, Fields, instant};
use super::model::ARTIFACTS;
use super::tally::Tally;
use crate::formats::results::{Case, Property, Status, Time};

/// The runs of one test name.
pub(super) struct Occurrences {
    count: u32,
    /// The one that the name's next event is about.
    case: usize,
}

/// A case is `Incomplete` until an event ends it.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) started: Option<i64>,
    pub(super) is_container: bool,
    /// A running test of the same name: `x` and `x_test` may both have it, and run it in parallel.
    namesake: Option<usize>,
}

impl Tally {
    pub(super) fn add_to_test(
        &mut self,
        package: usize,
        action: Action,
        fields: &Fields<'_>,
    ) -> Option<()> {
        if action == Action::Run {
            return self.open(package, &fields.test, instant(&fields.time)).map(drop);
        }
        let name = match benchmark::is_name(&fields.test) {
            true => self.benchmark_name(package, &fields.test),
            false => &fields.test,
        };
        let known = self.find(package, name).map(|case| (case, self.cases[case].status));
        let case = match (known, action) {
            // Some releases of Go close a benchmark after its result line.
            (Some((_, Status::Benchmarked)), Action::End(Status::Benchmarked | Status::Passed)) => {
                return Some(());
            }
            (Some((case, Status::Incomplete)), _) => case,
            // A second end is a second occurrence, so that it can hide no failure.
            (None, _) | (_, Action::End(_)) => self.open(package, name, None)?,
            (Some((case, _)), _) => case,
        };
        let property = match action {
            Action::Attribute => Property::new(&*fields.key, &*fields.value),
            Action::Artifacts => Property::new(ARTIFACTS, &*fields.path),
            Action::End(status) => {
                self.close(case, status, fields.time_since(self.progress[case].started));
                return Some(());
            }
            _ => {
                if !is_framing(&fields.output, &fields.test) {
                    self.budget.keep(&mut self.cases[case].output, &fields.output);
                }
                return Some(());
            }
        };
        self.budget.admit(property.name.len() + property.value.len())?;
        self.cases[case].properties.push(property);
        Some(())
    }

    /// The occurrence that a name stands for at present, in this run of the package.
    pub(super) fn find(&mut self, package: usize, name: &str) -> Option<usize> {
        let running = &mut self.packages[package];
        if running.current.is_none_or(|case| &*self.cases[case].name != name) {
            let case = running.tests.get(name).map(|occurrences| occurrences.case);
            running.current = case.filter(|&case| self.cases[case].suite == package);
        }
        running.current
    }

    /// Starts the next occurrence of a test.
    pub(super) fn open(&mut self, package: usize, name: &str, now: Option<i64>) -> Option<usize> {
        if self.packages[package].is_ended {
            // Output that comes after a package's end, from a test that is not known.
            let again = self.packages[package].package.name.clone();
            let again = self.start_package(&again, Some(package))?;
            return self.open(again, name, now);
        }
        self.budget.admit(name.len())?;
        let index = self.cases.len();
        if benchmark::is_name(name) {
            self.begin_benchmark(package, name, index);
        }
        let running = &mut self.packages[package];
        let seen =
            running.tests.entry(name.into()).or_insert(Occurrences { count: 0, case: index });
        let is_running = |case: &Case| case.suite == package && case.status == Status::Incomplete;
        let namesake = self.cases.get(seen.case).is_some_and(is_running).then_some(seen.case);
        *seen = Occurrences { count: seen.count.saturating_add(1), case: index };
        let mut case = Case::new(package, running.package.name.clone(), name, Status::Incomplete);
        case.ordinal = seen.count;
        running.current = Some(index);
        running.cases.push(index);
        self.cases.push(case);
        self.progress.push(Progress { started: now, is_container: false, namesake });
        Some(index)
    }

    pub(super) fn close(&mut self, index: usize, status: Status, time: Option<Time>) {
        let case = &mut self.cases[index];
        (case.status, case.time) = (status, time);
        if status == Status::Passed {
            self.budget.spare(&mut case.output);
        } else if status == Status::Failed {
            self.failed_cases.push(index);
        }
        let running = &mut self.packages[case.suite];
        if let Some(namesake) = self.progress[index].namesake
            && let Some(occurrences) = running.tests.get_mut(&case.name)
        {
            (occurrences.case, running.current) = (namesake, Some(namesake));
        }
    }
}

/// Whether output only repeats what another event says, as `=== RUN   TestA` does.
fn is_framing(output: &str, test: &str) -> bool {
    let after = |prefix: &str| output.trim_ascii_start().strip_prefix(prefix)?.strip_prefix(test);
    let steps = ["=== RUN   ", "=== PAUSE ", "=== CONT  ", "=== NAME  "];
    let ends = ["--- PASS: ", "--- FAIL: ", "--- SKIP: "];
    let notes = ["=== ATTR  ", "=== ARTIFACTS "];
    output.trim_ascii_start().starts_with(['=', '-'])
        && output.ends_with('\n')
        && (steps.into_iter().chain(ends).chain(notes).find_map(after))
            .is_some_and(|rest| rest.starts_with(['\n', ' ']) && rest.lines().count() == 1)
}
