//! Keeps account of the files given, so that each one that was not read can be named.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::advice;
use super::inputs::Input;
use super::picked::Picked;
use crate::{Diagnostic, ProjectPath};

/// A file or folder that was not read.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Unread {
    path: ProjectPath,
    /// A sentence.
    reason: String,
}

#[derive(Default)]
pub(super) struct Ledger {
    /// Files and whole folders.
    read: BTreeSet<ProjectPath>,
    reasons: BTreeMap<ProjectPath, String>,
}

impl Ledger {
    pub(super) fn read(&mut self, paths: impl IntoIterator<Item = ProjectPath>) {
        self.read.extend(paths);
    }

    pub(super) fn read_reports(&mut self, input: &Input) {
        if input.is_set() || input.is_bundle() {
            return self.read(input.files.clone());
        }
        self.read(input.reports.keys().cloned());
        self.read(input.faults.iter().filter_map(file_of));
    }

    pub(super) fn pass_over(&mut self, path: &ProjectPath, reason: &str) {
        self.reasons.entry(path.clone()).or_insert_with(|| reason.into());
    }

    pub(super) fn is_passed_over(&self, path: &ProjectPath) -> bool {
        self.reasons.contains_key(path)
    }

    /// For a file of which a search has warned.
    pub(super) fn pass_over_for(&mut self, mut warning: Diagnostic) {
        advice::fit(&mut warning);
        let message = warning.message.trim_start_matches("passed over: ");
        let help = warning.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        let mut reason = format!("{message}{help}.");
        reason.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        file_of(&warning).inspect(|path| self.pass_over(path, &reason));
    }

    /// A folder of which nothing was read is named in place of its files.
    pub(super) fn unread(&self, picked: &Picked<'_>) -> Vec<Unread> {
        let is_known =
            |path: &ProjectPath| self.read.contains(path) || self.reasons.contains_key(path);
        let mut entered = BTreeSet::from([ProjectPath::default()]);
        for path in self.read.iter().chain(self.reasons.keys()) {
            // Past a folder that is there already, so are all those around it.
            path.ancestors().all(|folder| entered.insert(folder));
        }
        let mut rest = BTreeSet::new();
        for file in picked.files.iter().filter(|file| !is_known(file)) {
            if !file.ancestors().any(|folder| is_known(&folder)) {
                let folders = file.ancestors().take_while(|folder| !entered.contains(folder));
                rest.insert(folders.last().unwrap_or_else(|| file.clone()));
            }
        }
        let named = self.reasons.iter().map(|(path, reason)| (path.clone(), reason.as_str()));
        let rest = rest.into_iter().map(|path| match picked.files.contains(&path) {
            true if is_archive(&path) => {
                (path, "An archive is unpacked only if it is given by itself.")
            }
            true => (path, "It is no report that Parity reads."),
            false => (path, "It holds no report that Parity reads."),
        });
        named.chain(rest).map(|(path, reason)| Unread { path, reason: reason.into() }).collect()
    }
}

fn is_archive(path: &ProjectPath) -> bool {
    [".zip", ".tar", ".tgz", ".gz"].iter().any(|end| path.as_str().ends_with(end))
}

fn file_of(problem: &Diagnostic) -> Option<ProjectPath> {
    ProjectPath::parse(problem.file.as_deref()?)
}
