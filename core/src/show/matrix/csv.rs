//! The matrix for a spreadsheet: one row for each link between a requirement and a test.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::iter::repeat;

use super::{COLUMN_LIMIT, lateness, remarks};
use crate::base::words::ranges;
use crate::judge::trace::matrix::LinkedTest;
use crate::judge::trace::{Matrix, RunLines};

/// Programs find these by their places, so any other column follows them.
const COLUMNS: [&str; 9] =
    ["requirement", "title", "parent", "status", "test_id", "result", "deadline", "code", "text"];

pub fn csv(matrix: &Matrix, output: &mut dyn Write) -> io::Result<()> {
    let late: BTreeMap<_, _> =
        matrix.over_deadline.iter().map(|test| (&*test.test_id, lateness(test))).collect();
    let remarks: Vec<_> = matrix.requirements.iter().map(remarks).collect();
    let labels = BTreeSet::from_iter(remarks.iter().flatten().map(|(label, _)| *label));
    let names = || matrix.column_names.iter().take(COLUMN_LIMIT).map(String::as_str);
    let header = Vec::from_iter(COLUMNS.into_iter().chain(labels.iter().copied()).chain(names()));
    let mut writer = ::csv::Writer::from_writer(output);
    writer.write_record(header.iter().map(|name| inert(name).into_owned())).map_err(cause)?;
    let mut row =
        |about: [&str; 4], (test, result): (&str, &str), long: [&str; 2], further: &[&str]| {
            let deadline = late.get(test).map_or("", String::as_str);
            let cells = about.into_iter().chain([test, result, deadline]).chain(long);
            let cells = cells.chain(further.iter().copied()).chain(repeat("")).take(header.len());
            cells.map(inert).try_for_each(|cell| writer.write_field(&*cell)).map_err(cause)?;
            writer.write_record(None::<&[u8]>).map_err(cause)
        };
    for (requirement, remarks) in matrix.requirements.iter().zip(&remarks) {
        let [title, text] =
            [&requirement.title, &requirement.text].map(|cell| cell.as_deref().unwrap_or_default());
        let about =
            [&requirement.id, title, &requirement.parents.join(", "), requirement.status.name()];
        let code = Vec::from_iter(requirement.code.iter().map(lines)).join("; ");
        let remark =
            |wanted: &&str| remarks.iter().find(|(label, _)| label == wanted).map(|(_, text)| text);
        let further =
            labels.iter().map(remark).chain(names().map(|name| requirement.columns.get(name)));
        let further = Vec::from_iter(further.map(|cell| cell.map_or("", String::as_str)));
        // The long cells stand once, in the first row, which even a gap has.
        let mut tests = requirement.tests.iter().map(cells);
        row(about, tests.next().unwrap_or_default(), [&code, text], &further)?;
        tests.try_for_each(|test| row(about, test, ["", ""], &further))?;
    }
    for (id, tests) in matrix.unknown.iter().zip(&matrix.unknown_tests) {
        tests
            .iter()
            .try_for_each(|test| row([id, "", "", "unknown"], cells(test), ["", ""], &[]))?;
    }
    for id in &matrix.removed {
        row([id, "", "", "removed"], ("", ""), ["", ""], &[])?;
    }
    for fault in &matrix.faults {
        row(["", "", "", "fault"], ("", ""), ["", fault], &[])?;
    }
    for test in &matrix.unlinked {
        row(["", "", "", "unlinked"], (test, ""), ["", ""], &[])?;
    }
    writer.flush()
}

fn cells(test: &LinkedTest) -> (&str, &str) {
    (&test.test_id, if test.expected_failure { super::result(test) } else { test.result.name() })
}

/// As `src/arm.py: 1-4, 9`, never shortened.
fn lines(code: &RunLines) -> String {
    let runs = code.lines.chunk_by(|a, b| a + 1 == *b).map(ranges);
    format!("{}: {}", code.path, Vec::from_iter(runs).join(", "))
}

/// A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe stops it.
fn inert(cell: &str) -> Cow<'_, str> {
    let is_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    if is_formula { format!("'{cell}").into() } else { cell.into() }
}

/// The crate's own conversion hides the kind, by which a closed pipe is known.
fn cause(error: ::csv::Error) -> io::Error {
    match error.into_kind() {
        ::csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}
