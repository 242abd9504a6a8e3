//! JSON Schemas for `parity.yaml` and for each JSON that Parity writes, made from the Rust types.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use crate::artifact::Validation;
use crate::coverage::parity_json::ParityJson;
use crate::per_test::{Evidence, manifest::Manifest, report::Report};

/// Each schema, with the name of its file in `schemas/`.
pub fn all() -> Vec<(&'static str, Schema)> {
    vec![
        ("evidence.schema.json", written::<Evidence>()),
        ("index.schema.json", written::<Manifest>()),
        ("parity-json.schema.json", written::<ParityJson<'_>>()),
        ("report.schema.json", written::<Report<'_>>()),
        ("validate.schema.json", written::<Validation>()),
    ]
}

/// The schema of a type as it is written, so a member that is always there is required.
fn written<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>()
}
