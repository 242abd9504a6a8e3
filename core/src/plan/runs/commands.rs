//! From the layout to one command for each test file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use super::builtin::{BuiltInRunner, Call};
use crate::base::template::Values;
use crate::base::{json, template};
use crate::config::preset::Preset;
use crate::config::{BuiltIn, Config, Runner};
use crate::judge::ownership::{Layout, Role};
use crate::source::php_links::is_php;
use crate::source::test_filter::Filters;
use crate::{Code, Diagnostic, Digest, ProjectPath, slug};

/// One test file to run.
pub struct PlannedTest<'a> {
    pub file: &'a ProjectPath,
    pub identifier: &'a str,
    pub timeout: Duration,
    /// One of the sources whose own test it is.
    owned: Option<&'a ProjectPath>,
    /// Empty for a built-in runner.
    command: &'a str,
    coverage: &'a str,
    junit: Option<&'a str>,
    built_in: Option<Arc<BuiltInRunner>>,
    runner: &'a Runner,
    config: &'a Config,
    /// The placeholders that do not depend on the disk.
    values: Values,
}

/// A command for `sh -c`, and what to add to its environment.
#[non_exhaustive]
pub struct Invocation {
    pub command: String,
    pub env: BTreeMap<String, String>,
}

/// The tests to run, in path order: all of them, or those of the `named` tests and sources.
pub fn plan<'a>(
    layout: &'a Layout<'a>,
    named: &[ProjectPath],
) -> Result<Vec<PlannedTest<'a>>, Diagnostic> {
    plan_in(layout, named, layout.project.root())
}

/// As [`plan`], for a copy of the project at `root`.
pub fn plan_in<'a>(
    layout: &'a Layout<'a>,
    named: &[ProjectPath],
    root: Option<&str>,
) -> Result<Vec<PlannedTest<'a>>, Diagnostic> {
    let mut chosen = BTreeSet::new();
    for path in named {
        chosen.extend(tests_of(layout, path)?);
    }
    let tests = layout.tests.iter().filter(|(path, test)| match named {
        [] => test.role != Role::Unpaired,
        _ => chosen.contains(**path),
    });
    let sources = layout.sources.iter().flatten().rev();
    let owned: BTreeMap<_, _> =
        sources.flat_map(|source| source.tests.iter().map(|test| (*test, source.path))).collect();
    let (mut built_in, filters) = (BTreeMap::new(), Filters::new(layout.project));
    let planned = tests.map(|(path, test)| {
        let runner = layout.runner(test.structure);
        let mut planned = PlannedTest::new(layout, root, &filters, path, &test.identifier, runner)?;
        planned.owned = owned.get(path).copied();
        if let Some(settings) = &runner.built_in {
            if layout.project.beneath(&settings.folder).next().is_none() {
                let error = Diagnostic::error(
                    "config-invalid",
                    format!("the project has no folder `{}`", settings.folder),
                );
                return Err(planned.blame("folder", error));
            }
            let new = || Arc::new(BuiltInRunner::new(layout, settings, root.unwrap_or_default()));
            let shared = built_in.entry((settings, &runner.env)).or_insert_with(new);
            planned.junit = Some(shared.results_template());
            planned.built_in = Some(shared.clone());
        }
        Ok::<_, Diagnostic>(planned)
    });
    let planned = planned.collect::<Result<Vec<_>, _>>()?;
    if planned.is_empty() {
        let mut sources = layout.sources.iter().flatten();
        let example = sources.find_map(|source| Some((source.path, source.missing_test.as_ref()?)));
        let example = example.map(|(source, test)| format!("; {source} would pair with {test}"));
        return Err(Diagnostic::error(
            "no-tests",
            format!("there is no test to run{}", example.unwrap_or_default()),
        )
        .with_help(
            "check `paths.test` and `settings.test_pattern`, or name tests in `test.include`",
        ));
    }
    Ok(planned)
}

fn tests_of<'a>(
    layout: &Layout<'a>,
    path: &ProjectPath,
) -> Result<Vec<&'a ProjectPath>, Diagnostic> {
    if let Some((test, _)) = layout.tests.get_key_value(path) {
        return Ok(vec![test]);
    }
    // A folder stands for the sources and tests beneath it.
    let is_named = |file: &ProjectPath| file == path || file.beneath(path).is_some();
    let sources: Vec<_> =
        layout.sources.iter().flatten().filter(|source| is_named(source.path)).collect();
    let beneath =
        layout.tests.iter().filter(|(file, test)| test.role != Role::Unpaired && is_named(file));
    let own = sources.iter().flat_map(|source| &source.tests);
    let tests: Vec<_> = own.chain(beneath.map(|(file, _)| file)).copied().collect();
    let message = match sources.first().and_then(|source| source.missing_test.as_ref()) {
        _ if !tests.is_empty() => return Ok(tests),
        Some(expected) => format!("has no test to run: expected {expected}"),
        None if layout.project.contains(path.as_str()) => {
            "is neither a source nor a test of any structure".to_owned()
        }
        None if layout.project.beneath(path).next().is_some() => {
            "holds no source and no test".to_owned()
        }
        None => "there is no such file in the project".to_owned(),
    };
    Err(Diagnostic::error("no-tests", message).in_file(path))
}

