//! The `test` block for a runner: what the project's own script adds to it.

use super::conventions::within;
use super::detect::Runner;
use super::folders::SourceFolder;
use super::packages::Package;
use super::{Machine, Preset, exists};
use crate::base::words::is_among;
use crate::source::language::Language;
use crate::{Project, ProjectPath};

#[derive(Default, PartialEq)]
pub(super) struct Recipe {
    pub(super) folder: ProjectPath,
    pub(super) start: Option<&'static str>,
    pub(super) args: Vec<String>,
    pub(super) env: Vec<(String, String)>,
    /// Each thing that the runner needs and lacks, with how to get it.
    pub(super) needs: Vec<String>,
    /// What a user should know of this runner.
    pub(super) remark: Option<&'static str>,
}

/// All that a recipe is made from.
pub(super) struct Setting<'a> {
    pub(super) project: &'a Project<'a>,
    pub(super) package: &'a Package<'a>,
    pub(super) runner: &'a Runner,
    pub(super) folders: &'a [&'a SourceFolder<'a>],
    pub(super) machine: &'a dyn Machine,
}

impl Setting<'_> {
    pub(super) fn recipe(&self) -> Recipe {
        let script = shell_words::split(&self.runner.script).unwrap_or_default();
        let script: Vec<_> = script.iter().map(String::as_str).collect();
        let mut recipe = Recipe {
            folder: self.runner.folder.clone(),
            env: variables(&script),
            ..Recipe::default()
        };
        let carried = |options, switches| carried(&script, self.runner.preset, options, switches);
        match self.runner.preset {
            Preset::Node => {
                let switches = "--experimental-strip-types --experimental-transform-types \
                    --experimental-test-module-mocks --experimental-vm-modules --expose-gc --test-force-exit";
                recipe.args.extend(starts(&script, "tsx").then(|| "--import=tsx".into()));
                recipe.args.extend(carried(
                    "--import --require -r --loader --env-file --conditions",
                    switches,
                ));
                recipe.start = starts(&script, "c8").then_some("c8 node");
            }
            Preset::Jest => {
                let is_set = recipe.env.iter().any(|(name, _)| name == "NODE_OPTIONS");
                if script.contains(&"--experimental-vm-modules") && !is_set {
                    recipe.env.push(("NODE_OPTIONS".into(), "--experimental-vm-modules".into()));
                }
                recipe.args = carried("--config -c --env --testTimeout", "--forceExit");
            }
            Preset::Vitest => {
                recipe.args = carried("--config -c --environment", "--globals --dom");
            }
            Preset::Mocha => {
                recipe.args = carried(
                    "--require -r --import --loader --file --config --ui -u --timeout -t",
                    "--exit",
                );
            }
            Preset::Ava => {
                recipe.args = carried(
                    "--config --node-arguments --timeout -T",
                    "--serial -s --no-worker-threads",
                );
            }
            Preset::Pytest | Preset::Django | Preset::Unittest => {
                self.python_path_and_script(&script, &mut recipe)
            }
            Preset::Cargo => recipe.remark = Some("Doc tests do not run."),
            Preset::Phpunit | Preset::Pest | Preset::Rspec | Preset::Go => {}
        }
        recipe.needs = self.needs(recipe.start.is_some());
        // Yarn's packages are in archives, which only its own Node can read.
        if self.runner.preset.language() == Language::JavaScript && self.is_installed(".pnp.cjs") {
            recipe.start = Some(recipe.start.map_or("yarn node", |_| "c8 yarn node"));
        }
        recipe
    }

    fn python_path_and_script(&self, script: &[&str], recipe: &mut Recipe) {
        let (root, Runner { preset, settings, .. }) = (&self.package.root, self.runner);
        let names_settings =
            ["DJANGO_SETTINGS_MODULE", "--ds"].iter().any(|sign| settings.contains(sign));
        let program = script.last().copied().unwrap_or_default();
        let sets_them_itself = match preset {
            Preset::Django => exists(self.project, &within(&recipe.folder, program)),
            _ => names_settings || !self.needs_pytest_django(),
        };
        if sets_them_itself {
            recipe.env.clear();
        }
        if *preset == Preset::Django && program != "manage.py" {
            recipe.args.extend(script.last().map(|name| (*name).to_owned()));
        }
        let src = ProjectPath::parse(&within(root, "src")).unwrap_or_default();
        if self.folders.iter().any(|folder| src.holds(&folder.path)) {
            // An installed copy of the package would run unmeasured.
            recipe.env.push(("PYTHONPATH".into(), format!("{{project_root}}/{src}")));
        }
    }
}

/// The variables that a script sets before its program.
fn variables(script: &[&str]) -> Vec<(String, String)> {
    let words = script.iter().filter(|word| !is_among("cross-env env", word));
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let set = words.map_while(|word| word.split_once('=').filter(|(name, _)| is_name(name)));
    set.filter(|(_, value)| !value.contains('$'))
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

/// The flags of a script without which its tests may not run.
fn carried(script: &[&str], preset: Preset, options: &str, switches: &str) -> Vec<String> {
    // `-r` before the runner's name is c8's or nyc's reporter.
    let is_runner =
        |word: &&str| file_name(word).contains(preset.name()) || file_name(word) == "tsx";
    let mut words =
        script.iter().copied().skip(script.iter().position(is_runner).unwrap_or_default());
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        if is_among(options, word) {
            flags.extend(words.next().into_iter().flat_map(|value| [word, value]));
        } else if is_among(switches, word)
            || word.split_once('=').is_some_and(|(name, _)| is_among(options, name))
        {
            flags.push(word);
        }
    }
    flags.into_iter().map(str::to_owned).collect()
}

/// Whether a script runs this program, and does not only name it as a loader.
fn starts(script: &[&str], name: &str) -> bool {
    let before = [""].iter().chain(script);
    before
        .zip(script)
        .any(|(flag, word)| file_name(word) == name && !is_among("--import --loader -r", flag))
}

fn file_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or_default()
}
