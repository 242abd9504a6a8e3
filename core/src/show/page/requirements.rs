//! The requirement matrix on a page, with the results that it was traced from.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Page, PageStatus};
use crate::base::words::count;
use crate::formats::results::{Results, Status};
use crate::judge::trace;
use crate::judge::trace::{Matrix, Request, RequirementStatus, RunLines};
use crate::{Code, Diagnostic, Problems};

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct PageRequirements {
    /// A parent comes right before its descendants.
    list: Vec<PageRequirement>,
    /// The ids that tests name and the requirements file lacks.
    unknown: Vec<String>,
    /// A sentence for each test that is over its deadline.
    overdue: Vec<String>,
    /// How many tests name no requirement.
    unlinked: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageRequirement {
    id: String,
    title: Option<String>,
    text: Option<String>,
    parent: Option<String>,
    status: RequirementStatus,
    tests: Vec<PageLinkedTest>,
    code: Vec<RunLines>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageLinkedTest {
    name: String,
    status: Status,
    /// The address of its result.
    number: Option<usize>,
}

impl Page {
    /// Adds test results, and requirements where a file or a test names any. Having neither is no
    /// error, unless the request names some.
    pub fn add_trace(
        &mut self,
        request: Request<'_>,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        let is_asked_for = request.requirements.is_some() || !request.results.is_empty();
        let mut found = Problems::default();
        let traced = trace::trace_with_results(request, &mut found);
        // These warn of what a trace does not judge, and a page does.
        let moot = [Code::UnlinkedFailures, Code::FreshnessUnchecked];
        problems.extend(found.into_vec().into_iter().filter(|problem| !problem.is_any(&moot)));
        let (matrix, sources) = match traced {
            Err(error) if error.is(Code::NoResults) && !is_asked_for => return Ok(()),
            traced => traced?,
        };
        let mut results = Results::default();
        for mut source in sources {
            if let Some(file) = source.test_file {
                source
                    .results
                    .cases
                    .iter_mut()
                    .for_each(|case| case.file = Some(file.as_str().into()));
            }
            results.append(source.results);
        }
        self.add_judged_results(&results);
        if matrix.is_listed || !matrix.requirements.is_empty() {
            self.judge_requirements(&matrix);
            self.requirements = Some(PageRequirements::new(matrix, &results));
        }
        Ok(())
    }

    pub(crate) fn add_judged_results(&mut self, results: &Results) {
        let counts = results.counts();
        let tests = count(results.cases.len(), "test");
        let broken = results.failures_outside_cases().count();
        if broken > 0 {
            self.find(
                PageStatus::Failed,
                format!("{} failed outside any test", count(broken, "suite")),
            );
        }
        match counts.failed + counts.error + counts.incomplete {
            0 if counts.passed + counts.benchmarked == 0 => {
                self.find(PageStatus::Failed, "No test ran")
            }
            0 => self.find(PageStatus::Passed, format!("No failure in {tests}")),
            failed => self.find(PageStatus::Failed, format!("{failed} of {tests} did not pass")),
        }
        self.add_results(results);
    }

    fn judge_requirements(&mut self, matrix: &Matrix) {
        let statuses = matrix.requirements.iter().map(|requirement| requirement.status);
        let confirmed = statuses.filter(|status| *status == RequirementStatus::Confirmed).count();
        let mut text =
            format!("{confirmed} of {} confirmed", count(matrix.requirements.len(), "requirement"));
        if !matrix.unknown.is_empty() {
            text += &format!(", and tests name {}", count(matrix.unknown.len(), "unknown id"));
        }
        if let Some(fault) = matrix.faults.first() {
            text += &format!(", but linked tests may be missing ({fault})");
        }
        self.find(PageStatus::of(matrix.passed()), text);
    }
}

impl PageRequirements {
    fn new(matrix: Matrix, results: &Results) -> Self {
        // Repeats of a test share an id, so the result tells which of them is meant.
        let mut numbers = BTreeMap::new();
        for (case, number) in results.cases.iter().zip(1..) {
            if !case.links().confirms.is_empty() || case.status.is_failing() {
                numbers.entry((case.test_id(), case.status.name())).or_insert(number);
            }
        }
        let mut requirements: Vec<_> = matrix.requirements.into_iter().map(Some).collect();
        let outline = matrix.outline.iter().filter_map(|&(index, _)| requirements[index].take());
        let list = outline.map(|requirement| {
            let tests = requirement.tests.into_iter().map(|test| PageLinkedTest {
                number: numbers.get(&(test.test_id.clone(), test.result.name())).copied(),
                status: if test.fails && !test.result.is_failing() {
                    Status::Failed
                } else {
                    test.result
                },
                name: test.test_id,
            });
            PageRequirement {
                id: requirement.id,
                title: requirement.title,
                text: requirement.text,
                parent: requirement.parent,
                status: requirement.status,
                tests: tests.collect(),
                code: requirement.code,
            }
        });
        let overdue =
            matrix.over_deadline.iter().map(|late| match late.duration_ms.zip(late.deadline_ms) {
                Some((took, deadline)) => {
                    format!("{} took {took} ms of {deadline} ms", late.test_id)
                }
                None => format!("{} is not shown to meet its deadline", late.test_id),
            });
        Self {
            list: list.collect(),
            unknown: matrix.unknown,
            overdue: overdue.collect(),
            unlinked: matrix.unlinked.len(),
        }
    }
}
