//! How projects in each language name their files and folders.

use crate::ProjectPath;
use crate::base::words::is_among;
use crate::source::cases::defines_cases;
use crate::source::helpers::NEVER_RUN;
use crate::source::language::Language;

/// A test's file name, taken apart: `test_`, `cart`, nothing and `.py`.
#[derive(Clone, Copy)]
pub(super) struct TestName<'a> {
    pub(super) prefix: &'static str,
    pub(super) subject: &'a str,
    pub(super) suffix: &'static str,
    pub(super) extension: &'a str,
}

impl TestName<'_> {
    /// Whether a Python file has a name that only some runners take for a test, such as `testcart.py`.
    pub(super) fn is_irregular(self) -> bool {
        self.extension == ".py"
            && self.suffix.is_empty()
            && (self.prefix == "test"
                || (self.prefix.is_empty() && !is_among("test tests", self.subject)))
    }
}

/// Top folders of a package that hold neither its sources nor its tests.
const ASIDE: &str = "bench benches benchmark benchmarks build coverage cypress demo demos dist doc \
    docs env example examples fixtures out sample samples target third_party vendor venv";
/// Top folders that count as sources only when a test is named after one of their files.
const MINOR: &str = "assets bin bootstrap ci config contrib database hack lang migrations misc \
    public resources routes script scripts static storage stubs templates tools types typings var";
/// Folders that hold no code of the project's own, at any depth.
const INERT: &str = "__fixtures__ __mocks__ node_modules site-packages testdata";
const TEST_FOLDERS: &str = "__test__ __tests__ spec specs test tests";
/// Files that set up tools, less their extension.
const TOOL_FILES: &str = "Gruntfile bench benchmark conftest fabfile gulpfile manage noxfile rector \
    run_tests runshell runtests setup tasks";

impl Language {
    /// The languages for which `init` has a preset.
    pub(super) const WITH_PRESETS: [Self; 6] =
        [Self::JavaScript, Self::Python, Self::Ruby, Self::Php, Self::Go, Self::Rust];

    /// The files that mark the root of a package.
    pub(super) fn manifests(self) -> &'static [&'static str] {
        match self {
            Self::JavaScript => &["package.json"],
            Self::Python => &["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini"],
            Self::Ruby => &["Gemfile", ".rspec"],
            Self::Php => &["composer.json", "phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"],
            Self::Go => &["go.mod"],
            Self::Rust => &["Cargo.toml"],
            Self::Java | Self::Script | Self::Unknown => &[],
        }
    }

    /// Whether code builds only beneath a manifest, and never as part of a package around it.
    pub(super) fn is_compiled(self) -> bool {
        matches!(self, Self::Go | Self::Rust)
    }

    /// What stands before and after the subject in a test's name, the most usual first.
    pub(super) fn affixes(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::JavaScript => &[
                ("", ".test"),
                ("", ".spec"),
                ("", "_test"),
                ("", "-test"),
                ("", "_spec"),
                ("", "-spec"),
                ("test-", ""),
                ("", ""),
            ],
            Self::Python => &[("test_", ""), ("", "_test"), ("tests_", "")],
            Self::Ruby => &[("", "_spec"), ("", "_test"), ("test_", "")],
            Self::Php => &[("", "Test")],
            Self::Go => &[("", "_test")],
            Self::Rust => &[("", "_test"), ("", "_tests"), ("test_", ""), ("", "")],
            Self::Java | Self::Script | Self::Unknown => &[],
        }
    }

    /// Takes apart a path from the package's root, if a test could have it.
    pub(super) fn test_name(self, rest: &str) -> Option<TestName<'_>> {
        let (folder, name) = rest.rsplit_once('/').unwrap_or(("", rest));
        let (stem, extension) = name.split_at(name.rfind('.')?);
        // A Django app has all its tests in one file, and so may a small package.
        if self == Self::Python
            && (stem == "tests"
                || (stem == "test" && (folder.is_empty() || has_test_folder(folder))))
        {
            return Some(TestName { prefix: "", subject: stem, suffix: "", extension });
        }
        // Which other Python files among the tests run depends on the runner.
        let others = [("test", ""), ("", "")]
            .iter()
            .filter(|_| self == Self::Python && has_test_folder(folder));
        let (prefix, subject, suffix) =
            self.affixes().iter().chain(others).find_map(|&(prefix, suffix)| {
                Some((prefix, stem.strip_prefix(prefix)?.strip_suffix(suffix)?, suffix))
            })?;
        // Cargo names `tests/cart/main.rs` after its folder.
        let subject =
            folder.strip_prefix("tests/").filter(|_| self == Self::Rust).unwrap_or(subject);
        let is_placed = match self {
            Self::Rust => {
                folder == "tests"
                    || (name == "main.rs"
                        && folder.strip_prefix("tests/").is_some_and(|name| !name.contains('/')))
            }
            _ if NEVER_RUN
                .iter()
                .any(|kind| name.ends_with(&format!("{kind}{}", &extension[1..]))) =>
            {
                false
            }
            _ => subject != stem || has_test_folder(folder) || stem == "test",
        };
        is_placed.then_some(TestName { prefix, subject, suffix, extension })
    }

    /// Whether a path from the package's root leads through a folder of examples, fixtures or dependencies.
    pub(super) fn is_aside(self, rest: &str) -> bool {
        let Some((folders, _)) = rest.rsplit_once('/') else { return false };
        let top = folders.split('/').next().unwrap_or_default();
        let among_tests = || folders.split('/').skip_while(|name| !is_test_folder(name));
        folders.split('/').any(|name| is_among(INERT, name))
            || match self {
                // A Go package may well be called `build` or `env`.
                Self::Go => {
                    is_among("example examples vendor", top)
                        || rest.split('/').any(|name| name.starts_with('_'))
                }
                _ => {
                    is_among(ASIDE, top)
                        || among_tests().any(|name| is_among("fixture fixtures", name))
                }
            }
    }

    /// Whether a path from the package's root serves the tests or the tools, not the product.
    pub(super) fn is_support(self, rest: &str) -> bool {
        let (folder, name) = rest.rsplit_once('/').unwrap_or(("", rest));
        let stem = name.split('.').next().unwrap_or_default();
        let is_tool_file = is_among(TOOL_FILES, stem)
            || [".config.", ".conf.", ".setup.", ".workspace."].iter().any(|s| name.contains(s));
        match self {
            Self::Go => has_test_folder(folder),
            Self::Rust => !rest.starts_with("src/") || has_test_folder(folder) || stem == "tests",
            _ => {
                has_test_folder(folder)
                    || (folder.is_empty() && is_tool_file)
                    || is_among("conftest.py manage.py tests.py", name)
                    || (self == Self::Ruby && rest.starts_with("db/"))
                    || stem == "setupTests"
                    || NEVER_RUN.iter().any(|kind| name.contains(kind))
                    || (self == Self::Python && folder.split('/').any(|name| name == "migrations"))
            }
        }
    }
}

