//! The tables of `parity validate` and `parity files`.

use super::table::{Align, Table};
use super::terminal::{self, BAD, FAINT, GOOD, inert, paint};
use crate::Diagnostic;
use crate::base::words::count;
use crate::formats::artifact::Validation;
use crate::formats::stored_run::Listing;

impl Validation {
    /// For a terminal: a row for each artifact, with its problems beneath it.
    pub fn table(&self) -> String {
        let mut rows = Vec::new();
        for artifact in &self.artifacts {
            let verdict =
                if artifact.valid { paint(GOOD, "valid  ") } else { paint(BAD, "invalid") };
            let format = paint(FAINT, format_args!("{:11}", artifact.format.unwrap_or("-")));
            rows.push(format!("{verdict}  {format}  {}", inert(&artifact.path)));
            for problem in artifact.problems.iter().map(terminal::diagnostic) {
                rows.extend(problem.lines().map(|line| format!("  {line}")));
            }
        }
        let problems = self.artifacts.iter().flat_map(|artifact| &artifact.problems);
        let (errors, warnings): (Vec<&Diagnostic>, Vec<_>) =
            problems.partition(|problem| problem.is_error());
        format!(
            "{}\n\n{}, {}, {}\n",
            rows.join("\n"),
            count(self.artifacts.len(), "artifact"),
            count(errors.len(), "error"),
            count(warnings.len(), "warning"),
        )
    }
}

impl Listing {
    pub fn table(&self) -> String {
        let plain = anstyle::Style::new();
        let mut table = Table::new([("Bytes", Align::Right), ("File", Align::Left)]);
        for (file, path) in self.files() {
            table.row([(file.bytes.to_string(), FAINT), (path.to_owned(), plain)]);
        }
        format!("{}\n{}\n", table.render(), count(self.files().count(), "file"))
    }
}
