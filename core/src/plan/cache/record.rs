//! Puts passes into the cache, and takes their reports out again.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use super::decide::Conditions;
use super::passes::{Cache, Measure, Pass};
use crate::formats::coverage::model::Coverage;
use crate::formats::per_test;
use crate::formats::per_test::details::TestDetails;
use crate::formats::per_test::{SetWriter, TestRun};
use crate::plan::runs::PlannedTest;
use crate::plan::runs::builtin::BuiltInRunner;
use crate::source::language;
use crate::source::skeleton::{Skeleton, read_exactly};
use crate::{Code, Diagnostic, Folder, Project, ProjectPath};

/// The warnings of a report from which files were left out.
const LEFT_OUT: [Code; 3] = [Code::OutsideProject, Code::AmbiguousPath, Code::UndecodablePath];

/// A test that has just passed.
pub struct Passed<'a> {
    pub test: &'a PlannedTest<'a>,
    pub duration_ms: u64,
    pub coverage: &'a Coverage,
    /// Those of reading its coverage.
    pub warnings: &'a [Diagnostic],
    pub junit: Option<&'a [u8]>,
    /// What it printed, or both ends of that.
    pub output: &'a str,
}

impl Cache {
    /// What a per-test folder tells. It has no commands, and its snapshot only sources and tests.
    pub fn of_set(folder: &dyn Folder) -> Result<Self, Diagnostic> {
        let mut evidence = per_test::verified(folder)?;
        let mut cache = Self {
            snapshot: evidence.snapshot.unwrap_or_default(),
            outlines: evidence.outlines,
            ..Self::default()
        };
        let mut measures = BTreeMap::new();
        for report in evidence.reports {
            let Some(test) = report.file else { continue };
            let covered = per_test::covered_lines(folder, &report.path)?;
            let measure = |path: &ProjectPath| {
                *measures.entry(path.clone()).or_insert_with(|| {
                    let digest = cache.snapshot.get(path);
                    let lines = evidence.files.remove(path).unwrap_or_default();
                    cache.measures.add(Measure { path: path.clone(), digest, lines })
                })
            };
            let listing = covered.keys().map(measure).collect();
            let covered =
                covered.values().enumerate().filter(|(_, lines)| !lines.is_empty()).collect();
            let listing = cache.listings.add(listing);
            cache.tests.insert(test, Pass { listing, covered, ..Pass::default() });
        }
        Ok(cache)
    }

    /// How long a test took when it last passed.
    pub fn duration_ms(&self, test: &ProjectPath) -> Option<u64> {
        self.tests.get(test).map(|pass| pass.duration_ms)
    }

    /// Voids the pass of a test that is about to run, since it may fail.
    pub fn withdraw(&mut self, test: &ProjectPath) {
        if let Some(pass) = self.tests.get_mut(test) {
            pass.void = Some("it did not pass in its last run".into());
        }
    }

    pub(crate) fn withdraw_all(&mut self, has_failed: impl Fn(&ProjectPath) -> bool) {
        let failed: Vec<_> = self.tests.keys().filter(|test| has_failed(test)).cloned().collect();
        failed.iter().for_each(|test| self.withdraw(test));
    }

    pub fn record(
        &mut self,
        project: &Project<'_>,
        conditions: &Conditions,
        Passed { test, duration_ms, coverage, warnings, junit, output }: Passed<'_>,
    ) -> Result<(), Diagnostic> {
        let (mut listing, mut covered) = (BTreeMap::new(), Vec::new());
        for (path, lines, ran) in per_test::measurements(coverage) {
            self.snapshot.record(project, [path])?;
            let digest = self.snapshot.get(path);
            let id = self.measures.add(Measure { path: path.clone(), digest, lines });
            if self.outlined.insert(id) {
                let lines = &self.measures[id].lines.executable_lines;
                let text = read_exactly(project, &self.snapshot, path);
                let version = text.as_ref().and_then(|text| self.version(path, text));
                match version.and_then(|version| Skeleton::of(&version, digest, lines)) {
                    Some(outline) => self.outlines.insert(path.clone(), outline),
                    None => self.outlines.remove(path),
                };
            }
            covered.extend((!ran.is_empty()).then_some((listing.len(), ran)));
            listing.insert(path, id);
        }
        for &old in self.tests.get(test.file).iter().flat_map(|pass| &self.listings[pass.listing]) {
            let Measure { path, digest, .. } = &self.measures[old];
            if let Some(&new) = listing.get(path).filter(|_| *digest != self.snapshot.get(path)) {
                self.successors.entry(old).or_insert(Some(new)).take_if(|other| *other != new);
            }
        }
        let details = TestDetails::of(coverage);
        self.compare_details(test.file, details.as_ref());
        let is_partial = warnings.iter().any(|warning| warning.is_any(&LEFT_OUT));
        let pass = Pass {
            fingerprint: Some(conditions.fingerprint(test)),
            duration_ms,
            listing: self.listings.add(listing.into_values().collect()),
            covered: covered.into_iter().collect(),
            lists_all_loaded: test.built_in().is_some_and(BuiltInRunner::lists_all_loaded),
            trimmed: language::discarded_coverage(test.file, output),
            junit: junit.map(|bytes| BASE64.encode(bytes)),
            details,
            ran_no_case: false,
            void: is_partial.then(|| "its coverage names files that are not in the project".into()),
        };
        self.tests.insert(test.file.clone(), pass);
        Ok(())
    }

    /// Adds a test's last pass to a set, and gives the files to write.
    pub fn replay(
        &self,
        test: &PlannedTest<'_>,
        writer: &mut SetWriter,
    ) -> Result<Vec<(ProjectPath, Vec<u8>)>, Diagnostic> {
        let lost = || {
            Diagnostic::error("cache-unusable", "the cache has lost its report")
                .in_file(test.file)
                .with_help("run with --no-cache")
        };
        let pass = self.tests.get(test.file).filter(|pass| pass.void.is_none()).ok_or_else(lost)?;
        let mut covered = pass.covered.iter().peekable();
        let files = self.listings[pass.listing].iter().enumerate().map(|(at, id)| {
            let Measure { path, lines, .. } = &self.measures[*id];
            (
                path,
                lines,
                covered
                    .next_if(|(next, _)| *next == at)
                    .into_iter()
                    .flat_map(|(_, lines)| lines)
                    .collect(),
            )
        });
        let run = TestRun {
            test: test.identifier.to_owned(),
            file: test.file.clone(),
            duration_ms: pass.duration_ms,
        };
        let mut written = vec![writer.add_covered(run, files, true)?];
        let junit = pass
            .junit
            .as_ref()
            .map(|junit| BASE64.decode(junit).map_err(|_| lost()))
            .transpose()?;
        written.extend(writer.add_others(
            test.file,
            junit,
            pass.details.as_ref(),
            pass.ran_no_case,
        )?);
        Ok(written)
    }
}
