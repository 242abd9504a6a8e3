//! What `parity mutate` tries, and what it makes of each run. The CLI does the running.

mod choose;
mod examiner;
mod keys;
mod probes;
mod reaction;
mod source;
mod text;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

pub use self::examiner::{Bench, Examiner, Finding, MutantTask, Trial};
use self::keys::Keys;
pub use self::reaction::{EnteredCases, Observation, TrialEnding};
use self::source::PlannedSource;
use crate::base::words::{ranges, some_of};
use crate::formats::artifact::Reading;
use crate::formats::mutants::{Mutant, MutantRecord, MutantShard};
use crate::formats::per_test::Shard;
use crate::judge::ownership::Layout;
use crate::judge::ownership::reach::{Reach, digest_of};
use crate::judge::ownership::score::{NotMutated, Score, ScoreOptions, SourceScore};
use crate::judge::ownership::weakening::Weakening;
use crate::source::language::Language;
use crate::source::sites::SiteFinder;
use crate::{Diagnostic, Digest, Folder, Problems, ProjectPath, Snapshot};

/// The mutants of one run, with the results so far.
pub struct MutationPlan {
    sources: Vec<PlannedSource>,
    not_mutated: Vec<NotMutated>,
    /// Why a source has no score.
    errors: BTreeMap<ProjectPath, Diagnostic>,
    /// The sources, tests and helpers that the reports were made from.
    snapshot: Snapshot,
    /// The share that is run, and the digest of the whole.
    shard: Option<(Shard, Digest)>,
}

/// A mutant with the place and the text of its change.
pub(crate) struct PlacedMutant<'a> {
    pub(crate) place: [(u32, usize); 2],
    pub(crate) replacement: &'a str,
}

impl MutationPlan {
    /// Refuses reports that are not fresh.
    pub fn new(
        layout: &Layout<'_>,
        reading: &Reading,
        find: SiteFinder,
        options: &ScoreOptions,
        problems: &mut Problems,
    ) -> Result<Self, Diagnostic> {
        let reach = Reach::if_fresh(layout, reading)?;
        let (mut keys, mut snapshot) = (Keys::new(&reach, find), reach.snapshot.clone());
        snapshot.extend(reach.evidence.helpers.clone().unwrap_or_default());
        let mut plan = Self {
            sources: Vec::new(),
            not_mutated: Vec::new(),
            errors: BTreeMap::new(),
            snapshot,
            shard: None,
        };
        let helpers = Vec::from_iter(reach.evidence.helpers.iter().flat_map(Snapshot::paths));
        let weakening =
            options.changes.as_ref().map(|changes| Weakening::new(changes, layout, helpers));
        for path in Self::named_sources(layout, &options.named)? {
            let changed = options.changes.as_ref().and_then(|changes| changes.lines(path));
            let is_whole = weakening.as_ref().is_none_or(|weakening| weakening.touches(path));
            if !is_whole && changed.is_none() {
                continue;
            }
            let is_supported = Language::has_grammar(path) && Language::of(path) != Language::Java;
            let Some(text) = is_supported.then(|| keys.text(path)).flatten() else {
                let reason = if is_supported {
                    "it cannot be parsed, or is over 1 MiB"
                } else {
                    "Parity does not mutate its language"
                };
                if options.minimum_of(layout, path).is_some()
                    && (is_supported || options.named.contains(path))
                {
                    plan.errors.insert(
                        path.clone(),
                        Diagnostic::error("not-mutated", reason).in_file(path),
                    );
                }
                plan.not_mutated.push(NotMutated { source: path.clone(), reason });
                continue;
            };
            let marks = choose::marked_lines(&text).into_iter();

            let new_marks: Vec<_> = marks
                .filter(|line| changed.is_some_and(|changed| changed.contains(*line)))
                .collect();
            problems.extend((!new_marks.is_empty()).then(|| {
                let message =
                    format!("`parity: no-mutate` exempts changed code at {}", ranges(&new_marks));
                Diagnostic::warning("gate-loosened", message).in_file(path)
            }));
            plan.sources
                .push(PlannedSource::new(path, &text, &reach, &mut keys, changed, is_whole));
        }
        let is_gated =
            plan.not_mutated.iter().any(|one| options.minimum_of(layout, &one.source).is_some());
        if is_gated
            && plan.sources.is_empty()
            && plan.errors.is_empty()
            && options.changes.is_none()
        {
            let sources = some_of(plan.not_mutated.iter().map(|one| &one.source));
            return Err(Diagnostic::error(
                "nothing-to-check",
                format!("no source can be mutated, so none meets the minimum: {sources}"),
            )
            .with_help("Parity mutates Python, JavaScript, TypeScript, Go, PHP and Rust"));
        }
        Ok(plan)
    }

