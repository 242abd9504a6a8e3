//! What the sources were when the tests ran, so that a later report can tell an edit.

use std::collections::{BTreeMap, BTreeSet};

use super::{Report, StoredSummary};
use crate::formats::go_events::Profile;
use crate::{Diagnostic, Digest};

/// It is kept in `summary.json`, since the raw files have no place for it.
#[derive(Default)]
pub(crate) struct Sources {
    /// By the names that the profile gives the files.
    pub(crate) digests: BTreeMap<String, Digest>,
    /// The packages that wrote no profile, and had nothing to put in one.
    pub(crate) without_statements: BTreeSet<String>,
    /// The files that are no longer as they were.
    pub(crate) edited: BTreeSet<String>,
    /// Whether a report marks sources of which no digest was kept.
    pub(super) are_unverified: bool,
}

impl Report {
    /// The import path of each package that Go reported on.
    #[doc(hidden)]
    pub fn import_paths(&self) -> impl Iterator<Item = &str> {
        self.run.packages.iter().map(|package| &*package.import_path)
    }

    /// For a run that has just ended. `digest` takes a file of the profile, and `has_statements`
    /// an import path.
    #[doc(hidden)]
    pub fn record_sources(
        &mut self,
        digest: impl Fn(&str) -> Option<Digest>,
        has_statements: impl Fn(&str) -> bool,
    ) {
        let digests = self.marked_files().filter_map(|name| Some((name.into(), digest(name)?)));
        self.sources.digests = digests.collect();
        let omitted = self.unmeasured_packages().filter(|one| one.profile == Profile::Omitted);
        let names = omitted.map(|package| package.import_path.to_string());
        self.sources.without_statements = names.filter(|name| !has_statements(name)).collect();
    }

    /// Takes over what a summary knows of the sources, if it is of the same run.
    /// Its names may be redacted, so files and packages are matched by position.
    #[doc(hidden)]
    pub fn recall_sources(&mut self, summary: &StoredSummary) {
        let started = self.status.as_ref().and_then(|status| status.started_at.as_ref());
        if started.is_none() || started != summary.timing.started_at.as_ref() {
            return;
        }
        let files = self.marked_files().zip(&summary.coverage.files);
        let digests = files.filter_map(|(name, file)| Some((name.to_owned(), file.sha256?)));
        self.sources.digests.extend(digests.collect::<Vec<_>>());
        let packages = self.run.packages.iter().zip(&summary.packages);
        let empty = packages.filter(|(_, stored)| stored.no_statements);
        self.sources.without_statements.extend(empty.map(|(one, _)| one.import_path.to_string()));
    }

    /// For a later report. `digest` gives that of a file of the profile as it is now.
    #[doc(hidden)]
    pub fn check_sources(&mut self, digest: impl Fn(&str) -> Option<Digest>) {
        let differs =
            |(name, kept): &(&String, &Digest)| digest(name).is_some_and(|now| now != **kept);
        let edited = self.sources.digests.iter().filter(differs);
        self.sources.edited = edited.map(|(name, _)| name.clone()).collect();
        let is_unknown = self.marked_files().any(|name| !self.sources.digests.contains_key(name));
        // With no `run.json`, the report is refused for a stronger reason.
        self.sources.are_unverified = is_unknown && self.status.is_some();
    }

    /// The files that have statements.
    fn marked_files(&self) -> impl Iterator<Item = &str> {
        self.statements.iter().flat_map(|statements| statements.by_file()).map(|(name, _)| name)
    }
}

impl Sources {
    pub(super) fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let edited = self.edited.iter().map(|name| {
            let message =
                "it was edited after the tests ran, so coverage.html cannot mark its lines";
            Diagnostic::warning("edited-source", message)
                .in_file(name)
                .with_help("run the tests again, or check out the sources that were tested")
        });
        edited.chain(self.are_unverified.then(|| {
            let message = "the digests of the tested sources are not known, \
                so coverage.html marks the wrong lines of any that was edited";
            Diagnostic::warning("unverified-sources", message)
                .with_help("keep the run's summary.json beside its run.json")
        }))
    }
}
