//! pytest, with pytest-cov.

use super::{Recipe, Setting, addopts, quote};
use crate::plan::init::conventions::within;
use crate::plan::init::exists;

pub(super) fn pytest(setting: &Setting<'_>) -> Recipe {
    let Setting { project, package, folders, .. } = setting;
    let environment = [".venv", "venv"]
        .map(|name| within(&package.root, &format!("{name}/bin/activate")))
        .into_iter()
        .find(|script| exists(project, script));
    let activate =
        environment.map(|script| format!(". {} && ", quote(&script))).unwrap_or_default();
    let mut recipe = Recipe {
        command: setting.enter(),
        coverage: ".parity/tmp/{slug}",
        junit: "junit.xml",
        needs: Some(format!(
            "the project's dependencies, pytest and pytest-cov: {activate}pip install pytest pytest-cov"
        )),
        remark: setting.listing_remark(),
        ..Recipe::default()
    };
    recipe.add(["python3 -m pytest", setting.test(), "-q", "-p no:cacheprovider"]);
    if let Some(options) = addopts::for_one_file(project, &package.root) {
        recipe.add([format!("-o {}", quote(&format!("addopts={options}")))]);
    }
    let measured: Vec<_> = folders.iter().map(|folder| setting.relative(&folder.path)).collect();
    let targets = if !setting.lists_unloaded() {
        Vec::new()
    } else if measured.contains(&".") || (setting.is_nested() && measured.len() > 1) {
        vec!["."]
    } else {
        measured.clone()
    };
    recipe.add(targets.is_empty().then_some("--cov"));
    recipe.add(targets.iter().map(|folder| format!("--cov={}", quote(folder))));
    // XML is the cheapest to write, but names a file from its `--cov` folder, so those of two folders
    // collide. LCOV names it from the current folder, which in a monorepo is not the root.
    recipe.add([match setting.is_nested() || targets.len() == 1 {
        true => "--cov-report=xml:{coverage}/coverage.xml",
        false => "--cov-report=lcov:{coverage}/lcov.info",
    }]);
    recipe.add(["--cov-fail-under=0"]);
    // In the default family, `record_property` gives a warning that a project may make an error.
    recipe.add(["--junitxml={junit}", "-o junit_family=xunit1"]);
    // Runs that share a data file silently add up each other's lines.
    recipe.set("COVERAGE_FILE", "{coverage}/.coverage");
    let is_in_src = |folder: &&str| folder.split('/').next() == Some("src");
    if measured.iter().any(is_in_src) {
        // An installed copy of the package would run unmeasured.
        recipe.set("PYTHONPATH", format!("{{project_root}}/{}", within(&package.root, "src")));
    }
    recipe
}
