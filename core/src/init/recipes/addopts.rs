//! pytest's `addopts`, which are written for the whole suite and join every run.

use super::{in_quotes, words_of};
use crate::init::language::{is_among, within};
use crate::init::read;
use crate::text::split_quoted;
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
    let written = FILES
        .iter()
        .find_map(|name| value(&read(project, &within(root, name))?, name.ends_with(".toml")))?;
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

/// The value as a command line.
fn value(text: &str, is_toml: bool) -> Option<String> {
    let mut start = 0;
    let after_key = text.split_inclusive('\n').find_map(|line| {
        let rest = &text[start..];
        start += line.len();
        let key = line.split_once('=')?.0;
        (key.trim().rsplit('.').next() == Some("addopts") && !key.contains('#'))
            .then(|| &rest[key.len() + 1..])
    })?;
    if is_toml { toml_value(after_key.trim_start()) } else { Some(ini_value(after_key)) }
}

/// It goes on for as long as lines are indented.
fn ini_value(text: &str) -> String {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    let lines =
        rest.lines().take_while(|line| !line.starts_with(|c: char| !c.is_whitespace() && c != '#'));
    let lines = [first].into_iter().chain(lines).map(str::trim);
    lines.filter(|line| !line.starts_with(['#', ';'])).collect::<Vec<_>>().join(" ")
}

/// A string, or a list with one word in each string.
fn toml_value(text: &str) -> Option<String> {
    let Some(mut rest) = text.strip_prefix('[') else { return Some(toml_string(text)?.0) };
    let mut words = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        if rest.starts_with(']') {
            return Some(words.join(" "));
        } else if rest.starts_with('#') {
            rest = rest.split_once('\n')?.1;
        } else {
            let (word, after) = toml_string(rest)?;
            let is_bare = !word.contains([' ', '"', '\'', '\\']);
            words.push(if is_bare { word } else { in_quotes(&word) });
            rest = after;
        }
    }
}

/// Its text, and what follows it.
fn toml_string(text: &str) -> Option<(String, &str)> {
    let long = ["\"\"\"", "'''"].iter().find_map(|mark| text.strip_prefix(mark)?.split_once(mark));
    let (inside, after) =
        long.or_else(|| text.starts_with(['"', '\'']).then(|| split_quoted(text))?)?;
    let inside = inside.replace("\r\n", "\n");
    let unescaped = || inside.replace("\\\n", " ").replace("\\\"", "\"").replace(r"\\", r"\");
    Some((if text.starts_with('"') { unescaped() } else { inside.clone() }, after))
}
