//! The outlines that a check needs: from the evidence where it has them, and else from the parser.

use std::collections::{BTreeMap, BTreeSet};

use super::Layout;
use crate::ProjectPath;
use crate::base::folder::side_by_side;
use crate::base::text;
use crate::formats::per_test::Evidence;
use crate::source::language::Language;
use crate::source::outline::Outline;

/// A larger source gets no outline.
const SIZE_LIMIT: u64 = 1 << 20;
const BATCH: usize = 4096;

type Parsed = BTreeMap<ProjectPath, Option<Outline>>;

pub(super) struct Outlines<'a> {
    recorded: Option<&'a Parsed>,
    parsed: Parsed,
}

impl<'a> Outlines<'a> {
    pub(super) fn new<'p>(
        layout: &Layout<'_>,
        evidence: Option<&'a Evidence>,
        needed: impl Iterator<Item = &'p ProjectPath>,
    ) -> Self {
        let recorded = evidence.map(|evidence| &evidence.source_outlines);
        let missing = needed.filter(|path| recorded.is_none_or(|known| !known.contains_key(*path)));
        Self { recorded, parsed: parse(layout, missing) }
    }

    /// Whether a parser for its language has tried the source, and given up.
    pub(super) fn has_failed(&self, source: &ProjectPath) -> bool {
        let tried = self.parsed.get(source).or_else(|| self.recorded?.get(source));
        tried.is_some_and(Option::is_none) && Language::has_grammar(source)
    }

    pub(super) fn get(&self, source: &ProjectPath) -> Option<&Outline> {
        self.parsed.get(source).or_else(|| self.recorded?.get(source))?.as_ref()
    }
}

/// Parses sources in parallel. Empty where the caller has no parser.
pub(crate) fn parse<'p>(
    layout: &Layout<'_>,
    sources: impl Iterator<Item = &'p ProjectPath>,
) -> Parsed {
    let Some(parser) = layout.tools.parser() else { return Parsed::new() };
    let sources = Vec::from_iter(sources.collect::<BTreeSet<_>>());
    let outlines = side_by_side(layout.project.folder(), &sources, BATCH, |folder, path| {
        parser(path, &text::read_to_string(folder.open(path).ok()?, SIZE_LIMIT).ok()?)
    });
    sources.iter().map(|path| (*path).clone()).zip(outlines).collect()
}
