//! Streams JUnit XML into the model. Results come from the cases; `totals.rs` has the two exceptions.

use std::io::BufRead;
use std::mem::take;

use super::tags;
use super::totals::{self, Totals};
use crate::base::xml;
use crate::base::xml::{Element, Visitor};
use crate::formats::results::handshake::{Strictness, is_version};
use crate::formats::results::{
    NESTING_LIMIT, Note, NoteKind, Output, Property, Results, Status, handshake, too_deep,
};
use crate::{Diagnostic, Problems};

pub(crate) fn read(
    input: &mut dyn BufRead,
    strictness: Strictness,
    problems: &mut Problems,
) -> Result<Results, Diagnostic> {
    let mut reader = Reader {
        results: Results::default(),
        problems,
        lines: Vec::new(),
        totals: Vec::new(),
        is_wrapped: false,
        property: None,
        text: String::new(),
        trace: None,
    };
    xml::walk(input, &mut reader)?;
    let Reader { mut results, mut lines, totals, is_wrapped, .. } = reader;
    totals::fold_attempts(&mut results, &totals, &mut lines);
    for index in totals::add_lost_failures(&mut results, &totals) {
        let name = &results.suites[index].name;
        let suite = if name.is_empty() { "the file".into() } else { format!("the suite `{name}`") };
        problems.push(suite_failure(format!("{suite} states failures, and no case shows one")));
    }
    if is_wrapped {
        unwrap_root(&mut results);
    }
    handshake::apply(&mut results, &lines, strictness, problems);
    Ok(results)
}

struct Reader<'p> {
    results: Results,
    problems: &'p mut Problems,
    /// The line of each case. The handshake waits for the end, as a version may follow the cases.
    lines: Vec<u64>,
    /// What each suite states.
    totals: Vec<Totals>,
    /// Whether the root is `<testsuites>`.
    is_wrapped: bool,
    /// The name of the open `<property>`, and its `value` attribute.
    property: Option<(Box<str>, Option<Box<str>>)>,
    /// The text that stands directly in the open property or note.
    text: String,
    /// The `<stackTrace>` of the open note. `Some` once the note has a child of any kind.
    trace: Option<String>,
}

/// A suite or a case, by its index.
#[derive(Clone, Copy)]
enum Owner {
    Suite(usize),
    Case(usize),
}

#[derive(Clone, Copy, Default)]
enum Place {
    #[default]
    Document,
    In(Owner),
    /// `<properties>`, or an element that we do not know. Its children count as the owner's.
    Within(Owner),
    Property(Owner),
    /// The owner's last note.
    Note(Owner),
    Trace,
    Stream {
        owner: Owner,
        is_of_note: bool,
        is_stderr: bool,
    },
    Ignored,
}

