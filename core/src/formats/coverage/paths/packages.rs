//! Java packages, placed under whichever source roots of the project hold their files.
//!
//! One report can span several modules and languages, so there is no single prefix to infer.

use std::collections::{BTreeMap, BTreeSet};

use super::{Place, Site, homes, repeated, written};
use crate::base::{charset, path};
use crate::source::jvm_package;
use crate::{Project, ProjectPath};

pub(super) fn place(names: &[&str], site: &Site) -> Vec<Place> {
    let mut choices = candidates(names, site.project);
    // A name that stands twice is two files, if the project has two.
    let repeated = repeated(names);
    for (name, choices) in names.iter().zip(&mut choices) {
        if !repeated.contains(name) {
            homes::prefer(choices, &site.homes);
            prefer(choices, |file| !holds_tests(root_of(file, name)));
        }
    }
    let only = names.iter().zip(&choices).filter(|(_, choices)| choices.len() == 1);
    let certain: BTreeSet<_> =
        only.map(|(name, choices)| root_of(&choices[0], name).to_owned()).collect();
    let is_unknown_project = choices.iter().all(Vec::is_empty);
    let module = only_module(names, &choices, site);
    let place = |(name, mut choices): (&&str, Vec<ProjectPath>)| {
        let under = |root: &str| written::in_project(&written::join(root, name), site.project);
        // The module's own file of this name may be generated, and so not be listed.
        if module.is_some_and(|module| is_elsewhere(&choices, module)) {
            return Place::InOtherModule(choices.swap_remove(0));
        }
        if is_unknown_project {
            choices.extend(under(""));
        } else if choices.is_empty() && certain.len() == 1 {
            // A file that is there was passed over, since it declares another package.
            let absent = certain.iter().filter_map(|root| under(root));
            choices.extend(absent.filter(|path| !site.project.contains(path.as_str())));
        } else if !repeated.contains(name) {
            prefer(&mut choices, |file| certain.contains(root_of(file, name)));
        }
        Place::among(choices, site.project)
    };
    names.iter().zip(choices).map(place).collect()
}

/// The module that a report lies in, unless the report shows that it spans others.
fn only_module<'s>(
    names: &[&str],
    choices: &[Vec<ProjectPath>],
    site: &'s Site,
) -> Option<&'s ProjectPath> {
    const BUILD_FILES: [&str; 4] = ["pom.xml", "build.gradle", "build.gradle.kts", "build.sbt"];
    // Maven and Gradle put these in the path of a report on several modules.
    const AGGREGATES: [&str; 2] = ["aggregate", "CodeCoverageReport"];
    let files = || {
        names
            .iter()
            .zip(choices)
            .flat_map(|(name, choices)| choices.iter().map(move |file| (name, file, choices)))
    };
    let is_module = |home: &&ProjectPath| {
        BUILD_FILES.iter().any(|file| site.project.contains(&format!("{home}/{file}")))
            || files().any(|(name, file, _)| {
                home.holds(file) && root_of(file, name).len() >= home.as_str().len()
            })
    };
    let module = site.homes.iter().find(is_module)?;
    let mut others = BTreeMap::<_, BTreeSet<_>>::new();
    for (name, file, _) in files().filter(|(.., choices)| is_elsewhere(choices, module)) {
        others.entry(root_of(file, name)).or_default().insert(file);
    }
    // A report on a module lists much of it, while a namesake is one file or a few.
    let is_reported = |(root, listed): (&&str, &BTreeSet<_>)| {
        let root = ProjectPath::parse(root).unwrap_or_default();
        let sources = site
            .project
            .beneath(&root)
            .filter(|(file, _)| jvm_package::has_packages(file.as_str()));
        listed.len() > 1 && 4 * listed.len() >= sources.count()
    };
    let is_aggregate = AGGREGATES
        .iter()
        .any(|word| site.location.is_some_and(|path| path.as_str().contains(word)));
    (!is_aggregate && !others.iter().any(is_reported)).then_some(module)
}

fn is_elsewhere(choices: &[ProjectPath], module: &ProjectPath) -> bool {
    !choices.is_empty() && !choices.iter().any(|file| module.holds(file))
}

