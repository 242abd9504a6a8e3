//! Judges each source by its structure's rules.

use std::collections::BTreeSet;

use super::layout::Source;
use super::measure::Measurer;
use super::rules::{Facts, Rule};
use super::verdict::{FileVerdict, StructureVerdict, Verdict, number};
use super::{Layout, staleness};
use crate::artifact::Reading;
use crate::config::{Key, Structure};
use crate::render::terminal::{count, some_of};
use crate::{Diagnostic, Problems, ProjectPath};

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// Lists the tests that cover each file.
    pub show_tests: bool,
    /// Makes stale reports a warning instead of an error.
    pub allow_stale: bool,
    /// Says that only these test files ran. Just their sources are judged, and only by the rules
    /// that do not depend on other tests.
    pub only_tests: Option<BTreeSet<ProjectPath>>,
}

pub fn check(
    layout: &Layout<'_>,
    reading: &Reading,
    options: &CheckOptions,
    problems: &mut Problems,
) -> Result<Verdict, Diagnostic> {
    let recorded = reading.evidence.as_ref().and_then(|evidence| evidence.snapshot.as_ref());
    if let Some(changes) =
        recorded.map(|recorded| staleness::changes(layout, recorded)).transpose()?.flatten()
    {
        let message = format!("the reports are stale: {changes}");
        if !options.allow_stale {
            let help = "run `parity test` again, or pass --allow-stale to judge by the old reports";
            return Err(Diagnostic::error("stale-reports", message).with_help(help));
        }
        problems.push(Diagnostic::warning("stale-reports", message));
    }

    let judge =
        Judge { layout, measurer: Measurer::new(layout, &reading.coverage, problems), options };
    let mut structures = Vec::new();
    for (structure, sources) in layout.structures() {
        let verdict = judge.structure(structure, sources, problems)?;
        structures.extend(Some(verdict).filter(|verdict| !verdict.files.is_empty()));
    }

    let partial = options.only_tests.is_some();
    let minimum = layout.config.min_coverage_global.clone().filter(|_| !partial);
    let global = judge.measurer.global().filter(|_| !partial);
    if minimum.is_some() && global.is_none() {
        let error = Diagnostic::error(
            "no-global-coverage",
            "the coverage counts no executable line outside the tests",
        );
        return Err(layout.config.blame(&Key::default().child("min_coverage_global"), error));
    }
    let mut verdict = Verdict {
        passed: global.zip(minimum.as_ref()).is_none_or(|(global, minimum)| global.meets(minimum)),
        global_coverage: global.and_then(|global| number(global.percent(minimum.as_ref()))),
        min_coverage_global: minimum.as_ref().and_then(|minimum| number(minimum.to_number())),
        structures,
        global: global.map(|global| (global, minimum)),
        partial,
    };
    verdict.passed = verdict.passed && verdict.files().all(|file| file.passed);
    if !partial && verdict.files().all(|file| file.measure.all.is_none()) {
        let message =
            "the coverage gives no source an executable line, so there is nothing to check";
        return Err(Diagnostic::error("nothing-to-check", message)
            .with_help("is the runner's coverage driver on?"));
    }
    problems.extend(unmeasured(&verdict));
    Ok(verdict)
}

struct Judge<'a> {
    layout: &'a Layout<'a>,
    measurer: Measurer<'a>,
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
        for source in sources {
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
        if self.measurer.names_tests() {
            for added in [Rule::MatchedCoverage(None), Rule::Attribution] {
                if !rules.iter().any(|rule| rule.name() == added.name()) {
                    rules.push(added);
                }
            }
        } else if rules.iter().any(|rule| matches!(rule, Rule::MatchedCoverage(Some(_)))) {
            let message =
                "a `matched-coverage` minimum needs coverage that names tests, and this names none";
            let help = "run `parity test`, or point `coverage_xml` at PHPUnit XML or coverage.py JSON with contexts";
            let error = Diagnostic::error("no-attribution", message).with_help(help);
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
        let measure = self.measurer.measure(source);
        let facts = Facts {
            project: self.layout.project,
            settings: &structure.settings,
            source,
            measure: &measure,
        };
        let rules = rules.iter().map(|rule| Ok((rule.name(), rule.judge(&facts)?)));
        let rules: Vec<_> = rules.collect::<Result<_, Diagnostic>>()?;
        let passed = rules.iter().all(|(_, outcome)| outcome.passed);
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
            passed,
            rules,
            missed_lines: (!passed || self.options.only_tests.is_some())
                .then(|| measure.missed.clone()),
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
