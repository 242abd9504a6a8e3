//! `parity init`: from the files of a project to a config that works as it stands.

mod conventions;
mod detect;
mod folders;

mod lists;
mod needs;
mod packages;
mod pairing;
mod python;
mod recipe;
mod unknown;
mod yaml;

use std::collections::BTreeSet;

use self::conventions::within;
use self::detect::Runner;
use self::folders::SourceFolder;
use self::packages::Package;
use self::pairing::Pairing;
use self::recipe::{Recipe, Setting};
use self::unknown::PlainLayout;
use crate::base::words::some_of;
use crate::config::Config;
pub use crate::config::preset::Preset;
use crate::judge::ownership::{Layout, Role};
use crate::source::language::Language;
use crate::{Diagnostic, Problems, Project, ProjectPath};

/// What a project's files say of its runners and its layout.
pub struct Survey<'a> {
    /// Empty only beside `plain`.
    parts: Vec<Part<'a>>,
    /// For a project with no runner that Parity knows.
    plain: Option<PlainLayout>,
    /// Code that the config will not cover, and why where that is not plain.
    left_out: Vec<String>,
    /// The packages that are left out because they have no test yet.
    untested: Vec<Package<'a>>,
}

/// The programs on the caller's PATH, for a project that has no copy of its own.
pub trait Machine {
    fn has(&self, program: &str) -> bool;

    /// What `program --version` prints.
    fn version_of(&self, program: &str) -> Option<String>;

    /// What a program prints with these arguments, if it succeeds.
    fn output_of(&self, _program: &str, _arguments: &[&str]) -> Option<String> {
        None
    }

    /// Whether a folder above the project has this file, as a workspace has `node_modules`.
    fn has_above(&self, _file: &str) -> bool {
        false
    }
}

/// A package that goes into the config.
struct Part<'a> {
    package: Package<'a>,
    runner: Runner,
    folders: Vec<SourceFolder<'a>>,
    /// One for each folder.
    pairings: Vec<Pairing>,
}

/// A config, and what the check makes of the project with it.
#[derive(Default)]
pub(crate) struct Draft {
    pub(crate) config: String,
    /// For each structure: its preset if Parity knows one, its source folder and the patterns of its tests.
    pub(crate) found: Vec<(Option<Preset>, ProjectPath, Vec<String>)>,
    /// How many sources need a test.
    pub(crate) sources: usize,
    /// The sources with no test, and where each one's is expected.
    pub(crate) untested: Vec<(ProjectPath, String)>,
    pub(crate) included: Vec<ProjectPath>,
    pub(crate) exempt: BTreeSet<ProjectPath>,
    pub(crate) left_out: Vec<String>,
    pub(crate) remarks: BTreeSet<&'static str>,
    pub(crate) needs: Vec<String>,
    pub(crate) has_tests: bool,
}

impl<'a> Survey<'a> {
    /// `project` lists only what git does not ignore. With `asked`, other languages are passed over.
    pub fn of(project: &'a Project<'a>, asked: Option<Preset>) -> Result<Self, Diagnostic> {
        let languages =
            asked.map_or(Language::WITH_PRESETS.to_vec(), |preset| vec![preset.language()]);
        let packages: Vec<_> =
            languages.into_iter().flat_map(|language| packages::find(project, language)).collect();
        let has_tests = packages.iter().any(Package::has_tests);
        let mut survey =
            Self { parts: Vec::new(), plain: None, left_out: Vec::new(), untested: Vec::new() };
        for mut package in packages {
            let (folders, left_out) = folders::choose(project, &package);
            let paths = || some_of(folders.iter().map(SourceFolder::name));
            let is_stray = !package.has_manifest && asked.is_none();
            if folders.is_empty() {
                let tests = package.tests.iter();
                survey.left_out.extend(tests.map(|test| format!("{} (no sources)", test.path)));
            } else if !package.has_tests() && (has_tests || is_stray) {
                survey.left_out.push(format!("{} (no tests)", paths()));
                survey.untested.extend(package.has_manifest.then_some(package));
            } else if let Some(runner) = detect::runner(project, &package, asked) {
                let refused = package.tests.extract_if(.., |test| !runner.accepts(test));
                // The others may be shared base classes. The draft names those that are not.
                let refused = refused.filter(|test| !test.name.is_irregular());
                survey.left_out.extend(refused.map(|test| test.path.to_string()));
                if runner.preset == Preset::Django {
                    package.add_empty_app_tests();
                }
                let pairings = pairing::learn(&package, &folders);
                survey.parts.push(Part { package, runner, folders, pairings });
                survey.left_out.extend(left_out.iter().map(ProjectPath::to_string));
            } else {
                survey.left_out.push(format!("{} (no known runner)", paths()));
            }
        }
        if survey.parts.is_empty() {
            let plain = asked.is_none().then(|| unknown::guess(project)).flatten();
            survey.plain = Some(plain.ok_or_else(|| survey.nothing_found(asked))?);
        }
        Ok(survey)
    }

