//! Learns where a package keeps each source's test, from the files that exist.
//!
//! Each test named after a source votes for the patterns that would pair the two.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::conventions::{TestName, has_test_folder, is_test_folder, top};
use super::folders::SourceFolder;
use super::packages::{Package, Test};
use crate::ProjectPath;
use crate::base::words::is_among;
use crate::judge::ownership::Layout;
use crate::source::language::Language;

/// With no `{name}`, all tests of a Go package own its sources.
pub(super) const BY_FOLDER: &str = "{dir}/*_test.go";

/// How the sources of one folder find their tests.
#[derive(Clone)]
pub(super) struct Pairing {
    pub(super) test_folder: ProjectPath,
    pub(super) patterns: Vec<String>,
    /// Relative to the two folders.
    pub(super) file_map: BTreeMap<String, Vec<String>>,
}

/// A pattern from the project's root: `base`, then `{dir}` if it mirrors, `inner`, and the name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Pattern {
    base: ProjectPath,
    mirrors: bool,
    /// Such as `__tests__/`.
    inner: String,
    prefix: &'static str,
    ending: String,
}

impl Pattern {
    fn without_star(&self) -> Self {
        let ending = self.ending.split_once('*').map_or(self.ending.as_str(), |(_, ending)| ending);
        Self { ending: ending.to_owned(), ..self.clone() }
    }
}

/// For each test, the source that it belongs to.
type Owners<'a> = BTreeMap<&'a ProjectPath, &'a ProjectPath>;

/// One pairing for each of `folders`.
pub(super) fn learn<'a>(package: &Package<'a>, folders: &[SourceFolder<'a>]) -> Vec<Pairing> {
    let mut mapped = Owners::from_iter(entry_test(package, folders));
    let mut owners = mapped.clone();
    let mut patterns = vec![Vec::new(); folders.len()];
    let mut exact = votes(package, folders, |name| vec![(name.subject, String::new())]);
    for pairs in exact.values_mut() {
        pairs.retain(|(_, source)| !mapped.values().any(|entry| entry == source));
    }
    elect(exact, folders, &mut owners, &mut patterns, |chosen, pattern, gain| {
        // A single test in an odd place is an exception, which `file_map` states better.
        pattern.mirrors || gain > 1 || chosen.is_empty()
    });
    mapped.extend(by_loose_name(package, folders, &owners));
    owners.extend(&mapped);
    // `cart_errors_test.go` is a further test of `cart.go`.
    let further = votes(package, folders, |name| {
        let cuts = name.subject.match_indices(['_', '.', '-']);
        cuts.map(|(at, separator)| (&name.subject[..at], format!("{separator}*"))).collect()
    });
    elect(further, folders, &mut owners, &mut patterns, |chosen, pattern, gain| {
        // Some projects split every source's tests by subject, and have no exact name at all.
        chosen.contains(&pattern.without_star()) || (chosen.is_empty() && gain > 1)
    });
    // The one source of a package owns all its tests.
    let only = match folders {
        [folder] if folder.sources.len() == 1 && owners.len() < package.tests.len() => {
            folder.sources.first()
        }
        _ => None,
    };
    if let Some(source) = only {
        mapped = package.tests.iter().map(|test| (test.path, *source)).collect();
    }
    let describe = |(folder, patterns): (&SourceFolder<'a>, _)| {
        let paired = folder
            .sources
            .iter()
            .filter(|source| owners.values().any(|owner| owner == *source))
            .count();
        match package.language == Language::Go
            && package.has_tests()
            && (paired * 2 < folder.sources.len() || only.is_some())
        {
            true => Pairing {
                test_folder: folder.path.clone(),
                patterns: vec![BY_FOLDER.into()],
                file_map: BTreeMap::new(),
            },
            false => describe(package, folder, patterns, &mapped, &owners),
        }
    };
    folders.iter().zip(patterns).map(describe).collect()
}

/// A small JavaScript package tests its `index.js` in `test.js`.
fn entry_test<'a>(
    package: &Package<'a>,
    folders: &[SourceFolder<'a>],
) -> Option<(&'a ProjectPath, &'a ProjectPath)> {
    let is_at_top = |test: &&Test<'_>| {
        let place = test.path.parent();
        place == package.root || (place.parent() == package.root && is_apart(package, &place))
    };
    let test = package.tests.iter().filter(is_at_top).find(|test| test.path.stem() == "test")?;
    let entries = folders.iter().flat_map(|folder| {
        folder.sources.iter().filter(|path| path.stem() == "index" && path.parent() == folder.path)
    });
    let entry = entries.min_by_key(|path| path.parent() != package.root)?;
    Some((test.path, *entry))
}

