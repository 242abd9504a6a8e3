//! Which functions of a source may run merely because the file is loaded.
//!
//! This reads names, not syntax. In doubt, a function may.

use std::collections::BTreeSet;

use super::declarations::words;
use super::language::Language;
use super::outline::OutlineFunction;
use crate::base::words::is_among;

/// These call the function that they are given at once.
const CALLERS: &str = "filter find flatMap forEach from map reduce sort sorted";
const CONSTRUCTORS: &str = "__init__ __new__ __post_init__ constructor initialize";
/// What follows one of these runs only when the file is started as a program.
const MAIN_GUARDS: [&str; 4] =
    ["__name__ ==", "require.main ==", "import.meta.main", "__FILE__ =="];

/// One answer for each of `functions`.
pub(crate) fn may_run_on_loading(
    language: Language,
    functions: &[OutlineFunction],
    text: &str,
) -> Vec<bool> {
    if !language.runs_on_loading() {
        return vec![false; functions.len()];
    }
    let lines: Vec<_> = text.lines().collect();
    let mut owners = vec![None; lines.len()];
    // An inner function comes after the one around it.
    for (index, OutlineFunction { lines: (first, last), .. }) in functions.iter().enumerate() {
        let own = owners.iter_mut().take(*last as usize).skip(first.saturating_sub(1) as usize);
        own.for_each(|owner| *owner = Some(index));
    }
    // A wrapper or a callback: whoever is given it may call it at once.
    let is_passed = |function: &OutlineFunction| {
        let head = lines.get(function.lines.0.saturating_sub(1) as usize).unwrap_or(&"");
        let before = head.split_once("function").map(|(before, _)| before.trim_end());
        function.name.is_none()
            || (language == Language::JavaScript
                && before
                    .is_some_and(|before| before.trim_end_matches("async").ends_with(['(', '!'])))
    };
    let classes: BTreeSet<_> = (words(text).zip(words(text).skip(1)))
        .filter_map(|(keyword, name)| (keyword == "class").then_some(name))
        .collect();
    let code = outside_main(&lines);
    let mut answers: Vec<_> = functions.iter().map(is_passed).collect();
    loop {
        let loaded = code.iter().filter(|(at, _)| owners[*at].is_none_or(|owner| answers[owner]));
        let called: BTreeSet<_> = loaded.flat_map(|(_, line)| calls(language, line)).collect();
        let constructs = match language {
            Language::Ruby => called.contains("new"),
            _ => !called.is_disjoint(&classes),
        };
        let is_called =
            |name: &str| called.contains(name) || (constructs && is_among(CONSTRUCTORS, name));
        let next = functions.iter().zip(&answers);
        let next: Vec<_> =
            next.map(|(one, known)| *known || one.name.as_deref().is_some_and(is_called)).collect();
        if next == answers {
            return answers;
        }
        answers = next;
    }
}

/// Each line with its index, less comments and what only a program runs.
fn outside_main<'t>(lines: &[&'t str]) -> Vec<(usize, &'t str)> {
    let (mut code, mut guard) = (Vec::new(), None);
    for (at, whole) in lines.iter().enumerate() {
        let line = whole.trim_start();
        let indent = whole.len() - line.len();
        if line.is_empty()
            || line.starts_with(['/', '*', '#'])
            || guard.is_some_and(|depth| indent > depth)
        {
            continue;
        }
        guard = MAIN_GUARDS.iter().any(|sign| line.contains(sign)).then_some(indent);
        code.extend(guard.is_none().then_some((at, line.trim_end())));
    }
    code
}

/// The names that a line may call.
fn calls(language: Language, line: &str) -> Vec<&str> {
    let is_signature =
        language == Language::JavaScript && line.contains("): ") && !line.contains('=');
    let declares = words(line).next().is_some_and(|first| is_among("class def private", first));
    if is_signature || declares {
        return Vec::new();
    }
    let before_brackets = line.match_indices('(').filter_map(|(at, _)| words(&line[..at]).last());
    let called: Vec<_> = before_brackets.collect();
    let needs_no_brackets = language == Language::Ruby
        || line.starts_with('@')
        || called.iter().any(|name| is_among(CALLERS, name));
    if needs_no_brackets { words(line).collect() } else { called }
}
