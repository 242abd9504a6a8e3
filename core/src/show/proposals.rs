//! What `parity pair` proposes, for a terminal.

use anstyle::Style;

use super::table::{Align, Table};
use super::terminal::{CAUTION, paint};
use crate::base::words::first_of;
use crate::judge::ownership::proposals::Proposals;

impl Proposals {
    pub fn text(&self) -> String {
        let mut table = Table::new([
            ("Source", Align::Left),
            ("Test", Align::Left),
            ("Runs of its function bodies", Align::Right),
        ]);
        for one in &self.proposals {
            let figure = format!("{} ({} of {} lines)", one.share(), one.covered, one.total);
            table.row(
                [one.source.to_string(), one.test.to_string(), figure]
                    .map(|text| (text, Style::new())),
            );
        }
        let lists = [
            (
                "No test runs a function of these, so each needs a new test or a place in `settings.exclude`",
                &self.untested,
            ),
            (
                "Tests load these, and the coverage cannot show whether one calls a function. If one does, name it in `file_map`",
                &self.undecided,
            ),
        ];
        let lists = lists.iter().filter(|(_, sources)| !sources.is_empty());
        let others: String = lists
            .map(|(words, sources)| {
                paint(CAUTION, format_args!("{words}: {}", first_of(*sources, 20))) + "\n"
            })
            .collect();
        match (self.proposals.is_empty(), others.is_empty()) {
            (true, true) => "Every source that needs an own test has one\n".into(),
            (true, false) => others,
            (false, _) => format!("{}\n{others}", table.render()),
        }
    }
}