type Votes<'a> = BTreeMap<(usize, Pattern), Vec<(&'a ProjectPath, &'a ProjectPath)>>;

/// `subjects` gives the source names that a test may stand for, each with what follows `{name}`.
fn votes<'a>(
    package: &Package<'a>,
    folders: &[SourceFolder<'a>],
    subjects: impl Fn(TestName<'a>) -> Vec<(&'a str, String)>,
) -> Votes<'a> {
    let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, folder) in folders.iter().enumerate() {
        for source in &folder.sources {
            by_name.entry(source.stem()).or_default().push((index, *source));
        }
    }
    let mut votes = Votes::new();
    for test in &package.tests {
        for (subject, star) in subjects(test.name) {
            for &(index, source) in by_name.get(subject).into_iter().flatten() {
                for mut pattern in candidates(package, &folders[index].path, source, test) {
                    pattern.ending.insert_str(0, &star);
                    votes.entry((index, pattern)).or_default().push((test.path, source));
                }
            }
        }
    }
    votes
}

/// The patterns that lead from `source` to `test`.
fn candidates(
    package: &Package<'_>,
    source_folder: &ProjectPath,
    source: &ProjectPath,
    test: &Test<'_>,
) -> Vec<Pattern> {
    let TestName { prefix, suffix, extension, .. } = test.name;
    let pattern = |base: &ProjectPath, mirrors, inner: String| Pattern {
        base: base.clone(),
        mirrors,
        inner,
        prefix,
        ending: format!("{suffix}{extension}"),
    };
    let (home, place) = (source.parent(), test.path.parent());
    if home == place {
        return vec![pattern(source_folder, true, String::new())];
    }
    if package.language == Language::Go
        || (package.language == Language::Rust && test.path.stem() == "main")
    {
        return Vec::new();
    }
    let mut found = Vec::new();
    // Cargo has no tests in subfolders, so there is nothing to mirror.
    if package.language != Language::Rust {
        if place.parent() == home && is_test_folder(place.file_name()) && home != package.root {
            found.push(pattern(source_folder, true, format!("{}/", place.file_name())));
        }
        let dir = home.beneath(source_folder);
        let base = test.path.ancestors().find(|base| place.beneath(base) == dir);
        found.extend(
            base.filter(|base| is_apart(package, base))
                .map(|base| pattern(&base, true, String::new())),
        );
    }
    if is_apart(package, &place) {
        found.push(pattern(&place, false, String::new()));
    }
    found
}

/// Whether tests in `folder` may be for sources elsewhere.
fn is_apart(package: &Package<'_>, folder: &ProjectPath) -> bool {
    *folder == package.root || folder.beneath(&package.root).is_some_and(has_test_folder)
}

/// Takes the pattern that pairs the most further tests, for as long as one `is_worthwhile`.
fn elect<'a>(
    mut votes: Votes<'a>,
    folders: &[SourceFolder<'_>],
    owners: &mut Owners<'a>,
    chosen: &mut [Vec<Pattern>],
    is_worthwhile: impl Fn(&[Pattern], &Pattern, usize) -> bool,
) {
    loop {
        let gains = votes.iter().filter_map(|(key @ (index, pattern), pairs)| {
            let is_star = pattern.ending.contains('*');
            let tests: BTreeSet<_> = pairs.iter().map(|(test, _)| *test).collect();
            let is_disputed = tests.len() < pairs.len()
                || pairs.iter().any(|(test, source)| owners.get(test).is_some_and(|o| o != source));
            let gain = tests.iter().filter(|test| !owners.contains_key(**test)).count();
            // `tests/billing/` is more likely for `billing/` than for a folder beside it.
            let is_namesake = pattern.base.file_name().ends_with(folders[*index].path.file_name());
            let rank = (gain, pattern.mirrors, is_namesake, Reverse(pattern.base.as_str().len()));
            // A `*` never takes another source's exact match, so that is no dispute.
            (gain > 0 && (is_star || !is_disputed) && is_worthwhile(&chosen[*index], pattern, gain))
                .then_some((rank, Reverse(key)))
        });
        let Some(key) = gains.max().map(|(_, Reverse(key))| key.clone()) else { return };
        for (test, source) in votes.remove(&key).unwrap_or_default() {
            owners.entry(test).or_insert(source);
        }
        chosen[key.0].push(key.1);
    }
}

