//! A check's verdict for people. This module holds the wording that its formats share.

pub(super) mod github;
pub(super) mod markdown;
mod text;

pub use github::{github, github_refusal};
pub use markdown::markdown;
pub use text::text;

use super::table::Align;
use crate::Diagnostic;
use crate::base::words::{count, ranges};
use crate::config::RuleName;
use crate::judge::ownership::baseline::BaselineEffect;
use crate::judge::ownership::rules::{Outcome, Value};
use crate::judge::ownership::{FileVerdict, StructureVerdict, Verdict};

/// How many improvements, or notices of one kind, are listed.
const LIST_LIMIT: usize = 20;

/// The titles of the rule columns. Every file of a structure has the same rules.
fn columns(structure: &StructureVerdict) -> Vec<(&str, Align)> {
    let rules = structure.files.iter().take(1).flat_map(|file| &file.rules);
    rules.flat_map(|(name, _)| titles(name)).map(|title| (title, Align::Right)).collect()
}

/// The titles of one rule's columns.
pub(super) fn titles(rule: &RuleName) -> Vec<&str> {
    vec![match rule {
        RuleName::TestExists => "∃",
        RuleName::CoverageLink => "Link",
        RuleName::MinimumCoverage => "Cov",
        RuleName::MatchedCoverage => "Match",
        RuleName::MatchedFunctions => "Funcs",
        RuleName::MatchedBranches => "Branch",
        RuleName::ChangedCoverage => "Changed",
        RuleName::CaughtMutants => "Caught",
        RuleName::Custom(id) => id,
        RuleName::Attribution => return vec!["#", "Other"],
    }]
}

/// The notices of each kind, as lines that end with what to do about them.
fn notices(verdict: &Verdict) -> impl Iterator<Item = (Vec<String>, &str)> {
    verdict.notices.chunk_by(|one, next| one.code == next.code).map(|kind| {
        let mut lines: Vec<_> = kind.iter().take(LIST_LIMIT).map(sentence).collect();
        lines.extend(
            kind.len()
                .checked_sub(LIST_LIMIT + 1)
                .map(|more| format!("and {} more, which --format json lists", more + 1)),
        );
        (lines, kind.first().and_then(|notice| notice.help.as_deref()).unwrap_or_default())
    })
}

/// A notice's message goes on from the name of its file.
fn sentence(notice: &Diagnostic) -> String {
    format!("{} {}", notice.file.as_deref().unwrap_or_default(), notice.message)
}

/// As `2 notices, which fail under strict`.
pub(super) fn notices_title(verdict: &Verdict) -> String {
    let notices = count(verdict.notices.len(), "notice");
    if verdict.is_strict { format!("{notices}, which `strict` does not allow") } else { notices }
}

/// The text of each rule column, with the outcome that it shows. `None` is an empty cell.
fn cells(file: &FileVerdict) -> impl Iterator<Item = (Option<String>, &Outcome)> {
    file.rules.iter().flat_map(|(_, outcome)| {
        let texts = match &outcome.value {
            Value::NotApplicable => vec![None],
            Value::Tests { all, other } => {
                [all, other].map(|tests| (*tests > 0).then(|| tests.to_string())).into()
            }
            value => vec![Some(value.to_string())],
        };
        texts.into_iter().map(move |text| (text, outcome))
    })
}

fn errors(file: &FileVerdict) -> impl Iterator<Item = &str> {
    file.rules.iter().filter_map(|(_, outcome)| outcome.error.as_deref())
}

