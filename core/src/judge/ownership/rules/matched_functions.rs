//! `matched-functions`: a source's own tests enter enough of its functions.
//!
//! Loading a file runs its imports and the first line of each function, which can be most of its
//! lines. It enters no function.

use std::collections::BTreeMap;

use super::{Facts, Outcome, Value};
use crate::base::words::first_of;
use crate::formats::coverage::model::Function;
use crate::source::declarations::only_declares;
use crate::source::language::Language;
use crate::source::outline::{Outline, OutlineFunction};
use crate::{Ratio, Threshold};

const WHAT: &str = "Matched functions";
const NAME_LIMIT: usize = 10;

pub(super) fn judge(facts: &Facts<'_>, minimum: Option<&Threshold>) -> Outcome {
    if facts.source.tests.is_empty() || facts.has_nothing_to_test() {
        return Outcome::pass(Value::NotApplicable);
    }
    let records = records(facts);
    let functions = match facts.outline {
        Some(outline) if !outline.functions.is_empty() => {
            let judged = outlined(facts, outline, &records).into_iter();
            judged.map(|(_, title, is_entered)| (title, is_entered)).collect()
        }
        // A bundler adds getters to a file of constants.
        Some(_)
            if facts
                .project
                .read_text(facts.source.path)
                .is_ok_and(|text| only_declares(facts.source.path, &text)) =>
        {
            Vec::new()
        }
        None if facts.is_untouched() => return Outcome::of_ratio(WHAT, Some(Ratio::ZERO), minimum),
        None if !facts.tells_functions && minimum.is_some() => {
            let error =
                "Its functions are not known: it could not be parsed, and the coverage lists none";
            return Outcome::fail(Value::NotApplicable, error.into());
        }
        _ => recorded(&records),
    };
    let missed: Vec<_> =
        functions.iter().filter(|(_, is_entered)| !is_entered).map(|(name, _)| name).collect();
    let ratio = Ratio::new((functions.len() - missed.len()) as u64, functions.len() as u64);
    let mut outcome = Outcome::of_ratio(WHAT, ratio, minimum);
    outcome
        .explain(format_args!("; never called by its own tests: {}", first_of(missed, NAME_LIMIT)));
    outcome
}

/// The lines and the title of each function that shares its lines with its definition, and that no
/// own test is known to enter. Loading the file covers those lines.
pub(in super::super) fn only_defined(facts: &Facts<'_>) -> Vec<((u32, u32), String)> {
    let records = records(facts);
    let judged = facts.outline.into_iter().flat_map(|outline| outlined(facts, outline, &records));
    let missed = judged.filter(|(function, _, is_entered)| function.body.is_none() && !is_entered);
    missed.map(|(function, title, _)| (function.lines, title)).collect()
}

fn records<'f>(facts: &'f Facts<'_>) -> Vec<&'f Function> {
    let all = facts.own_details().flat_map(|details| &details.functions);
    all.filter(|record| !is_made_up(record)).collect()
}

/// Each function of the outline that can be judged, with its title and whether an own test entered it.
///
/// The outline gives the list, since V8 reports a nested function only once its parent has run.
fn outlined<'o>(
    facts: &Facts<'_>,
    outline: &'o Outline,
    records: &[&Function],
) -> Vec<(&'o OutlineFunction, String, bool)> {
    let mut by_line = BTreeMap::<_, Vec<_>>::new();
    // Elsewhere the lines tell all, and coverage.py counts defining a one-line function as a call.
    for record in records.iter().filter(|_| Language::of(facts.source.path) == Language::JavaScript)
    {
        by_line.entry(record.line).or_default().push(*record);
    }
    let by_record = |function: &OutlineFunction| {
        let (first, last) = function.lines;
        let head =
            first..=function.body.map_or(last, |(start, _)| start.saturating_sub(1)).max(first);
        let near: Vec<_> = by_line.range(head.clone()).flat_map(|(_, records)| records).collect();
        let is_namesake =
            |record: &&&Function| record.name.rsplit([' ', '.']).next() == function.name.as_deref();
        let namesakes: Vec<_> = near.iter().copied().filter(is_namesake).collect();
        // Where two functions share their first lines, only a name tells their records apart.
        let is_alone =
            outline.functions.iter().filter(|other| head.contains(&other.lines.0)).count() == 1;
        let own = if namesakes.is_empty() && is_alone { near } else { namesakes };
        (!own.is_empty()).then(|| own.iter().any(|record| record.hits > 0))
    };
    let own_lines = &facts.measure.own_lines;
    let judge = |function: &OutlineFunction| {
        let is_measured = |lines| {
            facts.file.is_none_or(|file| {
                file.lines.is_empty() || file.executable.is_some() || file.lists_any(lines)
            })
        };
        let by_lines = function.body.filter(|body| is_measured(*body)).map(|(first, last)| {
            own_lines
                .get(own_lines.partition_point(|line| *line < first))
                .is_some_and(|line| *line <= last)
        });
        match by_record(function).or(by_lines) {
            Some(is_entered) => Some((function.title(), is_entered)),
            // A pragma leaves it out, or it is a callback of one line.
            None if function.body.is_some()
                || function.name.is_none()
                || !is_measured(function.lines) =>
            {
                None
            }
            None if facts.is_untouched() => Some((function.title(), false)),
            None => Some((
                format!(
                    "{} (coverage cannot show it, unless its body has a line of its own)",
                    function.title()
                ),
                false,
            )),
        }
    };
    let judged = |function| judge(function).map(|(title, entered)| (function, title, entered));
    outline.functions.iter().filter_map(judged).collect()
}

/// The functions that the runner names. Each own test has a record of each.
fn recorded(records: &[&Function]) -> Vec<(String, bool)> {
    let mut by_line = BTreeMap::<_, BTreeMap<_, bool>>::new();
    for record in records {
        *by_line.entry(record.line).or_default().entry(&record.name).or_default() |=
            record.hits > 0;
    }
    by_line
        .into_values()
        .flatten()
        .map(|(name, is_entered)| (name.to_string(), is_entered))
        .collect()
}

/// What a compiler, a bundler or a reporter adds, such as `<static_initializer>` and `__export`.
fn is_made_up(record: &Function) -> bool {
    let name = &*record.name;
    name == "(empty-report)"
        || (name.starts_with('<') && name != "<init>")
        || ["__export", "__copyProps", "__toESM", "__toCommonJS", "__name"].contains(&name)
}