impl Visitor for Reader<'_> {
    type Place = Place;

    fn open(&mut self, parent: Place, element: &Element) -> Result<Place, Diagnostic> {
        let name = element.name();
        let stream = |owner, is_of_note| {
            let is_stderr = name == "system-err";
            (is_stderr || name == "system-out").then_some(Place::Stream {
                owner,
                is_of_note,
                is_stderr,
            })
        };
        match parent {
            Place::Document if matches!(name, "testsuites" | "testsuite") => {
                self.is_wrapped = name == "testsuites";
                self.open_suite(None, element)
            }
            Place::Document => Err(element.is_not("JUnit")),
            Place::In(owner) | Place::Within(owner) => match (name, NoteKind::named(name)) {
                ("testcase", _) => self.open_case(self.suite_of(owner), element),
                ("testsuite" | "testsuites", _) => {
                    self.open_suite(Some(self.suite_of(owner)), element)
                }
                ("property", _) => {
                    let [name, value] = element.attributes(["name", "value"])?;
                    self.property = Some((name.unwrap_or_default().into(), value.map(Into::into)));
                    Ok(Place::Property(owner))
                }
                (_, Some(kind)) => self.open_note(owner, kind, element),
                _ => Ok(stream(owner, false).unwrap_or(Place::Within(owner))),
            },
            Place::Note(owner) => {
                self.trace.get_or_insert_default();
                Ok(stream(owner, true).unwrap_or(Place::Trace))
            }
            // Markup that a producer forgot to escape: its text belongs to what is around it.
            Place::Trace | Place::Stream { .. } => Ok(parent),
            Place::Property(_) | Place::Ignored => Ok(Place::Ignored),
        }
    }

    fn close(&mut self, place: Place) -> Result<(), Diagnostic> {
        match place {
            Place::In(Owner::Case(index)) => {
                let case = &mut self.results.cases[index];
                tolerate_failures(&mut case.notes);
                refuse_false_skips(&mut case.notes);
                let status = Status::of(&case.notes);
                // An attribute can only make a result worse.
                let stated = tags::stated_result(case).filter(|kind| match status {
                    Status::Skipped => *kind != NoteKind::Skipped,
                    _ => !status.is_failing(),
                });
                case.notes.extend(stated.map(|kind| Note::new(kind, None, "")));
                case.status = Status::of(&case.notes);
            }
            Place::Property(owner) => self.close_property(owner)?,
            Place::Note(owner) => {
                let (direct, trace) = (take(&mut self.text), self.trace.take());
                if let Some(note) = self.notes(owner).last_mut() {
                    note.text = match (direct.trim(), trace) {
                        (_, None) => direct,
                        ("", Some(trace)) => trace,
                        (direct, Some(trace)) if trace.is_empty() => direct.into(),
                        (direct, Some(trace)) => format!("{direct}\n{trace}"),
                    };
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// `node --test` writes a test that fails after its subtests as a green suite. Only its totals, in comments, show that.
    fn comment(&mut self, text: &str) {
        if let (Some(("fail" | "cancelled", count)), Some(root)) =
            (text.trim().split_once(' '), self.totals.first_mut())
        {
            root.failures = root.failures.saturating_add(count.parse().unwrap_or(0));
        }
    }

    fn text(&mut self, place: Place) -> Option<&mut String> {
        match place {
            Place::Property(_) | Place::Note(_) => Some(&mut self.text),
            Place::Trace => self.trace.as_mut(),
            Place::Stream { owner, is_of_note, is_stderr } => {
                let output = match is_of_note {
                    true => &mut self.notes(owner).last_mut()?.output,
                    false => self.output(owner),
                };
                Some(if is_stderr { &mut output.stderr } else { &mut output.stdout })
            }
            _ => None,
        }
    }
}

impl Reader<'_> {
    fn open_suite(
        &mut self,
        parent: Option<usize>,
        element: &Element,
    ) -> Result<Place, Diagnostic> {
        self.results.check_room()?;
        let depth = parent.map_or(0, |parent| self.results.lineage(parent).count());
        if depth >= NESTING_LIMIT + usize::from(self.is_wrapped) {
            return Err(too_deep());
        }
        let (suite, totals) = tags::suite(element, parent, self.problems)?;
        self.results.suites.push(suite);
        self.totals.push(totals);
        Ok(Place::In(Owner::Suite(self.results.suites.len() - 1)))
    }

    fn open_case(&mut self, suite: usize, element: &Element) -> Result<Place, Diagnostic> {
        self.results.check_room()?;
        let case = tags::case(element, suite, self.results.cases.last(), self.problems)?;
        self.results.cases.push(case);
        self.lines.push(element.line());
        Ok(Place::In(Owner::Case(self.results.cases.len() - 1)))
    }

    fn open_note(
        &mut self,
        owner: Owner,
        kind: NoteKind,
        element: &Element,
    ) -> Result<Place, Diagnostic> {
        if let (Owner::Suite(index), NoteKind::Error | NoteKind::Failure) = (owner, kind) {
            let name = &self.results.suites[index].name;
            let message = format!("the suite `{name}` has a <{}> outside any case", kind.name());
            self.problems.push(suite_failure(message).at_line(element.line()));
        }
        let notes = self.notes(owner);
        if notes.is_empty() {
            // Most cases that have a note have only one.
            notes.reserve_exact(1);
        }
        notes.push(tags::note(element, kind)?);
        Ok(Place::Note(owner))
    }

    fn close_property(&mut self, owner: Owner) -> Result<(), Diagnostic> {
        let text = take(&mut self.text);
        let Some((name, value)) = self.property.take() else { return Ok(()) };
        let property = Property { name, value: value.unwrap_or_else(|| text.into()) };
        match owner {
            Owner::Case(index) => self.results.cases[index].properties.push(property),
            Owner::Suite(index) => {
                if is_version(&property.name) {
                    handshake::parse_version(&property.value)?;
                }
                self.results.suites[index].properties.push(property);
            }
        }
        Ok(())
    }

    fn suite_of(&self, owner: Owner) -> usize {
        match owner {
            Owner::Suite(index) => index,
            Owner::Case(index) => self.results.cases[index].suite,
        }
    }

    fn notes(&mut self, owner: Owner) -> &mut Vec<Note> {
        match owner {
            Owner::Suite(index) => &mut self.results.suites[index].notes,
            Owner::Case(index) => &mut self.results.cases[index].notes,
        }
    }

    fn output(&mut self, owner: Owner) -> &mut Output {
        match owner {
            Owner::Suite(index) => &mut self.results.suites[index].output,
            Owner::Case(index) => &mut self.results.cases[index].output,
        }
    }
}

fn suite_failure(message: String) -> Diagnostic {
    Diagnostic::warning("suite-failure", message).with_help("some of its tests may not have run")
}

/// CTest writes a test that it could not start as skipped.
fn refuse_false_skips(notes: &mut [Note]) {
    let skips = notes
        .iter_mut()
        .filter(|note| note.kind == NoteKind::Skipped && note.is_failure_to_start());
    skips.for_each(|note| note.kind = NoteKind::Error);
}

/// Node's `todo` and Catch2's `!mayfail` write a failure that they tolerate beside a `<skipped>`.
/// Any other skip excuses nothing: a test can fail and then skip the rest.
fn tolerate_failures(notes: &mut [Note]) {
    let tolerates = |note: &Note| {
        note.kind == NoteKind::Skipped
            && (note.cause.as_deref() == Some("todo")
                || note.message.as_deref() == Some("TEST_CASE tagged with !mayfail"))
    };
    if notes.iter().any(tolerates) {
        let failures = notes
            .iter_mut()
            .filter(|note| matches!(note.kind, NoteKind::Failure | NoteKind::Error));
        failures.for_each(|note| note.kind = NoteKind::Warning);
    }
}

/// `<testsuites>` is read as the first suite. It stays one only if it holds more than suites and
/// a version, which then passes to those that have none.
fn unwrap_root(results: &mut Results) {
    let root = &results.suites[0];
    let is_only_wrapper = root.properties.iter().all(|property| is_version(&property.name))
        && root.notes.is_empty()
        && root.faults.is_empty()
        && root.output.is_empty()
        && results.cases.iter().all(|case| case.suite != 0);
    if !is_only_wrapper {
        return;
    }
    let root = results.suites.remove(0);
    let (version, started) = (root.properties.first().cloned(), root.attribute("timestamp"));
    results.suites.iter_mut().take(1).for_each(|first| first.started = started.map(Into::into));
    for suite in &mut results.suites {
        suite.parent = suite.parent.and_then(|parent| parent.checked_sub(1));
        if suite.parent.is_none() && !suite.properties.iter().any(|one| is_version(&one.name)) {
            suite.properties.extend(version.clone());
        }
    }
    results.cases.iter_mut().for_each(|case| case.suite -= 1);
}
