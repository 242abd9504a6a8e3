//! Writes Clover, with methods as PHPUnit writes them.

use std::io::{self, Write};

use crate::Diagnostic;
use crate::base::xml;
use crate::formats::coverage::model::{FileCoverage, Function};
use crate::formats::coverage::writing::{Output, Tally, Totals};
use crate::formats::coverage::{Coverage, writing};

/// The first second of the year 2100. Codecov refuses a report whose time is no date or is over
/// 12 hours old, and the real time would make the same input give other bytes.
const GENERATED: &str = "4102444800";

pub(crate) fn can_hold(coverage: &Coverage) -> Result<(), Diagnostic> {
    writing::can_hold(coverage, "Clover", xml::is_illegal)
}

pub(crate) fn write(coverage: &Coverage, output: &mut dyn Write) -> io::Result<()> {
    let mut output = Output::new(output);
    output.text(xml::DECLARATION).text("<coverage generated=\"").text(GENERATED);
    output.text("\">\n  <project timestamp=\"0\">\n");
    for (path, file) in &coverage.files {
        output.text("    <file name=\"").escaped(path.as_str()).text("\">\n");
        write_lines(&mut output, file);
        write_metrics(output.text("      <metrics"), Totals::of([file].into_iter()));
        output.text("    </file>\n").drain()?;
    }
    output.text("    <metrics files=\"").number(coverage.files.len() as u64).text("\"");
    write_metrics(&mut output, Totals::of(coverage.files.values()));
    output.text("  </project>\n</coverage>\n");
    output.finish()
}

fn write_lines(output: &mut Output, file: &FileCoverage) {
    let mut functions = file.functions.iter().peekable();
    for (line, Tally { covered, total }) in writing::lines_with_branches(file) {
        while let Some(function) = functions.next_if(|function| function.line <= line.number) {
            write_method(output, function);
        }
        output.text("      <line num=\"").number(line.number);
        if total == 0 {
            output.text("\" type=\"stmt");
        } else {
            // Readers take these for the two outcomes of one condition: none, one or both were seen.
            output.text("\" type=\"cond\" truecount=\"").number(covered > 0);
            output.text("\" falsecount=\"").number(covered == total);
            output.text("\" conditionals=\"").number(total);
            output.text("\" coveredconditionals=\"").number(covered);
        }
        output.text("\" count=\"").number(line.hits).text("\"/>\n");
    }
    functions.for_each(|function| write_method(output, function));
}

fn write_method(output: &mut Output, function: &Function) {
    output.text("      <line num=\"").number(function.line).text("\" type=\"method\" name=\"");
    output.escaped(&function.name).text("\" count=\"").number(function.hits).text("\"/>\n");
}

fn write_metrics(output: &mut Output, Totals { lines, branches, functions }: Totals) {
    let elements = [lines, branches, functions].into_iter().sum();
    for (name, tally) in [
        ("methods", functions),
        ("conditionals", branches),
        ("statements", lines),
        ("elements", elements),
    ] {
        output.text(" ").text(name).text("=\"").number(tally.total);
        output.text("\" covered").text(name).text("=\"").number(tally.covered).text("\"");
    }
    output.text("/>\n");
}
