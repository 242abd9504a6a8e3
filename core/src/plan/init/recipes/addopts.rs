//! pytest's `addopts`, which are written for the whole suite and join every run.

use super::{in_quotes, words_of};
use crate::base::words::is_among;
use crate::plan::init::conventions::within;
use crate::plan::init::read;
use crate::{Project, ProjectPath};

/// In the order in which pytest looks for them.
const FILES: [&str; 7] = [
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
];
/// Each run would start workers, measure other folders, or write the same report.
const FOR_THE_SUITE: &str =
    "--cov --cov-report --dist --html --junit-xml --junitxml --numprocesses -n";
/// Their value may name a folder, and is not one to run.
const WITH_A_NAME: &str = "--basetemp --confcutdir --cov-config --deselect --ds --ignore \
    --ignore-glob --rootdir -c -k -m -p";

/// What is left of them for a run of one file, or `None` if they suit it as they are.
///
/// Paths must go, or each test file would be credited with the lines of all the others.
pub(super) fn for_one_file(project: &Project<'_>, root: &ProjectPath) -> Option<String> {
    let written = FILES.iter().find_map(|name| {
        let text = read(project, &within(root, name))?;
        if name.ends_with(".toml") { toml_value(&text) } else { ini_value(&text) }
    })?;
    let is_path = |word: &str| {
        let name = word.trim_matches(['"', '\'']);
        // With `--pyargs`, it names a package.
        let places = [name.to_owned(), format!("src/{name}")];
        name.trim_end_matches('/') == "."
            || places.iter().filter_map(|place| ProjectPath::parse(place)).any(|place| {
                let path = root.join(&place);
                project.contains(path.as_str()) || project.beneath(&path).next().is_some()
            })
    };
    let all = words_of(&written);
    let (mut words, mut kept) = (all.iter().copied().peekable(), Vec::new());
    while let Some(word) = words.next() {
        let name = word.trim_start_matches(['"', '\'']).split('=').next().unwrap_or_default();
        if is_among(FOR_THE_SUITE, word) {
            words.next_if(|value| !value.trim_start_matches('\'').starts_with('-'));
        } else if is_among(WITH_A_NAME, word) {
            kept.extend([word].into_iter().chain(words.next()));
        } else if !(is_among(FOR_THE_SUITE, name) || name.starts_with("-n") || is_path(word)) {
            kept.push(word);
        }
    }
    (kept.len() < all.len()).then(|| kept.join(" "))
}

/// The value as a command line. It goes on for as long as lines are indented.
fn ini_value(text: &str) -> Option<String> {
    let mut lines = text.lines();
    let first = lines
        .find_map(|line| line.strip_prefix("addopts")?.trim_start().strip_prefix(['=', ':']))?;
    let rest = lines.take_while(|line| !line.starts_with(|c: char| !c.is_whitespace() && c != '#'));
    let lines = [first].into_iter().chain(rest).map(str::trim);
    Some(lines.filter(|line| !line.starts_with(['#', ';'])).collect::<Vec<_>>().join(" "))
}

/// The value as a command line. It is a string, or a list with one word in each string.
fn toml_value(text: &str) -> Option<String> {
    let document: toml::Table = text.parse().ok()?;
    let pytest = document.get("pytest").or_else(|| document.get("tool")?.get("pytest"))?;
    match pytest.get("ini_options").unwrap_or(pytest).get("addopts")? {
        toml::Value::Array(words) => {
            let words = words.iter().filter_map(toml::Value::as_str).map(|word| {
                if word.contains([' ', '"', '\'', '\\']) {
                    in_quotes(word)
                } else {
                    word.to_owned()
                }
            });
            Some(words.collect::<Vec<_>>().join(" "))
        }
        value => value.as_str().map(str::to_owned),
    }
}
