//! What JavaScript may pass. The package's TypeScript types are made from these, comments included.

use parity_core::artifact::Format;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

/// Options of `expand`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExpandOptions {
    /// Quotes each value so that it stays one literal word to `sh`.
    pub(crate) shell: bool,
}

/// Options of `validate`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ValidateOptions {
    /// What the result and its problems call the artifact.
    pub(crate) name: Option<String>,
    /// Reads the JUnit wire contract to the letter: no version means no links.
    #[serde(default)]
    pub(crate) strict: bool,
}

/// Options of `normalize`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct NormalizeOptions {
    /// The test to credit with every covered line.
    #[schemars(required)]
    test: Option<String>,
    /// The format to read, which is otherwise told from the content.
    #[serde(default)]
    #[schemars(schema_with = "readable")]
    from: Option<String>,
    /// The absolute path of the project here. By default, the one that `readProject` read.
    root: Option<String>,
    /// Where the project was when the artifact was written, if it cannot be inferred.
    recorded_root: Option<String>,
    /// The project's files, by which recorded paths are placed. Go needs each `go.mod`'s content.
    #[serde(default)]
    #[schemars(extend("tsType" = "readonly string[] | Files"))]
    project_files: Value,
    /// What problems call the artifact.
    pub(crate) name: Option<String>,
    #[serde(default, rename = "onWarning")]
    _on_warning: Listener,
}

/// Options of `convert`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ConvertOptions {
    /// The format to write.
    #[schemars(schema_with = "writable")]
    pub(crate) to: String,
    /// The format to read, which is otherwise told from the content.
    #[serde(default)]
    #[schemars(schema_with = "readable")]
    pub(crate) from: Option<String>,
    /// The test to credit with every covered line.
    pub(crate) test: Option<String>,
    /// The absolute path of the project here. By default, the one that `readProject` read.
    pub(crate) root: Option<String>,
    /// Where the project was when the artifacts were written, if it cannot be inferred.
    pub(crate) recorded_root: Option<String>,
    /// The project's files, by which recorded paths are placed. Go needs each `go.mod`'s content.
    #[serde(default)]
    #[schemars(extend("tsType" = "readonly string[] | Files"))]
    pub(crate) project_files: Value,
    /// Reads the JUnit wire contract to the letter: no version means no links.
    #[serde(default)]
    pub(crate) strict: bool,
    /// What problems call each artifact.
    pub(crate) names: Option<Vec<String>>,
    #[serde(default, rename = "onWarning")]
    _on_warning: Listener,
}

/// Options of `results`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ResultsOptions {
    /// The format to read, which is otherwise told from the content.
    #[serde(default)]
    #[schemars(schema_with = "readable")]
    from: Option<String>,
    /// Reads the JUnit wire contract to the letter: no version means no links.
    #[serde(default)]
    strict: bool,
    /// What problems call each artifact.
    names: Option<Vec<String>>,
    #[serde(default, rename = "onWarning")]
    _on_warning: Listener,
}

/// Options of `check`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct CheckOptions {
    /// The project's files.
    #[schemars(extend("tsType" = "Files"))]
    pub(crate) files: Value,
    /// The text of `parity.yaml`. By default it is taken from `files`.
    #[serde(default)]
    #[schemars(extend("tsType" = "Content"))]
    pub(crate) config: Value,
    /// By default, the first of the config's coverage paths that is in `files`.
    #[serde(default)]
    #[schemars(extend("tsType" = "Artifact"))]
    pub(crate) coverage: Value,
    /// The absolute path of the project here. By default, the one that `readProject` read.
    pub(crate) root: Option<String>,
    /// Where the project was when the coverage was written, if it cannot be inferred.
    pub(crate) recorded_root: Option<String>,
    /// For each `custom` rule of the config, by its `id`: a function that stands in for its command.
    #[serde(default)]
    #[schemars(extend("tsType" = "Readonly<Record<string, (input: {files: {source: string, tests: string[], coverage: number | null, matched_coverage: number | null, matched_functions: number | null, matched_branches: number | null, changed_coverage: number | null, missed_lines: number[]}[]}) => {source: string, passed: boolean, message?: string, value?: string | number}[]>>"))]
    pub(crate) rules: Value,
    /// Lists the tests that cover each file.
    #[serde(default)]
    pub(crate) show_tests: bool,
    /// Accepts reports from before an edit or a failed run. The verdict's `stale` then says why.
    #[serde(default)]
    pub(crate) allow_stale: bool,
    #[serde(default, rename = "onWarning")]
    _on_warning: Listener,
}

