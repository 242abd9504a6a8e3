//! Which runner a package uses, and in which folder it is started.

use serde_json::Value;

use super::conventions::within;
use super::packages::{Package, Test};
use super::{Preset, python, read};
use crate::source::declarations::words;
use crate::source::language::Language;
use crate::{Globs, Project, ProjectPath};

const JAVASCRIPT: [Preset; 5] =
    [Preset::Vitest, Preset::Jest, Preset::Mocha, Preset::Ava, Preset::Node];

#[derive(PartialEq)]
pub(super) struct Runner {
    pub(super) preset: Preset,
    pub(super) folder: ProjectPath,
    /// The command that starts it in the project's own way, such as part of a `package.json` script.
    pub(super) script: String,
    /// The text of its own config files.
    pub(super) settings: String,
}

impl Runner {
    /// Jest and Vitest refuse a file that their patterns do not match, even when it is named.
    pub(super) fn accepts(&self, test: &Test<'_>) -> bool {
        let is_configured = |keys: &[&str]| keys.iter().any(|key| self.settings.contains(key));
        let is_usual = test.name.suffix.starts_with('.');
        match self.preset {
            Preset::Jest => {
                is_usual
                    || test.name.subject == "test"
                    || test.path.as_str().contains("__tests__/")
                    || is_configured(&["testMatch", "testRegex"])
            }
            Preset::Vitest => is_usual || is_configured(&["include"]),
            Preset::Pytest if test.name.is_irregular() => {
                let patterns = self.settings.split("python_files").skip(1).flat_map(|rest| {
                    let words = rest.split(|c: char| c.is_whitespace() || "=:,[]'\"".contains(c));
                    words
                        .filter(|word| !word.is_empty())
                        .take_while(|word| word.contains(['*', '.']))
                });
                let mut patterns = patterns.flat_map(|glob| Globs::new([format!("**/{glob}")]));
                patterns.any(|glob| glob.names(test.path.as_str()))
            }
            Preset::Django | Preset::Unittest if test.name.is_irregular() => {
                test.name.prefix == "test" || test.name.subject == "__init__"
            }
            Preset::Ava => !test.path.file_name().starts_with('_'),
            // `rspec` alone runs only `spec/`. Specs elsewhere may be examples that fail on purpose.
            Preset::Rspec => {
                test.name.suffix == "_spec"
                    && (test
                        .path
                        .beneath(&self.folder)
                        .is_some_and(|rest| rest.starts_with("spec/"))
                        || is_configured(&["--default-path", "--pattern"]))
            }
            _ => true,
        }
    }
}

/// `None` for a package with no sign of a runner that has a preset.
pub(super) fn runner(
    project: &Project<'_>,
    package: &Package<'_>,
    asked: Option<Preset>,
) -> Option<Runner> {
    let plain = |preset| Runner {
        preset: asked.unwrap_or(preset),
        folder: package.root.clone(),
        script: String::new(),
        settings: String::new(),
    };
    Some(match package.language {
        Language::JavaScript => {
            let presets = asked.map_or(JAVASCRIPT.to_vec(), |preset| vec![preset]);
            let folders = || [package.root.clone()].into_iter().chain(package.root.ancestors());
            // In a workspace, the runner may be set up once, at the top.
            return (folders().find_map(|folder| configured(project, folder, &presets))).or_else(
                || {
                    let depended_on = || folders().find_map(|folder| dependency(project, &folder));
                    asked.or_else(|| imported(project, package)).or_else(depended_on).map(plain)
                },
            );
        }
        Language::Php => {
            let composer = read(project, &within(&package.root, "composer.json"));
            let is_pest = composer.is_some_and(|text| text.contains("\"pestphp/pest\""))
                || project.contains(&within(&package.root, "tests/Pest.php"));
            plain(if is_pest { Preset::Pest } else { Preset::Phpunit })
        }
        Language::Python => python::runner(project, package, asked),
        Language::Ruby => {
            let options = read(project, &within(&package.root, ".rspec"));
            let texts = ["Gemfile", "spec/spec_helper.rb"].map(|file| within(&package.root, file));
            let texts = texts
                .iter()
                .map(String::as_str)
                .chain(package.tests.iter().map(|test| test.path.as_str()));
            // Minitest's specs have the same file names.
            let mut texts = texts.filter_map(|path| read(project, path));
            let is_rspec =
                options.is_some() || texts.any(|text| text.to_lowercase().contains("rspec"));
            let settings = options.unwrap_or_default();
            (is_rspec || asked.is_some()).then(|| Runner { settings, ..plain(Preset::Rspec) })?
        }
        Language::Go => plain(Preset::Go),
        Language::Rust => {
            Runner { folder: workspace(project, &package.root), ..plain(Preset::Cargo) }
        }
        Language::Java | Language::Script | Language::Unknown => return None,
    })
}

