//! Judges each source by its structure's rules.

use std::collections::BTreeSet;

use super::baseline::Baseline;
use super::layout::Source;
use super::measure::Measurer;
use super::near_miss::Strays;
use super::rules::Facts;
use super::verdict::{FileVerdict, StructureVerdict, Verdict, number};
use super::{Changes, Layout, overrun, staleness};
use crate::base::words::{count, some_of};
use crate::config::{Key, Rule, Structure};
use crate::formats::artifact::Reading;
use crate::{Diagnostic, Problems, ProjectPath};

pub(super) const NAMING_COVERAGE: &str =
    "run `parity test`, or point `coverage_xml` at PHPUnit XML or coverage.py JSON with contexts";

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// Lists the tests that cover each file.
    pub show_tests: bool,
    /// Accepts reports that are stale, or that a later run failed to replace. The verdict says so.
    pub allow_stale: bool,
    /// Says that only these test files ran. Just their sources are judged, and only by the rules
    /// that do not depend on other tests.
    pub only_tests: Option<BTreeSet<ProjectPath>>,
    /// Judges only the sources that these changes touch, and their changed lines.
    pub changes: Option<Changes>,
    /// Accepts today's failures in place of those that the project's baseline records.
    pub update_baseline: bool,
}

impl CheckOptions {
    /// Finds now what would stop the check after a long run of tests.
    pub fn foresee(&self, layout: &Layout<'_>) -> Result<(), Diagnostic> {
        if self.update_baseline { Ok(()) } else { Baseline::read(layout.project).map(drop) }
    }
}

/// Judges coverage that the caller has read. [`crate::Workspace::check`] also finds and reads it.
pub fn check(
    layout: &Layout<'_>,
    reading: &Reading,
    options: &CheckOptions,
    problems: &mut Problems,
) -> Result<Verdict, Diagnostic> {
    let partial = options.only_tests.is_some();
    if options.update_baseline && (partial || options.changes.is_some()) {
        let message = "--update-baseline needs a check of every source, with every test";
        return Err(Diagnostic::error("invalid-argument", message));
    }
    // A test that is named may run though no structure would run it.
    let stale = match partial {
        true => None,
        false => staleness::require_fresh(layout, reading, options.allow_stale, problems)?,
    };
    if stale.is_none() {
        problems.extend(overrun::find(layout, &reading.coverage));
    }

    let measurer = Measurer::new(layout, &reading.coverage, problems);
    if !partial && layout.sources.iter().flatten().all(|source| measurer.lists_as_empty(source)) {
        let message =
            "the coverage gives no source an executable line, so there is nothing to check";
        return Err(Diagnostic::error("nothing-to-check", message)
            .with_help("is the runner's coverage driver on?"));
    }
    let judge = Judge { layout, measurer, strays: Strays::of(layout), options };
    let mut structures = Vec::new();
    for (structure, sources) in layout.structures() {
        let verdict = judge.structure(structure, sources, problems)?;
        structures.extend(Some(verdict).filter(|verdict| !verdict.files.is_empty()));
    }

    let minimum = layout.config.min_coverage_global.clone().filter(|_| !partial);
    let global = judge.measurer.global().filter(|_| !partial);
    let lack = match judge.measurer.weightless().filter(|_| reading.coverage.stated.is_none()) {
        Some(path) => {
            Some(format!("the coverage gives `{path}` a percentage but no count of lines"))
        }
        None => global
            .is_none()
            .then(|| "the coverage counts no executable line outside the tests".to_owned()),
    };
    if let Some(lack) = lack.filter(|_| minimum.is_some()) {
        let error = Diagnostic::error("no-global-coverage", lack);
        return Err(layout.config.blame(&Key::default().child("min_coverage_global"), error));
    }
    let mut verdict = Verdict {
        passed: false,
        global_coverage: global.and_then(|global| number(global.percent(minimum.as_ref()))),
        min_coverage_global: minimum.as_ref().and_then(|minimum| number(minimum.to_number())),
        structures,
        stale,
        global: global.map(|global| (global, minimum)),
        partial,
        since: options.changes.as_ref().map(|changes| changes.since.clone()),
        baseline: None,
        new_baseline: None,
    };
    let baseline = if options.update_baseline {
        Some(Baseline::of(&verdict))
    } else {
        Baseline::read(layout.project)?
    };
    verdict.new_baseline =
        baseline.as_ref().filter(|_| options.update_baseline).map(Baseline::to_bytes);
    verdict.baseline = baseline.map(|baseline| baseline.apply(&mut verdict));
    verdict.conclude();
    problems.extend(unmeasured(&verdict));
    Ok(verdict)
}

