//! A project's folder, from an object of path → content.

use std::io::{self, BufRead};

use js_sys::Array;
use parity_core::internal::FileList;
use parity_core::{Diagnostic, Folder, ProjectFolder, ProjectPath};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::arguments::{invalid, is_absent};
use crate::files::{Files, hidden};

pub(crate) struct ProjectFiles {
    all: Files,
    listing: Listing,
}

/// What `readProject` learnt of a project on disk, beside its files.
#[derive(Default, Deserialize)]
pub(crate) struct Listing {
    /// Absolute, with links resolved.
    root: Option<String>,
    /// The links to folders, which were not followed.
    links: Vec<String>,
    /// Each folder that could not be listed, and why.
    unreadable: Vec<(String, String)>,
}

impl Listing {
    pub(crate) fn of(files: &JsValue) -> Option<Self> {
        serde_wasm_bindgen::from_value(hidden(files, "parity-evidence.listing")?).ok()
    }
}

impl ProjectFiles {
    pub(crate) fn new(name: &str, value: &JsValue, root: Option<&str>) -> Result<Self, Diagnostic> {
        Self::at(Files::new(name, value)?, Listing::of(value).unwrap_or_default(), root)
    }

    /// Also takes an array of paths, or nothing.
    pub(crate) fn listed(
        name: &str,
        value: &JsValue,
        root: Option<&str>,
    ) -> Result<Self, Diagnostic> {
        match value.dyn_ref::<Array>() {
            Some(paths) => Self::at(Files::named(name, paths)?, Listing::default(), root),
            None if is_absent(value) => Self::at(Files::default(), Listing::default(), root),
            None => Self::new(name, value, root),
        }
    }

    fn at(all: Files, listing: Listing, root: Option<&str>) -> Result<Self, Diagnostic> {
        // There is no current folder here, so a relative root would match no recorded path.
        if root.is_some_and(|root| root.starts_with('.') || ProjectPath::parse(root).is_some()) {
            let error = invalid("options.root", "expected an absolute path");
            return Err(error.with_help("pass `path.resolve(root)`"));
        }
        Ok(Self {
            all,
            listing: Listing { root: root.map(Into::into).or(listing.root), ..listing },
        })
    }
}

impl Folder for ProjectFiles {
    fn open(&self, path: &ProjectPath) -> io::Result<Box<dyn BufRead + '_>> {
        self.all.open(path)
    }

    fn files(&self) -> io::Result<Vec<ProjectPath>> {
        self.all.files()
    }
}

impl ProjectFolder for ProjectFiles {
    fn root(&self) -> Option<&str> {
        self.listing.root.as_deref()
    }

    fn list(&self, _: &mut dyn FnMut(&ProjectPath, bool) -> bool) -> io::Result<FileList> {
        let Listing { links, unreadable, .. } = &self.listing;
        let unreadable = unreadable
            .iter()
            .filter_map(|(path, cause)| Some((ProjectPath::parse(path)?, cause.clone())));
        Ok(FileList {
            files: self.files()?,
            links: links.iter().filter_map(|link| ProjectPath::parse(link)).collect(),
            unreadable: unreadable.collect(),
        })
    }
}
