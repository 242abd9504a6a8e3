//! Where runs are stored: a local folder, or a bucket.

mod attachments;
mod local;
#[cfg(feature = "s3")]
mod s3;
#[cfg(feature = "s3")]
mod s3_settings;
#[cfg(feature = "s3")]
mod s3_upload;

use std::fs::File;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, panic, thread};

use parity_core::stored_run::{Content, RunId, StoredFile, Upload};
use parity_core::{Diagnostic, ProjectPath};

pub(crate) use self::attachments::Bounds;

/// How many files move at once. Most are small, so the time goes in round trips.
const TRANSFERS: usize = 8;

/// The flags that name a stored run.
#[derive(clap::Args)]
pub(crate) struct RunArguments {
    /// The name of the run: one plain path segment
    #[arg(long, value_name = "ID")]
    pub(crate) run_id: RunId,
    /// A folder, or s3://BUCKET/PREFIX with the usual AWS_* variables
    #[arg(long, value_name = "DIR|URL", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    store: String,
    /// With no keys in the environment, get them from the cloud machine, container or role
    #[arg(long)]
    #[cfg_attr(not(feature = "s3"), allow(dead_code))]
    instance_credentials: bool,
}

/// Runs, as files by key.
pub(crate) trait Store: Sync {
    /// What comes before a key in a link: `s3://bucket/prefix/`. A folder can move, and has none.
    fn address(&self) -> String;

    /// Every file at any depth beneath `folder`.
    fn list(&self, folder: &ProjectPath) -> Result<Vec<StoredFile>, Diagnostic>;

    /// A failure of the store itself comes as a [`Diagnostic`] inside the error.
    fn get(&self, key: &ProjectPath, output: &mut dyn Write) -> io::Result<()>;

    /// However this ends, a run that has its `results.json` is whole.
    fn write_run(&self, run: NewRun<'_>, obsolete: &mut Obsolete<'_>) -> Result<(), Diagnostic>;
}

pub(crate) struct NewRun<'a> {
    pub(crate) id: &'a RunId,
    pub(crate) uploads: &'a [Upload<PathBuf>],
    pub(crate) results: File,
}

/// Of the files that a run has already, gives those that must go. An error leaves the run alone.
pub(crate) type Obsolete<'a> =
    dyn FnMut(&[StoredFile]) -> Result<Vec<ProjectPath>, Diagnostic> + 'a;

impl NewRun<'_> {
    /// Hands `put` every file but `results.json`.
    fn upload(
        &self,
        put: impl Fn(&ProjectPath, &mut dyn Read) -> Result<(), Diagnostic> + Sync,
    ) -> Result<(), Diagnostic> {
        transfer_all(self.uploads, |Upload { key, content }| match content {
            Content::Text(text) => put(key, &mut text.as_bytes()),
            Content::File(path) => {
                let unreadable = |cause| Diagnostic::unreadable(path.display(), &cause);
                put(key, &mut File::open(path).map_err(unreadable)?)
            }
        })
    }
}

impl RunArguments {
    /// Makes no request and writes nothing.
    pub(crate) fn open(&self) -> Result<Box<dyn Store>, Diagnostic> {
        let refuse = |message| Err(Diagnostic::error("bad-store", message).in_file(&self.store));
        match self.store.split_once(":/") {
            None => Ok(Box::new(local::LocalStore(self.store.as_str().into()))),
            #[cfg(feature = "s3")]
            Some(("s3", rest)) if rest.starts_with('/') => {
                let bucket = s3::Bucket::open(&rest[1..], self.instance_credentials);
                Ok(Box::new(bucket.map_err(|error| error.in_file(&self.store))?))
            }
            #[cfg(not(feature = "s3"))]
            Some(("s3", _)) => refuse("this build of Parity was made without its `s3` feature"),
            Some(_) => refuse("a store is a folder or s3://BUCKET/PREFIX"),
        }
    }

    /// Where the run is, for messages.
    pub(crate) fn place(&self) -> String {
        format!("{}/{}", self.store.trim_end_matches('/'), self.run_id.folder())
    }
}

/// Moves several files at once, and starts no further one after a failure.
pub(crate) fn transfer_all<T: Sync>(
    items: &[T],
    transfer: impl Fn(&T) -> Result<(), Diagnostic> + Sync,
) -> Result<(), Diagnostic> {
    let next = AtomicUsize::new(0);
    let work = || {
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            transfer(item).inspect_err(|_| next.store(items.len(), Ordering::Relaxed))?;
        }
        Ok(())
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (0..TRANSFERS.min(items.len())).map(|_| scope.spawn(work)).collect();
        (workers.into_iter()).try_for_each(|worker| {
            worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
        })
    })
}
