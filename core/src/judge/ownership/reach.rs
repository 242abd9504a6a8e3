//! What each test file ran, and so what the results of a source's mutants depend on.

use std::collections::{BTreeMap, BTreeSet};

use super::{Layout, staleness};
use crate::base::folder::Subfolder;
use crate::base::json;
use crate::formats::artifact::Reading;
use crate::formats::coverage::model::FileCoverage;
use crate::formats::mutants::{Mutant, MutantRecord};
use crate::formats::per_test::Evidence;
use crate::formats::per_test::evidence::ReportEvidence;
use crate::source::imports::named_by;
use crate::source::language::Language;
use crate::{Diagnostic, Digest, Problems, ProjectPath, Snapshot};

/// Fresh reports of `parity test`, by test file.
pub(crate) struct Reach<'a> {
    pub(crate) layout: &'a Layout<'a>,
    reading: &'a Reading,
    pub(crate) evidence: &'a Evidence,
    pub(crate) snapshot: &'a Snapshot,
    /// By their names in the coverage. A file in which no case ran is left out.
    tests: BTreeMap<&'a str, TestReach<'a>>,
    helpers: Digest,
    /// The digest of all sources, for each language in which a test can use a file and run no line of it.
    compiled: BTreeMap<Language, Digest>,
}

pub(crate) struct TestReach<'a> {
    pub(crate) file: &'a ProjectPath,
    pub(crate) report: &'a ReportEvidence,
    /// The files of which it runs a line.
    pub(crate) runs: Vec<&'a ProjectPath>,
    /// Itself, and the test files whose code it may use.
    pub(crate) code: BTreeSet<&'a ProjectPath>,
    digest: Digest,
}

/// A test that runs lines of one source.
pub(crate) struct SourceTest<'r, 'a> {
    pub(crate) test: &'r TestReach<'a>,
    pub(crate) is_own: bool,
    pub(crate) lines: Vec<u32>,
}

impl<'a> Reach<'a> {
    /// `None` unless `parity test` wrote the reports. The caller has found them fresh.
    pub(crate) fn of(layout: &'a Layout<'a>, reading: &'a Reading) -> Option<Self> {
        let evidence = reading.evidence.as_ref()?;
        let snapshot = evidence.snapshot.as_ref()?;
        let mut runs = BTreeMap::<&str, Vec<_>>::new();
        for (path, file) in &reading.coverage.files {
            file.tests.names().for_each(|name| runs.entry(name).or_default().push(path));
        }
        let named = named_tests(layout);
        let ran = evidence.reports.iter().filter(|report| !report.ran_no_case);
        let tests = ran.filter_map(|report| {
            let (file, runs) =
                (report.file.as_ref()?, runs.remove(&*report.test).unwrap_or_default());
            let (mut code, mut waiting) = (BTreeSet::new(), vec![file]);
            while let Some(test) = waiting.pop() {
                if code.insert(test) {
                    waiting.extend(named.get(test).into_iter().flatten());
                }
            }
            let digest =
                digest_of(&(report.command, snapshot.of(runs.iter().chain(&code).copied())));
            Some((&*report.test, TestReach { file, report, runs, code, digest }))
        });
        let mut compiled = BTreeMap::<_, Vec<_>>::new();
        for source in layout.sources.iter().flatten() {
            compiled.entry(Language::of(source.path)).or_default().push(source.path);
        }
        compiled.retain(|language, _| !language.runs_on_loading());
        let modules = snapshot.of(layout.inline.modules.iter().copied());
        Some(Self {
            tests: tests.collect(),
            helpers: digest_of(&(&evidence.helpers, modules, named_data(layout))),
            compiled: compiled
                .into_iter()
                .map(|(language, paths)| (language, digest_of(&snapshot.of(paths))))
                .collect(),
            layout,
            reading,
            evidence,
            snapshot,
        })
    }

    /// As [`Self::of`], for reports that have not been looked at.
    pub(crate) fn if_fresh(
        layout: &'a Layout<'a>,
        reading: &'a Reading,
    ) -> Result<Self, Diagnostic> {
        staleness::require_fresh(layout, reading, false, &mut Problems::default())?;
        Self::of(layout, reading).ok_or_else(|| {
            Diagnostic::error("no-attribution", "these reports were not written by `parity test`")
        })
    }

