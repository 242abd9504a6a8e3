//! Parity's core for JavaScript. Each export converts its arguments, calls core and converts the
//! result; no parsing or rule lives here.
//!
//! No export throws. Each gives the reply of `reply.rs`, from which `npm/src` makes a value or a
//! `ParityError`.

mod arguments;
mod content;
mod files;
pub mod options;
mod outgoing;
mod project;
mod project_files;
mod reply;
mod tables;

use parity_core::artifact::{self, Conversion, Format, Output};
use parity_core::internal::list_project;
use parity_core::{Diagnostic, Problems, page, template};
use wasm_bindgen::prelude::*;

use crate::files::{Files, Input};
use crate::options::{
    ConvertOptions, DownloadOptions, ExpandOptions, FormatInfo, NormalizeOptions, ResultsOptions,
    ValidateOptions,
};
use crate::project_files::ProjectFiles;
use crate::reply::{json, reply};

#[wasm_bindgen]
pub fn slug(text: JsValue) -> JsValue {
    reply(|_| Ok(parity_core::slug(&arguments::text("text", &text)?).into()))
}

#[wasm_bindgen]
pub fn expand(template: JsValue, values: JsValue, options: JsValue) -> JsValue {
    reply(|_| {
        let template = arguments::text("template", &template)?;
        let values = arguments::object("values", &values)?;
        let options: ExpandOptions = arguments::object("options", &options)?;
        Ok(match options.shell {
            true => template::expand_command(&template, &values)?.into(),
            false => template::expand(&template, &values).into(),
        })
    })
}

#[wasm_bindgen]
pub fn formats() -> JsValue {
    reply(|_| json(&Format::readable().map(FormatInfo::of).collect::<Vec<_>>()))
}

#[wasm_bindgen]
pub fn validate(artifact: JsValue, options: JsValue) -> JsValue {
    reply(|_| {
        let input = Input::new("artifact", &artifact)?;
        let options: ValidateOptions = arguments::object("options", &options)?;
        json(&artifact::validate(input.named(options.name).open(), options.strict.into()))
    })
}

#[wasm_bindgen]
pub fn normalize(artifact: JsValue, options: JsValue) -> JsValue {
    reply(|problems| {
        let input = Input::new("artifact", &artifact)?;
        let options: NormalizeOptions = arguments::object("options", &options)?;
        let inputs = vec![input.named(options.name.clone())];
        reply::parsed(conversion(inputs, &options.into(), problems)?)
    })
}

#[wasm_bindgen]
pub fn convert(artifacts: JsValue, options: JsValue) -> JsValue {
    reply(|problems| {
        let options: ConvertOptions = arguments::object("options", &options)?;
        let inputs = Input::several("artifacts", &artifacts, options.names.as_deref())?;
        reply::output(conversion(inputs, &options, problems)?)
    })
}

#[wasm_bindgen]
pub fn results(artifacts: JsValue, options: JsValue) -> JsValue {
    reply(|problems| {
        let options = arguments::object::<ResultsOptions>("options", &options)?;
        let options = ConvertOptions::from(options);
        let inputs = Input::several("artifacts", &artifacts, options.names.as_deref())?;
        reply::parsed(conversion(inputs, &options, problems)?)
    })
}

#[wasm_bindgen]
pub fn check(options: JsValue) -> JsValue {
    reply(|problems| json(&project::check(&arguments::object("options", &options)?, problems)?))
}

#[wasm_bindgen]
pub fn trace(options: JsValue) -> JsValue {
    reply(|problems| json(&project::trace(&arguments::object("options", &options)?, problems)?))
}

#[wasm_bindgen]
pub fn inspect(files: JsValue) -> JsValue {
    reply(|_| json(&page::inspect(&Files::new("files", &files)?)))
}

#[wasm_bindgen]
pub fn download(files: JsValue, options: JsValue) -> JsValue {
    reply(|_| {
        let options: DownloadOptions = arguments::object("options", &options)?;
        reply::output(page::download(&Files::new("files", &files)?, options.to.parse()?)?)
    })
}

fn conversion(
    inputs: Vec<Input>,
    options: &ConvertOptions,
    problems: &mut Problems,
) -> Result<Output, Diagnostic> {
    let files = ProjectFiles::listed(
        "options.projectFiles",
        &options.project_files.0,
        options.root.as_deref(),
    )?;
    let project = list_project(&files, &[])?;
    let mut settings = artifact::Options::default();
    settings.from = options.from.as_deref().map(str::parse).transpose()?;
    settings.test = options.test.as_deref();
    settings.recorded_root = options.recorded_root.as_deref();
    settings.strictness = options.strict.into();
    let mut conversion = Conversion::new(options.to.parse()?, &project, settings)?;
    for input in inputs {
        conversion.add(input.open_current()?, problems)?;
    }
    conversion.finish()
}
