//! The verdict as GitHub Actions annotations.
//!
//! Users' text appears only inside a command, escaped, since GitHub obeys commands on any line of a log.

use super::{accepted_stale, errors, global, headline, missed, sentence};
use crate::judge::ownership::Verdict;
use crate::show::terminal::inert;
use crate::{Diagnostic, Location};

/// One annotation for each failing file. `prefix` leads from the repository's root to the project's.
pub fn github(verdict: &Verdict, prefix: &str) -> String {
    let stale = verdict.stale.iter().map(|reason| data(&accepted_stale(reason)));
    let mut commands: String =
        stale.map(|text| format!("::warning title=Parity used older reports::{text}\n")).collect();
    let in_file = |problem: &Diagnostic| {
        let line = match problem.location {
            Some(Location::Line(line)) => line,
            _ => 1,
        };
        let file = problem.file.as_deref().unwrap_or_default();
        format!("file={},line={line}", property(&format!("{prefix}{file}")))
    };
    for one in &verdict.loosened {
        commands += &format!(
            "::warning {},title=Parity%3A the gate is loosened::{}\n",
            in_file(one),
            data(&one.to_string())
        );
    }
    for file in verdict.files().filter(|file| !file.passed) {
        // GitHub shows an annotation in the diff only if its line is there.
        let changed = file.measure.changed.as_ref().and_then(|changed| changed.missed.first());
        let line = changed.or(file.measure.missed.first()).unwrap_or(&1);
        let message =
            errors(file).map(str::to_owned).chain(missed(file)).collect::<Vec<_>>().join("\n");
        let path = property(&format!("{prefix}{}", file.source));
        commands += &format!(
            "::error file={path},line={line},title={}::{}\n",
            property(&format!("Parity: {}", file.source)),
            data(&message)
        );
    }
    for notice in &verdict.notices {
        let level = if verdict.is_strict { "error" } else { "warning" };
        let message =
            format!("{}\n{}", sentence(notice), notice.help.as_deref().unwrap_or_default());
        commands +=
            &format!("::{level} {},title=Parity notice::{}\n", in_file(notice), data(&message));
    }
    let figure = global(verdict).map(|(figure, _)| format!("; global coverage is {figure}"));
    let (level, title) = if verdict.passed { ("notice", "passed") } else { ("error", "failed") };
    // First, because GitHub keeps only ten errors of a step.
    format!(
        "::{level} title=Parity {title}::{}\n{commands}",
        data(&(headline(verdict) + &figure.unwrap_or_default()))
    )
}

/// Stands in for a verdict when there is none.
pub fn github_refusal(error: &Diagnostic) -> String {
    let help = error.help.as_ref().map(|help| format!("\n{help}"));
    format!(
        "::error title=Parity could not check::{}\n",
        data(&format!("{error}{}", help.unwrap_or_default()))
    )
}

/// A log shows the text too, so control codes are spelt out.
pub(crate) fn data(text: &str) -> String {
    let lines: Vec<_> = text.split('\n').map(|line| inert(line).replace('%', "%25")).collect();
    lines.join("%0A")
}

pub(crate) fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
