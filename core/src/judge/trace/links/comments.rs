//! Links in a comment above a test, such as `// confirms: REQ-1`.
//!
//! Each result goes to the test in the sources that fits it best. A pass that could belong to
//! another test confirms nothing, while a failure that could be this test's counts.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::fit::{self, Fit, TestFile};
use crate::base::words::is_among;
use crate::config::LinkBy;
use crate::formats::requirements::ids::{normal, split};
use crate::formats::results::Status;
use crate::judge::trace::Request;
use crate::judge::trace::cases::Test;
use crate::source::language::Language;
use crate::source::test_heads::{Head, KEYWORD, Kind, TestHeads};
use crate::{Code, Diagnostic, Project, ProjectPath};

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
    // Whether each comment that fits a result does so beyond doubt, and the heads that have a result.
    let (mut fitted, mut seen) = (BTreeMap::<At, bool>::new(), BTreeSet::new());
    let head_at = |(file, head): At| &files[file].found.heads[head];
    for test in tests {
        let fits = fits(test, &files, &index);
        let top = fits.iter().map(|(_, fit)| *fit).max().filter(|fit| fit.is_certain);
        let best =
            Vec::from_iter(fits.iter().filter(|(_, fit)| Some(*fit) == top).map(|(at, _)| *at));
        let agree = best.iter().all(|at| ids(*at) == ids(best[0]));
        let is_literal = best.iter().any(|at| head_at(*at).head.is_literal());
        let is_skipped = !best.is_empty() && best.iter().all(|at| head_at(*at).head.is_skipped);
        // With no sure fit, a helper or a file of another package may have declared the test.
        let mut possible = fits.iter().filter(|(at, _)| best.is_empty() || best.contains(at));
        test.expects_failure |= possible.any(|(at, _)| head_at(*at).head.expects_failure);
        test.may_be_todo &= !is_literal || best.iter().any(|at| head_at(*at).head.is_skipped);
        if is_skipped && is_literal && test.status == Status::Passed {
            test.status = Status::Skipped;
        }
        let counts_against = test.fails || test.expects_failure;
        let linked = match test.passes() {
            true if !agree || is_skipped => Vec::new(),
            _ if counts_against && !is_literal => fits.iter().map(|(at, _)| *at).collect(),
            _ => best.clone(),
        };
        test.confirms.extend(linked.into_iter().flat_map(&ids).map(|id| id.into_owned().into()));
        for &(file, head) in &best {
            test.file.get_or_insert_with(|| files[file].path.clone());
            seen.insert((file, head));
            for comment in &head_at((file, head)).comments {
                *fitted.entry((file, *comment)).or_insert(true) &= agree;
            }
        }
    }
    let mut faults = Vec::new();
    for (file, TestFile { path, found, .. }) in files.iter().enumerate() {
        let tests =
            found.heads.iter().enumerate().filter(|(_, placed)| is_plainly_a_test(&placed.head));
        for (_, placed) in
            tests.filter(|(head, _)| request.require_all && !seen.contains(&(file, *head)))
        {
            // One with a comment of its own is named below.
            if placed.comments.iter().any(|comment| fitted.contains_key(&(file, *comment))) {
                faults.push(format!(
                    "{path}: `{}` is linked by its group, and has no result",
                    placed.head.name
                ));
            }
        }
        for (index, comment) in found.comments.iter().enumerate() {
            let fault = match fitted.get(&(file, index)) {
                _ if comment.ids.is_empty() => "names no requirement",
                _ if !comment.is_attached => {
                    "is not a whole comment of that form on the line right above a test"
                }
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

/// A class or a module holds helpers too.
fn is_plainly_a_test(head: &Head) -> bool {
    head.is_literal() && (head.kind == Kind::Title || head.name.starts_with("test_"))
}

/// The sources with such a comment, those whose tests could be mistaken for theirs, and those in
/// JavaScript, where only the text shows a `test.failing` or a `test.todo`.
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
        let mut found = TestHeads::scan(text, Language::of(path), is_comment);
        found.comments.retain(|_| has_comments);
        TestFile::new(path, found, project)
    };
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for path in project.files().iter().filter(is_source) {
        let text = request
            .link_by
            .contains(&LinkBy::Comment)
            .then(|| project.read_text(path))
            .transpose()?;
        match text.filter(|text| text.to_ascii_lowercase().contains(KEYWORD)) {
            Some(text) => files.push(scan(path, &text, true)),
            None => others.push(path),
        }
    }
    let commented = files.iter().filter(|file| !file.found.comments.is_empty());
    let languages: BTreeSet<_> =
        commented.map(|file| file.language).chain([Language::JavaScript]).collect();
    for path in others.into_iter().filter(|path| languages.contains(&Language::of(path))) {
        match project.read_text(path) {
            // Only generated code, such as a bundle, is that large, and it holds no test.
            Err(error) if error.is(Code::TooLarge) => {}
            text => files.push(scan(path, &text?, false)),
        }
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

fn fits(
    test: &Test<'_>,
    files: &[TestFile<'_>],
    index: &FxHashMap<&str, Vec<At>>,
) -> Vec<(At, Fit)> {
    let names = [&*test.case.name, &*test.case.classname].into_iter().chain(test.suites());
    let keys: BTreeSet<_> = names.flat_map(fit::words).chain([""]).collect();
    let heads = keys.into_iter().filter_map(|key| index.get(key)).flatten();
    let fit = |&(file, head): &At| Some(((file, head), files[file].fit(head, test)?));
    heads.filter_map(fit).collect()
}
