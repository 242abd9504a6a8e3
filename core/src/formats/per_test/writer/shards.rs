//! Adds a shard to the set that is being written.

use std::collections::BTreeSet;

use super::SetWriter;
use crate::base::json;
use crate::formats::per_test::evidence::FileEvidence;
use crate::formats::per_test::report::TestReport;
use crate::formats::per_test::{Evidence, decode, named};
use crate::{Diagnostic, Digest, Problems, ProjectPath};

impl SetWriter {
    /// Takes in the reports of a shard, whose files the caller copies. Gives the shard's `first`
    /// report again, less the files that it does not cover.
    pub(in super::super) fn absorb(
        &mut self,
        mut shard: Evidence,
        first: &[u8],
    ) -> Result<Option<(ProjectPath, Vec<u8>)>, Diagnostic> {
        let (mut uncovered, mut rewritten) = (BTreeSet::new(), None);
        if let Some(report) = shard.reports.first_mut() {
            let text = decode(first)?;
            let mut parsed = TestReport::parse(&text, &mut Problems::default())?;
            uncovered.extend(
                parsed
                    .files
                    .extract_if(.., |one| one.0.covered_lines.is_empty())
                    .map(|one| named(&one.0.path)),
            );
            let bytes = json::to_bytes(&parsed);
            report.digest = Digest::of(&bytes);
            self.keep_if_first(report.file.as_ref().unwrap_or(&report.path).as_str(), &bytes);
            rewritten = Some((report.path.clone(), bytes));
        }
        for report in shard.reports {
            let file = report.file.clone().unwrap_or_else(|| report.path.clone());
            self.require_new(&report.test, &file)?;
            self.tests.insert(report.test.clone());
            self.reports.insert(file.as_str().into(), report);
        }
        let empty = FileEvidence::default();
        for (path, lines) in
            shard.files.iter().chain(shard.empty_files.iter().map(|path| (path, &empty)))
        {
            if shard.unloaded.contains(path) {
                self.add_unloaded_file(path, lines);
                continue;
            } else if self.unloaded.remove(path) {
                self.files.remove(path);
            }
            self.unite(path, lines);
        }
        self.listed.extend(shard.files.into_keys().filter(|path| !uncovered.contains(path)));
        self.outlines.extend(shard.outlines);
        self.source_outlines.extend(shard.source_outlines);
        self.tracked.extend(shard.tracked);
        shard
            .helpers
            .into_iter()
            .for_each(|helpers| self.helpers.get_or_insert_default().extend(helpers));
        Ok(rewritten)
    }
}