/// Pairs what is left where only one source has the test's name, however it is spelt.
fn by_loose_name<'a>(
    package: &Package<'a>,
    folders: &[SourceFolder<'a>],
    owners: &Owners<'a>,
) -> Owners<'a> {
    let loose = |name: &str| name.replace(['_', '-', '.'], "").to_lowercase();
    let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for source in folders.iter().flat_map(|folder| &folder.sources) {
        by_name.entry(loose(source.stem())).or_default().push(*source);
        if is_among("index __init__ mod", source.stem()) {
            by_name.entry(loose(source.parent().file_name())).or_default().push(*source);
        }
    }
    let paired: BTreeSet<_> = owners.values().collect();
    let left = package.tests.iter().filter(|test| !owners.contains_key(test.path));
    left.filter_map(|test| {
        let [source] = by_name.get(&loose(test.name.subject))?[..] else { return None };
        let place = test.path.parent();
        let is_near = place == source.parent()
            || (package.language != Language::Go && is_apart(package, &place));
        (is_near && !paired.contains(&source)).then_some((test.path, source))
    })
    .collect()
}

fn describe(
    package: &Package<'_>,
    folder: &SourceFolder<'_>,
    mut patterns: Vec<Pattern>,
    mapped: &Owners<'_>,
    owners: &Owners<'_>,
) -> Pairing {
    // The first pattern names the test that a source lacks.
    let first = patterns
        .first()
        .map_or_else(|| apart(usual(package, folder), folder, owners), Pattern::without_star);
    if patterns.first() != Some(&first) {
        patterns.insert(0, first);
    }
    let mapped: Vec<_> =
        mapped.iter().filter(|(_, source)| folder.sources.contains(source)).collect();
    // Django's `tests.py` is the test of the app that it lies in.
    let app_tests = || {
        package
            .tests
            .iter()
            .map(|test| test.path)
            .filter(|test| test.file_name() == "tests.py" && folder.path.holds(test))
    };
    let places = (patterns.iter().map(|pattern| pattern.base.clone()))
        .chain(mapped.iter().map(|(test, _)| **test).chain(app_tests()).map(ProjectPath::parent));
    // The whole of `tests/` is named, so that its helpers count as test code.
    let homes: BTreeSet<_> = places
        .map(|place| match place == folder.path || place.beneath(&folder.path).is_some() {
            true if folder.path != package.root => folder.path.clone(),
            _ if is_apart(package, &place) => top(&package.root, &place),
            _ => package.root.clone(),
        })
        .collect();
    let test_folder = homes.first().filter(|_| homes.len() == 1).unwrap_or(&package.root).clone();

    let mut file_map: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (test, source) in mapped {
        let tests = file_map.entry(source.beneath(&folder.path).unwrap_or_default().to_owned());
        tests.or_default().extend(test.beneath(&test_folder).map(str::to_owned));
    }
    for tests in file_map.values_mut().filter(|tests| tests.len() > 1) {
        *tests = as_globs(package, &test_folder, tests);
    }
    for test in app_tests().filter(|test| !owners.contains_key(test)) {
        let app = test.parent();
        let key =
            app.beneath(&folder.path).map_or("**/*.py".into(), |app| format!("{app}/**/*.py"));
        file_map.insert(key, test.beneath(&test_folder).into_iter().map(str::to_owned).collect());
    }
    let written = |Pattern { base, mirrors, inner, prefix, ending }| {
        // A pattern has no way to spell these two characters.
        let spell = |name: &str| format!("{}/", if name.contains(['{', '*']) { "*" } else { name });
        let names = base.beneath(&test_folder).into_iter().flat_map(|base| base.split('/'));
        let base: String = names.map(spell).collect();
        format!("{base}{}{inner}{prefix}{{name}}{ending}", if mirrors { "{dir}/" } else { "" })
    };
    Pairing { patterns: patterns.into_iter().map(written).collect(), test_folder, file_map }
}

