//! TRX, the test results of Visual Studio and `dotnet test --logger trx`.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::mem::take;
use std::sync::Arc;

use super::junit::parse_seconds;
use super::{
    Case, Fault, Note, NoteKind, Property, Results, Status, Strictness, Suite, Time, counts_any,
    handshake,
};
use crate::base::text::{excerpt, too_large};
use crate::base::xml::{self, Element, Visitor};
use crate::{Diagnostic, Problems};

/// Each result gets a copy of its test's properties, so a small file could ask for any amount.
const COPY_LIMIT: u64 = 256 << 20;

pub(crate) fn read(
    input: &mut dyn BufRead,
    strictness: Strictness,
    problems: &mut Problems,
) -> Result<Results, Diagnostic> {
    let mut reader = Reader { problems, run: Run::default() };
    xml::walk(input, &mut reader)?;
    let (mut results, lines) = reader.run.finish()?;
    handshake::apply(&mut results, &lines, strictness, problems);
    Ok(results)
}

struct Reader<'p> {
    problems: &'p mut Problems,
    run: Run,
}

/// Results and the tests that they are of stand in two lists, in either order.
#[derive(Default)]
struct Run {
    results: Results,
    suite: Suite,
    /// The line and the test's id of each case.
    origins: Vec<(u64, String)>,
    /// The results that are open. A data-driven test holds one for each row.
    open: Vec<OpenResult>,
    tests: BTreeMap<String, Test>,
    /// The open definition, with its id.
    test: (String, Test),
    /// The key and the value of the open property.
    property: (String, String),
    /// The first sign in the summary that the run did not end well.
    trouble: Option<String>,
    /// What the runner reported as errors of the run.
    errors: String,
}

struct OpenResult {
    case: Case,
    origin: (u64, String),
    kind: Option<NoteKind>,
    outcome: String,
    message: String,
    trace: String,
    /// How many cases there were when it opened.
    first_row: usize,
}

#[derive(Default)]
struct Test {
    class: Arc<str>,
    properties: Vec<Property>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Document,
    Root,
    Results,
    Result,
    /// The output of the open result, or else of the run.
    Output,
    Stdout,
    Stderr,
    Message,
    Trace,
    Definitions,
    Test,
    WithinTest,
    Property,
    Key,
    Value,
    Summary,
    RunError,
    RunErrorText,
    Other,
}

impl Visitor for Reader<'_> {
    type Place = Place;

    fn open(&mut self, parent: Place, element: &Element) -> Result<Place, Diagnostic> {
        let run = &mut self.run;
        Ok(match (parent, element.name()) {
            (Place::Document, "TestRun") => {
                let [name] = element.attributes(["name"])?;
                run.suite.name = name.unwrap_or_default().into();
                Place::Root
            }
            (Place::Document, _) => return Err(element.is_not("TRX")),
            (Place::Root, "Results") | (Place::Result, "InnerResults") => Place::Results,
            // Each kind of test has its own element, and one that we passed over could hide a failure.
            (Place::Results, _) => self.open_result(element)?,
            (Place::Result | Place::Summary, "Output") | (Place::Output, "ErrorInfo") => {
                Place::Output
            }
            (Place::Output, "StdOut" | "DebugTrace") => Place::Stdout,
            (Place::Output, "StdErr") => Place::Stderr,
            (Place::Output, "Message") => Place::Message,
            (Place::Output, "StackTrace") => Place::Trace,
            (Place::Root, "TestDefinitions") => Place::Definitions,
            (Place::Definitions, _) => {
                let [id] = element.attributes(["id"])?;
                run.test.0 = id.unwrap_or_default().into();
                Place::Test
            }
            (Place::Test, "TestMethod") => {
                let [class] = element.attributes(["className"])?;
                // MSTest adds the assembly after a comma.
                let class = class.as_deref().unwrap_or_default();
                let named =
                    class.split_once(", ").filter(|(name, _)| !name.contains(['(', '<', '[']));
                run.test.1.class = named.map_or(class, |(name, _)| name).into();
                Place::Other
            }
            (Place::Test, "TestCategory" | "Properties") => Place::WithinTest,
            (Place::WithinTest, "TestCategoryItem") => {
                let [category] = element.attributes(["TestCategory"])?;
                run.test.1.properties.extend(category.map(|name| Property::new("Category", name)));
                Place::Other
            }
            (Place::WithinTest, "Property") => Place::Property,
            (Place::Property, "Key") => Place::Key,
            (Place::Property, "Value") => Place::Value,
            (Place::Root, "ResultSummary") => {
                let [outcome] = element.attributes(["outcome"])?;
                let is_bad = |outcome: &String| {
                    !matches!(
                        &**outcome,
                        "Completed" | "Passed" | "Warning" | "Inconclusive" | "NotExecuted"
                    )
                };
                if let Some(outcome) = outcome.map(String::from).filter(is_bad) {
                    run.trouble = Some(format!("the run's outcome is `{outcome}`"));
                }
                Place::Summary
            }
            (Place::Summary, "Counters") => {
                const BAD: [&str; 7] = [
                    "failed",
                    "error",
                    "timeout",
                    "aborted",
                    "notRunnable",
                    "disconnected",
                    "inProgress",
                ];
                let mut counts = BAD.into_iter().zip(element.attributes(BAD)?);
                if let Some((name, _)) = counts.find(|(_, count)| counts_any(count.as_deref())) {
                    run.trouble.get_or_insert_with(|| format!("the run counts tests as `{name}`"));
                }
                Place::Other
            }
            (Place::Summary, "RunInfos") => Place::Summary,
            (Place::Summary, "RunInfo")
                if element.attributes(["outcome"])? == [Some("Error".into())] =>
            {
                run.trouble.get_or_insert_with(|| "the runner reported an error".into());
                Place::RunError
            }
            (Place::RunError, "Text") => Place::RunErrorText,
            _ => Place::Other,
        })
    }

    fn close(&mut self, place: Place) -> Result<(), Diagnostic> {
        let run = &mut self.run;
        match place {
            Place::Result => run.close_result()?,
            Place::Test => run.tests.extend([take(&mut run.test)]),
            Place::Property => {
                let (key, value) = take(&mut run.property);
                run.test.1.properties.push(Property::new(key, value));
            }
            Place::RunError => run.errors.push('\n'),
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, place: Place) -> Option<&mut String> {
        let run = &mut self.run;
        Some(match (place, run.open.last_mut()) {
            (Place::Stdout, Some(result)) => &mut result.case.output.stdout,
            (Place::Stderr, Some(result)) => &mut result.case.output.stderr,
            (Place::Message, Some(result)) => &mut result.message,
            (Place::Trace, Some(result)) => &mut result.trace,
            (Place::Stdout, None) => &mut run.suite.output.stdout,
            (Place::Stderr, None) => &mut run.suite.output.stderr,
            (Place::Key, _) => &mut run.property.0,
            (Place::Value, _) => &mut run.property.1,
            (Place::RunErrorText, _) => &mut run.errors,
            _ => return None,
        })
    }
}

