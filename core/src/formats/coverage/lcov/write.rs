//! Writes LCOV that versions 1 and 2 both read.

use std::io::{self, Write};

use super::fit;
use crate::formats::coverage::model::{Branch, FileCoverage, Line};
use crate::formats::coverage::writing::{Output, Tally};
use crate::formats::coverage::{Coverage, writing};
use crate::{Diagnostic, ProjectPath};

pub(crate) fn can_hold(coverage: &Coverage) -> Result<(), Diagnostic> {
    writing::can_hold(coverage, "LCOV", is_line_break)
}

/// Readers add up the sections of a file, so each test's section takes one hit from each of its
/// lines. Where any line has too few, no test is named: some names alone would mislead.
pub(crate) fn write(coverage: &Coverage, output: &mut dyn Write) -> io::Result<()> {
    let names_tests = !coverage.tests.iter().any(|test| test.contains(is_line_break))
        && coverage
            .files
            .values()
            .all(|file| file.tests.is_empty() || unnamed_lines(file).is_some());
    let mut output = Output::new(output);
    for (path, file) in &coverage.files {
        let mut section = |test: &str, lines: &[Line], details: Option<&FileCoverage>| {
            output.text("TN:").text(test).text("\nSF:").text(path.as_str()).text("\n");
            if let Some(file) = details {
                write_functions(&mut output, path, file);
                write_branches(&mut output, &fit::branches(file));
            }
            write_lines(&mut output, lines);
            output.text("end_of_record\n").drain()
        };
        match file.tests.iter().next().filter(|_| names_tests) {
            None => section("", &file.lines, Some(file))?,
            Some((test, own))
                if file.tests.names().count() == 1 && own.len() == file.covered_lines().count() =>
            {
                section(test, &file.lines, Some(file))?;
            }
            Some(_) => {
                section("", &unnamed_lines(file).unwrap_or_default(), Some(file))?;
                for (test, numbers) in file.tests.iter() {
                    let lines: Vec<_> =
                        numbers.iter().map(|&number| Line { number, hits: 1 }).collect();
                    section(test, &lines, None)?;
                }
            }
        }
    }
    output.finish()
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

/// The lines, less one hit for each test that ran them.
fn unnamed_lines(file: &FileCoverage) -> Option<Vec<Line>> {
    let mut lines = file.lines.clone();
    for number in file.tests.all() {
        let index = lines.binary_search_by_key(&number, |line| line.number).ok()?;
        lines[index].hits = lines[index].hits.checked_sub(1)?;
    }
    Some(lines)
}

// These are not inlined, since a JavaScript engine is slow to optimise one large function.
#[inline(never)]
fn write_functions(output: &mut Output, path: &ProjectPath, file: &FileCoverage) {
    let (functions, guesses_ends) = (fit::functions(file), fit::guesses_ends(path));
    let mut starts = functions.chunk_by(|one, next| one.line == next.line).peekable();
    while let Some(together) = starts.next() {
        // Version 1 knows no last line, so one is written only where version 2 needs it.
        let next = starts.peek().map(|next| next[0].line);
        let end = guesses_ends.then(|| fit::end(together, next, &file.lines)).flatten();
        for function in together {
            output.number_between("FN:", function.line, ",");
            if let Some(end) = end {
                output.number_between("", end, ",");
            }
            output.text(&function.name).text("\n");
        }
    }
    for function in &*functions {
        output.text("FNDA:").number(function.hits).text(",").text(&function.name).text("\n");
    }
    if !functions.is_empty() {
        write_tally(output, "FN", Tally::of(functions.iter().map(|function| function.hits)));
    }
}

#[inline(never)]
fn write_branches(output: &mut Output, branches: &[Branch]) {
    for branch in branches {
        output.text("BRDA:").number(branch.line).number_between(",", branch.block, ",");
        output.number_between("", branch.index, ",");
        match branch.taken {
            Some(hits) => output.number_between("", hits, "\n"),
            None => output.text("-\n"),
        };
    }
    if !branches.is_empty() {
        write_tally(output, "BR", Tally::of_branches(branches));
    }
}

#[inline(never)]
fn write_lines(output: &mut Output, lines: &[Line]) {
    for line in lines {
        output.number_between("DA:", line.number, ",").number_between("", line.hits, "\n");
    }
    write_tally(output, "L", Tally::of(lines.iter().map(|line| line.hits)));
}

#[inline(never)]
fn write_tally(output: &mut Output, kind: &str, tally: Tally) {
    output.text(kind).text("F:").number(tally.total).text("\n");
    output.text(kind).text("H:").number(tally.covered).text("\n");
}
