//! The matrix for a spreadsheet: one row for each link between a requirement and a test.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::lateness;
use crate::base::words::ranges;
use crate::judge::trace::matrix::LinkedTest;
use crate::judge::trace::{Matrix, RunLines};

const COLUMNS: [&str; 9] =
    ["requirement", "title", "parent", "status", "test_id", "result", "deadline", "code", "text"];

pub fn csv(matrix: &Matrix, output: &mut dyn Write) -> io::Result<()> {
    let late: BTreeMap<_, _> =
        matrix.over_deadline.iter().map(|test| (&*test.test_id, lateness(test))).collect();
    let mut writer = ::csv::Writer::from_writer(output);
    writer.write_record(COLUMNS).map_err(cause)?;
    let mut row = |about: [&str; 4], (test, result): (&str, &str), long: [&str; 2]| {
        let deadline = late.get(test).map_or("", String::as_str);
        let cells = about.into_iter().chain([test, result, deadline]).chain(long);
        writer.write_record(cells.map(inert)).map_err(cause)
    };
    for requirement in &matrix.requirements {
        let [title, parent, text] = [&requirement.title, &requirement.parent, &requirement.text]
            .map(|cell| cell.as_deref().unwrap_or_default());
        let about = [&requirement.id, title, parent, requirement.status.name()];
        let code = Vec::from_iter(requirement.code.iter().map(lines)).join("; ");
        // The long cells stand once, in the first row, which even a gap has.
        let mut tests = requirement.tests.iter().map(cells);
        row(about, tests.next().unwrap_or_default(), [&code, text])?;
        tests.try_for_each(|test| row(about, test, ["", ""]))?;
    }
    for (id, tests) in matrix.unknown.iter().zip(&matrix.unknown_tests) {
        tests.iter().try_for_each(|test| row([id, "", "", "unknown"], cells(test), ["", ""]))?;
    }
    for fault in &matrix.faults {
        row(["", "", "", "fault"], ("", ""), ["", fault])?;
    }
    for test in &matrix.unlinked {
        row(["", "", "", "unlinked"], (test, ""), ["", ""])?;
    }
    writer.flush()
}

fn cells(test: &LinkedTest) -> (&str, &str) {
    (&test.test_id, test.result.name())
}

/// As `src/arm.py: 1-4, 9`, never shortened.
fn lines(code: &RunLines) -> String {
    let runs = code.lines.chunk_by(|a, b| a + 1 == *b).map(ranges);
    format!("{}: {}", code.path, Vec::from_iter(runs).join(", "))
}

/// A spreadsheet runs a cell that starts like a formula, quoted or not. An apostrophe stops it.
fn inert(cell: &str) -> String {
    let is_formula =
        cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']);
    if is_formula { format!("'{cell}") } else { cell.to_owned() }
}

/// The crate's own conversion hides the kind, by which a closed pipe is known.
fn cause(error: ::csv::Error) -> io::Error {
    match error.into_kind() {
        ::csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    }
}
