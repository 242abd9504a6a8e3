//! Which tests a change touches.

use std::collections::BTreeSet;

use super::Workspace;
use crate::formats::artifact::Artifact;
use crate::judge::ownership::Layout;
use crate::plan::cache::{Cache, Conditions, Decision, Watch};
use crate::plan::runs;
use crate::{Diagnostic, Problems, ProjectPath};

/// What the caller knows of the project's past.
pub trait History: Watch {
    /// The stored cache, if there is a sound one.
    fn cache(&self) -> Option<Cache>;

    /// Whether a file, which may be gone or lie above the project, changed after the reports did.
    fn is_newer_than_reports(&self, name: &str) -> bool;
}

/// The changes to ask about. What has changed since the last run always counts too.
#[derive(Default)]
pub struct AssumedChanges<'a> {
    /// Files that the user named.
    pub files: BTreeSet<ProjectPath>,
    pub since: Option<ChangesSince<'a>>,
}

/// How the project differs from a commit.
pub struct ChangesSince<'a> {
    pub files: BTreeSet<ProjectPath>,
    /// Files in the folders above the project, as `../name`.
    pub above: Vec<String>,
    /// A file's text in that commit.
    pub earlier: &'a dyn Fn(&ProjectPath) -> Option<String>,
}

impl Workspace<'_> {
    /// The tests that must run again, each with the reason. It needs git and file times, which
    /// only the command has.
    #[doc(hidden)]
    pub fn affected(
        &self,
        assumed: AssumedChanges<'_>,
        conditions: &Conditions,
        history: &mut dyn History,
        problems: &mut Problems,
    ) -> Result<Vec<Decision>, Diagnostic> {
        let layout = self.layout()?;
        let tests = runs::plan(layout, &[])?;
        let mut cache = self.last_passes(layout, history, problems)?;
        self.outcome()?
            .iter()
            .flat_map(|outcome| outcome.not_passed())
            .for_each(|test| cache.withdraw(test));
        cache.suppose(layout, assumed.files, None);
        if let Some(ChangesSince { files, above, earlier }) = assumed.since {
            cache.suppose(layout, files, Some(earlier));
            cache.suppose_above(layout, &above);
        }
        let decisions = cache.touched(layout, &Vec::from_iter(&tests), conditions);
        Ok(decisions.into_iter().filter(|decision| decision.run).collect())
    }

    /// What the last run knew, less what has changed since: from the cache, or else from its reports.
    fn last_passes(
        &self,
        layout: &Layout<'_>,
        history: &mut dyn History,
        problems: &mut Problems,
    ) -> Result<Cache, Diagnostic> {
        let (name, reports) = (layout.config.reports(), self.reports()?);
        let reports = reports.as_ref().and_then(Artifact::as_folder).map(|(_, folder)| folder);
        let reports = reports.filter(|folder| crate::formats::per_test::has_evidence(*folder));
        if (layout.config.caches() || reports.is_none())
            && let Some(mut cache) = history.cache()
        {
            cache.catch_up(layout, history)?;
            return Ok(cache);
        }
        let Some(reports) = reports else {
            let message = format!("there are no reports in {name}, so every test is affected");
            problems.push(
                Diagnostic::warning("no-coverage", message).with_help("run `parity test` once"),
            );
            return Ok(Cache::default());
        };
        let mut cache = Cache::of_set(reports).map_err(|cause| {
            Diagnostic::error(cause.code, format!("the reports cannot be used: {cause}"))
                .in_file(name)
        })?;
        // Reports hold no digest of most data and configuration, so for those the file times decide.
        let mut deleted = history.listed();
        let inputs = history.inputs(cache.watched(layout, deleted.clone()))?;
        let above: Vec<_> = inputs.above.keys().cloned().collect();
        deleted.retain(|path| {
            cache.snapshot().get(path).is_none()
                && !inputs.files.contains(path)
                && self.folder.open(path).is_err()
        });
        let unrecorded = cache.adopt(layout, inputs)?.into_iter().chain(deleted);
        cache.suppose(
            layout,
            unrecorded.filter(|path| history.is_newer_than_reports(path.as_str())),
            None,
        );
        cache
            .suppose_above(layout, above.iter().filter(|name| history.is_newer_than_reports(name)));
        Ok(cache)
    }
}
