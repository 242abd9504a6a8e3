//! A trace of a project's requirements: which files it reads, by the caller's options and the config.

use super::files::list_project;
use super::loading::LoadedCoverage;
use super::{CoverageChoice, Listed, Paired, ProjectFolder, Workspace};
use crate::base::globs;
use crate::config::{Config, Key, LinkBy};
use crate::formats::artifact::Artifact;
use crate::formats::requirements::accepted::ACCEPTED;
use crate::judge::ownership::Changes;
use crate::judge::trace::{self, Checkout, Matrix, Request, Unlisted};
use crate::{Diagnostic, FOREIGN_FOLDERS, MemoryFolder, Problems, Project, ProjectPath};

/// What is traced. Start from `TraceOptions::default()`.
#[derive(Default)]
#[non_exhaustive]
pub struct TraceOptions<'a> {
    /// JUnit, Go events or test-result JSON. With none, those that `parity test` kept are read.
    pub results: Vec<Artifact<'a>>,
    /// With none, the config's are read. With none there, the ids that tests name are used.
    pub requirements: Vec<Artifact<'a>>,
    /// In place of the project's `parity-requirements.json`.
    pub accepted: Option<Artifact<'a>>,
    /// Accepts today's wording of these requirements, or of all if it is empty. See [`Matrix::new_accepted`].
    pub accept: Option<Vec<String>>,
    /// Beside the config's.
    pub link_by: Vec<LinkBy>,
    /// Leaves a requirement unconfirmed if any linked test was skipped.
    pub require_all: bool,
    /// Reads the JUnit wire contract to the letter.
    pub strict: bool,
    /// Counts a test that is not shown to meet its deadline as failed.
    pub enforce_deadlines: bool,
    /// Lists the requirements whose code or tests are among these changes.
    pub changes: Option<&'a Changes>,
    /// For the matrix to say what it was made from.
    pub checkout: Option<Checkout>,
}

impl<'a> Workspace<'a> {
    /// As [`Self::with_config`], but it lists the files only if this trace needs them. So plain
    /// results can be traced where the sources are not checked out.
    pub fn for_trace(
        folder: &'a dyn ProjectFolder,
        config: Option<Config>,
        (coverage, options): (&CoverageChoice<'_>, &TraceOptions<'_>),
        problems: &mut Problems,
    ) -> Result<Self, Diagnostic> {
        let needs_files = coverage.artifact.is_some()
            || options.reads_kept_results()
            || options.changes.is_some()
            || !options.link_by.is_empty()
            || config.as_ref().is_some_and(|config| config.tracing.is_set());
        if needs_files {
            Self::with_config(folder, config, problems)
        } else {
            Ok(Self::unlisted(folder))
        }
    }

    /// For a trace of evidence that comes with no project. It cannot be found stale.
    ///
    /// ```
    /// use parity_core::artifact::Artifact;
    /// use parity_core::{CoverageChoice, Problems, TraceOptions, Workspace};
    ///
    /// let junit = r#"<testsuite><testcase name="stops"><properties>
    ///     <property name="roboticks.confirms" value="REQ-1"/>
    /// </properties></testcase></testsuite>"#;
    /// let mut options = TraceOptions::default();
    /// options.results.push(Artifact::file("junit.xml", junit.as_bytes()));
    ///
    /// let workspace = Workspace::without_project();
    /// let matrix = workspace.trace(CoverageChoice::default(), options, &mut Problems::default())?;
    /// assert!(matrix.passed());
    /// # Ok::<(), parity_core::Diagnostic>(())
    /// ```
    pub fn without_project() -> Self {
        static NOTHING: MemoryFolder = MemoryFolder::new();
        Self::unlisted(&NOTHING)
    }

