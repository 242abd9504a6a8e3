//! A stored run: the `test-runs/{run_id}/` layout of the JUnit wire contract.
//!
//! This module decides which file goes under which key. The caller moves the bytes.

mod ingest;
mod names;
#[cfg(test)]
mod tests;

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Serialize;

pub use ingest::{Content, Ingest, Upload};

use crate::{Diagnostic, ProjectPath, slug};

const RUNS: &str = "test-runs";
const JUNIT: &str = "junit";
const CASES: &str = "test-cases";
const RESULTS: &str = "results.json";

/// The name of a run: one plain path segment.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RunId(String);

/// A file in a store. Its key starts at the store's folder or prefix.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct StoredFile {
    pub key: ProjectPath,
    pub bytes: u64,
}

/// The files of a run, or of one of its tests. Its JSON is `parity files --format json`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Listing {
    run_id: RunId,
    /// Whether the run has its `results.json`, which is written last.
    complete: bool,
    /// In key order.
    files: Vec<StoredFile>,
}

impl RunId {
    /// The key beneath which every file of the run lies.
    pub fn folder(&self) -> ProjectPath {
        self.key("")
    }

    pub fn results_key(&self) -> ProjectPath {
        self.key(RESULTS)
    }

    /// `rest` is made of plain segments, so it always parses.
    fn key(&self, rest: &str) -> ProjectPath {
        ProjectPath::parse(&format!("{RUNS}/{self}/{rest}")).unwrap_or_default()
    }

    fn case_folder(&self, nodeid: &str) -> ProjectPath {
        self.key(&format!("{CASES}/{}", slug(nodeid)))
    }
}

impl FromStr for RunId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match names::fault_of_segment(text) {
            Some(fault) => Err(format!("a run id is one plain path segment, and this one {fault}")),
            None => Ok(Self(text.to_owned())),
        }
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Listing {
    /// Picks from all the files of a run. It is an error if there is none to pick.
    pub fn new(
        run: &RunId,
        mut files: Vec<StoredFile>,
        nodeid: Option<&str>,
    ) -> Result<Self, Diagnostic> {
        if files.is_empty() {
            return Err(Diagnostic::error("no-run", format!("there is no run `{run}`"))
                .with_help("give the --store and --run-id that `parity ingest` had"));
        }
        let results = run.results_key();
        let complete = files.iter().any(|file| file.key == results);
        if let Some(nodeid) = nodeid {
            let folder = run.case_folder(nodeid);
            files.retain(|file| file.key.beneath(&folder).is_some());
            if files.is_empty() {
                let message = format!("the run `{run}` has no file of the test `{nodeid}`");
                return Err(Diagnostic::error("no-files", message).with_help(
                    "give the whole `nodeid` from results.json; a test has files only if it \
                     attached or printed something",
                ));
            }
        }
        files.sort();
        Ok(Self { run_id: run.clone(), complete, files })
    }

    /// Each file, with its path inside the run.
    pub fn files(&self) -> impl Iterator<Item = (&StoredFile, &str)> {
        let folder = self.run_id.folder();
        self.files.iter().filter_map(move |file| Some((file, file.key.beneath(&folder)?)))
    }

    pub fn require_complete(&self) -> Result<(), Diagnostic> {
        if self.complete { Ok(()) } else { Err(incomplete(&self.run_id.0)) }
    }
}

/// Refuses the `files` of the folder `name` if they hold a stored run that lacks its `results.json`.
pub(crate) fn require_complete_runs(name: &str, files: &[ProjectPath]) -> Result<(), Diagnostic> {
    let outer = name.split(['/', '\\']).filter(|segment| !matches!(*segment, "" | "."));
    for file in files.iter().filter(|file| file.parent().file_name() == JUNIT) {
        let segments: Vec<_> = outer.clone().chain(file.as_str().split('/')).collect();
        let folder = file.parent().parent();
        let is_its_results = |other: &ProjectPath| other.beneath(&folder) == Some(RESULTS);
        if let [.., RUNS, run, JUNIT, _] = segments[..]
            && !files.iter().any(is_its_results)
        {
            return Err(incomplete(run));
        }
    }
    Ok(())
}

fn incomplete(run: &str) -> Diagnostic {
    let message = format!("the run `{run}` has no {RESULTS}, so files may be missing");
    Diagnostic::error("incomplete-run", message)
        .with_help("its upload failed or is still going; run `parity ingest` again")
}