    pub(crate) fn coverage(&self, source: &ProjectPath) -> Option<&'a FileCoverage> {
        self.reading.coverage.files.get(source)
    }

    /// Stands for the files that any test may use.
    pub(crate) fn helpers(&self) -> Digest {
        self.helpers
    }

    /// The own tests first, and then the quickest.
    pub(crate) fn tests_of(&self, source: &ProjectPath) -> Vec<SourceTest<'_, 'a>> {
        let own = self.layout.own_tests(source);
        let ran = self.coverage(source).into_iter().flat_map(|file| file.tests.iter());
        let mut tests: Vec<_> = ran
            .filter_map(|(name, lines)| {
                let test = self.tests.get(&**name)?;
                Some(SourceTest {
                    test,
                    is_own: own.contains(&test.file),
                    lines: lines.into_owned(),
                })
            })
            .collect();
        tests.sort_by_key(|one| (!one.is_own, one.test.report.duration_ms));
        tests
    }

    /// Changes with any file that could change a result of the source's mutants.
    pub(crate) fn basis(&self, source: &ProjectPath) -> Digest {
        let names = self.coverage(source).into_iter().flat_map(|file| file.tests.names());
        let tests: Vec<_> =
            names.filter_map(|name| Some(self.tests.get(&**name)?.digest)).collect();
        let compiled = self.compiled.get(&Language::of(source));
        digest_of(&(
            self.snapshot.get(source),
            self.layout.own_tests(source),
            tests,
            self.helpers,
            compiled,
        ))
    }
}

/// The mutants of each source whose results are whole and still hold. The reports must be fresh.
pub(crate) fn fresh_mutants(
    layout: &Layout<'_>,
    reading: &Reading,
    problems: &mut Problems,
) -> BTreeMap<ProjectPath, Vec<Mutant>> {
    let place = ProjectPath::parse(MutantRecord::FOLDER).unwrap_or_default();
    let record = MutantRecord::read(&Subfolder::new(layout.project.folder(), &place));
    let record = record.unwrap_or_else(|cause| {
        let warning = Diagnostic::warning("mutants-ignored", format!("is ignored: {cause}"));
        problems.push(warning.in_file(place).with_help("run `parity mutate` again"));
        None
    });
    let Some((record, reach)) =
        record.and_then(|record| Some((record, Reach::of(layout, reading)?)))
    else {
        return BTreeMap::new();
    };
    let fresh = record
        .sources
        .into_iter()
        .filter(|(path, kept)| kept.is_whole && kept.basis == reach.basis(path));
    fresh
        .map(|(path, kept)| (path, kept.mutants.into_iter().map(|one| one.mutant).collect()))
        .collect()
}

pub(crate) fn digest_of(value: &impl serde::Serialize) -> Digest {
    Digest::of(&json::to_bytes(value))
}

/// For each test file, the others that it names. The test files of a Go package all see each other.
fn named_tests<'a>(layout: &Layout<'a>) -> BTreeMap<&'a ProjectPath, Vec<&'a ProjectPath>> {
    let group = |test: &ProjectPath| match Language::of(test) {
        Language::Go => format!("{}/", test.parent()),
        _ => test.stem().to_owned(),
    };
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for test in layout.running_tests().filter(|test| !layout.inline.holders.contains(test)) {
        groups.entry(group(test)).or_default().push(test);
    }
    let named = |test: &'a ProjectPath| {
        let (text, own) = (layout.project.read_text(test).unwrap_or_default(), group(test));
        let words = text.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c));
        let names = words.flat_map(|word| {
            word.split('.').chain([word]).chain(word.rsplit_once('.').map(|(stem, _)| stem))
        });
        let names: BTreeSet<_> = names.chain(own.ends_with('/').then_some(&*own)).collect();
        (test, names.into_iter().filter_map(|name| groups.get(name)).flatten().copied().collect())
    };
    layout.running_tests().map(named).collect()
}

/// The data files that a source or a test names, wherever they lie.
fn named_data(layout: &Layout<'_>) -> Snapshot {
    let is_data = |path: &&ProjectPath| {
        Language::of(path) == Language::Unknown
            && path.file_name().contains('.')
            && !layout.config.cache.ignore.matches(path.as_str())
    };
    let mut data = Snapshot::default();
    // What cannot be read here cannot be read by a test either.
    for path in
        named_by(layout.project, layout.files(), layout.project.files().iter().filter(is_data))
    {
        let _ = data.record(layout.project, [path]);
    }
    data
}
