//! `manifest.json`: the last file to be written, and the sign that a bundle is whole.

use std::io::Read;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Report;
use super::files::{Binding, BundleFile, Role};
use super::verdict::Outcome;
use crate::base::json::{Object, VersionOne};
use crate::base::{json, text};
use crate::{Diagnostic, Digest, Folder, Problems};

const SIZE_LIMIT: u64 = 1 << 20;

/// The content of a bundle's `manifest.json`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Manifest {
    version: VersionOne,
    algorithm: Algorithm,
    /// Sorted by name, without the manifest itself.
    files: Vec<Object<Entry>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Algorithm {
    Sha256,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    size: u64,
    sha256: Digest,
    media_type: String,
    role: Role,
    /// Always true: any of the files may hold what a test printed.
    sensitive: bool,
}

impl Report {
    /// The manifest of the files as they now are. `None` unless the run is coherent and every
    /// report was written.
    pub fn manifest(&self, folder: &dyn Folder) -> Result<Option<Vec<u8>>, Diagnostic> {
        if self.outcome() == Outcome::Incomplete || !self.unwritten.is_empty() {
            return Ok(None);
        }
        let mut files = Vec::new();
        for file in self.files() {
            let found = file.measure(folder)?.ok_or_else(|| missing(file))?;
            let bound = self.status.as_ref().and_then(|status| status.binding(file));
            if let Some(error) =
                bound.and_then(|bound| bound.mismatch(&found, BundleFile::RunStatus))
            {
                return Err(error);
            }
            let (Binding { name, size, sha256 }, media_type) = (found, file.media_type().into());
            files.push(Object(Entry {
                name,
                size,
                sha256,
                media_type,
                role: file.role(),
                sensitive: true,
            }));
        }
        files.sort_by(|one, other| one.0.name.cmp(&other.0.name));
        let manifest = Manifest { version: VersionOne, algorithm: Algorithm::Sha256, files };
        Ok(Some(json::to_bytes(&manifest)))
    }
}

impl Manifest {
    pub(super) fn read(input: impl Read) -> Result<Self, Diagnostic> {
        let text = text::read_to_string(input, SIZE_LIMIT)?;
        json::read(text.as_bytes()).map(|Object(manifest)| manifest)
    }

    /// Lists every way in which the manifest breaks its rules, or differs from the folder.
    pub(super) fn check(&self, folder: &dyn Folder, problems: &mut Problems) {
        let invalid = |pointer: String, message: &str| {
            BundleFile::Manifest.error("invalid-manifest", message).at_pointer(pointer)
        };
        for (index, Object(entry)) in self.files.iter().enumerate() {
            let mut require = |holds: bool, member, message| {
                if !holds {
                    problems.push(invalid(format!("/files/{index}/{member}"), message));
                }
            };
            let file = BundleFile::named(&entry.name).filter(|file| *file != BundleFile::Manifest);
            require(file.is_some(), "name", "this is no file that a manifest lists");
            let is_sorted = index == 0 || self.files[index - 1].0.name < entry.name;
            require(is_sorted, "name", "the files must be sorted by name, each once");
            require(file.is_none_or(|file| file.role() == entry.role), "role", "the role is wrong");
            require(!entry.media_type.is_empty(), "media_type", "the media type is empty");
            require(entry.sensitive, "sensitive", "every file must be marked as sensitive");
        }
        for file in BundleFile::ALL.into_iter().filter(|file| *file != BundleFile::Manifest) {
            let listed = self.files.iter().find(|entry| entry.0.name == file.name());
            let is_optional =
                matches!(file, BundleFile::Stderr | BundleFile::Profile | BundleFile::CoveragePage);
            problems.extend(match (listed, file.measure(folder)) {
                (_, Err(error)) => Some(error),
                (Some(Object(entry)), Ok(Some(found))) => {
                    let Entry { name, size, sha256, .. } = entry;
                    let stated = Binding { name: name.clone(), size: *size, sha256: *sha256 };
                    stated.mismatch(&found, BundleFile::Manifest)
                }
                (None, Ok(Some(_))) => {
                    Some(file.error("unlisted-file", "manifest.json does not list this file"))
                }
                (None, Ok(None)) if is_optional => None,
                (_, Ok(None)) => Some(missing(file)),
            });
        }
    }
}

pub(super) fn missing(file: BundleFile) -> Diagnostic {
    file.error("missing-file", "this file of the bundle is missing")
        .with_help("restore it, or run the tests again")
}
