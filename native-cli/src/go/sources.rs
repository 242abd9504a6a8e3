//! Where the run's packages and sources are on disk, as `go list` tells it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use parity_core::bundle::Report;
use parity_core::internal::SourceRoot;
use parity_core::{Diagnostic, Digest};

use super::Job;
use super::cover::output_of;
use crate::git::Git;
use crate::outline::go_statements;
use crate::supervisor::Supervisor;

const LISTING: &str =
    "{{.ImportPath}}\t{{.Dir}}\t{{join .GoFiles \"\\t\"}}\t{{join .CgoFiles \"\\t\"}}";

pub(super) struct Sources {
    work_dir: PathBuf,
    /// By import path.
    packages: BTreeMap<String, Package>,
}

struct Package {
    /// With no links in it.
    folder: PathBuf,
    /// The names of the sources that Go compiles on this system.
    files: Vec<String>,
}

/// The sources, and the top of the repository that holds them.
pub(super) struct Repository<'a> {
    sources: &'a Sources,
    root: PathBuf,
}

impl Sources {
    /// Knows of no package yet.
    pub(super) fn new(job: &Job) -> Self {
        Self { work_dir: job.work_dir.clone(), packages: BTreeMap::new() }
    }

    /// Finds the packages as `go tool cover` does, so that workspaces and replacements count.
    pub(super) fn list(
        &mut self,
        job: &Job,
        supervisor: &Supervisor,
        report: &Report,
    ) -> Result<(), Diagnostic> {
        let measured = report.measured_files().filter_map(imported).map(|(package, _)| package);
        let mut command = job.go();
        command.args(["list", "-e", "-find", "-f", LISTING, "--"]);
        command.args(measured.chain(report.import_paths()).collect::<BTreeSet<_>>());
        let package = |line: &str| {
            let mut fields = line.split('\t');
            let name = fields.next()?.to_owned();
            let folder = Path::new(fields.next()?).canonicalize().ok()?;
            Some((name, Package { folder, files: fields.map(Into::into).collect() }))
        };
        self.packages =
            output_of(supervisor, command, "go list")?.lines().filter_map(package).collect();
        Ok(())
    }

    /// Where a file of the profile is.
    pub(super) fn path_of(&self, name: &str) -> Option<PathBuf> {
        let path = match imported(name) {
            Some((package, file)) => self.packages.get(package)?.folder.join(file),
            None => self.work_dir.join(name),
        };
        path.canonicalize().ok()
    }

    pub(super) fn digest(&self, name: &str) -> Option<Digest> {
        Some(Digest::of(&fs::read(self.path_of(name)?).ok()?))
    }

    /// The import path of the run's package in a file's folder, and whether it has that file.
    pub(super) fn package_of(&self, path: &Path) -> Option<(&str, bool)> {
        let (name, package) =
            self.packages.iter().find(|(_, package)| path.parent() == Some(&package.folder))?;
        Some((name, package.files.iter().any(|file| path.file_name() == Some(file.as_ref()))))
    }

    /// False only if no source in the package's folder has any, whatever the build tags.
    pub(super) fn has_statements(&self, package: &str) -> bool {
        let entries = self.packages.get(package).and_then(|one| fs::read_dir(&one.folder).ok());
        let is_source = |path: &PathBuf| {
            path.to_str().is_some_and(|name| name.ends_with(".go") && !name.ends_with("_test.go"))
        };
        entries.is_none_or(|entries| {
            entries.flatten().map(|entry| entry.path()).filter(is_source).any(|path| {
                let syntax = fs::read_to_string(path).ok().and_then(|text| go_statements(&text));
                syntax.is_none_or(|syntax| !syntax.statements.is_empty())
            })
        })
    }

    /// Outside git, paths are relative to the work folder.
    pub(super) fn repository(&self) -> Repository<'_> {
        let root = top_level(&self.work_dir).unwrap_or_else(|_| self.work_dir.clone());
        Repository { sources: self, root }
    }
}

impl SourceRoot for Repository<'_> {
    fn locate(&self, package: Option<&str>, file: &str) -> Option<String> {
        let folder = match package.and_then(|name| self.sources.packages.get(name)) {
            Some(package) => &package.folder,
            None if package.is_none() || file.starts_with('/') => &self.sources.work_dir,
            None => return None,
        };
        let path = folder.join(file).canonicalize().ok()?;
        Some(path.strip_prefix(&self.root).ok()?.to_str()?.into())
    }
}

pub(super) fn top_level(folder: &Path) -> Result<PathBuf, Diagnostic> {
    Ok(Git::new(folder).run(&["rev-parse", "--show-toplevel"])?.trim_end_matches('\n').into())
}

/// The import path and the file's name, unless the profile names the file by its path.
fn imported(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once('/').filter(|_| !name.starts_with(['.', '/']))
}
