//! `parity-baseline.json`: failures that a project has accepted, each for as long as it gets no worse.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Read};
use std::num::NonZeroU64;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::loosening::loosened;
use super::rules::Outcome;
use super::{Changes, FileVerdict, Layout, Verdict};
use crate::base::json::{self, Object, Unique, VersionOne};
use crate::base::text;
use crate::base::words::first_of;
use crate::config::RuleName;
use crate::{Diagnostic, Project, ProjectPath, Ratio};

/// Beside `parity.yaml`.
pub const BASELINE: &str = "parity-baseline.json";
/// Stands for a rule's name where the failure is the project's.
const GLOBAL: &str = "min_coverage_global";

/// The failures that `--update-baseline` recorded.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "parity-baseline.json")]
pub(crate) struct Baseline {
    version: VersionOne,
    /// The project's coverage, if it was under `min_coverage_global`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    global: Option<Figure>,
    /// By source, then by rule. Null for a rule that has no figure.
    #[schemars(with = "BTreeMap<ProjectPath, BTreeMap<String, Option<Figure>>>")]
    failures: Unique<ProjectPath, Unique<String, Option<Figure>>>,
}

/// So many lines of so many.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
struct Figure {
    covered: u64,
    total: NonZeroU64,
    /// For a source that the coverage never mentions, and so has no count of lines: how many
    /// statements it has. 0 if that is not known either.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    statements: Option<u32>,
}

/// What the baseline did to a verdict.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct BaselineEffect {
    /// How many failures pass because they are recorded.
    pub(crate) accepted: usize,
    /// Whether one of them is that of `min_coverage_global`.
    pub(crate) global_accepted: bool,
    /// Recorded failures that are now smaller or gone. `--update-baseline` locks them in.
    pub(crate) improvements: Vec<Improvement>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Improvement {
    /// Null for the project's own figure.
    pub(crate) source: Option<ProjectPath>,
    pub(crate) rule: String,
    /// Such as `40%` or `N`.
    pub(crate) was: String,
    /// Null if the source or the rule is no longer checked.
    pub(crate) now: Option<String>,
}

