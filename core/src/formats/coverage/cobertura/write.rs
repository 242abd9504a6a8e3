//! Writes Cobertura: a package for each folder and a class for each file.

use std::collections::BTreeMap;
use std::io::{self, Write};

use crate::base::xml;
use crate::formats::coverage::model::FileCoverage;
use crate::formats::coverage::writing::{Output, Tally, Totals};
use crate::formats::coverage::{Coverage, writing};
use crate::{Diagnostic, ProjectPath};

pub(crate) fn can_hold(coverage: &Coverage) -> Result<(), Diagnostic> {
    writing::can_hold(coverage, "Cobertura", xml::is_illegal)
}

pub(crate) fn write(coverage: &Coverage, output: &mut dyn Write) -> io::Result<()> {
    let mut output = Output::new(output);
    let totals = Totals::of(coverage.files.values());
    output.text(xml::DECLARATION).text("<coverage");
    write_rates(&mut output, &totals);
    for (kind, tally) in [(" lines", totals.lines), (" branches", totals.branches)] {
        output.text(kind).text("-covered=\"").number(tally.covered).text("\"");
        output.text(kind).text("-valid=\"").number(tally.total).text("\"");
    }
    output.text(" version=\"parity\" timestamp=\"0\">\n");
    output.text("  <sources>\n    <source>.</source>\n  </sources>\n  <packages>\n");

    let mut packages = BTreeMap::<_, Vec<_>>::new();
    for (path, file) in &coverage.files {
        packages.entry(path.parent()).or_default().push((path, file));
    }
    for (folder, files) in packages {
        output
            .text("    <package name=\"")
            .escaped(&folder.to_string().replace('/', "."))
            .text("\"");
        write_rates(&mut output, &Totals::of(files.iter().map(|(_, file)| *file)));
        output.text(">\n      <classes>\n");
        for (path, file) in files {
            write_class(&mut output, path, file);
            output.drain()?;
        }
        output.text("      </classes>\n    </package>\n");
    }
    output.text("  </packages>\n</coverage>\n");
    output.finish()
}

fn write_class(output: &mut Output, path: &ProjectPath, file: &FileCoverage) {
    // Some tools key classes by name, so the name is the whole path.
    output.text("        <class name=\"").escaped(path.as_str());
    output.text("\" filename=\"").escaped(path.as_str()).text("\"");
    write_rates(output, &Totals::of([file].into_iter()));
    output.text(">\n          <methods>\n");
    // In a class with no lines, a reader would take those of the methods for executable.
    let functions = if file.lines.is_empty() { &[] } else { &file.functions[..] };
    for (function, is_namesake) in writing::with_namesakes(functions) {
        output.text("            <method name=\"").escaped(&function.name).text("\" signature=\"");
        // Jenkins refuses two methods with one name and signature.
        if is_namesake {
            output.text("@").number(function.line);
        }
        output.text("\"");
        write_rates(
            output,
            &Totals { lines: Tally::of([function.hits].into_iter()), ..Totals::default() },
        );
        output.text("><lines><line number=\"").number(function.line);
        output.text("\" hits=\"").number(function.hits).text("\"/></lines></method>\n");
    }
    output.text("          </methods>\n          <lines>\n");
    for (line, Tally { covered, total }) in writing::lines_with_branches(file) {
        output
            .text("            <line number=\"")
            .number(line.number)
            .text("\" hits=\"")
            .number(line.hits);
        if let Some(percent) = (100 * covered).checked_div(total) {
            output.text("\" branch=\"true\" condition-coverage=\"").number(percent);
            output.text("% (").number(covered).text("/").number(total).text(")");
        }
        output.text("\"/>\n");
    }
    output.text("          </lines>\n        </class>\n");
}

/// Rates are rounded down. The format requires one even of nothing, which by custom is 1.
fn write_rates(output: &mut Output, totals: &Totals) {
    for (name, tally) in [(" line-rate=\"", totals.lines), (" branch-rate=\"", totals.branches)] {
        match (10_000 * tally.covered).checked_div(tally.total) {
            None | Some(10_000) => output.text(name).text("1\""),
            Some(0) => output.text(name).text("0\""),
            Some(share) => output.text(name).text(&format!("0.{share:04}\"")),
        };
    }
    output.text(" complexity=\"0\"");
}