/// Options of `trace`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct TraceOptions {
    /// JUnit XML, Go events or test-result JSON. By default, what `parity test` kept with the coverage.
    #[serde(default)]
    #[schemars(extend("tsType" = "Artifact | readonly Artifact[]"))]
    pub(crate) results: Value,
    /// Requirements as YAML, JSON, CSV, TSV, Markdown, ReqIF or `needs.json`. By default, the files that
    /// the config lists, or else the ids that tests name.
    #[serde(default)]
    #[schemars(extend("tsType" = "Content | readonly Content[]"))]
    pub(crate) requirements: Value,
    /// The text of `parity-requirements.json`. By default it is taken from `files`, if it is there.
    #[serde(default)]
    #[schemars(extend("tsType" = "Content"))]
    pub(crate) accepted: Value,
    /// Where tests name requirements, beside the property and the config's `link_by`. A comment needs `files`.
    #[serde(default)]
    pub(crate) link_by: Vec<parity_core::config::LinkBy>,
    /// Leaves a requirement unconfirmed if any linked test was skipped.
    #[serde(default)]
    pub(crate) require_all: bool,
    /// For the matrix to say what it was made from, since the package does not run git.
    pub(crate) checkout: Option<parity_core::trace::Checkout>,
    /// Per-test coverage, to list each requirement's code. With no `results`, it is by default the
    /// config's `test.reports` in `files`.
    #[serde(default)]
    #[schemars(extend("tsType" = "Artifact"))]
    pub(crate) coverage: Value,
    /// The project's files. Without them, stale coverage cannot be noticed.
    #[serde(default)]
    #[schemars(extend("tsType" = "Files"))]
    pub(crate) files: Value,
    /// The text of `parity.yaml`. By default it is taken from `files`, if it is there.
    #[serde(default)]
    #[schemars(extend("tsType" = "Content"))]
    pub(crate) config: Value,
    /// The absolute path of the project here. By default, the one that `readProject` read.
    pub(crate) root: Option<String>,
    /// Counts a test that misses its deadline as failed.
    #[serde(default)]
    pub(crate) enforce_deadlines: bool,
    /// Reads the JUnit wire contract to the letter: no version means no links.
    #[serde(default)]
    pub(crate) strict: bool,
    /// What problems call each of `results`.
    pub(crate) names: Option<Vec<String>>,
    #[serde(default, rename = "onWarning")]
    _on_warning: Listener,
}

/// Options of `download`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DownloadOptions {
    /// One of the inspection's `downloads`.
    pub(crate) to: String,
}

/// A format that can be read.
#[derive(Serialize, JsonSchema)]
pub struct FormatInfo {
    #[schemars(schema_with = "readable")]
    name: &'static str,
    /// Whether `convert` writes it too.
    writable: bool,
    /// Whether it is an object of files, and not one text.
    folder: bool,
}

impl FormatInfo {
    pub(crate) fn of(format: Format) -> Self {
        let writable = Format::writable().any(|other| other == format);
        Self { name: format.name(), writable, folder: format.is_folder() }
    }
}

impl From<NormalizeOptions> for ConvertOptions {
    fn from(options: NormalizeOptions) -> Self {
        let NormalizeOptions { test, from, root, recorded_root, project_files, .. } = options;
        let to = Format::Report.name().into();
        Self { to, from, test, root, recorded_root, project_files, ..Self::default() }
    }
}

impl From<ResultsOptions> for ConvertOptions {
    fn from(ResultsOptions { from, strict, names, .. }: ResultsOptions) -> Self {
        Self { to: Format::Results.name().into(), from, strict, names, ..Self::default() }
    }
}

// A value that stays on JavaScript's side, and is checked where it is used.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub(crate) struct Value(
    #[serde(deserialize_with = "serde_wasm_bindgen::preserve::deserialize")]
    #[schemars(with = "serde_json::Value")]
    pub(crate) JsValue,
);

/// Called with each problem that the command line would print beside the result.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(inline, extend("tsType" = "(warning: Diagnostic) => void"))]
struct Listener {}

impl TryFrom<Value> for Listener {
    type Error = &'static str;

    fn try_from(Value(value): Value) -> Result<Self, Self::Error> {
        value.is_function().then_some(Self {}).ok_or("expected a function")
    }
}

fn readable(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"enum": Format::readable().map(Format::name).collect::<Vec<_>>()})
}

fn writable(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"enum": Format::writable().map(Format::name).collect::<Vec<_>>()})
}
