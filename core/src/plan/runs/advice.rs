//! What to install or change, going by what a runner printed.

const PHP_DRIVER: &str = "install a coverage driver for PHP: PCOV (`apt-get install php-pcov`, `pecl install pcov`) or Xdebug";
const COMPOSER: &str = "install the project's packages: `composer install`";
const NODE: &str = "Node's own coverage needs Node.js 20.11 or later";

/// A phrase of some runner's, and the remedy.
const PHRASES: [(&str, &str); 23] = [
    ("No code coverage driver", PHP_DRIVER),
    ("Did you install Xdebug", PHP_DRIVER),
    ("XDEBUG_MODE=coverage", "set `XDEBUG_MODE: coverage` in `test.env`"),
    (
        "Incorrect filter configuration",
        "name the source folder in phpunit.xml, or pass --coverage-filter",
    ),
    ("No filter is configured", "name the source folder in phpunit.xml, or pass --coverage-filter"),
    ("unrecognized arguments: --cov", "install pytest-cov: `pip install pytest-cov`"),
    (
        "No module named pytest",
        "install pytest: `pip install pytest coverage`, or activate its environment",
    ),
    (
        "No module named 'pytest'",
        "install pytest: `pip install pytest coverage`, or activate its environment",
    ),
    (
        "No module named 'coverage'",
        "install coverage.py: `pip install coverage`, or activate its environment",
    ),
    ("No module named coverage", "install coverage.py: `pip install coverage`"),
    ("no tests ran in", "pytest found no test in this file; narrow `test.include`, or write one"),
    (
        "Cannot find dependency '@vitest/coverage-",
        "install Vitest's coverage: `npm install -D @vitest/coverage-v8`",
    ),
    ("no such command: `llvm-cov`", "install cargo-llvm-cov: `cargo install cargo-llvm-cov`"),
    ("llvm-tools-preview", "install LLVM's tools: `rustup component add llvm-tools-preview`"),
    ("bad option: --experimental-test-coverage", NODE),
    ("Cannot find package 'lcov'", NODE),
    ("Could not open input file", COMPOSER),
    ("vendor/autoload.php\"", COMPOSER),
    (
        "Missing staticfiles manifest entry",
        "collect Django's static files: `python3 manage.py collectstatic`",
    ),
    (
        "but settings are not configured",
        "set DJANGO_SETTINGS_MODULE in `test.env`; with `runner: pytest`, also `pip install pytest-django`",
    ),
    ("cannot load such file -- rspec", "install RSpec: `bundle install`, or `gem install rspec`"),
    ("Bundler::GemNotFound", "install the project's gems: `bundle install`"),
    ("ModuleNotFoundError", "install the project's dependencies, or activate its environment"),
];

/// A program that the shell did not find, and how to get it.
const PROGRAMS: [(&str, &str); 14] = [
    ("phpunit", "`composer install`, or `composer require --dev phpunit/phpunit`"),
    ("pest", "`composer install`, or `composer require --dev pestphp/pest`"),
    ("php", "your system's PHP package, such as `apt-get install php-cli php-pcov`"),
    ("pytest", "`pip install pytest coverage`, or activate its environment"),
    ("python3", "your system's Python package"),
    ("ruby", "your system's Ruby package"),
    ("ava", "`npm install`, or `npm install -D ava c8`"),
    ("jest", "`npm install`, or `npm install -D jest`"),
    ("vitest", "`npm install`, or `npm install -D vitest @vitest/coverage-v8`"),
    ("mocha", "`npm install`, or `npm install -D mocha c8`"),
    (
        "c8",
        "`npm install -D c8`; if a workspace has it already, use `test.runner`, which looks there",
    ),
    ("node", "the installer at https://nodejs.org"),
    ("go", "the installer at https://go.dev/dl"),
    ("cargo", "the installer at https://rustup.rs"),
];

/// The next step after a run that failed or left no coverage, where the cause is a known one.
pub fn advice(status: Option<i32>, output: &str) -> Option<String> {
    if let Some((_, remedy)) = PHRASES.iter().find(|(phrase, _)| output.contains(phrase)) {
        return Some((*remedy).to_owned());
    }
    if output.contains("--do-not-cache-result") && output.contains("deprecated") {
        return Some("drop --do-not-cache-result from `test.command`, or replace the command with `runner: phpunit`".into());
    }
    let endings = [": not found", ": command not found", ": No such file or directory"];
    let missing = output.lines().filter(|_| status == Some(127)).find_map(|line| {
        let before = endings.iter().find_map(|ending| line.trim_end().strip_suffix(ending))?;
        Some(before.rsplit(['/', ' ']).next()?.trim_matches(['\'', '‘', '’']))
    })?;
    Some(match PROGRAMS.iter().find(|(program, _)| *program == missing) {
        Some((_, remedy)) => format!("`{missing}` was not found; install it with {remedy}"),
        None => format!("`{missing}` was not found; install it, or correct the `test` block"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_program_is_named_whichever_shell_reports_it() {
        for line in [
            "sh: 1: vendor/bin/phpunit: not found",
            "sh: vendor/bin/phpunit: No such file or directory",
        ] {
            assert!(advice(Some(127), line).unwrap().contains("composer install"));
            assert_eq!(advice(Some(1), line), None);
        }
    }
}
