//! The verdict as tables for a terminal.

use anstyle::Style;

use super::{
    accepted_stale, baseline, cells, columns, errors, global, headline, improvements, missed,
    notices, notices_title, only_looks_covered,
};
use crate::judge::ownership::{FileVerdict, StructureVerdict, Verdict};
use crate::show::table::{Align, Cell, Table};
use crate::show::terminal::{BAD, CAUTION, FAINT, GOOD, STRONG, paint};
use crate::{ProjectPath, Ratio};

const PLAIN: Style = Style::new();

pub fn text(verdict: &Verdict) -> String {
    let structures: String = verdict.structures.iter().map(structure).collect();
    let (word, style) =
        if verdict.passed { ("✓ Passed", GOOD.bold()) } else { ("✗ Failed", BAD) };
    let scope = if verdict.partial { ", from the named tests alone" } else { "" };
    let stale = verdict.stale.as_ref().map(|reason| paint(CAUTION, accepted_stale(reason)) + "\n");
    format!(
        "{}{structures}{}{}{}{}: {}{scope}\n",
        loosened(verdict),
        notice_lines(verdict),
        summary(verdict),
        stale.unwrap_or_default(),
        paint(style, word),
        headline(verdict)
    )
}

fn loosened(verdict: &Verdict) -> String {
    let lines: String =
        verdict.loosened.iter().map(|one| format!("  {}\n", paint(CAUTION, one))).collect();
    if lines.is_empty() {
        lines
    } else {
        format!("{}\n{lines}\n", paint(STRONG, "This branch loosens the gate"))
    }
}

fn notice_lines(verdict: &Verdict) -> String {
    let style = if verdict.is_strict { BAD } else { CAUTION };
    let kinds = notices(verdict).flat_map(|(lines, help)| {
        let lines = lines.into_iter().map(move |line| format!("  {}\n", paint(style, line)));
        lines.chain([format!("      {}\n", paint(FAINT, help))])
    });
    let lines: String = kinds.collect();
    if lines.is_empty() {
        lines
    } else {
        format!("{}\n{lines}\n", paint(STRONG, notices_title(verdict)))
    }
}

fn structure(structure: &StructureVerdict) -> String {
    let names = [("Source", Align::Left), ("Test", Align::Left)];
    let mut table =
        Table::new(names.into_iter().chain(columns(structure)).chain([("OK", Align::Right)]));
    for file in &structure.files {
        table.row(row(structure, file));
        errors(file)
            .for_each(|error| table.note((error.to_owned(), BAD.effects(anstyle::Effects::new()))));
        let notes = only_looks_covered(file).map(|note| (note, CAUTION)).into_iter();
        notes.chain(missed(file).map(|note| (note, PLAIN))).for_each(|note| table.note(note));
        for (index, name) in file.covered_by.iter().flatten().enumerate() {
            let whose = if index < file.measure.own_tests.len() { "own  " } else { "other" };
            table.note((format!("{whose} {name}"), FAINT));
        }
    }
    let folders = format!("{} → {}", structure.source_path, structure.test_path);
    format!("{}  {}\n{}\n", paint(STRONG, &structure.name), paint(FAINT, folders), table.render())
}

fn row(structure: &StructureVerdict, file: &FileVerdict) -> Vec<Cell> {
    let within = |folder: &str, path: &ProjectPath| {
        let rest = path.as_str().strip_prefix(folder).and_then(|rest| rest.strip_prefix('/'));
        rest.unwrap_or(path.as_str()).to_owned()
    };
    let test = match &file.tests[..] {
        [] => ("-".to_owned(), FAINT),
        [test] => (within(&structure.test_path, test), PLAIN),
        [test, more @ ..] => {
            (format!("{} +{}", within(&structure.test_path, test), more.len()), PLAIN)
        }
    };
    let figures = cells(file).map(|(text, outcome)| {
        let style = match text {
            _ if !outcome.passed => BAD,
            _ if outcome.baselined.is_some() => CAUTION,
            None => FAINT,
            _ => PLAIN,
        };
        (text.unwrap_or("-".into()), style)
    });
    let mark = if file.is_baselined() {
        ("baseline".to_owned(), CAUTION)
    } else if file.passed {
        ("✓".to_owned(), GOOD)
    } else {
        ("✗".to_owned(), BAD)
    };
    [(within(&structure.source_path, &file.source), PLAIN), test]
        .into_iter()
        .chain(figures)
        .chain([mark])
        .collect()
}

fn summary(verdict: &Verdict) -> String {
    if verdict.partial {
        return String::new();
    }
    let per_file = |figures: Vec<(Ratio, &ProjectPath)>| {
        let (lowest, source) = figures.iter().min_by(|a, b| a.0.compare(b.0))?;
        let average = Ratio::mean(figures.iter().map(|(ratio, _)| *ratio))?;
        Some((format!("{average} on average, lowest {lowest} ({source})"), false))
    };
    let lines = [
        ("Global coverage", global(verdict)),
        (
            "Per file, all tests (Cov)",
            per_file(
                verdict
                    .files()
                    .filter_map(|file| Some((file.measure.all?, &file.source)))
                    .collect(),
            ),
        ),
        ("Per file, own tests (Match)", per_file(verdict.matches().collect())),
        ("Baseline", baseline(verdict).map(|text| (text, false))),
    ];
    let shown = lines.into_iter().filter_map(|(label, figure)| {
        figure.map(|(text, fails)| {
            format!("{label:<29}{}\n", paint(if fails { BAD } else { PLAIN }, text))
        })
    });
    shown
        .chain(improvements(verdict).map(|line| format!("  {}\n", paint(GOOD, line))))
        .chain(["\n".to_owned()])
        .collect()
}
