//! Tells the user what was found, what to install and what to run.

use std::fmt::Display;

use super::terminal::{GOOD, STRONG, inert, paint};
use crate::base::words::{count, some_of};
use crate::plan::init::{Draft, Machine, Preset, Survey};
use crate::{Diagnostic, Project};

/// A config, and what to tell the user once it is written.
#[non_exhaustive]
pub struct Proposal {
    pub config: String,
    /// Styled for a terminal.
    pub summary: String,
}

impl Survey<'_> {
    /// `project` is listed as a check will list it, with all that is in [`Self::folders`].
    pub fn propose(
        &self,
        project: &Project<'_>,
        machine: &dyn Machine,
    ) -> Result<Proposal, Diagnostic> {
        let draft = self.draft(project, machine)?;
        Ok(Proposal { summary: summary(&draft), config: draft.config })
    }
}

fn summary(draft: &Draft) -> String {
    let mut text = String::new();
    for (preset, sources, tests) in &draft.found {
        let preset = preset.map_or("no test runner that Parity knows", Preset::name);
        let found = format!("{preset}, with sources in {sources} and tests at {}", some_of(tests));
        text += &line("Found", found);
    }
    let (all, paired) = (count(draft.sources, "source"), draft.sources - draft.untested.len());
    text += &line("Paired", format!("{paired} of {all} with a test of their own"));
    text += &listing("No test", draft.untested.iter().map(|(source, _)| source));
    text += &listing("Also run", &draft.included);
    text += &listing("Exempt", &draft.exempt);
    text += &listing("Left out", &draft.left_out);
    text.extend(draft.remarks.iter().map(|remark| line("Note", remark)));
    text.extend(draft.needs.iter().map(|needs| line("Needs", needs)));

    text += &format!("\n{}\n", paint(GOOD, "Wrote parity.yaml."));
    let run = paint(STRONG, "parity test");
    text + &match draft.untested.first() {
        _ if draft.found.iter().any(|(preset, ..)| preset.is_none()) => {
            format!("Next: write `test.command` where parity.yaml says FILL IN, and run {run}\n")
        }
        Some((_, test)) if !draft.has_tests => {
            format!("Next: write a first test, such as {}, and run {run}\n", inert(test))
        }
        Some(_) => format!(
            "Next: {run}\nTo find the tests that already run the other sources: {}\nTo accept today's gaps and fail only on new ones: {}\n",
            paint(STRONG, "parity pair"),
            paint(STRONG, "parity test --update-baseline")
        ),
        None => format!("Next: {run}\n"),
    }
}

fn line(label: &str, text: impl Display) -> String {
    format!("{} {}\n", paint(STRONG, format_args!("{label:>8}")), inert(&text.to_string()))
}

fn listing(label: &str, items: impl IntoIterator<Item = impl Display>) -> String {
    Some(some_of(items))
        .filter(|items| !items.is_empty())
        .map_or_else(String::new, |items| line(label, items))
}
