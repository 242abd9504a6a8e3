//! For a source with no test, the file that was probably meant to be it.

use std::collections::BTreeSet;

use super::Layout;
use super::layout::Role;
use crate::ProjectPath;

/// The files that are named like tests and belong to no source, each with the name of its subject.
pub(super) struct Strays<'a>(Vec<(String, &'a ProjectPath)>);

impl<'a> Strays<'a> {
    pub(super) fn of(layout: &Layout<'a>) -> Self {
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
        Self(
            layout
                .project
                .files()
                .iter()
                .filter(is_stray)
                .map(|path| (subject(path), path))
                .collect(),
        )
    }

    /// One in another folder, under another naming habit, or a slip of the finger away.
    pub(super) fn nearest(&self, source: &ProjectPath, expected: &str) -> Option<&'a ProjectPath> {
        let wanted = subject(source);
        let slips = usize::from(wanted.len() >= 4);
        let similar = self.0.iter().filter(|(name, _)| name.len().abs_diff(wanted.len()) <= slips);
        let near = similar
            .map(|(name, path)| (strsim::osa_distance(name, &wanted), *path))
            .filter(|(distance, _)| *distance <= slips);
        near.min_by_key(|(distance, path)| {
            (*distance, strsim::levenshtein(path.as_str(), expected))
        })
        .map(|(_, path)| path)
    }
}

/// `test_cart.py`, `CartTests.php` and `cart.spec.ts` are all about `cart`.
fn subject(path: &ProjectPath) -> String {
    let stem = path.without_extension().rsplit('/').next().unwrap_or_default();
    let letters: String = stem.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let bare = ["tests", "test", "spec"]
        .iter()
        .find_map(|word| letters.strip_suffix(word))
        .or(letters.strip_prefix("test"));
    bare.unwrap_or(&letters).to_owned()
}

fn extension(path: &ProjectPath) -> &str {
    &path.as_str()[path.without_extension().len()..]
}
