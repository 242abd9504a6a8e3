//! A project on disk: what every command that reads a config starts from.

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use parity_core::artifact::Artifact;
use parity_core::config::Config;
use parity_core::internal::{CommentFinder, FileList, Parser, RuleCall, Tools, Tracked};
use parity_core::{Diagnostic, Folder, Problems, ProjectFolder, ProjectPath, Workspace};

use crate::disk::{self, DiskFolder};
use crate::git::Git;
use crate::{custom_rule, input, outline};

/// The flag that names the config, and so the project.
#[derive(clap::Args)]
pub(crate) struct ConfigArgument {
    /// The config file; its folder is the project root
    #[arg(long, value_name = "PATH", default_value = "parity.yaml")]
    pub(crate) config: PathBuf,
}

/// A project's folder.
pub(crate) struct DiskProject(DiskFolder);

/// Opens the project of the config at `path`, and hands it to `work`.
pub(crate) fn open<T>(
    path: &Path,
    problems: &mut Problems,
    work: impl FnOnce(&DiskProject, &Workspace<'_>, &mut Problems) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let config = read_config(path, problems)?;
    let folder = DiskProject::at(disk::parent(path))?;
    work(&folder, &Workspace::with_config(&folder, Some(config), problems)?, problems)
}

pub(crate) fn read_config(path: &Path, problems: &mut Problems) -> Result<Config, Diagnostic> {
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
    Config::parse(&name, input, problems)
}

impl DiskProject {
    pub(crate) fn at(root: &Path) -> Result<Self, Diagnostic> {
        let absolute =
            root.canonicalize().map_err(|cause| Diagnostic::unreadable(root.display(), &cause))?;
        Ok(Self(DiskFolder(absolute)))
    }

    /// Absolute, with symbolic links resolved, as test runners record it.
    pub(crate) fn path(&self) -> &Path {
        &self.0.0
    }

    /// A file that the user named, from the current folder or else from the project root.
    pub(crate) fn locate(&self, path: &Path) -> Result<ProjectPath, Diagnostic> {
        // Only the folder is resolved, since a source may itself be a link.
        let inside = |path: &Path| {
            let resolved = disk::parent(path).canonicalize().ok()?.join(path.file_name()?);
            ProjectPath::parse(
                resolved.strip_prefix(self.path()).ok().filter(|_| path.exists())?.to_str()?,
            )
        };
        inside(path).or_else(|| ProjectPath::parse(path.to_str()?)).ok_or_else(|| {
            let message =
                format!("there is no such file in the project at {}", self.path().display());
            Diagnostic::error("outside-project", message).in_file(path.display())
        })
    }
}

impl Folder for DiskProject {
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>> {
        self.0.open(path)
    }

    fn files(&self) -> io::Result<Vec<ProjectPath>> {
        self.0.files()
    }

    fn on_each_processor(&self, work: &(dyn Fn(&dyn Folder) + Sync)) {
        self.0.on_each_processor(work);
    }
}

impl ProjectFolder for DiskProject {
    fn root(&self) -> Option<&str> {
        self.path().to_str()
    }

    fn list(&self, enter: &mut dyn FnMut(&ProjectPath, bool) -> bool) -> io::Result<FileList> {
        let (mut found, mut waiting) =
            (FileList::default(), vec![(self.path().to_owned(), ProjectPath::default())]);
        while let Some((place, folder)) = waiting.pop() {
            let mut read = || {
                for entry in place.read_dir()? {
                    let entry = entry?;
                    let (name, kind) = (entry.file_name(), entry.file_type()?);
                    let written = if folder.is_root() {
                        name.display().to_string()
                    } else {
                        format!("{folder}/{}", name.display())
                    };
                    let path = match ProjectPath::try_from(written.clone()) {
                        Ok(path) => path,
                        Err(_) if kind.is_dir() => {
                            let inside = DiskFolder(entry.path()).files()?;
                            found
                                .misnamed
                                .extend(inside.iter().map(|rest| format!("{written}/{rest}")));
                            continue;
                        }
                        Err(_) => {
                            found.misnamed.push(written);
                            continue;
                        }
                    };
                    let target = match kind.is_symlink() {
                        true => entry.path().metadata().map_or(kind, |target| target.file_type()),
                        false => kind,
                    };
                    if target.is_file() {
                        found.files.push(path);
                    } else if target.is_dir() && enter(&path, kind.is_symlink()) {
                        waiting.push((entry.path(), path));
                    } else if target.is_dir() && kind.is_symlink() {
                        found.links.push(path);
                    }
                }
                io::Result::Ok(())
            };
            if let Err(cause) = read() {
                found.unreadable.push((folder, cause.to_string()));
            }
        }
        Ok(found)
    }

    fn tracked(&self) -> Tracked {
        let listing =
            ["ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore"];
        match Git::new(self.path()).run_in_checkout(&listing) {
            Ok(Some(listed)) => Tracked::Files(
                listed
                    .split_terminator('\0')
                    .filter_map(|name| name.to_owned().try_into().ok())
                    .collect(),
            ),
            Ok(None) => Tracked::Unknown,
            Err(error) => Tracked::Refused(error),
        }
    }

    fn tools(&self) -> &dyn Tools {
        self
    }

    /// The config may name a path outside the project.
    fn artifact(&self, name: &str) -> Result<Option<Artifact<'_>>, Diagnostic> {
        let path = self.path().join(name);
        path.exists().then(|| input::artifact(&path, name)).transpose()
    }
}

impl Tools for DiskProject {
    fn parser(&self) -> Option<Parser> {
        Some(outline::parse)
    }

    fn comment_finder(&self) -> Option<CommentFinder> {
        Some(outline::comment_lines)
    }

    fn run_rule(&self, call: &RuleCall<'_>) -> Result<Vec<u8>, Diagnostic> {
        custom_rule::run(self.path(), call)
    }
}
