//! The one way from a project's files to an answer.
//!
//! The binary, the npm package and the viewer each build a [`Workspace`] and ask it. None of them
//! puts config, pairing, coverage and verdict together itself, so they cannot disagree.

pub(crate) mod affected;
pub(crate) mod files;
mod loading;
mod report;
pub(crate) mod schemas;
mod tracing;
pub(crate) mod viewer;

pub use self::files::ProjectFolder;
pub use self::loading::CoverageChoice;
use self::loading::LoadedCoverage;
pub use self::tracing::TraceOptions;
use crate::config::Config;
use crate::formats::artifact::{Artifact, Reading};
use crate::judge::ownership::proposals::Proposals;
use crate::judge::ownership::{self, CheckOptions, Coverers, Layout, Verdict};
use crate::judge::tools::Tools;
use crate::source::outline::Outline;
use crate::{Diagnostic, Problems, Project, ProjectPath};

/// The usual name of the config.
pub(crate) const CONFIG: &str = "parity.yaml";

/// A project and its evidence.
///
/// Each call adds its warnings to `problems`. An `Err` means that there is no answer, as when the
/// reports are stale or the last run failed. It is never a pass.
///
/// ```
/// use parity_core::ownership::CheckOptions;
/// use parity_core::{CoverageChoice, MemoryFolder, Problems, ProjectPath, Workspace};
///
/// let config = "
///   settings: {source_extension: .js, test_suffix: .test}
///   coverage_xml: lcov.info
///   structure: [{paths: {source: src, test: test}, rules: [matched-coverage: 80]}]";
/// let files: MemoryFolder = [
///     ("parity.yaml", config),
///     ("src/cart.js", "add();\nremove();\n"),
///     ("test/cart.test.js", ""),
///     ("lcov.info", "TN:test/cart.test.js\nSF:src/cart.js\nDA:1,1\nDA:2,0\nend_of_record\n"),
/// ]
/// .into_iter()
/// .filter_map(|(path, text)| Some((ProjectPath::parse(path)?, text.into())))
/// .collect();
///
/// let problems = &mut Problems::default();
/// let workspace = Workspace::open(&files, problems)?;
/// let verdict = workspace.check(CoverageChoice::default(), &CheckOptions::default(), problems)?;
/// assert!(!verdict.passed(), "its own test runs only half of cart.js");
///
/// let line = (ProjectPath::parse("src/cart.js").unwrap(), Some(1));
/// let answer = workspace.who(CoverageChoice::default(), line, false, problems)?;
/// assert_eq!(answer.tests[0].name, "test/cart.test.js");
/// # Ok::<(), parity_core::Diagnostic>(())
/// ```
pub struct Workspace<'a> {
    folder: &'a dyn ProjectFolder,
    /// False where the caller has evidence and no project.
    has_files: bool,
    paired: Paired<'a>,
}

struct Listed<'a> {
    config: Option<Config>,
    project: Project<'a>,
    tools: &'a dyn Tools,
}

type MaybeLayout<'a> = Option<Layout<'a>>;

self_cell::self_cell!(
    /// The config and the files, with the layout that borrows from both.
    struct Paired<'a> {
        owner: Listed<'a>,
        #[covariant]
        dependent: MaybeLayout,
    }
);

impl<'a> Workspace<'a> {
    /// Reads the folder's `parity.yaml`, lists its files, and pairs the sources with their tests.
    pub fn open(
        folder: &'a dyn ProjectFolder,
        problems: &mut Problems,
    ) -> Result<Self, Diagnostic> {
        let config = read_config(folder, problems)?.ok_or_else(no_config)?;
        Self::with_config(folder, Some(config), problems)
    }

