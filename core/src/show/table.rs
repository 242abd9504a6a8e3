//! Columns for a terminal, with room for a line of notes under a row.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::terminal::{FAINT, inert, paint};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Align {
    Left,
    Right,
}

/// Users' text and its style.
pub(crate) type Cell = (String, Style);

pub(crate) struct Table {
    aligns: Vec<Align>,
    rows: Vec<Row>,
}

enum Row {
    Cells(Vec<Cell>),
    Note(Cell),
}

impl Table {
    pub(crate) fn new<'a>(columns: impl IntoIterator<Item = (&'a str, Align)>) -> Self {
        let (titles, aligns) =
            columns.into_iter().map(|(title, align)| ((title.to_owned(), FAINT), align)).unzip();
        Self { aligns, rows: vec![Row::Cells(titles)] }
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(Row::Cells(cells.into_iter().collect()));
    }

    /// A line under the last row, which widens no column.
    pub(crate) fn note(&mut self, note: Cell) {
        self.rows.push(Row::Note(note));
    }

    /// Indented by two spaces, each line ended.
    pub(crate) fn render(&self) -> String {
        let mut widths = vec![0; self.aligns.len()];
        for row in &self.rows {
            if let Row::Cells(cells) = row {
                widths
                    .iter_mut()
                    .zip(cells)
                    .for_each(|(width, (text, _))| *width = inert(text).width().max(*width));
            }
        }
        let line = |row: &Row| match row {
            Row::Note((text, style)) => format!("      {}\n", paint(*style, text)),
            Row::Cells(cells) => {
                let padded = cells.iter().zip(&widths).zip(&self.aligns).map(
                    |(((text, style), width), align)| {
                        let (shown, padding) =
                            (paint(*style, text), " ".repeat(width - inert(text).width()));
                        if *align == Align::Left {
                            format!("  {shown}{padding}")
                        } else {
                            format!("  {padding}{shown}")
                        }
                    },
                );
                format!("{}\n", padded.collect::<String>().trim_end())
            }
        };
        self.rows.iter().map(line).collect()
    }
}
