//! The result of a check. Its JSON is `parity check --format json`.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::baseline::BaselineEffect;
use super::changes::Since;
use super::measure::Measure;
use super::rules::Outcome;
use crate::config::RuleName;
use crate::formats::coverage::model::TestName;
use crate::formats::mutants::Mutant;
use crate::{Diagnostic, ProjectPath, Ratio, Threshold};

/// Whether each source, and the project, meets its rules.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Verdict {
    pub(crate) passed: bool,
    /// The percentage of all measured lines that ran, test code aside. Null if nothing was measured.
    pub(crate) global_coverage: Option<serde_json::Number>,
    pub(crate) min_coverage_global: Option<serde_json::Number>,
    pub(crate) structures: Vec<StructureVerdict>,
    /// Files that no rule accounts for: `unjudged-code`, `unrun-test` and, with `--since`,
    /// `unchanged-failure`. With `strict` in the config, each fails the check.
    pub(crate) notices: Vec<Diagnostic>,
    /// With `--since`: each way in which the branch makes the check easier to pass.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) loosened: Vec<Diagnostic>,
    #[serde(skip)]
    pub(crate) is_strict: bool,
    /// Whether the coverage tells a source's own tests from the others.
    #[serde(skip)]
    pub(super) names_tests: bool,
    /// The names in the coverage that count as tests.
    #[serde(skip)]
    pub(crate) tests: BTreeSet<TestName>,
    /// With `--allow-stale`: why the reports would otherwise have been refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) stale: Option<String>,
    /// With `--since`. The structures then hold only the sources that a change touches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) since: Option<Since>,
    /// Where the project has a `parity-baseline.json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) baseline: Option<BaselineEffect>,
    #[serde(skip)]
    pub(super) new_baseline: Option<Vec<u8>>,
    #[serde(skip)]
    pub(crate) global: Option<(Ratio, Option<Threshold>)>,
    /// Only some tests ran, so only what they alone decide was judged.
    #[serde(skip)]
    pub(crate) partial: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct StructureVerdict {
    pub(crate) name: String,
    pub(crate) source_path: String,
    pub(crate) test_path: String,
    pub(crate) files: Vec<FileVerdict>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct FileVerdict {
    pub(crate) source: ProjectPath,
    /// The first own test, or where one is expected.
    pub(crate) test: String,
    /// Every own test that exists.
    pub(crate) tests: Vec<ProjectPath>,
    pub(crate) passed: bool,
    /// By the rule's name, in the order of the config.
    #[serde(serialize_with = "as_object")]
    #[schemars(with = "BTreeMap<String, Outcome>")]
    pub(crate) rules: Vec<(RuleName, Outcome)>,
    /// For a file that fails, and for each file of `parity test FILE...`: the lines that its own
    /// tests miss. Where the coverage names no tests, those that all tests miss.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) missed_lines: Option<Vec<u32>>,
    /// With `--show-tests`: every test that runs a line of the file, its own first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) covered_by: Option<Vec<String>>,
    #[serde(skip)]
    pub(crate) measure: Measure,
    /// How many statements it has, where it has an outline.
    #[serde(skip)]
    pub(super) statements: Option<u32>,
    /// Those of the last `parity mutate`, if they still hold.
    #[serde(skip)]
    pub(crate) mutants: Vec<Mutant>,
}

impl Verdict {
    pub fn passed(&self) -> bool {
        self.passed
    }

    /// With [`super::CheckOptions::update_baseline`]: the file that the verdict assumes is written.
    pub fn new_baseline(&self) -> Option<&[u8]> {
        self.new_baseline.as_deref()
    }

    /// Whatever a baseline says.
    pub(crate) fn misses_global_minimum(&self) -> bool {
        matches!(&self.global, Some((ratio, Some(minimum))) if !ratio.meets(minimum))
    }

    /// Draws the conclusions from the rules' outcomes.
    pub(super) fn conclude(&mut self) {
        for file in self.structures.iter_mut().flat_map(|structure| &mut structure.files) {
            file.passed = file.rules.iter().all(|(_, outcome)| outcome.passed);
            file.missed_lines = (!file.passed || self.partial).then(|| file.measure.missed.clone());
        }
        self.passed = !self.fails_globally()
            && !self.fails_by_notices()
            && self.files().all(|file| file.passed);
    }

    /// Adds the share of caught mutants, which fails nothing here, to each structure that has any.
    pub(super) fn show_mutants(&mut self, fresh: &BTreeMap<ProjectPath, Vec<Mutant>>) {
        let structures = self
            .structures
            .iter_mut()
            .filter(|one| one.files.iter().any(|file| fresh.contains_key(&file.source)));
        for file in structures.flat_map(|structure| &mut structure.files) {
            file.mutants = fresh.get(&file.source).cloned().unwrap_or_default();
            file.rules.push((
                RuleName::CaughtMutants,
                Outcome::of_ratio("", Mutant::share(&file.mutants), None),
            ));
        }
    }

    pub(crate) fn fails_globally(&self) -> bool {
        self.misses_global_minimum()
            && !self.baseline.as_ref().is_some_and(|baseline| baseline.global_accepted)
    }

    pub(crate) fn fails_by_notices(&self) -> bool {
        self.is_strict && !self.notices.is_empty()
    }

    /// Each source's Match, where one with no test has 0%.
    pub(crate) fn matches(&self) -> impl Iterator<Item = (Ratio, &ProjectPath)> {
        let measured = self.files().filter(|file| self.names_tests && file.measure.all.is_some());
        measured.map(|file| (file.measure.own.unwrap_or(Ratio::ZERO), &file.source))
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &FileVerdict> {
        self.structures.iter().flat_map(|structure| &structure.files)
    }
}

impl FileVerdict {
    pub(crate) fn outcome(&self, rule: &RuleName) -> Option<&Outcome> {
        self.rules.iter().find(|(name, _)| name == rule).map(|(_, outcome)| outcome)
    }

    pub(crate) fn is_baselined(&self) -> bool {
        self.passed && self.rules.iter().any(|(_, outcome)| outcome.baselined.is_some())
    }
}

/// What stands in for a [`Verdict`] when none could be reached.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Refusal {
    /// Always false.
    passed: bool,
    /// Its `message` starts with the file and the place, where there are any.
    error: Diagnostic,
}

impl From<Diagnostic> for Refusal {
    fn from(mut error: Diagnostic) -> Self {
        error.message = error.to_string().into();
        Self { passed: false, error }
    }
}

/// A whole number is written without a fraction, as the PHP tool does.
pub(crate) fn number(value: f64) -> Option<serde_json::Number> {
    if value.fract() == 0.0 {
        Some((value as u64).into())
    } else {
        serde_json::Number::from_f64(value)
    }
}

fn as_object<S: Serializer>(
    rules: &[(RuleName, Outcome)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(rules.iter().map(|(name, outcome)| (name, outcome)))
}
