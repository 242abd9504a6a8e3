//! Which paths Parity may replace or delete. Nothing of the user's is ever among them.

use parity_core::internal::LOGS;
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use parity_core::Diagnostic;

use crate::publish::unwritable;

/// Parity's own folder in the project root.
pub(crate) const STATE: &str = ".parity";
pub(super) const CACHE: &str = ".parity/cache";
pub(super) const RECOVERED: &str = ".parity/recovered";

pub(super) const CLAIMS: &str = ".parity/claims";

/// Makes `written` absolute, and refuses it if no run may ever own it.
pub(crate) fn resolve(root: &Path, written: &str) -> Result<PathBuf, Diagnostic> {
    if written == "~" || written.starts_with("~/") {
        return Err(refuse(written, "starts with `~`, which only a shell expands"));
    }
    let path = without_links(root, written)?;
    let home = env::home_dir().and_then(|home| home.canonicalize().ok());
    let reason = if root.starts_with(&path) {
        "is the project root or a folder above it"
    } else if home.is_some_and(|home| home.starts_with(&path)) {
        "is the home folder or a folder above it"
    } else if path == root.join(STATE) {
        "is Parity's whole folder"
    } else if [LOGS, CLAIMS, CACHE, RECOVERED, ".parity/.gitignore", ".git"]
        .iter()
        .any(|taken| path.starts_with(root.join(taken)))
    {
        "has another use"
    } else {
        return Ok(path);
    };
    Err(refuse(written, reason))
}

/// Follows links outside the project, such as macOS's `/tmp`. One inside it could lead anywhere.
pub(super) fn without_links(root: &Path, written: &str) -> Result<PathBuf, Diagnostic> {
    let mut path = root.to_owned();
    for component in Path::new(written).components() {
        match component {
            Component::ParentDir => drop(path.pop()),
            Component::CurDir => {}
            _ => path.push(component),
        }
        if path.is_symlink() {
            let Some(target) = path.canonicalize().ok().filter(|_| !path.starts_with(root)) else {
                let link = path.strip_prefix(root).unwrap_or(&path).display();
                return Err(refuse(written, &format!("leads through the symbolic link `{link}`")));
            };
            path = target;
        }
    }
    Ok(path)
}

/// Refuses `path` if it holds anything, lies outside `.parity/`, and is not Parity's work.
pub(crate) fn require_expendable(
    root: &Path,
    path: &Path,
    is_ours: impl FnOnce() -> bool,
) -> Result<(), Diagnostic> {
    let is_empty = match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => {
            fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none())
        }
        Ok(found) => found.is_file() && found.len() == 0,
        Err(_) => true,
    };
    if is_empty || path.starts_with(root.join(STATE)) || is_ours() {
        return Ok(());
    }
    let shown = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
    let error = refuse(&shown, "holds something that Parity did not write");
    Err(error.with_help("move it away, or choose a path inside .parity/"))
}

pub(crate) fn require_apart(one: &Path, other: &Path, other_name: &str) -> Result<(), Diagnostic> {
    match one.starts_with(other) || other.starts_with(one) {
        true => Err(refuse(
            &one.to_string_lossy(),
            &format!("overlaps {other_name}, {}", other.display()),
        )),
        false => Ok(()),
    }
}

/// Creates `.parity/`, which ignores itself in git.
pub(crate) fn create_state_folder(root: &Path) -> Result<(), Diagnostic> {
    for folder in [LOGS, CLAIMS] {
        fs::create_dir_all(without_links(root, folder)?)
            .map_err(|cause| unwritable(folder, &cause))?;
    }
    let ignore = without_links(root, ".parity/.gitignore")?;
    if ignore.exists() {
        Ok(())
    } else {
        fs::write(&ignore, "*\n").map_err(|cause| unwritable(ignore.display(), &cause))
    }
}

fn refuse(path: &str, reason: &str) -> Diagnostic {
    Diagnostic::error("unsafe-path", format!("`{path}` {reason}, so Parity will not replace it"))
        .with_help("choose a path of its own, such as one inside .parity/")
}
