//! The three spellings of a rule, and each rule's options.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::document::{Document, Key, known_fields, nearest};
use super::values::{Percent, Text, Texts};
use super::{Rule, RuleName};
use crate::Diagnostic;
use crate::source::php_links::{Linker, Links};

/// `name`, `name: options` or `{name: name, option: value}`.
#[derive(Deserialize)]
pub(super) struct RuleEntry(Value);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NoOptions {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MinimumOptions {
    min: Option<Percent>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LinkOptions {
    /// Any of `php-attribute`, `pest-covers` and `docblock-covers`. Default: all.
    pub(super) linkers: Option<Texts>,
    /// The attribute's class. Default: PHPUnit's `CoversClass`.
    pub(super) attribute: Option<Text>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AttributionOptions {
    /// The PHP tool accepts this and ignores it. `--show-tests` shows the names.
    #[serde(rename = "show_names")]
    _show_names: Option<Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CustomOptions {
    /// The rule's name in results and in the baseline.
    id: Text,
    /// Run by `sh -c` in the project root, once for each check.
    command: Text,
}

const CUSTOM: &str = "custom";

impl RuleEntry {
    pub(super) fn resolve(&self, key: &Key, document: &Document) -> Result<Rule, Diagnostic> {
        let (name, options) = self.split(key, document)?;
        let min = || options.read::<MinimumOptions>().map(|options| options.min.map(|min| min.0));
        match RuleName::parse(name) {
            Some(RuleName::TestExists) => options.read::<NoOptions>().map(|_| Rule::TestExists),
            Some(RuleName::CoverageLink) => {
                options.read::<LinkOptions>()?.resolve(&options.key, document)
            }
            Some(RuleName::MinimumCoverage) => {
                min()?.map(Rule::MinimumCoverage).ok_or_else(|| options.needs_min(name))
            }
            Some(RuleName::MatchedCoverage) => min().map(Rule::MatchedCoverage),
            Some(RuleName::MatchedFunctions) => min().map(Rule::MatchedFunctions),
            Some(RuleName::MatchedBranches) => min().map(Rule::MatchedBranches),
            Some(RuleName::ChangedCoverage) => min().map(Rule::ChangedCoverage),
            Some(RuleName::CaughtMutants) => min().map(Rule::CaughtMutants),
            Some(RuleName::Attribution) => {
                options.read::<AttributionOptions>().map(|_| Rule::Attribution)
            }
            None if name == CUSTOM => {
                let CustomOptions { id: Text(id), command: Text(command) } = options.read()?;
                match RuleName::parse(&id) {
                    Some(_) => Err(document.invalid(
                        &options.key.child("id"),
                        format!("`{id}` is the name of a built-in rule"),
                    )),
                    None => Ok(Rule::Custom { id, command }),
                }
            }
            Some(RuleName::Custom(_)) | None => {
                let names: Vec<_> =
                    RuleName::ALL.iter().map(RuleName::as_str).chain([CUSTOM]).collect();
                let message = format!(
                    "unknown rule `{name}`; a PHP plugin cannot be loaded, and can be rewritten as a `custom` rule"
                );
                let error = Diagnostic::error("config-unknown-rule", message);
                Err(document.blame(key, error.with_help(nearest(name, &names))))
            }
        }
    }

    fn split<'a>(
        &'a self,
        key: &Key,
        document: &'a Document,
    ) -> Result<(&'a str, Options<'a>), Diagnostic> {
        let options = |value, key| Options { value, key, document };
        if let Value::String(name) = &self.0 {
            return Ok((name, options(json!({}), key.clone())));
        }
        let mut members = self.0.as_object().into_iter().flatten();
        if let Some(name) = self.0.get("name").and_then(Value::as_str) {
            let rest = members
                .filter(|(key, _)| *key != "name")
                .map(|(key, value)| (key.as_str(), value.clone()));
            return Ok((name, options(rest.collect(), key.clone())));
        }
        let (Some((name, value)), None) = (members.next(), members.next()) else {
            let help = "write `- minimum-coverage: {min: 80}`; on lines of their own, options are indented under the name";
            return Err(document
                .invalid(key, "expected one rule's name, with its options")
                .with_help(help));
        };
        let value = match value {
            Value::Null => json!({}),
            Value::Array(items) if items.is_empty() => json!({}),
            Value::Object(_) => value.clone(),
            Value::Bool(_) => {
                let error =
                    document.invalid(&key.child(name), "a rule is not switched with true or false");
                return Err(error.with_help(format!(
                    "write `- {name}` to apply it, and leave it out otherwise"
                )));
            }
            min => json!({ "min": min }),
        };
        Ok((name, options(value, key.child(name))))
    }
}

/// The options of one rule, and where they stand.
struct Options<'a> {
    value: Value,
    key: Key,
    document: &'a Document,
}

impl Options<'_> {
    /// An unknown option is an error, unlike an unknown key: ignoring it could switch a gate off.
    fn read<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        serde_path_to_error::deserialize(&self.value).map_err(|fault| {
            let (name, message) = (fault.path().to_string(), fault.inner().to_string());
            let key = self.key.child(&name);
            let Some(known) = known_fields(&message) else {
                return self.document.invalid(&key, message);
            };
            let error = Diagnostic::error("config-unknown-option", "unknown rule option");
            self.document.blame(&key, error.with_help(nearest(&name, &known)))
        })
    }

