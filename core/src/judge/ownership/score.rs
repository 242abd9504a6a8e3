//! The rule `caught-mutants`: a source's own tests notice enough of the faults that are put into it.
//!
//! A test that asserts nothing covers every line and catches none. Only `parity mutate` judges the
//! rule, and this is its result.

use schemars::JsonSchema;
use serde::Serialize;

use super::baseline::{Baseline, BaselineEffect};
use super::changes::Since;
use super::rules::{Outcome, Value};
use super::{Changes, Layout};
use crate::config::RuleName;
use crate::formats::mutants::Mutant;
use crate::{Diagnostic, ProjectPath, Ratio, Threshold};

/// Whether each source's own tests catch enough of its mutants.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Score {
    pub(crate) passed: bool,
    /// In path order.
    pub(crate) files: Vec<SourceScore>,
    /// The sources in a language that Parity does not mutate, or that it cannot parse.
    pub(crate) not_mutated: Vec<NotMutated>,
    /// With `--since`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) since: Option<Since>,
    /// Where the project has a `parity-baseline.json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) baseline: Option<BaselineEffect>,
    #[serde(skip)]
    new_baseline: Option<Vec<u8>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct SourceScore {
    pub(crate) source: ProjectPath,
    /// Its own tests.
    pub(crate) tests: Vec<ProjectPath>,
    pub(crate) passed: bool,
    /// False where `--since` chose only some of its mutants.
    pub(crate) whole: bool,
    /// The share of `mutants` that its own tests caught, held against the minimum.
    pub(crate) caught: Outcome,
    /// Why it has no score. It then fails, and lists no mutant.
    pub(crate) error: Option<Diagnostic>,
    /// By line.
    pub(crate) mutants: Vec<Mutant>,
    /// With `--since`: the share among the changed statements alone.
    #[serde(skip)]
    pub(crate) changed: Option<Ratio>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct NotMutated {
    pub(crate) source: ProjectPath,
    pub(crate) reason: &'static str,
}

/// What is scored, and against what.
#[derive(Default)]
pub struct ScoreOptions {
    /// Sources, tests that stand for their sources, or folders. With none, every source.
    pub named: Vec<ProjectPath>,
    /// In place of each structure's minimum.
    pub minimum: Option<Threshold>,
    pub changes: Option<Changes>,
    pub update_baseline: bool,
}

impl ScoreOptions {
    /// Two structures can judge one source, and it must meet the minimum of both.
    pub(crate) fn minimum_of<'a>(
        &'a self,
        layout: &Layout<'a>,
        source: &ProjectPath,
    ) -> Option<&'a Threshold> {
        let rules = layout
            .judging(source)
            .filter_map(|(structure, _)| structure.rule(&RuleName::CaughtMutants));
        self.minimum.as_ref().or(rules.filter_map(|rule| rule.minimum()).max())
    }
}

impl SourceScore {
    pub(crate) fn new(
        layout: &Layout<'_>,
        options: &ScoreOptions,
        source: &ProjectPath,
        whole: bool,
        mutants: Result<Vec<Mutant>, Diagnostic>,
    ) -> Self {
        let (caught, error, mutants) = match mutants {
            Ok(mutants) => {
                let minimum = options.minimum_of(layout, source);
                (
                    Outcome::of_ratio("Caught mutants", Mutant::share(&mutants), minimum),
                    None,
                    mutants,
                )
            }
            Err(error) => {
                let outcome =
                    Outcome::fail(Value::NotApplicable, format!("No score: {}", error.message));
                (outcome, Some(error), Vec::new())
            }
        };
        let tests = layout.own_tests(source).into_iter().cloned().collect();
        Self {
            source: source.clone(),
            tests,
            passed: caught.passed,
            whole,
            caught,
            error,
            mutants,
            changed: None,
        }
    }
}

impl Score {
    pub(crate) fn new(
        layout: &Layout<'_>,
        options: &ScoreOptions,
        mut files: Vec<SourceScore>,
        not_mutated: Vec<NotMutated>,
    ) -> Result<Self, Diagnostic> {
        let (mut baseline, mut new_baseline) = (Baseline::read(layout.project)?, None);
        // With no minimum the rule is not judged, so the baseline's entries stay as they are.
        let minimum = |file: &SourceScore| {
            options.minimum_of(layout, &file.source).filter(|_| file.error.is_none())
        };
        if options.update_baseline {
            let updated = baseline.get_or_insert_default();
            files
                .iter()
                .filter(|file| minimum(file).is_some())
                .for_each(|file| updated.record_mutants(&file.source, &file.caught));
            new_baseline = Some(updated.to_bytes());
        }
        let mut effect = BaselineEffect::default();
        for file in files.iter_mut().filter(|file| file.whole) {
            let Some(minimum) = minimum(file) else { continue };
            // Neither the baseline nor the rest of the source makes up for changed statements.
            let changed = Outcome::of_ratio(
                "Caught mutants of the changed statements",
                file.changed,
                Some(minimum),
            );
            match &baseline {
                _ if !changed.passed => {
                    file.caught = Outcome { value: file.caught.value.clone(), ..changed }
                }
                Some(baseline) => {
                    baseline.excuse_mutants(&file.source, &mut file.caught, &mut effect)
                }
                None => {}
            }
            file.passed = file.caught.passed;
        }
        Ok(Self {
            passed: files.iter().all(|file| file.passed),
            files,
            not_mutated,
            since: options.changes.as_ref().map(|changes| changes.since.clone()),
            baseline: baseline.map(|_| effect),
            new_baseline,
        })
    }

    pub fn passed(&self) -> bool {
        self.passed
    }

    /// With [`ScoreOptions::update_baseline`]: the file that the score assumes is written.
    pub fn new_baseline(&self) -> Option<&[u8]> {
        self.new_baseline.as_deref()
    }

    pub(crate) fn mutants(&self) -> impl Iterator<Item = &Mutant> {
        self.files.iter().flat_map(|file| &file.mutants)
    }
}
