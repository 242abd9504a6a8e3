//! A share of the tests that is the same on every machine.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PlannedTest;
use crate::ownership::Layout;
use crate::{Digest, Snapshot, json};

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

impl Shard {
    /// Deals the tests out in path order. Durations would differ between machines.
    pub fn holds(self, position: usize) -> bool {
        position % self.count.get() as usize + 1 == self.index.get() as usize
    }

    /// Takes the tests of all shards.
    pub fn evidence(
        self,
        layout: &Layout<'_>,
        tests: &[PlannedTest<'_>],
        snapshot: &Snapshot,
    ) -> ShardEvidence {
        let recipes: Vec<_> = tests.iter().map(PlannedTest::recipe).collect();
        let files: Vec<_> = layout.files().map(|path| (path, snapshot.get(path))).collect();
        let run = Digest::of(&json::to_bytes(&(recipes, files)));
        ShardEvidence { shard: self, tests: tests.len(), run }
    }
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
