//! The ten files of a bundle, and the size and digest that tie a record to one of them.

use std::io::{self, BufRead, Write};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::digest::Hasher;
use crate::{Diagnostic, Digest, Folder, ProjectPath};

/// A file that Parity manages. No other file in the folder is ever touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BundleFile {
    Manifest,
    Events,
    Stderr,
    Profile,
    RunStatus,
    CoveragePage,
    Junit,
    TestPage,
    Summary,
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    RawEvidence,
    Report,
    Index,
}

impl BundleFile {
    pub const ALL: [Self; 10] = [
        Self::Manifest,
        Self::Events,
        Self::Stderr,
        Self::Profile,
        Self::RunStatus,
        Self::CoveragePage,
        Self::Junit,
        Self::TestPage,
        Self::Summary,
        Self::Index,
    ];

    /// The reports that every bundle has, and that [`Report::write`](super::Report::write) draws.
    pub const REPORTS: [Self; 4] = [Self::Junit, Self::TestPage, Self::Summary, Self::Index];

    /// The files that `run.json` can bind.
    pub(crate) const BOUND: [Self; 3] = [Self::Profile, Self::Stderr, Self::Events];

    fn row(self) -> (&'static str, &'static str, Role) {
        const HTML: &str = "text/html; charset=utf-8";
        const TEXT: &str = "text/plain; charset=utf-8";
        match self {
            Self::Manifest => ("manifest.json", "application/json", Role::Index),
            Self::Events => ("test_output.jsonl", "application/x-ndjson", Role::RawEvidence),
            Self::Stderr => ("stderr.log", TEXT, Role::RawEvidence),
            Self::Profile => ("coverage.out", TEXT, Role::RawEvidence),
            Self::RunStatus => ("run.json", "application/json", Role::RawEvidence),
            Self::CoveragePage => ("coverage.html", HTML, Role::Report),
            Self::Junit => ("junit.xml", "application/xml", Role::Report),
            Self::TestPage => ("test_output.html", HTML, Role::Report),
            Self::Summary => ("summary.json", "application/json", Role::Report),
            Self::Index => ("index.html", HTML, Role::Index),
        }
    }

    pub fn name(self) -> &'static str {
        self.row().0
    }

    pub fn is_raw(self) -> bool {
        self.role() == Role::RawEvidence
    }

    pub(crate) fn media_type(self) -> &'static str {
        self.row().1
    }

    pub(crate) fn role(self) -> Role {
        self.row().2
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|file| file.name() == name)
    }

    /// `None` if the file is not there.
    pub(crate) fn open(
        self,
        folder: &dyn Folder,
    ) -> Result<Option<Box<dyn BufRead + '_>>, Diagnostic> {
        match folder.open(&ProjectPath::parse(self.name()).unwrap_or_default()) {
            Ok(input) => Ok(Some(input)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(self.unreadable(&cause)),
        }
    }

    /// The size and digest of the file as it is now. `None` if it is not there.
    pub(crate) fn measure(self, folder: &dyn Folder) -> Result<Option<Binding>, Diagnostic> {
        let Some(mut input) = self.open(folder)? else { return Ok(None) };
        let mut binder = Binder::new(self, io::sink());
        io::copy(&mut input, &mut binder).map_err(|cause| self.unreadable(&cause))?;
        Ok(Some(binder.finish()))
    }

    pub(crate) fn unreadable(self, cause: &io::Error) -> Diagnostic {
        Diagnostic::unreadable(self.name(), cause)
    }

    pub(crate) fn error(self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).in_file(self.name())
    }
}

/// A file's exact content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Binding {
    pub(crate) name: String,
    pub(crate) size: u64,
    pub(crate) sha256: Digest,
}

impl Binding {
    /// Why the file that was `found` is not the one that `record` states.
    pub(crate) fn mismatch(&self, found: &Self, record: BundleFile) -> Option<Diagnostic> {
        let record = record.name();
        let message = if self.size != found.size {
            format!("it has {} bytes, and {record} records {}", found.size, self.size)
        } else if self.sha256 != found.sha256 {
            format!("its SHA-256 is not the one that {record} records")
        } else {
            return None;
        };
        let help = "it was edited, had its line ends changed, or is from another run; \
            restore it, or run the tests again";
        Some(Diagnostic::error("digest-mismatch", message).in_file(&self.name).with_help(help))
    }
}

/// Passes bytes on to a raw file, and binds exactly those that the file took.
pub struct Binder<W> {
    file: BundleFile,
    output: W,
    size: u64,
    hasher: Hasher,
}

impl<W> Binder<W> {
    pub fn new(file: BundleFile, output: W) -> Self {
        Self { file, output, size: 0, hasher: Hasher::default() }
    }

    pub fn finish(self) -> Binding {
        Binding { name: self.file.name().into(), size: self.size, sha256: self.hasher.finish() }
    }
}

impl<W: Write> Write for Binder<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.output.write(bytes)?;
        self.hasher.update(&bytes[..length]);
        self.size += length as u64;
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