/// As `Its own test misses lines 4-9, 12`.
fn missed(file: &FileVerdict) -> Option<String> {
    let lines = file.missed_lines.as_ref()?;
    let who = match (file.measure.own, file.tests.len()) {
        (None, _) => "No test runs",
        (Some(_), 1) => "Its own test misses",
        (Some(_), _) => "Its own tests miss",
    };
    let unlisted = count(file.measure.missed_unlisted as usize, "line");
    let what = match (lines.len(), file.measure.missed_unlisted) {
        (0, 0) => return None,
        (0, _) => format!("{unlisted}, whose numbers the coverage does not give"),
        (1, 0) => format!("line {}", ranges(lines)),
        (_, 0) => format!("lines {}", ranges(lines)),
        (_, _) => format!(
            "lines {}, and {unlisted} whose numbers the coverage does not give",
            ranges(lines)
        ),
    };
    Some(format!("{who} {what}"))
}

/// For a file that other tests cover far better than its own, says so.
fn only_looks_covered(file: &FileVerdict) -> Option<String> {
    let all = file.measure.all.filter(|_| file.measure.only_looks_covered)?;
    let own =
        file.measure.own.map_or("and none is its own".into(), |own| format!("its own just {own}"));
    Some(format!("Only looks covered: all tests run {all} of it, {own}"))
}

/// What every format says of reports that `--allow-stale` let through.
pub(super) fn accepted_stale(reason: &str) -> String {
    format!(
        "These are older reports, used although {}",
        reason.replace("the reports are stale: ", "")
    )
}

/// The project's figure, and whether it misses its minimum.
fn global(verdict: &Verdict) -> Option<(String, bool)> {
    let (ratio, minimum) = verdict.global.as_ref()?;
    let value = ratio.percent(minimum.as_ref());
    Some(match minimum {
        None => (format!("{value}%"), false),
        Some(minimum) if ratio.meets(minimum) => (format!("{value}% (minimum {minimum}%)"), false),
        Some(minimum)
            if verdict.baseline.as_ref().is_some_and(|baseline| baseline.global_accepted) =>
        {
            (format!("{value}% (minimum {minimum}%, in the baseline)"), false)
        }
        Some(minimum) => (format!("{value}%, below the minimum of {minimum}%"), true),
    })
}

/// What the baseline did, if there is one.
fn baseline(verdict: &Verdict) -> Option<String> {
    verdict.baseline.as_ref().map(baseline_effect)
}

pub(super) fn baseline_effect(effect: &BaselineEffect) -> String {
    let accepted = format!("{} accepted", count(effect.accepted, "known failure"));
    match effect.improvements.len() {
        0 => accepted,
        improved => format!("{accepted}; {improved} improved, which --update-baseline locks in"),
    }
}

/// The first few improvements on the baseline, one a line.
fn improvements(verdict: &Verdict) -> impl Iterator<Item = String> {
    let all = verdict.baseline.as_ref().map_or(&[][..], |baseline| &baseline.improvements);
    let shown = all.iter().take(LIST_LIMIT).map(|one| {
        let source = one.source.as_ref().map(|source| format!("{source}: ")).unwrap_or_default();
        format!(
            "{source}{} {} → {}",
            one.rule,
            one.was,
            one.now.as_deref().unwrap_or("no longer checked")
        )
    });
    shown.chain((all.len() > LIST_LIMIT).then(|| format!("and {} more", all.len() - LIST_LIMIT)))
}

/// As `2 of 14 files fail`.
fn headline(verdict: &Verdict) -> String {
    let (all, failed) =
        (verdict.files().count(), verdict.files().filter(|file| !file.passed).count());
    let since = verdict.since.as_ref().map(|since| format!(" changed since {}", since.revision));
    let files = count(all, "file") + since.as_deref().unwrap_or_default();
    match failed {
        0 if verdict.fails_globally() => "global coverage is too low".to_owned(),
        0 if verdict.fails_by_notices() => notices_title(verdict),
        0 if all == 0 => {
            format!("no source or own test{}", since.as_deref().unwrap_or(" to judge"))
        }
        0 if since.is_some() => format!("checked {files}"),
        0 => format!("{files} checked"),
        1 => format!("1 of {files} fails"),
        _ => format!("{failed} of {files} fail"),
    }
}
