//! A run as Markdown, for a job summary or a comment on a pull request.

use super::console::{FAILURE_LIMIT, PACKAGE_LIMIT};
use crate::base::words::count;
use crate::formats::bundle::Report;
use crate::formats::bundle::findings::{numbered, seconds};
use crate::formats::bundle::statements::fraction;
use crate::formats::bundle::verdict::Outcome;
use crate::show::markdown::{escape, table};
use crate::show::table::Align::{Left, Right};
use crate::show::terminal::inert;

/// No further failure is begun past this many bytes. A comment on GitHub holds 65,536.
const FAILURES_SIZE: usize = 30_000;

impl Report {
    pub fn markdown(&self) -> String {
        let verdict = match self.outcome() {
            Outcome::Passed => "✅ Passed",
            Outcome::Failed => "❌ Failed",
            Outcome::Incomplete => "❌ Incomplete",
        };
        let title = escape(&self.settings.redactor.text(&self.settings.title));
        let (names, values): (Vec<_>, _) =
            self.totals().into_iter().map(|(name, value)| ((name, Left), escape(&value))).unzip();
        let mut parts =
            vec![format!("## {verdict}: {title}\n"), list(self.causes()), table(names, [values])];
        let problems = self.diagnostics();
        if !problems.is_empty() {
            let shown = problems.iter().take(FAILURE_LIMIT).map(ToString::to_string);
            parts.push(format!("### Problems\n\n{}", list(shown)));
        }
        parts.extend(self.failure_sections());
        parts.extend(
            self.side_outputs().map(|(title, text)| format!("### {title}\n\n{}", fenced(&text))),
        );
        parts.extend(self.skipped_section());
        parts.extend(self.slowest_section());
        parts.extend(self.coverage_section());
        parts.join("\n")
    }

    fn failure_sections(&self) -> Vec<String> {
        let (failures, mut sections, mut size) = (self.telling_failures(), Vec::new(), 0);
        for (index, failure) in failures.iter().enumerate() {
            if index == FAILURE_LIMIT || size > FAILURES_SIZE {
                let more = count(failures.len() - index, "more failure");
                sections.push(format!("{more} in `test_output.html`.\n"));
                break;
            }
            let (status, title) = (failure.status.name(), escape(&failure.title()));
            let remark = failure.remark().map(|remark| format!("{}\n\n", escape(remark)));
            let body = remark.unwrap_or_default() + &fenced(&failure.excerpt);
            size += body.len();
            sections.push(format!("### {title} ({status})\n\n{body}"));
        }
        sections
    }

    fn skipped_section(&self) -> Option<String> {
        let (skipped, more) = self.skipped();
        let lines = skipped.iter().map(|(title, reason)| format!("{title}: {reason}"));
        let more = (more > 0).then(|| format!("and {more} more"));
        (!skipped.is_empty()).then(|| format!("### Skipped tests\n\n{}", list(lines.chain(more))))
    }

    fn slowest_section(&self) -> Option<String> {
        let slowest = self.slowest();
        let rows = slowest.iter().map(|(case, time)| {
            vec![
                seconds(*time),
                escape(&numbered(&case.name, case.ordinal)),
                escape(&case.classname),
            ]
        });
        let table = table([("Time", Right), ("Test", Left), ("Package", Left)], rows);
        (!slowest.is_empty()).then(|| format!("### Slowest tests\n\n{table}"))
    }

    fn coverage_section(&self) -> Option<String> {
        let packages = self.statements.as_ref()?.by_package();
        let rows = packages.iter().take(PACKAGE_LIMIT).map(|(name, ratio)| {
            vec![ratio.to_string(), fraction(*ratio), escape(&self.settings.redactor.text(name))]
        });
        let table = table([("Covered", Right), ("Statements", Right), ("Package", Left)], rows);
        (packages.len() > 1).then(|| format!("### Least covered packages\n\n{table}"))
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| format!("- {}\n", escape(&item))).collect()
}

/// A code block whose fence is longer than any that the text holds.
fn fenced(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let line = |line: &str| format!("{}\n", inert(&line.replace('\t', "    ")));
    format!("{fence}text\n{}{fence}\n", text.lines().map(line).collect::<String>())
}
