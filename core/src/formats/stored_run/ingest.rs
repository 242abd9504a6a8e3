//! From JUnit files to the files of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use super::names::{self, Keys};
use super::{JUNIT, RunId, StoredFile};
use crate::base::words::{count, some_of};
use crate::formats::artifact::{Artifact, Format, ResultsReading, RunReader};
use crate::formats::results::{Case, Results, Strictness};
use crate::{Diagnostic, Problems, ProjectPath, slug};

const MCAP: &str = "mcap";
const LOGS: &str = "logs";

/// A run that is about to be stored. `F` is the caller's handle on one of its own files.
pub struct Ingest<F> {
    run: RunId,
    /// What comes before a key in a link, as `s3://bucket/prefix/`.
    address: String,
    reader: RunReader,
    results: Results,
    uploads: Vec<Upload<F>>,
    keys: Keys,
    /// A file that is named twice for one folder is stored once.
    placed: BTreeMap<(ProjectPath, F), ProjectPath>,
    refused: Vec<Diagnostic>,
}

pub struct Upload<F> {
    pub key: ProjectPath,
    pub content: Content<F>,
}

pub enum Content<F> {
    File(F),
    Text(String),
}

impl<F: Clone + Ord> Ingest<F> {
    /// `address` is what comes before a key in a link: `s3://bucket/prefix/`, or nothing.
    pub fn new(run: RunId, address: String, strictness: Strictness) -> Self {
        Self {
            run,
            address,
            reader: RunReader::new(strictness),
            results: Results::default(),
            uploads: Vec::new(),
            keys: Keys::default(),
            placed: BTreeMap::new(),
            refused: Vec::new(),
        }
    }

    /// Adds the JUnit file `name`, which `junit` reads and `file` holds.
    ///
    /// `find` gives the file at a path that the XML names, or says why it may not be read.
    pub fn add(
        &mut self,
        (name, file): (&str, F),
        junit: Artifact<'_>,
        find: impl Fn(&str) -> Result<F, Diagnostic>,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        let ResultsReading { mut results, format, .. } = self.reader.read(junit, problems)?;
        if format != Format::Junit {
            return Err(Diagnostic::error("unrecognised", "only JUnit XML can be ingested")
                .in_file(name)
                .with_help("make it with `parity convert --to junit`"));
        }
        self.place(self.run.key(JUNIT), name, file);
        let known = self.refused.len();
        for case in &mut results.cases {
            self.attach(case, &find);
            self.capture(case);
        }
        self.refused.iter_mut().skip(known).for_each(|error| error.file = Some(name.into()));
        self.results.append(results);
        Ok(())
    }

    /// Every file but `results.json`, which must be written after them.
    pub fn uploads(&self) -> &[Upload<F>] {
        &self.uploads
    }

    pub fn write_results(&self, output: &mut dyn Write) -> io::Result<()> {
        crate::formats::results::write_json(&self.results, output)
    }

    /// The attachments that cannot be stored, and why.
    pub fn refused(&self) -> &[Diagnostic] {
        &self.refused
    }

    /// As `6 test cases and 4 files`.
    pub fn summary(&self) -> String {
        let (cases, files) = (self.results.cases.len(), self.uploads.len() + 1);
        format!("{} and {}", count(cases, "test case"), count(files, "file"))
    }

    /// Of the files that the run has `already`, those to delete once the new ones are stored.
    ///
    /// Only `replace` lets any be deleted, or lets the results of another JUnit file be dropped.
    pub fn obsolete(
        &self,
        already: &[StoredFile],
        replace: bool,
        problems: &mut Problems,
    ) -> Result<Vec<ProjectPath>, Diagnostic> {
        let (folder, junit, results) =
            (self.run.folder(), self.run.key(JUNIT), self.run.results_key());
        let new: BTreeSet<_> =
            self.uploads.iter().map(|file| &file.key).chain([&results]).collect();
        let old = already.iter().map(|file| &file.key);
        let left: Vec<_> = old.filter(|key| !new.contains(key)).cloned().collect();
        if replace || left.is_empty() {
            return Ok(left);
        }
        let dropped: Vec<_> = left.iter().filter_map(|key| key.beneath(&junit)).collect();
        if !dropped.is_empty() {
            let message = format!(
                "the run `{}` already holds {}, whose results would be lost",
                self.run,
                some_of(dropped)
            );
            return Err(Diagnostic::error("run-exists", message).with_help(
                "name all of a run's JUnit files in one command, choose another --run-id, \
                 or pass --replace",
            ));
        }
        let message = format!(
            "the run keeps {} from an earlier ingest: {}",
            count(left.len(), "file"),
            some_of(left.iter().filter_map(|key| key.beneath(&folder)))
        );
        let help = "results.json lists only this ingest's files; pass --replace to delete the rest";
        problems.push(Diagnostic::warning("earlier-files", message).with_help(help));
        Ok(Vec::new())
    }