    fn needs_min(&self, rule: &str) -> Diagnostic {
        let error = self.document.invalid(&self.key, format!("`{rule}` needs `min`"));
        error.with_help(format!("write `- {rule}: 80`"))
    }
}

impl LinkOptions {
    pub(super) fn resolve(self, key: &Key, document: &Document) -> Result<Rule, Diagnostic> {
        let mut linkers = Vec::new();
        for name in self.linkers.map(|names| names.0).unwrap_or_default() {
            match Linker::ALL.into_iter().find(|linker| linker.name() == name) {
                Some(linker) => linkers.push(linker),
                None if name == "auto" => linkers.extend(Linker::ALL),
                None => {
                    let error =
                        document.invalid(&key.child("linkers"), format!("unknown linker `{name}`"));
                    return Err(error.with_help(nearest(&name, &Linker::ALL.map(Linker::name))));
                }
            }
        }
        if linkers.is_empty() {
            linkers.extend(Linker::ALL);
        }
        Ok(Rule::CoverageLink(Links { linkers, attribute: self.attribute.map(|name| name.0) }))
    }
}

impl JsonSchema for RuleEntry {
    fn schema_name() -> Cow<'static, str> {
        "Rule".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let with_options = [
            (RuleName::TestExists, NoOptions::json_schema(generator)),
            (RuleName::CoverageLink, LinkOptions::json_schema(generator)),
            (RuleName::MinimumCoverage, MinimumOptions::json_schema(generator)),
            (RuleName::MatchedCoverage, MinimumOptions::json_schema(generator)),
            (RuleName::MatchedFunctions, MinimumOptions::json_schema(generator)),
            (RuleName::MatchedBranches, MinimumOptions::json_schema(generator)),
            (RuleName::Custom(CUSTOM.into()), CustomOptions::json_schema(generator)),
            (RuleName::ChangedCoverage, MinimumOptions::json_schema(generator)),
            (RuleName::CaughtMutants, MinimumOptions::json_schema(generator)),
            (RuleName::Attribution, AttributionOptions::json_schema(generator)),
        ];
        let mut spellings = vec![json!({ "enum": RuleName::ALL })];
        for (name, options) in with_options {
            let mut options = options.to_value();
            let short =
                options.pointer("/properties/min").cloned().unwrap_or(json!({ "type": "null" }));
            let value = json!({ "anyOf": [options, short] });
            spellings.push(json!({
                "type": "object", "properties": { name.as_str(): value }, "required": [name], "additionalProperties": false,
            }));
            options["properties"]["name"] = json!({ "const": name });
            options["required"] = json!(["name"]);
            spellings.push(options);
        }
        json_schema!({ "anyOf": spellings })
    }
}
