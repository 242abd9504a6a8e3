//! NUnit 3's test results, which NUnit 4, Unity and others write too.

use std::io::BufRead;
use std::mem::take;

use super::junit::parse_seconds;
use super::{
    Case, Fault, NESTING_LIMIT, Note, NoteKind, Property, Results, Status, Strictness, Suite, Time,
    counts_any, handshake, too_deep,
};
use crate::base::text::excerpt;
use crate::base::xml::{self, Element, Visitor};
use crate::{Diagnostic, Problems};

pub(crate) fn read(
    input: &mut dyn BufRead,
    strictness: Strictness,
    problems: &mut Problems,
) -> Result<Results, Diagnostic> {
    let (results, lines, open) = Default::default();
    let mut reader = Reader { problems, results, lines, open, failures: 0 };
    xml::walk(input, &mut reader)?;
    let Reader { mut results, lines, .. } = reader;
    handshake::apply(&mut results, &lines, strictness, problems);
    Ok(results)
}

struct Reader<'p> {
    problems: &'p mut Problems,
    results: Results,
    /// The line of each case.
    lines: Vec<u64>,
    /// The run, the suites in it and perhaps a case, from the outermost on.
    open: Vec<Node>,
    /// How many cases and suites have been found to fail.
    failures: usize,
}

/// The run, a suite or a case. The run is kept as the first suite.
struct Node {
    /// Its own index, or that of a case's suite.
    suite: usize,
    is_case: bool,
    kind: Option<NoteKind>,
    label: Option<Box<str>>,
    /// Its tear-down failed, which none of its cases shows.
    failed_by_itself: bool,
    /// Its totals count a failed test, whatever its result.
    counts_failures: bool,
    failures_before: usize,
    message: String,
    trace: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Document,
    Suite,
    Case,
    Properties,
    /// Why the innermost node failed or did not run.
    Reason,
    Message,
    Trace,
    Output,
    Other,
}

impl Visitor for Reader<'_> {
    type Place = Place;

    fn open(&mut self, parent: Place, element: &Element) -> Result<Place, Diagnostic> {
        Ok(match (parent, element.name()) {
            (Place::Document, "test-run") | (Place::Suite, "test-suite") => {
                self.open_suite(element)?
            }
            (Place::Document, _) => return Err(element.is_not("NUnit 3's XML")),
            (Place::Suite, "test-case") => self.open_case(element)?,
            // NUnit 2 wraps its cases so. Passing over them would hide their failures.
            (Place::Suite, "results") => return Err(element.is_not("NUnit 3's XML")),
            (Place::Suite | Place::Case, "properties") => Place::Properties,
            (Place::Suite | Place::Case, "failure" | "reason") => Place::Reason,
            (Place::Suite | Place::Case, "output") => Place::Output,
            (Place::Reason, "message") => Place::Message,
            (Place::Reason, "stack-trace") => Place::Trace,
            (Place::Properties, "property") => {
                let [name, value] = element.attributes(["name", "value"])?;
                let property = Property::new(name.unwrap_or_default(), value.unwrap_or_default());
                match (self.open.last(), self.results.cases.last_mut()) {
                    (Some(Node { is_case: true, .. }), Some(case)) => {
                        case.properties.push(property)
                    }
                    (Some(node), _) => self.results.suites[node.suite].properties.push(property),
                    _ => {}
                }
                Place::Other
            }
            _ => Place::Other,
        })
    }

    fn close(&mut self, place: Place) -> Result<(), Diagnostic> {
        let Some(mut node) = self.open.pop_if(|_| matches!(place, Place::Suite | Place::Case))
        else {
            return Ok(());
        };
        let (message, trace) =
            (Some(node.message.trim()).filter(|text| !text.is_empty()), take(&mut node.trace));
        let status = Status::of_kinds(node.kind.into_iter());
        let has_failed = status.is_failing() || node.counts_failures;
        if let Some(case) = self.results.cases.last_mut().filter(|_| node.is_case) {
            case.status = status;
            case.notes.extend(
                node.kind.map(|kind| Note { cause: node.label, ..Note::new(kind, message, trace) }),
            );
        } else if has_failed && (node.failed_by_itself || node.failures_before == self.failures) {
            let suite = &mut self.results.suites[node.suite];
            let message = message
                .unwrap_or(match status.is_failing() {
                    true => "the suite failed outside its tests",
                    false => "it states failures, and has no case that shows one",
                })
                .into();
            suite.faults.push(Fault { name: suite.name.clone(), message, trace });
        }
        self.failures += usize::from(has_failed);
        Ok(())
    }

    fn text(&mut self, place: Place) -> Option<&mut String> {
        let node = self.open.last_mut()?;
        match place {
            Place::Message => Some(&mut node.message),
            Place::Trace => Some(&mut node.trace),
            Place::Output if node.is_case => {
                Some(&mut self.results.cases.last_mut()?.output.stdout)
            }
            Place::Output => Some(&mut self.results.suites[node.suite].output.stdout),
            _ => None,
        }
    }
}

