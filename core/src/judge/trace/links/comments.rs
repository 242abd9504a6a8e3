//! Links in a comment above a test, such as `// confirms: REQ-1`.
//!
//! Each result goes to the test in the sources that fits it best. A pass that could belong to
//! another test confirms nothing, while a failure that could be this test's counts.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::fit::{self, Fit, TestFile};
use crate::base::words::is_among;
use crate::formats::requirements::ids::{normal, split};
use crate::judge::trace::Request;
use crate::judge::trace::sources::Test;
use crate::source::language::Language;
use crate::source::test_heads::{KEYWORD, Kind, TestHeads};
use crate::{Diagnostic, Project, ProjectPath};

/// The sources that [`Language`] does not know.
const OTHER_SOURCES: &str = "c cc cpp cxx h hpp cs fs kt scala groovy swift dart ex exs m mm zig";

/// The index of a file, and of a head or a comment in it.
type At = (usize, usize);

pub(super) fn link(
    request: &Request<'_>,
    known: &FxHashSet<&str>,
    tests: &mut [Test<'_>],
) -> Result<Vec<String>, Diagnostic> {
    let project = request.project.ok_or_else(|| {
        Diagnostic::error("no-project", "links in comments need the files of the tests")
            .with_help("give the project's files too")
    })?;
    let files = read_files(request, project)?;
    let index = index(&files);
    let ids = |(file, head): At| -> BTreeSet<_> {
        let TestHeads { heads, comments } = &files[file].found;
        let lists = heads[head].comments.iter().map(|comment| &comments[*comment].ids);
        lists.flat_map(|list| split(list, |id| known.contains(&*normal(id)))).map(normal).collect()
    };
    // Whether each comment that fits a result does so beyond doubt.
    let mut fitted = BTreeMap::<At, bool>::new();
    for test in tests {
        let best = best_fits(test, &files, &index);
        let agree = best.iter().all(|(at, _)| ids(*at) == ids(best[0].0));
        for &((file, head), Fit { is_certain, .. }) in &best {
            let placed = &files[file].found.heads[head];
            if (agree && is_certain) || !test.passes() {
                test.confirms
                    .extend(ids((file, head)).into_iter().map(|id| id.into_owned().into()));
                test.expects_failure |= placed.head.expects_failure;
                test.file.get_or_insert_with(|| files[file].path.clone());
            }
            for comment in placed.comments.iter().filter(|_| is_certain) {
                *fitted.entry((file, *comment)).or_insert(true) &= agree;
            }
        }
    }
    let mut faults = Vec::new();
    for (file, TestFile { path, found, .. }) in files.iter().enumerate() {
        for (index, comment) in found.comments.iter().enumerate() {
            let fault = match fitted.get(&(file, index)) {
                _ if comment.ids.is_empty() => "names no requirement",
                _ if !comment.is_attached => "is not on a line of its own right above a test",
                None => "fits no result, so its test may not have run",
                Some(false) => {
                    "is above a test whose results cannot be told from another's; rename one"
                }
                Some(true) => continue,
            };
            faults.push(format!("{path}:{}: `{KEYWORD}: {}` {fault}", comment.line, comment.ids));
        }
    }
    Ok(faults)
}

/// The sources with such a comment, and those whose tests could be mistaken for theirs.
fn read_files<'p>(
    request: &Request<'_>,
    project: &'p Project<'_>,
) -> Result<Vec<TestFile<'p>>, Diagnostic> {
    let is_source = |path: &&ProjectPath| {
        let extension = path.file_name().rsplit_once('.').unwrap_or_default().1;
        (Language::of(path) != Language::Unknown || is_among(OTHER_SOURCES, extension))
            && !request.layout.is_some_and(|layout| layout.config.ignore.matches(path.as_str()))
    };
    let scan = |path: &'p ProjectPath, text: &str, has_comments: bool| {
        let parsed =
            request.find_comments.filter(|_| has_comments).and_then(|find| find(path, text));
        let is_comment = |line| {
            let holds = |spans: &Vec<std::ops::RangeInclusive<u32>>| {
                spans
                    .get(spans.partition_point(|span| *span.end() < line))
                    .is_some_and(|span| span.contains(&line))
            };
            has_comments && parsed.as_ref().is_none_or(holds)
        };
        TestFile::new(path, TestHeads::scan(text, Language::of(path), is_comment), project)
    };
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for path in project.files().iter().filter(is_source) {
        let text = project.read_text(path)?;
        match text.to_ascii_lowercase().contains(KEYWORD) {
            true => files.push(scan(path, &text, true)),
            false => others.push(path),
        }
    }
    let commented = files.iter().filter(|file| !file.found.comments.is_empty());
    let languages: BTreeSet<_> = commented.map(|file| file.language).collect();
    for path in others.into_iter().filter(|path| languages.contains(&Language::of(path))) {
        files.push(scan(path, &project.read_text(path)?, false));
    }
    Ok(files)
}

/// The heads by a word that each result of theirs must have. A group with no comment needs no results.
fn index<'f>(files: &'f [TestFile<'_>]) -> FxHashMap<&'f str, Vec<At>> {
    let mut index = FxHashMap::<_, Vec<_>>::default();
    for (file, TestFile { found, .. }) in files.iter().enumerate() {
        for (head, placed) in found.heads.iter().enumerate() {
            if matches!(placed.head.kind, Kind::Function | Kind::Title)
                || !placed.comments.is_empty()
            {
                index.entry(fit::key(&placed.head)).or_default().push((file, head));
            }
        }
    }
    index
}

fn best_fits(
    test: &Test<'_>,
    files: &[TestFile<'_>],
    index: &FxHashMap<&str, Vec<At>>,
) -> Vec<(At, Fit)> {
    let names = [&*test.case.name, &*test.case.classname].into_iter().chain(test.suites());
    let keys: BTreeSet<_> = names.flat_map(fit::words).chain([""]).collect();
    let heads = keys.into_iter().filter_map(|key| index.get(key)).flatten();
    let fit = |&(file, head): &At| Some(((file, head), files[file].fit(head, test)?));
    let mut fits: Vec<_> = heads.filter_map(fit).collect();
    let best = fits.iter().map(|(_, fit)| *fit).max();
    fits.retain(|(_, fit)| Some(*fit) == best);
    fits
}
