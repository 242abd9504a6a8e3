//! The commands of the built-in runners. `docs/runners.md` lists the traps that their flags avoid.

mod cargo;
mod go;
mod javascript;
mod measured;
mod php;
mod python;
mod ruby;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use crate::base::template::{self, Values};
use crate::config::BuiltIn;
use crate::config::preset::Preset;
use crate::judge::ownership::Layout;
use crate::source::language::Language;
use crate::{Diagnostic, Digest, ProjectPath};

/// The scripts that the commands start, by name.
pub const ADAPTERS: [(&str, &str); 12] = [
    ("ava.cjs", include_str!("adapters/ava.cjs")),
    ("c8.cjs", include_str!("adapters/c8.cjs")),
    ("cargo.sh", include_str!("adapters/cargo.sh")),
    ("jest.cjs", include_str!("adapters/jest.cjs")),
    ("launch.cjs", include_str!("adapters/launch.cjs")),
    ("parity_django.py", include_str!("adapters/parity_django.py")),
    ("parity_pytest.py", include_str!("adapters/parity_pytest.py")),
    ("parity_python.py", include_str!("adapters/parity_python.py")),
    ("parity_unittest.py", include_str!("adapters/parity_unittest.py")),
    ("rspec.rb", include_str!("adapters/rspec.rb")),
    ("rustc.sh", include_str!("adapters/rustc.sh")),
    ("vitest.cjs", include_str!("adapters/vitest.cjs")),
];

/// Where the caller puts the [`ADAPTERS`], from the project root. The name changes with their text.
pub fn adapter_folder() -> &'static str {
    static FOLDER: OnceLock<String> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let digest = Digest::of(ADAPTERS.map(|(_, text)| text).concat().as_bytes());
        format!(".parity/runners/{digest:.12}", digest = digest.to_string())
    })
}

/// One runner in one folder, for all its test files.
pub struct BuiltInRunner {
    settings: BuiltIn,
    root: String,
    /// The source folders of the structures that use it, each with its extensions.
    measured: Vec<(ProjectPath, Vec<String>)>,
    /// Where its own folder is a source folder, the sources in that. PHPUnit is given these one by one.
    loose_sources: Vec<ProjectPath>,
    /// The text of its folder's `go.mod` or `Cargo.toml`.
    manifest: String,
    crates: cargo::Crates,
    /// For Go: the test files whose tests cannot be told from those of another by name.
    namesakes: BTreeSet<ProjectPath>,
}

/// One run of one test file. Its paths are absolute.
pub struct Call<'a> {
    pub(super) runner: &'a BuiltInRunner,
    pub(super) test: &'a ProjectPath,
    /// The placeholders, `{coverage}` and `{junit}` among them.
    pub(super) values: Values,
    /// False with `--no-warm`.
    pub(super) is_warm: bool,
    /// For `parity mutate`, the source that is replaced. The run then measures nothing, and stops at the first failure.
    pub(super) swapped: Option<&'a ProjectPath>,
}

/// A command for `sh -c` in the project root, and what to add to its environment.
pub struct Step {
    pub command: String,
    pub env: BTreeMap<String, String>,
    /// Whether it compiles the sources, and so must run again when one is replaced.
    pub is_build: bool,
}

impl BuiltInRunner {
    pub(super) fn new(layout: &Layout<'_>, settings: &BuiltIn, root: &str) -> Self {
        let is_fellow =
            |other: &BuiltIn| (other.preset, &other.folder) == (settings.preset, &settings.folder);
        let structures = || {
            layout
                .structures()
                .filter(|(one, _)| one.runner.built_in.as_ref().is_some_and(is_fellow))
        };
        let loose = structures().filter(|(one, _)| one.source_folder.holds(&settings.folder));
        let name = if settings.preset == Preset::Go { "go.mod" } else { "Cargo.toml" };
        let manifest = ProjectPath::parse(name)
            .map(|name| layout.project.read_text(&settings.folder.join(&name)));
        Self {
            settings: settings.clone(),
            root: root.trim_end_matches('/').to_owned(),
            measured: structures()
                .map(|(one, _)| (one.source_folder.clone(), one.settings.source_extensions.clone()))
                .collect(),
            loose_sources: loose
                .flat_map(|(_, sources)| sources)
                .map(|source| source.path.clone())
                .collect(),
            manifest: manifest.and_then(Result::ok).unwrap_or_default(),
            crates: if settings.preset == Preset::Cargo {
                cargo::Crates::of(layout)
            } else {
                Default::default()
            },
            namesakes: if settings.preset == Preset::Go {
                go::namesakes(layout.project)
            } else {
                BTreeSet::new()
            },
        }
    }

