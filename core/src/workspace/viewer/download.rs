//! Converts what the viewer shows, as `parity convert` would.

use super::inputs::{self, Input};
use super::picked::Picked;
use super::project::Beside;
use super::reports::{with_coverage, with_guessed_roots};
use super::unread::Ledger;
use super::{advice, go_module, unless_absent};
use crate::formats::artifact::{Artifact, Conversion, Format, Options, Output};
use crate::workspace::Workspace;
use crate::workspace::files::list_project;
use crate::{Code, Diagnostic, Folder, Problems, Project};

/// Converts what [`inspect`](super::inspect) shows of `files`.
pub fn download(files: &dyn Folder, to: Format) -> Result<Output, Diagnostic> {
    convert_shown(files, to).map_err(|mut error| {
        advice::fit(&mut error);
        error
    })
}

fn convert_shown(files: &dyn Folder, to: Format) -> Result<Output, Diagnostic> {
    let (picked, problems) = (&Picked::new(files)?, &mut Problems::default());
    let (inputs, folder) = (inputs::find(picked, &mut Ledger::default())?, picked.project_folder());
    if let Some(fault) = inputs.iter().flat_map(|input| &input.faults).next() {
        return Err(fault.clone());
    }
    let (mut options, results) = (Options::default(), |input: &Input| input.results(picked));
    if let Some(config) = picked.config(problems)? {
        let workspace = Workspace::with_config(&folder, Some(config), problems)?;
        let beside = Beside::new(&workspace, &inputs);
        let artifacts = match to.holds_results() && !beside.results.is_empty() {
            true => beside.results.into_iter().map(results).collect(),
            false => vec![beside.coverage(picked, &workspace)],
        };
        return convert(artifacts, to, workspace.project(), options);
    }
    let project = list_project(&folder, &[])?;
    if to.holds_results() {
        let artifacts = inputs.iter().filter(|input| input.has_results()).map(results);
        return convert(artifacts.collect(), to, &project, options);
    }
    let inputs = with_coverage(&inputs);
    let bundle = inputs.iter().find(|one| one.is_bundle() && project.named("go.mod").is_empty());
    let module = bundle.and_then(|bundle| go_module::guess(&picked.beneath(&bundle.path)));
    options.recorded_root = module.as_deref();
    let project = with_guessed_roots(project, picked, &inputs)?;
    convert(inputs.iter().map(|input| input.artifact(picked)).collect(), to, &project, options)
}

fn convert(
    artifacts: Vec<Result<Artifact<'_>, Diagnostic>>,
    to: Format,
    project: &Project<'_>,
    options: Options<'_>,
) -> Result<Output, Diagnostic> {
    let mut conversion = Conversion::new(to, project, options)?;
    if artifacts.is_empty() {
        return Err(Code::NoReport.error(format!("there is nothing that {to} can hold")));
    }
    for artifact in artifacts {
        unless_absent(conversion.add(artifact?, &mut Problems::default()))?;
    }
    conversion.finish()
}
