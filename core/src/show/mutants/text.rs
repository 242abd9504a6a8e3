//! The score for a terminal: each miss, and then a table.

use anstyle::Style;

use super::{Miss, advice, columns, failure, figures, headline, misses_of, notes, titles};
use crate::formats::mutants::MutantStatus;
use crate::judge::ownership::score::{Score, SourceScore};
use crate::show::table::Table;
use crate::show::terminal::{BAD, CAUTION, FAINT, GOOD, STRONG, inert, paint};
use crate::source::sites::MutantKind;

pub fn text(score: &Score) -> String {
    let columns = columns(score);
    let mut table = Table::new(titles(&columns));
    for file in &score.files {
        let mark = match file.passed {
            true if file.caught.baselined.is_some() => ("baseline".into(), CAUTION),
            true => ("✓".into(), GOOD),
            false => ("✗".into(), BAD),
        };
        let cells = [file.source.to_string()].into_iter().chain(figures(file, &columns));
        table.row(cells.map(|text| (text, Style::new())).chain([mark]));
        failure(file)
            .for_each(|line| table.note((line.into(), BAD.effects(anstyle::Effects::new()))));
    }
    let table = if score.files.is_empty() { String::new() } else { table.render() + "\n" };
    let misses: String = score.files.iter().map(listing).collect();
    let notes: String = notes(score).iter().map(|note| paint(CAUTION, note) + "\n").collect();
    let (word, style) =
        if score.passed { ("✓ Passed", GOOD.bold()) } else { ("✗ Failed", BAD) };
    format!("{misses}{table}{notes}{}: {}\n", paint(style, word), inert(&headline(score)))
}

fn listing(file: &SourceScore) -> String {
    let shown = |Miss { mutant, sentence }: Miss<'_>| {
        let head = format!(
            "  {}  {}\n",
            paint(STRONG, format_args!("{}:{}", file.source, mutant.line)),
            inert(&sentence)
        );
        let before = paint(FAINT, format_args!("- {}", mutant.before));
        match mutant.status == MutantStatus::NotCovered
            && mutant.kind == MutantKind::EmptiedFunction
        {
            true => head,
            false => format!(
                "{head}      {before}\n      {}\n",
                paint(CAUTION, format_args!("+ {}", mutant.after))
            ),
        }
    };
    match misses_of(file).into_iter().map(shown).collect::<String>() {
        lines if lines.is_empty() => lines,
        lines => format!(
            "{}\n{lines}\n",
            paint(STRONG, format_args!("{}: {}", file.source, advice(file)))
        ),
    }
}
