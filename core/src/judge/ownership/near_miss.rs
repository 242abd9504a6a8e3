//! For a source with no test, the file that was probably meant to be it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::Layout;
use super::layout::Role;
use crate::ProjectPath;

/// How many files of one name are compared with the expected path, on each side of where it would be.
const NEIGHBOURS: usize = 8;

/// The files that are named like tests and belong to no source.
pub(super) struct Strays<'a> {
    layout: &'a Layout<'a>,
    /// Built when the first source turns out to have no test.
    index: OnceCell<Index>,
}

struct Index {
    /// By the name of their subject, and then by their folders from the innermost outwards.
    files: BTreeMap<String, Vec<ProjectPath>>,
    /// Each subject, under each text that it gives when one letter or none is left out.
    spellings: BTreeMap<String, Vec<String>>,
}

impl<'a> Strays<'a> {
    pub(super) fn of(layout: &'a Layout<'a>) -> Self {
        Self { layout, index: OnceCell::new() }
    }

    /// One in another folder, under another naming habit, or a slip of the finger away.
    pub(super) fn nearest(&self, source: &ProjectPath, expected: &str) -> Option<&ProjectPath> {
        let Index { files, spellings } = self.index.get_or_init(|| Index::of(self.layout));
        let wanted = subject(source);
        let slip = || {
            let similar = shortenings(&wanted).filter_map(|key| spellings.get(&key)).flatten();
            let mut slips = similar
                .filter(|name| wanted.len() >= 4 && strsim::osa_distance(name, &wanted) == 1);
            files.get(slips.next()?)
        };
        let namesakes = files.get(&wanted).or_else(slip)?;
        let at = namesakes
            .partition_point(|path| folders_outwards(path.as_str()).lt(folders_outwards(expected)));
        let near = namesakes.iter().skip(at.saturating_sub(NEIGHBOURS)).take(2 * NEIGHBOURS);
        near.min_by_key(|path| (strsim::levenshtein(path.as_str(), expected), *path))
    }
}

impl Index {
    fn of(layout: &Layout<'_>) -> Self {
        let sources: BTreeSet<_> =
            layout.sources.iter().flatten().map(|source| source.path).collect();
        let extensions: BTreeSet<_> =
            sources.iter().chain(layout.tests.keys()).map(|path| extension(path)).collect();
        let is_stray = |path: &&ProjectPath| match layout.tests.get(path) {
            Some(test) => test.role != Role::Own,
            None => {
                let name = path.file_name().to_lowercase();
                !sources.contains(path)
                    && extensions.contains(extension(path))
                    && (name.contains("test") || name.contains("spec"))
            }
        };
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for path in layout.project.files().iter().filter(is_stray) {
            files.entry(subject(path)).or_default().push(path.clone());
        }
        let mut spellings = BTreeMap::<_, Vec<_>>::new();
        for (name, paths) in &mut files {
            paths.sort_by(|one, other| {
                folders_outwards(one.as_str()).cmp(folders_outwards(other.as_str()))
            });
            shortenings(name).for_each(|key| spellings.entry(key).or_default().push(name.clone()));
        }
        Self { files, spellings }
    }
}

/// The name, and the name less each of its letters. Two names a slip apart share one of these.
fn shortenings(name: &str) -> impl Iterator<Item = String> {
    let without =
        |(at, letter): (usize, char)| [&name[..at], &name[at + letter.len_utf8()..]].concat();
    [name.to_owned()].into_iter().chain(name.char_indices().map(without))
}

fn folders_outwards(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/').skip(1)
}

/// `test_cart.py`, `CartTests.php` and `cart.spec.ts` are all about `cart`.
fn subject(path: &ProjectPath) -> String {
    let letters: String =
        path.stem().to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let bare = ["tests", "test", "spec"]
        .iter()
        .find_map(|word| letters.strip_suffix(word))
        .or(letters.strip_prefix("test"));
    bare.unwrap_or(&letters).to_owned()
}

fn extension(path: &ProjectPath) -> &str {
    &path.as_str()[path.without_extension().len()..]
}
