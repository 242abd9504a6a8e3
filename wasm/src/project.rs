//! The calls that start from a project's files, which stand where the command line has its disk.

use parity_core::artifact::Artifact;
use parity_core::config::Config;
use parity_core::internal::read_config;
use parity_core::ownership::{self, Verdict};
use parity_core::trace::Matrix;
use parity_core::{CoverageChoice, Diagnostic, Problems, Workspace};
use wasm_bindgen::{JsCast, JsValue};

use crate::arguments::is_absent;
use crate::content::argument;
use crate::files::{Input, name_of};
use crate::options::{CheckOptions, TraceOptions};
use crate::project_files::ProjectFiles;

const CONFIG: &str = "parity.yaml";

pub(crate) fn check(
    options: &CheckOptions,
    problems: &mut Problems,
) -> Result<Verdict, Diagnostic> {
    let mut files = ProjectFiles::new("options.files", &options.files.0, options.root.as_deref())?;
    files.rules = if is_absent(&options.rules.0) {
        js_sys::Object::new().into()
    } else {
        options.rules.0.clone()
    };
    let mut coverage = coverage(&options.coverage.0)?;
    coverage.recorded_root = options.recorded_root.as_deref();
    let config = config(&options.config.0, &files, problems)?.ok_or_else(|| {
        Diagnostic::error("no-config", "there is no such file")
            .in_file(CONFIG)
            .with_help("put it in `files`, or pass its text as `config`")
    })?;
    let mut settings = ownership::CheckOptions::default();
    settings.show_tests = options.show_tests;
    settings.allow_stale = options.allow_stale;
    Workspace::with_config(&files, Some(config), problems)?.check(coverage, &settings, problems)
}

pub(crate) fn trace(options: &TraceOptions, problems: &mut Problems) -> Result<Matrix, Diagnostic> {
    let files = (!is_absent(&options.files.0))
        .then(|| ProjectFiles::new("options.files", &options.files.0, options.root.as_deref()));
    let files = files.transpose()?;

    let coverage = coverage(&options.coverage.0)?;
    let mut settings = parity_core::TraceOptions::default();
    settings.requirements = requirements(&options.requirements.0)?;
    let accepted = Some(&options.accepted.0).filter(|given| !is_absent(given));
    settings.accepted = accepted.map(|given| file("options.accepted", given)).transpose()?;
    settings.link_by.clone_from(&options.link_by);
    settings.require_all = options.require_all;
    settings.checkout.clone_from(&options.checkout);
    settings.strict = options.strict;
    settings.enforce_deadlines = options.enforce_deadlines;
    if !is_absent(&options.results.0) {
        let inputs =
            Input::several("options.results", &options.results.0, options.names.as_deref())?;
        settings.results = inputs.into_iter().map(Input::open_current).collect::<Result<_, _>>()?;
    }
    let workspace = match &files {
        Some(files) => {
            let config = config(&options.config.0, files, problems)?;
            Workspace::for_trace(files, config, (&coverage, &settings), problems)?
        }
        None => Workspace::without_project(),
    };
    workspace.trace(coverage, settings, problems)
}

fn coverage<'a>(given: &JsValue) -> Result<CoverageChoice<'a>, Diagnostic> {
    let mut choice = CoverageChoice::default();
    choice.artifact =
        Input::optional("options.coverage", given)?.map(Input::open_current).transpose()?;
    Ok(choice)
}

/// The config that was given, or else the project's.
fn config(
    given: &JsValue,
    files: &ProjectFiles,
    problems: &mut Problems,
) -> Result<Option<Config>, Diagnostic> {
    match is_absent(given) {
        true => read_config(files, problems),
        false => Config::parse(CONFIG, argument("options.config", given)?, problems).map(Some),
    }
}

fn requirements(given: &JsValue) -> Result<Vec<Artifact<'static>>, Diagnostic> {
    const ARGUMENT: &str = "options.requirements";
    match given.dyn_ref::<js_sys::Array>() {
        Some(values) => (values.iter().enumerate())
            .map(|(index, value)| file(&format!("{ARGUMENT}[{index}]"), &value))
            .collect(),
        None if is_absent(given) => Ok(Vec::new()),
        None => Ok(vec![file(ARGUMENT, given)?]),
    }
}

fn file(name: &str, given: &JsValue) -> Result<Artifact<'static>, Diagnostic> {
    Ok(Artifact::file(name_of(name, given), argument(name, given)?))
}
