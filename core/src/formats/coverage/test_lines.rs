//! The lines that each test ran in one file.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::model::TestName;
use crate::base::packed::PackedLines;

type Open = BTreeMap<TestName, Vec<u32>>;

/// A reader fills it through [`Self::open`], or hands it over packed. Only one of the two is in use.
#[derive(Clone, Debug, Default)]
pub(crate) struct TestLines {
    open: Open,
    packed: Option<(Arc<[TestName]>, PackedLines)>,
}

impl TestLines {
    /// Each list's number is the position of its test in `names`.
    pub(crate) fn packed(names: Arc<[TestName]>, mut lines: PackedLines) -> Self {
        if !lines.iter().is_sorted_by_key(|(test, _)| &names[test]) {
            let lists: BTreeMap<_, _> = lines
                .iter()
                .map(|(test, lines)| (&names[test], (test, Vec::from_iter(lines))))
                .collect();
            lines = lists.into_values().collect();
        }
        Self { open: Open::new(), packed: Some((names, lines)) }
    }

    pub(crate) fn open(&mut self) -> &mut Open {
        if self.packed.is_some() {
            *self = self.iter().map(|(name, lines)| (name.clone(), lines.into_owned())).collect();
        }
        &mut self.open
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.open.is_empty() && self.packed.as_ref().is_none_or(|(_, lines)| lines.is_empty())
    }

    /// By name.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&TestName, Cow<'_, [u32]>)> {
        self.of(|_| true)
    }

    /// Those of the tests that are `wanted`. The others are not unpacked.
    pub(crate) fn of<'a>(
        &'a self,
        wanted: impl Fn(&TestName) -> bool + Copy,
    ) -> impl Iterator<Item = (&'a TestName, Cow<'a, [u32]>)> {
        let packed = self
            .packed
            .iter()
            .flat_map(|(names, lines)| lines.iter().map(|(test, lines)| (&names[test], lines)));
        let packed = packed
            .filter(move |(name, _)| wanted(name))
            .map(|(name, lines)| (name, lines.collect()));
        let open = self.open.iter().filter(move |(name, _)| wanted(name));
        open.map(|(name, lines)| (name, Cow::Borrowed(&lines[..]))).chain(packed)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &TestName> {
        let packed = self
            .packed
            .iter()
            .flat_map(|(names, lines)| lines.iter().map(|(test, _)| &names[test]));
        self.open.keys().chain(packed)
    }

    /// Every line, once for each test that ran it.
    pub(crate) fn all(&self) -> impl Iterator<Item = u32> {
        let packed =
            self.packed.iter().flat_map(|(_, lines)| lines.iter()).flat_map(|(_, lines)| lines);
        self.open.values().flatten().copied().chain(packed)
    }
}

impl FromIterator<(TestName, Vec<u32>)> for TestLines {
    fn from_iter<I: IntoIterator<Item = (TestName, Vec<u32>)>>(lists: I) -> Self {
        Self { open: lists.into_iter().collect(), packed: None }
    }
}

impl PartialEq for TestLines {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for TestLines {}