    /// As [`Self::open`], with a config from elsewhere. With none, only a trace is possible.
    pub fn with_config(
        folder: &'a dyn ProjectFolder,
        config: Option<Config>,
        problems: &mut Problems,
    ) -> Result<Self, Diagnostic> {
        let project = files::list_for(folder, config.as_ref(), problems)?;
        let paired = Paired::try_new(
            Listed { config, project, tools: folder.tools() },
            |Listed { config, project, tools }| {
                let layout = config
                    .as_ref()
                    .filter(|config| !config.structures.is_empty())
                    .map(|config| Layout::new(config, project, problems))
                    .transpose()?;
                Ok(layout.map(|layout| Layout { tools: *tools, ..layout }))
            },
        )?;
        Ok(Self { folder, has_files: true, paired })
    }

    /// Judges each source against its own tests, as `parity check` does.
    pub fn check(
        &self,
        coverage: CoverageChoice<'_>,
        options: &CheckOptions,
        problems: &mut Problems,
    ) -> Result<Verdict, Diagnostic> {
        ownership::check(self.layout()?, &self.load(coverage, problems)?.reading, options, problems)
    }

    /// The tests that run a file, or one of its lines, as `parity who` lists them.
    pub fn who(
        &self,
        coverage: CoverageChoice<'_>,
        place: (ProjectPath, Option<u32>),
        allow_stale: bool,
        problems: &mut Problems,
    ) -> Result<Coverers, Diagnostic> {
        ownership::who(
            self.layout()?,
            &self.load(coverage, problems)?.reading,
            place,
            allow_stale,
            problems,
        )
    }

    /// The reports that `parity test` wrote, whatever `coverage_xml` names. They may be stale.
    #[doc(hidden)]
    pub fn last_reports(&self, problems: &mut Problems) -> Result<Reading, Diagnostic> {
        let missing = || {
            Diagnostic::error("no-coverage", "`parity test` has left no reports")
                .with_help("run `parity test`")
        };
        let artifact = Some(self.reports()?.ok_or_else(missing)?);
        let LoadedCoverage { mut reading, folder, .. } =
            self.load(CoverageChoice { artifact, ..CoverageChoice::default() }, problems)?;
        // Only the records of calls tell which tests enter a function of one line.
        let outlines = reading.evidence.iter().flat_map(|evidence| &evidence.source_outlines);
        let is_short =
            |outline: &Outline| outline.functions.iter().any(|function| function.body.is_none());
        let short: Vec<_> = outlines
            .filter(|(_, outline)| outline.as_ref().is_some_and(is_short))
            .map(|(path, _)| path.clone())
            .collect();
        if let Some((_, folder)) =
            folder.as_ref().and_then(Artifact::as_folder).filter(|_| !short.is_empty())
        {
            let short = Vec::from_iter(&short);
            loading::read_details(&mut reading, folder, |_| Some(&short))?;
        }
        Ok(reading)
    }

    /// Proposes an own test for each source that has none, as `parity pair` does.
    #[doc(hidden)]
    pub fn pair(&self, problems: &mut Problems) -> Result<Proposals, Diagnostic> {
        Proposals::of(self.layout()?, &self.last_reports(problems)?, problems)
    }

    #[doc(hidden)]
    pub fn config(&self) -> Result<&Config, Diagnostic> {
        self.paired.borrow_owner().config.as_ref().ok_or_else(no_config)
    }

    #[doc(hidden)]
    pub fn layout(&self) -> Result<&Layout<'_>, Diagnostic> {
        self.config()?.require_structure()?;
        self.paired.borrow_dependent().as_ref().ok_or_else(no_config)
    }

    #[doc(hidden)]
    pub fn project(&self) -> &Project<'_> {
        &self.paired.borrow_owner().project
    }
}

/// The folder's `parity.yaml`, if it has one.
pub fn read_config(
    folder: &dyn ProjectFolder,
    problems: &mut Problems,
) -> Result<Option<Config>, Diagnostic> {
    match folder.open(&ProjectPath::parse(CONFIG).unwrap_or_default()) {
        Ok(input) => Config::parse(CONFIG, input, problems).map(Some),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Diagnostic::unreadable(CONFIG, &cause)),
    }
}

fn no_config() -> Diagnostic {
    Diagnostic::error("no-config", "there is no such file").in_file(CONFIG)
}
