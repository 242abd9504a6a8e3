//! The matrix for a pull request or a job summary.

use super::{
    advice, code, headline, made_from, outline, remarks, result, sections, shortened, worst_first,
};
use crate::judge::trace::Matrix;
use crate::judge::trace::matrix::RequirementStatus;
use crate::show::markdown::{escape, table};
use crate::show::table::Align;

/// How many further columns the table has. A wider one could not be read.
const COLUMN_LIMIT: usize = 10;

pub fn markdown(matrix: &Matrix) -> String {
    let mark = if matrix.passed { "✅" } else { "❌" };
    let mut blocks = vec![format!("## {mark} Requirements: {}\n", headline(matrix))];
    blocks.extend((!matrix.requirements.is_empty()).then(|| requirements(matrix)));
    for (title, items) in sections(matrix) {
        let rows = items.iter().map(|item| vec![escape(item)]);
        blocks.push(table([(title.as_str(), Align::Left)], rows));
    }
    blocks.extend(advice(matrix).map(|advice| format!("{advice}\n")));
    let facts = made_from(matrix).into_iter().map(|(label, text)| vec![label, escape(&text)]);
    blocks.push(table([("Made from", Align::Left), ("", Align::Left)], facts));
    blocks.join("\n")
}

fn requirements(matrix: &Matrix) -> String {
    let has_code = matrix.requirements.iter().any(|requirement| !requirement.code.is_empty());
    let has_parents = matrix.requirements.iter().any(|requirement| requirement.parents.len() > 1);
    let shown = [true, matrix.is_listed, has_parents, true, true, has_code];
    let further = || matrix.column_names.iter().take(COLUMN_LIMIT);
    let lines = |text: &str| Vec::from_iter(text.lines().map(escape)).join("<br>");
    let items =
        |items: Vec<String>| Vec::from_iter(items.iter().map(|item| escape(item))).join("<br>");
    let rows = outline(matrix).map(|(requirement, depth)| {
        let mark = match requirement.status {
            RequirementStatus::Confirmed => "✅",
            RequirementStatus::Reviewed => "📄",
            RequirementStatus::Unconfirmed
            | RequirementStatus::Gap
            | RequirementStatus::Suspect => "⚠️",
            RequirementStatus::Failing => "❌",
        };
        let remarks = remarks(requirement)
            .into_iter()
            .map(|(label, text)| format!("<br>{label}: {}", lines(&text)));
        let tests = worst_first(requirement).into_iter();
        let cells = [
            format!("{}{}", "&emsp;".repeat(depth), escape(&requirement.id)),
            lines(requirement.title.as_deref().or(requirement.text.as_deref()).unwrap_or_default()),
            escape(&requirement.parents.join(", ")),
            format!("{mark} {}{}", requirement.status.name(), String::from_iter(remarks)),
            items(shortened(tests.map(|test| format!("{} ({})", test.test_id, result(test))))),
            items(code(requirement)),
        ];
        let values =
            further().map(|name| lines(requirement.columns.get(name).map_or("", |value| value)));
        only(cells, shown).chain(values).collect()
    });
    let names = Vec::from_iter(further().map(|name| escape(name)));
    let titles = only(["Requirement", "Title", "Parents", "Status", "Tests", "Code"], shown);
    table(titles.chain(names.iter().map(String::as_str)).map(|title| (title, Align::Left)), rows)
}

fn only<T>(columns: [T; 6], shown: [bool; 6]) -> impl Iterator<Item = T> {
    columns.into_iter().zip(shown).filter_map(|(column, shown)| shown.then_some(column))
}
