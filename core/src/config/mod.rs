//! `parity.yaml`, from its text to settings with every default applied.

pub(crate) mod document;
pub(crate) mod edit;
mod file;
pub(crate) mod file_map;
mod identifier;
pub(crate) mod pattern;
pub(crate) mod preset;
mod resolve;
mod rule;
mod rule_entry;
mod speed;
mod tracing;
mod values;

use std::collections::BTreeMap;
use std::io::Read;
use std::time::Duration;

use self::document::Document;
pub(crate) use self::document::Key;
use self::file_map::FileMap;
use self::preset::Preset;
pub(crate) use self::rule::{Rule, RuleName};
pub(crate) use self::speed::CacheRules;
pub use self::speed::Jobs;
pub use self::tracing::LinkBy;
use self::tracing::Tracing;
pub use self::values::timeout;
use crate::config::pattern::TestPattern;
use crate::{Code, Diagnostic, Globs, Problems, ProjectPath, Severity, Threshold};

/// A valid configuration.
#[derive(Debug)]
pub struct Config {
    /// Where coverage may be. The first that exists is read.
    pub(crate) coverage_paths: Vec<String>,
    reports: String,
    jobs: Jobs,
    pub(crate) cache: CacheRules,
    pub(crate) min_coverage_global: Option<Threshold>,
    pub(crate) is_strict: bool,
    pub(crate) skips_declarations: bool,
    pub(crate) ignore: Globs,
    pub(crate) settings: Settings,
    pub(crate) runner: Runner,
    pub(crate) structures: Vec<Structure>,
    pub(crate) tracing: Tracing,
    document: Document,
}

/// A folder of sources, the folder of their tests, and the rules between them.
#[derive(Debug)]
pub(crate) struct Structure {
    pub(crate) name: String,
    pub(crate) source_folder: ProjectPath,
    pub(crate) test_folder: ProjectPath,
    pub(crate) file_map: FileMap,
    pub(crate) settings: Settings,
    pub(crate) runner: Runner,
    pub(crate) rules: Vec<Rule>,
    pub(crate) key: Key,
    pub(crate) source_key: Key,
    /// Whether it has `rules`, in place of keys such as `min_coverage`.
    pub(crate) lists_rules: bool,
    /// Whether it has `enforce-coverage-link` without asking for it. Only PHP sources then need a link.
    pub(crate) links_by_default: bool,
    rule_keys: BTreeMap<RuleName, Key>,
}

impl Structure {
    /// Where the config sets a rule, or would.
    pub(crate) fn key_of(&self, rule: &RuleName) -> Key {
        self.rule_keys.get(rule).cloned().unwrap_or_else(|| self.key.child("rules"))
    }

    pub(crate) fn rule(&self, name: &RuleName) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.name() == *name)
    }
}

/// How files are named and paired.
#[derive(Debug)]
pub(crate) struct Settings {
    pub(crate) namespace_roots: Vec<(ProjectPath, String)>,
    pub(crate) namespace_separator: String,
    pub(crate) source_extensions: Vec<String>,
    /// Never empty. `test_suffix` and `test_extension` are patterns too, by now.
    pub(crate) test_patterns: Vec<TestPattern>,
    pub(crate) exclude: Globs,
    /// Whether a test also owns the sources that it says it covers.
    pub(crate) reads_covers: bool,
}

/// How one test file is run. `parity check` needs none of it, so parts may be missing.
#[derive(Debug)]
pub(crate) struct Runner {
    /// Never beside `built_in`.
    pub(crate) command: Option<String>,
    pub(crate) built_in: Option<BuiltIn>,
    pub(crate) coverage: Option<String>,
    pub(crate) junit: Option<String>,
    pub(crate) timeout: Duration,
    pub(crate) env: BTreeMap<String, String>,
    /// Not inherited: a glob belongs to the block that names it.
    pub(crate) include: Globs,
    /// With those of the top level.
    pub(crate) exclude: Globs,
    pub(crate) key: Key,
}

/// What `test.runner` and the keys beside it say.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BuiltIn {
    pub(crate) preset: Preset,
    /// Shell words that start the program of its language.
    pub(crate) start: Option<String>,
    pub(crate) args: Vec<String>,
    /// Where it runs.
    pub(crate) folder: ProjectPath,
}