pub(super) fn is_test_folder(name: &str) -> bool {
    TEST_FOLDERS.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}

pub(super) fn has_test_folder(path: &str) -> bool {
    path.split('/').any(is_test_folder)
}

pub(super) fn is_minor_folder(name: &str) -> bool {
    is_among(MINOR, name)
}

pub(super) fn is_hidden(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with('.'))
}

/// A name or a glob beneath `folder`, as text.
pub(super) fn within(folder: &ProjectPath, rest: &str) -> String {
    if folder.is_root() { rest.to_owned() } else { format!("{folder}/{rest}") }
}

/// The file or folder directly inside `root` that is or holds `path`.
pub(super) fn top(root: &ProjectPath, path: &ProjectPath) -> ProjectPath {
    path.ancestors()
        .find(|folder| folder.parent() == *root && folder != root)
        .unwrap_or(path.clone())
}

/// Whether the runner would find a test in a file that is named like one.
pub(super) fn holds_tests(language: Language, name: TestName<'_>, text: &str) -> bool {
    let lines = || text.lines().map(str::trim_start);
    match language {
        Language::JavaScript if text.contains("@playwright/test") => false,
        Language::JavaScript if is_among(".test .spec", name.suffix) => true,
        _ if defines_cases(language, text) => true,
        Language::JavaScript => {
            let calls = ["describe(", "describe.", "it(", "it.", "suite(", "test(", "test."];
            let is_script = text.contains("assert") && !text.contains("export");
            is_script || lines().any(|line| calls.iter().any(|call| line.starts_with(call)))
        }
        Language::Python if name.is_irregular() => false,
        // A source may have such a name too, as Jinja's `tests.py` and its functions do.
        Language::Python if name.suffix.is_empty() && name.prefix != "test_" => {
            text.contains("assert")
                && lines().any(|line| line.trim_start_matches("async ").starts_with("def test"))
        }
        Language::Ruby if name.suffix == "_spec" => {
            text.contains("describe") || text.contains("feature")
        }
        Language::Ruby => name.subject != "helper",
        Language::Python => lines().any(|line| {
            line.trim_start_matches("async ").starts_with("def test")
                || (line.starts_with("class ") && line.contains("Test"))
                || line.starts_with("test_")
                || line.ends_with("import *")
        }),
        Language::Php => {
            let declaration = format!("abstract class {}Test", name.subject);
            !lines().any(|line| line.starts_with(&declaration))
        }
        _ => true,
    }
}
