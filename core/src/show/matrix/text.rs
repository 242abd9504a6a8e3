//! The matrix as a table for a terminal.

use anstyle::Style;

use super::{
    advice, code, columns, headline, outline, remarks, result, sections, shortened, worst_first,
};
use crate::base::words::some_of;
use crate::judge::trace::Matrix;
use crate::judge::trace::matrix::RequirementStatus;
use crate::show::table::{Align, Table};
use crate::show::terminal::{BAD, CAUTION, FAINT, GOOD, STRONG, inert, paint};

const PLAIN: Style = Style::new();

pub fn text(matrix: &Matrix) -> String {
    let mut blocks = Vec::from_iter((!matrix.requirements.is_empty()).then(|| table(matrix)));
    for (title, items) in sections(matrix) {
        let items: String = items.iter().map(|item| format!("  {}\n", inert(item))).collect();
        blocks.push(format!("{}\n{items}", paint(STRONG, title)));
    }
    blocks.extend(advice(matrix).map(|advice| format!("{}\n", paint(FAINT, advice))));
    let (word, style) =
        if matrix.passed { ("✓ Passed", GOOD.bold()) } else { ("✗ Failed", BAD) };
    blocks.push(format!("{}: {}\n", paint(style, word), headline(matrix)));
    blocks.join("\n")
}

fn table(matrix: &Matrix) -> String {
    let titles = ["Requirement", "Status", "Title"].into_iter();
    let titles = titles.take(if matrix.is_listed { 3 } else { 2 });
    let mut table = Table::new(titles.map(|title| (title, Align::Left)));
    for (requirement, depth) in outline(matrix) {
        let (mark, style) = match requirement.status {
            RequirementStatus::Confirmed => ('✓', GOOD),
            RequirementStatus::Reviewed => ('◆', GOOD),
            RequirementStatus::Suspect => ('!', CAUTION),
            RequirementStatus::Unconfirmed => ('?', CAUTION),
            RequirementStatus::Gap => ('○', CAUTION),
            RequirementStatus::Failing => ('✗', BAD),
        };
        let indent = "  ".repeat(depth);
        table.row([
            (format!("{indent}{}", requirement.id), STRONG),
            (format!("{mark} {}", requirement.status.name()), style),
            (
                requirement
                    .title
                    .clone()
                    .or(requirement.text.as_deref().map(brief))
                    .unwrap_or_default(),
                PLAIN,
            ),
        ]);
        let others = requirement.parents.get(1..).filter(|others| !others.is_empty());
        let others = others.map(|others| format!("also part of {}", some_of(others)));
        let columns = columns(matrix, requirement)
            .into_iter()
            .map(|(name, value)| format!("{name}: {}", brief(value)));
        let details = shortened(Vec::from_iter(others.into_iter().chain(columns)).into_iter());
        if !details.is_empty() {
            table.note((format!("{indent}{}", details.join("; ")), FAINT));
        }
        for (label, text) in remarks(requirement) {
            table.note((format!("{indent}{label:<7} {text}"), PLAIN));
        }
        let tests = worst_first(requirement);
        let lines = tests.iter().map(|test| format!("{:<7} {}", result(test), test.test_id));
        for (line, test) in shortened(lines).iter().zip(&tests) {
            table.note((format!("{indent}{line}"), if test.fails { BAD } else { PLAIN }));
        }
        for line in code(requirement) {
            table.note((format!("{indent}{:<7} {line}", "runs"), FAINT));
        }
    }
    table.render()
}

/// A cell on one line, and short enough to stand beside others.
fn brief(value: &str) -> String {
    let line = Vec::from_iter(value.split_whitespace()).join(" ");
    if line.chars().count() > 60 { format!("{line:.59}…") } else { line }
}
