//! Links in a test's name, such as `[REQ-1] closes`.

use rustc_hash::FxHashSet;

use crate::formats::requirements::ids::{is_shaped_like_id, letters, normal, split};
use crate::judge::trace::cases::Test;

/// The ids of the requirements files.
struct Known<'a> {
    ids: FxHashSet<&'a str>,
    /// The letters with which they start, in upper case.
    starts: FxHashSet<String>,
}

/// A tag in the name of a class or a suite counts for each test in it.
pub(super) fn link(known: Option<FxHashSet<&str>>, tests: &mut [Test<'_>]) {
    let known = known.map(|ids| {
        let starts =
            ids.iter().map(|id| letters(id).to_uppercase()).filter(|start| !start.is_empty());
        Known { starts: starts.collect(), ids }
    });
    let is_known = |id: &str| known.as_ref().is_some_and(|known| known.ids.contains(&*normal(id)));
    for test in tests {
        let case = test.case;
        for name in [&*case.name, &*case.classname].into_iter().chain(test.suites()) {
            let tags = name.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
            let ids = tags.clone().flat_map(|tag| split(tag, is_known)).map(normal);
            test.confirms.extend(ids.filter(|id| match &known {
                Some(known) => known.is_meant(id),
                None => is_shaped_like_id(id) && !letters(id).contains(char::is_lowercase),
            }));
            // `[fast-REQ-1]` may or may not mean REQ-1, so it can count against it and not for it.
            if !test.passes() {
                let within = tags.filter(|tag| tag.len() < 200).flat_map(stretches);
                test.confirms.extend(
                    within
                        .filter(|id| id.contains(char::is_alphabetic) && is_known(id))
                        .map(normal),
                );
            }
        }
    }
}

/// Each part of a tag that runs from the start of a word to the end of one.
fn stretches(tag: &str) -> impl Iterator<Item = &str> {
    let joints = move || tag.match_indices(|c: char| !c.is_alphanumeric());
    let starts = [0].into_iter().chain(joints().map(|(at, joint)| at + joint.len()));
    let ends = move || joints().map(|(at, _)| at).chain([tag.len()]);
    starts.flat_map(move |start| ends().filter_map(move |end| tag.get(start..end)))
}

impl Known<'_> {
    /// Whether a tag is an id, or a slip for one.
    fn is_meant(&self, tag: &str) -> bool {
        // A bare number is a parameter, as in pytest's `test_load[7]`.
        if self.ids.contains(tag) {
            return tag.contains(char::is_alphabetic);
        }
        let start = letters(tag);
        let rest = &tag[start.len()..];
        let (is_capitals, is_joined) =
            (!start.contains(char::is_lowercase), rest.starts_with(['-', '_']));
        // pytest calls a parameter `req` that it cannot print `req0`.
        let goes_on_like_an_id = match rest.contains(|c: char| c.is_ascii_digit()) {
            true => is_capitals || is_joined,
            false => is_capitals && is_joined,
        };
        goes_on_like_an_id && self.starts.contains(&start.to_uppercase())
    }
}