    /// Judges each requirement by its tests, as `parity trace` does. With no results and no
    /// coverage, it reads the folder that `parity test` writes.
    pub fn trace<'t>(
        &self,
        mut coverage: CoverageChoice<'t>,
        mut options: TraceOptions<'t>,
        problems: &mut Problems,
    ) -> Result<Matrix, Diagnostic>
    where
        'a: 't,
    {
        if coverage.artifact.is_none() && options.reads_kept_results() {
            // A per-test folder that is given as the results gets the same checks as the default one.
            coverage.artifact =
                options.results.pop().map_or_else(|| self.reports(), |set| Ok(Some(set)))?;
        }
        let loaded = coverage
            .artifact
            .is_some()
            .then(|| self.load(coverage.with_digests(), problems))
            .transpose()?;
        trace::trace(self.request(loaded.as_ref(), options)?, problems)
    }

    fn unlisted(folder: &'a dyn ProjectFolder) -> Self {
        let project = Project::of_files(None, folder, Default::default());
        let listed = Listed { config: None, project, tools: folder.tools() };
        Self { folder, has_files: false, paired: Paired::new(listed, |_| None) }
    }

    pub(super) fn request<'r>(
        &'r self,
        loaded: Option<&'r LoadedCoverage<'_>>,
        options: TraceOptions<'r>,
    ) -> Result<Request<'r>, Diagnostic> {
        let TraceOptions {
            results,
            mut requirements,
            accepted,
            accept,
            mut link_by,
            require_all,
            strict,
            enforce_deadlines,
            changes,
            checkout,
        } = options;
        if let Ok(config) = self.config() {
            link_by.extend(&config.tracing.link_by);
            if requirements.is_empty() {
                requirements = self.listed_requirements(config)?;
            }
        }
        Ok(Request {
            results,
            requirement_files: requirements,
            accepted: accepted.map_or_else(|| self.accepted(), |given| Ok(Some(given)))?,
            coverage: loaded.map(|loaded| &loaded.reading),
            coverage_digests: loaded.map(|loaded| loaded.digests.clone()).unwrap_or_default(),
            kept: loaded.and_then(|loaded| loaded.folder.as_ref()?.as_folder()),
            project: self.has_files.then(|| self.project()),
            unlisted: (!self.has_files).then(|| Unlisted {
                folder: self.folder,
                list: Box::new(|| Ok(list_project(self.folder, &[])?.files().clone())),
            }),
            layout: self.layout().ok(),
            find_comments: self.folder.tools().comment_finder(),
            accept,
            link_by,
            require_all,
            strict,
            enforce_deadlines,
            changes,
            checkout,
            ..Request::default()
        })
    }

    /// A path or a glob that leads to nothing is an error, since its requirements would be lost.
    fn listed_requirements(&self, config: &Config) -> Result<Vec<Artifact<'a>>, Diagnostic> {
        let mut files = Vec::new();
        for name in &config.tracing.requirements {
            let (known, name) = (files.len(), name.trim_start_matches("./"));
            files.extend(self.folder.artifact(name)?);
            if files.len() == known {
                // A file that git ignores counts too, since requirements are often generated.
                let start = name.split(['*', '?', '[', '{']).next().unwrap_or_default();
                let is_deep = name.contains("**");
                let mut enter = |folder: &ProjectPath, is_link: bool| {
                    let path = format!("{folder}/");
                    let is_within = path.starts_with(start)
                        && (is_deep || path.matches('/').count() <= name.matches('/').count());
                    start.starts_with(&path)
                        || (is_within && !is_link && !FOREIGN_FOLDERS.contains(&folder.file_name()))
                };
                let mut paths = self
                    .folder
                    .list(&mut enter)
                    .map_err(|cause| Diagnostic::unreadable(name, &cause))?
                    .files;
                paths.sort();
                for path in
                    paths.iter().map(ProjectPath::as_str).filter(|path| globs::matches(name, path))
                {
                    files.extend(self.folder.artifact(path)?);
                }
            }
            if files.len() == known {
                let error =
                    Diagnostic::error("no-requirements", format!("there is no file `{name}`"));
                return Err(config.blame(&Key::default().child("requirements"), error));
            }
        }
        Ok(files)
    }

    fn accepted(&self) -> Result<Option<Artifact<'a>>, Diagnostic> {
        match self.folder.open(&ProjectPath::parse(ACCEPTED).unwrap_or_default()) {
            Ok(input) => Ok(Some(Artifact::file(ACCEPTED, input))),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Diagnostic::unreadable(ACCEPTED, &cause)),
        }
    }
}

impl TraceOptions<'_> {
    fn reads_kept_results(&self) -> bool {
        match &self.results[..] {
            [] => true,
            [only] => only.is_report_set(),
            _ => false,
        }
    }
}
