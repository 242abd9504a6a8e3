//! What core knows about the project on the caller's side.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Bound;

use rustc_hash::FxHashMap;

use crate::base::{charset, text};
use crate::{Diagnostic, Folder, ProjectPath};

/// The largest source, test or config file that is read as text.
const TEXT_LIMIT: u64 = 32 << 20;

/// Folders that never hold a project's own files.
pub const FOREIGN_FOLDERS: [&str; 3] = [".git", ".parity", "node_modules"];

/// Whether Parity made a file or folder of this name beside one that it is about to replace.
pub fn is_staged_name(name: &str) -> bool {
    name.starts_with('.') && name.contains(".parity-")
}

/// A project: where it is, which files it has, and a way to read them.
pub struct Project<'a> {
    root: Option<&'a str>,
    folder: &'a dyn Folder,
    files: BTreeSet<ProjectPath>,
    /// Those of them that git tracks though a `.gitignore` names them.
    tracked: BTreeSet<ProjectPath>,
    /// The files of each name, with accents composed. Only placing a report needs it.
    by_name: OnceCell<FxHashMap<String, Vec<ProjectPath>>>,
    /// The folders of each name, likewise.
    folders: OnceCell<FxHashMap<String, Vec<ProjectPath>>>,
    /// Recorded roots to try for a report that cannot be placed. Only the viewer guesses any.
    guessed_roots: Vec<String>,
}

impl<'a> Project<'a> {
    /// Lists `folder` once. `root` is its absolute path, where it has one.
    pub fn new(root: Option<&'a str>, folder: &'a dyn Folder) -> Result<Self, Diagnostic> {
        let files =
            folder.files().map_err(|cause| Diagnostic::unreadable(root.unwrap_or("."), &cause))?;
        Ok(Self::of_files(root, folder, files.into_iter().collect()))
    }

    pub(crate) fn of_files(
        root: Option<&'a str>,
        folder: &'a dyn Folder,
        files: BTreeSet<ProjectPath>,
    ) -> Self {
        Self {
            root,
            folder,
            files,
            tracked: BTreeSet::new(),
            by_name: OnceCell::new(),
            folders: OnceCell::new(),
            guessed_roots: Vec::new(),
        }
    }

    pub(crate) fn with_guessed_roots(self, guessed_roots: Vec<String>) -> Self {
        Self { guessed_roots, ..self }
    }

    pub(crate) fn guessed_roots(&self) -> &[String] {
        &self.guessed_roots
    }

    /// Adds files that git tracks though a `.gitignore` names them.
    pub(crate) fn track(&mut self, files: impl IntoIterator<Item = ProjectPath>) {
        self.by_name.take();
        self.folders.take();
        self.tracked.extend(files);
        self.files.extend(self.tracked.iter().cloned());
    }

    pub(crate) fn tracked(&self) -> &BTreeSet<ProjectPath> {
        &self.tracked
    }

    pub(crate) fn root(&self) -> Option<&str> {
        self.root
    }

    pub(crate) fn folder(&self) -> &dyn Folder {
        self.folder
    }

    pub(crate) fn files(&self) -> &BTreeSet<ProjectPath> {
        &self.files
    }

    pub fn contains(&self, path: &str) -> bool {
        self.files.contains(path)
    }

    /// The files with this name in any folder, however its accents are spelt, in path order.
    pub(crate) fn named(&self, name: &str) -> &[ProjectPath] {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            for file in &self.files {
                by_name.entry(charset::composed(file.file_name())).or_default().push(file.clone());
            }
            by_name
        });
        let files =
            if name.is_ascii() { by_name.get(name) } else { by_name.get(&charset::composed(name)) };
        files.map_or(&[], Vec::as_slice)
    }

    /// The folders with this name that hold any file, at any depth.
    pub(crate) fn folders_named(&self, name: &str) -> &[ProjectPath] {
        let folders = self.folders.get_or_init(|| {
            let (mut folders, mut previous) = (FxHashMap::<_, Vec<_>>::default(), None);
            for file in &self.files {
                // The files are sorted, so those of one folder follow each other.
                let is_new = |folder: &ProjectPath| previous.is_none_or(|seen| !folder.holds(seen));
                for folder in file.ancestors().take_while(is_new) {
                    folders.entry(folder.file_name().to_owned()).or_default().push(folder);
                }
                previous = Some(file);
            }
            folders
        });
        folders.get(name).map_or(&[], Vec::as_slice)
    }

    /// The files at any depth beneath `folder`, each with the rest of its path.
    pub(crate) fn beneath<'s>(
        &'s self,
        folder: &'s ProjectPath,
    ) -> impl Iterator<Item = (&'s ProjectPath, &'s str)> {
        let start = if folder.is_root() { String::new() } else { format!("{folder}/") };
        self.starting_with(start).filter_map(|path| Some((path, path.beneath(folder)?)))
    }

    pub(crate) fn starting_with(&self, start: String) -> impl Iterator<Item = &ProjectPath> {
        let from_start =
            self.files.range::<str, _>((Bound::Included(start.as_str()), Bound::Unbounded));
        from_start.take_while(move |path| path.as_str().starts_with(&start))
    }

    pub(crate) fn read_text(&self, path: &ProjectPath) -> Result<String, Diagnostic> {
        let input = self.folder.open(path).map_err(|cause| Diagnostic::unreadable(path, &cause))?;
        text::read_to_string(input, TEXT_LIMIT).map_err(|error| error.in_file(path))
    }
}
