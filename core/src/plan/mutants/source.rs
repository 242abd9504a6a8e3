//! The mutants of one source, each with the tests that reach it.

use std::collections::{BTreeMap, BTreeSet};

use super::choose::choose;
use super::keys::{Keys, Ties, runs_any};
use super::text::SourceText;
use crate::formats::mutants::{KeptMutant, Mutant, MutantStatus, SourceRecord};
use crate::judge::ownership::ChangedLines;
use crate::judge::ownership::reach::{Reach, digest_of};
use crate::source::language::Language;
use crate::source::sites::{Site, Unit};
use crate::{Digest, ProjectPath, slug};

pub(super) struct PlannedSource {
    pub(super) path: ProjectPath,
    pub(super) bytes: Vec<u8>,
    /// Where a statement can be added.
    pub(super) end: usize,
    /// Each with whether it is an own test. Those come first, and then the quickest.
    pub(super) tests: Vec<(ProjectPath, bool)>,
    pub(super) units: Vec<PlannedUnit>,
    basis: Digest,
}

pub(super) struct PlannedUnit {
    /// For a function, with its decorators.
    pub(super) lines: Option<(u32, u32)>,
    pub(super) mutants: Vec<PlannedMutant>,
    /// What a catch depends on, and what a miss does.
    keys: (Digest, Digest),
}

pub(super) struct PlannedMutant {
    /// Its status means something only once it `is_settled`.
    pub(super) mutant: Mutant,
    pub(super) site: Site,
    /// The line and column at which the site starts, and those at which it ends.
    pub(super) place: [(u32, usize); 2],
    /// Positions in the source's `tests`.
    pub(super) tests: Vec<usize>,
    /// False for one that `--since` leaves out.
    pub(super) is_chosen: bool,
    /// With `--since`: whether the branch changed its statement.
    pub(super) is_changed: bool,
    pub(super) is_settled: bool,
}

impl PlannedSource {
    /// Unless it `is_whole`, only the mutants of the `changed` lines are chosen.
    pub(super) fn new<'a>(
        path: &ProjectPath,
        text: &SourceText,
        reach: &Reach<'a>,
        keys: &mut Keys<'_, 'a>,
        changed: Option<&ChangedLines>,
        is_whole: bool,
    ) -> Self {
        let (tests, coverage) = (reach.tests_of(path), reach.coverage(path));
        let callers = keys.callers(path, &tests);
        let ties = Ties::new(text, &callers);
        let (shared, test_keys) = (
            keys.of_source(path),
            Vec::from_iter(tests.iter().map(|test| keys.of_test(path, test))),
        );
        let units = choose(path, text, coverage).into_iter().map(|(unit, choices): (&Unit, _)| {
            let mutants = choices.into_iter().map(|choice| {
                let witnesses = coverage.and_then(|file| choice.witnesses(unit, file));
                let only_defines = |test: &str| {
                    let is_short = unit.is_function
                        && unit.body.is_none()
                        && Language::of(path) == Language::JavaScript;
                    is_short
                        && coverage.and_then(|file| file.calls(test, unit.lines.0)) == Some(false)
                };
                let reaches = |at: &usize| {
                    witnesses.is_none_or(|lines| runs_any(&tests[*at].lines, lines))
                        && !only_defines(&tests[*at].test.report.test)
                };
                let (tests, (before, after)) =
                    (Vec::from_iter((0..tests.len()).filter(reaches)), text.diff(choice.site));
                let is_changed = changed.is_some_and(|changed| choice.is_changed(changed));
                PlannedMutant {
                    is_chosen: is_whole || is_changed,
                    is_changed,
                    is_settled: tests.is_empty(),
                    place: [choice.site.bytes.start, choice.site.bytes.end]
                        .map(|at| text.position(at)),
                    site: choice.site.clone(),
                    tests,
                    mutant: Mutant {
                        id: choice.id,
                        line: choice.line,
                        function: unit.name.clone(),
                        status: MutantStatus::NotCovered,
                        kind: choice.site.kind,
                        before,
                        after,
                        test: None,
                        implied: false,
                    },
                }
            });
            let mutants: Vec<_> = mutants.collect();
            let used: BTreeSet<_> = mutants.iter().flat_map(|one| &one.tests).copied().collect();
            let of = |is_own| {
                used.iter()
                    .filter(|at| tests[**at].is_own == is_own)
                    .map(|at| test_keys[*at])
                    .collect::<BTreeSet<_>>()
            };
            let own = digest_of(&(shared, ties.digest(unit), of(true)));
            PlannedUnit {
                lines: unit.is_function.then(|| text.lines(&unit.bytes)),
                keys: (own, digest_of(&(own, of(false)))),
                mutants,
            }
        });
        Self {
            path: path.clone(),
            bytes: text.bytes.clone(),
            end: text.sites.end,
            units: units.collect(),
            tests: tests.iter().map(|one| (one.test.file.clone(), one.is_own)).collect(),
            basis: reach.basis(path),
        }
    }

    pub(super) fn mutants(&self) -> impl Iterator<Item = &PlannedMutant> {
        self.units.iter().flat_map(|unit| &unit.mutants)
    }

    pub(super) fn chosen(&self) -> impl Iterator<Item = &PlannedMutant> {
        self.mutants().filter(|one| one.is_chosen)
    }

    /// Takes over the results that still hold.
    pub(super) fn reuse(&mut self, earlier: &SourceRecord) {
        let kept: BTreeMap<_, _> =
            earlier.mutants.iter().map(|kept| (&kept.mutant.id, kept)).collect();
        for PlannedUnit { mutants, keys, .. } in &mut self.units {
            for one in mutants.iter_mut().filter(|one| !one.is_settled) {
                let holds = |kept: &&&KeptMutant| {
                    kept.key == key(keys, &kept.mutant)
                        && kept.mutant.status != MutantStatus::NotCovered
                };
                if let Some(KeptMutant { mutant, .. }) = kept.get(&one.mutant.id).filter(holds) {
                    one.mutant = Mutant {
                        status: mutant.status,
                        test: mutant.test.clone(),
                        implied: mutant.implied,
                        ..one.mutant.clone()
                    };
                    one.is_settled = true;
                }
            }
        }
    }

    pub(super) fn record(&self) -> SourceRecord {
        let kept = self.units.iter().flat_map(|unit| {
            let settled = unit.mutants.iter().filter(|one| one.is_settled);
            settled.map(|one| KeptMutant {
                key: key(&unit.keys, &one.mutant),
                mutant: one.mutant.clone(),
            })
        });
        SourceRecord {
            basis: self.basis,
            is_whole: self.mutants().all(|one| one.is_settled),
            mutants: kept.collect(),
        }
    }
}

/// Other files' tests never run for a mutant that an own test catches.
fn key((own, all): &(Digest, Digest), mutant: &Mutant) -> String {
    slug(&format!("{} {}", if mutant.status.is_miss() { all } else { own }, mutant.after))
}