impl Baseline {
    pub(super) fn read(project: &Project<'_>) -> Result<Option<Self>, Diagnostic> {
        let read = match project.folder().open(&ProjectPath::parse(BASELINE).unwrap_or_default()) {
            Ok(input) => Self::parse(input).map(Some),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Diagnostic::unreadable(BASELINE, &cause)),
        };
        read.map_err(|error| {
            error.in_file(BASELINE).with_help(
                "restore it from version control, or write it again with --update-baseline",
            )
        })
    }

    fn parse(input: impl Read) -> Result<Self, Diagnostic> {
        json::read(text::decode(input, None)).map(|Object(baseline)| baseline)
    }

    /// The failures of a verdict to which no baseline has been applied, and those that `parity mutate` recorded.
    pub(super) fn of(layout: &Layout<'_>, verdict: &Verdict) -> Self {
        let mut failures = BTreeMap::<_, Unique<_, _>>::new();
        let earlier = Self::read(layout.project).ok().flatten().unwrap_or_default();
        for (source, rule, figure) in earlier
            .entries()
            .filter(|(source, rule, _)| is_of_mutants(rule) && layout.is_source(source))
        {
            failures.entry(source.clone()).or_default().0.insert(rule.to_owned(), figure);
        }
        for file in verdict.files() {
            for (rule, outcome) in file.rules.iter().filter(|(_, outcome)| !outcome.passed) {
                let figure = Figure::of_rule(file, outcome);
                // Two structures can judge one source, and both must pass.
                let known = failures
                    .entry(file.source.clone())
                    .or_default()
                    .0
                    .entry(rule.to_string())
                    .or_insert(figure);
                if figure.zip(*known).is_some_and(|(now, known)| now.is_worse_than(known)) {
                    *known = figure;
                }
            }
        }
        let global = verdict.global.as_ref().filter(|_| verdict.misses_global_minimum());
        Self {
            version: VersionOne,
            global: global.and_then(|(ratio, _)| Figure::of(*ratio)),
            failures: Unique(failures),
        }
    }

    /// One source to a few lines, so that two branches' changes merge.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec_pretty(self).unwrap_or_default();
        bytes.push(b'\n');
        bytes
    }

    /// Lets each recorded failure pass, unless it has got worse.
    pub(super) fn apply(&self, verdict: &mut Verdict, changes: Option<&Changes>) -> BaselineEffect {
        let mut effect = BaselineEffect::default();
        for file in verdict.structures.iter_mut().flat_map(|structure| &mut structure.files) {
            self.excuse(file, &mut effect);
            let old_name = changes.and_then(|changes| changes.renamed.get(&file.source));
            if let Some((old_name, recorded)) =
                old_name.and_then(|path| self.failures.0.get_key_value(path))
            {
                let known = file
                    .rules
                    .iter_mut()
                    .filter(|(rule, _)| recorded.0.contains_key(rule.as_str()));
                known.for_each(|(_, outcome)| outcome.explain(format_args!("; the baseline has it as {old_name}, so run `parity check --update-baseline`")));
            }
        }
        if !verdict.partial && verdict.since.is_none() {
            let judged = verdict
                .files()
                .flat_map(|file| file.rules.iter().map(|(rule, _)| (&file.source, rule.as_str())));
            let judged: std::collections::BTreeSet<_> = judged.collect();
            for (source, rule, recorded) in self.entries().filter(|(source, rule, _)| {
                !judged.contains(&(source, rule)) && !is_of_mutants(rule)
            }) {
                effect.improve(Some(source), rule, recorded, None);
            }
        }
        let now = verdict.global.as_ref().and_then(|(ratio, _)| Figure::of(*ratio));
        if let Some((recorded, now)) = self.global.zip(now) {
            effect.global_accepted =
                verdict.misses_global_minimum() && !now.is_worse_than(recorded);
            effect.accepted += usize::from(effect.global_accepted);
            if now.rises_above(recorded) {
                effect.improve(None, GLOBAL, Some(recorded), Some(now.ratio().to_string()));
            }
        }
        effect
    }

    /// Turns each of a source's failures into a pass, if it is no worse than recorded.
    pub(super) fn excuse(&self, file: &mut FileVerdict, effect: &mut BaselineEffect) {
        let figures: Vec<_> =
            file.rules.iter().map(|(_, outcome)| Figure::of_rule(file, outcome)).collect();
        for ((rule, outcome), now) in file.rules.iter_mut().zip(figures) {
            self.excuse_one(&file.source, rule, outcome, now, effect);
        }
    }

    pub(super) fn excuse_mutants(
        &self,
        source: &ProjectPath,
        outcome: &mut Outcome,
        effect: &mut BaselineEffect,
    ) {
        let now = outcome.ratio().and_then(Figure::of);
        self.excuse_one(source, &RuleName::CaughtMutants, outcome, now, effect);
    }

    /// Replaces what it has of one source's mutants.
    pub(super) fn record_mutants(&mut self, source: &ProjectPath, outcome: &Outcome) {
        let Unique(rules) = self.failures.0.entry(source.clone()).or_default();
        rules.retain(|rule, _| !is_of_mutants(rule));
        rules.extend(
            (!outcome.passed).then(|| {
                (RuleName::CaughtMutants.to_string(), outcome.ratio().and_then(Figure::of))
            }),
        );
        if rules.is_empty() {
            self.failures.0.remove(source);
        }
    }

    fn excuse_one(
        &self,
        source: &ProjectPath,
        rule: &RuleName,
        outcome: &mut Outcome,
        now: Option<Figure>,
        effect: &mut BaselineEffect,
    ) {
        let Some(Unique(recorded)) = self.failures.0.get(source) else { return };
        let is_excused = match (recorded.get(rule.as_str()).copied(), now) {
            // New code is never excused.
            _ if *rule == RuleName::ChangedCoverage => return,
            (None, _) => is_of_first_test(recorded, rule.as_str()),
            (Some(Some(was)), Some(now)) if now.is_worse_than(was) => {
                outcome.explain(format_args!(", and worse than the baseline's {}", was.describe()));
                false
            }
            // An entry of the wrong shape cannot show that nothing got worse.
            (Some(was), _) => was.is_some() == now.is_some(),
        };
        if let Some(&was) = recorded.get(rule.as_str())
            && (outcome.passed || now.zip(was).is_some_and(|(now, was)| now.rises_above(was)))
        {
            effect.improve(Some(source), rule.as_str(), was, Some(outcome.value.to_string()));
        }
        if is_excused && !outcome.passed {
            (outcome.passed, outcome.baselined) = (true, outcome.error.take());
            effect.accepted += 1;
        }
    }

    /// What it accepts and the baseline before the `changes` did not.
    pub(super) fn growth_since(&self, changes: &Changes) -> Option<Diagnostic> {
        let earlier =
            changes.earlier_baseline.as_ref().and_then(|text| Self::parse(text.as_bytes()).ok());
        let is_new = |was: Option<Option<Figure>>, now: Option<Figure>| match (was, now) {
            (Some(Some(was)), Some(now)) => now.is_worse_than(was),
            (was, now) => was.is_none_or(|was| was.is_some() != now.is_some()),
        };
        let grown = self.entries().filter(|(source, rule, now)| {
            let source = changes.renamed.get(*source).unwrap_or(source);
            earlier.as_ref().and_then(|earlier| earlier.failures.0.get(source)).is_none_or(
                |Unique(recorded)| match recorded.get(*rule) {
                    None => !is_of_first_test(recorded, rule),
                    was => is_new(was.copied(), *now),
                },
            )
        });
        let global = self.global.filter(|now| {
            is_new(earlier.as_ref().and_then(|one| one.global).map(Some), Some(*now))
        });
        let names = grown
            .map(|(source, rule, _)| format!("{source} (`{rule}`)"))
            .chain(global.map(|_| format!("`{GLOBAL}`")));
        let names = first_of(names, 20);
        (!names.is_empty())
            .then(|| loosened(format!("accepts new or worse failures: {names}")).in_file(BASELINE))
    }

    fn entries(&self) -> impl Iterator<Item = (&ProjectPath, &str, Option<Figure>)> {
        self.failures.0.iter().flat_map(|(source, rules)| {
            rules.0.iter().map(move |(rule, figure)| (source, &**rule, *figure))
        })
    }
}