/// The folder in which one build of Cargo's takes in this package.
fn workspace(project: &Project<'_>, package: &ProjectPath) -> ProjectPath {
    let mut outwards = [package.clone()].into_iter().chain(package.ancestors());
    let found = outwards.find_map(|folder| {
        let text = read(project, &within(&folder, "Cargo.toml"))?;
        let excluded = text
            .split_once("[workspace")?
            .1
            .split_once("\nexclude")
            .and_then(|(_, rest)| rest.split(']').next());
        let names = excluded.unwrap_or_default().split('"').filter_map(ProjectPath::parse);
        let is_member =
            !names.filter(|name| !name.is_root()).any(|name| folder.join(&name).holds(package));
        Some(if is_member { folder } else { package.clone() })
    });
    found.unwrap_or(package.clone())
}

/// The runner that the `test` script starts, or else one with a config file, or else another script's.
fn configured(project: &Project<'_>, folder: ProjectPath, presets: &[Preset]) -> Option<Runner> {
    let manifest = manifest(project, &folder);
    let scripts = manifest["scripts"].as_object();
    let script = |preset: Preset, is_wanted: fn(&str) -> bool| {
        let scripts = scripts.into_iter().flatten().filter(|(name, _)| is_wanted(name));
        let mut commands = scripts
            .filter_map(|(_, script)| script.as_str())
            .flat_map(|s| s.split(['&', ';', '|']));
        commands.find(|command| starts(preset, command))
    };
    let main_script = |preset| script(preset, |name| name == "test");
    let other_script = |preset| script(preset, |name| name.starts_with("test"));
    let settings = |preset: Preset| {
        let starts: &[&str] = match preset {
            Preset::Vitest => &["vitest.config.", "vitest.workspace.", "vite.config."],
            Preset::Jest => &["jest.config."],
            Preset::Mocha => &[".mocharc."],
            Preset::Ava => &["ava.config."],
            _ => &[],
        };
        let files = starts.iter().flat_map(|start| project.starting_with(within(&folder, start)));
        let texts = files.filter_map(|path| {
            let text = read(project, path.as_str())?;
            let is_for_tests = !path.file_name().starts_with("vite.") || text.contains("test:");
            is_for_tests.then_some(text)
        });
        texts.chain(manifest.get(preset.name()).map(Value::to_string)).reduce(|a, b| a + &b)
    };
    let first = |found: &dyn Fn(Preset) -> bool| presets.iter().copied().find(|one| found(*one));
    let preset = first(&|preset| main_script(preset).is_some())
        .or_else(|| first(&|preset| settings(preset).is_some()))
        .or_else(|| first(&|preset| other_script(preset).is_some()))?;
    Some(Runner {
        preset,
        script: main_script(preset).or(other_script(preset)).unwrap_or_default().to_owned(),
        settings: settings(preset).unwrap_or_default(),
        folder,
    })
}

fn starts(preset: Preset, command: &str) -> bool {
    match preset {
        Preset::Node => command.split_whitespace().any(|word| word == "--test"),
        _ => words(command).any(|word| word.trim_start_matches('_') == preset.name()),
    }
}

fn imported(project: &Project<'_>, package: &Package<'_>) -> Option<Preset> {
    let modules = [
        ("node:test", Preset::Node),
        ("vitest", Preset::Vitest),
        ("@jest/globals", Preset::Jest),
        ("mocha", Preset::Mocha),
        ("ava", Preset::Ava),
    ];
    package.tests.iter().filter_map(|test| read(project, test.path.as_str())).find_map(|text| {
        let imports = |module| text.split(['\'', '"']).any(|quoted| quoted == module);
        modules.iter().find(|(module, _)| imports(*module)).map(|(_, preset)| *preset)
    })
}

fn dependency(project: &Project<'_>, folder: &ProjectPath) -> Option<Preset> {
    let manifest = manifest(project, folder);
    let lists = [&manifest["devDependencies"], &manifest["dependencies"]];
    let is_listed = |preset: &Preset| lists.iter().any(|list| list.get(preset.name()).is_some());
    JAVASCRIPT.into_iter().find(is_listed)
}

/// Also reads one that the project does not list, as in `node_modules`.
pub(super) fn manifest(project: &Project<'_>, folder: &ProjectPath) -> Value {
    let path = ProjectPath::parse(&within(folder, "package.json")).unwrap_or_default();
    let text = project.read_text(&path).unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
}
