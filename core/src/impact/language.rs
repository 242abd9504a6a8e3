//! What coverage can be trusted to show, which depends on the language.

use crate::ProjectPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Language {
    /// With TypeScript, and the component formats that embed either.
    JavaScript,
    Python,
    /// Any other in which loading a file runs it.
    Script,
    Php,
    Go,
    Rust,
    Java,
    Unknown,
}

impl Language {
    pub(super) fn of(path: &ProjectPath) -> Self {
        match path.file_name().rsplit_once('.').map_or("", |(_, extension)| extension) {
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" | "vue" | "svelte" => {
                Self::JavaScript
            }
            "py" => Self::Python,
            "rb" | "lua" | "sh" | "bash" => Self::Script,
            "php" => Self::Php,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "java" => Self::Java,
            _ => Self::Unknown,
        }
    }

    /// Whether a test that reads a constant or a type thereby runs lines of its file.
    pub(super) fn runs_on_loading(self) -> bool {
        matches!(self, Self::JavaScript | Self::Python | Self::Script)
    }

    /// Whether loading a file runs its first executable line. Istanbul's may lie inside a function.
    pub(super) fn runs_first_line(self) -> bool {
        matches!(self, Self::Python | Self::Script)
    }
}

/// Whether a runner may load the file for every test, though no test names it.
pub(super) fn is_shared_set_up(path: &ProjectPath) -> bool {
    let name = path.file_name().to_lowercase();
    match Language::of(path) {
        Language::JavaScript => {
            name.contains("setup") || name.contains(".config.") || name.starts_with('.')
        }
        Language::Python => name == "conftest.py",
        Language::Php => name.contains("bootstrap") || name == "pest.php",
        _ => false,
    }
}

/// Whether the runner says that it has thrown away what a case ran. PHPUnit and Pest do so for
/// a risky one, such as one that asserts nothing.
pub(super) fn discarded_coverage(test: &ProjectPath, output: &str) -> bool {
    Language::of(test) == Language::Php && output.to_lowercase().contains("risky")
}

/// Whether PHPUnit or Pest leaves some of what this test code runs out of its coverage.
pub(super) fn hides_coverage(php: &str) -> bool {
    const SIGNS: &[&str] = &[
        // Only the named targets are reported.
        "@covers",
        "#[covers",
        "attributes\\covers",
        "coversclass",
        "coversfunction",
        "coversmethod",
        "coversnamespace",
        "coversnothing",
        "coverstrait",
        "covers(",
        "mutates(",
        // These run outside any test, where nothing is recorded.
        "dataprovider",
        "beforeclass",
        "afterclass",
        "beforeall(",
        "afterall(",
        "dataset(",
        ")->with(",
        // What such a test ran is discarded.
        "performassertions",
        "marktestskipped",
        "marktestincomplete",
    ];
    let php = php.to_lowercase();
    // PHPUnit's mocks have a `with` too, and only Pest has no class.
    let applies = |sign: &&str| *sign != ")->with(" || !php.contains(" extends ");
    SIGNS.iter().copied().filter(applies).any(|sign| php.contains(sign))
}
