//! The files that someone gave the viewer, sorted into a project and its artifacts.

use std::collections::BTreeSet;
use std::io::{self, BufRead};

use crate::base::text;
use crate::base::words::some_of;
use crate::config::Config;
use crate::formats::artifact::Artifact;
use crate::formats::{bundle, per_test};
use crate::{Code, Diagnostic, FOREIGN_FOLDERS, Folder, Problems, ProjectPath};

const CONFIG: &str = "parity.yaml";
/// At the top, one of these shows that the files are the contents of one folder artifact.
const INDEXES: [&str; 4] = ["index.json", "index.xml", "manifest.json", "run.json"];

pub(super) struct Picked<'a> {
    whole: &'a dyn Folder,
    files: BTreeSet<ProjectPath>,
    /// The project's `parity.yaml`, unless that is all there is.
    config: Option<ProjectPath>,
    /// Where the project starts.
    root: ProjectPath,
}

/// Some of the files beneath one folder.
pub(super) struct Part<'a> {
    whole: &'a dyn Folder,
    path: ProjectPath,
    files: Vec<ProjectPath>,
}

impl<'a> Picked<'a> {
    pub(super) fn new(whole: &'a dyn Folder) -> Result<Self, Diagnostic> {
        let files = whole.files().map_err(|cause| text::unreadable(&cause))?;
        if files.is_empty() {
            return Err(Code::Empty.error("there is no file in what was given"));
        }
        let files = files.into_iter().collect();
        let mut picked = Self { whole, files, config: None, root: ProjectPath::default() };
        if let [only] = &*picked.entries()
            && !picked.files.contains(only)
        {
            picked.root = only.clone();
        }
        picked.config = picked.find(CONFIG).filter(|_| picked.files.len() > 1);
        Ok(picked)
    }

    pub(super) fn title(&self) -> String {
        match &*self.entries() {
            [only] if !only.is_root() => only.to_string(),
            _ => format!("{} files", self.files.len()),
        }
    }

    pub(super) fn root(&self) -> &ProjectPath {
        &self.root
    }

    pub(super) fn is_project(&self) -> bool {
        self.config.is_some()
    }

    pub(super) fn config(&self, problems: &mut Problems) -> Result<Option<Config>, Diagnostic> {
        let parse = |path: &ProjectPath| Config::parse(path.as_str(), self.open(path)?, problems);
        self.config.as_ref().map(parse).transpose()
    }

    /// The Go bundle, at any depth, of one folder that is no project.
    pub(super) fn bundle(&self) -> Result<Option<ProjectPath>, Diagnostic> {
        if self.is_project() || self.entries().len() > 1 {
            return Ok(None);
        }
        let is_sign = |path: &&ProjectPath| path.file_name().starts_with("test_output.");
        let mut folders: BTreeSet<_> =
            self.files.iter().filter(is_sign).map(ProjectPath::parent).collect();
        folders.retain(|folder| bundle::is_bundle(&self.beneath(folder)));
        if folders.len() > 1 {
            let message = format!("there are several Go bundles: {}", some_of(&folders));
            return Err(Diagnostic::error("several-sets", message).with_help("give one at a time"));
        }
        Ok(folders.pop_first())
    }

    /// The per-test folders in `path`, at any depth, or else `path` itself.
    pub(super) fn sets(&self, path: ProjectPath) -> Vec<ProjectPath> {
        if self.is_file(&path) {
            return vec![path];
        }
        let is_index = |file: &&ProjectPath| {
            file.file_name() == per_test::INDEX && file.beneath(&path).is_some()
        };
        let folders = self.files.iter().filter(is_index).map(ProjectPath::parent);
        let sets: Vec<_> = folders.filter(|folder| self.is_set(folder)).collect();
        if sets.is_empty() { vec![path] } else { sets }
    }

    pub(super) fn is_set(&self, path: &ProjectPath) -> bool {
        let folder = self.beneath(path);
        let is_report = |file: &ProjectPath| file.parent().as_str() == per_test::REPORTS;
        folder.holds(per_test::INDEX) && folder.files.iter().any(is_report)
    }

    pub(super) fn is_file(&self, path: &ProjectPath) -> bool {
        self.files.contains(path)
    }

    /// The files and folders that were given. The contents of a folder artifact count as one.
    pub(super) fn entries(&self) -> Vec<ProjectPath> {
        if self.files.len() > 1 && INDEXES.iter().any(|name| self.files.contains(*name)) {
            return vec![ProjectPath::default()];
        }
        let names = self.files.iter().filter_map(|path| path.as_str().split('/').next());
        names.collect::<BTreeSet<_>>().into_iter().filter_map(ProjectPath::parse).collect()
    }

    /// Finds a file or folder by its path in the project.
    pub(super) fn find(&self, path: &str) -> Option<ProjectPath> {
        let path = self.root.join(&ProjectPath::parse(path)?);
        self.files.iter().any(|file| *file == path || file.beneath(&path).is_some()).then_some(path)
    }

    pub(super) fn open(&self, path: &ProjectPath) -> Result<Box<dyn BufRead + 'a>, Diagnostic> {
        self.whole.open(path).map_err(|cause| Diagnostic::unreadable(path, &cause))
    }

    pub(super) fn artifact(&self, path: &ProjectPath) -> Result<Artifact<'a>, Diagnostic> {
        Ok(match self.files.contains(path) {
            true => Artifact::file(path.to_string(), self.open(path)?),
            false => Artifact::folder(path.to_string(), self.beneath(path)),
        })
    }

    pub(super) fn project_folder(&self) -> Part<'a> {
        let mut part = self.beneath(&self.root);
        part.files
            .retain(|path| !path.as_str().split('/').any(|name| FOREIGN_FOLDERS.contains(&name)));
        part
    }

    pub(super) fn beneath(&self, path: &ProjectPath) -> Part<'a> {
        let files = self.files.iter().filter_map(|file| ProjectPath::parse(file.beneath(path)?));
        Part { whole: self.whole, path: path.clone(), files: files.collect() }
    }
}

impl Part<'_> {
    pub(super) fn holds(&self, name: &str) -> bool {
        self.files.iter().any(|path| path.as_str() == name)
    }
}

impl Folder for Part<'_> {
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>> {
        self.whole.open(&self.path.join(path))
    }

    fn files(&self) -> io::Result<Vec<ProjectPath>> {
        Ok(self.files.clone())
    }
}
