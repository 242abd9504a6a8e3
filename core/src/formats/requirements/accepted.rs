//! `parity-requirements.json`: the wording of each requirement when somebody last accepted it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fields::holds_wording;
use super::ids::normal;
use super::{REQUIREMENTS_LIMIT, Requirement, Requirements};
use crate::base::json::{self, Object, VersionOne};
use crate::base::text;
use crate::{Diagnostic, Digest};

/// The file's name.
pub const ACCEPTED: &str = "parity-requirements.json";

/// What `parity trace --accept` recorded.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Accepted {
    version: VersionOne,
    /// By id: the SHA-256 of its title, its text and any other wording, a line each, with single spaces between words.
    pub(crate) requirements: BTreeMap<String, Digest>,
}

impl Accepted {
    pub(crate) fn parse(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let read = |text: String| json::read(text.as_bytes()).map(|Object(accepted)| accepted);
        text::read_to_string(bytes, REQUIREMENTS_LIMIT).and_then(read).map_err(|error| {
            error.in_file(name).with_help("restore it from git, or run `parity trace --accept`")
        })
    }

    /// Records today's wording of `ids`, or of all requirements if there is no id. One that is gone is forgotten.
    pub(crate) fn accept(
        &mut self,
        ids: &[String],
        today: &Requirements,
    ) -> Result<(), Diagnostic> {
        let mut digests: BTreeMap<_, _> =
            today.list.iter().map(|one| (one.id.clone(), one.digest())).collect();
        if ids.is_empty() {
            self.requirements = std::mem::take(&mut digests);
        }
        let ids: std::collections::BTreeSet<_> = ids.iter().map(|id| normal(id)).collect();
        for id in ids {
            let was = self.requirements.remove(&*id);
            match digests.remove_entry(&*id) {
                Some((id, digest)) => drop(self.requirements.insert(id, digest)),
                None if was.is_some() => {}
                None => {
                    let message = format!("there is no requirement `{id}` to accept");
                    return Err(Diagnostic::error("unknown-requirement", message)
                        .with_help("check the id, and name any results before --accept"));
                }
            }
        }
        Ok(())
    }

    /// One line for each requirement, so that two branches' changes merge.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        [&serde_json::to_vec_pretty(self).unwrap_or_default()[..], b"\n"].concat()
    }
}

impl Requirement {
    pub(crate) fn digest(&self) -> Digest {
        let columns = self
            .columns
            .iter()
            .filter(|(name, value)| holds_wording(name, value, self.text.is_some()));
        let parts = [&self.title, &self.text].map(|text| text.as_deref().unwrap_or_default());
        // Going from tests to a review is a change too.
        let parts = parts
            .into_iter()
            .chain(columns.map(|(_, value)| &**value))
            .chain(self.review.as_ref().map(|_| "reviewed"));
        let lines =
            Vec::from_iter(parts.map(|part| Vec::from_iter(part.split_whitespace()).join(" ")));
        Digest::of(normal(&lines.join("\n")).as_bytes())
    }
}
