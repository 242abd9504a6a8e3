//! Edits inside functions. A pass that entered none of them holds, and its line numbers move.

use std::collections::BTreeMap;

use super::passes::{Cache, Pass};
use crate::formats::per_test::details::{SourceDetails, TestDetails};
use crate::judge::ownership::Layout;
use crate::source::language::Language;
use crate::source::skeleton::FunctionEdits;
use crate::{Digest, ProjectPath};

/// How one source differs from the version that its passes ran.
pub(super) struct Move {
    from: Digest,
    edits: FunctionEdits,
    /// The edited bodies, in the lines of that version.
    bodies: Vec<(u32, u32)>,
    /// The functions and branches of one test, before the edit and after it.
    example: Option<(SourceDetails, SourceDetails)>,
    /// Whether any test has recorded some after it.
    has_details: bool,
}

impl Move {
    /// `edits` leads to the present version, and then to any other that matters.
    pub(super) fn new(
        layout: &Layout<'_>,
        path: &ProjectPath,
        from: Digest,
        edits: Vec<FunctionEdits>,
    ) -> Option<Self> {
        let checks_types = |folder: ProjectPath| {
            let manifest = folder.join(&ProjectPath::parse("package.json").unwrap_or_default());
            let text = layout.project.read_text(&manifest).unwrap_or_default();
            text.contains("\"ts-jest\"") || text.contains("\"ts-node\"")
        };
        // Those two fail a test that no longer compiles, whatever it runs.
        if edits.iter().any(|one| one.may_change_type)
            && path.ancestors().chain([ProjectPath::default()]).any(checks_types)
        {
            return None;
        }
        // Where loading runs nothing, the lines of the braces show a call too.
        let margin = u32::from(!Language::of(path).runs_on_loading());
        let bodies = edits.iter().flat_map(|one| &one.bodies);
        let bodies = bodies
            .map(|((first, last), _)| (first.saturating_sub(margin), last + margin))
            .collect();
        Some(Self {
            from,
            bodies,
            edits: edits.into_iter().next()?,
            example: None,
            has_details: false,
        })
    }
}

impl Cache {
    /// Whether the pass ran none of the functions that were edited in a source.
    pub(super) fn is_spared(&self, pass: &Pass, path: &ProjectPath) -> bool {
        self.moves.get(path).is_some_and(|found| match self.measure(pass, path) {
            Some(measure) if measure.digest != Some(found.from) => false,
            _ => !found.bodies.iter().any(|body| self.enters(pass, path, *body)),
        })
    }

    /// Forgets each move with a function that no test is seen to enter. It may run where coverage
    /// cannot see it, and only a test that runs shows whether the file still compiles.
    pub(super) fn drop_unseen_moves(&mut self) {
        let mut moves = std::mem::take(&mut self.moves);
        moves.retain(|path, found| {
            let ran_it = |pass: &&Pass| {
                self.measure(pass, path).is_some_and(|one| one.digest == Some(found.from))
            };
            found.bodies.iter().all(|body| {
                self.tests.values().filter(ran_it).any(|pass| self.enters(pass, path, *body))
            })
        });
        self.moves = moves;
    }

    /// The files that a pass which holds has covered in an earlier version.
    pub(super) fn unmoved(&self) -> Vec<ProjectPath> {
        self.covered_by(self.holding(), |measure| !self.is_current(measure))
            .into_iter()
            .cloned()
            .collect()
    }

    /// Learns from a test that has run again how the functions and branches of edited sources changed.
    pub(super) fn compare_details(&mut self, test: &ProjectPath, now: Option<&TestDetails>) {
        let mut moves = std::mem::take(&mut self.moves);
        for (path, found) in moves.iter_mut().filter(|(_, found)| found.example.is_none()) {
            let pass = self.tests.get(test).filter(|pass| {
                self.measure(pass, path).is_some_and(|one| one.digest == Some(found.from))
            });
            let of = |details: Option<&TestDetails>| details?.sources.get(path).cloned();
            found.has_details |= of(now).is_some();
            found.example = pass.and_then(|pass| of(pass.details.as_ref())).zip(of(now));
        }
        self.moves = moves;
    }

    /// Brings what each pass covers to the present lines, where `successors` has the new measure.
    pub(super) fn move_lines(&mut self, successors: &BTreeMap<usize, usize>) {
        let mut tests = std::mem::take(&mut self.tests);
        for pass in tests.values_mut().filter(|pass| pass.void.is_none() && !self.moves.is_empty())
        {
            let mut listing = self.listings[pass.listing].clone();
            let covered = pass.covered.iter().map(|(at, lines)| {
                let lines = Vec::from_iter(lines);
                let new = successors.get(&listing[at]).copied();
                let moved = new.and_then(|new| {
                    Some((new, self.moved(listing[at], new, &lines, &mut pass.details)?))
                });
                let Some((new, moved)) = moved else { return (at, lines) };
                listing[at] = new;
                (at, moved)
            });
            pass.covered = covered.collect();
            pass.listing = self.listings.add(listing);
        }
        self.tests = tests;
    }

    /// `None`, with `details` as they were, if the two measures differ in more than the edit explains.
    fn moved(
        &self,
        old: usize,
        new: usize,
        lines: &[u32],
        details: &mut Option<TestDetails>,
    ) -> Option<Vec<u32>> {
        let (old, new) = (&self.measures[old], &self.measures[new]);
        let Move { edits, example, has_details, .. } =
            self.moves.get(&old.path).filter(|found| old.digest == Some(found.from))?;
        let kept = old.lines.executable_lines.iter().filter_map(|line| edits.moved(line.get()));
        let now = new.lines.executable_lines.iter().map(|line| line.get());
        kept.eq(now.filter(|line| !edits.is_new(*line))).then_some(())?;
        let lines = lines.iter().map(|line| edits.moved(*line)).collect::<Option<_>>()?;
        match details.as_mut().and_then(|details| details.sources.get_mut(&old.path)) {
            Some(own) => {
                *own =
                    example.as_ref().and_then(|(before, after)| own.moved(edits, before, after))?
            }
            // The edit may have brought the file's first branch.
            None if *has_details => return None,
            None => {}
        }
        Some(lines)
    }

    fn enters(&self, pass: &Pass, path: &ProjectPath, (first, last): (u32, u32)) -> bool {
        self.lines(pass, path)
            .is_some_and(|mut lines| lines.any(|line| (first..=last).contains(&line)))
    }
}
