//! Whether each test runs, and why.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::passes::{Cache, Pass};
use crate::base::json;
use crate::config::Config;
use crate::judge::ownership::Layout;
use crate::plan::runs::PlannedTest;
use crate::source::language::Language;
use crate::{Digest, ProjectPath};

/// What a run depends on, apart from files and the config.
pub struct Conditions {
    /// The value of each variable in `cache.env`.
    variables: BTreeMap<String, Option<Digest>>,
    /// In place of each test's own.
    timeout: Option<Duration>,
}

impl Conditions {
    pub fn new(
        config: &Config,
        timeout: Option<Duration>,
        variable: impl Fn(&str) -> Option<Vec<u8>>,
    ) -> Self {
        let read = |name: &String| (name.clone(), variable(name).map(|value| Digest::of(&value)));
        Self { variables: config.cache.env.iter().map(read).collect(), timeout }
    }

    pub(super) fn fingerprint(&self, test: &PlannedTest<'_>) -> Digest {
        Digest::of(&json::to_bytes(&(test.recipe(), &self.variables)))
    }
}

/// What becomes of one test file.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Decision {
    pub test: ProjectPath,
    /// False if its last report is reused.
    pub run: bool,
    pub reason: String,
}

impl Decision {
    pub fn run(test: &ProjectPath, reason: impl Into<String>) -> Self {
        Self { test: test.clone(), run: true, reason: reason.into() }
    }
}

impl Cache {
    /// One decision for each of `tests`, in their order.
    ///
    /// A report that lists a changed file and covers none of it needs that file's new totals. It is
    /// reused in the hope that a test which runs gives them; [`Self::settle`] then tells.
    pub fn plan(
        &self,
        layout: &Layout<'_>,
        tests: &[&PlannedTest<'_>],
        conditions: &Conditions,
    ) -> Vec<Decision> {
        let mut decisions = self.touched(layout, tests, conditions);
        let outdated = self.outdated();
        let running = || decisions.iter().filter(|one| one.run).map(|one| &one.test);
        let passes = || running().filter_map(|test| self.tests.get(test));
        let mut recounted: BTreeSet<_> =
            passes().flat_map(|pass| &outdated[pass.listing]).collect();
        let unknown: BTreeSet<_> =
            running().filter(|test| !self.tests.contains_key(*test)).collect();
        let awaited = (layout.sources.iter().flatten())
            .filter(|source| source.tests.iter().any(|test| unknown.contains(test)));
        let mut exercised = self.exercised();
        exercised.extend(self.covered_by(passes(), |_| true));
        exercised.extend(awaited.map(|source| source.path));

        for decision in decisions.iter_mut().filter(|decision| !decision.run) {
            let Some(pass) = self.tests.get(&decision.test) else { continue };
            let needed = &outdated[pass.listing];
            let unmet = |id: &&usize| {
                !recounted.contains(id) || !exercised.contains(&self.measures[**id].path)
            };
            if let Some(id) = needed.iter().find(unmet) {
                *decision = self.recount(&decision.test, *id);
                recounted.extend(needed);
            }
        }
        decisions
    }

    /// The decisions that changes alone dictate, without regard to totals.
    pub fn touched(
        &self,
        layout: &Layout<'_>,
        tests: &[&PlannedTest<'_>],
        conditions: &Conditions,
    ) -> Vec<Decision> {
        let decide = |test: &&PlannedTest<'_>| {
            let is_other = |known| known != conditions.fingerprint(test);
            let timeout = conditions.timeout.unwrap_or(test.timeout);
            let reason = match self.tests.get(test.file) {
                _ if layout.config.cache.always.matches(test.file.as_str()) => {
                    "`cache.always` lists it"
                }
                None => "it has no earlier pass",
                Some(Pass { void: Some(reason), .. }) => reason,
                Some(pass) if pass.fingerprint.is_some_and(is_other) => {
                    "its command or environment changed"
                }
                Some(pass) if Duration::from_millis(pass.duration_ms) > timeout => {
                    "its last pass took longer than the timeout"
                }
                Some(_) => {
                    let reason = "nothing that it depends on changed".into();
                    return Decision { test: test.file.clone(), run: false, reason };
                }
            };
            Decision::run(test.file, reason)
        };
        tests.iter().map(decide).collect()
    }

    /// Gives reports the totals that the tests which ran have found. Returns those of the
    /// `waiting` tests that are still without them, and so must run after all.
    pub fn settle<'t>(
        &mut self,
        waiting: impl IntoIterator<Item = &'t ProjectPath>,
    ) -> Vec<Decision> {
        // A broken file also breaks tests that only load it, so one that runs it must have passed.
        let exercised = self.exercised();
        let successors: BTreeMap<_, _> = (self.successors.iter())
            .filter(|(old, _)| exercised.contains(&self.measures[**old].path))
            .filter_map(|(old, new)| Some((*old, (*new)?)))
            .collect();
        self.move_lines(&successors);
        let (mut renewed, is_current) =
            (BTreeMap::new(), Vec::from_iter(self.measures.iter().map(|one| self.is_current(one))));
        for pass in self.tests.values_mut().filter(|pass| pass.void.is_none()) {
            // Lines that have not moved must not get the totals of another version.
            if pass.covered.iter().all(|(at, _)| is_current[self.listings[pass.listing][at]]) {
                pass.listing = *renewed.entry(pass.listing).or_insert_with(|| {
                    let listing = self.listings[pass.listing].iter();
                    self.listings.add(listing.map(|id| *successors.get(id).unwrap_or(id)).collect())
                });
            }
        }
        let outdated = self.outdated();
        // A crate compiles as a whole, also for a test that links none of the edited file.
        let unbuilt = self.unbuilt_rust();
        let unsettled =
            |test: &ProjectPath| {
                let own = outdated[self.tests.get(test)?.listing].first().copied();
                Some(self.recount(
                    test,
                    own.or(unbuilt.filter(|_| Language::of(test) == Language::Rust))?,
                ))
            };
        waiting.into_iter().filter_map(unsettled).collect()
    }

    /// Whether more than totals is open for any test that [`Self::settle`] has returned: it may
    /// load a broken file.
    pub fn may_fail(&self) -> impl Fn(&Decision) -> bool {
        let outdated = self.outdated();
        let loads_unseen = |id: &usize| !Language::of(&self.measures[*id].path).runs_on_loading();
        move |unsettled| {
            let pass = self.tests.get(&unsettled.test);
            Language::of(&unsettled.test) == Language::Rust
                || pass.is_none_or(|pass| {
                    outdated[pass.listing]
                        .iter()
                        .any(|id| loads_unseen(id) || self.covers(pass, &self.measures[*id].path))
                })
        }
    }

    /// The measure of a Rust file that was edited inside a function, and that no test has passed with since.
    fn unbuilt_rust(&self) -> Option<usize> {
        let exercised = self.exercised();
        self.measures.iter().position(|one| {
            Language::of(&one.path) == Language::Rust
                && self.moves.contains_key(&one.path)
                && !exercised.contains(&one.path)
        })
    }

    /// The files that some pass which still holds has covered as they are now.
    fn exercised(&self) -> BTreeSet<&ProjectPath> {
        self.covered_by(self.holding(), |measure| self.is_current(measure))
    }

    fn recount(&self, test: &ProjectPath, measure: usize) -> Decision {
        let path = &self.measures[measure].path;
        Decision::run(
            test,
            format!("its report lists {path}, which changed, and no other run gives its totals"),
        )
    }
}