impl Runner {
    /// All that the config says of what is run, less `env`.
    pub(crate) fn spelling(&self) -> Option<String> {
        let Some(BuiltIn { preset, start, args, folder }) = &self.built_in else {
            return self.command.as_ref().map(|command| command.trim().to_owned());
        };
        let start = start.as_deref().unwrap_or_default();
        Some(format!("{preset} in {folder}: {start} {}", shell_words::join(args)))
    }

    pub(crate) fn preset(&self) -> Option<Preset> {
        self.built_in.as_ref().map(|built_in| built_in.preset)
    }
}

impl Config {
    /// Reads the file called `name`. Every problem but the returned one goes to `problems`.
    pub fn parse(
        name: &str,
        input: impl Read,
        problems: &mut Problems,
    ) -> Result<Self, Diagnostic> {
        let (document, value) = Document::parse(name, input)?;
        let mut found = Problems::default();
        let file: file::File = document.read(value, &mut found);
        let is_strict = file.strict.as_ref().is_some_and(|flag| flag.0);
        problems.extend(found.into_vec().into_iter().map(|problem| {
            match is_strict && problem.is(Code::ConfigUnknownKey) {
                true => Diagnostic {
                    severity: Severity::Error,
                    message: problem.message.replace("is ignored", "`strict` forbids").into(),
                    ..problem
                },
                false => problem,
            }
        }));
        problems.take_error()?;
        let config = resolve::config(file, document, problems);
        problems.take_error()?;
        Ok(config)
    }

    /// The first coverage path that `exists`.
    pub fn find_coverage(&self, exists: impl Fn(&str) -> bool) -> Result<&str, Diagnostic> {
        self.coverage_paths.iter().map(String::as_str).find(|path| exists(path)).ok_or_else(|| {
            let message = format!("there is no coverage at {}", self.coverage_paths.join(", "));
            let help = "run `parity test`, or point `coverage_xml` at your runner's report";
            self.blame(
                &Key::default().child("coverage_xml"),
                Diagnostic::error("no-coverage", message).with_help(help),
            )
        })
    }

    /// Only a config that is there for its requirements may lack one.
    pub(crate) fn require_structure(&self) -> Result<(), Diagnostic> {
        if !self.structures.is_empty() {
            return Ok(());
        }
        let key = Key::default().child("structure");
        let error = self.document.invalid(&key, "there is no structure, so nothing to check");
        Err(error.with_help("add `structure: [{name: App, paths: {source: src, test: tests}}]`"))
    }

    /// The file's name, as messages give it.
    pub(crate) fn name(&self) -> &str {
        self.document.name()
    }

    /// Whether this is the file, which lies in the project root.
    pub(crate) fn is_at(&self, path: &ProjectPath) -> bool {
        self.name().rsplit('/').next() == Some(path.as_str())
    }

    /// Where `parity test` writes, unless told otherwise.
    pub fn reports(&self) -> &str {
        &self.reports
    }

    pub fn jobs(&self) -> Jobs {
        self.jobs
    }

    /// Whether `parity test` reuses reports, unless told otherwise.
    pub fn caches(&self) -> bool {
        self.cache.enabled
    }

    /// The folders in which sources and tests are looked for.
    pub fn folders(&self) -> Vec<ProjectPath> {
        let both = self.structures.iter().flat_map(|one| [&one.source_folder, &one.test_folder]);
        both.cloned().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// The warning for a link to a folder, which is never followed, if it could hide a source.
    pub fn unfollowed_link(&self, link: &ProjectPath) -> Option<Diagnostic> {
        let hides = |one: &Structure| {
            link.beneath(&one.source_folder).is_some()
                && !one.settings.exclude.matches(link.as_str())
        };
        self.structures.iter().any(hides).then(|| {
            Diagnostic::warning(
                "unfollowed-link",
                "this is a link to a folder, so the sources in it are not checked",
            )
            .in_file(link)
            .with_help("give the real folder a structure, or list the link in `settings.exclude`")
        })
    }

    /// Says that `problem` comes from the value of [`Self::reports`].
    pub fn blame_reports(&self, problem: Diagnostic) -> Diagnostic {
        self.blame(&Key::default().child("test").child("reports"), problem)
    }

    /// Says that `problem` comes from the value at `key`, and on which line that is.
    pub(crate) fn blame(&self, key: &Key, problem: Diagnostic) -> Diagnostic {
        self.document.blame(key, problem)
    }
}

pub(crate) fn schema() -> schemars::Schema {
    schemars::schema_for!(file::File)
}

#[cfg(test)]
mod tests;
