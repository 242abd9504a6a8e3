//! The files that someone gave the viewer, sorted into a project and its artifacts.

use std::collections::BTreeSet;
use std::io::BufRead;

use crate::base::folder::Subfolder;
use crate::base::project::is_staged_name;
use crate::base::text;
use crate::base::words::some_of;
use crate::config::Config;
use crate::formats::artifact::Artifact;
use crate::formats::requirements::accepted::ACCEPTED;
use crate::formats::requirements::{self, REQUIREMENTS_LIMIT};
use crate::formats::{bundle, per_test};
use crate::workspace::CONFIG;
use crate::{Code, Diagnostic, Folder, Problems, ProjectPath};

/// At the top, one of these shows that the files are the contents of one folder artifact,
/// as do the files of a per-test folder.
const INDEXES: [&str; 3] = ["index.xml", "manifest.json", "run.json"];

pub(super) struct Picked<'a> {
    whole: &'a dyn Folder,
    files: BTreeSet<ProjectPath>,
    /// The per-test folders, at any depth.
    sets: BTreeSet<ProjectPath>,
    /// The project's `parity.yaml`, unless that is all there is.
    config: Option<ProjectPath>,
    /// Where the project starts.
    root: ProjectPath,
}

impl<'a> Picked<'a> {
    pub(super) fn new(whole: &'a dyn Folder) -> Result<Self, Diagnostic> {
        let mut files = whole.files().map_err(|cause| text::unreadable(&cause))?;
        // A killed run leaves half a folder beside the real one, whose outcome says what happened.
        files.retain(|path| !path.parent().as_str().split('/').any(is_staged_name));
        if files.is_empty() {
            return Err(Code::Empty.error("there is no file in what was given"));
        }
        let sets = per_test::find_report_sets(whole, &files);
        let files = files.into_iter().collect();
        let mut picked = Self { whole, files, sets, config: None, root: ProjectPath::default() };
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
        let sets: Vec<_> = self.sets.iter().filter(|set| path.holds(set)).cloned().collect();
        if sets.is_empty() { vec![path] } else { sets }
    }

    pub(super) fn is_set(&self, path: &ProjectPath) -> bool {
        self.sets.contains(path)
    }

    pub(super) fn is_file(&self, path: &ProjectPath) -> bool {
        self.files.contains(path)
    }

    /// The files and folders that were given. The contents of a folder artifact count as one.
    pub(super) fn entries(&self) -> Vec<ProjectPath> {
        let is_one = self.is_set(&ProjectPath::default())
            || INDEXES.iter().any(|name| self.files.contains(*name));
        let is_lone_outcome =
            self.files.len() == 1 && self.files.contains(per_test::RunOutcome::FILE);
        if is_one && (self.files.len() > 1 || is_lone_outcome) {
            return vec![ProjectPath::default()];
        }
        let names = self.files.iter().filter_map(|path| path.as_str().split('/').next());
        names.collect::<BTreeSet<_>>().into_iter().filter_map(ProjectPath::parse).collect()
    }

    /// Finds a file or folder by its path in the project.
    pub(super) fn find(&self, path: &str) -> Option<ProjectPath> {
        let path = self.root.join(&ProjectPath::parse(path)?);
        self.files.iter().any(|file| path.holds(file)).then_some(path)
    }

    pub(super) fn open(&self, path: &ProjectPath) -> Result<Box<dyn BufRead + 'a>, Diagnostic> {
        self.whole.open(path).map_err(|cause| Diagnostic::unreadable(path, &cause))
    }

    pub(super) fn artifact(&self, path: &ProjectPath) -> Result<Artifact<'a>, Diagnostic> {
        let artifact = match self.files.contains(path) {
            true => Artifact::file(path.to_string(), self.open(path)?),
            false => Artifact::folder(path.to_string(), self.beneath(path)),
        };
        Ok(artifact.lying_at(path.beneath(&self.root).unwrap_or_default()))
    }

    pub(super) fn artifacts(&self, paths: &[ProjectPath]) -> Result<Vec<Artifact<'a>>, Diagnostic> {
        paths.iter().map(|path| self.artifact(path)).collect()
    }

    /// The requirements files at the top. In a project, where much else lies there, the name must say so too.
    pub(super) fn requirements(&self) -> Vec<ProjectPath> {
        let may_be = |path: &&ProjectPath| {
            let name = path.file_name().to_lowercase();
            let is_named_so = name.starts_with("requirements.")
                || name == "needs.json"
                || name.ends_with(".reqif");
            path.parent() == self.root
                && requirements::has_known_extension(&name)
                && (is_named_so || !self.is_project())
        };
        let is_one = |path: &&ProjectPath| {
            let read = self.artifact(path).and_then(|file| file.into_bytes(REQUIREMENTS_LIMIT));
            read.is_ok_and(|(_, bytes)| requirements::recognises(path.file_name(), &bytes))
        };
        self.files.iter().filter(may_be).filter(is_one).cloned().collect()
    }

    pub(super) fn accepted(&self) -> Option<ProjectPath> {
        self.find(ACCEPTED)
    }

    pub(super) fn project_folder(&self) -> Subfolder<'a> {
        self.beneath(&self.root)
    }

    /// A path from the project root, as a path among the files given.
    pub(super) fn in_project(&self, name: &str) -> ProjectPath {
        self.root.join(&ProjectPath::parse(name).unwrap_or_default())
    }

    pub(super) fn beneath(&self, path: &ProjectPath) -> Subfolder<'a> {
        Subfolder::new(self.whole, path)
    }
}