    pub fn name(&self) -> &'static str {
        self.settings.preset.name()
    }

    /// Stands for all that decides its commands, in any checkout.
    pub(super) fn recipe(&self) -> impl serde::Serialize {
        (adapter_folder(), self.measured.clone())
    }

    pub(crate) fn measures(&self, source: &ProjectPath) -> bool {
        self.measured.iter().any(|(folder, extensions)| {
            folder.holds(source) && extensions.iter().any(|end| source.as_str().ends_with(end))
        })
    }

    /// Whether the runner keeps a core for itself when it runs a suite. Each start of it is costly.
    pub fn spares_a_core(&self) -> bool {
        matches!(self.settings.preset, Preset::Jest | Preset::Vitest)
    }

    /// Whether the runner reports on all files of a folder or on none. Build tags leave out the rest.
    pub(crate) fn lists_whole_folders(&self) -> bool {
        self.settings.preset == Preset::Go
    }

    /// Whether a report lists every source that the test's process loads.
    pub(crate) fn lists_all_loaded(&self) -> bool {
        matches!(self.settings.preset.language(), Language::Python | Language::Ruby)
    }

    /// Where a test leaves its results, in place of `test.junit`.
    pub(super) fn results_template(&self) -> &'static str {
        match self.settings.preset {
            Preset::Jest => ".parity/tmp/{slug}.results.json",
            Preset::Go => ".parity/tmp/{slug}.events.json",
            Preset::Cargo => ".parity/tmp/{slug}.txt",
            _ => ".parity/tmp/{slug}.junit.xml",
        }
    }

    /// The name of its report in `{coverage}`.
    pub fn report_name(&self) -> &'static str {
        match self.settings.preset {
            Preset::Jest | Preset::Vitest => "coverage-final.json",
            Preset::Phpunit | Preset::Pest => "clover.xml",
            Preset::Go => "cover.out",
            Preset::Rspec => ".resultset.json",
            _ => "lcov.info",
        }
    }

    fn absolute(&self, path: &ProjectPath) -> String {
        if path.is_root() { self.root.clone() } else { format!("{}/{path}", self.root) }
    }

    fn adapter(&self, name: &str) -> String {
        format!("{}/{}/{name}", self.root, adapter_folder())
    }

    /// A path as seen from its folder, which no program takes for a flag.
    fn relative(&self, path: &ProjectPath) -> String {
        match path.beneath(&self.settings.folder) {
            Some(rest) if rest.starts_with('-') => format!("./{rest}"),
            Some(rest) => rest.to_owned(),
            None if *path == self.settings.folder => ".".into(),
            None => self.absolute(path),
        }
    }
}

impl<'a> Call<'a> {
    #[must_use]
    pub fn with_swapped(self, source: &'a ProjectPath) -> Self {
        Self { swapped: Some(source), ..self }
    }

    /// The commands that must have run before [`Self::command`], which gets what they printed.
    /// One with the same text serves every test.
    pub fn preparations(&self) -> Result<Vec<Step>, Diagnostic> {
        match self.runner.settings.preset {
            Preset::Node if self.measures() => {
                Ok(vec![self.step(self.program(["-p", "process.versions.node"])?)])
            }
            Preset::Phpunit | Preset::Pest => php::preparations(self),
            Preset::Go => go::preparations(self),
            Preset::Cargo => cargo::preparations(self),
            _ => Ok(Vec::new()),
        }
    }

    /// Runs the test in a process of its own.
    pub fn command(&self, prepared: &[&str]) -> Result<Step, Diagnostic> {
        let command = match self.runner.settings.preset {
            Preset::Pytest | Preset::Django | Preset::Unittest => python::command(self),
            Preset::Rspec => ruby::command(self),
            Preset::Phpunit | Preset::Pest => php::command(self, prepared),
            Preset::Go => go::command(self, prepared),
            Preset::Cargo => return cargo::command(self, prepared),
            _ => javascript::command(self, prepared),
        };
        command.map(|command| self.step(command))
    }

