//! A share of the tests that is the same on every machine.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Digest;

/// Share `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    pub(crate) index: NonZeroU32,
    pub(crate) count: NonZeroU32,
}

/// Which share of which run a folder holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ShardEvidence {
    #[serde(flatten)]
    pub(crate) shard: Shard,
    /// How many test files all shards hold together.
    pub(crate) tests: usize,
    /// The SHA-256 of the sources, the tests and their commands.
    pub(crate) run: Digest,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = || {
            let (index, count) = text.split_once('/')?;
            Some(Self { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
        };
        read()
            .filter(|shard| shard.index <= shard.count)
            .ok_or_else(|| format!("expected I/N with I from 1 to N, such as 2/4, found `{text}`"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
