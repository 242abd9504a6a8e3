//! Node's own runner, Jest, Vitest, and Mocha with c8.

use super::{Recipe, Setting, quote, words_of};
use crate::base::words::is_among;
use crate::plan::init::conventions::within;
use crate::plan::init::{exists, lists};

pub(super) fn node(setting: &Setting<'_>) -> Recipe {
    let switches = "--experimental-strip-types --experimental-transform-types \
        --experimental-test-module-mocks --experimental-vm-modules --expose-gc --test-force-exit";
    let mut node = vec!["node".to_owned()];
    node.extend(script_starts(setting, "tsx").then(|| "--import tsx".to_owned()));
    node.extend(carried(
        setting,
        "--import --require -r --loader --env-file --conditions",
        switches,
    ));
    // From Node 21, `--test` reads `[id]` as a glob and runs nothing. A test file also runs without it.
    node.extend((!has_brackets(setting)).then(|| "--test".to_owned()));
    node.push("--test-reporter=spec --test-reporter-destination=stdout".into());
    node.push("--test-reporter=junit --test-reporter-destination={junit}".into());
    // Node's own report misses lines of a module that is loaded twice, and ignores c8's comments.
    if script_starts(setting, "c8") {
        let mut recipe = under_c8(setting, "c8");
        recipe.add(node);
        recipe.add([setting.test()]);
        return recipe;
    }
    let mut recipe = start(setting, Some("Node.js 20.11 or later".into()));
    recipe.coverage = ".parity/tmp/{slug}.info";
    recipe.add(node);
    recipe.add(["--experimental-test-coverage"]);
    recipe.add(["--test-reporter=lcov --test-reporter-destination={coverage}", setting.test()]);
    if setting.is_nested() {
        // Node has no report with absolute paths, and two packages may both have `src/index.js`.
        let folder = setting.runner.folder.as_str().replace('&', r"\&").replace('|', r"\|");
        let script = quote(&format!("s|^SF:|SF:{folder}/|"));
        recipe.coverage = ".parity/tmp/{slug}";
        recipe
            .command
            .iter_mut()
            .for_each(|part| *part = part.replace("{coverage}", "{coverage}/.raw"));
        recipe.add([format!("&& sed {script} {{coverage}}/.raw > {{coverage}}/lcov.info")]);
    }
    recipe
}

pub(super) fn jest(setting: &Setting<'_>) -> Recipe {
    let mut recipe = start(setting, install(setting, "jest"));
    let is_set = recipe.env.iter().any(|(name, _)| name == "NODE_OPTIONS");
    if setting.runner.script.contains("--experimental-vm-modules") && !is_set {
        recipe.set("NODE_OPTIONS", "--experimental-vm-modules");
    }
    recipe.add([program(setting, "jest")]);
    recipe.add(carried(setting, "--config -c --env --testTimeout", "--forceExit"));
    recipe.add([format!("--runTestsByPath {}", setting.test())]);
    recipe.add(["--runInBand", "--coverage", "--coverageDirectory={coverage}"]);
    recipe.add([format!("--coverageReporters={}", reporter(setting))]);
    // The project's thresholds are for the whole suite.
    recipe.add(["--coverageThreshold='{}'", "--json --outputFile={junit}"]);
    recipe.junit = "results.json";
    if !setting.runner.settings.contains("collectCoverageFrom") {
        recipe.remark = setting.listing_remark();
        if setting.lists_unloaded() {
            recipe.add(source_globs(setting, "--collectCoverageFrom"));
        }
    }
    recipe
}

pub(super) fn vitest(setting: &Setting<'_>) -> Recipe {
    let provider = if setting.runner.settings.contains("istanbul") { "istanbul" } else { "v8" };
    let mut recipe =
        start(setting, install(setting, &format!("vitest @vitest/coverage-{provider}")));
    // The name is a filter, and `a.test.ts` would also run `data.test.ts` and `a.test.tsx`.
    let test = if setting.is_nested() {
        let folder = quote(&format!("{}/", setting.runner.folder));
        recipe.add([format!("test={{test}} && test=${{test#{folder}}} &&")]);
        "$test"
    } else {
        "{test}"
    };
    recipe.add([format!("{} run {}", program(setting, "vitest"), setting.test())]);
    recipe.add(carried(setting, "--config -c --environment", "--globals --dom"));
    let namesakes = [format!("**/?*{test}"), format!("*/**/{test}"), format!("**/*{test}?*")];
    recipe.add(namesakes.map(|glob| format!("--exclude \"{glob}\"")));
    recipe.add([
        "--passWithNoTests",
        "--reporter=default --reporter=junit",
        "--outputFile.junit={junit}",
    ]);
    recipe.add(["--coverage.enabled", "--coverage.reportsDirectory={coverage}"]);
    recipe.add([format!("--coverage.reporter={}", reporter(setting))]);
    if setting.runner.settings.contains("thresholds") {
        let kinds = ["lines", "statements", "functions", "branches"];
        recipe.add(kinds.map(|kind| format!("--coverage.thresholds.{kind}=0")));
        recipe.add(["--coverage.thresholds.100=false", "--coverage.thresholds.autoUpdate=false"]);
    }
    recipe.remark = setting.listing_remark();
    match setting.lists_unloaded() {
        true => recipe.add(source_globs(setting, "--coverage.include")),
        false => recipe.add(["--coverage.all=false"]),
    }
    recipe
}

