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
        let untested = (!self.untested.is_empty()).then(|| {
            paint(
                CAUTION,
                format_args!(
                    "No test runs a function of these, so each needs a new test or a place in `settings.exclude`: {}",
                    first_of(&self.untested, 20)
                ),
            ) + "\n"
        });
        match (self.proposals.is_empty(), untested) {
            (true, None) => "Every source that needs an own test has one\n".into(),
            (true, Some(untested)) => untested,
            (false, untested) => format!("{}\n{}", table.render(), untested.unwrap_or_default()),
        }
    }
}
