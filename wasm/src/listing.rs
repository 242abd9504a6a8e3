//! What `readProject` learnt of a project on disk, beside its files.

use std::io;

use js_sys::{Reflect, Symbol};
use parity_core::config::Config;
use parity_core::{Diagnostic, Problems, ProjectPath};
use serde::Deserialize;
use wasm_bindgen::JsValue;

/// The symbol under which `readProject` leaves it.
const KEY: &str = "parity-evidence.listing";

#[derive(Deserialize)]
pub(crate) struct Listing {
    /// Absolute, with links resolved.
    pub(crate) root: String,
    /// The links to folders, which were not followed.
    links: Vec<String>,
    /// Each folder that could not be listed, and why.
    unreadable: Vec<(String, String)>,
}

impl Listing {
    pub(crate) fn of(files: &JsValue) -> Option<Self> {
        let listing = files.is_object().then(|| Reflect::get(files, &Symbol::for_(KEY)))?.ok()?;
        serde_wasm_bindgen::from_value(listing).ok()
    }

    /// Reports each folder that was not listed, if it could hide a source or a test.
    pub(crate) fn review(
        &self,
        config: &Config,
        problems: &mut Problems,
    ) -> Result<(), Diagnostic> {
        let named = config.folders();
        let holds = |outer: &ProjectPath, inner: &ProjectPath| {
            outer == inner || inner.beneath(outer).is_some()
        };
        for (path, cause) in &self.unreadable {
            let Some(path) = ProjectPath::parse(path) else { continue };
            if named.iter().any(|folder| holds(folder, &path) || holds(&path, folder)) {
                return Err(Diagnostic::unreadable(&path, &io::Error::other(cause.as_str())));
            }
        }
        for link in self.links.iter().filter_map(|link| ProjectPath::parse(link)) {
            if named.iter().any(|folder| holds(&link, folder)) {
                let cause = io::Error::other("`readProject` does not follow a link to a folder");
                let help = "name the real folder in the config, or use the command line";
                return Err(Diagnostic::unreadable(&link, &cause).with_help(help));
            }
            let is_shown = |rest: &str| !rest.split('/').any(|name| name.starts_with('.'));
            if named.iter().any(|folder| link.beneath(folder).is_some_and(is_shown)) {
                problems.extend(config.unfollowed_link(&link));
            }
        }
        Ok(())
    }
}
