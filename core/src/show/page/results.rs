//! Test results on a page: each case with its status, time and output.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Page, PageStatus, PageText};
use crate::formats::results::{Case, Note, NoteKind, Output, Results, Status, Suite, TimeSource};

/// The most cases on a page. The worst are kept.
pub(crate) const CASE_LIMIT: usize = 50_000;
/// The most bytes of output on a page. The worst cases get theirs first.
const OUTPUT_LIMIT: usize = 64 << 20;
/// The most failures on a page that links to them.
const LINKED_LIMIT: usize = 20;
const WORST_FIRST: [Status; 6] = [
    Status::Error,
    Status::Failed,
    Status::Incomplete,
    Status::Skipped,
    Status::Benchmarked,
    Status::Passed,
];

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct PageResults {
    /// How many cases there are, listed or not.
    total: usize,
    /// For each status that occurs, worst first.
    counts: Vec<PageCount>,
    /// How many cases failed, with the failures outside any case.
    failures: usize,
    /// How many cases are past the limit of a page.
    omitted: usize,
    /// The names that cases refer to by position.
    suites: Vec<String>,
    /// Worst first. A failure outside any case is listed like one.
    cases: Vec<PageCase>,
    /// What suites printed outside any case.
    output: Vec<PageText>,
}

/// The first failures of results that another page shows.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct PageLinkedFailures {
    /// The name of that page, which is in the same folder.
    file: String,
    /// Only those failures, without their output.
    results: PageResults,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageCount {
    status: Status,
    amount: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PageCase {
    /// Its place in the input, from 1, which is its address.
    number: usize,
    suite: usize,
    name: String,
    status: Status,
    /// Whether it is a failure outside any case, such as a build.
    outside: bool,
    /// Whether it failed only because a subtest did. Such a case comes after the other failures.
    by_subtest: bool,
    duration_ms: Option<f64>,
    /// Whether the time is inferred from timestamps.
    estimated: bool,
    file: Option<String>,
    message: Option<String>,
    confirms: Vec<Box<str>>,
    facts: Vec<PageText>,
    output: Vec<PageText>,
}

impl Page {
    /// Lists results. They pass no verdict, but a page with a failure on it is never green.
    pub(crate) fn add_results(&mut self, results: &Results) {
        let shown = PageResults::new(results);
        if shown.failures > 0 && self.status > PageStatus::Failed {
            self.find(PageStatus::Failed, "Not every test passed");
        }
        self.results = Some(shown);
    }

    /// Lists the first failures, with links to `file`, to which the same results were added.
    pub(crate) fn link_failures(&mut self, results: &Results, file: &str) {
        let mut results = PageResults::new(results);
        results.cases.truncate(results.failures.min(LINKED_LIMIT));
        results.cases.iter_mut().for_each(|case| case.output.clear());
        results.output.clear();
        self.linked_failures =
            (results.failures > 0).then(|| PageLinkedFailures { file: file.into(), results });
    }
}

impl PageResults {
    fn new(results: &Results) -> Self {
        let total = results.cases.len();
        let mut builder = Builder { results, suites: BTreeMap::new(), room: OUTPUT_LIMIT };
        let mut cases = Vec::new();
        for suite in results.failures_outside_cases() {
            builder.add_suite_failures(suite, &mut cases);
        }
        let outside = cases.len();
        let parents = parents_of_failures(results);
        let mut numbered: Vec<_> = (results.cases.iter().zip(1..))
            .map(|(case, number)| (case, number, has_failed_by_subtest(case, &parents)))
            .collect();
        numbered.sort_by_key(|(case, _, by_subtest)| {
            let rank = WORST_FIRST.iter().position(|status| *status == case.status);
            (!case.status.is_failing(), *by_subtest, rank)
        });
        for (case, number, by_subtest) in numbered.into_iter().take(CASE_LIMIT) {
            let row = builder.case(case, number);
            let message = if by_subtest { Some("a subtest failed".into()) } else { row.message };
            cases.push(PageCase { by_subtest, message, ..row });
        }

        let mut output = Vec::new();
        for suite in &results.suites {
            let mut texts = builder.texts(&suite.notes, &suite.output);
            texts.iter_mut().for_each(|one| one.label = format!("{}: {}", suite.name, one.label));
            output.append(&mut texts);
        }
        let counts = WORST_FIRST.map(|status| PageCount {
            status,
            amount: results.cases.iter().filter(|case| case.status == status).count(),
        });
        let failed = counts.iter().filter(|one| one.status.is_failing()).map(|one| one.amount);
        let mut suites: Vec<_> = builder.suites.into_iter().collect();
        suites.sort_by_key(|(_, position)| *position);
        Self {
            total,
            failures: outside + failed.sum::<usize>(),
            counts: counts.into_iter().filter(|one| one.amount > 0).collect(),
            omitted: total.saturating_sub(CASE_LIMIT),
            suites: suites.into_iter().map(|(name, _)| name.into()).collect(),
            cases,
            output,
        }
    }
}

/// The class and the name of each test that has a failing subtest, as Go names them.
fn parents_of_failures(results: &Results) -> BTreeSet<(&str, &str)> {
    let mut parents = BTreeSet::new();
    for case in results.cases.iter().filter(|case| case.status.is_failing()) {
        let names = case.name.match_indices('/').map(|(at, _)| &case.name[..at]);
        parents.extend(names.map(|name| (&*case.classname, name)));
    }
    parents
}

fn has_failed_by_subtest(case: &Case, parents: &BTreeSet<(&str, &str)>) -> bool {
    // gotestsum keeps Go's `=== RUN` and `--- FAIL` lines as the text of a failure.
    let says_nothing = |text: &str| {
        let mut lines = text.lines().map(str::trim);
        lines
            .all(|line| line.is_empty() || line.starts_with("=== ") || line.starts_with("--- FAIL"))
    };
    case.status == Status::Failed
        && parents.contains(&(&*case.classname, &*case.name))
        && case.notes.iter().all(|note| says_nothing(&note.text))
        && says_nothing(&case.output.stdout)
}

struct Builder<'a> {
    results: &'a Results,
    suites: BTreeMap<&'a str, usize>,
    /// How many more bytes of output the page takes.
    room: usize,
}

