//! A step of the npm package's build: `bindings MODULE FOLDER [--reorder]` writes the module and its
//! JavaScript bindings to the folder, and prints the schemas from which the types are made.
//!
//! It is an example so that `parity` stays the only binary, and only this step builds the binder.

mod order;

use std::error::Error;
use std::fs;
use std::path::Path;

use parity_core::artifact::{Format, Validated};
use parity_core::ownership::Verdict;
use parity_core::page::Inspection;
use parity_core::trace::Matrix;
use parity_wasm::options::{
    CheckOptions, ConvertOptions, DownloadOptions, ExpandOptions, FormatInfo, NormalizeOptions,
    ResultsOptions, TraceOptions, ValidateOptions,
};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder, flags @ ..] = arguments.as_slice() else {
        return Err("usage: bindings MODULE FOLDER [--reorder]".into());
    };
    Bindgen::new()
        .input_path(module)
        .out_name("parity")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .reset_state_function(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)?;
    if flags == ["--reorder"] {
        let bound = Path::new(folder).join("parity_bg.wasm");
        fs::write(&bound, order::reorder(&fs::read(&bound)?)?)?;
    }
    println!("{}", json!({"results": results(), "options": options(), "written": written()}));
    Ok(())
}

/// What functions return, as it is written, so that a member that is always there is required.
fn results() -> Value {
    let mut types = SchemaSettings::draft2020_12().for_serialize().into_generator();
    types.subschema_for::<FormatInfo>();
    types.subschema_for::<Inspection>();
    types.subschema_for::<Matrix>();
    types.subschema_for::<Validated>();
    types.subschema_for::<Verdict>();
    types.take_definitions(true).into()
}

fn options() -> Value {
    let mut types = SchemaSettings::draft2020_12().into_generator();
    types.subschema_for::<CheckOptions>();
    types.subschema_for::<ConvertOptions>();
    types.subschema_for::<DownloadOptions>();
    types.subschema_for::<ExpandOptions>();
    types.subschema_for::<NormalizeOptions>();
    types.subschema_for::<ResultsOptions>();
    types.subschema_for::<TraceOptions>();
    types.subschema_for::<ValidateOptions>();
    let mut types = types.take_definitions(true);
    let folders = Format::writable().filter(|format| format.is_folder()).map(Format::name);
    let description = "The formats that `convert` gives as an object of files.";
    let schema = json!({"description": description, "enum": folders.collect::<Vec<_>>()});
    types.insert("FolderFormat".into(), schema);
    types.into()
}

/// The stored formats that functions return, whose Rust types are private to core.
fn written() -> Value {
    let returned = |name: &str| ["report.schema.json", "results.schema.json"].contains(&name);
    let schemas = parity_core::schemas::all().into_iter().filter(|(name, _)| returned(name));
    schemas.map(|(_, schema)| schema.to_value()).collect()
}
