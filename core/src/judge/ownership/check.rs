//! The steps of a check, from coverage to a verdict on the project.

use std::collections::BTreeSet;

use super::baseline::{Baseline, BaselineEffect};
use super::measure::Measurer;
use super::rules::custom;
use super::sources::Judge;
use super::verdict::{FileVerdict, StructureVerdict, Verdict, number};
use super::{Changes, Layout, loosening, notices, overrun, proposals, reach, staleness};
use crate::base::words::{count, some_of};
use crate::config::{Key, RuleName, Structure};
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
    /// With `only_tests`: the files and folders that the user named. A source among them is
    /// judged even if it has no test to run.
    #[doc(hidden)]
    pub named: Vec<ProjectPath>,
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
    let baseline = if options.update_baseline { None } else { Baseline::read(layout.project)? };
    let judge = Judge::new(layout, reading, measurer, options, baseline.is_some());
    let mut judged = Vec::new();
    for (structure, sources) in layout.structures() {
        judged.push((structure, judge.structure(structure, sources, problems)?));
    }
    if !partial {
        custom::run(layout, &mut judged)?;
    }
    let (unparsed, trusted): (BTreeSet<_>, _) =
        taken_on_trust(&judged).partition(|source| judge.outlines.has_failed(source));
    let unparsed = unparsed.into_iter().filter(|source| !judge.only_declares(source));
    let unparsed: Vec<_> = unparsed.map(notices::unparsed).collect();
    problems.extend(no_outline(&trusted));
    let (structures, mut untouched) = split_by_change(layout, judged, options.changes.as_ref());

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
        notices: Vec::new(),
        loosened: Vec::new(),
        is_strict: layout.config.is_strict,
        names_tests: judge.measurer.names_tests(),
        tests: judge.measurer.tests(),
        global: global.map(|global| (global, minimum)),
        partial,
        since: options.changes.as_ref().map(|changes| changes.since.clone()),
        baseline: None,
        new_baseline: None,
    };
    let baseline =
        baseline.or_else(|| options.update_baseline.then(|| Baseline::of(layout, &verdict)));
    verdict.new_baseline =
        baseline.as_ref().filter(|_| options.update_baseline).map(Baseline::to_bytes);
    if let Some(baseline) = &baseline {
        verdict.baseline = Some(baseline.apply(&mut verdict, options.changes.as_ref()));
        untouched.iter_mut().for_each(|file| baseline.excuse(file, &mut BaselineEffect::default()));
    }
    if !partial {
        let unaccounted = layout.unaccounted(|path| reading.coverage.files.contains_key(path));
        verdict.notices.extend(unaccounted.into_iter().map(|(_, notice)| notice));
        verdict.notices.extend(untouched.iter().filter_map(notices::unchanged_failure));
        verdict.notices.extend(unparsed);
        verdict.notices.sort_by_key(|notice| notice.code);
    }
    if let Some(changes) = &options.changes {
        verdict.loosened =
            loosening::find(layout, changes, baseline.as_ref(), &reading.coverage, &judge.outlines);
    }
    let has_proposal = proposals::has_proposal(layout, reading);
    for file in verdict
        .structures
        .iter_mut()
        .flat_map(|structure| &mut structure.files)
        .filter(|file| file.tests.is_empty())
    {
        let failing = file
            .rules
            .iter_mut()
            .find(|(rule, outcome)| *rule == RuleName::TestExists && !outcome.passed);
        if let Some((_, outcome)) = failing.filter(|_| {
            !partial && layout.own_tests(&file.source).is_empty() && has_proposal(&file.source)
        }) {
            outcome.explain("; other tests run it, and `parity pair` proposes one");
        }
    }
    if !partial && verdict.stale.is_none() {
        verdict.show_mutants(&reach::fresh_mutants(layout, reading, problems));
    }
    verdict.conclude();
    problems.extend(unmeasured(&verdict));
    Ok(verdict)
}

/// The sources that the changes touch, by structure, and the others.
fn split_by_change(
    layout: &Layout<'_>,
    judged: Vec<(&Structure, Vec<FileVerdict>)>,
    changes: Option<&Changes>,
) -> (Vec<StructureVerdict>, Vec<FileVerdict>) {
    let gone = changes.map(|changes| changes.gone(layout.project)).unwrap_or_default();
    let (mut structures, mut untouched) = (Vec::new(), Vec::new());
    for ((structure, mut files), sources) in judged.into_iter().zip(&layout.sources) {
        if let Some(changes) = changes {
            let touched =
                sources.iter().filter(|source| changes.touch(layout, &gone, structure, source));
            let touched: BTreeSet<_> = touched.map(|source| source.path).collect();
            untouched.extend(files.extract_if(.., |file| !touched.contains(&file.source)));
        }
        structures.extend((!files.is_empty()).then(|| StructureVerdict {
            name: structure.name.clone(),
            source_path: structure.source_folder.to_string(),
            test_path: structure.test_folder.to_string(),
            files,
        }));
    }
    (structures, untouched)
}

/// The sources that need no test only because the coverage lists no line of theirs.
fn taken_on_trust<'j>(
    judged: &'j [(&Structure, Vec<FileVerdict>)],
) -> impl Iterator<Item = &'j ProjectPath> {
    let files = judged.iter().flat_map(|(_, files)| files);
    let trusted = files.filter(|file| {
        file.measure.all.is_none() && file.tests.is_empty() && file.statements.is_none()
    });
    trusted.map(|file| &file.source)
}

fn no_outline(sources: &BTreeSet<&ProjectPath>) -> Option<Diagnostic> {
    let message = format!(
        "{} could not be parsed here, and passed with no test on the coverage's word that there is no code: {}",
        count(sources.len(), "source"),
        some_of(sources)
    );
    (!sources.is_empty()).then(|| {
        Diagnostic::warning("no-outline", message)
            .with_help("list those that need no test in `settings.exclude`")
    })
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
