//! The calls that start from a project's files, which stand where the command line has its disk.

use std::io::Read;

use parity_core::artifact::read_coverage;
use parity_core::config::Config;
use parity_core::ownership::{self, Layout, Verdict};
use parity_core::per_test::unfinished;
use parity_core::trace::{self, Matrix, REQUIREMENTS_LIMIT, Request};
use parity_core::{Diagnostic, Folder, Problems, per_test};
use wasm_bindgen::JsValue;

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
    let files = ProjectFiles::new("options.files", &options.files.0)?;
    let coverage = Input::optional("options.coverage", &options.coverage.0)?;
    let config = config(&options.config.0, &files, problems)?.ok_or_else(|| {
        Diagnostic::error("no-config", "there is no such file")
            .in_file(CONFIG)
            .with_help("put it in `files`, or pass its text as `config`")
    })?;
    let project = files.project(options.root.as_deref())?;
    let layout = Layout::new(&config, &project, problems)?;
    let mut settings = ownership::CheckOptions::default();
    settings.show_tests = options.show_tests;
    settings.allow_stale = options.allow_stale;
    let coverage = match coverage {
        Some(coverage) => coverage,
        None => {
            let name = config.find_coverage(|path| files.all.exists(path))?;
            problems.extend(unfinished::warning(&files.all, name));
            Input::within(&files.all, name)?
        }
    };
    let recorded_root = options.recorded_root.as_deref();
    let reading = read_coverage(coverage.open(), &project, recorded_root, problems)?;
    ownership::check(&layout, &reading, &settings, problems)
}

pub(crate) fn trace(options: &TraceOptions, problems: &mut Problems) -> Result<Matrix, Diagnostic> {
    let has_files = !is_absent(&options.files.0);
    let files = has_files.then(|| ProjectFiles::new("options.files", &options.files.0));
    let files = files.transpose()?.unwrap_or_default();
    let requirements = requirements(&options.requirements.0)?;
    let mut coverage = Input::optional("options.coverage", &options.coverage.0)?;
    let mut results = match &options.results.0 {
        absent if is_absent(absent) => Vec::new(),
        given => Input::several("options.results", given, options.names.as_deref())?,
    };
    // A per-test folder given as the results gets the same checks as the default one.
    let is_set = |only: &Input| only.folder().is_some_and(|(_, set)| per_test::is_report_set(&set));
    if coverage.is_none() && matches!(&results[..], [only] if is_set(only)) {
        coverage = results.pop();
    }

    let mut request = Request::default();
    request.requirements = requirements.as_ref().map(|(name, bytes)| (&**name, &**bytes));
    request.strict = options.strict;
    request.enforce_deadlines = options.enforce_deadlines;
    request.results = results.into_iter().map(Input::open).collect();
    if coverage.is_none() && !request.results.is_empty() {
        return trace::trace(request, problems);
    }
    let config = config(&options.config.0, &files, problems)?;
    let kept = config.as_ref().map(Config::reports).filter(|path| files.all.exists(path));
    request.is_superseded = coverage.is_none()
        && kept.is_some_and(|name| unfinished::warning(&files.all, name).is_some());
    let Some(coverage) =
        coverage.map(Ok).or_else(|| kept.map(|path| Input::within(&files.all, path)))
    else {
        // Core says what is missing.
        return trace::trace(request, problems);
    };
    let coverage = coverage?;

    let project = files.project(options.root.as_deref())?;
    let layout = config.as_ref().filter(|_| has_files);
    let layout = layout.map(|config| Layout::new(config, &project, problems)).transpose()?;
    let folder = coverage.folder();
    let reading = read_coverage(coverage.open(), &project, None, problems)?;
    // Bound anew, so that it may borrow what is declared above.
    let mut request = request;
    request.coverage = Some(&reading);
    request.kept = folder.as_ref().map(|(name, folder)| (&**name, folder as &dyn Folder));
    request.project = has_files.then_some(&project);
    request.layout = layout.as_ref();
    trace::trace(request, problems)
}

/// The config that was given, or else the project's.
fn config(
    given: &JsValue,
    files: &ProjectFiles,
    problems: &mut Problems,
) -> Result<Option<Config>, Diagnostic> {
    let input = match is_absent(given) {
        true => files.all.file(CONFIG)?,
        false => Some(argument("options.config", given)?),
    };
    let config = input.map(|input| Config::parse(CONFIG, input, problems)).transpose()?;
    if let (Some(config), Some(listing)) = (&config, &files.listing) {
        listing.review(config, problems)?;
    }
    Ok(config)
}

fn requirements(given: &JsValue) -> Result<Option<(String, Vec<u8>)>, Diagnostic> {
    const ARGUMENT: &str = "options.requirements";
    if is_absent(given) {
        return Ok(None);
    }
    let (name, mut bytes) = (name_of(ARGUMENT, given), Vec::new());
    // One byte past the limit is enough for core to refuse it.
    let read = argument(ARGUMENT, given)?.take(REQUIREMENTS_LIMIT + 1).read_to_end(&mut bytes);
    read.map_err(|cause| Diagnostic::unreadable(&name, &cause))?;
    Ok(Some((name, bytes)))
}