impl Reader<'_> {
    fn open_suite(&mut self, element: &Element) -> Result<Place, Diagnostic> {
        if self.open.len() >= NESTING_LIMIT {
            return Err(too_deep());
        }
        let [name] = element.attributes(["name"])?;
        let (name, parent) =
            (name.as_deref().unwrap_or("test run").into(), self.open.last().map(|node| node.suite));
        let time = self.open_node(element, self.results.suites.len(), false)?;
        self.results.suites.push(Suite { name, parent, time, ..Suite::default() });
        Ok(Place::Suite)
    }

    fn open_case(&mut self, element: &Element) -> Result<Place, Diagnostic> {
        let [name, class, whole] = element.attributes(["name", "classname", "fullname"])?;
        let name = name.ok_or_else(|| element.lacks("name"))?;
        let around =
            whole.as_deref().and_then(|whole| whole.strip_suffix(&*name)?.strip_suffix('.'));
        // The whole name holds a fixture's arguments, and the class of an inherited test.
        let class = around.or(class.as_deref()).unwrap_or_default();
        // pytest-nunit repeats the class in the name.
        let name =
            name.strip_prefix(class).and_then(|rest| rest.strip_prefix("::")).unwrap_or(&name);
        let suite = self.open.last().map_or(0, |node| node.suite);
        let mut case = Case::new(suite, class, name, Status::Passed);
        case.time = self.open_node(element, suite, true)?;
        self.results.cases.push(case);
        self.lines.push(element.line());
        Ok(Place::Case)
    }

    /// Gives how long it took.
    fn open_node(
        &mut self,
        element: &Element,
        suite: usize,
        is_case: bool,
    ) -> Result<Option<Time>, Diagnostic> {
        self.results.check_room()?;
        let [result, label, site, duration, failed] =
            element.attributes(["result", "label", "site", "duration", "failed"])?;
        // Unity writes `Failed(Child)`.
        let result = result.as_deref().and_then(|result| result.split(['(', ':']).next());
        let kind = match (result, label.as_deref()) {
            (None, _) if is_case => return Err(element.lacks("result")),
            (Some("Passed") | None, _) => None,
            (_, Some("Error" | "Invalid" | "Cancelled")) => Some(NoteKind::Error),
            (Some("Failed"), _) => Some(NoteKind::Failure),
            (Some("Skipped" | "Inconclusive"), _) => Some(NoteKind::Skipped),
            (Some("Warning"), _) => Some(NoteKind::Warning),
            _ => Some(NoteKind::Error),
        };
        self.open.push(Node {
            suite,
            is_case,
            kind,
            failed_by_itself: site.as_deref() == Some("TearDown"),
            counts_failures: !is_case && counts_any(failed.as_deref()),
            label: label.map(Into::into),
            failures_before: self.failures,
            message: String::new(),
            trace: String::new(),
        });
        let time = duration.as_deref().and_then(parse_seconds);
        if let Some(text) = duration.filter(|_| time.is_none()) {
            let message =
                format!("the duration {} is not a number of seconds", excerpt(text.as_bytes()));
            self.problems
                .push(Diagnostic::warning("invalid-time", message).at_line(element.line()));
        }
        Ok(time)
    }
}
