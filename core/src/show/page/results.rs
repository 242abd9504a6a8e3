//! Test results on a page: each case with its status, time and output.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Page, PageStatus, PageText};
use crate::formats::results::{Case, Note, NoteKind, Output, Results, Status, Suite, TimeSource};

/// The most cases on a page. The worst are kept.
pub(crate) const CASE_LIMIT: usize = 50_000;
/// The most bytes of output on a page. The worst cases get theirs first.
const OUTPUT_LIMIT: usize = 64 << 20;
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
        let numbered = WORST_FIRST.iter().flat_map(|status| {
            results.cases.iter().zip(1..).filter(move |(case, _)| case.status == *status)
        });
        cases.extend(numbered.take(CASE_LIMIT).map(|(case, number)| builder.case(case, number)));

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