impl<'a> Builder<'a> {
    fn case(&mut self, case: &'a Case, number: usize) -> PageCase {
        let suite = match &*case.classname {
            "" => &self.results.suites[case.suite].name,
            classname => classname,
        };
        let name = match case.ordinal {
            1 => case.name.to_string(),
            ordinal => format!("{} (run {ordinal})", case.name),
        };
        let links = case.links();
        let own = [
            ("Line", case.line.map(|line| line.to_string())),
            ("Tags", (!links.tags.is_empty()).then(|| links.tags.join(", "))),
            ("Deadline", links.deadline_ms.map(|deadline| format!("{deadline} ms"))),
        ];
        let own = own.into_iter().filter_map(|(label, text)| Some(PageText::new(label, text?)));
        let properties = case.properties.iter().map(|one| PageText::new(&*one.name, &*one.value));
        PageCase {
            duration_ms: case.time.map(|time| time.nanoseconds as f64 / 1e6),
            estimated: case.time.is_some_and(|time| time.source == TimeSource::Estimated),
            file: case.file.as_deref().map(Into::into),
            message: self.message(&case.notes),
            confirms: links.confirms.clone(),
            facts: own.chain(properties).collect(),
            output: self.texts(&case.notes, &case.output),
            ..self.row(number, suite, name, case.status)
        }
    }

    fn add_suite_failures(&mut self, suite: &'a Suite, rows: &mut Vec<PageCase>) {
        let faults = suite.faults.iter().map(|one| (&*one.name, Some(&*one.message), &one.trace));
        let notes = suite.notes.iter().filter(|_| suite.faults.is_empty());
        let notes = notes.map(|note| ("Outside any test", note.message.as_deref(), &note.text));
        for (name, message, trace) in faults.chain(notes) {
            let number = self.results.cases.len() + rows.len() + 1;
            rows.push(PageCase {
                outside: true,
                message: message.map(|message| self.kept(message)),
                output: self.text("Details", trace).into_iter().collect(),
                ..self.row(number, &suite.name, name.into(), Status::Error)
            });
        }
    }

    fn row(&mut self, number: usize, suite: &'a str, name: String, status: Status) -> PageCase {
        let next = self.suites.len();
        PageCase {
            number,
            suite: *self.suites.entry(suite).or_insert(next),
            name,
            status,
            outside: false,
            by_subtest: false,
            duration_ms: None,
            estimated: false,
            file: None,
            message: None,
            confirms: Vec::new(),
            facts: Vec::new(),
            output: Vec::new(),
        }
    }

    fn message(&mut self, notes: &[Note]) -> Option<String> {
        let deciding = notes.iter().filter(|note| !note.kind.is_retry());
        let messages: Vec<_> = deciding.filter_map(|note| note.message.as_deref()).collect();
        (!messages.is_empty()).then(|| self.kept(&messages.join("\n")))
    }

    fn texts(&mut self, notes: &[Note], output: &Output) -> Vec<PageText> {
        let mut texts = Vec::new();
        for note in notes {
            let label = match note.kind {
                NoteKind::Failure => "Failure",
                NoteKind::Error => "Error",
                NoteKind::Skipped => "Skipped",
                NoteKind::Warning => "Warning",
                _ => "Another attempt",
            };
            let message = note.message.as_deref().filter(|_| note.kind.is_retry());
            texts.extend(self.text(label, message.unwrap_or_default()));
            texts.extend(self.text(label, &note.text));
            texts.extend(self.text("Output of that attempt", &note.output.stdout));
            texts.extend(self.text("Standard error of that attempt", &note.output.stderr));
        }
        texts.extend(self.text("Output", &output.stdout));
        texts.extend(self.text("Standard error", &output.stderr));
        if output.clipped {
            texts.push(PageText::new("Clipped", "A limit left some of the output out."));
        }
        texts
    }

    fn text(&mut self, label: &str, text: &str) -> Option<PageText> {
        (!text.trim().is_empty()).then(|| PageText::new(label, self.kept(text)))
    }

    fn kept(&mut self, text: &str) -> String {
        match self.room.checked_sub(text.len()) {
            Some(room) => {
                self.room = room;
                text.into()
            }
            None => format!("[{} bytes are left out, as the page is full]", text.len()),
        }
    }
}
