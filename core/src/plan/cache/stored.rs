//! The cache as a file: a header line with the version and a checksum, and then its content.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use serde::{Deserialize, Serialize};

use super::passes::Cache;
use super::table::Table;
use crate::base::digest::Hasher;
use crate::base::json;
use crate::base::json::VersionOne;
use crate::{Diagnostic, Digest};

const SIZE_LIMIT: u64 = 1 << 30;
const HEADER_LIMIT: u64 = 1 << 10;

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
        let (mut input, mut line) = (BufReader::new(input.take(SIZE_LIMIT)), Vec::new());
        (&mut input)
            .take(HEADER_LIMIT)
            .read_until(b'\n', &mut line)
            .map_err(|cause| ignored(format!("it cannot be read: {cause}")))?;
        let header: Header = serde_json::from_slice(&line).map_err(|_| damaged())?;
        if header.producer != producer {
            return Err(ignored(format!("it is from {}, and this is {producer}", header.producer)));
        }
        let mut content = Hashing(input, Hasher::default());
        let cache = serde_json::from_reader::<_, Self>(BufReader::new(&mut content)).ok();
        cache
            .filter(|cache| content.1.finish() == header.digest && cache.is_coherent())
            .ok_or_else(damaged)
    }

    pub fn into_bytes(self, producer: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        // Memory takes every write.
        let _ = self.write(producer, &mut bytes);
        bytes
    }

    /// The content is made twice, so that it is never held whole.
    #[doc(hidden)]
    pub fn write(mut self, producer: &str, output: &mut dyn Write) -> io::Result<()> {
        self.drop_unused();
        let mut hashing = Hashing(io::sink(), Hasher::default());
        buffered(&self, &mut hashing)?;
        json::write(
            &Header { version: VersionOne, producer: producer.into(), digest: hashing.1.finish() },
            output,
        )?;
        buffered(&self, output)
    }

    fn is_coherent(&self) -> bool {
        self.listings.iter().flatten().all(|id| *id < self.measures.len())
            && (self.tests.values()).all(|pass| {
                pass.listing < self.listings.len()
                    && pass.fingerprint.is_some()
                    && pass.covered.iter().all(|(at, _)| at < self.listings[pass.listing].len())
            })
    }

    fn drop_unused(&mut self) {
        let mut old_listings = std::mem::take(&mut self.listings).into_values();
        let (mut measures, mut listings) = (Table::default(), Table::default());
        let (mut kept_measures, mut kept_listings) = (BTreeMap::new(), BTreeMap::new());
        for pass in self.tests.values_mut() {
            let keep = |id: usize| {
                *kept_measures.entry(id).or_insert_with(|| measures.add(self.measures[id].clone()))
            };
            let listing = std::mem::take(&mut old_listings[pass.listing]).into_iter().map(keep);
            pass.listing = *kept_listings
                .entry(pass.listing)
                .or_insert_with(|| listings.add(listing.collect()));
        }
        (self.measures, self.listings) = (measures, listings);
    }
}

fn buffered(cache: &Cache, output: &mut dyn Write) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    serde_json::to_writer(&mut output, cache)?;
    output.write_all(b"\n").and_then(|()| output.flush())
}

/// Takes the digest of what is read or written through it.
struct Hashing<T>(T, Hasher);

impl<T: Read> Read for Hashing<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|length| self.1.update(&buffer[..*length]))
    }
}

impl<T: Write> Write for Hashing<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|length| self.1.update(&bytes[..*length]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
