//! The score as a pull-request comment.

use super::{Miss, advice, columns, failure, figures, headline, misses_of, notes, titles};
use crate::base::words::count;
use crate::judge::ownership::score::{Score, SourceScore};
use crate::show::markdown::{escape, table};
use crate::show::terminal::inert;
use crate::show::verdict::markdown::{SIZE_LIMIT, with_code};

/// How many files the table lists.
const ROW_LIMIT: usize = 100;

/// The failing files come first. What does not fit is counted.
pub fn markdown(score: &Score) -> String {
    let state = if score.passed { "✅ Parity mutate passed" } else { "❌ Parity mutate failed" };
    let mut text = format!("## {state}: {}\n\n", escape(&headline(score)));
    let (columns, mut files) = (columns(score), Vec::from_iter(&score.files));
    files.sort_by_key(|file| file.passed);
    let rows = files.iter().take(ROW_LIMIT).map(|file| {
        let mark = match file.passed {
            true if file.caught.baselined.is_some() => "baseline",
            true => "✅",
            false => "❌",
        };
        [escape(file.source.as_str())]
            .into_iter()
            .chain(figures(file, &columns))
            .chain([mark.into()])
            .collect()
    });
    if !files.is_empty() {
        text += &(table(titles(&columns), rows) + "\n");
    }
    text.extend(notes(score).iter().map(|note| escape(note) + "\n\n"));
    let (mut left_out, mut is_full) = (files.len().saturating_sub(ROW_LIMIT), false);
    for block in files.into_iter().flat_map(blocks) {
        is_full |= text.len() + block.len() > SIZE_LIMIT;
        if is_full { left_out += 1 } else { text += &block }
    }
    if left_out > 0 {
        text +=
            &format!("{} did not fit here; `parity mutate` lists all.\n", count(left_out, "item"));
    }
    text
}

fn blocks(file: &SourceScore) -> Vec<String> {
    let misses = misses_of(file);
    let lines = failure(file).map(str::to_owned).chain((!misses.is_empty()).then(|| advice(file)));
    let lines: String = lines.map(|line| with_code(&line) + ".\n\n").collect();
    let head =
        (!lines.is_empty()).then(|| format!("### {}\n\n{lines}", escape(file.source.as_str())));
    // Each line in the fence starts with a sign, so no code can close it.
    let shown = misses.into_iter().map(|Miss { mutant, sentence }| {
        let (before, after) = (inert(&mutant.before), inert(&mutant.after));
        format!(
            "Line {}: {}\n\n```diff\n- {before}\n+ {after}\n```\n\n",
            mutant.line,
            with_code(&sentence)
        )
    });
    head.into_iter().chain(shown).collect()
}
