//! What a runner needs that is not installed, and how to get it.

use serde_json::Value;

use super::conventions::within;
use super::detect::manifest;
use super::recipe::Setting;
use super::{Preset, exists};
use crate::ProjectPath;

impl Setting<'_> {
    /// Empty if nothing is known to be missing.
    pub(super) fn needs(&self, uses_c8: bool) -> Vec<String> {
        let (preset, machine) = (self.runner.preset, self.machine);
        let unless = |is_there: bool, text: &str| (!is_there).then(|| text.to_owned());
        let missing = match preset {
            Preset::Node if uses_c8 => self.javascript("c8"),
            Preset::Node => self.javascript(""),
            Preset::Jest => self.javascript("jest"),
            Preset::Vitest if self.runner.settings.contains("istanbul") => {
                self.javascript("vitest @vitest/coverage-istanbul")
            }
            Preset::Vitest => self.javascript("vitest @vitest/coverage-v8"),
            Preset::Mocha | Preset::Ava => self.javascript(&format!("{preset} c8")),
            Preset::Pytest if self.needs_pytest_django() => {
                vec![self.python("pytest pytest-django coverage")]
            }
            Preset::Pytest => vec![self.python("pytest coverage")],
            Preset::Django => vec![self.python("django coverage")],
            Preset::Unittest => vec![self.python("coverage")],
            Preset::Phpunit | Preset::Pest => {
                let needs_composer =
                    exists(self.project, &within(&self.package.root, "composer.json"));
                let has_runner = self.is_installed(&format!("vendor/bin/{preset}"))
                    || (!needs_composer && machine.has(preset.name()));
                let modules = machine.output_of("php", &["-m"]).unwrap_or_default().to_lowercase();
                let has_driver = modules.lines().any(|name| name == "pcov" || name == "xdebug");
                vec![
                    unless(has_runner, &format!("{preset} (composer install)")),
                    unless(has_driver, "PCOV (pecl install pcov) or Xdebug"),
                ]
            }
            Preset::Rspec => {
                let has_gem = machine.output_of("ruby", &["-e", "gem 'rspec-core'"]).is_some();
                // Bundler may keep its gems where only it looks.
                let is_bundled = self.is_installed(".bundle/config");
                vec![
                    unless(machine.has("ruby"), "Ruby 2.6 or later"),
                    unless(has_gem || is_bundled, "RSpec: bundle install, or gem install rspec"),
                ]
            }
            Preset::Go => vec![unless(machine.has("go"), "Go: https://go.dev/dl")],
            Preset::Cargo => {
                let sysroot = machine.output_of("rustc", &["--print", "target-libdir"]);
                let in_toolchain = sysroot
                    .is_some_and(|lib| machine.has(&format!("{}/../bin/llvm-cov", lib.trim())));
                let has_tools = in_toolchain || machine.has("llvm-cov");
                vec![unless(has_tools, "LLVM's tools: rustup component add llvm-tools")]
            }
        };
        missing.into_iter().flatten().collect()
    }

    /// Whether a file is in the runner's folder or in one around it. A workspace may start above the project.
    pub(super) fn is_installed(&self, file: &str) -> bool {
        self.nearest(file).is_some() || self.machine.has_above(file)
    }

    fn nearest(&self, file: &str) -> Option<String> {
        let folder = &self.runner.folder;
        let outwards = [folder.clone()].into_iter().chain(folder.ancestors());
        outwards.map(|folder| within(&folder, file)).find(|path| exists(self.project, path))
    }

    /// Whether pytest runs the tests of a Django project whose `conftest.py` does not set Django up.
    pub(super) fn needs_pytest_django(&self) -> bool {
        let settings = &self.runner.settings;
        !self.runner.script.is_empty()
            && !settings.contains("django.setup")
            && !settings.contains("settings.configure")
    }

    fn python(&self, packages: &str) -> Option<String> {
        // `-c` puts this folder on the path, where a folder called `coverage` would pass for the package.
        const FIND: &str = "import sys; sys.path = [p for p in sys.path if p]; import importlib.util as u; \
            print(*(n for n in sys.argv[1:] if u.find_spec(n.replace('-', '_'))))";
        let arguments: Vec<_> = ["-c", FIND].into_iter().chain(packages.split(' ')).collect();
        let found = self.machine.output_of("python3", &arguments).unwrap_or_default();
        let missing: Vec<_> = packages
            .split(' ')
            .filter(|name| !found.split_whitespace().any(|one| one == *name))
            .collect();
        let script =
            [".venv", "venv"].iter().find_map(|name| self.nearest(&format!("{name}/bin/activate")));
        let activate = script.map(|script| format!(". {} && ", shell_words::quote(&script)));
        (!missing.is_empty()).then(|| {
            let (names, activate) = (missing.join(" and "), activate.unwrap_or_default());
            format!("{names}: {activate}pip install {}", missing.join(" "))
        })
    }

    fn javascript(&self, packages: &str) -> Vec<Option<String>> {
        let version = self.machine.version_of("node").unwrap_or_default();
        let version =
            version.trim().trim_start_matches('v').split('.').map(|part| part.parse().unwrap_or(0));
        let is_old = self.runner.preset == Preset::Node && version.lt([20_u32, 11]);
        vec![is_old.then(|| "Node.js 20.11 or later".into()), self.install(packages), self.build()]
    }

    /// Names only what is missing, since adding a package again would change its version.
    fn install(&self, packages: &str) -> Option<String> {
        let is_missing = |name: &&str| {
            let is_on_path = !name.starts_with('@') && self.machine.has(name);
            !self.is_installed(&format!("node_modules/{name}/package.json")) && !is_on_path
        };
        let missing: Vec<_> = packages.split_whitespace().filter(is_missing).collect();
        // A provider works only with the same version of Vitest.
        let vitest =
            self.installed_package("vitest").map(|(_, manifest)| manifest).unwrap_or_default();
        let pinned = missing.iter().map(|name| match vitest["version"].as_str() {
            Some(version) if name.starts_with("@vitest/") => {
                shell_words::quote(&format!("{name}@{version}")).into()
            }
            _ => (*name).to_owned(),
        });
        let add = match self.manager() {
            "npm" => "install -D",
            "pnpm" if self.is_installed("pnpm-workspace.yaml") => "add -D -w",
            _ => "add -D",
        };
        (!missing.is_empty() && !self.is_installed(".pnp.cjs")).then(|| {
            let pinned = pinned.collect::<Vec<_>>().join(" ");
            format!("{}: {} {add} {pinned}", missing.join(" and "), self.manager())
        })
    }

    /// Tests cannot load a package whose `main` is still to be built: one of the workspace's that
    /// this one uses, or this one itself if `pretest` builds it.
    fn build(&self) -> Option<String> {
        let is_unbuilt = |(folder, manifest): (ProjectPath, Value)| {
            let Some(main) = manifest["main"].as_str().and_then(ProjectPath::parse) else {
                return false;
            };
            let main = folder.join(&main);
            manifest["scripts"]["build"].is_string()
                && !["", ".js", "/index.js"]
                    .iter()
                    .any(|end| exists(self.project, &format!("{main}{end}")))
        };
        let own = manifest(self.project, &self.package.root);
        let lists =
            ["dependencies", "devDependencies"].iter().filter_map(|key| own[key].as_object());
        // A published package whose `main` is wrong cannot be built here.
        let in_workspace = |name: &&String| {
            let manifests =
                self.project.files().iter().filter(|path| path.file_name() == "package.json");
            manifests
                .into_iter()
                .any(|path| manifest(self.project, &path.parent())["name"] == **name)
        };
        let mut unbuilt = lists
            .flat_map(|list| list.keys())
            .filter(|name| self.installed_package(name).is_some_and(is_unbuilt));
        let builds_first =
            own["scripts"]["pretest"].as_str().is_some_and(|script| script.contains("build"));
        let is_needed = unbuilt.any(|name| in_workspace(&name))
            || (builds_first && is_unbuilt((self.package.root.clone(), own.clone())));
        let has_script =
            manifest(self.project, &ProjectPath::default())["scripts"]["build"].is_string();
        is_needed.then(|| match self.manager() {
            manager if has_script => format!("a build: {manager} run build"),
            "pnpm" => "a build: pnpm -r run build".into(),
            "npm" => "a build: npm run build --workspaces --if-present".into(),
            _ => "a build of each package".into(),
        })
    }

    fn installed_package(&self, name: &str) -> Option<(ProjectPath, Value)> {
        let folder =
            ProjectPath::parse(&self.nearest(&format!("node_modules/{name}/package.json"))?)?
                .parent();
        let manifest = manifest(self.project, &folder);
        Some((folder, manifest))
    }

    fn manager(&self) -> &'static str {
        let signs = [
            ("pnpm-lock.yaml", "pnpm"),
            ("pnpm-workspace.yaml", "pnpm"),
            ("yarn.lock", "yarn"),
            ("bun.lock", "bun"),
        ];
        signs.iter().find(|(file, _)| self.is_installed(file)).map_or("npm", |(_, manager)| manager)
    }
}
