//! The matrix for a pull request or a job summary.

use super::{advice, code, headline, outline, result, sections, shortened, worst_first};
use crate::judge::trace::Matrix;
use crate::judge::trace::matrix::RequirementStatus;
use crate::show::markdown::{escape, table};
use crate::show::table::Align;

pub fn markdown(matrix: &Matrix) -> String {
    let mark = if matrix.passed { "✅" } else { "❌" };
    let mut blocks = vec![format!("## {mark} Requirements: {}\n", headline(matrix))];
    blocks.extend((!matrix.requirements.is_empty()).then(|| requirements(matrix)));
    for (title, items) in sections(matrix) {
        let rows = items.iter().map(|item| vec![escape(item)]);
        blocks.push(table([(title.as_str(), Align::Left)], rows));
    }
    blocks.extend(advice(matrix).map(|advice| format!("{advice}\n")));
    blocks.join("\n")
}

fn requirements(matrix: &Matrix) -> String {
    let has_code = matrix.requirements.iter().any(|requirement| !requirement.code.is_empty());
    let shown = [true, matrix.is_listed, true, true, has_code];
    let lines =
        |lines: Vec<String>| Vec::from_iter(lines.iter().map(|line| escape(line))).join("<br>");
    let rows = outline(matrix).map(|(requirement, depth)| {
        let mark = match requirement.status {
            RequirementStatus::Confirmed => "✅",
            RequirementStatus::Unconfirmed | RequirementStatus::Gap => "⚠️",
            RequirementStatus::Failing => "❌",
        };
        let tests = worst_first(requirement).into_iter();
        let cells = [
            format!("{}{}", "&emsp;".repeat(depth), escape(&requirement.id)),
            escape(requirement.title.as_deref().unwrap_or_default()),
            format!("{mark} {}", requirement.status.name()),
            lines(shortened(tests.map(|test| format!("{} ({})", test.test_id, result(test))))),
            lines(code(requirement)),
        ];
        only(cells, shown).collect()
    });
    let titles = only(["Requirement", "Title", "Status", "Tests", "Code"], shown);
    table(titles.map(|title| (title, Align::Left)), rows)
}

fn only<T>(columns: [T; 5], shown: [bool; 5]) -> impl Iterator<Item = T> {
    columns.into_iter().zip(shown).filter_map(|(column, shown)| shown.then_some(column))
}