    fn attach(&mut self, case: &mut Case, find: impl Fn(&str) -> Result<F, Diagnostic>) {
        if case.links().attachments.is_empty() && case.links().mcap.is_none() {
            return;
        }
        let test = case.test_id();
        let links = case.links_mut();
        let nodeid = links.nodeid.as_deref();
        let mut store = |kind: &str, path: &str| {
            let found = self.folder(nodeid, kind).and_then(|folder| Ok((folder, find(path)?)));
            match found {
                Ok((folder, file)) => Some(self.place(folder, path, file)),
                Err(mut error) => {
                    error.message =
                        format!("`{path}`, attached to {test}, is not stored: {}", error.message)
                            .into();
                    self.refused.push(error);
                    None
                }
            }
        };
        let recording = links.mcap.as_ref().and_then(|mcap| store(MCAP, &mcap.path));
        for attachment in &mut links.attachments {
            attachment.key =
                store(&attachment.kind, &attachment.path).map(|key| key.as_str().into());
        }
        if let Some(mcap) = &mut links.mcap {
            mcap.key = recording.map(|key| self.link(&key));
        }
    }

    fn capture(&mut self, case: &mut Case) {
        if case.output.stdout.is_empty() && case.output.stderr.is_empty() {
            return;
        }
        let (folder, prefix) = match &case.links().nodeid {
            Some(nodeid) => (self.case_folder(nodeid, LOGS), String::new()),
            None => (self.run.key(LOGS), format!("{}-", slug(&case.test_id()))),
        };
        let streams = [("stdout", &case.output.stdout), ("stderr", &case.output.stderr)];
        let [stdout, stderr] = streams.map(|(stream, text)| {
            (!text.is_empty()).then(|| {
                let key = self.keys.claim(&folder, &format!("{prefix}{stream}.txt"));
                self.uploads
                    .push(Upload { key: key.clone(), content: Content::Text(text.clone()) });
                self.link(&key)
            })
        });
        let links = case.links_mut();
        (links.stdout_key, links.stderr_key) = (stdout, stderr);
    }

    /// Where a test's files of one kind go.
    fn folder(&self, nodeid: Option<&str>, kind: &str) -> Result<ProjectPath, Diagnostic> {
        if let Some(fault) = names::fault_of_segment(kind) {
            return Err(Diagnostic::error("unsafe-kind", format!("its kind `{kind}` {fault}"))
                .with_help("a kind is one plain path segment, such as `logs`"));
        }
        Ok(match nodeid {
            Some(nodeid) => self.case_folder(nodeid, kind),
            None => self.run.key(if kind == MCAP { "mcaps" } else { "attachments" }),
        })
    }

    fn case_folder(&self, nodeid: &str, kind: &str) -> ProjectPath {
        self.run.case_folder(nodeid).join(&ProjectPath::parse(kind).unwrap_or_default())
    }

    fn place(&mut self, folder: ProjectPath, path: &str, file: F) -> ProjectPath {
        let placed = self.placed.entry((folder, file)).or_insert_with_key(|(folder, file)| {
            let key = self.keys.claim(folder, path);
            self.uploads.push(Upload { key: key.clone(), content: Content::File(file.clone()) });
            key
        });
        placed.clone()
    }

    fn link(&self, key: &ProjectPath) -> Box<str> {
        format!("{}{key}", self.address).into()
    }
}
