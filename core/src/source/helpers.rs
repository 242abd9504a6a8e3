//! What a file's path says about its part in a test run.

use super::language::Language;
use crate::ProjectPath;
use crate::base::words::is_among;

/// Settings of runners and coverage tools.
const SETTINGS: &str = "pytest.ini .pytest.ini pytest.toml .pytest.toml .coveragerc phpunit.xml \
    phpunit.xml.dist phpunit.dist.xml .rspec .simplecov";
/// The same, before the first dot of the name that is not its first character.
const SETTINGS_STEMS: &str = ".mocharc .c8rc .nycrc .babelrc";
const JAVASCRIPT_TOOLS: &str = "jest vitest vite babel ava c8 nyc";
/// Before the extension: declarations, stories, type tests and benchmarks, which no test run loads.
pub(crate) const NEVER_RUN: [&str; 6] =
    [".d.", ".stories.", ".test-d.", ".spec-d.", ".tst.", ".bench."];
/// Folders among tests that by convention hold their input and their expected output.
const DATA_FOLDERS: &str = "__fixtures__ __snapshots__ cassettes data fixture fixtures golden \
    resources snapshots test_data testdata";

/// Whether a runner loads the file though no test names it, so that adding it can change a result.
pub(crate) fn is_loaded_by_runner(path: &ProjectPath) -> bool {
    let name = path.file_name();
    is_set_up_code(path)
        || is_among(SETTINGS, name)
        || is_among(SETTINGS_STEMS, first_word(name))
        || (is_among(JAVASCRIPT_TOOLS, first_word(name)) && name.contains(".config."))
}

/// Whether a runner loads the file as code beside `test`, which can then use it without naming it.
pub(crate) fn is_loaded_with(path: &ProjectPath, test: &ProjectPath) -> bool {
    let is_in_reach = match Language::of(path) {
        Language::Python => path.parent().holds(test),
        Language::Go => path.parent() == test.parent(),
        language => language == Language::of(test),
    };
    is_in_reach && is_set_up_code(path)
}

/// Of what a runner loads by itself, the code that tests use, as against its settings.
pub(crate) fn is_set_up_code(path: &ProjectPath) -> bool {
    let (name, stem) = (path.file_name(), first_word(path.file_name()));
    is_among("conftest.py Pest.php", name)
        || name.ends_with("_test.go")
        || (is_among(JAVASCRIPT_TOOLS, stem) && name.contains(".setup."))
        || (Language::of(path) == Language::JavaScript
            && (stem == "setupTests" || path.parent().file_name() == "__mocks__"))
}

/// Up to the first dot that is not the name's first character.
fn first_word(name: &str) -> &str {
    name.match_indices('.').find(|(at, _)| *at > 0).map_or(name, |(at, _)| &name[..at])
}

/// Whether the file sets up a Django project or its database, and so takes part in every test.
pub(crate) fn is_loaded_by_django(path: &ProjectPath) -> bool {
    Language::of(path) == Language::Python
        && (path.stem() == "manage"
            || path.stem().ends_with("settings")
            || is_among("settings migrations", path.parent().file_name()))
}

/// Whether the file describes a package, and may also hold the settings of its runner.
pub(crate) fn is_manifest(path: &ProjectPath) -> bool {
    is_among("package.json pyproject.toml setup.cfg tox.ini", path.file_name())
}

/// Whether a path from a test folder leads to data that tests read.
pub(crate) fn is_test_data(rest: &str) -> bool {
    rest.split('/').rev().skip(1).any(|folder| is_among(DATA_FOLDERS, &folder.to_lowercase()))
}

/// Whether the file's name is one that the usual runner of its language takes for a test.
pub(crate) fn is_named_as_test(path: &ProjectPath) -> bool {
    let stem = path.stem();
    match Language::of(path) {
        Language::JavaScript => stem.ends_with(".test") || stem.ends_with(".spec"),
        Language::Python => stem.starts_with("test_") || stem.ends_with("_test"),
        Language::Php | Language::Java => stem.ends_with("Test"),
        Language::Go => stem.ends_with("_test"),
        Language::Ruby | Language::Script => stem.ends_with("_spec") || stem.ends_with("_test"),
        Language::Rust => path.parent().file_name() == "tests" && stem != "mod",
        Language::Unknown => false,
    }
}
