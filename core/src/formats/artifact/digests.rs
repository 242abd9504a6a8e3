//! The SHA-256 of an artifact's files, for a result that says what it was made from.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Read};
use std::rc::Rc;

use super::{Artifact, Content};
use crate::base::digest::Hasher;
use crate::formats::per_test::EVIDENCE;
use crate::{Diagnostic, Digest};

/// Digests that are known once the artifact has been read.
pub(crate) struct PendingDigests<'a> {
    of_folder: Vec<(String, Digest)>,
    of_file: Option<(String, Tap<'a>)>,
}

/// A stream that hashes what is read from it. Standard input cannot be read a second time.
#[derive(Clone)]
struct Tap<'a>(Rc<RefCell<(Box<dyn BufRead + 'a>, Hasher)>>);

impl<'a> Artifact<'a> {
    /// A per-test folder gives only its `evidence.json`, which holds the digests of the rest.
    pub(crate) fn digested(mut self) -> Result<(Self, PendingDigests<'a>), Diagnostic> {
        let mut pending = PendingDigests { of_folder: Vec::new(), of_file: None };
        let is_set = self.is_report_set();
        match &mut self.content {
            Content::File(input) => {
                let stream = std::mem::replace(input, Box::new(io::empty()));
                let tap = Tap(Rc::new(RefCell::new((stream, Hasher::default()))));
                *input = Box::new(BufReader::with_capacity(64 << 10, tap.clone()));
                pending.of_file = Some((self.name.clone(), tap));
            }
            Content::Folder(folder) => {
                let files = folder.files();
                let mut files =
                    files.map_err(|cause| Diagnostic::unreadable(&self.name, &cause))?;
                if is_set && files.iter().any(|path| path.as_str() == EVIDENCE) {
                    files.retain(|path| path.as_str() == EVIDENCE);
                }
                for path in files {
                    let name = format!("{}/{path}", self.name.trim_end_matches('/'));
                    // A reader that needs a file which cannot be read says so itself.
                    let digest = folder.open(&path).and_then(Digest::of_stream);
                    pending.of_folder.extend(digest.ok().map(|digest| (name, digest)));
                }
            }
        }
        Ok((self, pending))
    }

    /// The name and the bytes of a file. One byte past `limit` is read, for the caller to refuse.
    pub(crate) fn into_bytes(self, limit: u64) -> Result<(String, Vec<u8>), Diagnostic> {
        let mut bytes = Vec::new();
        let read = match self.content {
            Content::File(input) => input.take(limit + 1).read_to_end(&mut bytes),
            Content::Folder(_) => Err(io::Error::other("it is a folder; name the files in it")),
        };
        read.map_err(|cause| Diagnostic::unreadable(&self.name, &cause))?;
        Ok((self.name, bytes))
    }
}

impl PendingDigests<'_> {
    /// Each file's name and digest.
    pub(crate) fn finish(mut self) -> Result<Vec<(String, Digest)>, Diagnostic> {
        if let Some((name, mut tap)) = self.of_file {
            let rest = io::copy(&mut tap, &mut io::sink());
            rest.map_err(|cause| Diagnostic::unreadable(&name, &cause))?;
            self.of_folder.push((name, std::mem::take(&mut tap.0.borrow_mut().1).finish()));
        }
        Ok(self.of_folder)
    }
}

impl Read for Tap<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (input, hasher) = &mut *self.0.borrow_mut();
        let length = input.read(buffer)?;
        hasher.update(&buffer[..length]);
        Ok(length)
    }
}
