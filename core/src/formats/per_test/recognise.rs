//! Which folders are per-test folders.

use std::collections::BTreeSet;

use super::{
    DETAILS, EVIDENCE, FILE_LIMIT, INDEX, JUNIT, OUTCOME, REPORTS, RunOutcome, manifest, named,
};
use crate::base::text;
use crate::formats::artifact::belongs_to_report_set;
use crate::{Folder, ProjectPath};

/// The per-test folders that hold any of `files`, whole or damaged. One sound file is enough to
/// tell, so that no part of a damaged folder is read by itself and escapes the folder's checks.
pub fn find_report_sets<'f>(
    folder: &dyn Folder,
    files: impl IntoIterator<Item = &'f ProjectPath>,
) -> BTreeSet<ProjectPath> {
    let mut found = BTreeSet::new();
    for path in files {
        let (set, is_report) = match (path.parent(), path.file_name()) {
            (parent, INDEX | EVIDENCE | OUTCOME) => (parent, false),
            (parent, _) if parent.file_name() == REPORTS => (parent.parent(), true),
            _ => continue,
        };
        if !found.contains(&set)
            && folder.open(path).is_ok_and(|input| belongs_to_report_set(input, is_report))
        {
            found.insert(set);
        }
    }
    found
}

/// Whether this is how a test's files are named.
pub(super) fn is_slug(stem: &str) -> bool {
    stem.len() == 16 && stem.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a folder holds only what Parity or the PHP tool writes, so that replacing it deletes
/// nothing of the user's. Damaged reports do not matter; an empty folder is no set.
pub fn is_report_set(folder: &dyn Folder) -> bool {
    let index = folder
        .open(&named(INDEX))
        .ok()
        .map(|input| text::read_to_string(input, FILE_LIMIT).unwrap_or_default());
    let is_signed = match &index {
        Some(index) => index.contains(&format!("\"{}\"", manifest::KIND)),
        // A first run that fails leaves only its outcome.
        None => matches!(RunOutcome::read(folder), Ok(Some(_))),
    };
    let index = index.unwrap_or_default();
    let is_ours = |path: &ProjectPath| match (path.parent().as_str(), path.file_name()) {
        // Finder leaves this in every folder that it has shown.
        ("" | REPORTS | JUNIT | DETAILS, ".DS_Store") | ("", INDEX | EVIDENCE | OUTCOME) => true,
        (REPORTS, name) => name
            .strip_suffix(".json")
            .is_some_and(|stem| is_slug(stem) || index.contains(&format!("/{name}\""))),
        (DETAILS, name) => name.strip_suffix(".json").is_some_and(is_slug),
        (JUNIT, name) => name.strip_suffix(".xml").is_some_and(is_slug),
        _ => false,
    };
    is_signed && folder.files().is_ok_and(|files| files.iter().all(is_ours))
}
