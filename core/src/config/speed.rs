//! `test.jobs` and `test.cache`.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Unexpected};
use serde_json::Value;

use super::values::{Scalar, Texts};
use crate::Globs;

/// A number of jobs, or `auto` for one on each processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(with = "Value", extend(
    "type" = ["integer", "string"], "minimum" = 1, "pattern" = "^(auto|[1-9][0-9]*)$"
))]
pub enum Jobs {
    Auto,
    Count(NonZeroUsize),
}

impl Default for Jobs {
    fn default() -> Self {
        Self::Count(NonZeroUsize::MIN)
    }
}

impl FromStr for Jobs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim() {
            "auto" => Ok(Self::Auto),
            number => (number.parse().map(Self::Count))
                .map_err(|_| format!("expected a whole number from 1, or `auto`, found `{text}`")),
        }
    }
}

impl TryFrom<Value> for Jobs {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        Scalar::try_from(value)?.0.parse()
    }
}

/// What the user knows and coverage cannot see.
#[derive(Debug, Default)]
pub(crate) struct CacheRules {
    pub(super) enabled: bool,
    pub(crate) ignore: Globs,
    pub(crate) always: Globs,
    pub(crate) env: Vec<String>,
}

/// `true`, `false`, or rules, which also turn the cache on.
#[derive(Clone, PartialEq, JsonSchema)]
#[schemars(untagged)]
pub(super) enum CacheEntry {
    Flag(bool),
    Rules(CacheBlock),
}

#[derive(Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CacheBlock {
    /// Project-relative globs of files that affect no test.
    pub(super) ignore: Option<Texts>,
    /// Project-relative globs of tests that are never reused.
    pub(super) always: Option<Texts>,
    /// Names of environment variables that tests depend on.
    pub(super) env: Option<Texts>,
}

/// By hand, since an untagged enum would hide which key inside the mapping is at fault.
impl<'de> Deserialize<'de> for CacheEntry {
    fn deserialize<D: de::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(FlagOrRules)
    }
}

struct FlagOrRules;

impl<'de> de::Visitor<'de> for FlagOrRules {
    type Value = CacheEntry;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("true, false, or a mapping with `ignore`, `always` or `env`")
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<CacheEntry, E> {
        Ok(CacheEntry::Flag(flag))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<CacheEntry, E> {
        text.parse().map(CacheEntry::Flag).or(Err(E::invalid_value(Unexpected::Str(text), &self)))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, entries: A) -> Result<CacheEntry, A::Error> {
        CacheBlock::deserialize(MapAccessDeserializer::new(entries)).map(CacheEntry::Rules)
    }
}
