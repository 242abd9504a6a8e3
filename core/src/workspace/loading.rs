//! Finds and reads a project's coverage, with how the last run ended.

use crate::Folder;
use crate::config::{RuleName, Structure};
use crate::formats::per_test::details::TestDetails;
use crate::source::language::Language;
use std::collections::BTreeMap;

use super::Workspace;
use crate::base::folder::Subfolder;
use crate::formats::artifact::{Artifact, Reading, read_coverage};
use crate::formats::per_test::{RunOutcome, unfinished};
use crate::{Diagnostic, Digest, Problems, ProjectPath};

/// Which coverage to read. The default is the first of the config's paths that exists.
#[derive(Default)]
#[non_exhaustive]
pub struct CoverageChoice<'a> {
    /// In place of the config's paths.
    pub artifact: Option<Artifact<'a>>,
    /// Where the project was when the coverage was written, if that cannot be inferred.
    pub recorded_root: Option<&'a str>,
    pub(super) wants_digests: bool,
}

impl CoverageChoice<'_> {
    pub(super) fn with_digests(self) -> Self {
        Self { wants_digests: true, ..self }
    }
}

pub(super) struct LoadedCoverage<'a> {
    pub(super) reading: Reading,
    /// The artifact, if it is a folder. It may hold test results too.
    pub(super) folder: Option<Artifact<'a>>,
    /// Of its files, if they were asked for.
    pub(super) digests: Vec<(String, Digest)>,
}

impl<'a> Workspace<'a> {
    pub(super) fn load<'c>(
        &self,
        choice: CoverageChoice<'c>,
        problems: &mut Problems,
    ) -> Result<LoadedCoverage<'c>, Diagnostic>
    where
        'a: 'c,
    {
        let CoverageChoice { artifact, recorded_root, wants_digests } = choice;
        let is_given = artifact.is_some();
        let artifact = match artifact {
            Some(artifact) => artifact,
            None => {
                self.find_coverage().or_else(|error| self.require_passed_run().and(Err(error)))?
            }
        };
        let (artifact, digests) = match wants_digests {
            true => artifact.digested().map(|(artifact, digests)| (artifact, Some(digests)))?,
            false => (artifact, None),
        };
        let (name, project) = (artifact.name().to_owned(), self.project());
        let (mut reading, folder) = match artifact.as_folder() {
            Some((_, folder)) => {
                let borrowed =
                    Artifact::folder(&name, Subfolder::new(folder, &ProjectPath::default()))
                        .lying_at(artifact.location());
                let mut reading = read_coverage(borrowed, project, recorded_root, problems)?;
                self.add_details(&mut reading, folder)?;
                (reading, Some(artifact))
            }
            None => (read_coverage(artifact, project, recorded_root, problems)?, None),
        };
        // An older `clover.xml` must not stand in for a run that failed. A folder that the caller
        // chose, and that records its own outcome, speaks for itself.
        if !is_given || reading.last_run.is_none() {
            reading.last_run =
                Some(reading.require_passed_run().and_then(|()| self.require_passed_run()));
        }
        let digests = digests.map_or(Ok(Vec::new()), |digests| digests.finish())?;
        Ok(LoadedCoverage { reading, folder, digests })
    }

    /// Reads the functions and branches of the own tests, where a rule needs them.
    fn add_details(&self, reading: &mut Reading, folder: &dyn Folder) -> Result<(), Diagnostic> {
        let Ok(layout) = self.layout() else { return Ok(()) };
        let needs_them = |structure: &Structure| {
            [RuleName::MatchedFunctions, RuleName::MatchedBranches]
                .iter()
                .any(|name| structure.rule(name).is_some())
        };
        let mut owned = BTreeMap::<_, Vec<_>>::new();
        for source in layout
            .structures()
            .filter(|(structure, _)| needs_them(structure))
            .flat_map(|(_, sources)| sources)
        {
            source.tests.iter().for_each(|test| owned.entry(*test).or_default().push(source.path));
        }
        // For a source with no own test, only these tell which test calls a function of one line.
        let outlines = reading.evidence.as_ref().map(|evidence| &evidence.source_outlines);
        let may_be_short = |path: &ProjectPath| match outlines.and_then(|known| known.get(path)) {
            Some(Some(outline)) => outline.functions.iter().any(|one| one.body.is_none()),
            _ => Language::of(path) == Language::Ruby,
        };
        let unpaired = layout.sources.iter().flatten().filter(|source| source.tests.is_empty());
        let short: Vec<_> =
            unpaired.map(|source| source.path).filter(|path| may_be_short(path)).collect();
        for test in layout.tests.keys().filter(|_| !short.is_empty()) {
            owned.entry(*test).or_default().extend(&short);
        }
        read_details(reading, folder, |test| owned.get(test).map(Vec::as_slice))
    }

    pub(super) fn find_coverage(&self) -> Result<Artifact<'a>, Diagnostic> {
        let config = self.config()?;
        let name = config.find_coverage(|name| !matches!(self.folder.artifact(name), Ok(None)))?;
        let gone = || Diagnostic::unreadable(name, &std::io::ErrorKind::NotFound.into());
        self.folder.artifact(name)?.ok_or_else(gone)
    }

    /// The folder that `parity test` writes, if it is there.
    pub(super) fn reports(&self) -> Result<Option<Artifact<'a>>, Diagnostic> {
        self.config().map_or(Ok(None), |config| self.folder.artifact(config.reports()))
    }

    pub(super) fn outcome(&self) -> Result<Option<RunOutcome>, Diagnostic> {
        let reports = self.reports()?;
        reports
            .as_ref()
            .and_then(Artifact::as_folder)
            .map_or(Ok(None), |(_, folder)| RunOutcome::read(folder))
    }

    /// Refuses a project whose last `parity test` did not pass.
    fn require_passed_run(&self) -> Result<(), Diagnostic> {
        let Ok(config) = self.config() else { return Ok(()) };
        let name = config.reports();
        self.outcome()?
            .map_or(Ok(()), |outcome| outcome.require_passed())
            .map_err(|error| error.in_file(name))?;
        unfinished::warning(self.folder, name).map_or(Ok(()), |_| Err(unfinished::refusal(name)))
    }
}

/// Reads each test's functions and branches in the sources that `wanted` gives for it.
pub(super) fn read_details<'w>(
    reading: &mut Reading,
    folder: &dyn Folder,
    wanted: impl Fn(&ProjectPath) -> Option<&'w [&'w ProjectPath]>,
) -> Result<(), Diagnostic> {
    for report in reading.evidence.iter().flat_map(|evidence| &evidence.reports) {
        let Some((sources, kept)) =
            report.file.as_ref().and_then(&wanted).zip(report.details.as_ref())
        else {
            continue;
        };
        let mut details = TestDetails::read(folder, kept)?;
        for source in sources {
            if let Some((file, details)) =
                reading.coverage.files.get_mut(*source).zip(details.take(source))
            {
                file.details.insert((*report.test).into(), details);
            }
        }
    }
    Ok(())
}
