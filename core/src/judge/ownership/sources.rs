//! Judges each source by its structure's rules.

use std::collections::BTreeSet;

use super::check::NAMING_COVERAGE;
use super::layout::Source;
use super::measure::{Measure, Measurer};
use super::near_miss::Strays;
use super::outlines::Outlines;
use super::rules::matched_functions::only_defined;
use super::rules::{Facts, Outcome, Value};
use super::{CheckOptions, FileVerdict, Layout};
use crate::base::words::some_of;
use crate::config::{Rule, RuleName, Structure};
use crate::formats::artifact::Reading;
use crate::formats::coverage::model::Details;
use crate::source::declarations::only_declares;
use crate::source::php_links::is_php;
use crate::{Diagnostic, Problems, ProjectPath};

pub(super) struct Judge<'a> {
    layout: &'a Layout<'a>,
    pub(super) measurer: Measurer<'a>,
    pub(super) outlines: Outlines<'a>,
    strays: Strays<'a>,
    /// The test files in which no case ran.
    idle: BTreeSet<&'a ProjectPath>,
    options: &'a CheckOptions,
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        layout: &'a Layout<'a>,
        reading: &'a Reading,
        measurer: Measurer<'a>,
        options: &'a CheckOptions,
        has_baseline: bool,
    ) -> Self {
        // Parsing is the slowest step, so only the sources whose verdict it can change are parsed.
        let needs_outline = |structure: &Structure, source: &Source<'_>| {
            let ratio = measurer.file(source).map(|file| file.ratio());
            structure.rule(&RuleName::MatchedFunctions).is_some()
                || ratio == Some(None)
                || (ratio.is_none() && (has_baseline || options.update_baseline))
                || (layout.config.skips_declarations && !measurer.is_run_by_own_test(source))
                || options
                    .changes
                    .as_ref()
                    .is_some_and(|changes| changes.lines(source.path).is_some())
        };
        let sources = layout.structures().flat_map(|(structure, sources)| {
            sources.iter().filter(move |source| needs_outline(structure, source))
        });
        let outlines =
            Outlines::new(layout, reading.evidence.as_ref(), sources.map(|source| source.path));
        let reports = reading.evidence.iter().flat_map(|evidence| &evidence.reports);
        let idle = reports
            .filter(|report| report.ran_no_case)
            .filter_map(|report| report.file.as_ref())
            .collect();
        Self { layout, measurer, outlines, strays: Strays::of(layout), idle, options }
    }

    pub(super) fn structure(
        &self,
        structure: &Structure,
        sources: &[Source<'_>],
        problems: &mut Problems,
    ) -> Result<Vec<FileVerdict>, Diagnostic> {
        let details = || {
            sources
                .iter()
                .filter_map(|source| self.measurer.file(source))
                .flat_map(|file| file.details.values())
        };
        let tells_functions = details().any(|one: &Details| !one.functions.is_empty());
        let tells = |rule: &RuleName| match rule {
            RuleName::MatchedFunctions => {
                tells_functions
                    || sources.iter().any(|source| self.outlines.get(source.path).is_some())
            }
            RuleName::MatchedBranches => details().any(|one| !one.branches.is_empty()),
            _ => true,
        };
        // Where no test of the structure runs anything, its sources fail by that alone.
        let has_run = sources.iter().any(|source| {
            !source.tests.is_empty()
                && self.measurer.file(source).is_some_and(|file| !file.tests.is_empty())
        });
        let rules = self.rules(structure, |rule| {
            !has_run || self.options.only_tests.is_some() || tells(rule)
        })?;
        let judged = sources.iter().filter(|source| self.is_judged(source, problems));
        judged.map(|source| self.file(structure, &rules, source, tells_functions)).collect()
    }

    fn is_judged(&self, source: &Source<'_>, problems: &mut Problems) -> bool {
        // A folder or a glob also gives tests to a file in which there is nothing for them to run.
        if self.layout.config.skips_declarations
            && !self.measurer.is_run_by_own_test(source)
            && self.only_declares(source.path)
        {
            return false;
        }
        let Some(ran) = &self.options.only_tests else { return true };
        let left_out: Vec<_> = source.tests.iter().filter(|test| !ran.contains(**test)).collect();
        if source.tests.is_empty() {
            return self.options.named.iter().any(|named| named.holds(source.path));
        } else if !left_out.is_empty() && left_out.len() < source.tests.len() {
            let message = format!("its Match leaves out {}, which did not run", some_of(&left_out));
            let warning = Diagnostic::warning("partial-match", message).in_file(source.path);
            problems.push(warning.with_help("name the source to run all of its tests"));
        }
        left_out.len() < source.tests.len()
    }

    /// The scanner must say so, and the parser must not have found a function that it missed.
    pub(super) fn only_declares(&self, source: &ProjectPath) -> bool {
        self.outlines.get(source).is_none_or(|outline| outline.functions.is_empty())
            && self.layout.project.read_text(source).is_ok_and(|text| only_declares(source, &text))
    }

    /// The structure's rules, fitted to what the coverage `tells`.
    fn rules(
        &self,
        structure: &Structure,
        tells: impl Fn(&RuleName) -> bool,
    ) -> Result<Vec<Rule>, Diagnostic> {
        let (mut rules, has_changes) = (structure.rules.clone(), self.options.changes.is_some());
        rules.retain(|rule| rule.name() != RuleName::CaughtMutants);
        let is_about_own_tests = |name: &RuleName| {
            *name != RuleName::MinimumCoverage
                && (has_changes || *name != RuleName::ChangedCoverage)
        };
        let gates = rules.iter().filter(|rule| rule.minimum().is_some()).map(Rule::name);
        for name in gates.filter(is_about_own_tests) {
            let error = if !self.measurer.names_tests() {
                let message = format!(
                    "a `{name}` minimum needs coverage that names tests, and this names none"
                );
                Diagnostic::error("no-attribution", message).with_help(NAMING_COVERAGE)
            } else if !tells(&name) {
                let message = format!(
                    "a `{name}` minimum needs each test's functions and branches, and this coverage lacks them"
                );
                Diagnostic::error("no-details", message).with_help("switch them on in the runner, as with --cov-branch in pytest's `args`, and run `parity test`; if it cannot record them, remove the minimum")
            } else {
                continue;
            };
            return Err(self.layout.config.blame(&structure.key_of(&name), error));
        }
        if self.measurer.names_tests() {
            let changed = has_changes.then_some(Rule::ChangedCoverage(None));
            let shown = [Some(Rule::MatchedCoverage(None)), changed, Some(Rule::Attribution)];
            rules.extend(
                shown.into_iter().flatten().filter(|rule| structure.rule(&rule.name()).is_none()),
            );
        }
        // `min_changed_coverage` would otherwise give every table an empty column.
        rules.retain(|rule| {
            has_changes || structure.lists_rules || rule.name() != RuleName::ChangedCoverage
        });
        rules.retain(|rule| self.options.only_tests.is_none() || !rule.needs_every_test());
        Ok(rules)
    }

    fn file(
        &self,
        structure: &Structure,
        rules: &[Rule],
        paired: &Source<'_>,
        tells_functions: bool,
    ) -> Result<FileVerdict, Diagnostic> {
        let (idle_tests, tests): (Vec<_>, _) =
            paired.tests.iter().partition(|test| self.idle.contains(**test));
        let source = &Source { tests, ..paired.clone() };
        let changes = self.options.changes.as_ref().filter(|_| self.measurer.names_tests());
        let outline = self.outlines.get(source.path);
        let mut measure = self.measurer.measure(
            source,
            changes.and_then(|changes| changes.lines(source.path)),
            outline,
        );
        let unmeasured = Measure::default();
        let facts = Facts {
            project: self.layout.project,
            settings: &structure.settings,
            source,
            measure: &unmeasured,
            strays: &self.strays,
            file: self.measurer.file(source).filter(|_| measure.mentioned),
            outline,
            idle_tests: &idle_tests,
            tells_functions,
        };
        if measure.changed.is_some() {
            for (lines, title) in only_defined(&Facts { measure: &measure, ..facts }) {
                measure
                    .changed
                    .iter_mut()
                    .for_each(|changed| changed.discount(lines, title.clone()));
            }
        }
        let facts = Facts { measure: &measure, ..facts };
        let needs_no_link = structure.links_by_default && !is_php(source.path.as_str());
        let rules = rules.iter().map(|rule| match rule {
            Rule::CoverageLink(_) if needs_no_link => {
                Ok((rule.name(), Outcome::pass(Value::NotApplicable)))
            }
            _ => Ok((rule.name(), rule.judge(&facts)?)),
        });
        let rules: Vec<_> = rules.collect::<Result<_, Diagnostic>>()?;
        let names = measure.own_tests.iter().chain(self.measurer.other_tests(source));
        let first_test = source.tests.first().or(idle_tests.first()).map(ToString::to_string);
        Ok(FileVerdict {
            source: source.path.clone(),
            test: first_test.or(source.missing_test.clone()).unwrap_or_default(),
            tests: source.tests.iter().copied().cloned().collect(),
            passed: false,
            rules,
            missed_lines: None,
            covered_by: self.options.show_tests.then(|| names.map(ToString::to_string).collect()),
            statements: outline.map(|outline| outline.statements),
            mutants: Vec::new(),
            measure,
        })
    }
}
