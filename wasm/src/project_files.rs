//! A project's folder, from an object of path → content.

use std::io::{self, BufRead};

use js_sys::{Array, Function, JSON, Reflect};
use parity_core::internal::{FileList, RuleCall, Tools, Tracked};
use parity_core::{Diagnostic, Folder, ProjectFolder, ProjectPath};
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use crate::arguments::{invalid, is_absent};
use crate::files::{Files, hidden};
use crate::reply::describe;

pub(crate) struct ProjectFiles {
    all: Files,
    listing: Listing,
    /// An object of id → function, for custom rules.
    pub(crate) rules: JsValue,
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
    /// The files with a backslash in their name.
    misnamed: Vec<String>,
    /// What git tracks though a `.gitignore` names it, if git could be asked.
    tracked: Option<Vec<String>>,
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
            rules: JsValue::UNDEFINED,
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
        let Listing { links, unreadable, misnamed, .. } = &self.listing;
        let unreadable = unreadable
            .iter()
            .filter_map(|(path, cause)| Some((ProjectPath::parse(path)?, cause.clone())));
        Ok(FileList {
            files: self.files()?,
            links: links.iter().filter_map(|link| ProjectPath::parse(link)).collect(),
            unreadable: unreadable.collect(),
            misnamed: misnamed.clone(),
        })
    }

    fn tracked(&self) -> Tracked {
        let paths = |names: &Vec<String>| {
            names.iter().filter_map(|name| name.clone().try_into().ok()).collect()
        };
        self.listing.tracked.as_ref().map(paths).map_or(Tracked::Unknown, Tracked::Files)
    }

    fn tools(&self) -> &dyn Tools {
        self
    }
}

impl Tools for ProjectFiles {
    fn run_rule(&self, call: &RuleCall<'_>) -> Result<Vec<u8>, Diagnostic> {
        let rule = Reflect::get(&self.rules, &call.id.into()).unwrap_or_default();
        let Some(rule) = rule.dyn_ref::<Function>() else {
            return Err(call
                .error("cannot be run here")
                .with_help("pass a function for it in `rules`"));
        };
        let answer =
            JSON::parse(&call.input).and_then(|input| rule.call1(&JsValue::UNDEFINED, &input));
        let text = answer
            .and_then(|answer| JSON::stringify(&answer))
            .map_err(|cause| call.error(format_args!("threw: {}", describe(&cause))))?;
        Ok(text.as_string().unwrap_or_default().into_bytes())
    }
}