/// Converters from JaCoCo keep its names. Looks by package for those that lead to no file.
#[inline(never)]
pub(super) fn find_missing(names: &[&str], places: &mut [Place], site: &Site) {
    let is_missing = |(name, place): &(&&str, &mut Place)| {
        jvm_package::has_packages(name)
            && !path::is_absolute(name)
            && !matches!(place, Place::At(path) if site.project.contains(path.as_str()))
    };
    let (names, places): (Vec<&str>, Vec<_>) = names.iter().zip(places).filter(is_missing).unzip();
    if names.is_empty() {
        return;
    }
    for ((name, found), place) in names.iter().zip(self::place(&names, site)).zip(places) {
        if matches!(&found, Place::At(file) if declared(file, site.project).as_deref() == Some(package_of(name)))
        {
            *place = found;
        }
    }
}

/// For each name, the files that declare its package, or else those whose folders spell it.
fn candidates(names: &[&str], project: &Project) -> Vec<Vec<ProjectPath>> {
    let file_name = |name: &str| charset::composed(written::file_name(name));
    let wanted: BTreeSet<_> = names.iter().map(|name| file_name(name)).collect();
    let (mut by_package, mut packages) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    for file in wanted
        .iter()
        .filter(|name| jvm_package::has_packages(name))
        .flat_map(|name| project.named(name))
    {
        if let Some(package) = declared(file, project) {
            packages.insert(file, package.clone());
            // A package may be called `vendor`, so only a folder that is none of its parts counts.
            let mut folders = file.as_str().split('/');
            if !folders.any(|folder| {
                written::is_dependency(folder) && !package.split('/').any(|part| part == folder)
            }) {
                by_package
                    .entry((package, file_name(file.as_str())))
                    .or_default()
                    .push(file.clone());
            }
        }
    }
    let declaring =
        |name: &&str| by_package.get(&(package_of(name).to_owned(), file_name(name))).cloned();
    let mut found: Vec<_> = names.iter().map(|name| declaring(name).unwrap_or_default()).collect();

    // gcovr joins a file's folders with dots.
    let undotted = |name: &&str| name.replacen('.', "/", package_of(name).matches('.').count());
    for tails in [
        names.iter().map(|name| name.to_string()).collect::<Vec<_>>(),
        names.iter().map(undotted).collect(),
    ] {
        let is_settled: Vec<_> = found.iter().map(|choices| !choices.is_empty()).collect();
        for (root, index) in written::ending_in(tails.iter().map(String::as_str), project) {
            let Some(file) = written::existing(&written::join(root, &tails[index]), project) else {
                continue;
            };
            // Scala can nest further packages in the one that a file starts with.
            let agrees = packages.get(file).is_none_or(|package| {
                file.as_str().ends_with(".scala")
                    && names[index].starts_with(&format!("{package}/"))
            });
            if !is_settled[index] && agrees && !is_inside_a_package(root) {
                found[index].push(file.clone());
            }
        }
    }
    found
}

/// `None` also where only the file's path is known.
fn declared(file: &ProjectPath, project: &Project) -> Option<String> {
    jvm_package::declared(&project.read_text(file).ok()?)
}

fn package_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(package, _)| package)
}

/// A file's source root: its path, less as much of the end of `name` as that repeats.
fn root_of<'a>(file: &'a ProjectPath, name: &str) -> &'a str {
    let mut root = package_of(file.as_str());
    for part in package_of(name).rsplit('/') {
        if root.rsplit('/').next() != Some(part) {
            break;
        }
        root = package_of(root);
    }
    root
}

/// Keeps the preferred files, if there are any.
fn prefer(files: &mut Vec<ProjectPath>, is_preferred: impl Fn(&ProjectPath) -> bool) {
    if files.iter().any(&is_preferred) {
        files.retain(is_preferred);
    }
}

/// Whether a folder lies below a conventional root, as `src/main/java/com` does.
fn is_inside_a_package(folder: &str) -> bool {
    let segments: Vec<_> = folder.split('/').collect();
    segments
        .windows(4)
        .any(|run| matches!(run, ["src", _, "java" | "kotlin" | "scala" | "groovy", _]))
}

/// Whether a root is one such as `src/test/java`, `src/androidTest/kotlin` or `test`.
fn holds_tests(root: &str) -> bool {
    let is_test = |name: &str| {
        matches!(name, "test" | "tests" | "it" | "testFixtures") || name.ends_with("Test")
    };
    root.rsplit('/').take(2).any(is_test)
}