pub(super) fn mocha(setting: &Setting<'_>) -> Recipe {
    let mut recipe = under_c8(setting, "mocha c8");
    recipe.add([program(setting, "mocha")]);
    let options = "--require -r --import --loader --file --config --ui -u --timeout -t";
    recipe.add(carried(setting, options, "--exit"));
    recipe.add(["--reporter xunit", "--reporter-option output={junit}"]);
    // Mocha adds the `spec` of its config to the files that it is given.
    let test = setting.test();
    if has_brackets(setting) {
        // As a glob, `[id]` does not match itself, and Mocha's globs have no escape.
        recipe.command.insert(0, format!("glob=$(printf %s {test} | tr '[' '?') &&"));
        recipe.add([format!("{test} --ignore \"!$glob\"")]);
    } else {
        recipe.add([format!("{test} --ignore '!{test}'")]);
    }
    recipe
}

fn has_brackets(setting: &Setting<'_>) -> bool {
    setting.package.tests.iter().any(|test| test.path.as_str().contains('['))
}

/// A command up to the program that c8 measures.
fn under_c8(setting: &Setting<'_>, packages: &str) -> Recipe {
    let mut recipe = start(setting, install(setting, packages));
    recipe.add([program(setting, "c8"), format!("--reporter={}", reporter(setting))]);
    // Runs that share a temporary folder silently add up each other's lines.
    recipe.add(["--reports-dir={coverage}", "--temp-directory={project_root}/.parity/c8/{job}"]);
    recipe.add(["--clean", "--check-coverage=false"]);
    recipe.add(setting.lists_unloaded().then_some("--all"));
    recipe.remark = setting.listing_remark();
    recipe.add(source_globs(setting, "--include"));
    recipe
}

/// A recipe with the variables that the project's own script sets.
fn start(setting: &Setting<'_>, needs: Option<String>) -> Recipe {
    let command = setting.enter();
    let mut recipe = Recipe {
        command,
        coverage: ".parity/tmp/{slug}",
        junit: "junit.xml",
        needs,
        ..Recipe::default()
    };
    let words = words_of(&setting.runner.script)
        .into_iter()
        .filter(|word| !is_among("cross-env env", word));
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    for (name, value) in words.map_while(|word| word.split_once('=').filter(|(n, _)| is_name(n))) {
        if !value.contains('$') {
            recipe.set(name, value.trim_matches(['"', '\'']));
        }
    }
    recipe
}

/// The flags of the project's own script without which its tests may not run.
fn carried(setting: &Setting<'_>, options: &str, switches: &str) -> Vec<String> {
    let words = words_of(&setting.runner.script);
    // `-r` before the runner's name is c8's or nyc's reporter.
    let is_runner = |word: &&str| {
        let name = file_name(word);
        name.contains(setting.runner.preset.name()) || name == "tsx"
    };
    let runner = words.iter().position(is_runner);
    let mut words = words.into_iter().skip(runner.unwrap_or_default());
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        if is_among(options, word) {
            flags.extend(words.next().map(|value| format!("{word} {value}")));
        } else if is_among(switches, word)
            || word.split_once('=').is_some_and(|(name, _)| is_among(options, name))
        {
            flags.push(word.to_owned());
        }
    }
    flags
}

/// Whether the script runs this program, and does not only name it as a loader.
fn script_starts(setting: &Setting<'_>, name: &str) -> bool {
    let words = words_of(&setting.runner.script);
    let mut before = [""].into_iter().chain(words.iter().copied());
    words.iter().any(|word| {
        let is_value = before.next().is_some_and(|flag| is_among("--import --loader -r", flag));
        file_name(word) == name && !is_value
    })
}

fn file_name(word: &str) -> &str {
    word.rsplit('/').next().unwrap_or_default()
}

/// `npx` would add a start of npm to every run, and may download.
fn program(setting: &Setting<'_>, name: &str) -> String {
    match exists(setting.project, ".pnp.cjs") {
        true => format!("yarn {name}"),
        false => setting.program("node_modules/.bin", name).unwrap_or_else(|| name.to_owned()),
    }
}

/// Names only what is missing, since adding a package again would change its version.
fn install(setting: &Setting<'_>, packages: &str) -> Option<String> {
    let is_missing =
        |name: &&str| setting.installed(&format!("node_modules/{name}/package.json")).is_none();
    let missing: Vec<_> = packages.split(' ').filter(is_missing).collect();
    let managers =
        [("pnpm-lock.yaml", "pnpm add"), ("yarn.lock", "yarn add"), ("bun.lock", "bun add")];
    let is_used = |lock: &str| {
        setting.project.contains(lock)
            || setting.project.contains(&within(&setting.runner.folder, lock))
    };
    let manager = managers.iter().find(|(lock, _)| is_used(lock)).map_or("npm install", |m| m.1);
    (!missing.is_empty())
        .then(|| format!("{}: {manager} -D {}", missing.join(" and "), missing.join(" ")))
}

/// LCOV's paths start at the runner's folder, and Istanbul's JSON has absolute ones.
fn reporter(setting: &Setting<'_>) -> &'static str {
    if setting.is_nested() { "json" } else { "lcovonly" }
}

/// `flag` with a glob, for each source folder.
fn source_globs(setting: &Setting<'_>, flag: &str) -> Vec<String> {
    let globs = setting.folders.iter().map(|folder| {
        let extension = match &lists::extensions(setting.package.language, folder)[..] {
            [one] => (*one).to_owned(),
            several => format!(".{{{}}}", several.join(",").replace('.', "")),
        };
        let depth = if folder.is_root { "" } else { "**/" };
        let glob = format!("{}/{depth}*{extension}", setting.relative(&folder.path));
        format!("{flag}={}", quote(glob.trim_start_matches("./")))
    });
    globs.collect()
}
