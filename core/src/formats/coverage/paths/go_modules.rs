//! Go import paths, placed by the project's `go.mod` files.

use std::collections::BTreeMap;

use super::{Place, Site, by_anchor, homes, written};
use crate::base::path;
use crate::source::go_module::module_path;
use crate::{Diagnostic, Problems, Project, ProjectPath};

pub(super) fn place(
    names: &[&str],
    site: &Site,
    problems: &mut Problems,
) -> Result<Vec<Place>, Diagnostic> {
    let Site { project, recorded_root, .. } = *site;
    let modules = Modules::read(project)?;
    // A relative recorded root is the import path of the project itself.
    let has_prefix = recorded_root.is_some_and(|root| !path::is_absolute(root));
    if has_prefix || modules.is_empty() {
        if !has_prefix && names.iter().any(|name| file_path(name).is_none()) {
            let message = "the project has no `go.mod`, so import paths may be left as they are";
            let help = "give the module's folder with `--root DIR`, or the project's import path \
                with `--recorded-root PATH`";
            problems.push(Diagnostic::warning("no-go-module", message).with_help(help));
        }
        let paths: Vec<_> = names.iter().map(|name| file_path(name).unwrap_or(name)).collect();
        return by_anchor(&paths, &[], site, problems);
    }
    let paths: Vec<_> = names.iter().filter_map(|name| file_path(name)).collect();
    let mut placed = by_anchor(&paths, &[], site, problems)?.into_iter();
    let place = |name: &&str| match file_path(name) {
        Some(_) => placed.next().unwrap_or(Place::Outside),
        None => modules.place(name, site),
    };
    Ok(names.iter().map(place).collect())
}

/// Outside a module, Go writes a file's own path, at times behind `_`.
fn file_path(name: &str) -> Option<&str> {
    let bare = name.strip_prefix('_').filter(|rest| rest.starts_with('/')).unwrap_or(name);
    (path::is_absolute(bare) || bare.starts_with('.')).then_some(bare)
}

/// Whether a name is that of a Go file under a host name, as `example.com/shop/cart.go`.
pub(super) fn is_import(name: &str) -> bool {
    name.ends_with(".go")
        && file_path(name).is_none()
        && name.split_once('/').is_some_and(|(host, _)| host.contains('.'))
}

/// The folders that declare each module path.
pub(super) struct Modules(BTreeMap<String, Vec<ProjectPath>>);

impl Modules {
    pub(super) fn read(project: &Project) -> Result<Self, Diagnostic> {
        let mut modules = BTreeMap::<_, Vec<_>>::new();
        for (folder, _) in written::ending_in(["go.mod"].into_iter(), project) {
            let Some(file) = ProjectPath::parse(&written::join(folder, "go.mod")) else { continue };
            if let Some(module) = module_path(&project.read_text(&file)?) {
                modules.entry(module.to_owned()).or_default().push(file.parent());
            }
        }
        Ok(Self(modules))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Places a file in the module with the longest matching path, as Go does.
    pub(super) fn place(&self, name: &str, site: &Site) -> Place {
        let project = site.project;
        let found =
            written::splits(name).filter_map(|(module, rest)| Some((self.0.get(module)?, rest)));
        let Some((folders, rest)) = found.last() else { return Place::Outside };
        let locate = |folder: &ProjectPath| {
            written::in_project(&written::join(folder.as_str(), rest), project)
        };
        // Modules that are never published may share a path.
        let mut folders = folders.clone();
        homes::prefer(&mut folders, &site.homes);
        Place::among(folders.iter().filter_map(locate).collect(), project)
    }
}
