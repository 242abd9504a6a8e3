//! PHPUnit, and Pest, which takes the same flags.

use super::{Recipe, Setting, quote};
use crate::plan::init::conventions::within;
use crate::plan::init::{exists, read};
use crate::source::language::Language;

pub(super) fn phpunit(setting: &Setting<'_>) -> Recipe {
    let name = setting.runner.preset.name();
    let in_package = |name| within(&setting.package.root, name);
    let mut settings = Language::Php
        .manifests()
        .iter()
        .filter_map(|name| read(setting.project, &in_package(name)));
    // A copy on PATH is of no use to tests that need Composer's packages anyway.
    let awaits_composer = !exists(setting.project, &in_package("vendor/autoload.php"))
        && settings.any(|text| text.contains("vendor/autoload.php"));
    let program = setting
        .program("vendor/bin", name)
        .or(awaits_composer.then(|| format!("vendor/bin/{name}")));
    let is_missing =
        program.is_some() && setting.installed(&format!("vendor/bin/{name}")).is_none();
    let runner =
        if is_missing { format!("{name} (composer install), and ") } else { String::new() };
    let mut recipe = Recipe {
        command: setting.enter(),
        coverage: ".parity/tmp/{slug}.xml",
        junit: "junit.xml",
        needs: Some(runner + "PCOV (pecl install pcov) or Xdebug"),
        ..Recipe::default()
    };
    let folders: Vec<_> =
        setting.folders.iter().map(|folder| quote(setting.relative(&folder.path))).collect();
    // PCOV watches one folder, and left to itself takes the first of `src`, `lib` and `app`.
    recipe.add(["php", "-d pcov.enabled=1"]);
    match &folders[..] {
        [one] if one != "." => recipe.add([format!("-d pcov.directory={one}")]),
        _ => recipe.add(["-d pcov.directory=.", "-d pcov.exclude=@/vendor/@"]),
    }
    let cache = cache_flag(setting, program.is_some());
    recipe.add([program.unwrap_or_else(|| format!("\"$(command -v {name})\""))]);
    recipe.add([setting.test(), "--do-not-cache-result"]);
    for (folder, quoted) in setting.folders.iter().zip(&folders) {
        // The package's root would take in `vendor/` too.
        let filters = match folder.is_root {
            true => folder.sources.iter().map(|source| quote(setting.relative(source))).collect(),
            false => vec![quoted.clone()],
        };
        recipe.add(filters.iter().map(|filter| format!("--coverage-filter {filter}")));
    }
    recipe.add(["--coverage-clover {coverage}", "--log-junit {junit}"]);
    recipe.add(cache.map(|flag| format!("{flag} {{project_root}}/.parity/phpunit/{{job}}")));
    recipe.set("XDEBUG_MODE", "coverage");
    recipe
}

/// With no cache, each run parses every source again. The flag for it depends on the version.
fn cache_flag(setting: &Setting<'_>, is_vendored: bool) -> Option<&'static str> {
    let has = |file: &str| {
        let path = format!("vendor/phpunit/phpunit/src/{file}");
        exists(setting.project, &within(&setting.package.root, &path))
    };
    let is_nine = match is_vendored {
        true if has("TextUI/Application.php") => return Some("--cache-directory"),
        true => has("TextUI/Command.php"),
        false => setting.machine.version_of("phpunit")?.starts_with("PHPUnit 9."),
    };
    is_nine.then_some("--coverage-cache")
}