    /// Starts a process that runs one test after another, where the runner has one.
    pub fn server(&self) -> Result<Option<Step>, Diagnostic> {
        let words = match self.runner.settings.preset {
            _ if !self.is_warm => None,
            Preset::Pytest | Preset::Django | Preset::Unittest => Some(python::server(self)),
            Preset::Node | Preset::Jest | Preset::Vitest | Preset::Mocha | Preset::Ava => {
                javascript::server(self)
            }
            _ => None,
        };
        words.map(|words| Ok(self.step(self.program(words)?))).transpose()
    }

    /// The line that asks the [`Self::server`] to run this test.
    pub fn request(&self) -> String {
        let request = serde_json::json!({
            "test": match self.runner.settings.preset {
                Preset::Pytest | Preset::Django | Preset::Unittest => self.test(),
                _ => self.runner.absolute(self.test),
            },
            "coverage": self.value("coverage"),
            "results": self.value("junit"),
            "words": javascript::measured_by_c8(self),
            "swapped": self.swapped.map(|source| self.runner.absolute(source)),
        });
        format!("{request}\n")
    }

    /// Runs no case, and reports on `sources`, which no test has loaded. `None` if the runner
    /// cannot, or lists them in each run.
    pub fn inventory(&self, sources: &[&ProjectPath]) -> Result<Option<Step>, Diagnostic> {
        let command = match self.runner.settings.preset {
            Preset::Pytest | Preset::Django | Preset::Unittest => {
                Some(python::inventory(self, sources)?)
            }
            Preset::Rspec => Some(ruby::inventory(self, sources)?),
            Preset::Go => Some(go::inventory(self, sources)?),
            Preset::Phpunit | Preset::Pest | Preset::Cargo => None,
            _ => javascript::inventory(self, sources)?,
        };
        Ok(command.map(|command| self.step(command)))
    }

    fn measures(&self) -> bool {
        self.swapped.is_none()
    }

    fn value(&self, name: &str) -> &str {
        self.values.get(name).map_or("", String::as_str)
    }

    fn report(&self) -> String {
        format!("{}/{}", self.value("coverage"), self.runner.report_name())
    }

    /// A folder that the runner keeps from run to run, and that no other job uses meanwhile.
    fn job_folder(&self) -> String {
        format!("{}/.parity/{}/{}", self.runner.root, self.runner.name(), self.value("job"))
    }

    fn test(&self) -> String {
        self.runner.relative(self.test)
    }

    fn args(&self) -> impl Iterator<Item = String> {
        self.runner.settings.args.iter().map(|word| template::expand(word, &self.values))
    }

    /// The program of the runner's language, with these arguments.
    fn program(
        &self,
        words: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<String, Diagnostic> {
        let BuiltIn { preset, start, .. } = &self.runner.settings;
        let usual = match preset {
            Preset::Pytest | Preset::Django | Preset::Unittest => "python3",
            Preset::Rspec => "ruby",
            Preset::Phpunit | Preset::Pest => "php",
            Preset::Go | Preset::Cargo => preset.name(),
            _ => "node",
        };
        let start = start.as_deref().map(javascript::without_c8).unwrap_or(usual);
        Ok(format!("{} {}", template::expand_command(start, &self.values)?, join(words)))
    }

    fn step(&self, command: String) -> Step {
        let folder = &self.runner.settings.folder;
        let command = match folder.is_root() {
            true => command,
            false => format!("cd {} || exit; {command}", join([format!("./{folder}")])),
        };
        Step { command, env: BTreeMap::new(), is_build: false }
    }

    fn build_step(&self, command: String) -> Step {
        Step { is_build: true, ..self.step(command) }
    }
}

/// Words for `sh`. [`shell_words::join`] would quote every `--flag=value`, and users read these commands.
fn join(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let shown = |word: &str| match !word.is_empty()
        && word.chars().all(|c| c.is_alphanumeric() || "-_./=:@,+".contains(c))
    {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    words.into_iter().map(|word| shown(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// The words of a text in which none has a space.
fn words(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace().map(str::to_owned)
}