/// Without this flag, Node 22 credits the lines of a loader's output to the source, and all look covered.
fn with_source_maps(command: &str, env: &BTreeMap<String, String>) -> String {
    const COVERAGE: &str = "--experimental-test-coverage";
    let loaders = ["tsx", "ts-node", "swc", "esbuild", "babel", "jiti"];
    let names_loader = |text: &str| loaders.iter().any(|loader| text.contains(loader));
    match (names_loader(command) || env.values().any(|value| names_loader(value)))
        && !command.contains("--enable-source-maps")
    {
        true => command.replace(COVERAGE, &format!("{COVERAGE} --enable-source-maps")),
        false => command.to_owned(),
    }
}

impl<'a> PlannedTest<'a> {
    fn new(
        layout: &Layout<'a>,
        root: Option<&str>,
        filters: &Filters<'_>,
        file: &'a ProjectPath,
        identifier: &'a str,
        runner: &'a Runner,
    ) -> Result<Self, Diagnostic> {
        let config = layout.config;
        let required = |value: &'a Option<String>, name: &str, example: &str| {
            value.as_deref().ok_or_else(|| {
                let error = Diagnostic::error(
                    "config-invalid",
                    format!("is missing, and needed to run {file}"),
                );
                config.blame(
                    &runner.key.child(name),
                    error.with_help(format!("for example: {example}")),
                )
            })
        };
        let (command, coverage) = match runner.built_in {
            Some(_) => ("", ".parity/tmp/{slug}"),
            None => (
                required(
                    &runner.command,
                    "command",
                    match is_php(file.as_str()) {
                        true => {
                            "vendor/bin/phpunit {test} --coverage-clover {coverage}; or name a built-in `runner` instead"
                        }
                        false => {
                            "your-runner {test} --lcov {coverage}; or name a built-in `runner` instead"
                        }
                    },
                )?,
                required(&runner.coverage, "coverage", ".parity/tmp/{slug}.xml")?,
            ),
        };
        let mentions = |placeholder| {
            let others = runner.env.values().chain(&runner.junit).map(String::as_str);
            [command, coverage]
                .into_iter()
                .chain(others)
                .any(|template| template.contains(placeholder))
        };
        if mentions("{junit}") && runner.built_in.is_none() {
            required(&runner.junit, "junit", ".parity/tmp/{slug}.junit.xml")?;
        }

        let root = root.ok_or_else(|| {
            Diagnostic::error(
                "unsafe-path",
                "the project's path is not valid UTF-8, so no command can name it",
            )
        })?;
        // A runner would take `-x.test.js` for a flag.
        let as_argument =
            |path: String| if path.starts_with('-') { format!("./{path}") } else { path };

