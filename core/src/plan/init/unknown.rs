//! The layout of a project whose runner Parity does not know, from the names of its files alone.

use std::collections::{BTreeMap, BTreeSet};

use super::conventions::{has_test_folder, is_hidden, top, within};
use crate::base::words::is_among;
use crate::source::language::Language;
use crate::{Project, ProjectPath};

const CODE: &str = "c cc cjs clj cpp cs cxx dart erl ex exs fs groovy hs java jl js jsx kt lua m mjs ml pl pm r rb scala sh swift ts tsx zig";
/// What stands before and after the subject in a test's name.
const AFFIXES: [(&str, &str); 11] = [
    ("", ".test"),
    ("", ".spec"),
    ("", "_test"),
    ("", "_spec"),
    ("", "_unittest"),
    ("", "Tests"),
    ("", "Test"),
    ("", "Spec"),
    ("test_", ""),
    ("test-", ""),
    ("", ""),
];

pub(super) struct PlainLayout {
    pub(super) source_folder: ProjectPath,
    pub(super) test_folder: ProjectPath,
    pub(super) extensions: Vec<String>,
    pub(super) pattern: String,
    pub(super) include: Vec<String>,
    /// The one source of a project owns all its tests.
    pub(super) file_map: BTreeMap<String, Vec<String>>,
}

/// `None` unless there are both sources and tests.
pub(super) fn guess(project: &Project<'_>) -> Option<PlainLayout> {
    let code = project.files().iter().filter(|path| {
        !is_hidden(path.as_str()) && is_among(CODE, &extension(path).to_lowercase())
    });
    let (tests, sources): (Vec<_>, Vec<_>) = code.partition(|path| affixes(path).is_some());
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    sources.iter().for_each(|source| by_name.entry(source.stem()).or_default().push(*source));
    // Each test that is named after a source votes for the two folders and the name that would pair them.
    let mut votes = BTreeMap::<_, usize>::new();
    for (test, (prefix, subject, suffix)) in
        tests.iter().filter_map(|test| Some((test, affixes(test)?)))
    {
        let name = |middle: &str| format!("{prefix}{middle}{suffix}.{}", extension(test));
        let namesakes = by_name.get(subject).map(Vec::as_slice).unwrap_or_default();
        for (source, weight) in namesakes
            .iter()
            .map(|source| (source, tests.len()))
            .chain(sources.first().map(|source| (source, 0)))
        {
            let (mut home, mut place) = (source.parent(), test.parent());
            while home.file_name() == place.file_name()
                && !home.parent().is_root()
                && !is_among("java kotlin scala", home.file_name())
            {
                (home, place) = (home.parent(), place.parent());
            }
            if weight == 0 {
                let usual = sources
                    .iter()
                    .map(|path| top(&ProjectPath::default(), path))
                    .find(|top| is_among("src lib source app", top.as_str()));
                home = usual.unwrap_or(home);
            }
            *votes.entry((home, place, name("{name}"), name("*"))).or_default() += weight + 1;
        }
    }
    let ((source_folder, test_folder, name, glob), _) =
        votes.into_iter().max_by_key(|(_, count)| *count)?;
    let extensions: BTreeSet<_> = sources
        .iter()
        .filter(|path| source_folder.holds(path))
        .map(|path| format!(".{}", extension(path)))
        .collect();
    let own = sources.iter().filter_map(|path| Some((*path, path.beneath(&source_folder)?)));
    let own: Vec<_> = own.filter(|(path, rest)| !Language::of(path).is_support(rest)).collect();
    let is_namesake = |test: &ProjectPath, source: &ProjectPath| {
        affixes(test).is_some_and(|(_, subject, _)| subject == source.stem())
    };
    let file_map = match own[..] {
        [(source, rest)] if !tests.iter().all(|test| is_namesake(test, source)) => {
            BTreeMap::from([(rest.to_owned(), vec![format!("**/{glob}")])])
        }
        _ => BTreeMap::new(),
    };
    Some(PlainLayout {
        file_map,
        extensions: Vec::from_iter(extensions),
        pattern: format!("{{dir}}/{name}"),
        include: vec![within(&test_folder, &format!("**/{glob}"))],
        source_folder,
        test_folder,
    })
}

/// A test's name taken apart. One with no affix is a test only in a folder of tests.
fn affixes(path: &ProjectPath) -> Option<(&'static str, &str, &'static str)> {
    let parts = AFFIXES.iter().find_map(|&(prefix, suffix)| {
        Some((prefix, path.stem().strip_prefix(prefix)?.strip_suffix(suffix)?, suffix))
    });
    parts.filter(|(_, subject, _)| {
        *subject != path.stem() || has_test_folder(path.parent().as_str())
    })
}

fn extension(path: &ProjectPath) -> &str {
    path.file_name().rsplit_once('.').map_or("", |(_, extension)| extension)
}
