//! `--coverage-diff-base`: git says which Go files changed, and core counts their statements.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use parity_core::bundle::Report;
use parity_core::internal::ChangedSource;
use parity_core::{Diagnostic, ProjectPath};

use super::Job;
use super::sources::{Sources, top_level};
use crate::git::{Git, WorkingDiff};
use crate::outline::go_statements;

/// The one local commit that `--coverage-diff-base` named when the command began.
pub(crate) struct Base {
    revision: String,
    commit: String,
    repository: PathBuf,
}

impl Base {
    pub(crate) fn resolve(work_dir: &Path, revision: &str) -> Result<Self, Diagnostic> {
        let commit = Git::new(work_dir).commit(revision)?;
        // With `-coverpkg`, a profile may hold files above the work folder.
        Ok(Self { revision: revision.into(), commit, repository: top_level(work_dir)? })
    }

    pub(super) fn compare(
        &self,
        job: &Job,
        sources: &Sources,
        report: &mut Report,
    ) -> Result<(), Diagnostic> {
        let located = |name: &str| Some((sources.path_of(name)?, name.to_owned()));
        let names: BTreeMap<_, _> = report.measured_files().filter_map(located).collect();
        let on_disk = |path: &ProjectPath| self.repository.join(path.as_str());
        let is_wanted = |path: &ProjectPath| {
            let full = on_disk(path);
            names.contains_key(&full)
                || (path.as_str().ends_with(".go")
                    && (sources.package_of(&full).is_some()
                        || full.strip_prefix(&job.work_dir).is_ok_and(is_seen_by_go)))
        };
        let diff = WorkingDiff::new(Git::new(&self.repository), self.commit.clone())?;
        let changed = diff.changed_lines(is_wanted)?;
        let mut files = Vec::new();
        for (file, lines) in &changed {
            let full = on_disk(&file.path);
            if full.is_dir() {
                // Git names only the folder of a submodule, so all that is measured in it counts.
                let inside = names.keys().filter(|path| path.starts_with(&full));
                files.extend(inside.map(|path| (path.clone(), lines, false)));
            } else if is_wanted(&file.path) {
                let was_test =
                    file.was.as_ref().is_some_and(|was| was.as_str().ends_with("_test.go"));
                files.push((full, lines, was_test));
            }
        }
        let changed = files.iter().map(|(full, lines, was_test)| {
            // A deleted file reads as one with no statements.
            let text =
                if full.exists() { fs::read_to_string(full).ok() } else { Some(String::new()) };
            let package = sources.package_of(full);
            let has_tags = text.as_ref().is_some_and(|text| text.contains("//go:build "));
            ChangedSource {
                path: full
                    .strip_prefix(&self.repository)
                    .unwrap_or(full)
                    .to_str()
                    .unwrap_or_default(),
                name: names.get(full).map(String::as_str),
                package: package.map(|(name, _)| name),
                is_always_built: package.is_some_and(|(_, has_file)| has_file) && !has_tags,
                is_in_module: !has_tags && is_in_module(full, &job.work_dir),
                was_test: *was_test,
                lines,
                syntax: text.and_then(|text| go_statements(&text)),
            }
        });
        report.compare(&self.revision, &self.commit, changed);
        Ok(())
    }
}

/// Whether `./...` could reach a file.
fn is_seen_by_go(path: &Path) -> bool {
    path.iter()
        .filter_map(|part| part.to_str())
        .all(|part| !part.starts_with(['.', '_']) && part != "testdata" && part != "vendor")
}

/// Whether a file lies in no module beneath the work folder, and is named for no one system.
fn is_in_module(file: &Path, work_dir: &Path) -> bool {
    const SYSTEMS: &str = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris \
        wasip1 windows 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm";
    let suffix = file.file_stem().and_then(|stem| Some(stem.to_str()?.rsplit_once('_')?.1));
    let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != work_dir);
    !SYSTEMS.split(' ').any(|system| Some(system) == suffix)
        && !folders.any(|folder| folder.join("go.mod").exists())
}
