//! Which files of a folder are the project's own. The binary, npm and the viewer all ask here.

use std::io;

use crate::base::folder::Subfolder;
use crate::base::gitignore::Gitignore;
use crate::config::Config;
use crate::formats::artifact::Artifact;
use crate::formats::per_test::Evidence;
use crate::judge::tools::{NoTools, Tools};
use crate::{
    Diagnostic, FOREIGN_FOLDERS, Folder, MemoryFolder, Problems, Project, ProjectPath, Severity,
};

/// The folder that holds a project, with its reports. An empty `impl` is enough.
pub trait ProjectFolder: Folder {
    /// The folder's absolute path, where it has one. It helps to place the paths in a report.
    fn root(&self) -> Option<&str> {
        None
    }

    /// The files at any depth. It may skip each folder for which `enter` is false; that is also
    /// told whether the folder is a link.
    #[doc(hidden)]
    fn list(&self, _enter: &mut dyn FnMut(&ProjectPath, bool) -> bool) -> io::Result<FileList> {
        Ok(FileList { files: self.files()?, ..FileList::default() })
    }

    #[doc(hidden)]
    fn tracked(&self) -> Tracked {
        Tracked::Unknown
    }

    #[doc(hidden)]
    fn tools(&self) -> &dyn Tools {
        &NoTools
    }

    /// The file or folder that the config calls `name`, if it is there.
    #[doc(hidden)]
    fn artifact(&self, name: &str) -> Result<Option<Artifact<'_>>, Diagnostic> {
        let Some(path) = ProjectPath::parse(name) else { return Ok(None) };
        let unreadable = |cause| Diagnostic::unreadable(name, &cause);
        Ok(match self.files().map_err(unreadable)?.iter().find(|file| path.holds(file)) {
            Some(file) if *file == path => {
                Some(Artifact::file(name, self.open(file).map_err(unreadable)?))
            }
            Some(_) => Some(Artifact::folder(name, Subfolder::new(self, &path))),
            None => None,
        })
    }
}

impl ProjectFolder for MemoryFolder {}
impl<F: Folder + ?Sized> ProjectFolder for Subfolder<'_, F> {}

/// What a walk through a folder found.
#[derive(Default)]
pub struct FileList {
    pub files: Vec<ProjectPath>,
    /// The links to folders that were not followed.
    pub links: Vec<ProjectPath>,
    /// Each folder that could not be listed, and why.
    pub unreadable: Vec<(ProjectPath, String)>,
    /// The files with a backslash in their name, which no [`ProjectPath`] can hold.
    pub misnamed: Vec<String>,
}

/// Which files git tracks though a `.gitignore` names them.
pub enum Tracked {
    /// There is no checkout here, or no git to ask.
    Unknown,
    Files(Vec<ProjectPath>),
    /// There is a checkout, and git failed.
    Refused(Diagnostic),
}

/// The project's own files: all that its `.gitignore` files leave, and all in the `named` folders,
/// so that an ignore rule cannot hide a source from the check.
pub fn list_project<'a>(
    folder: &'a dyn ProjectFolder,
    named: &[ProjectPath],
) -> Result<Project<'a>, Diagnostic> {
    let mut project = list(folder, named)?.0;
    if let Tracked::Files(files) = folder.tracked() {
        track(&mut project, files);
    }
    Ok(project)
}

