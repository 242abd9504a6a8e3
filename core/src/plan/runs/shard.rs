//! Which tests each shard runs.

use super::PlannedTest;
use crate::base::json;
use crate::formats::per_test::{Shard, ShardEvidence};
use crate::judge::ownership::Layout;
use crate::{Digest, Snapshot};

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
