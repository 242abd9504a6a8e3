//! What a pass lists and covers.

use std::collections::BTreeSet;

use super::passes::{Cache, Measure, Pass};
use crate::ProjectPath;
use crate::base::packed::Lines;

impl Cache {
    pub(super) fn lists(&self, pass: &Pass, path: &ProjectPath) -> bool {
        self.measure(pass, path).is_some()
    }

    /// Whether some test ran lines of a script, but not the first.
    pub(super) fn was_loaded_unseen(&self, path: &ProjectPath) -> bool {
        let first_lines = |pass: &Pass| {
            let ran = self.lines(pass, path)?.next()?;
            Some((self.measure(pass, path)?.lines.executable_lines.first()?.get(), ran))
        };
        self.tests.values().filter_map(first_lines).any(|(first, ran)| first < ran)
    }

    pub(super) fn measure(&self, pass: &Pass, path: &ProjectPath) -> Option<&Measure> {
        Some(&self.measures[self.listings[pass.listing][self.position(pass, path)?]])
    }

    /// The measures of the files that a pass covers, each with the lines.
    pub(super) fn covered<'s>(
        &'s self,
        pass: &'s Pass,
    ) -> impl Iterator<Item = (&'s Measure, Lines<'s>)> {
        let listing = &self.listings[pass.listing];
        pass.covered.iter().map(|(at, lines)| (&self.measures[listing[at]], lines))
    }

    pub(super) fn covered_files<'s>(
        &'s self,
        pass: &'s Pass,
    ) -> impl Iterator<Item = &'s ProjectPath> {
        self.covered(pass).map(|(measure, _)| &measure.path)
    }

    /// The files that any of `passes` covers, by the measures that `count`.
    pub(super) fn covered_by<'s>(
        &'s self,
        passes: impl Iterator<Item = &'s Pass>,
        counts: impl Fn(&Measure) -> bool,
    ) -> BTreeSet<&'s ProjectPath> {
        let mut is_covered = vec![false; self.measures.len()];
        for pass in passes {
            pass.covered
                .iter()
                .for_each(|(at, _)| is_covered[self.listings[pass.listing][at]] = true);
        }
        let measures = self.measures.iter().zip(is_covered);
        measures
            .filter(|(one, is_covered)| *is_covered && counts(one))
            .map(|(one, _)| &one.path)
            .collect()
    }

    /// `None` if the pass covers none of the file.
    pub(super) fn lines<'p>(&self, pass: &'p Pass, path: &ProjectPath) -> Option<Lines<'p>> {
        let position = self.position(pass, path)?;
        pass.covered
            .iter()
            .find(|(at, _)| *at >= position)
            .filter(|(at, _)| *at == position)
            .map(|(_, lines)| lines)
    }

    pub(super) fn covers(&self, pass: &Pass, path: &ProjectPath) -> bool {
        self.lines(pass, path).is_some()
    }

    pub(super) fn holding(&self) -> impl Iterator<Item = &Pass> {
        self.tests.values().filter(|pass| pass.void.is_none())
    }

    pub(super) fn is_current(&self, measure: &Measure) -> bool {
        measure.digest == self.snapshot.get(&measure.path)
    }

    fn position(&self, pass: &Pass, path: &ProjectPath) -> Option<usize> {
        self.listings[pass.listing].binary_search_by(|id| self.measures[*id].path.cmp(path)).ok()
    }

    /// The measures of files that have changed since, by listing.
    pub(super) fn outdated(&self) -> Vec<Vec<usize>> {
        let is_outdated: Vec<_> = self.measures.iter().map(|one| !self.is_current(one)).collect();
        let of =
            |listing: &Vec<usize>| listing.iter().copied().filter(|id| is_outdated[*id]).collect();
        self.listings.iter().map(of).collect()
    }
}
