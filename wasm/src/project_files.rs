//! A project's folder, which lists only the project's own files.

use std::io::{self, BufRead};

use js_sys::Array;
use parity_core::{Diagnostic, FOREIGN_FOLDERS, Folder, Project, ProjectPath};
use wasm_bindgen::prelude::*;

use crate::arguments::{invalid, is_absent};
use crate::files::Files;
use crate::listing::Listing;

#[derive(Default)]
pub(crate) struct ProjectFiles {
    /// With those that are not the project's own, such as its reports.
    pub(crate) all: Files,
    pub(crate) listing: Option<Listing>,
}

impl ProjectFiles {
    pub(crate) fn new(name: &str, value: &JsValue) -> Result<Self, Diagnostic> {
        Ok(Self { all: Files::new(name, value)?, listing: Listing::of(value) })
    }

    /// Also takes an array of paths, or nothing.
    pub(crate) fn listed(name: &str, value: &JsValue) -> Result<Self, Diagnostic> {
        match value.dyn_ref::<Array>() {
            Some(paths) => Ok(Self { all: Files::named(name, paths)?, listing: None }),
            None if is_absent(value) => Ok(Self::default()),
            None => Self::new(name, value),
        }
    }

    pub(crate) fn project<'a>(&'a self, root: Option<&'a str>) -> Result<Project<'a>, Diagnostic> {
        // There is no current folder here, so a relative root would match no recorded path.
        if root.is_some_and(|root| root.starts_with('.') || ProjectPath::parse(root).is_some()) {
            let error = invalid("options.root", "expected an absolute path");
            return Err(error.with_help("pass `path.resolve(root)`"));
        }
        Project::new(root.or(self.listing.as_ref().map(|listing| &*listing.root)), self)
    }
}

impl Folder for ProjectFiles {
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>> {
        self.all.open(path)
    }

    fn files(&self) -> io::Result<Vec<ProjectPath>> {
        let mut files = self.all.files()?;
        files.retain(|path| !path.as_str().split('/').any(|name| FOREIGN_FOLDERS.contains(&name)));
        Ok(files)
    }
}