fn is_of_mutants(rule: &str) -> bool {
    rule == RuleName::CaughtMutants.as_str()
}

/// A source that is recorded as having no test had 0% by these rules, so any first test is no worse.
fn is_of_first_test(recorded: &BTreeMap<String, Option<Figure>>, rule: &str) -> bool {
    use RuleName::{MatchedBranches, MatchedCoverage, MatchedFunctions, TestExists};
    recorded.contains_key(TestExists.as_str())
        && [MatchedCoverage, MatchedFunctions, MatchedBranches]
            .iter()
            .any(|one| one.as_str() == rule)
}

impl BaselineEffect {
    fn improve(
        &mut self,
        source: Option<&ProjectPath>,
        rule: &str,
        was: Option<Figure>,
        now: Option<String>,
    ) {
        let was = was.map_or("N".to_owned(), |was| was.ratio().to_string());
        self.improvements.push(Improvement {
            source: source.cloned(),
            rule: rule.to_owned(),
            was,
            now,
        });
    }
}

impl Figure {
    fn of(ratio: Ratio) -> Option<Self> {
        Some(Self {
            covered: ratio.covered(),
            total: NonZeroU64::new(ratio.total())?,
            statements: None,
        })
    }

    fn of_rule(file: &FileVerdict, outcome: &Outcome) -> Option<Self> {
        let statements = (!file.measure.mentioned).then(|| file.statements.unwrap_or(0));
        Some(Self { statements, ..Self::of(outcome.ratio()?)? })
    }

    fn ratio(self) -> Ratio {
        Ratio::new(self.covered, self.total.get()).unwrap_or(Ratio::ZERO)
    }

    /// How many lines it misses. `None` for a figure that holds only the digits of a percentage.
    fn missed(self) -> Option<u64> {
        (self.total.get() != Ratio::PERCENTAGE_TOTAL)
            .then(|| self.total.get().saturating_sub(self.covered))
    }

    /// It misses more, and its percentage does not rise.
    fn is_worse_than(self, was: Self) -> bool {
        let order = self.ratio().compare(was.ratio());
        match (self.statements, was.statements, self.missed().zip(was.missed())) {
            _ if order.is_gt() => false,
            (Some(now), Some(before), _) => before > 0 && now > before,
            (None, None, Some((now, before))) => now > before,
            // The two count different things, so only the percentages can be compared.
            _ => order.is_lt(),
        }
    }

    fn rises_above(self, was: Self) -> bool {
        self.ratio().compare(was.ratio()).is_gt()
    }

    fn describe(self) -> String {
        match (self.statements, self.missed()) {
            (Some(statements), _) => format!("0% of {statements} statements"),
            (_, Some(missed)) => format!("{}, which missed {missed}", self.ratio()),
            _ => self.ratio().to_string(),
        }
    }
}
