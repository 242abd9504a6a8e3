//! The score of `parity mutate` for people. This module holds the wording that its formats share.

mod github;
mod markdown;
mod stryker;
mod text;

pub use self::github::github;
pub use self::markdown::markdown;
pub use self::stryker::stryker;
pub use self::text::text;
use super::table::Align;
use crate::Ratio;
use crate::base::words::{count, some_of};
use crate::formats::mutants::{Mutant, MutantStatus};
use crate::judge::ownership::score::{Score, SourceScore};
use crate::source::sites::MutantKind;

const COLUMNS: [(&str, MutantStatus); 6] = [
    ("Own", MutantStatus::Caught),
    ("Timeout", MutantStatus::Timeout),
    ("Others", MutantStatus::CaughtByOthers),
    ("Survived", MutantStatus::Survived),
    ("Uncovered", MutantStatus::NotCovered),
    ("Unbuildable", MutantStatus::Unbuildable),
];

/// One thing that a source's own tests do not notice.
pub(crate) struct Miss<'a> {
    pub(crate) mutant: &'a Mutant,
    pub(crate) sentence: String,
}

/// The misses, less those that follow from a function that can do nothing or that no test runs.
pub(crate) fn misses(mutants: &[Mutant], has_test: bool) -> Vec<Miss<'_>> {
    let (mut misses, mut unrun) = (Vec::new(), None);
    for mutant in mutants.iter().filter(|mutant| mutant.status.is_miss() && !mutant.implied) {
        let name =
            mutant.function.as_ref().map_or("This function".into(), |name| format!("`{name}`"));
        let other = mutant.test.as_ref().map(ToString::to_string).unwrap_or_default();
        let place =
            mutant.function.as_ref().map(|name| format!(" in `{name}`")).unwrap_or_default();
        let sentence = match (mutant.kind == MutantKind::EmptiedFunction, mutant.status) {
            (true, MutantStatus::NotCovered) => {
                unrun = Some(&mutant.function);
                format!("{name} is run by no test")
            }
            (false, MutantStatus::NotCovered) if unrun == Some(&mutant.function) => continue,
            (false, MutantStatus::NotCovered) => format!("No test runs this line{place}"),
            (true, MutantStatus::CaughtByOthers) => {
                format!("{name} can do nothing, and only {other} notices")
            }
            (false, MutantStatus::CaughtByOthers) => {
                format!("Only {other} notices this change{place}")
            }
            (true, _) if has_test => format!("{name} can do nothing, and its test passes"),
            (true, _) => format!("{name} can do nothing, and every test passes"),
            (false, _) => format!("No test notices this change{place}"),
        };
        misses.push(Miss { mutant, sentence });
    }
    misses
}

fn misses_of(file: &SourceScore) -> Vec<Miss<'_>> {
    misses(&file.mutants, !file.tests.is_empty())
}

/// The statuses that any mutant has.
fn columns(score: &Score) -> Vec<(&'static str, MutantStatus)> {
    COLUMNS
        .into_iter()
        .filter(|(_, status)| score.mutants().any(|one| one.status == *status))
        .collect()
}

fn titles<'a>(columns: &[(&'a str, MutantStatus)]) -> impl Iterator<Item = (&'a str, Align)> {
    let counts = columns.iter().map(|(title, _)| *title);
    let figures = ["Mutants"].into_iter().chain(counts).chain(["Caught", "OK"]);
    [("Source", Align::Left)].into_iter().chain(figures.map(|title| (title, Align::Right)))
}

/// The cells from `Mutants` to `Caught`.
fn figures(file: &SourceScore, columns: &[(&str, MutantStatus)]) -> Vec<String> {
    let counts = columns
        .iter()
        .map(|(_, status)| file.mutants.iter().filter(|one| one.status == *status).count());
    let counts = [file.mutants.len()].into_iter().chain(counts);
    counts
        .map(|number| if number == 0 { "-".into() } else { number.to_string() })
        .chain([file.caught.value.to_string()])
        .collect()
}

/// Why the source fails, and what to do about it.
fn failure(file: &SourceScore) -> impl Iterator<Item = &str> {
    file.caught
        .error
        .as_deref()
        .into_iter()
        .chain(file.error.as_ref().and_then(|error| error.help.as_deref()))
}

fn advice(file: &SourceScore) -> String {
    match &file.tests[..] {
        [] => "Give it a test of its own".into(),
        tests => format!("Strengthen {}", some_of(tests)),
    }
}

fn notes(score: &Score) -> Vec<String> {
    let mut reasons: Vec<_> = score.not_mutated.iter().map(|one| one.reason).collect();
    reasons.sort_unstable();
    reasons.dedup();
    let skipped = reasons.into_iter().map(|reason| {
        let sources = score.not_mutated.iter().filter(|one| one.reason == reason);
        format!("Not mutated, since {reason}: {}", some_of(sources.map(|one| &one.source)))
    });
    let baseline =
        score.baseline.as_ref().filter(|effect| effect.accepted + effect.improvements.len() > 0);
    let total = |share: Option<Ratio>| share.map(|share| share.total());
    let widened = score.files.iter().filter(|file| {
        score.since.is_some() && total(file.changed) != total(Mutant::share(&file.mutants))
    });
    let widened = Some(some_of(widened.map(|file| &file.source))).filter(|all| !all.is_empty());
    skipped
        .chain(widened.map(|sources| {
            format!("Mutated whole, since the branch may have weakened their tests: {sources}")
        }))
        .chain(
            baseline.map(|effect| format!("Baseline: {}", super::verdict::baseline_effect(effect))),
        )
        .collect()
}

/// As `1 of 4 files fails; own tests caught 30 of 40 mutants (75%)`.
fn headline(score: &Score) -> String {
    let since = score
        .since
        .as_ref()
        .map(|since| format!(" in what changed since {}", since.revision))
        .unwrap_or_default();
    let caught = match Mutant::share(score.mutants()) {
        Some(share) => format!(
            "own tests caught {} of {} ({share}){since}",
            share.covered(),
            count(share.total() as usize, "mutant")
        ),
        None => format!("there is no mutant to score{since}"),
    };
    let files = count(score.files.len(), "file");
    match score.files.iter().filter(|file| !file.passed).count() {
        0 => caught,
        1 => format!("1 of {files} fails; {caught}"),
        failed => format!("{failed} of {files} fail; {caught}"),
    }
}
