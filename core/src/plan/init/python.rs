//! Whether a Python package is tested with pytest, Django's runner or plain unittest.

use super::conventions::{has_test_folder, within};
use super::detect::Runner;
use super::packages::Package;
use super::{Preset, read};
use crate::base::words::is_among;
use crate::source::cases::Python;
use crate::source::declarations::words;
use crate::{Project, ProjectPath};

/// Files that set up pytest or list what the tests need, by how their paths start.
const SETTINGS: &str = "pyproject.toml setup.cfg setup.py tox.ini pytest. .pytest. Pipfile noxfile.py \
    requirements dev-requirements test-requirements conftest.py tests/conftest.py tests/requirements";
const DJANGO_SCRIPTS: &str = "runtests.py run_tests.py manage.py";
const SETTINGS_VARIABLE: &str = "DJANGO_SETTINGS_MODULE";

/// Its `script` is the command that starts Django's tests, also where pytest runs them.
pub(super) fn runner(
    project: &Project<'_>,
    package: &Package<'_>,
    asked: Option<Preset>,
) -> Runner {
    let folders = [package.root.clone()].into_iter().chain(package.root.ancestors());
    let starts = folders
        .flat_map(|folder| SETTINGS.split_whitespace().map(move |start| within(&folder, start)));
    let files = starts.flat_map(|start| project.starting_with(start));
    let settings: String = files
        .filter_map(|path| Some(format!("{path}\n{}\n", read(project, path.as_str())?)))
        .collect();
    // The others may be shared base classes, which say nothing of the runner.
    let tests = package.tests.iter().filter(|test| {
        test.name.prefix == "test" || test.name.subject == "__init__" || !test.name.is_irregular()
    });
    let tests: Vec<_> = tests.filter_map(|test| read(project, test.path.as_str())).collect();
    let django = django(project, package);
    let has_conftest =
        project.beneath(&package.root).any(|(path, _)| path.file_name() == "conftest.py");
    // pytest cannot set Django up without its plugin.
    let is_for_pytest = match django {
        Some(_) => ["pytest-django", "pytest_django"].iter().any(|name| settings.contains(name)),
        None => settings.contains("pytest") || !tests.iter().any(|text| text.contains("unittest")),
    };
    let preset = asked.unwrap_or(match django {
        _ if is_for_pytest || has_conftest || tests.iter().any(|text| needs_pytest(text)) => {
            Preset::Pytest
        }
        Some(_) => Preset::Django,
        None => Preset::Unittest,
    });
    let (folder, script) = django.unwrap_or((package.root.clone(), String::new()));
    // pytest finds its own settings from the package's root, and pytest-django looks for `manage.py`.
    let folder = if preset == Preset::Django { folder } else { package.root.clone() };
    Runner { preset, folder, script, settings }
}

/// Whether unittest would pass over some of the file's cases, or lack what they use.
fn needs_pytest(test: &str) -> bool {
    test.contains("pytest")
        || test.lines().any(|line| {
            let has_no_base =
                !line.contains('(') || line.contains("(object)") || line.contains("():");
            let is_a_base =
                || Python::of(test).bases.iter().any(|base| words(line).nth(1) == Some(base));
            line.trim_start_matches("async ").starts_with("def test")
                || (line.starts_with("class Test")
                    && has_no_base
                    && !line.contains("Mixin")
                    && !is_a_base())
        })
}

/// Where Django's tests start, and a command such as `DJANGO_SETTINGS_MODULE=shop.settings manage.py`.
fn django(project: &Project<'_>, package: &Package<'_>) -> Option<(ProjectPath, String)> {
    let near = || {
        let files = project.beneath(&package.root);
        files.filter(|(_, rest)| rest.matches('/').count() < 2 && !package.language.is_aside(rest))
    };
    let holds_all =
        |script: &ProjectPath| package.tests.iter().all(|test| script.parent().holds(test.path));
    // A script elsewhere is that of a demonstration site.
    let scripts = near().filter(|(path, rest)| {
        is_among(DJANGO_SCRIPTS, path.file_name())
            && (holds_all(path) || has_test_folder(rest) || rest.starts_with("src/"))
    });
    let scripts = scripts.filter_map(|(path, rest)| {
        let text = read(project, path.as_str())?;
        let starts_django =
            ["django.core.management", "django.test"].iter().any(|name| text.contains(name));
        (starts_django && !text.contains("pytest")).then_some((path, rest, text))
    });
    let Some((path, rest, text)) =
        scripts.min_by_key(|(path, rest, _)| (rest.contains('/'), path.file_name() == "manage.py"))
    else {
        // A reusable app may have only settings, for `django-admin test`.
        let (_, rest) = near().find(|(path, rest)| {
            has_test_folder(rest)
                && path.file_name() == "settings.py"
                && read(project, path.as_str()).is_some_and(|text| text.contains("INSTALLED_APPS"))
        })?;
        let module = rest.trim_end_matches(".py").replace('/', ".");
        let command = format!("{SETTINGS_VARIABLE}={} manage.py", shell_words::quote(&module));
        return Some((package.root.clone(), command));
    };
    let (folder, script) = match holds_all(path) && !has_test_folder(rest) {
        true => (path.parent(), path.file_name()),
        false => (package.root.clone(), rest),
    };
    let module =
        text.split_once(SETTINGS_VARIABLE).and_then(|(_, after)| after.split(['"', '\'']).nth(2));
    let is_name = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
    let variable = module.filter(is_name).map(|module| format!("{SETTINGS_VARIABLE}={module} "));
    Some((folder, variable.unwrap_or_default() + &shell_words::quote(script)))
}
