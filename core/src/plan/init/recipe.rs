//! The `test` block for a runner: what the project's own script adds to it, and what it needs.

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
    /// What the runner needs and how to get it, unless all of it is known to be there.
    pub(super) needs: Option<String>,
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
                recipe.needs = recipe
                    .start
                    .map_or(Some("Node.js 20.11 or later".into()), |_| self.install("c8"));
            }
            Preset::Jest => {
                let is_set = recipe.env.iter().any(|(name, _)| name == "NODE_OPTIONS");
                if script.contains(&"--experimental-vm-modules") && !is_set {
                    recipe.env.push(("NODE_OPTIONS".into(), "--experimental-vm-modules".into()));
                }
                recipe.args = carried("--config -c --env --testTimeout", "--forceExit");
                recipe.needs = self.install("jest");
            }
            Preset::Vitest => {
                let provider =
                    if self.runner.settings.contains("istanbul") { "istanbul" } else { "v8" };
                recipe.args = carried("--config -c --environment", "--globals --dom");
                recipe.needs = self.install(&format!("vitest @vitest/coverage-{provider}"));
            }
            Preset::Mocha => {
                recipe.args = carried(
                    "--require -r --import --loader --file --config --ui -u --timeout -t",
                    "--exit",
                );
                recipe.needs = self.install("mocha c8");
            }
            Preset::Pytest => self.pytest(&mut recipe),
            Preset::Phpunit | Preset::Pest => {
                let name = self.runner.preset.name();
                let needs_composer =
                    exists(self.project, &within(&self.package.root, "composer.json"));
                let is_missing = !self.is_installed(&format!("vendor/bin/{name}"))
                    && (needs_composer || !self.machine.has(name));
                let runner = is_missing.then(|| format!("{name} (composer install), and "));
                recipe.needs =
                    Some(runner.unwrap_or_default() + "PCOV (pecl install pcov) or Xdebug");
            }
            Preset::Go => {
                recipe.needs = (!self.machine.has("go")).then(|| "Go: https://go.dev/dl".into())
            }
            Preset::Cargo => {
                recipe.needs = (!self.machine.has("llvm-cov"))
                    .then(|| "LLVM's tools: rustup component add llvm-tools".into());
                recipe.remark = Some("Doc tests do not run.");
            }
        }
        // Yarn's packages are in archives, which only its own Node can read.
        if self.runner.preset.language() == Language::JavaScript && self.is_installed(".pnp.cjs") {
            recipe.start = Some(recipe.start.map_or("yarn node", |_| "c8 yarn node"));
        }
        recipe
    }

    fn pytest(&self, recipe: &mut Recipe) {
        let root = &self.package.root;
        let scripts = [".venv", "venv"].map(|name| within(root, &format!("{name}/bin/activate")));
        let activate = scripts.iter().find(|script| exists(self.project, script));
        let activate = activate
            .map(|script| format!(". {} && ", shell_words::quote(script)))
            .unwrap_or_default();
        recipe.needs = Some(format!(
            "the project's dependencies, pytest and coverage.py: {activate}pip install pytest coverage"
        ));
        let src = ProjectPath::parse(&within(root, "src")).unwrap_or_default();
        if self.folders.iter().any(|folder| src.holds(&folder.path)) {
            // An installed copy of the package would run unmeasured.
            recipe.env.push(("PYTHONPATH".into(), format!("{{project_root}}/{src}")));
        }
    }

    /// Whether a file is in the runner's folder or in one around it. A workspace may start above the project.
    fn is_installed(&self, file: &str) -> bool {
        let folder = &self.runner.folder;
        let mut outwards = [folder.clone()].into_iter().chain(folder.ancestors());
        outwards.any(|folder| exists(self.project, &within(&folder, file)))
            || self.machine.has_above(file)
    }

    /// Names only what is missing, since adding a package again would change its version.
    fn install(&self, packages: &str) -> Option<String> {
        let is_missing =
            |name: &&str| !self.is_installed(&format!("node_modules/{name}/package.json"));
        let missing: Vec<_> = packages.split(' ').filter(is_missing).collect();
        let managers =
            [("pnpm-lock.yaml", "pnpm add"), ("yarn.lock", "yarn add"), ("bun.lock", "bun add")];
        let manager = managers
            .iter()
            .find(|(lock, _)| self.is_installed(lock))
            .map_or("npm install", |m| m.1);
        (!missing.is_empty() && !self.is_installed(".pnp.cjs"))
            .then(|| format!("{}: {manager} -D {}", missing.join(" and "), missing.join(" ")))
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