        let mut values = Values::from([
            ("slug".into(), slug(file.as_str())),
            ("test".into(), as_argument(file.to_string())),
            ("test_abs".into(), format!("{}/{file}", root.trim_end_matches('/'))),
            ("test_dir".into(), as_argument(file.parent().to_string())),
            ("test_name".into(), file.stem().into()),
            ("project_root".into(), root.into()),
        ]);
        if mentions("{test_filter}") || runner.preset() == Some(Preset::Go) {
            let filter = filters.of(file)?.ok_or_else(|| {
let message = format!("`{{test_filter}}` is for Go, Java, Kotlin and GoogleTest files, and {file} is none");
config.blame(&runner.key, Diagnostic::error("config-invalid", message))
})?;
            values.insert("test_filter".into(), filter);
        }
        Ok(Self {
            file,
            identifier,
            timeout: runner.timeout,
            owned: None,
            command,
            coverage,
            junit: runner.junit.as_deref(),
            built_in: None,
            runner,
            config,
            values,
        })
    }

    pub(crate) fn runs_pytest(&self) -> bool {
        self.command.contains("pytest") || self.runner.preset() == Some(Preset::Pytest)
    }

    /// Stands for how the test is run, in any checkout and any job.
    pub(crate) fn recipe(&self) -> Digest {
        let Runner { junit, env, .. } = self.runner;
        let (file, identifier) = (self.file, self.identifier);
        Digest::of(&match &self.built_in {
            Some(runner) => {
                json::to_bytes(&(file, identifier, self.runner.spelling(), runner.recipe(), env))
            }
            None => json::to_bytes(&(file, identifier, self.command, self.coverage, junit, env)),
        })
    }

    /// The same value for all tests that one start of the runner can serve.
    #[doc(hidden)]
    pub fn built_in(&self) -> Option<&BuiltInRunner> {
        self.built_in.as_deref()
    }

    /// For a built-in runner: its commands, and what to add to their environment. It takes the
    /// same paths as [`Self::invocation`].
    #[doc(hidden)]
    pub fn call(
        &self,
        job: usize,
        coverage: &str,
        junit: &str,
        is_warm: bool,
    ) -> Option<(Call<'_>, BTreeMap<String, String>)> {
        let values = self.values_with(job, coverage, Some(junit));
        let env = self.env(&values);
        Some((
            Call { runner: self.built_in()?, test: self.file, values, is_warm, swapped: None },
            env,
        ))
    }

    /// A placeholder in the runner's settings whose value differs from test to test.
    #[doc(hidden)]
    pub fn own_placeholder(&self) -> Option<&'static str> {
        let BuiltIn { start, args, .. } = self.runner.built_in.as_ref()?;
        let texts = || start.iter().chain(args).chain(self.runner.env.values());
        let own = [
            "{test}",
            "{test_abs}",
            "{test_dir}",
            "{test_name}",
            "{slug}",
            "{coverage}",
            "{junit}",
        ];
        own.into_iter().find(|name| texts().any(|text| text.contains(name)))
    }

    fn values_with(&self, job: usize, coverage: &str, junit: Option<&str>) -> Values {
        let mut values = self.values(job);
        values.insert("coverage".into(), coverage.into());
        values.extend(junit.map(|path| ("junit".into(), path.into())));
        values
    }

    fn env(&self, values: &Values) -> BTreeMap<String, String> {
        let expand =
            |(name, value): (&String, &String)| (name.clone(), template::expand(value, values));
        self.runner.env.iter().map(expand).collect()
    }

    fn values(&self, job: usize) -> Values {
        let mut values = self.values.clone();
        values.insert("job".into(), job.to_string());
        values
    }

    /// Where the run leaves its coverage, absolute or from the project root.
    pub fn coverage_path(&self, job: usize) -> String {
        template::expand(self.coverage, &self.values(job))
    }

    /// Decided by the template, so that a dot in one test's name changes nothing.
    pub fn coverage_is_folder(&self) -> bool {
        let last = self.coverage.rsplit('/').next().unwrap_or_default();
        ![".", "{test}", "{test_abs}"].iter().any(|sign| last.contains(sign))
    }

    /// Where the run leaves a JUnit file to keep, if it does.
    pub fn junit_path(&self, job: usize) -> Option<String> {
        self.junit.map(|template| template::expand(template, &self.values(job)))
    }

    /// Takes the absolute forms of [`Self::coverage_path`] and [`Self::junit_path`].
    pub fn invocation(
        &self,
        job: usize,
        coverage: &str,
        junit: Option<&str>,
    ) -> Result<Invocation, Diagnostic> {
        if self.built_in.is_some() {
            let error = Diagnostic::error(
                "config-invalid",
                "has no one command, so only `parity test` can run it",
            );
            return Err(self.blame("runner", error));
        }
        let values = self.values_with(job, coverage, junit);
        let command =
            template::expand_command(&with_source_maps(self.command, &self.runner.env), &values);
        Ok(Invocation {
            command: command.map_err(|error| self.blame("command", error))?,
            env: self.env(&values),
        })
    }

    /// For a test that passed and left no usable line of coverage, for this `cause`. A test that owns
    /// nothing gets a warning for that, and an own test fails.
    #[doc(hidden)]
    pub fn ran_no_source(&self, cause: Option<Diagnostic>) -> Result<Diagnostic, Diagnostic> {
        let is_empty =
            |error: &Diagnostic| error.is_any(&[Code::Empty, Code::NoCoverage, Code::NoReport]);
        // A built-in runner always leaves a report, unless a test ends its process before the last case.
        let may_be_absent =
            |error: &Diagnostic| error.code == "missing-artifact" && self.built_in.is_none();
        match (cause, self.owned) {
            (Some(cause), _) if !is_empty(&cause) && !may_be_absent(&cause) => Err(cause),
            (Some(cause), Some(source)) if is_empty(&cause) => {
                let message = format!(
                    "passed, but its coverage is empty, so it ran no line of {source}, whose own test it is"
                );
                let help =
                    "have it load that source, and check which files the coverage tool measures";
                Err(Diagnostic::error(cause.code, message).with_help(help))
            }
            (Some(cause), Some(_)) => Err(cause),
            _ => {
                Ok(Diagnostic::warning("no-source-loaded", "passed, and ran no line of any source")
                    .in_file(self.file)
                    .with_help("if it should not run, list it in `test.exclude`"))
            }
        }
    }

    #[doc(hidden)]
    pub fn owns_a_source(&self) -> bool {
        self.owned.is_some()
    }

    /// Gives a failure the advice that only the command suggests.
    #[doc(hidden)]
    pub fn advise(&self, error: Diagnostic) -> Diagnostic {
        match self.command.contains("--experimental-test-coverage") && error.is_any(&[Code::Truncated, Code::Empty]) {
            true => error.with_help("Node leaves out sources that are named like tests; add --test-coverage-exclude='**/node_modules/**', or replace the command with `runner: node`"),
            false => error,
        }
    }

    /// Says that `problem` comes from the key `name` of this test's `test` block.
    pub fn blame(&self, name: &str, problem: Diagnostic) -> Diagnostic {
        self.config.blame(&self.runner.key.child(name), problem)
    }
}