    pub fn are_fresh(layout: &Layout<'_>, reading: &Reading) -> bool {
        Reach::if_fresh(layout, reading).is_ok()
    }

    /// The sources that these sources, tests and folders stand for. With none, all.
    pub fn named_sources<'a>(
        layout: &Layout<'a>,
        named: &[ProjectPath],
    ) -> Result<BTreeSet<&'a ProjectPath>, Diagnostic> {
        let all = || layout.sources.iter().flatten();
        let mut sources: BTreeSet<_> =
            all().filter(|_| named.is_empty()).map(|source| source.path).collect();
        for name in named {
            let found = all().filter(|one| {
                name.holds(one.path) || one.tests.iter().any(|test| name.holds(test))
            });
            let found: Vec<_> = found.map(|source| source.path).collect();
            if found.is_empty() {
                let message = "is no source of any structure, and no source's own test";
                return Err(Diagnostic::error("no-sources", message).in_file(name));
            }
            sources.extend(found);
        }
        Ok(sources)
    }

    /// Keeps one share of the sources. A source is never split, so each shard can judge its own.
    pub fn keep_share(&mut self, shard: Shard) {
        let ids = |source: &PlannedSource| {
            Vec::from_iter(source.chosen().map(|one| one.mutant.id.clone()))
        };
        let all: Vec<_> = self
            .sources
            .iter()
            .map(|source| (self.snapshot.get(&source.path), ids(source)))
            .collect();
        self.shard = Some((shard, digest_of(&all)));
        self.sources.sort_by_cached_key(|source| Reverse(source.chosen().count()));
        let mut loads = vec![0; self.sources.len().min(shard.count.get() as usize)];
        self.sources.retain(|source| {
            let lightest = (0..loads.len()).min_by_key(|at| loads[*at]).unwrap_or(0);
            loads[lightest] += source.chosen().count();
            shard.holds(lightest)
        });
        self.sources.sort_by(|one, other| one.path.cmp(&other.path));
        if !shard.holds(0) {
            self.not_mutated.clear();
            self.errors.clear();
        }
    }

    pub fn reuse(&mut self, earlier: &MutantRecord) {
        for source in &mut self.sources {
            earlier.sources.get(&source.path).into_iter().for_each(|kept| source.reuse(kept));
        }
    }

    /// How many mutants there are, and how many of them need no run as their result is reused.
    pub fn counts(&self) -> (usize, usize) {
        let chosen = || self.sources.iter().flat_map(PlannedSource::chosen);
        (chosen().count(), chosen().filter(|one| one.is_settled && !one.tests.is_empty()).count())
    }

    /// The work that is left, function by function.
    pub fn tasks(&self) -> Vec<MutantTask<'_>> {
        let tasks = self
            .sources
            .iter()
            .flat_map(|source| source.units.iter().map(move |unit| MutantTask { source, unit }));
        tasks.filter(|task| task.due().next().is_some()).collect()
    }

    /// Refuses a copy of the project that is not what the tests passed on.
    pub fn require_same(&self, copy: &dyn Folder) -> Result<(), Diagnostic> {
        let differs = |path: &&ProjectPath| {
            copy.open(path).and_then(Digest::of_stream).ok() != self.snapshot.get(path)
        };
        match some_of(self.snapshot.paths().filter(differs)) {
            paths if paths.is_empty() => Ok(()),
            paths => Err(Diagnostic::error(
                "stale-reports",
                format!("the project changed during the run: {paths}"),
            )
            .with_help("run `parity mutate` again")),
        }
    }

    pub fn settle(&mut self, findings: Vec<Finding>) {
        let mut findings: BTreeMap<_, _> =
            findings.into_iter().map(|one| (one.id.clone(), one)).collect();
        for one in self
            .sources
            .iter_mut()
            .flat_map(|source| &mut source.units)
            .flat_map(|unit| &mut unit.mutants)
        {
            if let Some(Finding { status, test, implied, .. }) = findings.remove(&one.mutant.id) {
                (one.mutant.status, one.mutant.test, one.mutant.implied) = (status, test, implied);
                one.is_settled = true;
            }
        }
    }

    /// Leaves a source with no score, and forgets its results.
    pub fn fail(&mut self, source: &ProjectPath, error: Diagnostic) {
        self.errors.entry(source.clone()).or_insert(error.in_file(source));
    }

    /// `earlier` with this run's results in place of its own. A shard has only this run's.
    pub fn record(&self, layout: &Layout<'_>, mut earlier: MutantRecord) -> MutantRecord {
        earlier.sources.retain(|path, _| self.shard.is_none() && layout.is_source(path));
        earlier
            .sources
            .extend(self.sources.iter().map(|source| (source.path.clone(), source.record())));
        earlier.sources.retain(|path, _| !self.errors.contains_key(path));
        let is_complete = self.errors.is_empty() && self.tasks().is_empty();
        earlier.shard = self.shard.map(|(share, run)| MutantShard { share, run, is_complete });
        earlier
    }

    pub fn score(&self, layout: &Layout<'_>, options: &ScoreOptions) -> Result<Score, Diagnostic> {
        let mut files = Vec::new();
        for source in self.sources.iter().filter(|source| !self.errors.contains_key(&source.path)) {
            let mut mutants: Vec<Mutant> = source.chosen().map(|one| one.mutant.clone()).collect();
            mutants.sort_by_key(|mutant| mutant.line);
            let (is_empty, whole) = (mutants.is_empty(), source.mutants().all(|one| one.is_chosen));
            let mutants = match source.chosen().all(|one| one.is_settled) {
                true => Ok(mutants),
                false => Err(Diagnostic::error("cancelled", "not all of its mutants were run")),
            };
            if !is_empty || options.named.contains(&source.path) || options.update_baseline {
                let changed = Mutant::share(
                    source.mutants().filter(|one| one.is_changed).map(|one| &one.mutant),
                );
                files.push(SourceScore {
                    changed,
                    ..SourceScore::new(layout, options, &source.path, whole, mutants)
                });
            }
        }
        files.extend(self.errors.iter().map(|(path, error)| {
            SourceScore::new(layout, options, path, true, Err(error.clone()))
        }));
        files.sort_by(|one, other| one.source.cmp(&other.source));
        Score::new(layout, options, files, self.not_mutated.clone())
    }

    /// A source's text, and where its mutants are, by their ids.
    pub(crate) fn places(
        &self,
        path: &ProjectPath,
    ) -> Option<(&[u8], BTreeMap<&str, PlacedMutant<'_>>)> {
        let source = self.sources.iter().find(|source| source.path == *path)?;
        let placed = source.mutants().map(|one| {
            (&*one.mutant.id, PlacedMutant { place: one.place, replacement: &one.site.shown })
        });
        Some((&source.bytes, placed.collect()))
    }
}
