//! A project on disk with its `parity.yaml`: what every command that reads a config starts from.

use std::path::{Path, PathBuf};

use parity_core::artifact::{self, Reading};
use parity_core::config::Config;
use parity_core::per_test::unfinished;
use parity_core::{Diagnostic, Problems, Project, ProjectPath};

use crate::disk::{self, ProjectFolder};
use crate::input;

/// The flag that names the config, and so the project.
#[derive(clap::Args)]
pub(crate) struct ConfigArgument {
    /// The config file; its folder is the project root
    #[arg(long, value_name = "PATH", default_value = "parity.yaml")]
    pub(crate) config: PathBuf,
}

pub(crate) struct Workspace {
    pub(crate) config: Config,
    pub(crate) folder: ProjectFolder,
}

impl Workspace {
    pub(crate) fn open(path: &Path, problems: &mut Problems) -> Result<Self, Diagnostic> {
        let name = path.to_string_lossy();
        if !path.is_file() {
            let mut above = (1..=4).map(|depth| Path::new(&"../".repeat(depth)).join(path));
            let help = match above.find(|path| path.is_file()) {
                Some(found) => format!("there is one above: pass --config {}", found.display()),
                None => {
                    "run `parity init` in the project's root, or name the file with --config".into()
                }
            };
            return Err(Diagnostic::error("no-config", "there is no such file")
                .in_file(name)
                .with_help(help));
        }
        let input = disk::open(path).map_err(|cause| Diagnostic::unreadable(&name, &cause))?;
        let config = Config::parse(&name, input, problems)?;
        let folder = ProjectFolder::new(disk::parent(path), config.folders())?;
        problems.extend(
            folder.links_to_folders().iter().filter_map(|link| config.unfollowed_link(link)),
        );
        Ok(Self { config, folder })
    }

    pub(crate) fn root(&self) -> &Path {
        self.folder.root()
    }

    /// Reads the first of the config's coverage paths that exists.
    pub(crate) fn coverage(
        &self,
        project: &Project<'_>,
        recorded_root: Option<&str>,
        problems: &mut Problems,
    ) -> Result<Reading, Diagnostic> {
        let name = self.config.find_coverage(|path| self.root().join(path).exists())?;
        problems.extend(unfinished::warning(&self.folder, name));
        artifact::read_coverage(
            input::artifact(&self.root().join(name), name)?,
            project,
            recorded_root,
            problems,
        )
    }

    /// A file that the user named, from the current folder or else from the project root.
    pub(crate) fn locate(&self, path: &Path) -> Result<ProjectPath, Diagnostic> {
        // Only the folder is resolved, since a source may itself be a link.
        let inside = |path: &Path| {
            let resolved = disk::parent(path).canonicalize().ok()?.join(path.file_name()?);
            ProjectPath::parse(
                resolved.strip_prefix(self.root()).ok().filter(|_| path.exists())?.to_str()?,
            )
        };
        inside(path).or_else(|| ProjectPath::parse(path.to_str()?)).ok_or_else(|| {
            let message =
                format!("there is no such file in the project at {}", self.root().display());
            Diagnostic::error("outside-project", message).in_file(path.display())
        })
    }
}
