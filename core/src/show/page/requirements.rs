//! The requirement matrix on a page, with the results that it was traced from.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Page, PageStatus, PageText};
use crate::base::words::count;
use crate::formats::results::{Results, Status};
use crate::judge::trace;
use crate::judge::trace::matrix::{LinkedTest, TracedRequirement};
use crate::judge::trace::{Matrix, Request, RequirementStatus, RunLines};
use crate::show::matrix as wording;
use crate::{Code, Diagnostic, Problems};

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct PageRequirements {
    /// The worst come first, and otherwise a parent comes right before its descendants.
    list: Vec<PageRequirement>,
    headline: String,
    pub(super) advice: Option<&'static str>,
    /// The ids that tests name and the requirements files lack.
    unknown: Vec<PageUnknownId>,
    removed: Vec<String>,
    faults: Vec<String>,
    touched: Option<PageTouched>,
    made_from: Vec<PageText>,
    /// What `parity trace --format csv` prints.
    csv: String,
    /// A sentence for each test that is over its deadline.
    overdue: Vec<String>,
    /// Whether those fail the trace.
    enforces_deadlines: bool,
    /// How many tests name no requirement.
    unlinked: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageRequirement {
    id: String,
    title: Option<String>,
    text: Option<String>,
    parents: Vec<String>,
    columns: Vec<PageText>,
    /// What explains the status beside the tests.
    remarks: Vec<PageText>,
    status: RequirementStatus,
    tests: Vec<PageLinkedTest>,
    code: Vec<RunLines>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageLinkedTest {
    name: String,
    status: Status,
    /// Its result in words, with the reason where the status alone would mislead.
    result: String,
    /// The address of its result.
    number: Option<usize>,
}

/// What `--since` found.
#[derive(Debug, Serialize, JsonSchema)]
struct PageTouched {
    title: String,
    items: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageUnknownId {
    id: String,
    tests: Vec<PageLinkedTest>,
}

impl Page {
    /// Adds test results, and requirements where a file or a test names any. Having neither is no
    /// error, unless the request names some.
    pub fn add_trace(
        &mut self,
        mut request: Request<'_>,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        let is_asked_for = request.names_requirements() || !request.results.is_empty();
        // Such coverage cannot show a requirement's code, and the results are worth as much without it.
        if request.coverage.take_if(|reading| reading.coverage.tests.is_empty()).is_some() {
            request.coverage_digests.clear();
        }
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
            self.requirements = Some(PageRequirements::new(&matrix, &results));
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
        let mut text = wording::headline(matrix);
        if let Some(fault) = matrix.faults.first() {
            text += &format!(": linked tests may be missing ({fault})");
        }
        self.find(PageStatus::of(matrix.passed()), text);
    }
}

impl PageRequirements {
    fn new(matrix: &Matrix, results: &Results) -> Self {
        // Repeats of a test share an id, so the result tells which of them is meant.
        let mut numbers = BTreeMap::new();
        for (case, number) in results.cases.iter().zip(1..) {
            numbers.entry((case.test_id(), case.status.name())).or_insert(number);
        }
        let late =
            || matrix.over_deadline.iter().map(|test| (&*test.test_id, wording::lateness(test)));
        let reasons = BTreeMap::from_iter(late());
        let test = |test: &LinkedTest| PageLinkedTest {
            name: test.test_id.clone(),
            status: match test {
                _ if test.expected_failure => Status::Skipped,
                _ if test.fails && !test.result.is_failing() => Status::Failed,
                _ => test.result,
            },
            result: match reasons.get(&*test.test_id) {
                Some(reason) => format!("{}: {reason}", wording::result(test)),
                None => wording::result(test).into(),
            },
            number: numbers.get(&(test.test_id.clone(), test.result.name())).copied(),
        };
        let requirement = |one: &TracedRequirement| PageRequirement {
            id: one.id.clone(),
            title: one.title.clone(),
            text: one.text.clone(),
            parents: one.parents.clone(),
            columns: texts(wording::columns(matrix, one)),
            remarks: texts(wording::remarks(one)),
            status: one.status,
            tests: wording::worst_first(one).into_iter().map(test).collect(),
            code: one.code.clone(),
        };
        let mut list: Vec<_> = matrix
            .outline
            .iter()
            .map(|(index, _)| requirement(&matrix.requirements[*index]))
            .collect();
        list.sort_by_key(|one| {
            std::cmp::Reverse(Some(one.status).filter(|status| !status.passes()))
        });
        let unknown = matrix.unknown.iter().zip(&matrix.unknown_tests);
        let mut csv = Vec::new();
        // Memory takes every write.
        let _ = wording::csv(matrix, &mut csv);
        Self {
            list,
            headline: wording::headline(matrix),
            advice: wording::advice(matrix),
            unknown: unknown
                .map(|(id, tests)| PageUnknownId {
                    id: id.clone(),
                    tests: tests.iter().map(test).collect(),
                })
                .collect(),
            removed: matrix.removed.clone(),
            faults: matrix.faults.clone(),
            touched: wording::touched(matrix).map(|(title, items)| PageTouched { title, items }),
            made_from: texts(wording::made_from(matrix)),
            csv: String::from_utf8_lossy(&csv).into_owned(),
            overdue: late().map(|(test, reason)| format!("{test} {reason}")).collect(),
            enforces_deadlines: matrix.over_deadline.iter().any(|test| test.enforced),
            unlinked: matrix.unlinked.len(),
        }
    }
}

fn texts(pairs: Vec<(impl Into<String>, impl Into<String>)>) -> Vec<PageText> {
    pairs.into_iter().map(|(label, text)| PageText::new(label, text)).collect()
}
