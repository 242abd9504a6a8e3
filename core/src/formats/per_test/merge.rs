//! Joins the shards of one run into a whole set.

use std::collections::BTreeMap;

use super::writer::SetWriter;
use super::{Evidence, RunOutcome, ShardEvidence, load, verified};
use crate::base::snapshot::Change;
use crate::base::words::some_of;
use crate::source::helpers::is_loaded_by_runner;
use crate::{Diagnostic, Digest, Folder, ProjectPath, Snapshot};

struct Part<'a> {
    name: &'a str,
    folder: &'a dyn Folder,
    share: ShardEvidence,
    evidence: Evidence,
}

/// Takes folders with their names, and hands each file of the whole set to `write`, a few twice.
/// Gives the number of test files.
pub fn merge(
    folders: &[(&str, &dyn Folder)],
    write: &mut impl FnMut(&ProjectPath, &[u8]) -> Result<(), Diagnostic>,
) -> Result<usize, Diagnostic> {
    require_passed_runs(folders)?;
    let parts = folders.iter().map(|(name, folder)| Part::read(name, *folder));
    let parts = in_order(parts.collect::<Result<_, _>>()?)?;
    let expected = parts.first().map_or(0, |part| part.share.tests);
    let (mut writer, mut snapshot, mut tests) = (SetWriter::new(), Snapshot::default(), 0);
    for Part { name, folder, mut evidence, .. } in parts {
        let mut first = None;
        for report in &evidence.reports {
            let kept = report.kept_files().map(|kept| (&kept.path, kept.digest));
            for (path, digest) in kept.chain([(&report.path, report.digest)]) {
                let bytes = load(folder, path)?.filter(|bytes| Digest::of(bytes) == digest);
                let changed = || Diagnostic::error("digest-mismatch", "changed while it was read");
                let bytes = bytes.ok_or_else(|| changed().in_file(format!("{name}/{path}")))?;
                write(path, &bytes)?;
                if *path == report.path {
                    first.get_or_insert(bytes);
                }
            }
        }
        tests += evidence.reports.len();
        snapshot.extend(evidence.snapshot.take().unwrap_or_default());
        let first = writer
            .absorb(evidence, &first.unwrap_or_default())
            .map_err(|error| error.in_file(name))?;
        first.iter().try_for_each(|(path, bytes)| write(path, bytes))?;
    }
    if tests != expected || tests == 0 {
        let message =
            format!("the shards hold {tests} reports, and their run has {expected} tests");
        return Err(Diagnostic::error("missing-shard", message));
    }
    writer.finish(snapshot).iter().try_for_each(|(path, bytes)| write(path, bytes))?;
    Ok(tests)
}

/// The tests of a shard, and when its run began: at 0 if it does not record that.
/// `None` for a folder that is no shard.
pub fn shard_run(folder: &dyn Folder) -> Option<(Vec<ProjectPath>, u64)> {
    let evidence = super::reader::read_evidence(folder).ok()?.filter(|one| one.shard.is_some())?;
    let started_ms = RunOutcome::read(folder).ok().flatten().and_then(|one| one.started_ms());
    Some((
        evidence.reports.into_iter().filter_map(|report| report.file).collect(),
        started_ms.unwrap_or(0),
    ))
}

/// Names the tests that did not pass, in all shards at once.
fn require_passed_runs(folders: &[(&str, &dyn Folder)]) -> Result<(), Diagnostic> {
    let (mut all, mut names) = (RunOutcome::default(), Vec::new());
    for (name, folder) in folders {
        let outcome = RunOutcome::read(*folder).map_err(|error| within(name, error))?;
        if let Some(failed) = outcome.filter(|outcome| outcome.require_passed().is_err()) {
            all.absorb(failed);
            names.push(name);
        }
    }
    all.require_passed().map_err(|error| error.in_file(some_of(names)))
}

/// Puts a shard's name before the file that an error names.
fn within(name: &str, mut error: Diagnostic) -> Diagnostic {
    let inside = error.file.map(|file| format!("{}/{file}", name.trim_end_matches('/')));
    error.file = Some(inside.unwrap_or_else(|| name.into()).into());
    error
}

/// Refuses all but one of each shard of one run.
fn in_order(parts: Vec<Part<'_>>) -> Result<Vec<Part<'_>>, Diagnostic> {
    let mut by_index = BTreeMap::<_, Part<'_>>::new();
    for part in parts {
        by_index.values().try_for_each(|other| part.require_fellow(other))?;
        by_index.insert(part.share.shard.index.get(), part);
    }
    let count = by_index.values().next().map_or(1, |part| part.share.shard.count.get());
    let missing = (1..=count).filter(|index| !by_index.contains_key(index));
    let missing: Vec<_> = missing.take(1000).map(|index| format!("{index}/{count}")).collect();
    if !missing.is_empty() {
        let message = format!("not every shard is here; missing: {}", some_of(missing));
        let help = "name the folder of each shard";
        return Err(Diagnostic::error("missing-shard", message).with_help(help));
    }
    Ok(by_index.into_values().collect())
}

impl<'a> Part<'a> {
    fn read(name: &'a str, folder: &'a dyn Folder) -> Result<Self, Diagnostic> {
        let mut evidence = verified(folder).map_err(|error| within(name, error))?;
        let share = evidence.shard.take().ok_or_else(|| {
            Diagnostic::error("not-a-shard", "this is a whole set, not a shard")
                .in_file(name)
                .with_help("write shards with `parity test --shard I/N`")
        })?;
        if share.shard.index > share.shard.count {
            let message = format!("there can be no shard {}", share.shard);
            return Err(Diagnostic::error("not-a-shard", message).in_file(name));
        }
        Ok(Self { name, folder, share, evidence })
    }

    fn require_fellow(&self, other: &Self) -> Result<(), Diagnostic> {
        let (mine, theirs, name) = (self.share.shard, other.share.shard, other.name);
        let snapshots = self.evidence.snapshot.iter().zip(&other.evidence.snapshot);
        let differences = snapshots.flat_map(|(one, other)| one.changes_since(other));
        // Only some shards measure a helper, so its absence alone is no difference.
        let is_same_run = self.share.run == other.share.run;
        let differing: Vec<_> = differences
            .filter(|(_, change)| !is_same_run || *change == Change::Edited)
            .map(|(path, _)| path)
            .collect();
        let helpers = self.evidence.helpers.iter().zip(&other.evidence.helpers);
        // Tests may write files among the helpers, so one that a shard lacks is no difference
        // unless the runner would have loaded it.
        let helpers = helpers.flat_map(|(one, other)| one.changes_since(other));
        let helpers: Vec<_> = helpers
            .filter(|(path, change)| *change == Change::Edited || is_loaded_by_runner(path))
            .map(|(path, _)| path)
            .collect();
        let (code, message) = if mine.count != theirs.count {
            ("foreign-shard", format!("this is shard {mine}, and {name} is shard {theirs}"))
        } else if mine == theirs {
            ("repeated-shard", format!("this is shard {mine}, and so is {name}"))
        } else if !differing.is_empty() {
            (
                "foreign-shard",
                format!("made from different sources than {name}: {}", some_of(differing)),
            )
        } else if !helpers.is_empty() {
            (
                "foreign-shard",
                format!("made with different test helpers than {name}: {}", some_of(helpers)),
            )
        } else if !is_same_run {
            ("foreign-shard", format!("made with a different `test` configuration than {name}"))
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(code, message)
            .in_file(self.name)
            .with_help("run each shard once, with one N, on the same commit"))
    }
}
