//! The verdict as a pull-request comment.

use super::{
    accepted_stale, baseline, cells, columns, errors, global, headline, improvements, missed,
    notices, notices_title, only_looks_covered,
};
use crate::base::words::count;
use crate::judge::ownership::{FileVerdict, StructureVerdict, Verdict};
use crate::show::markdown::{escape, table};
use crate::show::table::Align;

/// GitHub refuses a comment of more than 65,536 characters.
pub(crate) const SIZE_LIMIT: usize = 60_000;

const LOOSENED_LIMIT: usize = 50;

/// Escapes all but what stands between backticks, which Markdown shows as it is.
pub(crate) fn with_code(text: &str) -> String {
    let parts: Vec<_> = text.split('`').collect();
    if parts.len() % 2 == 0 || text.contains("``") || text.contains(char::is_control) {
        return escape(text);
    }
    let shown =
        |(at, part): (usize, &&str)| if at % 2 == 1 { format!("`{part}`") } else { escape(part) };
    parts.iter().enumerate().map(shown).collect()
}

/// Failures come first, and the other files are folded away. Rows that do not fit are counted.
pub fn markdown(verdict: &Verdict) -> String {
    let mut rows = verdict.files().count();
    loop {
        let text = with_rows(verdict, rows);
        if text.len() <= SIZE_LIMIT || rows == 0 {
            return text;
        }
        rows = (rows * SIZE_LIMIT / text.len()).min(rows * 9 / 10);
    }
}

fn with_rows(verdict: &Verdict, mut room: usize) -> String {
    let state = if verdict.passed { "✅ Parity passed" } else { "❌ Parity failed" };
    let mut blocks = vec![format!("## {state}: {}\n", escape(&headline(verdict)))];
    if !verdict.loosened.is_empty() {
        let lines =
            verdict.loosened.iter().map(|one| format!("> - {}\n", with_code(&one.to_string())));
        let lines: String = lines.take(LOOSENED_LIMIT).collect();
        let more = verdict
            .loosened
            .len()
            .checked_sub(LOOSENED_LIMIT + 1)
            .map(|more| format!("> - and {} more\n", more + 1));
        blocks.push(format!(
            "> ⚠️ **This branch loosens the gate:**\n{lines}{}",
            more.unwrap_or_default()
        ));
    }
    blocks.extend(
        verdict.stale.iter().map(|reason| format!("> ⚠️ {}\n", escape(&accepted_stale(reason)))),
    );
    blocks.extend(global(verdict).map(|(figure, _)| format!("Global coverage: **{figure}**\n")));
    blocks.extend(baseline(verdict).map(|line| format!("Baseline: {line}\n")));
    blocks.push(improvements(verdict).map(|line| format!("- {}\n", escape(&line))).collect());

    let left_out = verdict.files().count() - room;
    let mut tables = |passed: bool| {
        let tables = verdict.structures.iter().filter_map(|one| {
            let files: Vec<_> =
                one.files.iter().filter(|file| file.passed == passed).take(room).collect();
            room -= files.len();
            (!files.is_empty()).then(|| structure(one, &files))
        });
        tables.collect::<Vec<_>>().join("\n")
    };
    let (failing, passing) = (tables(false), tables(true));
    blocks.push(failing);
    blocks.extend(
        (!verdict.notices.is_empty()).then(|| format!("### {}\n", escape(&notices_title(verdict)))),
    );
    for (lines, help) in notices(verdict) {
        let lines: String = lines.iter().map(|line| format!("- {}\n", escape(line))).collect();
        blocks.push(format!("{lines}\nNext: {}\n", escape(help)));
    }
    if !passing.is_empty() {
        let title = count(verdict.files().filter(|file| file.passed).count(), "passing file");
        blocks.push(format!("<details><summary>{title}</summary>\n\n{passing}\n</details>\n"));
    }
    if left_out > 0 {
        blocks.push(format!(
            "{} did not fit here; `parity check` lists all.\n",
            count(left_out, "file")
        ));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn structure(structure: &StructureVerdict, files: &[&FileVerdict]) -> String {
    let columns: Vec<_> = columns(structure)
        .into_iter()
        .map(|(title, align)| (if title == "#" { title.into() } else { escape(title) }, align))
        .collect();
    let titles = [("Source", Align::Left)]
        .into_iter()
        .chain(columns.iter().map(|(title, align)| (&**title, *align)))
        .chain([("Notes", Align::Left)]);
    let rows = files.iter().map(|file| {
        let figures = cells(file).map(|(text, outcome)| {
            let text = escape(text.as_deref().unwrap_or("-"));
            if outcome.passed { text } else { format!("**{text}** ❌") }
        });
        let excused = file.is_baselined().then(|| "In the baseline".to_owned());
        let notes = errors(file)
            .map(str::to_owned)
            .chain(excused)
            .chain(only_looks_covered(file))
            .chain(missed(file));
        let notes = notes.map(|note| escape(&note)).collect::<Vec<_>>().join("<br>");
        [escape(file.source.as_str())].into_iter().chain(figures).chain([notes]).collect()
    });
    format!("### {}\n\n{}", escape(&structure.name), table(titles, rows))
}