/// Where no test is named after a source: the habit of the other tests, or of the language.
fn usual(package: &Package<'_>, folder: &SourceFolder<'_>) -> Pattern {
    let language = package.language;
    let examples =
        || package.tests.iter().filter(|test| !is_among("test tests", test.name.subject));
    let unit = |test: &Test<'_>| {
        test.path.ancestors().find(|folder| folder.file_name().eq_ignore_ascii_case("unit"))
    };
    let example = examples().find(|test| unit(test).is_some()).or(examples().next());
    let (prefix, suffix) = match (example, language) {
        (Some(test), _) => (test.name.prefix, test.name.suffix),
        (None, Language::Rust) => ("", ""),
        (None, _) => language.affixes()[0],
    };
    let extension = (example.map(|test| test.name.extension))
        .or(folder.sources.first().and_then(|source| language.extension_of(source)));
    let home = example.map(|test| top(&package.root, test.path));
    let (base, inner) = match home {
        _ if language == Language::Go => (folder.path.clone(), ""),
        Some(home) if is_test_folder(home.file_name()) => {
            (example.and_then(unit).unwrap_or(home), "")
        }
        // Beside the source and with no affix, the pattern would name the source itself.
        Some(_) if prefix == suffix => (folder.path.clone(), "__tests__/"),
        Some(_) => (folder.path.clone(), ""),
        None => (package.root.join(&ProjectPath::parse("tests").unwrap_or_default()), ""),
    };
    let ending = format!("{suffix}{}", extension.unwrap_or_default());
    Pattern { base, mirrors: language != Language::Rust, inner: inner.to_owned(), prefix, ending }
}

/// Moves a guessed pattern into a folder of its own, if it would take another source's test.
fn apart(mut pattern: Pattern, folder: &SourceFolder<'_>, owners: &Owners<'_>) -> Pattern {
    let takes = |source: &&ProjectPath| {
        let dir = source.parent();
        let dir = dir.beneath(&folder.path).filter(|_| pattern.mirrors).unwrap_or_default();
        let test = format!(
            "{}/{dir}/{}{}{}{}",
            pattern.base,
            pattern.inner,
            pattern.prefix,
            source.stem(),
            pattern.ending
        );
        ProjectPath::parse(&test)
            .and_then(|test| owners.get(&test))
            .is_some_and(|owner| owner != source)
    };
    if folder.sources.iter().any(takes) {
        let name = if folder.path.is_root() { "root" } else { folder.path.file_name() };
        pattern.base = pattern.base.join(&ProjectPath::parse(name).unwrap_or_default());
    }
    pattern
}

/// One glob for the tests of a folder that are named alike, so that the next one needs no edit.
fn as_globs(package: &Package<'_>, test_folder: &ProjectPath, tests: &[String]) -> Vec<String> {
    let glob = |test: &Test<'_>| {
        let (TestName { prefix, suffix, extension, .. }, rest) =
            (test.name, test.path.beneath(test_folder)?);
        let place = &rest[..rest.len() - test.path.file_name().len()];
        let is_plain = prefix != suffix && !place.contains(['[', '{', '*', '?']);
        Some(if is_plain {
            format!("{place}{prefix}*{suffix}{extension}")
        } else {
            rest.to_owned()
        })
    };
    match tests.len() == package.tests.len() {
        true => Vec::from_iter(package.tests.iter().filter_map(glob).collect::<BTreeSet<_>>()),
        false => tests.to_vec(),
    }
}

/// A `*`, or two sources of one name, can give a test to several sources. The one with the longest
/// name keeps it, and the others get an entry in `file_map`.
pub(super) fn settle_disputes(layout: &Layout<'_>, pairings: &mut [Pairing]) {
    for ((structure, sources), pairing) in
        layout.structures().zip(pairings).filter(|(_, pairing)| pairing.patterns != [BY_FOLDER])
    {
        let rank = |source: &ProjectPath| (source.stem().len(), Reverse(source.clone()));
        let mut keepers = Owners::new();
        for source in sources {
            for test in source.tests.iter().filter(|test| test.file_name() != "tests.py") {
                keepers
                    .entry(test)
                    .and_modify(|keeper| {
                        *keeper = std::cmp::max_by_key(*keeper, source.path, |path| rank(path))
                    })
                    .or_insert(source.path);
            }
        }
        let keeps = |source: &ProjectPath, test: &ProjectPath| {
            keepers.get(test).is_none_or(|keeper| *keeper == source)
        };
        for source in sources
            .iter()
            .filter(|source| source.tests.iter().any(|test| !keeps(source.path, test)))
        {
            let kept = source.tests.iter().filter(|test| keeps(source.path, test));
            let mut kept: Vec<_> = kept
                .filter_map(|test| test.beneath(&structure.test_folder))
                .map(str::to_owned)
                .collect();
            let rest = source.path.beneath(&structure.source_folder).unwrap_or_default();
            // An entry must name a test, so it names the one to write.
            kept.extend(
                kept.is_empty().then(|| {
                    format!("{rest}.test{}", &rest[rest.rfind('.').unwrap_or(rest.len())..])
                }),
            );
            pairing.file_map.insert(rest.to_owned(), kept);
        }
    }
}
