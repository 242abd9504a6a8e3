//! The files that someone gave the viewer, and the project among them.

use std::collections::BTreeSet;
use std::io::{self, BufRead};

use crate::base::folder::Subfolder;
use crate::base::project::is_staged_name;
use crate::base::text;
use crate::base::words::{count, some_of};
use crate::config::Config;
use crate::formats::artifact::Artifact;
use crate::formats::requirements::accepted::ACCEPTED;
use crate::formats::requirements::{self, REQUIREMENTS_LIMIT};
use crate::formats::test_logs::LOGS;
use crate::workspace::CONFIG;
use crate::{Code, Diagnostic, FOREIGN_FOLDERS, Folder, Problems, ProjectPath};

pub(super) struct Picked<'a> {
    whole: &'a dyn Folder,
    pub(super) files: BTreeSet<ProjectPath>,
    /// The project's `parity.yaml`, unless that is all there is.
    config: Option<ProjectPath>,
    /// Where the project starts. With no config, that is the folder that was given, if there is just one.
    pub(super) root: ProjectPath,
    pub(super) requirements: Vec<ProjectPath>,
}

impl<'a> Picked<'a> {
    pub(super) fn new(whole: &'a dyn Folder) -> Result<Self, Diagnostic> {
        let mut files = whole.files().map_err(|cause| text::unreadable(&cause))?;
        // A killed run leaves half a folder beside the real one, whose outcome says what happened.
        files.retain(|path| !path.parent().as_str().split('/').any(is_staged_name));
        if files.is_empty() {
            return Err(Code::Empty.error("there is no file in what was given"));
        }
        let files = BTreeSet::from_iter(files);
        let config = find_config(&files)?.filter(|_| files.len() > 1);
        let root = match (&config, &*Vec::from_iter(tops(&files))) {
            (Some(config), _) => config.parent(),
            (None, [only]) if !files.contains(only) => only.clone(),
            (None, _) => ProjectPath::default(),
        };
        let mut picked = Self { whole, files, config, root, requirements: Vec::new() };
        picked.requirements = picked.find_requirements();
        Ok(picked)
    }

    pub(super) fn title(&self) -> String {
        match &*Vec::from_iter(tops(&self.files)) {
            _ if !self.root.is_root() => self.root.file_name().into(),
            [only] => only.to_string(),
            [one, other] => format!("{one} and {other}"),
            _ => count(self.files.len(), "file"),
        }
    }

    pub(super) fn is_project(&self) -> bool {
        self.config.is_some()
    }

    pub(super) fn is_in_project(&self, path: &ProjectPath) -> bool {
        self.is_project() && self.root.holds(path)
    }

    pub(super) fn config(&self, problems: &mut Problems) -> Result<Option<Config>, Diagnostic> {
        let parse = |path: &ProjectPath| Config::parse(path.as_str(), self.open(path)?, problems);
        self.config.as_ref().map(parse).transpose()
    }