struct Judge<'a> {
    layout: &'a Layout<'a>,
    measurer: Measurer<'a>,
    strays: Strays<'a>,
    options: &'a CheckOptions,
}

impl Judge<'_> {
    fn structure(
        &self,
        structure: &Structure,
        sources: &[Source<'_>],
        problems: &mut Problems,
    ) -> Result<StructureVerdict, Diagnostic> {
        let rules = self.rules(structure)?;
        let mut files = Vec::new();
        let changes = self.options.changes.as_ref();
        let is_judged = |source: &&Source<'_>| {
            changes.is_none_or(|changes| changes.touch(self.layout.project, structure, source))
        };
        for source in sources.iter().filter(is_judged) {
            if let Some(ran) = &self.options.only_tests {
                let left_out: Vec<_> =
                    source.tests.iter().filter(|test| !ran.contains(**test)).collect();
                if left_out.len() == source.tests.len() {
                    continue;
                }
                if !left_out.is_empty() {
                    let message =
                        format!("its Match leaves out {}, which did not run", some_of(left_out));
                    let warning =
                        Diagnostic::warning("partial-match", message).in_file(source.path);
                    problems.push(warning.with_help("name the source to run all of its tests"));
                }
            }
            files.push(self.file(structure, &rules, source)?);
        }
        Ok(StructureVerdict {
            name: structure.name.clone(),
            source_path: structure.source_folder.to_string(),
            test_path: structure.test_folder.to_string(),
            files,
        })
    }

    /// The structure's rules, fitted to what the coverage can tell.
    fn rules(&self, structure: &Structure) -> Result<Vec<Rule>, Diagnostic> {
        let mut rules = structure.rules.clone();
        let has_changes = self.options.changes.is_some();
        let needs_names = |rule: &&Rule| match rule {
            Rule::MatchedCoverage(minimum) => minimum.is_some(),
            Rule::ChangedCoverage(minimum) => minimum.is_some() && has_changes,
            _ => false,
        };
        if self.measurer.names_tests() {
            let changed = has_changes.then_some(Rule::ChangedCoverage(None));
            for added in [Some(Rule::MatchedCoverage(None)), changed, Some(Rule::Attribution)]
                .into_iter()
                .flatten()
            {
                if !rules.iter().any(|rule| rule.name() == added.name()) {
                    rules.push(added);
                }
            }
        } else if let Some(rule) = rules.iter().find(needs_names) {
            let message = format!(
                "a `{}` minimum needs coverage that names tests, and this names none",
                rule.name()
            );
            let error = Diagnostic::error("no-attribution", message).with_help(NAMING_COVERAGE);
            return Err(self.layout.config.blame(&structure.matched_minimum_key, error));
        }
        if self.options.only_tests.is_some() {
            rules.retain(|rule| !rule.needs_every_test());
        }
        Ok(rules)
    }

    fn file(
        &self,
        structure: &Structure,
        rules: &[Rule],
        source: &Source<'_>,
    ) -> Result<FileVerdict, Diagnostic> {
        let changes = self.options.changes.as_ref().filter(|_| self.measurer.names_tests());
        let measure =
            self.measurer.measure(source, changes.and_then(|changes| changes.lines(source.path)));
        let facts = Facts {
            project: self.layout.project,
            settings: &structure.settings,
            source,
            measure: &measure,
            strays: &self.strays,
        };
        let rules = rules.iter().map(|rule| Ok((rule.name(), rule.judge(&facts)?)));
        let rules: Vec<_> = rules.collect::<Result<_, Diagnostic>>()?;
        let names = measure.own_tests.iter().chain(&measure.other_tests);
        Ok(FileVerdict {
            source: source.path.clone(),
            test: source
                .tests
                .first()
                .map(ToString::to_string)
                .or(source.missing_test.clone())
                .unwrap_or_default(),
            tests: source.tests.iter().copied().cloned().collect(),
            passed: false,
            rules,
            missed_lines: None,
            covered_by: self.options.show_tests.then(|| names.map(ToString::to_string).collect()),
            measure,
        })
    }
}

fn unmeasured(verdict: &Verdict) -> Option<Diagnostic> {
    let sources: BTreeSet<_> =
        verdict.files().filter(|file| !file.measure.mentioned).map(|file| &file.source).collect();
    let message = format!(
        "the coverage never mentions {}, shown as 0% and left out of the global figure: {}",
        count(sources.len(), "source"),
        some_of(&sources),
    );
    let help =
        "make the runner report files that no test loads, or list them in `settings.exclude`";
    (!sources.is_empty())
        .then(|| Diagnostic::warning("unmeasured-sources", message).with_help(help))
}
