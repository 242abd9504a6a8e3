//! `parity-baseline.json`: failures that a project has accepted, each for as long as it gets no worse.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::num::NonZeroU64;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Verdict;
use super::rules::Outcome;
use crate::base::json::{Object, VersionOne};
use crate::base::{json, text};
use crate::config::RuleName;
use crate::{Diagnostic, Project, ProjectPath, Ratio};

/// Beside `parity.yaml`.
pub const BASELINE: &str = "parity-baseline.json";
/// Stands for a rule's name where the failure is the project's.
const GLOBAL: &str = "min_coverage_global";

/// The failures that `--update-baseline` recorded.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "parity-baseline.json")]
pub(crate) struct Baseline {
    version: VersionOne,
    /// The project's coverage, if it was under `min_coverage_global`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    global: Option<Figure>,
    /// By source, then by rule. Null for a rule that has no figure.
    failures: BTreeMap<ProjectPath, BTreeMap<String, Option<Figure>>>,
}

/// So many lines of so many.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
struct Figure {
    covered: u64,
    total: NonZeroU64,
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
            Ok(input) => {
                json::read(text::decode(input, None)).map(|Object(baseline)| Some(baseline))
            }
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Diagnostic::unreadable(BASELINE, &cause)),
        };
        read.map_err(|error| {
            error.in_file(BASELINE).with_help(
                "restore it from version control, or write it again with --update-baseline",
            )
        })
    }

    /// The failures of a verdict to which no baseline has been applied.
    pub(super) fn of(verdict: &Verdict) -> Self {
        let mut failures = BTreeMap::<_, BTreeMap<_, _>>::new();
        for file in verdict.files() {
            for (rule, outcome) in file.rules.iter().filter(|(_, outcome)| !outcome.passed) {
                let figure = outcome.ratio().and_then(Figure::of);
                // Two structures can judge one source, and both must pass.
                let known = failures
                    .entry(file.source.clone())
                    .or_default()
                    .entry(rule.to_string())
                    .or_insert(figure);
                if outcome
                    .ratio()
                    .zip(*known)
                    .is_some_and(|(now, known): (_, Figure)| known.beats(now))
                {
                    *known = figure;
                }
            }
        }
        let global = verdict.global.as_ref().filter(|_| verdict.misses_global_minimum());
        Self {
            version: VersionOne,
            global: global.and_then(|(ratio, _)| Figure::of(*ratio)),
            failures,
        }
    }

    /// One source to a few lines, so that two branches' changes merge.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = serde_json::to_vec_pretty(self).unwrap_or_default();
        bytes.push(b'\n');
        bytes
    }

    /// Lets each recorded failure pass, unless it has got worse.
    pub(super) fn apply(&self, verdict: &mut Verdict) -> BaselineEffect {
        let mut effect = BaselineEffect::default();
        let mut judged = BTreeSet::new();
        for file in verdict.structures.iter_mut().flat_map(|structure| &mut structure.files) {
            // New code is never excused.
            for (rule, outcome) in
                file.rules.iter_mut().filter(|(rule, _)| *rule != RuleName::ChangedCoverage)
            {
                let Some((source, recorded)) = self.failures.get_key_value(&file.source) else {
                    break;
                };
                let Some((rule, recorded)) = recorded.get_key_value(rule.as_str()) else {
                    continue;
                };
                judged.insert((source, rule.as_str()));
                let is_better = outcome.passed
                    || outcome.ratio().zip(*recorded).is_some_and(|(now, was)| was.trails(now));
                if is_better {
                    effect.improve(Some(source), rule, *recorded, Some(outcome.value.to_string()));
                }
                effect.accepted += usize::from(!outcome.passed && excuse(outcome, *recorded));
            }
        }
        if !verdict.partial && verdict.since.is_none() {
            for (source, rules) in &self.failures {
                let gone =
                    rules.iter().filter(|(rule, _)| !judged.contains(&(source, rule.as_str())));
                gone.for_each(|(rule, recorded)| {
                    effect.improve(Some(source), rule, *recorded, None)
                });
            }
        }
        if let Some((recorded, (now, _))) = self.global.zip(verdict.global.as_ref()) {
            effect.global_accepted = verdict.misses_global_minimum() && !recorded.beats(*now);
            effect.accepted += usize::from(effect.global_accepted);
            if recorded.trails(*now) {
                effect.improve(None, GLOBAL, Some(recorded), Some(now.to_string()));
            }
        }
        effect
    }
}

/// Turns a failure into a pass if it is no worse than recorded, and says whether it did.
fn excuse(outcome: &mut Outcome, recorded: Option<Figure>) -> bool {
    match (outcome.ratio(), recorded) {
        (Some(now), Some(was)) if was.beats(now) => {
            let worse = format!(", and worse than the baseline's {}", was.ratio());
            outcome.error.iter_mut().for_each(|error| error.push_str(&worse));
        }
        (Some(_), Some(_)) | (None, None) => {
            outcome.passed = true;
            outcome.baselined = outcome.error.take();
        }
        // An entry of the wrong shape cannot show that nothing got worse.
        _ => {}
    }
    outcome.passed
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
        Some(Self { covered: ratio.covered(), total: NonZeroU64::new(ratio.total())? })
    }

    fn ratio(self) -> Ratio {
        Ratio::new(self.covered, self.total.get()).unwrap_or(Ratio::ZERO)
    }

    fn beats(self, other: Ratio) -> bool {
        self.ratio().compare(other).is_gt()
    }

    fn trails(self, other: Ratio) -> bool {
        self.ratio().compare(other).is_lt()
    }
}