    pub(super) fn open(&self, path: &ProjectPath) -> Result<Box<dyn BufRead + 'a>, Diagnostic> {
        self.whole.open(path).map_err(|cause| Diagnostic::unreadable(path, &cause))
    }

    pub(super) fn file(&self, path: &ProjectPath) -> Result<Artifact<'a>, Diagnostic> {
        Ok(self.placed(Artifact::file(path.to_string(), self.open(path)?), path))
    }

    /// The folder at `path`, as if it held only `files`.
    pub(super) fn folder(&self, path: &ProjectPath, files: &[ProjectPath]) -> Artifact<'a> {
        self.placed(Artifact::folder(path.to_string(), self.selection(path, files)), path)
    }

    fn placed(&self, artifact: Artifact<'a>, path: &ProjectPath) -> Artifact<'a> {
        artifact.lying_at(path.beneath(&self.root).unwrap_or_default())
    }

    pub(super) fn selection(&self, path: &ProjectPath, files: &[ProjectPath]) -> Selection<'a> {
        let files = files.iter().filter_map(|file| ProjectPath::parse(file.beneath(path)?));
        Selection { folder: self.beneath(path), files: files.collect() }
    }

    /// The logs of `parity test` lie beside its per-test folder, also when CI has renamed `.parity`.
    pub(super) fn logs_beside(&self, set: &ProjectPath) -> Logs<'a> {
        Logs(self.beneath(&join(&set.parent(), "logs")))
    }

    pub(super) fn requirement_files(&self) -> Result<Vec<Artifact<'a>>, Diagnostic> {
        self.requirements.iter().map(|path| self.file(path)).collect()
    }

    /// The requirements files at the top. Where much else lies beside one, its name must say so too.
    fn find_requirements(&self) -> Vec<ProjectPath> {
        let may_be = |path: &&ProjectPath| {
            let (name, folder) = (path.file_name().to_lowercase(), path.parent());
            let is_named_so = name.starts_with("requirements.")
                || name == "needs.json"
                || name.ends_with(".reqif");
            requirements::has_known_extension(&name)
                && match self.is_in_project(path) {
                    true => is_named_so && folder == self.root,
                    false if folder.is_root() || folder == self.root => true,
                    false => is_named_so && folder.parent().is_root(),
                }
        };
        let is_one = |path: &&ProjectPath| {
            let read = self.file(path).and_then(|file| file.into_bytes(REQUIREMENTS_LIMIT));
            read.is_ok_and(|(_, bytes)| requirements::recognises(path.file_name(), &bytes))
        };
        self.files.iter().filter(may_be).filter(is_one).cloned().collect()
    }

    pub(super) fn accepted(&self) -> Option<ProjectPath> {
        let folders = self.requirements.iter().map(ProjectPath::parent);
        let folders = [self.root.clone()].into_iter().chain(folders);
        folders.map(|folder| join(&folder, ACCEPTED)).find(|path| self.files.contains(path))
    }

    pub(super) fn project_folder(&self) -> Subfolder<'a> {
        self.beneath(&self.root)
    }

    pub(super) fn beneath(&self, path: &ProjectPath) -> Subfolder<'a> {
        Subfolder::new(self.whole, path)
    }
}

/// The outermost `parity.yaml`. One inside a project is just a file of that project.
fn find_config(files: &BTreeSet<ProjectPath>) -> Result<Option<ProjectPath>, Diagnostic> {
    let is_foreign =
        |root: &ProjectPath| root.as_str().split('/').any(|name| FOREIGN_FOLDERS.contains(&name));
    let configs = files.iter().filter(|path| path.file_name() == CONFIG);
    let roots: BTreeSet<_> =
        configs.map(ProjectPath::parent).filter(|root| !is_foreign(root)).collect();
    let is_outermost = |root: &&ProjectPath| !root.ancestors().any(|above| roots.contains(&above));
    match &*Vec::from_iter(roots.iter().filter(is_outermost)) {
        [] => Ok(None),
        [only] => Ok(Some(join(only, CONFIG))),
        several => {
            let message = format!("there are several projects: {}", some_of(several));
            Err(Diagnostic::error("several-projects", message).with_help("open one at a time"))
        }
    }
}

fn tops(files: &BTreeSet<ProjectPath>) -> BTreeSet<ProjectPath> {
    files.iter().map(top).collect()
}

/// The file or folder that was given, of which `path` is a part.
pub(super) fn top(path: &ProjectPath) -> ProjectPath {
    path.as_str().split('/').next().and_then(ProjectPath::parse).unwrap_or_default()
}

pub(super) fn join(folder: &ProjectPath, name: &str) -> ProjectPath {
    folder.join(&ProjectPath::parse(name).unwrap_or_default())
}

/// A folder that lists only some of its files.
pub(super) struct Selection<'a> {
    folder: Subfolder<'a>,
    files: Vec<ProjectPath>,
}

impl Folder for Selection<'_> {
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>> {
        self.folder.open(path)
    }

    fn files(&self) -> io::Result<Vec<ProjectPath>> {
        Ok(self.files.clone())
    }
}

/// A folder of logs, under the paths that they have in a project.
pub(super) struct Logs<'a>(Subfolder<'a>);

impl Folder for Logs<'_> {
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>> {
        self.0.open(&ProjectPath::parse(path.file_name()).ok_or(io::ErrorKind::NotFound)?)
    }

    fn files(&self) -> io::Result<Vec<ProjectPath>> {
        let logs = join(&ProjectPath::default(), LOGS);
        Ok(self.0.files()?.iter().map(|file| logs.join(file)).collect())
    }
}
