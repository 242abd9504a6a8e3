//! Links in a test's name, such as `[REQ-1] closes`.

use rustc_hash::FxHashSet;

use crate::formats::requirements::ids::{is_shaped_like_id, letters, normal, split};
use crate::judge::trace::sources::Test;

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
            let ids = tags.flat_map(|tag| split(tag, is_known)).map(normal);
            test.confirms.extend(ids.filter(|id| match &known {
                Some(known) => known.is_meant(id),
                None => is_shaped_like_id(id) && !letters(id).contains(char::is_lowercase),
            }));
        }
    }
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
        let goes_on_like_an_id = rest.contains(|c: char| c.is_ascii_digit())
            || (rest.starts_with(['-', '_']) && !start.contains(char::is_lowercase));
        goes_on_like_an_id && self.starts.contains(&start.to_uppercase())
    }
}
