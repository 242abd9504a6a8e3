//! Markdown as GitHub and GitLab read it.

use super::table::Align;
use super::terminal::inert;
use crate::Diagnostic;

/// Users' text, which can start no markup, link or mention, even inside a table.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in inert(text).chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // Mentions and references are found after escapes are undone; an empty comment splits them.
            '@' | '#' => escaped.extend(["\\", &c.to_string(), "<!---->"]),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '!' | ':' => {
                escaped.extend(['\\', c])
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A table of cells that are Markdown already.
pub(crate) fn table<'a>(
    columns: impl IntoIterator<Item = (&'a str, Align)>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let rule = |align| if align == Align::Left { "---" } else { "--:" }.to_owned();
    let (titles, rules) =
        columns.into_iter().map(|(title, align)| (title.to_owned(), rule(align))).unzip();
    [titles, rules]
        .into_iter()
        .chain(rows)
        .map(|cells: Vec<String>| format!("| {} |\n", cells.join(" | ")))
        .collect()
}

/// Stands in for a result when there is none, so that a comment never shows an old pass.
pub fn refusal(error: &Diagnostic) -> String {
    let help = error.help.as_ref().map(|help| format!("\nNext: {}\n", escape(help)));
    format!(
        "## ❌ Parity could not check\n\nError: {}\n{}",
        escape(&error.to_string()),
        help.unwrap_or_default()
    )
}
