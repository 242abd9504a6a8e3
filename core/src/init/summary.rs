//! Tells the user what was found, what to install and what to run.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::Survey;
use super::language::within;
use super::yaml::Structure;
use crate::ownership::{Layout, Role};
use crate::render::terminal::{GOOD, STRONG, count, inert, paint, some_of};

/// The figures are the check's own, for the config as it was written.
pub(super) fn text(
    survey: &Survey<'_>,
    structures: &[Structure<'_>],
    layout: &Layout<'_>,
) -> String {
    let mut text = String::new();
    for Structure { preset, source_folder, pairing, .. } in structures {
        let tests = pairing.patterns.iter().map(|pattern| within(&pairing.test_folder, pattern));
        let found =
            format!("{preset}, with sources in {source_folder} and tests at {}", some_of(tests));
        text += &line("Found", found);
    }
    let folders = survey.parts.iter().flat_map(|part| &part.folders);
    let exempt: BTreeSet<_> = folders.flat_map(|folder| &folder.exempt).collect();
    let sources =
        || layout.sources.iter().flatten().filter(|source| !exempt.contains(&source.path));
    let untested: Vec<_> = sources().filter(|source| source.tests.is_empty()).collect();
    let (all, paired) = (count(sources().count(), "source"), sources().count() - untested.len());
    text += &line("Paired", format!("{paired} of {all} with a test of their own"));
    text += &listing("No test", untested.iter().map(|source| source.path));
    let with_role = |role| layout.tests.iter().filter(move |(_, test)| test.role == role);
    text += &listing("Also run", with_role(Role::Included).map(|(path, _)| path));
    text += &listing("Exempt", exempt);
    text += &listing("Left out", &survey.left_out);
    let recipes = || structures.iter().map(|structure| structure.recipe);
    for remark in recipes().filter_map(|recipe| recipe.remark).collect::<BTreeSet<_>>() {
        text += &line("Note", remark);
    }
    for needs in recipes().filter_map(|recipe| recipe.needs.as_ref()).collect::<BTreeSet<_>>() {
        text += &line("Needs", needs);
    }

    text += &format!("\n{}\n", paint(GOOD, "Wrote parity.yaml."));
    let run = paint(STRONG, "parity test");
    let expected = untested.first().and_then(|source| source.missing_test.as_ref());
    text + &match expected {
        Some(test) if survey.parts.iter().all(|part| part.package.tests.is_empty()) => {
            format!("Next: write a first test, such as {}, and run {run}\n", inert(test))
        }
        Some(_) => format!(
            "Next: {run}\nTo accept today's gaps and fail only on new ones: {}\n",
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
