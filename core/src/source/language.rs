//! A file's language, and what coverage can be trusted to show in it.

use crate::ProjectPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Language {
    /// With TypeScript, and the component formats that embed either.
    JavaScript,
    Python,
    Ruby,
    /// Any other in which loading a file runs it.
    Script,
    Php,
    Go,
    Rust,
    Java,
    Unknown,
}

impl Language {
    pub(crate) fn of(path: &ProjectPath) -> Self {
        const KNOWN: [Language; 8] = [
            Language::JavaScript,
            Language::Python,
            Language::Ruby,
            Language::Script,
            Language::Php,
            Language::Go,
            Language::Rust,
            Language::Java,
        ];
        KNOWN.into_iter().find(|one| one.extension_of(path).is_some()).unwrap_or(Self::Unknown)
    }

    pub(crate) fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::JavaScript => {
                &[".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"]
            }
            Self::Python => &[".py"],
            Self::Php => &[".php"],
            Self::Go => &[".go"],
            Self::Rust => &[".rs"],
            Self::Java => &[".java"],
            Self::Ruby => &[".rb"],
            Self::Script => &[".lua", ".sh", ".bash"],
            Self::Unknown => &[],
        }
    }

    pub(crate) fn extension_of(self, path: &ProjectPath) -> Option<&'static str> {
        self.extensions().iter().copied().find(|extension| path.as_str().ends_with(extension))
    }

    pub(crate) fn is_typescript(path: &ProjectPath) -> bool {
        [".ts", ".tsx", ".mts", ".cts"].iter().any(|end| path.as_str().ends_with(end))
    }

    /// Whether the binary can outline such a file.
    pub(crate) fn has_grammar(path: &ProjectPath) -> bool {
        !matches!(Self::of(path), Self::Ruby | Self::Script | Self::Unknown)
            && ![".vue", ".svelte"].iter().any(|extension| path.as_str().ends_with(extension))
    }

    /// Whether a test that reads a constant or a type thereby runs lines of its file.
    pub(crate) fn runs_on_loading(self) -> bool {
        matches!(self, Self::JavaScript | Self::Python | Self::Ruby | Self::Script)
    }

    /// Whether loading a file runs its first executable line. Istanbul's may lie inside a function.
    pub(crate) fn runs_first_line(self) -> bool {
        matches!(self, Self::Python | Self::Ruby | Self::Script)
    }
}

/// Whether a runner may load the file for every test, though no test names it.
pub(crate) fn is_shared_set_up(path: &ProjectPath) -> bool {
    let name = path.file_name().to_lowercase();
    match Language::of(path) {
        Language::JavaScript => {
            name.contains("setup") || name.contains(".config.") || name.starts_with('.')
        }
        Language::Python => name == "conftest.py",
        Language::Ruby => name.ends_with("_helper.rb") || path.parent().file_name() == "support",
        Language::Php => name.contains("bootstrap") || name == "pest.php",
        _ => false,
    }
}

/// Whether the runner says that it has thrown away what a case ran. PHPUnit and Pest do so for
/// a risky one, such as one that asserts nothing.
pub(crate) fn discarded_coverage(test: &ProjectPath, output: &str) -> bool {
    Language::of(test) == Language::Php && output.to_lowercase().contains("risky")
}

/// Whether PHPUnit or Pest leaves some of what this test code runs out of its coverage.
pub(crate) fn hides_coverage(php: &str) -> bool {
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

/// Whether code may start another process or worker, or read the text of a function.
pub(crate) fn runs_code_unseen(code: &str) -> bool {
    const SIGNS: &str = "subprocess multiprocessing ProcessPool os.system os.fork os.spawn os.exec os.popen \
        pexpect pytester script_runner joblib getsource __code__ settrace greenlet gevent \
        child_process execa tinyexec cross-spawn worker_threads Worker( node:vm node:cluster \
        os/exec Command::new assert_cmd CARGO_BIN_EXE \
        shell_exec proc_open passthru( Process( SeparateProcess ProcessBuilder \
        system( Open3 IO.popen Process.spawn %x( %x{";
    SIGNS.split_whitespace().any(|sign| code.contains(sign))
}