impl Reader<'_> {
    fn open_result(&mut self, element: &Element) -> Result<Place, Diagnostic> {
        let [id, name, outcome, duration] =
            element.attributes(["testId", "testName", "outcome", "duration"])?;
        // The attribute is left out where it has its default.
        let outcome = outcome.as_deref().unwrap_or("Error");
        let kind = match outcome {
            "Passed" | "PassedButRunAborted" => None,
            "Warning" => Some(NoteKind::Warning),
            "Failed" => Some(NoteKind::Failure),
            "NotExecuted" | "Inconclusive" | "Pending" | "Completed" => Some(NoteKind::Skipped),
            _ => Some(NoteKind::Error),
        };
        let name = name.ok_or_else(|| element.lacks("testName"))?;
        let mut case = Case::new(0, "", name, Status::of_kinds(kind.into_iter()));
        case.time = duration.as_deref().and_then(parse_duration);
        if let Some(text) = duration.filter(|_| case.time.is_none()) {
            let message =
                format!("the duration {} is not like `00:00:01.5`", excerpt(text.as_bytes()));
            self.problems
                .push(Diagnostic::warning("invalid-time", message).at_line(element.line()));
        }
        self.run.open.push(OpenResult {
            case,
            origin: (element.line(), id.unwrap_or_default().into()),
            kind,
            outcome: outcome.into(),
            message: String::new(),
            trace: String::new(),
            first_row: self.run.results.cases.len(),
        });
        Ok(Place::Result)
    }
}

impl Run {
    fn close_result(&mut self) -> Result<(), Diagnostic> {
        let Some(OpenResult { mut case, origin, kind, outcome, message, trace, first_row }) =
            self.open.pop()
        else {
            return Ok(());
        };
        // A result with rows only sums them up, unless it failed and none of them did.
        let rows = &self.results.cases[first_row..];
        if !rows.is_empty()
            && (!case.status.is_failing() || rows.iter().any(|row| row.status.is_failing()))
        {
            return Ok(());
        }
        let message = Some(&*message).filter(|message| !message.is_empty());
        case.notes.extend(
            kind.map(|kind| Note {
                cause: Some(outcome.into()),
                ..Note::new(kind, message, trace)
            }),
        );
        self.results.check_room()?;
        self.results.cases.push(case);
        self.origins.push(origin);
        Ok(())
    }

    /// The results, and the line of each case.
    fn finish(self) -> Result<(Results, Vec<u64>), Diagnostic> {
        let Self { mut results, mut suite, origins, tests, trouble, errors, .. } = self;
        let mut copied = 0;
        for (case, (_, id)) in results.cases.iter_mut().zip(&origins) {
            let Some(test) = tests.get(id) else { continue };
            let size =
                |one: &Property| (size_of::<Property>() + one.name.len() + one.value.len()) as u64;
            copied += test.properties.iter().map(size).sum::<u64>();
            if copied > COPY_LIMIT {
                return Err(too_large("the sum of the results' properties", COPY_LIMIT));
            }
            if let Some(name) =
                case.name.strip_prefix(&*test.class).and_then(|rest| rest.strip_prefix('.'))
            {
                case.name = name.into();
            }
            (case.classname, case.properties) = (test.class.clone(), test.properties.clone());
        }
        // When the test host crashes, the tests that it did not finish have no result at all.
        // Beside a failed test these signs say nothing more: xUnit reports each as an error of the run.
        if let Some(trouble) =
            trouble.filter(|_| !results.cases.iter().any(|case| case.status.is_failing()))
        {
            let message = format!("{trouble}, though no test failed");
            suite.faults.push(Fault {
                name: "test run".into(),
                message: message.into(),
                trace: errors,
            });
        }
        results.suites.push(suite);
        Ok((results, origins.into_iter().map(|(line, _)| line).collect()))
    }
}

/// .NET's `[days.]hours:minutes:seconds`.
fn parse_duration(text: &str) -> Option<Time> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':')?;
    let (days, hours) = hours.split_once('.').unwrap_or(("0", hours));
    let [days, hours, minutes] =
        [days, hours, minutes].map(|part| part.parse::<u32>().ok().map(u64::from));
    let whole = ((days? * 24 + hours?) * 60 + minutes?).checked_mul(60_000_000_000)?;
    whole.checked_add(parse_seconds(seconds)?.nanoseconds).map(Time::measured)
}
