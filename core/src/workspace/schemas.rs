//! JSON Schemas for `parity.yaml` and for each JSON that Parity writes, made from the Rust types.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use crate::formats::artifact::Validation;
use crate::formats::bundle;
use crate::formats::bundle::{RunStatus, Summary};
use crate::formats::coverage::parity_json::ParityJson;
use crate::formats::mutants::MutantRecord;
use crate::formats::per_test::details::TestDetails;
use crate::formats::per_test::manifest::Manifest;
use crate::formats::per_test::report::TestReport;
use crate::formats::per_test::{Evidence, RunOutcome};
use crate::formats::requirements::accepted::Accepted;
use crate::formats::results::Record;
use crate::formats::stored_run::Listing;
use crate::judge::ownership::baseline::Baseline;
use crate::judge::ownership::proposals::Proposals;
use crate::judge::ownership::score::Score;
use crate::judge::ownership::{Coverers, Refusal, Verdict};
use crate::judge::trace::Matrix;
use crate::plan::runs::RunSummary;

/// Each schema, with the name of its file in `schemas/`.
pub fn all() -> Vec<(&'static str, Schema)> {
    vec![
        ("accepted.schema.json", written::<Accepted>()),
        ("baseline.schema.json", written::<Baseline>()),
        ("check.schema.json", or_refusal::<Verdict>()),
        ("config.schema.json", crate::config::schema()),
        ("details.schema.json", written::<TestDetails>()),
        ("evidence.schema.json", written::<Evidence>()),
        ("files.schema.json", or_refusal::<Listing>()),
        ("go-manifest.schema.json", written::<bundle::Manifest>()),
        ("go-run.schema.json", written::<RunStatus>()),
        ("go-summary.schema.json", written::<Summary<'_>>()),
        ("index.schema.json", written::<Manifest>()),
        ("mutants.schema.json", written::<MutantRecord>()),
        ("mutate.schema.json", or_refusal::<Score>()),
        ("outcome.schema.json", written::<RunOutcome>()),
        ("pair.schema.json", or_refusal::<Proposals>()),
        ("parity-json.schema.json", written::<ParityJson<'_>>()),
        ("report.schema.json", written::<TestReport<'_>>()),
        ("results.schema.json", written::<Vec<Record<'_>>>()),
        ("test.schema.json", written::<RunSummary<'_>>()),
        ("trace.schema.json", or_refusal::<Matrix>()),
        ("validate.schema.json", written::<Validation>()),
        ("who.schema.json", or_refusal::<Coverers>()),
    ]
}

/// The schema of a type as it is written, so a member that is always there is required.
fn written<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>()
}

/// The schema of a command that prints a [`Refusal`] when it has no answer.
fn or_refusal<T: JsonSchema>() -> Schema {
    #[derive(JsonSchema)]
    #[schemars(untagged, rename = "{T}OrRefusal")]
    #[expect(dead_code, reason = "only its schema is used")]
    enum Either<T> {
        Answer(T),
        Refused(Refusal),
    }
    written::<Either<T>>()
}
