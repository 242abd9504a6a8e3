//! The cache as a file: a header line with the version and a checksum, and then its content.

use std::collections::BTreeMap;
use std::io::Read;

use serde::{Deserialize, Serialize};

use super::passes::Cache;
use super::table::Table;
use crate::base::json;
use crate::base::json::VersionOne;
use crate::{Diagnostic, Digest};

const SIZE_LIMIT: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
struct Header {
    version: VersionOne,
    /// The release and the system. Another may read coverage differently, or run other lines.
    producer: String,
    /// Of all that follows the line.
    digest: Digest,
}

impl Cache {
    /// Fails with a warning, since tests can always run instead.
    pub fn parse(input: impl Read, producer: &str) -> Result<Self, Diagnostic> {
        let ignored = |reason: String| {
            Diagnostic::warning("cache-ignored", format!("the cache is ignored: {reason}"))
        };
        let damaged = || ignored("it is damaged, or in a format that this release lacks".into());
        let mut bytes = Vec::new();
        (input.take(SIZE_LIMIT).read_to_end(&mut bytes))
            .map_err(|cause| ignored(format!("it cannot be read: {cause}")))?;
        let (header, content) =
            bytes.split_at(memchr::memchr(b'\n', &bytes).map_or(0, |at| at + 1));
        let header: Header = serde_json::from_slice(header).map_err(|_| damaged())?;
        if header.producer != producer {
            return Err(ignored(format!("it is from {}, and this is {producer}", header.producer)));
        }
        let content = Some(content).filter(|content| Digest::of(content) == header.digest);
        let cache = content.and_then(|content| serde_json::from_slice::<Self>(content).ok());
        cache.filter(Self::is_coherent).ok_or_else(damaged)
    }

    pub fn into_bytes(mut self, producer: &str) -> Vec<u8> {
        self.drop_unused();
        let content = json::to_bytes(&self);
        let digest = Digest::of(&content);
        let header =
            json::to_bytes(&Header { version: VersionOne, producer: producer.into(), digest });
        [header, content].concat()
    }

    fn is_coherent(&self) -> bool {
        self.listings.iter().flatten().all(|id| *id < self.measures.len())
            && (self.tests.values())
                .all(|pass| pass.listing < self.listings.len() && pass.fingerprint.is_some())
    }

    fn drop_unused(&mut self) {
        let (mut measures, mut listings) = (Table::default(), Table::default());
        let (mut kept_measures, mut kept_listings) = (BTreeMap::new(), BTreeMap::new());
        for pass in self.tests.values_mut() {
            let keep = |id: &usize| {
                *kept_measures
                    .entry(*id)
                    .or_insert_with(|| measures.add(self.measures[*id].clone()))
            };
            let listing = self.listings[pass.listing].iter().map(keep);
            pass.listing = *kept_listings
                .entry(pass.listing)
                .or_insert_with(|| listings.add(listing.collect()));
        }
        (self.measures, self.listings) = (measures, listings);
    }
}