/// As [`list_project`] for a config's folders. It also reports whatever may hide a source.
pub(super) fn list_for<'a>(
    folder: &'a dyn ProjectFolder,
    config: Option<&Config>,
    problems: &mut Problems,
) -> Result<Project<'a>, Diagnostic> {
    let Some(config) = config else { return list_project(folder, &[]) };
    let (mut project, FileList { links, misnamed, .. }) = list(folder, &config.folders())?;
    for link in links.iter().filter_map(|link| config.unfollowed_link(link)) {
        if config.is_strict {
            return Err(Diagnostic { severity: crate::Severity::Error, ..link });
        }
        problems.push(link);
    }
    let is_source_like = |name: &&String| {
        config.structures.iter().any(|one| one.settings.without_source_extension(name).is_some())
    };
    if let Some(name) = misnamed.iter().find(is_source_like) {
        let message =
            "has a backslash in its name, so coverage cannot tell it from a file in a folder";
        return Err(Diagnostic::error("invalid-path", message)
            .in_file(name)
            .with_help("rename it"));
    }
    let recorded = || {
        let reports = folder.artifact(config.reports()).ok()??;
        Some(Evidence::tracked_files(reports.as_folder()?.1).into_iter().collect())
    };
    let tracked = match folder.tracked() {
        Tracked::Files(files) => files,
        Tracked::Unknown => recorded().unwrap_or_default(),
        Tracked::Refused(cause) => {
            let message =
                format!("a tracked file that `.gitignore` names would be overlooked: {cause}");
            let severity = if config.is_strict { Severity::Error } else { Severity::Warning };
            problems.push(Diagnostic { severity, message: message.into(), ..cause });
            recorded().unwrap_or_default()
        }
    };
    track(&mut project, tracked);
    Ok(project)
}

fn track(project: &mut Project<'_>, mut files: Vec<ProjectPath>) {
    let is_foreign =
        |path: &ProjectPath| path.as_str().split('/').any(|name| FOREIGN_FOLDERS.contains(&name));
    files.retain(|path| !is_foreign(path) && project.folder().open(path).is_ok());
    project.track(files);
}

/// Also gives the links to folders in the named folders, hidden ones aside, and the misnamed files.
fn list<'a>(
    folder: &'a dyn ProjectFolder,
    named: &[ProjectPath],
) -> Result<(Project<'a>, FileList), Diagnostic> {
    let mut gitignore = Gitignore::of(folder);
    let mut is_own = |path: &ProjectPath, is_folder: bool| {
        let within = named.iter().filter(|one| !one.is_root()).filter_map(|one| path.beneath(one));
        let rest = within.min_by_key(|rest| rest.len());
        !rest.unwrap_or(path.as_str()).split('/').any(|name| FOREIGN_FOLDERS.contains(&name))
            && (rest.is_some()
                || !if is_folder {
                    gitignore.ignores_folder(path)
                } else {
                    gitignore.ignores_file(path)
                })
    };
    let leads_to_named = |path: &ProjectPath| named.iter().any(|one| path.holds(one));
    let listed =
        folder.list(&mut |path, is_link| leads_to_named(path) || (!is_link && is_own(path, true)));
    let FileList { files, mut links, unreadable, mut misnamed } =
        listed.map_err(|cause| Diagnostic::unreadable(folder.root().unwrap_or("."), &cause))?;

    // Someone else's folder, such as a container's volume, matters only where sources may be.
    for (path, cause) in unreadable {
        if leads_to_named(&path)
            || (named.iter().any(|one| one.holds(&path)) && is_own(&path, true))
        {
            return Err(Diagnostic::unreadable(&path, &io::Error::other(cause)));
        }
    }
    if let Some(link) = links.iter().find(|link| leads_to_named(link)) {
        let cause = io::Error::other("`readProject` does not follow a link to a folder");
        let help = "name the real folder in the config, or use the command line";
        return Err(Diagnostic::unreadable(link, &cause).with_help(help));
    }
    let is_shown = |rest: &str| !rest.split('/').any(|name| name.starts_with('.'));
    links.retain(|link| {
        named.iter().any(|one| link.beneath(one).is_some_and(is_shown)) && is_own(link, false)
    });
    links.sort();
    misnamed.retain(|name| {
        ProjectPath::parse(&name.replace('\\', "_")).is_some_and(|path| is_own(&path, false))
    });
    misnamed.sort();
    let files = files.into_iter().filter(|path| is_own(path, false)).collect();
    Ok((
        Project::of_files(folder.root(), folder, files),
        FileList { links, misnamed, ..FileList::default() },
    ))
}