    /// The folders that the config names, in which a check also sees what git ignores.
    pub fn folders(&self) -> Vec<ProjectPath> {
        let pairs = self.parts.iter().flat_map(|part| part.folders.iter().zip(&part.pairings));
        let both = pairs.flat_map(|(folder, pairing)| [&folder.path, &pairing.test_folder]);
        both.chain(self.plain.iter().flat_map(|plain| [&plain.source_folder, &plain.test_folder]))
            .cloned()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    pub(crate) fn draft(
        &self,
        project: &Project<'_>,
        machine: &dyn Machine,
    ) -> Result<Draft, Diagnostic> {
        if let Some(plain) = &self.plain {
            let found = vec![(
                None,
                plain.source_folder.clone(),
                vec![within(&plain.test_folder, &plain.pattern)],
            )];
            return Draft {
                config: yaml::without_runner(plain),
                found,
                has_tests: true,
                ..Draft::default()
            }
            .with_pairs(project);
        }
        let recipes: Vec<_> =
            self.parts.iter().map(|part| self.recipe(part, project, machine)).collect();
        let (mut structures, mut never_run) = (Vec::new(), BTreeSet::new());
        for (Part { package, runner, folders, pairings }, recipe) in self.parts.iter().zip(&recipes)
        {
            let (mut include, others) = lists::include(project, package);
            never_run.extend(others);
            structures.extend(folders.iter().zip(pairings).map(|(folder, pairing)| {
                yaml::Structure {
                    preset: runner.preset,
                    source_folder: &folder.path,
                    extensions: lists::extensions(package.language, folder),
                    pairing: pairing.clone(),
                    exclude: lists::exclude(project, package, folder, &pairing.test_folder),
                    recipe,
                    include: std::mem::take(&mut include),
                }
            }));
        }
        // What a first draft leaves unaccounted for is left out on purpose, and `ignore` says so.
        let problems = &mut Problems::default();
        let tests = self.parts.iter().flat_map(|part| &part.package.tests);
        tests.for_each(|test| _ = never_run.remove(test.path));
        let first = parse(&yaml::config(&structures, &[], &[]))?;
        let first = Layout::new(&first, project, problems)?;
        let mut pairings: Vec<_> =
            structures.iter().map(|structure| structure.pairing.clone()).collect();
        pairing::settle_disputes(&first, &mut pairings);
        structures
            .iter_mut()
            .zip(pairings)
            .for_each(|(structure, pairing)| structure.pairing = pairing);
        let checked = || first.files().filter(|path| !never_run.contains(path));
        let unaccounted = first.unaccounted(|_| false);
        let unaccounted = unaccounted.iter().map(|(path, _)| path);
        let watched = checked().flat_map(ProjectPath::ancestors).chain(self.homes_of_later_tests());
        let ignore = lists::ignore(
            unaccounted.chain(never_run.iter().copied()).collect(),
            &watched.collect(),
        );
        let mut left_out = self.left_out.clone();
        let unfound = first
            .with_unrun_cases()
            .into_iter()
            .filter(|path| first.is_test_code(path) && !self.left_out.contains(&path.to_string()));
        left_out.extend(
            unfound.map(|path| format!("{path} (has cases that the runner does not find)")),
        );
        let config = yaml::config(&structures, &ignore, &left_out);
        let folders = self.parts.iter().flat_map(|part| &part.folders);
        let exempt: BTreeSet<_> =
            folders.flat_map(|folder| &folder.exempt).map(|path| (*path).clone()).collect();
        let found =
            structures.iter().map(|yaml::Structure { preset, source_folder, pairing, .. }| {
                let tests =
                    pairing.patterns.iter().map(|pattern| within(&pairing.test_folder, pattern));
                (Some(*preset), (*source_folder).clone(), tests.collect())
            });
        let (needs, mut said) = (recipes.iter().flat_map(|recipe| &recipe.needs), BTreeSet::new());
        Draft {
            config,
            found: found.collect(),
            exempt,
            left_out,
            remarks: recipes.iter().filter_map(|recipe| recipe.remark).collect(),
            needs: needs.filter(|need| said.insert(*need)).cloned().collect(),
            has_tests: self.parts.iter().any(|part| part.package.has_tests()),
            ..Draft::default()
        }
        .with_pairs(project)
    }

    /// The folders in which a package with no test may get its first. `ignore` must not list them whole.
    fn homes_of_later_tests(&self) -> Vec<ProjectPath> {
        let lie_among_sources = self.parts.iter().any(|Part { package, folders, .. }| {
            package.tests.iter().any(|test| folders.iter().any(|one| one.path.holds(test.path)))
        });
        let homes = self.untested.iter().flat_map(|package| {
            let sources = package.sources.iter().filter(|_| lie_among_sources);
            let inner = sources.flat_map(|source| source.ancestors());
            package.root.ancestors().chain([package.root.clone()]).chain(inner)
        });
        homes.collect()
    }

    /// The packages of a workspace that share a runner share its command, and are all measured by it.
    fn recipe(&self, part: &Part<'_>, project: &Project<'_>, machine: &dyn Machine) -> Recipe {
        let Part { package, runner, .. } = part;
        let sharing = self.parts.iter().filter(|other| other.runner == *runner);
        let folders: Vec<_> = sharing.flat_map(|other| &other.folders).collect();
        Setting { project, package, runner, folders: &folders, machine }.recipe()
    }

    fn nothing_found(&self, asked: Option<Preset>) -> Diagnostic {
        let mut message = match asked {
            Some(preset) => format!("there is no source here for {preset} to test"),
            None => "there is no project here with a test runner that Parity knows".to_owned(),
        };
        if !self.left_out.is_empty() {
            message += &format!("; found only {}", some_of(&self.left_out));
        }
        let help = format!(
            "run `parity init` in the project's root, or choose with --preset: {}",
            Preset::names()
        );
        Diagnostic::error("nothing-detected", message).with_help(help)
    }
}

impl Draft {
    /// Adds what the check makes of the project with its config.
    fn with_pairs(mut self, project: &Project<'_>) -> Result<Self, Diagnostic> {
        let config = parse(&self.config)?;
        let layout = Layout::new(&config, project, &mut Problems::default())?;
        let sources =
            || layout.sources.iter().flatten().filter(|source| !self.exempt.contains(source.path));
        self.sources = sources().count();
        self.untested = sources()
            .filter_map(|source| Some((source.path.clone(), source.missing_test.clone()?)))
            .collect();
        self.included = layout
            .tests
            .iter()
            .filter(|(_, test)| test.role == Role::Included)
            .map(|(path, _)| (*path).clone())
            .collect();
        Ok(self)
    }
}

fn parse(config: &str) -> Result<Config, Diagnostic> {
    Config::parse("parity.yaml", config.as_bytes(), &mut Problems::default())
}

/// A file that cannot be read tells nothing here. A run reports it where it matters.
fn read(project: &Project<'_>, path: &str) -> Option<String> {
    project.read_text(project.files().get(path)?).ok()
}

/// Also finds what the project does not list, such as `node_modules/.bin/jest`.
fn exists(project: &Project<'_>, path: &str) -> bool {
    ProjectPath::parse(path).is_some_and(|path| project.folder().open(&path).is_ok())
}

#[cfg(test)]
mod tests;
