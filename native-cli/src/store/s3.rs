//! A store that is a prefix in an S3 bucket.

use std::error::Error;
use std::io::{self, Read, Write};

use futures_util::TryStreamExt;
use object_store::aws::AmazonS3;
use object_store::client::HttpError;
use object_store::path::Path;
use object_store::{MultipartUpload, ObjectStore, ObjectStoreExt};
use parity_core::stored_run::StoredFile;
use parity_core::{Diagnostic, ProjectPath};
use tokio::runtime::{Builder, Runtime};

use super::s3_settings::{self, invalid};
use super::{NewRun, Obsolete, Store, transfer_all};

/// A larger file goes up in parts of this size, one in memory at a time. S3 takes 10,000 parts.
const PART_SIZE: usize = 8 << 20;

pub(super) struct Bucket {
    client: AmazonS3,
    name: String,
    /// Empty, or ending in a slash.
    prefix: String,
    runtime: Runtime,
}

impl Bucket {
    /// `address` is what follows `s3://`.
    pub(super) fn open(address: &str, instance_credentials: bool) -> Result<Self, Diagnostic> {
        let (name, prefix) = address.split_once('/').unwrap_or((address, ""));
        let prefix = Path::parse(prefix).map_err(|_| {
            invalid("the prefix has an empty, `.` or `..` segment, or a control character")
        })?;
        let builder = s3_settings::builder(name, instance_credentials)?;
        let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build();
        Ok(Self {
            client: builder.build().map_err(|cause| invalid(cause.to_string()))?,
            name: name.to_owned(),
            prefix: if prefix.is_root() { String::new() } else { format!("{prefix}/") },
            runtime: runtime.map_err(|cause| invalid(format!("no client can start: {cause}")))?,
        })
    }

    /// `Path::from` would percent-encode, and the key in `results.json` would name nothing.
    fn path(&self, key: &ProjectPath) -> Result<Path, Diagnostic> {
        Path::parse(format!("{}{key}", self.prefix)).map_err(|cause| invalid(cause.to_string()))
    }

    /// Waits for a request about `key`.
    fn wait<T>(
        &self,
        key: &ProjectPath,
        request: impl Future<Output = object_store::Result<T>>,
    ) -> Result<T, Diagnostic> {
        let result = self.runtime.block_on(request);
        result.map_err(|cause| explain(&cause).in_file(format_args!("{}{key}", self.address())))
    }

    fn put(&self, key: &ProjectPath, content: &mut dyn Read) -> Result<(), Diagnostic> {
        let (path, first) = (self.path(key)?, read_part(key, content)?);
        if first.len() < PART_SIZE {
            return self.wait(key, self.client.put(&path, first.into())).map(drop);
        }
        let mut upload = self.wait(key, self.client.put_multipart(&path))?;
        // Parts that are left cost money. If they cannot be dropped, the first error still says more.
        self.put_parts(key, &mut *upload, first, content)
            .inspect_err(|_| drop(self.wait(key, upload.abort())))
    }

    fn put_parts(
        &self,
        key: &ProjectPath,
        upload: &mut dyn MultipartUpload,
        mut part: Vec<u8>,
        content: &mut dyn Read,
    ) -> Result<(), Diagnostic> {
        while !part.is_empty() {
            self.wait(key, upload.put_part(part.into()))?;
            part = read_part(key, content)?;
        }
        self.wait(key, upload.complete()).map(drop)
    }
}

impl Store for Bucket {
    fn address(&self) -> String {
        format!("s3://{}/{}", self.name, self.prefix)
    }

    fn list(&self, folder: &ProjectPath) -> Result<Vec<StoredFile>, Diagnostic> {
        let start = self.path(folder)?;
        let objects: Vec<_> = self.wait(folder, self.client.list(Some(&start)).try_collect())?;
        let mut files = Vec::new();
        // Some consoles make an empty object for each folder.
        let mut objects = objects.iter().peekable();
        while let Some(object) = objects.next() {
            let holds_next =
                objects.peek().is_some_and(|next| next.location.prefix_matches(&object.location));
            if object.size == 0 && (holds_next || object.location == start) {
                continue;
            }
            // A key becomes a path when it is downloaded, and anyone may have written it.
            let key = object.location.as_ref().strip_prefix(&self.prefix).unwrap_or_default();
            let key = ProjectPath::try_from(key.to_owned())
                .map_err(|fault| Diagnostic::error("unsafe-key", fault).in_file(self.address()))?;
            if key.beneath(folder).is_some() {
                files.push(StoredFile { key, bytes: object.size });
            }
        }
        Ok(files)
    }

    fn get(&self, key: &ProjectPath, output: &mut dyn Write) -> io::Result<()> {
        let object = self.path(key).and_then(|path| self.wait(key, self.client.get(&path)));
        let mut chunks = object.map_err(io::Error::other)?.into_stream();
        while let Some(chunk) = self.wait(key, chunks.try_next()).map_err(io::Error::other)? {
            output.write_all(&chunk)?;
        }
        Ok(())
    }

    fn write_run(
        &self,
        mut run: NewRun<'_>,
        obsolete: &mut Obsolete<'_>,
    ) -> Result<(), Diagnostic> {
        let (already, results) = (self.list(&run.id.folder())?, run.id.results_key());
        let obsolete = obsolete(&already)?;
        let delete = |key: &ProjectPath| self.wait(key, self.client.delete(&self.path(key)?));
        // From here until the last write the run is a mix, and must not look complete.
        if already.iter().any(|file| file.key == results) {
            delete(&results)?;
        }
        run.upload(|key, content| self.put(key, content))?;
        transfer_all(&obsolete, delete)?;
        self.put(&results, &mut run.results)
    }
}

fn read_part(key: &ProjectPath, content: &mut dyn Read) -> Result<Vec<u8>, Diagnostic> {
    let mut part = Vec::new();
    let read = content.take(PART_SIZE as u64).read_to_end(&mut part);
    read.map(|_| part).map_err(|cause| Diagnostic::unreadable(key.file_name(), &cause))
}

/// The crate's own message is a chain of wrappers around the server's XML.
fn explain(error: &object_store::Error) -> Diagnostic {
    let causes = || std::iter::successors(Some(error as &dyn Error), |cause| (*cause).source());
    let innermost = causes().last().map(ToString::to_string).unwrap_or_default();
    if causes().any(|cause| cause.is::<HttpError>()) {
        let message = format!("the server cannot be reached: {innermost}");
        return Diagnostic::error("store-unreachable", message)
            .with_help("check that it runs, and AWS_ENDPOINT_URL, AWS_REGION and AWS_ALLOW_HTTP");
    }
    let element = |name: &str| {
        let (_, rest) = innermost.split_once(&format!("<{name}>"))?;
        rest.split_once('<').map(|(text, _)| text)
    };
    let Some(code) = element("Code") else {
        return Diagnostic::error("store-refused", format!("the request failed: {innermost}"))
            .with_help("check AWS_ENDPOINT_URL and AWS_REGION");
    };
    let help = match code {
        "InvalidAccessKeyId" | "SignatureDoesNotMatch" | "InvalidToken" | "ExpiredToken" => {
            "check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN"
        }
        "AccessDenied" => {
            "these keys must be allowed to list, get, put and delete under the prefix"
        }
        "NoSuchBucket" => "check the bucket's name, or create it",
        _ => "check AWS_ENDPOINT_URL and AWS_REGION, and try again",
    };
    let reason = element("Message").map(|text| format!(": {text}")).unwrap_or_default();
    Diagnostic::error("store-refused", format!("the server answered {code}{reason}"))
        .with_help(help)
}
